// Fields, gravity and the fused step over a host's rows.

#include "kernel/src/host/host_tile.h"
#include "kernel/src/host/stepper_state.h"
#include "kernel/src/step_parts.h"
#include "kernel/src/workers.h"

namespace fieldstep::detail {
namespace {

/// Calls `visit(tile)` over all the rows, on as many threads as their `cost` each repays.
template <class Visit>
void forHostTiles(const StepperState& stepper, const HostRows& rows, double cost, Visit visit) {
  const std::size_t tiles = (rows.count + kTileRows - 1) / kTileRows;
  const double work = std::min(static_cast<double>(rows.count) * cost, 1e18);
  Workers(stepper.executor)
      .forRanges(tiles, Workers::tasksFor(work), [&](std::size_t begin, std::size_t end) {
        HostTile::forEach(rows, begin * kTileRows, std::min(end * kTileRows, rows.count), visit);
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

void planHostFields(StepperState& stepper, const HostRows& rows, double samplingInterval,
                    double firstTime, double lastTime) {
  const bool hasForces = rows.forces.first != nullptr;
  stepper.plan.update(
      stepper.fields,
      {.count = rows.count,
       .unitMass = !rows.mass.varies() && rows.mass.shared == 1,
       .mayHaveMassless = rows.mayHaveMassless,
       .groupsVary = rows.groupMasks.first != nullptr,
       .mayHaveUngrouped = true,
       .sharedGroups = rows.groups,
       .queuedForces =
           hasForces ? numbersIn(packed(rows.forces, rows.count, stepper.forces)) : nullptr,
       .samplingInterval = samplingInterval},
      firstTime, lastTime);
}

const GravityProgram& planHostGravity(StepperState& stepper) {
  stepper.gravityPlan.update(stepper.gravityFields, stepper.settings.gravity,
                             [](BodyHandle) { return OwnerPlace{}; });
  return stepper.gravityPlan.program();
}

/// All the rows at once, as an impure field is shown them. Their vectors are packed.
SampledBodies wholeOf(StepperState& stepper, const HostRows& rows) {
  const bool groupsVary = rows.groupMasks.first != nullptr;
  stepper.groups.resize(groupsVary ? rows.count : 0);
  if (groupsVary)
    activeHostKernels().readGroups(rows.groupMasks, 0, rows.count, stepper.groups.data());
  return {numbersIn(rows.positions), numbersIn(rows.velocities),
          groupsVary ? stepper.groups.data() : nullptr, rows.count};
}

void reportNonFinite(const StepJob& job, std::size_t count, std::uint64_t step,
                     Overflow& earliest) {
  for (std::size_t row = 0; row < count; ++row) {
    if (isFinite(Vec3View(job.positions, count)[row]) &&
        isFinite(Vec3View(job.velocities, count)[row]))
      continue;
    return keepEarliest(earliest, {step, job.rowsBefore + row});
  }
}

/// An Overflow's id is a place among the picked rows.
Overflow advanceTile(StepJob job, const HostRows& rows, HostTile& tile) {
  job.rowsBefore = tile.first;
  job.positions = tile.read(rows.positions, HostTile::Positions);
  job.velocities = tile.read(rows.velocities, HostTile::Velocities);
  job.groups = tile.readGroups(rows.groupMasks);
  job.mass = tile.read(rows.mass, HostTile::Masses);
  job.inverseMass = tile.inverseOf(job.mass);
  job.linearDamping = tile.read(rows.linearDamping, HostTile::LinearDampings);
  job.gravityScale = tile.read(rows.gravityScale, HostTile::GravityScales);
  if (rows.positions.indices == nullptr)
    job.afterLastRow = {tile.following(rows.positions), tile.following(rows.velocities)};

  Overflow earliest;
  const bool rounds = rows.positions.isBinary32 || rows.velocities.isBinary32;
  const std::uint64_t steps = job.steps;
  if (rounds) job.steps = 1;
  for (std::uint64_t step = 0; step < steps; step += job.steps, job.clock.ticks += job.steps) {
    Overflow own;
    activeStepKernels().advanceRows(job, 0, tile.count, own);
    if (own.step != Overflow::kNone) keepEarliest(earliest, {step + own.step, own.id});
    // Writing rounds the last step's.
    if (step + job.steps == steps && tile.fit(rows.positions, HostTile::Positions) &&
        tile.fit(rows.velocities, HostTile::Velocities))
      break;
    const bool positionsFit = tile.round(rows.positions, HostTile::Positions);
    const bool velocitiesFit = tile.round(rows.velocities, HostTile::Velocities);
    if (!positionsFit || !velocitiesFit) reportNonFinite(job, tile.count, step, earliest);
  }
  tile.write(rows.positions, HostTile::Positions);
  tile.write(rows.velocities, HostTile::Velocities);
  return earliest;
}

/// For each body and substep.
std::size_t opsOf(const StepperState& stepper, const GravityProgram* gravity) {
  return stepper.plan.cost() + (gravity != nullptr ? stepper.gravityPlan.cost() : 0) + 1;
}

Overflow runHostJob(const StepperState& stepper, const StepJob& job, const HostRows& rows) {
  const std::size_t ops = opsOf(stepper, job.gravity);
  const double substeps = static_cast<double>(job.steps) * (job.endSubstep - job.firstSubstep);
  std::mutex mutex;
  Overflow earliest;
  forHostTiles(stepper, rows, static_cast<double>(ops) * substeps, [&](HostTile& tile) {
    const Overflow own = advanceTile(job, rows, tile);
    if (own.step == Overflow::kNone) return;
    const std::scoped_lock lock(mutex);
    keepEarliest(earliest, own);
  });
  job.abandon.throwIfSet();
  return earliest;
}

/// One step in which an impure field is called. The vectors are packed.
Overflow takeImpureStep(StepperState& stepper, StepJob job, const HostRows& rows) {
  const SampledBodies whole = wholeOf(stepper, rows);
  const int perPart =
      job.settings.fieldSampling == FieldSampling::PerStep ? job.settings.substeps : 1;
  Overflow earliest;
  for (job.firstSubstep = 0; job.firstSubstep < job.settings.substeps;
       job.firstSubstep += perPart) {
    job.endSubstep = job.firstSubstep + perPart;
    keepEarliest(earliest,
                 runAroundImpureFields(job, stepper.plan, whole, nullptr, [&](const StepJob& part) {
                   return runHostJob(stepper, part, rows);
                 }));
  }
  return earliest;
}

/// Takes the job's steps on a copy of the state, which a field that throws then cannot spoil, and
/// which an impure one can be shown whole.
template <class Take>
Overflow takeOnCopy(StepperState& stepper, const HostRows& rows, Take take) {
  HostRows copy = rows;
  copy.positions = packedCopyOf(rows.positions, rows.count, stepper.positions);
  copy.velocities = packedCopyOf(rows.velocities, rows.count, stepper.velocities);
  Overflow earliest = take(copy);

  const HostKernels& kernels = activeHostKernels();
  for (const auto member : {&HostRows::positions, &HostRows::velocities}) {
    const HostColumn& own = rows.*member;
    const Vec3View vectors(numbersIn(copy.*member), rows.count);
    kernels.writeVectors(vectors.data(), 0, rows.count, own);
    const auto overflows = [](Vec3 v) {
      return std::isinf(
          static_cast<float>(std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)})));
    };
    const Vec3* large =
        own.isBinary32 ? std::find_if(vectors.begin(), vectors.end(), overflows) : vectors.end();
    if (large != vectors.end())
      keepEarliest(earliest, {0, static_cast<std::uint64_t>(large - vectors.begin())});
  }
  return earliest;
}

}  // namespace

void sumHostForces(StepperState& stepper, HostRows rows, double time) {
  if (rows.count == 0) return;
  planHostFields(stepper, rows, 0, time, time);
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
  forHostTiles(stepper, rows, static_cast<double>(stepper.plan.cost() + 1), [&](HostTile& tile) {
    activeFieldKernels().sumForces(stepper.plan.program(),
                                   {tile.read(rows.positions, HostTile::Positions),
                                    tile.read(rows.velocities, HostTile::Velocities),
                                    tile.readGroups(rows.groupMasks), tile.count, tile.first},
                                   0, tile.read(rows.mass, HostTile::Masses), time,
                                   tile.room(rows.output, HostTile::Output));
    tile.write(rows.output, HostTile::Output);
  });
  if (stepper.plan.mayThrow())
    activeHostKernels().writeVectors(numbersIn(rows.output), 0, rows.count, output);
}

void findHostGravity(StepperState& stepper, const HostRows& rows) {
  const GravityProgram& program = planHostGravity(stepper);
  forHostTiles(
      stepper, rows, static_cast<double>(stepper.gravityPlan.cost() + 1), [&](HostTile& tile) {
        activeGravityKernels().gravityAt(program,
                                         {tile.read(rows.positions, HostTile::Positions), nullptr,
                                          tile.readGroups(rows.groupMasks), tile.count},
                                         0, {rows.groups, false},
                                         tile.room(rows.output, HostTile::Output));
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
  const auto [firstTime, lastTime] = timesOfSteps(stepper.clock, settings.dt, steps);
  planHostFields(stepper, rows, scalar::samplingInterval(settings), firstTime, lastTime);
  const FieldPlan& plan = stepper.plan;
  const GravityProgram* gravity =
      stepper.gravityFields.inOrder().empty() ? nullptr : &planHostGravity(stepper);

  const bool isImpure = plan.hasImpureFields();
  const double perBody = static_cast<double>(opsOf(stepper, gravity)) * settings.substeps;
  const StopStride stride =
      stop != nullptr ? StopStride::ofFreeBodies(rows.count, perBody) : StopStride{steps};
  const bool copies = plan.mayThrow() || stride.mayAbandon ||
                      (isImpure && !(isPacked(rows.positions) && isPacked(rows.velocities)));
  const bool rounds = rows.positions.isBinary32 || rows.velocities.isBinary32;
  const std::uint64_t atOnce = isImpure || (copies && rounds) ? 1 : stride.steps;
  Overflow earliest;
  for (std::uint64_t step = 0; step < steps && !AbandonFlag{stop}.isSet(); step += atOnce) {
    StepJob job = jobOf(settings, stepper.clock, std::min(atOnce, steps - step), plan, gravity);
    job.subjects = {rows.groups, false};
    job.mayHaveMassless = rows.mayHaveMassless;
    if (stride.mayAbandon) job.abandon = {stop};
    const auto take = [&](const HostRows& state) {
      return isImpure ? takeImpureStep(stepper, job, state) : runHostJob(stepper, job, state);
    };
    try {
      const Overflow own = copies ? takeOnCopy(stepper, rows, take) : take(rows);
      if (own.step != Overflow::kNone) keepEarliest(earliest, {step + own.step, own.id});
    } catch (const StepAbandoned&) {
      break;
    }
    stepper.clock.ticks += job.steps;
  }
  if (earliest.step == Overflow::kNone) return;
  throw Error(ErrorCode::NonFiniteState,
              "the body in row " + std::to_string(hostRowOf(rows.positions, earliest.id)) +
                  " was non-finite after step " + std::to_string(earliest.step) +
                  " of this call: its position or velocity overflowed, or is NaN");
}

}  // namespace fieldstep::detail
