// Copies of a world's state in a host's own layout.

#include "fieldstep/world.h"
#include "kernel/src/host/host_rows.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

void World::copyPositions(const HostArray& positions, std::size_t capacity) const {
  const HostBodies own{bodyCount(), this->positions().data(), velocities().data()};
  if (capacity < own.count) {
    throw ParameterError("capacity", "is " + std::to_string(capacity) + ", but there are " +
                                         std::to_string(own.count) + " bodies");
  }
  inStandardFloatMode([&] { copyPositionsOf(own, positions); });
}

}  // namespace fieldstep
