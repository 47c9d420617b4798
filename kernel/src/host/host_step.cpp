// Fields, gravity and the fused step over a host's rows.

#include "kernel/src/host/host_tile.h"
#include "kernel/src/host/stepper_state.h"
#include "kernel/src/state/failure.h"
#include "kernel/src/step/step.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

/// Calls `visit(tile, earliest)` over all the rows. `cost`, per row, sets the number of threads.
/// With `cuts`, no tile has more than kTileRows.
template <class Visit>
Overflow forHostTiles(const Workers& workers, const HostRows& rows, double cost, bool cuts,
                      Visit visit) {
  return runTiles(workers, rows.count, tasksForRows(rows.count, cost),
                  [&](std::size_t begin, std::size_t end, Overflow& earliest) {
                    HostTile::forEach(begin, end, cuts || HostTile::copiesNumbers(rows),
                                      [&](HostTile& tile) { visit(tile, earliest); });
                  });
}

HostColumn packedCopyOf(const HostColumn& vectors, std::size_t count, Column<Vec3>& scratch) {
  scratch.resize(count);
  activeHostKernels().readVectors(vectors, 0, count, reinterpret_cast<double*>(scratch.data()));
  return columnOver(scratch.data());
}

HostColumn packed(const HostColumn& vectors, std::size_t count, Column<Vec3>& scratch) {
  return isPacked(vectors) ? vectors : packedCopyOf(vectors, count, scratch);
}

double* numbersIn(const HostColumn& packedVectors) {
  return reinterpret_cast<double*>(packedVectors.first);
}

/// Also readies what the fields will read of the rows, in a call that begins at that time.
BodySummary summarise(StepperState& stepper, const HostRows& rows, double time) {
  stepper.inputs.reset(rows, time);
  const std::uint32_t* indices = rows.positions.indices;
  stepper.ids.clear();
  if (indices != nullptr && FieldListAccess::inside(stepper.fields).mayReadIds())
    stepper.ids.assign(indices, indices + rows.count);
  const bool hasForces = rows.forces.first != nullptr;
  return {.count = rows.count,
          .unitMass = !rows.mass.varies() && rows.mass.shared == 1,
          .mayHaveMassless = rows.mayHaveMassless,
          .groupsVary = rows.groupMasks.first != nullptr,
          .mayHaveUngrouped = true,
          .sharedGroups = rows.groups,
          .queuedForces =
              hasForces ? numbersIn(packed(rows.forces, rows.count, stepper.forces)) : nullptr};
}

/// A body's id is its row in the host's arrays. Null if the kernels can count them off.
const std::uint64_t* idsFrom(const StepperState& stepper, std::size_t first) {
  return stepper.ids.empty() ? nullptr : stepper.ids.data() + first;
}

SampledBodies read(const StepperState& stepper, const HostRows& rows, HostTile& tile) {
  return {tile.read(rows.positions, HostTile::Positions),
          tile.read(rows.velocities, HostTile::Velocities),
          tile.readGroups(rows.groupMasks),
          tile.count,
          tile.first,
          idsFrom(stepper, tile.first)};
}

const GravityProgram& planHostGravity(StepperState& stepper) {
  stepper.gravityPlan.update(stepper.gravityFields, stepper.settings.gravity,
                             [](BodyHandle) { return OwnerPlace{}; });
  return stepper.gravityPlan.program();
}

/// All the rows at once, as an impure field sees them. Positions and velocities must be packed.
SampledBodies wholeOf(StepperState& stepper, const HostRows& rows) {
  const bool groupsVary = rows.groupMasks.first != nullptr;
  stepper.groups.resize(groupsVary ? rows.count : 0);
  if (groupsVary)
    activeHostKernels().readGroups(rows.groupMasks, 0, rows.count, stepper.groups.data());
  return {numbersIn(rows.positions),
          numbersIn(rows.velocities),
          groupsVary ? stepper.groups.data() : nullptr,
          rows.count,
          0,
          idsFrom(stepper, 0)};
}

bool isRounded(const HostState& state) {
  return state.positions.isBinary32 || state.velocities.isBinary32;
}

/// Looks among the picked rows in [begin, end), as that step has left them.
void reportNonFinite(const HostState& state, std::size_t begin, std::size_t end, std::uint64_t step,
                     Overflow& earliest) {
  for (std::size_t row = begin; row < end; ++row) {
    for (const HostColumn* column : {&state.positions, &state.velocities}) {
      Vec3 vector;
      activeHostKernels().readVectors(*column, row, 1, &vector.x);
      if (!isFinite(vector)) return keepEarliest(earliest, {step, row});
    }
  }
}

