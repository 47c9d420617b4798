#pragma once

// Where mild drag ends and stiff drag begins.

#include "fields/src/stiffness.h"
#include "kernel/src/motion/simd/damping.h"
#include "kernel/src/motion/simd/sampling_time.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// The most stiffness, times the seconds between samplings, that counts as mild.
FIELDSTEP_INLINE double mildDragOf(const WorldSettings& settings) {
  // Leapfrog's own midpoint rule for drag is good for more.
  return settings.stableDrag ? 0 : samplesHalfway(settings) ? 4 * kMildDrag : kMildDrag;
}

/// Whether a body's damping adds to the stiffness of its drag. Euler's damping follows its drag in
/// each substep, and so cannot upset it.
FIELDSTEP_INLINE bool dampingStiffensDrag(const WorldSettings& settings) {
  return settings.integrator == Integrator::Leapfrog ||
         (settings.fieldSampling == FieldSampling::PerStep && settings.substeps > 1);
}

/// m/s that a body at rest gains between samplings, which quadratic drag does not see coming.
FIELDSTEP_INLINE double unseenSpeedOf(const WorldSettings& settings) {
  const Vec3& g = settings.gravity;
  return __builtin_sqrt((g.x * g.x + g.y * g.y) + g.z * g.z) * samplingInterval(settings);
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
