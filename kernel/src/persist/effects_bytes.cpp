// How sinks and the rest of emitters are stored and hashed. docs/snapshots.md gives the layout.

#include "geometry/src/shape_bytes.h"
#include "kernel/src/persist/stored_parts.h"

namespace fieldstep::detail {
namespace {

/// But for its mesh and its owner.
template <class Stream, class Entry>
void streamMoreOfEmitter(Stream& stream, Entry& entry) {
  auto& emitter = entry.definition;
  stream(emitter.shape, emitter.coneAngle, emitter.outwardSpeed, emitter.burst, emitter.startTime,
         emitter.stopTime, emitter.maxLifetime, emitter.diesOnContact, emitter.inheritedVelocity);
  stream.optional(entry.movedFrom);
}

void writeMoreOfEmitter(ByteWriter& out, const EmitterList::Entry& entry) {
  streamMoreOfEmitter(out, entry);
  if (entry.definition.mesh) writeGeometry(out, {*entry.definition.mesh});
}

bool hasMore(const EmitterList::Entry& entry) {
  const EmitterList::Entry plain;
  ByteWriter own;
  ByteWriter ofPlain;
  streamMoreOfEmitter(own, entry);
  streamMoreOfEmitter(ofPlain, plain);
  return entry.definition.owner || own.bytes != ofPlain.bytes;
}

template <class Stream, class One>
void streamSink(Stream& stream, One& sink) {
  stream(sink.volume.shape, sink.volume.center, sink.volume.radius, sink.volume.extents,
         sink.groups);
}

}  // namespace

bool hasMoreOfEmitters(const WorldData& world) {
  return std::ranges::any_of(world.emitters->inOrder, [](const EmitterList::Entry& entry) {
    return entry.made != 0 || hasMore(entry);
  });
}

void writeMoreOfEmitters(ByteWriter& out, const WorldData& world) {
  const EmitterList& list = *world.emitters;
  for (const EmitterList::Entry& entry : list.inOrder) {
    writeMoreOfEmitter(out, entry);
    out(entry.definition.owner);
  }
  for (std::size_t row = 0; row < world.bodies.size(); ++row) {
    const Life* life = list.lives.find(world.bodies.handleAt(row));
    out(life != nullptr);
    if (life != nullptr) out(life->since, life->seconds, life->emitterSlot, life->diesOnContact);
  }
}

void enterLife(WorldData& world, BodyHandle body, const Life& life) {
  EmitterList& list = world.emitters.edit();
  requireIntact(isFinite(life.since) && life.seconds > -kInfinity &&
                    life.emitterSlot < list.slots.size() &&
                    list.slots.contains(list.slots.handleAt<EmitterHandle>(life.emitterSlot)),
                "emitters");
  if (!world.bodies.contains(body)) return;
  requireIntact(!world.bodies.isRigid(world.bodies.rowOf(body)), "emitters");
  list.lives.makeRoom(world.bodies.slotCount());
  list.lives.set(body, life);
}

void readMoreOfEmitters(ByteReader& in, WorldData& world) {
  for (EmitterList::Entry& entry : world.emitters.edit().inOrder) {
    Emitter& emitter = entry.definition;
    streamMoreOfEmitter(in, entry);
    if (emitter.shape == EmitterShape::Mesh) {
      const Shape shape = readGeometry(in).shape;
      if (const auto* mesh = std::get_if<TriangleMesh>(&shape)) emitter.mesh = *mesh;
    }
    in(emitter.owner);
    checkEmitter(emitter);
    requireIntact(isFinite(entry.movedFrom.value_or(Vec3{})), "emitters");
    entry.summedAreas = summedAreasOf(emitter);
  }
  for (std::size_t row = 0; row < world.bodies.size(); ++row) {
    if (!in.read<bool>()) continue;
    Life life;
    in(life.since, life.seconds, life.emitterSlot, life.diesOnContact);
    requireIntact(!world.bodies.isSoft(row), "emitters");
    enterLife(world, world.bodies.handleAt(row), life);
  }
}

void hashMoreOfEmitters(Hasher& hash, const WorldData& world, const Places& places) {
  ByteWriter scratch;
  for (std::size_t index = 0; index < world.emitters->inOrder.size(); ++index) {
    const EmitterList::Entry& entry = world.emitters->inOrder[index];
    if (!hasMore(entry)) continue;
    const BodyHandle carrier = entry.definition.owner;
    hash.add(HashTag::MoreOfEmitter, index, static_cast<bool>(carrier), places.of(carrier));
    addWritten(hash, scratch, [&](ByteWriter& out) { writeMoreOfEmitter(out, entry); });
  }
}

void writeSinks(ByteWriter& out, const WorldData& world) {
  out(std::uint64_t{world.sinks->inOrder.size()});
  for (const SinkList::Entry& entry : world.sinks->inOrder) {
    out(entry.slot);
    streamSink(out, entry.definition);
  }
  world.sinks->slots.write(out);
}

void readSinks(ByteReader& in, WorldData& world) {
  SinkList& list = world.sinks.edit();
  std::vector<std::uint32_t> slots;
  for (auto left = in.read<std::uint64_t>(); left > 0; --left) {
    SinkList::Entry& entry = list.inOrder.emplace_back();
    in(entry.slot);
    streamSink(in, entry.definition);
    checkSink(entry.definition);
    slots.push_back(entry.slot);
  }
  list.slots.read(in, slots);
}

void hashSinks(Hasher& hash, const WorldData& world, const Places& /*places*/) {
  ByteWriter scratch;
  for (const SinkList::Entry& entry : world.sinks->inOrder) {
    hash.add(HashTag::Sink);
    addWritten(hash, scratch, [&](ByteWriter& out) { streamSink(out, entry.definition); });
  }
}

}  // namespace fieldstep::detail
