// The members of World that deal with emitters.

#include "kernel/src/contacts/contact_rules.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

void admitEmitter(WorldState& world, const Emitter& emitter) {
  inStandardFloatMode([&] {
    checkEmitter(emitter);
    admitParticle(world, {}, emitter.particle.radius, emitter.particle.contact);
  });
}

}  // namespace

EmitterHandle World::addEmitter(const Emitter& emitter) {
  WorldState& world = edit();
  admitEmitter(world, emitter);
  EmitterList& list = world.emitters.edit();
  list.slots.reserveMore(1);
  list.inOrder.push_back({emitter});
  list.inOrder.back().slot = list.slots.acquire(list.inOrder.size() - 1);
  return list.slots.handleAt<EmitterHandle>(list.inOrder.back().slot);
}

void World::removeEmitter(EmitterHandle emitter) {
  const std::size_t index = edit().emitters->indexOf(emitter);
  EmitterList& list = state_->emitters.edit();
  std::erase_if(list.mortals, [&](const auto& one) { return one.emitterSlot == emitter.index; });
  eraseInOrder(list.inOrder, list.slots, index);
}

bool World::hasEmitter(EmitterHandle emitter) const {
  return read().emitters->slots.contains(emitter);
}

Emitter World::emitter(EmitterHandle emitter) const {
  const EmitterList& list = *read().emitters;
  return list.inOrder[list.indexOf(emitter)].definition;
}

void World::setEmitter(EmitterHandle emitter, const Emitter& definition) {
  WorldState& world = edit();
  const std::size_t index = world.emitters->indexOf(emitter);
  admitEmitter(world, definition);
  world.emitters.edit().inOrder[index].definition = definition;
}

}  // namespace fieldstep
