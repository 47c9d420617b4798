#include "kernel/src/contacts/contact_data.h"

#include "kernel/src/world_state.h"

namespace fieldstep::detail {

void ContactData::reserveToCopy(const ContactData& other) {
  colliders.reserveToCopy(other.colliders);
  emitters.reserveToCopy(other.emitters);
  soft.reserveToCopy(other.soft);
  characters.reserveToCopy(other.characters);
  for (const auto kind : kTouchKinds) {
    for (const auto list : {&ContactData::active, &ContactData::resting}) {
      Touches& own = this->*list.*kind;
      own.reserve(grownCapacity(own.capacity(), (other.*list.*kind).size()));
    }
  }
}

void ContactData::copyFrom(const ContactData& other) noexcept {
  colliders.copyFrom(other.colliders);
  emitters = other.emitters;
  soft = other.soft;
  characters = other.characters;
  active = other.active;
  resting = other.resting;
}

ContactData& contactDataOf(WorldData& world) {
  if (!world.contacts) world.contacts = std::make_unique<ContactData>(world.bodies.memory());
  return *world.contacts;
}

const ContactData& contactDataOrNone(const WorldData& world) {
  static const ContactData none(defaultArenaMemory());
  return world.contacts ? *world.contacts : none;
}

std::span<const Collider> collidersOf(const WorldData& world, BodyHandle body) {
  return contactDataOrNone(world).colliders.of(body);
}

}  // namespace fieldstep::detail
