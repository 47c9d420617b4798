#include "kernel/src/motion/pace_watch.h"

#include <algorithm>

namespace fieldstep::detail {

void PaceWatch::include(const QuickestBody& body, double paceAtStart) {
  const std::scoped_lock lock(mutex);
  firstPace = std::max(firstPace, paceAtStart);
  if (body.pace > quickest.pace || (body.pace == quickest.pace && body.id < quickest.id))
    quickest = body;
}

}  // namespace fieldstep::detail
