// The members of World that deal with emitters and sinks, and with the lives of particles.

#include "kernel/src/contacts/contact_rules.h"
#include "kernel/src/state/sleep.h"
#include "kernel/src/step/births.h"
#include "kernel/src/step/sinks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

/// `entry` with that definition.
EmitterList::Entry admitEmitter(WorldState& world, EmitterList::Entry entry,
                                const Emitter& emitter) {
  const Emitter before = std::exchange(entry.definition, emitter);
  inStandardFloatMode([&] {
    checkEmitter(emitter);
    if (emitter.owner && emitter.owner != before.owner) world.bodies.rowOf(emitter.owner);
    const bool hasSameMesh = emitter.mesh && before.mesh &&
                             emitter.mesh->triangles().data() == before.mesh->triangles().data();
    if (!hasSameMesh) entry.summedAreas = summedAreasOf(emitter);
    admitParticle(world, {}, emitter.particle.radius, emitter.particle.contact);

    const bool isRunning = entry.made != 0 && before.rate > 0 && before.startTime < world.time();
    const Vec3 last = entry.movedFrom.value_or(before.particle.position);
    const bool glides = isRunning && emitter.owner == before.owner &&
                        last != emitter.particle.position &&
                        isFinite(last - emitter.particle.position);
    entry.movedFrom = glides ? std::optional(last) : std::nullopt;
  });
  return entry;
}

/// Checks it, and wakes the sleepers in it.
void admitSink(WorldState& world, const Sink& sink) {
  BodyArena& bodies = world.bodies;
  inStandardFloatMode([&] {
    checkSink(sink);
    // A body that wakes trades places with one that has had its turn.
    for (std::size_t row = bodies.awakeCount(); row < bodies.size(); ++row) {
      const Vec3 position = bodies.positions()[row];
      if ((bodies.groups()[row] & sink.groups) != 0 && !bodies.isSoft(row) &&
          entersVolume(sink.volume, position, position))
        wake(bodies, bodies.handleAt(row));
    }
  });
}

template <class Stage, class Event>
void copyEvents(const WorldState& world, const std::unique_ptr<Stage>& stage,
                std::vector<Event>& events) {
  if (FieldListAccess::beingStepped(world.fields))
    throw Error(ErrorCode::InvalidState, "a world has no events to give while it is stepping");
  const std::span<const Event> own = stage ? stage->events() : std::span<const Event>{};
  events.assign(own.begin(), own.end());
}

double lifetimeAt(const WorldState& world, std::size_t row) {
  const Life* life = world.emitters->lives.find(world.bodies.handleAt(row));
  return life != nullptr ? life->seconds + (life->since - world.bodies.births()[row]) : kInfinity;
}

template <class ValueAt>
void writeRows(const WorldState& world, const char* name, std::span<double> values,
               ValueAt valueAt) {
  requireOneEach(name, values.size(), world.bodies.size());
  inStandardFloatMode([&] {
    for (std::size_t row = 0; row < values.size(); ++row) values[row] = valueAt(row);
  });
}

}  // namespace

EmitterHandle World::addEmitter(const Emitter& emitter) {
  WorldState& world = edit();
  EmitterList::Entry entry = admitEmitter(world, {}, emitter);
  EmitterList& list = world.emitters.edit();
  list.slots.reserveMore(1);
  list.inOrder.push_back(std::move(entry));
  list.inOrder.back().slot = list.slots.acquire(list.inOrder.size() - 1);
  return list.slots.handleAt<EmitterHandle>(list.inOrder.back().slot);
}

void World::removeEmitter(EmitterHandle emitter) {
  const std::size_t index = edit().emitters->indexOf(emitter);
  EmitterList& list = state_->emitters.edit();
  list.lives.forgetEmitter(emitter.index);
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
  world.emitters.edit().inOrder[index] =
      admitEmitter(world, world.emitters->inOrder[index], definition);
}

SinkHandle World::addSink(const Sink& sink) {
  WorldState& world = edit();
  SinkList& list = world.sinks.edit();
  list.slots.reserveMore(1);
  list.inOrder.reserve(grownCapacity(list.inOrder.capacity(), list.inOrder.size() + 1));
  admitSink(world, sink);
  list.inOrder.push_back({sink, list.slots.acquire(list.inOrder.size())});
  return list.slots.handleAt<SinkHandle>(list.inOrder.back().slot);
}

void World::removeSink(SinkHandle sink) {
  const std::size_t index = edit().sinks->indexOf(sink);
  SinkList& list = state_->sinks.edit();
  eraseInOrder(list.inOrder, list.slots, index);
}

bool World::hasSink(SinkHandle sink) const { return read().sinks->slots.contains(sink); }

Sink World::sink(SinkHandle sink) const {
  const SinkList& list = *read().sinks;
  return list.inOrder[list.indexOf(sink)].definition;
}

void World::setSink(SinkHandle sink, const Sink& definition) {
  WorldState& world = edit();
  const std::size_t index = world.sinks->indexOf(sink);
  admitSink(world, definition);
  world.sinks.edit().inOrder[index].definition = definition;
}

void World::birthEvents(std::vector<BirthEvent>& events) const {
  copyEvents(read(), read().births, events);
}

void World::deathEvents(std::vector<DeathEvent>& events) const {
  copyEvents(read(), read().deaths, events);
}

double World::lifetime(BodyHandle body) const {
  return inStandardFloatMode([&] { return lifetimeAt(read(), rowOf(body)); });
}

void World::lifetimes(std::span<double> lifetimes) const {
  const WorldState& world = read();
  writeRows(world, "lifetimes", lifetimes, [&](std::size_t row) { return lifetimeAt(world, row); });
}

void World::ages(std::span<double> ages) const {
  const LazyColumn<double>& births = read().bodies.births();
  writeRows(read(), "ages", ages, [&, now = time()](std::size_t row) { return now - births[row]; });
}

}  // namespace fieldstep
