#pragma once

#include "kernel/src/state/periodic_space.h"
#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// As PeriodicSpace::shortest.
FIELDSTEP_INLINE Real3 shortestIn(const PeriodicSpace& space, const Real3& offset) {
  const Real3 turns = byComponent(offset, spread(space.inversePeriods));
  const Real half(0.5);
  return offset - byComponent({roundDown(turns.x + half), roundDown(turns.y + half),
                               roundDown(turns.z + half)},
                              spread(space.periods));
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
