#include "kernel/src/stepping.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "fields/src/field_entries.h"
#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/failure.h"
#include "kernel/src/scoped_flag.h"
#include "kernel/src/step_parts.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/isa_dispatch.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(StepKernels, kStepKernels)

namespace {

/// In light ops, per body and substep.
constexpr std::size_t kRotationCost = 4;

std::size_t tileCount(std::size_t rows) { return (rows + kTileRows - 1) / kTileRows; }

std::size_t tasksForWork(std::size_t rows, std::size_t cost, double substeps) {
  const double work = static_cast<double>(rows * cost) * substeps;
  return static_cast<std::size_t>(
      std::min(work / kWorkPerTask, static_cast<double>(tileCount(rows))));
}

}  // namespace

BodySummary summarise(const BodyArena& bodies) {
  const Vec3* queued = bodies.hasQueuedForces() ? bodies.queuedForces().data() : nullptr;
  return {.count = bodies.awakeCount(),
          .unitMass = !bodies.masses().varies() && bodies.masses().shared() == 1,
          .mayHaveMassless = bodies.mayHaveMassless(),
          .groupsVary = bodies.groups().varies(),
          .mayHaveUngrouped = bodies.mayHaveUngrouped(),
          .sharedGroups = bodies.groups().shared(),
          .queuedForces = reinterpret_cast<const double*>(queued)};
}

void checkRoomForSteps(const Clock& clock, double dt, std::uint64_t taken, std::uint64_t steps) {
  if (steps > kMaxSteps - taken) {
    throw ParameterError(
        "steps", "is " + std::to_string(steps) + ", which would take the step count past 2^53");
  }
  if (steps != 0 && !isFinite(timesOfSteps(clock, dt, steps).second)) {
    throw ParameterError("steps", "would take the time past the largest double");
  }
}

void checkRoomForSteps(const WorldData& world, std::uint64_t steps) {
  checkRoomForSteps(world.clock, world.settings.dt, world.stepCount, steps);
}

void checkReadyFor(WorldState& world, std::uint64_t steps) {
  if (world.inHook) throw Error(ErrorCode::InvalidState, "a hook cannot step its own world");
  checkRoomForSteps(world, steps);
  throwIfFailed(world);
}

void advanceWorld(World& world, std::uint64_t steps, const BatchOptions& batch) {
  checkReadyFor(WorldAccess::edit(world), steps);
  takeSteps(world, steps, batch, {});
  throwIfFailed(WorldAccess::edit(world));
}

void takeSteps(World& world, std::uint64_t steps, const BatchOptions& batch, AbandonFlag abandon) {
  const auto take = [&](std::uint64_t count) {
    WorldState& state = WorldAccess::edit(world);
    Advance(state, count, batch.warnedOfDrag)
        .run(batch.executor != nullptr ? *batch.executor : state.executor, abandon);
  };
  for (; steps != 0 && WorldAccess::edit(world).hasHooks(); --steps) {
    {
      const std::shared_ptr<WorldState> state =
          WorldAccess::share(world);  // A hook may assign to the world.
      const ScopedFlag inHook(state->inHook);
      state->hooks->forEach(0, [&](const auto& hook) { hook(world); });
    }
    checkRoomForSteps(WorldAccess::edit(world), steps);
    take(1);
  }
  if (steps != 0) take(steps);
}

Advance::Advance(WorldState& world, std::uint64_t steps, std::atomic<bool>* warnedOfDrag)
    : world_(world), steps_(steps), kernels_(activeStepKernels()), warnedOfDrag_(warnedOfDrag) {
  plan();
}

void Advance::plan() {
  const BodyArena& bodies = world_.bodies;
  const auto [firstTime, lastTime] = timesOfSteps(world_.clock, world_.settings.dt, steps_);
  BodySummary summary = summarise(bodies);
  summary.samplingInterval = scalar::samplingInterval(world_.settings);
  if (world_.plan.update(world_.fields, summary, firstTime, lastTime)) {
    world_.dragWarning.measure(world_.plan.program());
  }
  plannedRows_ = bodies.awakeCount();
  ordered_ = false;
  planGravityFields();
}

void Advance::planGravityFields() {
  if (world_.gravityFields.inOrder().empty()) return;
  gravity_ = planGravity(world_);
  ownersMove_ = hasMovingOwners(world_);
}

std::size_t Advance::tasksFor(std::uint64_t steps, int substeps) const {
  return tasksForWork(world_.bodies.awakeCount(),
                      world_.plan.cost() + (gravity_ != nullptr ? gravity_->cost() : 0) + 1,
                      substeps * static_cast<double>(steps));
}

