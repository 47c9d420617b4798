#pragma once

#include "kernel/src/contacts/character_states.h"
#include "kernel/src/contacts/collider_store.h"
#include "kernel/src/contacts/touch.h"
#include "kernel/src/emitters.h"
#include "kernel/src/soft/soft_body_list.h"

namespace fieldstep::detail {

/// What a snapshot holds of a world that has had a collider, a ball, an emitter or a soft body,
/// beside the balls' columns in the arena.
struct ContactData {
  explicit ContactData(std::pmr::memory_resource& memory) : active(memory), resting(memory) {}

  ColliderStore colliders;
  EmitterList emitters;
  CharacterStates characters;
  SoftBodyList soft;

  // Together these are the touches. A step first moves those that it can ignore to `resting`, so
  // no result depends on which list holds one.
  TouchLists active;
  TouchLists resting;

  /// After this, `copyFrom(other)` cannot fail.
  void reserveToCopy(const ContactData& other);
  void copyFrom(const ContactData& other) noexcept;
};

struct WorldData;

/// Makes it if need be.
ContactData& contactDataOf(WorldData& world);

/// An empty one if the world has none.
const ContactData& contactDataOrNone(const WorldData& world);

// The stored form of all this, and of the balls. docs/snapshots.md gives the layout.

bool hasContactState(const WorldData& world);
void writeContacts(ByteWriter& out, const WorldData& world);
/// After the bodies. The world is of no use if it throws.
void readContacts(ByteReader& in, WorldData& world);

// Parts of that, which the hash also takes.
void writeProperties(ByteWriter& out, const ContactProperties& contact);
void writeEmitter(ByteWriter& out, const EmitterList::Entry& entry);

}  // namespace fieldstep::detail
