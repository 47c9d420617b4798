// The members of Advance that take a step with contacts, one substep at a time.

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/contacts/contact_step.h"
#include "kernel/src/failure.h"
#include "kernel/src/foreign_contacts.h"
#include "kernel/src/scoped_flag.h"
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
    world_.rigidStep->addWoken(world_, true);  // By the soft bodies that hang on them.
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

void stepWithContacts(WorldState& world, ForeignContacts& contacts) {
  checkReadyFor(world, 1);
  Advance(world, 1, nullptr).runWith(contacts);
  throwIfFailed(world);
}

void Advance::runWith(ForeignContacts& contacts) {
  const ScopedFlag stepping(FieldListAccess::beingStepped(world_.fields));
  BodyArena& bodies = world_.bodies;
  workers_ = Workers(world_.executor);
  if (bodies.awakeCount() != 0) world_.dragWarning.check(world_, warnedOfDrag_);
  if (!world_.rigidStep) world_.rigidStep = std::make_unique<RigidStep>(bodies.memory());
  const bool keepsUndo = hasFieldThatMayThrow(world_.fields);
  if (keepsUndo) {
    if (!contacts.undo) contacts.undo = std::make_unique<BodyArena>(bodies.memory());
    contacts.undo->reserveToCopy(bodies);
    contacts.undo->copyFrom(bodies);
  }

  std::optional<GravityWatch> watch;
  Overflow overflow;
  try {
    world_.rigidStep->begin(world_, true);
    overflow = takeForeignSubsteps(contacts, watch);
  } catch (...) {
    if (keepsUndo) bodies.copyFrom(*contacts.undo);
    throw;
  }
  RigidStep::moveKinematicBodies(world_, overflow);
  finishSteps(1, overflow);
  ++world_.edits;

  const std::span<const BodyHandle> sleepers = contacts.finish();
  if (!watch) return;
  watch->addNewSleepers(sleepers);
  watch->wakeDisturbed();
}

/// Bodies turn before their contacts are solved, so that a support can hold against a torque.
Overflow Advance::takeForeignSubsteps(ForeignContacts& contacts,
                                      std::optional<GravityWatch>& watch) {
  Overflow overflow;
  for (int substep = 0; substep < world_.settings.substeps; ++substep) {
    contacts.prepare(substep);
    if (substep == 0 || world_.bodies.awakeCount() != plannedRows_) {
      world_.rigidStep->addWoken(world_, true);
      plan();
      if (ownersMove_ && !watch) watch.emplace(world_);
    }
    keepEarliest(overflow, takePart(makeJob(1), substep, substep + 1));
    keepEarliest(overflow, rotate());
    contacts.resolve(overflow);
  }
  return overflow;
}

}  // namespace fieldstep::detail
