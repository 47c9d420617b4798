#include "kernel/src/state/world_data.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::detail {

void checkSettings(const WorldSettings& settings) {
  inStandardFloatMode([&] {
    requirePositive("dt", settings.dt);
    if (settings.substeps < 1) refuse("substeps", "1 or more", settings.substeps);
    if (settings.maxSubsteps != 0 && settings.maxSubsteps < settings.substeps)
      refuse("maxSubsteps", "0, or at least substeps", settings.maxSubsteps);
    if (settings.dt / settings.substeps == 0) {
      refuse("dt", "large enough to divide into substeps", settings.dt);
    }
    requireFinite("gravity", settings.gravity);
    requireNonNegative("linearThreshold", settings.sleep.linearThreshold);
    requireNonNegative("angularThreshold", settings.sleep.angularThreshold);
    requireNonNegative("timeThreshold", settings.sleep.timeThreshold);
    if (settings.contacts.iterations < 1) {
      refuse("iterations", "1 or more", settings.contacts.iterations);
    }
    requireNonNegative("maxSeparationSpeed", settings.contacts.maxSeparationSpeed);
  });
  checkEnum("fieldSampling", settings.fieldSampling, FieldSampling::PerStep,
            "PerSubstep or PerStep");
  checkEnum("integrator", settings.integrator, Integrator::Leapfrog,
            "SemiImplicitEuler or Leapfrog");
}

}  // namespace fieldstep::detail