/// Steps one tile. The id in the Overflow is an index among the picked rows.
Overflow advanceTile(StepJob job, const HostRows& rows, HostTile& tile) {
  job.rowsBefore = tile.first;
  if (job.sampledIds != nullptr) job.sampledIds += tile.first;
  job.groups = job.gravityGroups = tile.readGroups(rows.groupMasks);
  job.mass = tile.read(rows.mass, HostTile::Masses);
  job.inverseMass = {nullptr, inverseOrZero(job.mass.shared)};
  job.invertsMasses = job.mass.perRow != nullptr;
  job.linearDamping = tile.read(rows.linearDamping, HostTile::LinearDampings);
  job.gravityScale = tile.read(rows.gravityScale, HostTile::GravityScales);
  if (job.sparks != nullptr) job.radius = tile.read(rows.radius, HostTile::Radii);

  Overflow earliest;
  if (!HostTile::copiesVectors(rows)) {
    job.positions = tile.room(rows.positions, HostTile::Positions);
    job.velocities = tile.room(rows.velocities, HostTile::Velocities);
    job.afterLastRow = {tile.following(rows.positions), tile.following(rows.velocities)};
    activeStepKernels().advanceRows(job, 0, tile.count, earliest);
    if (rows.renderPositions.first != nullptr)
      activeHostKernels().writeVectors(job.positions, tile.first, tile.count, rows.renderPositions);
    return earliest;
  }
  // Binary32 state is rounded by going back to the host's arrays after each step.
  const std::uint64_t steps = job.steps;
  if (isRounded(rows)) job.steps = 1;
  for (std::uint64_t step = 0; step < steps; step += job.steps, job.clock.ticks += job.steps) {
    Overflow own;
    const bool fits = activeHostKernels().advanceRows(job, rows, tile.count, own);
    if (own.step != Overflow::kNone)
      keepEarliest(earliest, {step + own.step, own.id, 0, own.culprit});
    if (!fits) reportNonFinite(rows, tile.first, tile.first + tile.count, step, earliest);
  }
  return earliest;
}

constexpr const char* kRowNoun = "the body in row ";

/// The settings of the coming step, for rows that may need more than the least substeps.
WorldSettings chooseSubsteps(StepperState& stepper, const HostRows& rows) {
  const WorldSettings& settings = stepper.settings;
  FieldNeeds needs(stepper.fields, scalar::stepTime(stepper.clock, settings.dt, 0), settings.dt);
  HostTile::forEach(0, rows.count, HostTile::copiesNumbers(rows), [&](HostTile& tile) {
    const Attribute masses = tile.read(rows.mass, HostTile::Masses);
    const Attribute dampings = tile.read(rows.linearDamping, HostTile::LinearDampings);
    const std::uint32_t* groups = tile.readGroups(rows.groupMasks);
    for (std::size_t row = 0; row < tile.count; ++row) {
      needs.see(hostRowOf(rows.positions, tile.first + row),
                inverseOrZero(masses.perRow != nullptr ? masses.perRow[row] : masses.shared),
                dampings.perRow != nullptr ? dampings.perRow[row] : dampings.shared,
                groups != nullptr ? groups[row] : rows.groups);
    }
  });
  return needs.settingsToMeet(settings, kRowNoun, stepper.warnedOfSubsteps);
}

/// The cost of one body in one substep, in the units of kWorkPerTask.
std::size_t opsOf(const StepperState& stepper, const GravityProgram* gravity) {
  return stepper.plan.cost() + (gravity != nullptr ? stepper.gravityPlan.cost() : 0) + 1;
}

/// A host's rows, for takeStep. With `mustCopy`, or if a step may have to be taken again, it steps
/// a packed copy of their state. A field that throws then cannot spoil the host's arrays, and an
/// impure field can see all rows at once.
class HostStep {
 public:
  HostStep(StepperState& stepper, const HostRows& rows, const GravityProgram* gravity,
           bool mustCopy, bool hasColliders)
      : stepper_(stepper),
        own_(rows),
        gravity_(gravity),
        mustCopy_(mustCopy),
        hasColliders_(hasColliders) {}

  void begin() {
    const FieldPlan& plan = stepper_.plan;
    const WorldSettings& settings = stepper_.settings;
    const bool chooses = mayNeedSubsteps(plan.stiffness(), settings, own_.lightestMass);
    WorldSettings ofStep = chooses ? chooseSubsteps(stepper_, own_) : settings;
    SubstepWatch& paces = stepper_.substepWatch;
    const std::uint64_t steps =
        paces.begin(plan, settings, stepper_.clock, mostSteps, own_.lightestMass,
                    stepper_.heldSubsteps, stepper_.warnedOfSubsteps, ofStep);
    copies_ = mustCopy_ || paces.isWatching();
    const bool goesSingly = hasImpureFields() || hasColliders_ || (copies_ && isRounded(own_)) ||
                            plan.isForOneStep() || (chooses && plan.dependsOnTime());
    beginAttempt(ofStep, goesSingly ? 1 : steps);
  }

