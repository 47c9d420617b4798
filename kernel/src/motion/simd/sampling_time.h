#pragma once

#include "kernel/src/motion/step_job.h"
#include "layouts/src/simd/target.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// When the step that is `later` steps ahead of the clock starts.
FIELDSTEP_INLINE double stepTime(const Clock& clock, double dt, std::uint64_t later) {
  return clock.origin + static_cast<double>(clock.ticks + later) * dt;
}

FIELDSTEP_INLINE bool samplesHalfway(const WorldSettings& settings) {
  return settings.integrator == Integrator::Leapfrog &&
         settings.fieldSampling == FieldSampling::PerSubstep;
}

/// The time at which one substep of one of the job's steps samples the fields.
FIELDSTEP_INLINE double samplingTime(const StepJob& job, std::uint64_t step, int substep) {
  const double offset = samplesHalfway(job.settings) ? substep + 0.5 : substep;
  return stepTime(job.clock, job.settings.dt, step) + offset * job.h;
}

/// Seconds between samplings.
FIELDSTEP_INLINE double samplingInterval(const WorldSettings& settings) {
  return settings.fieldSampling == FieldSampling::PerStep ? settings.dt
                                                          : settings.dt / settings.substeps;
}

FIELDSTEP_INLINE SamplingSpan samplingSpan(const StepJob& job) {
  if (job.settings.fieldSampling == FieldSampling::PerStep) return {0, job.settings.dt};
  return {samplesHalfway(job.settings) ? job.h * 0.5 : 0, job.h};
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
