// The stored form of a snapshot. docs/snapshots.md gives the layout. New state goes in a new
// section, written only when it is not at its default, so that older snapshots stay readable.

#include <algorithm>

#include "kernel/src/persist/snapshot_data.h"
#include "kernel/src/persist/snapshot_envelope.h"
#include "kernel/src/persist/stored_parts.h"
#include "kernel/src/state/failure.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

constexpr Envelope kWorldEnvelope{
    {'F', 'S', 'T', 'P', 'S', 'N', 'A', 'P'}, 1, "a fieldstep snapshot"};

template <class Stream, class Data>
void streamWorld(Stream& stream, Data& world) {
  auto& settings = world.settings;
  stream(settings.dt, settings.substeps, settings.gravity, settings.fieldSampling,
         settings.integrator, settings.stableDrag, world.clock.origin, world.clock.ticks,
         world.stepCount);
}

template <class Stream, class Failure>
void streamFailure(Stream& stream, Failure& failure) {
  stream(failure.step, failure.bodyId, failure.body.index, failure.body.generation);
}

template <class Stream, class Sleep>
void streamSleep(Stream& stream, Sleep& sleep) {
  stream(sleep.enabled, sleep.linearThreshold, sleep.angularThreshold, sleep.timeThreshold);
}

void writeOptionalSections(ByteWriter& out, const SnapshotData& world) {
  if (world.settings.sleep != SleepSettings{}) {
    writeSection(out, SnapshotSection::Sleep, [&] { streamSleep(out, world.settings.sleep); });
  }
  const FieldEntries& fields = FieldListAccess::inside(world.fields);
  if (std::any_of(fields.inOrder.begin(), fields.inOrder.end(),
                  [](const FieldEntry& entry) { return entry.options.wakesSleepingBodies; })) {
    writeSection(out, SnapshotSection::WakingFields, [&] {
      for (const FieldEntry& entry : fields.inOrder) out(entry.options.wakesSleepingBodies);
    });
  }
  if (world.bodies.hasRigidBodies()) {
    writeSection(out, SnapshotSection::RigidBodies, [&] { world.bodies.writeRigid(out); });
  }
  const ObjectSections& objects = world.objects;
  if (!objects.properties.empty()) {
    writeSection(out, SnapshotSection::ObjectProperties,
                 [&] { out.array<std::byte>(objects.properties); });
    writeSection(out, SnapshotSection::ObjectCommands,
                 [&] { out.array<std::byte>(objects.commands); });
  }
  for (const StoredPart& part : storedParts()) {
    if (part.isUsed(world)) writeSection(out, part.section, [&] { part.write(out, world); });
  }
}

void readOptionalSections(ByteReader& in, SnapshotData& world, FieldEntries& fields) {
  readIfPresent(in, SnapshotSection::Sleep,
                [&](ByteReader& section) { streamSleep(section, world.settings.sleep); });
  readIfPresent(in, SnapshotSection::WakingFields, [&](ByteReader& section) {
    for (FieldEntry& entry : fields.inOrder) section(entry.options.wakesSleepingBodies);
  });
  readIfPresent(in, SnapshotSection::RigidBodies,
                [&](ByteReader& section) { world.bodies.readRigid(section); });
  ObjectSections& objects = world.objects;
  readIfPresent(in, SnapshotSection::ObjectProperties,
                [&](ByteReader& section) { section.array(objects.properties, section.left()); });
  if (!objects.properties.empty()) {
    readSection(in, SnapshotSection::ObjectCommands,
                [&](ByteReader& section) { section.array(objects.commands, section.left()); });
  }
  for (const StoredPart& part : storedParts())
    readIfPresent(in, part.section, [&](ByteReader& section) { part.read(section, world); });
}

void checkState(const WorldData& world) {
  checkSettings(world.settings);
  world.pairForces->checkWraps(world.settings.periodic);
  requireFinite("time", world.clock.origin);
  requireIntact(world.clock.ticks <= world.stepCount && world.stepCount <= kMaxSteps, "step count");
  const BodyArena& bodies = world.bodies;
  for (const GravityEntry& entry : world.gravityFields.inOrder()) {
    requireIntact(entry.owner() == BodyHandle{} || bodies.contains(entry.owner()),
                  "gravity fields' owners");
  }
  if (world.failure) requireIntact(world.failure->step < world.stepCount, "failure");
  for (std::size_t row = 0; row < bodies.size(); ++row) {
    requireIntact(bodies.isRigid(row) || ((row < bodies.awakeCount() || bodies.canSleep(row)) &&
                                          bodies.masses()[row] != 0),
                  "particles");
    requireIntact(world.failure || isFiniteRow(bodies, row), "poses and velocities");
  }
}

void readWorld(ByteReader& in, SnapshotData& world) {
  readSection(in, SnapshotSection::World, [&](ByteReader& section) {
    streamWorld(section, world);
    if (section.read<bool>()) streamFailure(section, world.failure.emplace());
  });
  auto entries = std::make_unique<FieldEntries>();
  readSection(in, SnapshotSection::Fields, [&](ByteReader& section) { entries->read(section); });
  readSection(in, SnapshotSection::Bodies,
              [&](ByteReader& section) { world.bodies.read(section); });
  readOptionalSections(in, world, *entries);
  FieldListAccess::exchange(world.fields, entries);
  requireNoMoreSections(in);
  checkState(world);
}

}  // namespace

std::vector<std::byte> Snapshot::toBytes() const {
  const SnapshotData& world = data();
  ByteWriter out = kWorldEnvelope.begin();
  writeSection(out, SnapshotSection::World, [&] {
    streamWorld(out, world);
    out(world.failure.has_value());
    if (world.failure) streamFailure(out, *world.failure);
  });
  writeSection(out, SnapshotSection::Fields,
               [&] { FieldListAccess::inside(world.fields).write(out); });
  writeSection(out, SnapshotSection::Bodies, [&] { world.bodies.write(out); });
  inStandardFloatMode([&] { writeOptionalSections(out, world); });
  return Envelope::seal(std::move(out));
}

Snapshot Snapshot::fromBytes(std::span<const std::byte> bytes) {
  ByteReader in = kWorldEnvelope.open(bytes);
  Snapshot snapshot;
  snapshot.data_ = std::make_unique<SnapshotData>();
  refusingBadValues([&] { inStandardFloatMode([&] { readWorld(in, *snapshot.data_); }); });
  return snapshot;
}

}  // namespace fieldstep