  static bool actsBetweenSubsteps() { return false; }
  bool hasImpureFields() const { return stepper_.plan.hasImpureFields(); }
  static void prepare(int /*substep*/, Overflow& /*earliest*/) {}
  void sampleImpureFields(double time) {
    SampledBodies shown = whole_;
    shown.positions =
        wrappedCopyOf(whole_.positions, whole_.count, job.space, stepper_.wrappedPositions);
    stepper_.plan.sampleImpureFields(shown, nullptr, time, scalar::samplingSpan(job));
    if (hasColliders_) stepper_.sparks.checkUnchanged();
  }

  Overflow integrate() const {
    const double substeps = static_cast<double>(job.steps) * (job.endSubstep - job.firstSubstep);
    // What is read again after a step should still be in the first-level cache.
    const bool revisitsTiles = HostTile::copiesVectors(rows_)
                                   ? isRounded(rows_) && job.steps > 1
                                   : rows_.renderPositions.first != nullptr;
    return forHostTiles(Workers(stepper_.executor, job.abandon), rows_,
                        static_cast<double>(opsOf(stepper_, job.gravity)) * substeps, revisitsTiles,
                        [&](HostTile& tile, Overflow& found) {
                          keepEarliest(found, advanceTile(job, rows_, tile));
                        });
  }

  static void resolveAndRotate(Overflow& /*earliest*/) {}
  static bool isInVain() { return false; }
  bool startsOverWithMoreSubsteps(const Overflow& /*overflow*/) {
    WorldSettings ofStep = job.settings;
    if (!stepper_.substepWatch.fellShort(job, ofStep, kRowNoun, stepper_.warnedOfSubsteps))
      return false;
    beginAttempt(ofStep, 1);
    return true;
  }
  static void undo() {}

  void commit(Overflow overflow) {
    if (copies_) writeBack(overflow);
    stepper_.sparks.writeImpulses(own_);
    if (overflow.step != Overflow::kNone)
      keepEarliest(earliest, {taken + overflow.step, overflow.id, 0, overflow.culprit});
    stepper_.clock.ticks += job.steps;
    stepper_.heldSubsteps = stepper_.substepWatch.end();
    stepper_.substepsTaken = job.settings.substeps;
    taken += job.steps;
  }

  StepJob job;
  std::uint64_t mostSteps = 0;  ///< That takeStep may take.
  std::uint64_t taken = 0;
  Overflow earliest;  ///< Of all the steps that were taken.

 private:
  void beginAttempt(WorldSettings ofStep, std::uint64_t steps) {
    stepper_.sparks.forgetImpulses(own_);
    if (hasColliders_) job.sparks = &stepper_.sparks.begin(own_, ofStep);
    setUp(job, ofStep, stepper_.clock, steps, stepper_.plan, gravity_,
          {own_.lightestMass, own_.greatestDamping});
    rows_ = own_;
    if (copies_) {
      rows_.positions = packedCopyOf(own_.positions, own_.count, stepper_.positions);
      rows_.velocities = packedCopyOf(own_.velocities, own_.count, stepper_.velocities);
      rows_.renderPositions = {};
    }
    if (hasImpureFields()) whole_ = wholeOf(stepper_, rows_);
    stepper_.substepWatch.watch(
        job, stepper_.plan,
        {numbersIn(rows_.positions), numbersIn(rows_.velocities), nullptr, own_.count},
        {own_.lightestMass, own_.heaviestMass});
  }

  void writeBack(Overflow& overflow) const {
    const auto write = [&](const HostColumn& copy, const HostColumn& own) {
      return activeHostKernels().writeVectors(numbersIn(copy), 0, own_.count, own);
    };
    const bool positionsFit = write(rows_.positions, own_.positions);
    const bool velocitiesFit = write(rows_.velocities, own_.velocities);
    if (own_.renderPositions.first != nullptr) write(rows_.positions, own_.renderPositions);
    if (!positionsFit || !velocitiesFit) reportNonFinite(own_, 0, own_.count, 0, overflow);
  }

  StepperState& stepper_;
  const HostRows& own_;
  HostRows rows_;
  SampledBodies whole_;
  const GravityProgram* gravity_;
  bool mustCopy_;
  bool hasColliders_;
  bool copies_ = false;
};

}  // namespace

