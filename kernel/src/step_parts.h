#pragma once

// What a World's step and an ArrayStepper's have in common. Use it in the standard floating-point
// mode.

#include <utility>

#include "fields/src/field_plan.h"
#include "kernel/src/simd/sampling_time.h"

namespace fieldstep::detail {

/// When the first of that many steps starts, and when the last ends.
inline std::pair<double, double> timesOfSteps(const Clock& clock, double dt, std::uint64_t steps) {
  return {scalar::stepTime(clock, dt, 0),
          scalar::stepTime(clock, dt, steps == 0 ? 0 : steps - 1) + dt};
}

/// Throws ParameterError if the count, which is `taken` now, or the time would overflow.
void checkRoomForSteps(const Clock& clock, double dt, std::uint64_t taken, std::uint64_t steps);

/// All of it but the bodies.
inline StepJob jobOf(const WorldSettings& settings, const Clock& clock, std::uint64_t steps,
                     const FieldPlan& plan, const GravityProgram* gravity) {
  return {.settings = settings,
          .h = settings.dt / settings.substeps,
          .clock = clock,
          .steps = steps,
          .endSubstep = settings.substeps,
          .program = plan.program(),
          .hasDrag = plan.hasDrag(),
          .gravity = gravity};
}

/// Has `run(job)` take a part of one step, and calls the impure fields where its one sampling
/// falls. `order` is as for sampleCustom.
template <class Run>
Overflow runAroundImpureFields(StepJob job, FieldPlan& plan, const SampledBodies& bodies,
                               const std::uint32_t* order, Run run) {
  if (scalar::samplesHalfway(job.settings)) {
    job.part = SubstepPart::BeforeSampling;
    run(job);
    job.part = SubstepPart::AfterSampling;
  }
  plan.sampleImpureFields(bodies, order, scalar::samplingTime(job, 0, job.firstSubstep));
  return run(job);
}

}  // namespace fieldstep::detail
