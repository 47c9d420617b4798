#include "geometry/src/bounds.h"

#include <cmath>

#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {

Bounds placed(const Bounds& local, const Pose& pose, double reach) {
  Bounds bounds{pose.position, pose.position};
  double size = reach;
  for (const auto from : kAxes) {
    Vec3 unit;
    unit.*from = 1;
    const Vec3 image = rotated(pose.rotation, unit);
    for (const auto to : kAxes) {
      if (image.*to == 0) continue;  // 0 times an infinite side would be NaN.
      const double ends[] = {local.min.*from * image.*to, local.max.*from * image.*to};
      bounds.min.*to += std::min(ends[0], ends[1]);
      bounds.max.*to += std::max(ends[0], ends[1]);
    }
    for (const double part : {local.min.*from, local.max.*from, pose.position.*from}) {
      if (std::isfinite(part)) size += std::fabs(part);
    }
  }
  const double margin = reach + roundingMargin(size);
  for (const auto axis : kAxes) {
    const bool overflowed = !(bounds.min.*axis - margin <= bounds.max.*axis + margin);
    bounds.min.*axis = overflowed ? -kInfinity : bounds.min.*axis - margin;
    bounds.max.*axis = overflowed ? kInfinity : bounds.max.*axis + margin;
  }
  return bounds;
}

}  // namespace fieldstep::detail
