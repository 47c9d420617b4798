#pragma once

#include "tests/physics/accuracy.h"

namespace fieldstep::test {

/// It meets colliders, which are in every group, but not its like.
inline ContactProperties sparking(ContactProperties contact = {}) {
  contact.collisionGroups = 2;
  contact.collisionMask = 1;
  return contact;
}

inline BodyHandle addSpark(World& world, Vec3 position, Vec3 velocity, double radius,
                           const ContactProperties& contact = {}) {
  return world.addBody(
      {.position = position, .velocity = velocity, .radius = radius, .contact = sparking(contact)});
}

inline std::vector<BirthEvent> birthsOf(const World& world) {
  std::vector<BirthEvent> events;
  world.birthEvents(events);
  return events;
}

inline std::vector<DeathEvent> deathsOf(const World& world) {
  std::vector<DeathEvent> events;
  world.deathEvents(events);
  return events;
}

inline Quat turnAbout(Vec3 axis, double angle) {
  const Vec3 part = axis * (std::sin(angle / 2) / length(axis));
  return {part.x, part.y, part.z, std::cos(angle / 2)};
}

}  // namespace fieldstep::test