void sumHostForces(StepperState& stepper, HostRows rows, double time) {
  if (rows.count == 0) return;
  stepper.plan.update(stepper.fields, summarise(stepper, rows, time), time, time);
  stepper.plan.bind(stepper.inputs);
  if (stepper.plan.hasImpureFields()) {
    rows.positions = packed(rows.positions, rows.count, stepper.positions);
    rows.velocities = packed(rows.velocities, rows.count, stepper.velocities);
    stepper.plan.sampleImpureFields(wholeOf(stepper, rows), nullptr, time);
  }
  const HostColumn output = rows.output;
  if (stepper.plan.mayThrow()) {
    stepper.output.resize(rows.count);
    rows.output = columnOver(stepper.output.data());
  }
  forHostTiles(Workers(stepper.executor), rows, static_cast<double>(stepper.plan.cost() + 1),
               HostTile::copiesVectors(rows), [&](HostTile& tile, Overflow&) {
                 activeFieldKernels().sumForces(stepper.plan.program(), read(stepper, rows, tile),
                                                0, tile.read(rows.mass, HostTile::Masses), time, 0,
                                                tile.room(rows.output, HostTile::Output));
                 tile.write(rows.output, HostTile::Output);
               });
  if (stepper.plan.mayThrow())
    activeHostKernels().writeVectors(numbersIn(rows.output), 0, rows.count, output);
}

void findHostGravity(StepperState& stepper, const HostRows& rows) {
  const GravityProgram& program = planHostGravity(stepper);
  forHostTiles(Workers(stepper.executor), rows, static_cast<double>(stepper.gravityPlan.cost() + 1),
               HostTile::copiesVectors(rows), [&](HostTile& tile, Overflow&) {
                 activeGravityKernels().gravityAt(
                     program,
                     {tile.read(rows.positions, HostTile::Positions), nullptr,
                      tile.readGroups(rows.groupMasks), tile.count},
                     0, {rows.groups, false}, tile.room(rows.output, HostTile::Output));
                 tile.write(rows.output, HostTile::Output);
               });
}

void advanceHost(StepperState& stepper, const HostRows& rows, std::uint64_t steps,
                 const std::atomic<bool>* stop) {
  checkRoomForSteps(stepper.clock, stepper.settings.dt, stepper.clock.ticks, steps);
  if (steps == 0 || rows.count == 0) {
    stepper.clock.ticks += steps;
    return;
  }
  const WorldSettings& settings = stepper.settings;
  const std::shared_ptr<const WorldState> colliders = stepper.sparks.open(rows, settings.dt, steps);
  const BodySummary summary = forStepping(
      summarise(stepper, rows, scalar::stepTime(stepper.clock, settings.dt, 0)), settings);
  FieldPlan& plan = stepper.plan;
  const auto planFor = [&](std::uint64_t count) {
    plan.update(stepper.fields, summary, scalar::stepTime(stepper.clock, settings.dt, 0),
                timesOfSteps(stepper.clock, settings.dt, count).second);
    plan.bind(stepper.inputs);
  };
  planFor(steps);
  const GravityProgram* gravity =
      stepper.gravityFields.inOrder().empty() ? nullptr : &planHostGravity(stepper);

  const bool isImpure = plan.hasImpureFields();
  const double perBody = static_cast<double>(opsOf(stepper, gravity)) *
                         mostSubstepsFor(plan.stiffness(), settings, rows.lightestMass);
  const StopStride stride =
      stop != nullptr ? StopStride::ofFreeBodies(rows.count, perBody) : StopStride{steps};
  const bool copies =
      plan.mayThrow() || stride.mayAbandon || (isImpure && HostTile::copiesVectors(rows));
  HostStep step(stepper, rows, gravity, copies, colliders != nullptr);
  step.job.subjects = {rows.groups, false};
  step.job.mayHaveMassless = rows.mayHaveMassless;
  step.job.sampledIds = idsFrom(stepper, 0);
  if (stride.mayAbandon) step.job.abandon = {stop};
  while (step.taken < steps && !AbandonFlag{stop}.isSet()) {
    if (plan.isForOneStep()) planFor(1);
    step.mostSteps = std::min(stride.steps, steps - step.taken);
    try {
      takeStep(step);
    } catch (const StepAbandoned&) {
      break;
    }
  }
  const Overflow& earliest = step.earliest;
  if (earliest.step == Overflow::kNone) return;
  throw Error(ErrorCode::NonFiniteState,
              kRowNoun + std::to_string(hostRowOf(rows.positions, earliest.id)) +
                  " was non-finite after step " + std::to_string(earliest.step) +
                  " of this call: " +
                  causeOfOverflow(FieldListAccess::inside(stepper.fields), earliest.culprit,
                                  "position or velocity"));
}

}  // namespace fieldstep::detail
