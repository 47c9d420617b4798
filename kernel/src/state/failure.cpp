#include "kernel/src/state/failure.h"

#include <string>
#include <tuple>

#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

bool stillStands(const BodyArena& bodies, const StepFailure& failure) {
  return bodies.contains(failure.body) && !isFiniteRow(bodies, bodies.rowOf(failure.body));
}

}  // namespace

bool isFiniteRow(const BodyArena& bodies, std::size_t row) {
  if (!isFinite(bodies.positions()[row]) || !isFinite(bodies.velocities()[row])) return false;
  const std::size_t at = bodies.rigidRowOf(row);
  return !bodies.isRigid(row) ||
         (isFinite(bodies.rigid().rotation(at)) && isFinite(bodies.rigid().spins[at]));
}

void keepEarliest(Overflow& earliest, const Overflow& candidate) {
  if (std::tie(candidate.step, candidate.id) < std::tie(earliest.step, earliest.id)) {
    earliest = candidate;
  }
}

void reportIfNonFinite(const BodyArena& bodies, std::size_t row, Overflow& earliest) {
  if (!isFiniteRow(bodies, row)) keepEarliest(earliest, {0, bodies.ids()[row], row});
}

std::optional<StepFailure> currentFailure(const WorldState& world) {
  const BodyArena& bodies = world.bodies;
  if (!world.failure || stillStands(bodies, *world.failure)) return world.failure;

  std::optional<StepFailure> next;
  for (std::size_t row = 0; row < bodies.size(); ++row) {
    if (isFiniteRow(bodies, row) || (next && next->bodyId < bodies.ids()[row])) continue;
    next = {world.stepCount - 1, bodies.handleAt(row), bodies.ids()[row]};
  }
  return next;
}

void recordFailure(WorldState& world, const Overflow& overflow) {
  if (world.failure || overflow.step == Overflow::kNone) return;
  world.failure = {world.stepCount + overflow.step, world.bodies.handleAt(overflow.row),
                   overflow.id};
  if (overflow.pairCulprit != 0)
    world.failure->pairForce = world.pairForces->handleAt(overflow.pairCulprit - 1);
  if (overflow.culprit != 0 && overflow.culprit <= world.fields.size())
    world.failure->field = world.fields.handleAt(overflow.culprit - 1);
}

std::string causeOfOverflow(const FieldEntries& fields, std::size_t culprit, const char* state) {
  if (culprit == 0 || !fields.inOrder[culprit - 1].field.compiled)
    return std::string("its ") + state + " overflowed, or is NaN";
  return "field " + std::to_string(culprit - 1) + ", " +
         fields.inOrder[culprit - 1].field.compiled->description() + ", gave it NaN or infinity";
}

std::string causeOf(const StepFailure& failure, const WorldData& world) {
  if (const PairForceList& list = *world.pairForces; list.slots.contains(failure.pairForce)) {
    const std::size_t index = list.indexOf(failure.pairForce);
    return "pair force " + std::to_string(index) + ", " + list.inOrder[index].law->description() +
           ", gave it NaN or infinity";
  }
  const FieldList& fields = world.fields;
  const FieldEntries& entries = FieldListAccess::inside(fields);
  return causeOfOverflow(entries,
                         fields.contains(failure.field) ? entries.indexOf(failure.field) + 1 : 0,
                         "pose or velocity");
}

void throwIfFailed(WorldState& world) {
  if (!world.failure) return;
  const std::optional<StepFailure> failure = currentFailure(world);
  if (!failure) return world.failure.reset();
  const char* when = failure->body == world.failure->body ? "at step " : "at or before step ";
  throw Error(ErrorCode::NonFiniteState,
              "body " + std::to_string(failure->bodyId) + " became non-finite " + when +
                  std::to_string(failure->step) + ": " + causeOf(*failure, world));
}

}  // namespace fieldstep::detail