void Advance::run(const std::shared_ptr<Executor>& executor, AbandonFlag abandon) {
  workers_ = Workers(executor, abandon);
  takeSteps();
}

void Advance::runOnThisThread(const UpcomingRows& upcoming) {
  upcoming_ = upcoming;
  takeSteps();
}

void Advance::takeSteps() {
  const ScopedFlag stepping(FieldListAccess::beingStepped(world_.fields));
  BodyArena& bodies = world_.bodies;
  if (steps_ != 0 && bodies.awakeCount() != 0) {
    world_.dragWarning.check(world_, warnedOfDrag_);
  }
  for (bool planned = true; steps_ != 0; ++world_.edits) {
    ContactStep* contacts = world_.contacts ? contactStepIfNeeded(world_) : nullptr;
    if (!world_.rigidStep && (contacts != nullptr || bodies.hasRigidBodies())) {
      world_.rigidStep = std::make_unique<RigidStep>(bodies.memory());
    }
    if (contacts != nullptr) takeContactStep(*contacts);
    planned = contacts == nullptr && takeFreeSteps(planned);
    if (!world_.contacts) continue;
    world_.contactState->hasEvents = contacts != nullptr;
    world_.contacts->colliders.calm();
    runEmitters(world_);
  }
}

bool Advance::takeFreeSteps(bool planned) {
  BodyArena& bodies = world_.bodies;
  fewestTasks_ = 0;
  const bool rigid = bodies.hasRigidBodies() && world_.rigidStep->begin(world_, false);
  if (rigid || !planned) plan();  // Bodies may have woken.
  std::optional<GravityWatch> watch;
  if (ownersMove_) watch.emplace(world_);
  const bool emits = world_.contacts && !world_.contacts->emitters.inOrder.empty();
  const bool staysPlanned = !rigid && !ownersMove_ && !emits && !bodies.hasQueuedForces();
  const std::uint64_t steps = staysPlanned && !world_.plan.hasImpureFields() ? steps_ : 1;

  Overflow overflow = translate(steps);
  if (rigid) {
    keepEarliest(overflow, rotate());
    RigidStep::moveKinematicBodies(world_, overflow);
  }
  finishSteps(steps, overflow);
  if (rigid) {
    const std::span<const BodyHandle> sleepers = world_.rigidStep->end(world_);
    if (watch) watch->addNewSleepers(sleepers);
  }
  if (watch) watch->wakeDisturbed();
  return staysPlanned;
}

Overflow Advance::rotate() {
  const std::size_t rows = world_.bodies.rigid().awakeCount;
  return overTiles(rows, tasksForWork(rows, kRotationCost, world_.rigidStep->substepsPerTurn()),
                   [&](std::size_t begin, std::size_t end, Overflow& earliest) {
                     world_.rigidStep->rotate(world_.bodies, begin, end, workers_.abandon(),
                                              earliest);
                   });
}

void Advance::finishSteps(std::uint64_t steps, const Overflow& overflow) {
  recordFailure(world_, overflow);
  world_.bodies.clearQueuedLoads();
  world_.clock.ticks += steps;
  world_.stepCount += steps;
  steps_ -= steps;
}

/// Moves the centres of mass through all of the steps or, if a custom field throws, none.
Overflow Advance::translate(std::uint64_t steps) {
  if (world_.bodies.awakeCount() == 0) return {};
  StepJob job = makeJob(steps);
  const bool resamples = ownersMove_ && job.settings.fieldSampling == FieldSampling::PerStep;
  const bool keepsUndo = world_.plan.mayThrow() || resamples;
  if (keepsUndo) holdStart(job);
  try {
    return world_.plan.hasImpureFields() || ownersMove_ ? stepInParts(job) : runJob(job);
  } catch (...) {
    if (keepsUndo) {
      const std::size_t doubles = 3 * world_.bodies.awakeCount();
      std::copy_n(job.held.positions, doubles, job.positions);
      std::copy_n(job.held.velocities, doubles, job.velocities);
    }
    throw;
  }
}

void Advance::holdStart(StepJob& job) {
  const BodyArena& bodies = world_.bodies;
  const auto hold = [&](Vec3View now, Column<Vec3>& start) {
    start.reserve(grownCapacity(start.capacity(), bodies.size()));
    start.assign(now.begin(), now.begin() + plannedRows_);
    return reinterpret_cast<const double*>(start.data());
  };
  job.held = {hold(bodies.positions(), world_.startPositions),
              hold(bodies.velocities(), world_.startVelocities)};
}

