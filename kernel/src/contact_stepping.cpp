// The members of Advance that take a step with contacts, one substep at a time.

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/contacts/contact_step.h"
#include "kernel/src/stepping.h"

namespace fieldstep::detail {
namespace {

bool hasFieldThatMayThrow(const FieldList& fields) {
  const auto& entries = FieldListAccess::inside(fields).inOrder;
  return std::any_of(entries.begin(), entries.end(),
                     [](const FieldEntry& entry) { return entry.field.mayThrow; });
}

/// All that a step with contacts changes before it is whole. Copying back cannot fail.
void copyBodiesAndTouches(const WorldData& from, WorldData& to) {
  to.bodies.reserveToCopy(from.bodies);
  contactDataOf(to).reserveToCopy(*from.contacts);
  to.bodies.copyFrom(from.bodies);
  to.contacts->copyFrom(*from.contacts);
}

}  // namespace

void Advance::takeContactStep(ContactStep& contacts) {
  std::shared_ptr<WorldData>& undo = world_.contactState->undo;
  const bool keepsUndo = hasFieldThatMayThrow(world_.fields);
  if (keepsUndo) {
    if (!undo) undo = std::make_shared<WorldData>(world_.settings, world_.bodies.memory());
    copyBodiesAndTouches(world_, *undo);
  }

  std::optional<GravityWatch> watch;
  Overflow overflow;
  try {
    world_.rigidStep->begin(world_, true);
    contacts.begin(workers_);
    overflow = takeContactSubsteps(contacts, watch);
    contacts.finish();
  } catch (...) {
    if (keepsUndo) copyBodiesAndTouches(*undo, world_);
    throw;
  }
  RigidStep::moveKinematicBodies(world_, overflow);
  finishSteps(1, overflow);

  // Islands come first, while the rows are those that the step knew.
  const std::span<const BodyHandle> balls = contacts.putIslandsToSleep();
  const std::span<const BodyHandle> others = world_.rigidStep->end(world_);
  if (!watch) return;
  watch->addNewSleepers(balls);
  watch->addNewSleepers(others);
  watch->wakeDisturbed();
}

Overflow Advance::takeContactSubsteps(ContactStep& contacts, std::optional<GravityWatch>& watch) {
  const BodyArena& bodies = world_.bodies;
  const bool perStep = world_.settings.fieldSampling == FieldSampling::PerStep;
  fewestTasks_ = workers_.threadsFor(4.0 * static_cast<double>(bodies.awakeCount()));
  plan();
  if (ownersMove_) watch.emplace(world_);
  StepJob job = makeJob(1);
  if (perStep) holdStart(job);

  Overflow overflow;
  for (int substep = 0; substep < world_.settings.substeps; ++substep) {
    const std::size_t awake = bodies.awakeCount();
    contacts.prepare(substep);
    if (bodies.awakeCount() != awake) {
      world_.rigidStep->addWoken(world_, !perStep);
      perStep ? planGravityFields() : plan();
      if (ownersMove_ && !watch) watch.emplace(world_);
      const SampledBodies held = job.held;
      job = makeJob(1);
      job.held = held;
    }
    if (substep == 0 && !ownersMove_ && !hasSleepingOwners(world_) &&
        !world_.plan.hasImpureFields()) {
      steppedRows_ = contacts.stepLoners(job, overflow);
    }
    keepEarliest(overflow, takePart(job, substep, substep + 1));
    if (bodies.awakeCount() != plannedRows_) keepEarliest(overflow, moveLatecomers(job, substep));
    contacts.resolve(substep, overflow);
    keepEarliest(overflow, rotate());
  }
  steppedRows_ = {};
  return overflow;
}

}  // namespace fieldstep::detail
