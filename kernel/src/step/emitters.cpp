#include "kernel/src/step/emitters.h"

#include "kernel/src/motion/simd/sampling_time.h"
#include "kernel/src/motion/world_gravity.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/split_mix.h"

namespace fieldstep::detail {
namespace {

constexpr std::uint64_t kNumbersPerParticle = 6;

BodyDef nextParticle(const EmitterList::Entry& entry) {
  const Emitter& emitter = entry.definition;
  UniformNumbers numbers(emitter.seed, entry.made * kNumbersPerParticle);
  const auto scatter = [&](Vec3& value, Vec3 spread) {
    for (const auto axis : kAxes) value.*axis += numbers.between(-(spread.*axis), spread.*axis);
  };
  BodyDef particle = emitter.particle;
  scatter(particle.position, emitter.positionSpread);
  scatter(particle.velocity, emitter.velocitySpread);
  return particle;
}

void emit(WorldState& world, EmitterList::Entry& entry) {
  std::vector<EmitterList::Mortal>& mortals = world.emitters.edit().mortals;
  const Emitter& emitter = entry.definition;
  const double owed = entry.owed + emitter.rate * world.settings.dt;
  if (!(owed < static_cast<double>(SlotTable::kMaxSlots - world.bodies.size()))) {
    refuse("an emitter's rate", "low enough for the world to hold a step's particles",
           emitter.rate);
  }
  for (entry.owed = owed; isParticleDue(entry.owed); entry.owed -= 1, ++entry.made) {
    mortals.reserve(grownCapacity(mortals.capacity(), mortals.size() + 1));
    const BodyDef particle = nextParticle(entry);
    BodyHandle body;
    world.bodies.add({.positions = {&particle.position.x, 1}}, particle, {&body, 1},
                     scalar::stepTime(world.clock, world.settings.dt, 0));
    for (const auto [index, value] : entry.attributeValues())
      world.bodies.setAttribute(index, world.bodies.rowOf(body), value);
    if (isFinite(emitter.lifetime)) mortals.push_back({body, emitter.lifetime, entry.slot});
  }
}

void dropOrphanedFields(WorldState& world) {
  GravityList& list = world.gravityFields;
  for (std::size_t index = list.inOrder().size(); index-- > 0;) {
    const GravityEntry& entry = list.inOrder()[index];
    if (entry.owner() && !world.bodies.contains(entry.owner())) list.remove(list.handleOf(entry));
  }
}

}  // namespace

void runEmitters(WorldState& world) {
  EmitterList& list = world.emitters.edit();
  const double dt = world.settings.dt;
  for (EmitterList::Mortal& mortal : list.mortals) {
    mortal.secondsLeft -= dt;
    if (mortal.secondsLeft <= dt * kEmitterSlack && world.bodies.contains(mortal.body)) {
      removeBodies(world, {&mortal.body, 1});
    }
  }
  std::erase_if(list.mortals, [&](const auto& one) { return !world.bodies.contains(one.body); });
  for (EmitterList::Entry& entry : list.inOrder) emit(world, entry);
}

void removeBodies(WorldState& world, std::span<const BodyHandle> bodies) {
  const auto isOwner = [&](BodyHandle body) { return world.gravityFields.isOwner(body); };
  const auto hasPlace = [&](BodyHandle body) {
    return !collidersOf(world, body).empty() && !world.bodies.isBall(world.bodies.rowOf(body));
  };
  const bool placesChange = world.contacts && std::any_of(bodies.begin(), bodies.end(), hasPlace);
  if (std::none_of(bodies.begin(), bodies.end(), isOwner)) {
    world.bodies.remove(bodies);
  } else {
    wakingDisturbed(world, [&] {
      world.bodies.remove(bodies);
      dropOrphanedFields(world);
    });
  }
  if (!world.contacts) return;
  for (const BodyHandle body : bodies) world.contacts.edit().colliders.set(body, nullptr);
  if (world.soft) world.soft.edit().dropOrphanedPins(world.bodies);
  if (placesChange) world.contacts.edit().colliders.notePlaceChanged({}, false);
}

}  // namespace fieldstep::detail