/// One step, cut at each sampling so that impure fields see the whole world in one call, and at
/// each substep so that every body sees the same place of a gravity field's owner.
Overflow Advance::stepInParts(const StepJob& job) {
  const int substeps = job.settings.substeps;
  const bool perStep = job.settings.fieldSampling == FieldSampling::PerStep;
  const int perPart = perStep && !ownersMove_ ? substeps : 1;
  Overflow earliest;
  for (int substep = 0; substep < substeps; substep += perPart) {
    keepEarliest(earliest, takePart(job, substep, substep + perPart));
  }
  return earliest;
}

Overflow Advance::takePart(StepJob job, int firstSubstep, int endSubstep) {
  job.firstSubstep = firstSubstep;
  job.endSubstep = endSubstep;
  if (ownersMove_) planGravityFor(world_, firstSubstep);
  if (plannedRows_ == 0) return {};
  const bool perStep = job.settings.fieldSampling == FieldSampling::PerStep;
  if (!world_.plan.hasImpureFields() || (perStep && firstSubstep != 0)) return runJob(job);

  const BodyArena& bodies = world_.bodies;
  if (!bodies.inIdOrder() && !std::exchange(ordered_, true)) {
    world_.rowsById.resize(plannedRows_);
    bodies.sortRowsById(world_.rowsById);
  }
  return runAroundImpureFields(job, world_.plan,
                               {job.positions, job.velocities, job.groups, plannedRows_},
                               bodies.inIdOrder() ? nullptr : world_.rowsById.data(),
                               [&](const StepJob& part) { return runJob(part); });
}

Overflow Advance::runJob(const StepJob& job) {
  return overTiles(plannedRows_, tasksFor(job.steps, job.endSubstep - job.firstSubstep),
                   [&](std::size_t begin, std::size_t end, Overflow& earliest) {
                     auto gap =
                         std::partition_point(steppedRows_.begin(), steppedRows_.end(),
                                              [&](RowRange one) { return one.end <= begin; });
                     for (; gap != steppedRows_.end() && gap->begin < end; begin = gap++->end) {
                       if (begin < gap->begin)
                         kernels_.advanceRows(job, begin, gap->begin, earliest);
                     }
                     if (begin < end) kernels_.advanceRows(job, begin, end, earliest);
                   });
}

/// Those that a contact has woken since the step's one sampling of the fields take only gravity.
Overflow Advance::moveLatecomers(StepJob job, int substep) {
  job.firstSubstep = substep;
  job.endSubstep = substep + 1;
  job.program = {};
  job.hasDrag = false;
  job.held = {job.positions, job.velocities};
  Overflow earliest;
  kernels_.advanceRows(job, plannedRows_, world_.bodies.awakeCount(), earliest);
  return earliest;
}

/// Calls `work(begin, end, earliest)` on runs of whole tiles that cover the rows.
template <class Work>
Overflow Advance::overTiles(std::size_t rows, std::size_t tasks, Work work) {
  std::mutex mutex;
  Overflow earliest;
  workers_.forRanges(tileCount(rows), std::max(tasks, fewestTasks_),
                     [&](std::size_t begin, std::size_t end) {
                       Overflow own;
                       work(begin * kTileRows, std::min(end * kTileRows, rows), own);
                       if (own.step == Overflow::kNone) return;
                       const std::scoped_lock lock(mutex);
                       keepEarliest(earliest, own);
                     });
  workers_.abandon().throwIfSet();
  return earliest;
}

StepJob Advance::makeJob(std::uint64_t steps) const {
  BodyArena& bodies = world_.bodies;
  StepJob job = jobOf(world_.settings, world_.clock, steps, world_.plan,
                      gravity_ != nullptr ? &gravity_->program() : nullptr);
  job.subjects = {bodies.groups().shared()};
  job.positions = bodies.positions().data();
  job.velocities = bodies.velocities().data();
  job.groups = bodies.groups().data();
  job.ids = bodies.ids();
  job.mass = attributeOf(bodies.masses());
  job.inverseMass = attributeOf(bodies.inverseMasses());
  job.linearDamping = attributeOf(bodies.linearDampings());
  job.gravityScale = attributeOf(bodies.gravityScales());
  job.mayHaveMassless = bodies.mayHaveMassless();
  job.afterLastRow = upcoming_;
  job.abandon = workers_.abandon();
  return job;
}

}  // namespace fieldstep::detail
