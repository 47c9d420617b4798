#pragma once

// The order of a step, for a World's bodies and for borrowed arrays alike. Use it in the standard
// floating-point mode.

#include <mutex>
#include <utility>

#include "fields/src/field_plan.h"
#include "kernel/src/motion/simd/drag_limits.h"
#include "kernel/src/step/substeps.h"
#include "kernel/src/threads/workers.h"

namespace fieldstep::detail {

/// Takes all the substeps of the job.
template <class Bodies>
Overflow takeSubsteps(Bodies& bodies) {
  StepJob& job = bodies.job;
  Overflow overflow;

  // Substeps that nothing comes between go to the kernel together.
  const bool samplesEach = job.settings.fieldSampling == FieldSampling::PerSubstep;
  const bool cuts = bodies.actsBetweenSubsteps() || (samplesEach && bodies.hasImpureFields());
  const int substeps = job.settings.substeps;
  const int together = cuts ? 1 : substeps;

  for (int substep = 0; substep < substeps; substep += together) {
    bodies.prepare(substep, overflow);
    job.firstSubstep = substep;
    job.endSubstep = substep + together;
    job.part = SubstepPart::Whole;

    // An impure field, or a pair force, sees all the bodies in one call, where its sampling falls.
    if (bodies.hasImpureFields() && (samplesEach || substep == 0)) {
      if (scalar::samplesHalfway(job.settings)) {
        job.part = SubstepPart::BeforeSampling;
        bodies.integrate();
        job.part = SubstepPart::AfterSampling;
      }
      bodies.sampleImpureFields(scalar::samplingTime(job, 0, substep));
    }
    keepEarliest(overflow, bodies.integrate());
    bodies.resolveAndRotate(overflow);
    if (bodies.isInVain()) break;
  }
  return overflow;
}

/// Takes one step of `bodies`, or as many as their `begin` puts in their `job`. It takes all of
/// them or, if something throws, none.
template <class Bodies>
void takeStep(Bodies& bodies) {
  Overflow overflow;
  try {
    bodies.begin();  // It chooses how many substeps to take.
    do {
      overflow = takeSubsteps(bodies);
    } while (bodies.startsOverWithMoreSubsteps(overflow));
  } catch (...) {
    bodies.undo();
    throw;
  }
  bodies.commit(overflow);
}

/// How many parallel tasks that many rows have work for, at `cost` light ops each.
inline std::size_t tasksForRows(std::size_t rows, double cost) {
  if (rows <= kTileRows) return 1;
  const double tiles = static_cast<double>(rows + kTileRows - 1) / kTileRows;
  return static_cast<std::size_t>(std::min(static_cast<double>(rows) * cost / kWorkPerTask, tiles));
}

/// Calls `work(begin, end, earliest)` on runs of whole tiles that cover the rows.
template <class Work>
Overflow runTiles(const Workers& workers, std::size_t rows, std::size_t tasks, Work work) {
  std::mutex mutex;
  Overflow earliest;
  workers.forRanges((rows + kTileRows - 1) / kTileRows, tasks,
                    [&](std::size_t begin, std::size_t end) {
                      Overflow own;
                      work(begin * kTileRows, std::min(end * kTileRows, rows), own);
                      if (own.step == Overflow::kNone) return;
                      const std::scoped_lock lock(mutex);
                      keepEarliest(earliest, own);
                    });
  workers.abandon().throwIfSet();
  return earliest;
}

/// When the first of that many steps starts, and when the last ends.
inline std::pair<double, double> timesOfSteps(const Clock& clock, double dt, std::uint64_t steps) {
  return {scalar::stepTime(clock, dt, 0),
          scalar::stepTime(clock, dt, steps == 0 ? 0 : steps - 1) + dt};
}

/// Impure fields must see bodies within the box, as the others do. Returns their positions.
const double* wrappedCopyOf(const double* positions, std::size_t count, const PeriodicSpace& space,
                            Column<Vec3>& copy);

/// Throws ParameterError if the count, which is `taken` now, or the time would overflow.
void checkRoomForSteps(const Clock& clock, double dt, std::uint64_t taken, std::uint64_t steps);

/// What a plan for a step needs to know besides the bodies.
inline BodySummary forStepping(BodySummary bodies, const WorldSettings& settings) {
  bodies.steps = true;
  if (PeriodicSpace::isIn(settings.periodic))
    bodies.periods = PeriodicSpace::of(settings.periodic).periods;
  bodies.briefWindow = kBriefSamplings * scalar::samplingInterval(settings);
  return bodies;
}

/// No body of a job is lighter, or more damped.
struct BodyBounds {
  double lightestMass = 0;
  double greatestDamping = 0;
};

/// StepJob::mildSpeed. It errs low, which costs time but changes no result.
double mildSpeedOf(const WorldSettings& settings, const Stiffness& stiffness, BodyBounds bodies);

/// Sets all of a job but its bodies.
inline void setUp(StepJob& job, const WorldSettings& settings, const Clock& clock,
                  std::uint64_t steps, const FieldPlan& plan, const GravityProgram* gravity,
                  BodyBounds bodies) {
  job.settings = settings;
  job.h = settings.dt / settings.substeps;
  job.clock = clock;
  job.steps = steps;
  job.firstSubstep = 0;
  job.endSubstep = settings.substeps;
  job.part = SubstepPart::Whole;
  job.program = plan.program();
  job.linearisedDrag = plan.linearisedDrag();
  job.heat = plan.heat();
  job.noiseSeed = plan.noiseSeed();
  if (job.space.wraps || PeriodicSpace::isIn(settings.periodic))
    job.space = PeriodicSpace::of(settings.periodic);
  job.hasDrag = plan.hasDrag();
  job.mildSpeed = job.heat != nullptr ? -1 : mildSpeedOf(settings, plan.stiffness(), bodies);
  job.gravity = gravity;
}

}  // namespace fieldstep::detail
