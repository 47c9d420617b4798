// Emitters, and the members of World that deal with them.

#include "kernel/src/emitters.h"

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/world_state.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/split_mix.h"

namespace fieldstep {
namespace detail {
namespace {

constexpr std::uint64_t kNumbersPerParticle = 6;

void checkSpread(const char* name, Vec3 center, Vec3 spread) {
  for (const auto axis : kAxes) requireNonNegative(name, spread.*axis);
  if (!isFinite(center + spread) || !isFinite(center - spread) || !isFinite(spread + spread)) {
    refuse(name, "small enough to keep the particles finite", spread);
  }
}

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
  std::vector<EmitterList::Mortal>& mortals = world.contacts->emitters.mortals;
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
    world.bodies.add({.positions = {&particle.position.x, 1}}, particle, {&body, 1});
    if (isFinite(emitter.lifetime)) mortals.push_back({body, emitter.lifetime, entry.slot});
  }
}

void admitEmitter(WorldState& world, const Emitter& emitter) {
  inStandardFloatMode([&] {
    checkEmitter(emitter);
    admitParticle(world, {}, emitter.particle.radius, emitter.particle.contact);
  });
}

const EmitterList& emittersOf(const WorldState& world) { return contactDataOrNone(world).emitters; }

}  // namespace

void checkEmitter(const Emitter& emitter) {
  requireNonNegative("rate", emitter.rate);
  if (!(emitter.lifetime > 0)) refuse("lifetime", "greater than 0", emitter.lifetime);
  checkBody(emitter.particle);
  checkSpread("positionSpread", emitter.particle.position, emitter.positionSpread);
  checkSpread("velocitySpread", emitter.particle.velocity, emitter.velocitySpread);
}

void EmitterList::reserveToCopy(const EmitterList& other) {
  inOrder.reserve(other.inOrder.size());
  slots.reserveToCopy(other.slots);
  mortals.reserve(grownCapacity(mortals.capacity(), other.mortals.size()));
}

void runEmitters(WorldState& world) {
  EmitterList& list = world.contacts->emitters;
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

}  // namespace detail

using namespace detail;

EmitterHandle World::addEmitter(const Emitter& emitter) {
  WorldState& world = edit();
  admitEmitter(world, emitter);
  contactStateOf(world);
  EmitterList& list = world.contacts->emitters;
  list.slots.reserveMore(1);
  list.inOrder.push_back({emitter});
  list.inOrder.back().slot = list.slots.acquire(list.inOrder.size() - 1);
  return list.slots.handleAt<EmitterHandle>(list.inOrder.back().slot);
}

void World::removeEmitter(EmitterHandle emitter) {
  const std::size_t index = emittersOf(edit()).indexOf(emitter);
  EmitterList& list = state_->contacts->emitters;
  std::erase_if(list.mortals, [&](const auto& one) { return one.emitterSlot == emitter.index; });
  eraseInOrder(list.inOrder, list.slots, index);
}

bool World::hasEmitter(EmitterHandle emitter) const {
  return emittersOf(read()).slots.contains(emitter);
}

Emitter World::emitter(EmitterHandle emitter) const {
  const EmitterList& list = emittersOf(read());
  return list.inOrder[list.indexOf(emitter)].definition;
}

void World::setEmitter(EmitterHandle emitter, const Emitter& definition) {
  WorldState& world = edit();
  const std::size_t index = emittersOf(world).indexOf(emitter);
  admitEmitter(world, definition);
  world.contacts->emitters.inOrder[index].definition = definition;
}

}  // namespace fieldstep
