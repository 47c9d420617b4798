// Saving and restoring in memory.

#include "fieldstep/snapshot.h"

#include <string>

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/motion/field_watch.h"
#include "kernel/src/motion/world_gravity.h"
#include "kernel/src/persist/snapshot_data.h"
#include "kernel/src/step/births.h"
#include "kernel/src/step/deaths.h"
#include "layouts/src/bytes.h"

namespace fieldstep {

using namespace detail;

namespace {

/// Gives each custom entry of `restored` the field that the world has under the same handle.
void attachCustomFields(FieldEntries& restored, const FieldEntries& present) {
  for (FieldEntry& entry : restored.inOrder) {
    if (!entry.field.isCustom()) continue;
    const auto handle = restored.slots.handleAt<FieldHandle>(entry.slot);
    const FieldData& own = present.inOrder[present.indexOf(handle)].field;
    entry.field.formula = own.formula;
    entry.field.custom = own.custom;
    entry.field.mayThrow = own.mayThrow;
    entry.field.readsIds = own.readsIds;
  }
}

void requireCustomFields(const FieldEntries& saved, const FieldEntries& present) {
  for (const FieldEntry& entry : saved.inOrder) {
    if (!entry.field.isCustom()) continue;
    const auto handle = saved.slots.handleAt<FieldHandle>(entry.slot);
    if (!present.slots.contains(handle) || !present.inOrder[present.indexOf(handle)].field.custom) {
      refuseSnapshot("needs the custom field that was entry " +
                     std::to_string(saved.indexOf(handle)) +
                     " of its list, but this world has none under that handle");
    }
  }
}

void releaseCustomFields(FieldEntries& entries) {
  for (FieldEntry& entry : entries.inOrder) entry.field.custom.reset();
}

enum class Direction { Save, Restore };

/// Copies all or nothing: whatever can fail comes before the first change.
void copyWorld(const WorldData& from, WorldData& to, Direction direction) {
  reserveForBodiesAndParts(from, to);
  to.gravityFields.reserveToCopy(from.gravityFields);
  if (!to.spareFields) to.spareFields = std::make_unique<FieldEntries>();
  *to.spareFields = FieldListAccess::inside(from.fields);

  if (direction == Direction::Save) {
    releaseCustomFields(*to.spareFields);
  } else {
    attachCustomFields(*to.spareFields, FieldListAccess::inside(to.fields));
  }
  FieldListAccess::exchange(to.fields, to.spareFields);
  releaseCustomFields(*to.spareFields);
  copyBodiesAndParts(from, to);
  if (to.gravityFields.revision() != from.gravityFields.revision())
    to.gravityFields = from.gravityFields;
  to.settings = from.settings;
  to.clock = from.clock;
  to.stepCount = from.stepCount;
  to.extraSubsteps = from.extraSubsteps;
  to.heldSubsteps = from.heldSubsteps;
  to.failure = from.failure;
}

}  // namespace

Snapshot::Snapshot() = default;
Snapshot::Snapshot(Snapshot&& other) noexcept = default;
Snapshot& Snapshot::operator=(Snapshot&& other) noexcept = default;
Snapshot::~Snapshot() = default;

const SnapshotData& Snapshot::data() const {
  if (empty()) refuseSnapshot("is empty: no world was saved in it");
  return *data_;
}

SnapshotData& SnapshotAccess::save(const WorldState& world, Snapshot& snapshot) {
  if (FieldListAccess::beingStepped(world.fields)) {
    throw Error(ErrorCode::InvalidState, "a world cannot be saved while it is stepping");
  }
  auto fresh = snapshot.empty() ? std::make_unique<SnapshotData>() : nullptr;
  copyWorld(world, fresh ? *fresh : *snapshot.data_, Direction::Save);
  if (fresh) snapshot.data_ = std::move(fresh);
  return *snapshot.data_;
}

void SnapshotAccess::restore(const Snapshot& snapshot, WorldState& world) {
  requireCustomFields(FieldListAccess::inside(snapshot.data().fields),
                      FieldListAccess::inside(world.fields));
  if (snapshot.data().gravityFields.wasUsed()) gravityStateOf(world);
  if (snapshot.data().contacts) contactStateOf(world);
  copyWorld(snapshot.data(), world, Direction::Restore);
  forgetFieldTotals(world);
  if (world.births) world.births->forget();
  if (world.deaths) world.deaths->forget();
  if (!world.contactState) return;
  world.contactState->census.isComplete = false;
  world.contactState->hasEvents = false;
}

void World::saveSnapshot(Snapshot& snapshot) const {
  SnapshotAccess::save(read(), snapshot).objects = {};
}

void World::restoreSnapshot(const Snapshot& snapshot) {
  WorldState& world = edit();
  if (!SnapshotAccess::data(snapshot).objects.properties.empty()) {
    refuseSnapshot("is of a PhysicsWorld, and only a PhysicsWorld can restore it");
  }
  SnapshotAccess::restore(snapshot, world);
}

}  // namespace fieldstep
