#include "kernel/src/state/world_data.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::detail {

namespace {

void checkPeriodicBox(const PeriodicBox& box) {
  checkEnum("axes", box.axes, Axes::XYZ, "one or more of X, Y and Z", Axes::X);
  requireFinite("min", box.min);
  requireFinite("max", box.max);
  if (box.min == Vec3{} && box.max == Vec3{}) return;
  for (int index = 0; index < 3; ++index) {
    const double period = box.max.*kAxes[index] - box.min.*kAxes[index];
    if ((static_cast<int>(box.axes) >> index & 1) != 0 && !(period > 1e-100 && period < 1e100))
      refuse("max", "above min along each periodic axis", box.max);
  }
}

}  // namespace

void checkSettings(const WorldSettings& settings) {
  inStandardFloatMode([&] {
    requirePositive("dt", settings.dt);
    if (settings.substeps < 1) refuse("substeps", "1 or more", settings.substeps);
    if (settings.maxSubsteps != 0 && settings.maxSubsteps < settings.substeps)
      refuse("maxSubsteps", "0, or at least substeps", settings.maxSubsteps);
    if (settings.dt / settings.substeps == 0) {
      refuse("dt", "large enough to divide into substeps", settings.dt);
    }
    checkPeriodicBox(settings.periodic);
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
