// The stored form of a snapshot. docs/snapshots.md gives the layout. New state goes in a new
// section, written only when it is not at its default, so that older snapshots stay readable.

#include <algorithm>

#include "kernel/src/contacts/contact_data.h"
#include "kernel/src/failure.h"
#include "kernel/src/snapshot_data.h"
#include "kernel/src/snapshot_envelope.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

constexpr Envelope kWorldEnvelope{
    {'F', 'S', 'T', 'P', 'S', 'N', 'A', 'P'}, 1, "a fieldstep snapshot"};

enum class Section : std::uint32_t {
  World = 1,
  Fields = 2,
  Bodies = 3,
  // The rest may be absent.
  Sleep = 4,
  WakingFields = 5,
  RigidBodies = 6,
  ObjectProperties = 7,
  ObjectCommands = 8,
  GravityFields = 9,
  Contacts = 10,
  Characters = 11,
  SoftBodies = 12,
};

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
    writeSection(out, Section::Sleep, [&] { streamSleep(out, world.settings.sleep); });
  }
  const FieldEntries& fields = FieldListAccess::inside(world.fields);
  if (std::any_of(fields.inOrder.begin(), fields.inOrder.end(),
                  [](const FieldEntry& entry) { return entry.options.wakesSleepingBodies; })) {
    writeSection(out, Section::WakingFields, [&] {
      for (const FieldEntry& entry : fields.inOrder) out(entry.options.wakesSleepingBodies);
    });
  }
  if (world.bodies.hasRigidBodies()) {
    writeSection(out, Section::RigidBodies, [&] { world.bodies.writeRigid(out); });
  }
  const ObjectSections& objects = world.objects;
  if (!objects.properties.empty()) {
    writeSection(out, Section::ObjectProperties, [&] { out.array<std::byte>(objects.properties); });
    writeSection(out, Section::ObjectCommands, [&] { out.array<std::byte>(objects.commands); });
  }
  if (world.gravityFields.wasUsed()) {
    writeSection(out, Section::GravityFields, [&] { world.gravityFields.write(out); });
  }
  if (hasContactState(world))
    writeSection(out, Section::Contacts, [&] { writeContacts(out, world); });
  if (const CharacterStates& characters = contactDataOrNone(world).characters;
      characters.count(world.bodies) != 0) {
    writeSection(out, Section::Characters, [&] { characters.write(out, world.bodies); });
  }
  if (const SoftBodyList& soft = contactDataOrNone(world).soft; soft.slots.size() != 0) {
    writeSection(out, Section::SoftBodies, [&] { soft.write(out); });
  }
}

void readOptionalSections(ByteReader& in, SnapshotData& world, FieldEntries& fields) {
  readIfPresent(in, Section::Sleep,
                [&](ByteReader& section) { streamSleep(section, world.settings.sleep); });
  readIfPresent(in, Section::WakingFields, [&](ByteReader& section) {
    for (FieldEntry& entry : fields.inOrder) section(entry.options.wakesSleepingBodies);
  });
  readIfPresent(in, Section::RigidBodies,
                [&](ByteReader& section) { world.bodies.readRigid(section); });
  ObjectSections& objects = world.objects;
  readIfPresent(in, Section::ObjectProperties,
                [&](ByteReader& section) { section.array(objects.properties, section.left()); });
  if (!objects.properties.empty()) {
    readSection(in, Section::ObjectCommands,
                [&](ByteReader& section) { section.array(objects.commands, section.left()); });
  }
  readIfPresent(in, Section::GravityFields,
                [&](ByteReader& section) { world.gravityFields.read(section); });
  readIfPresent(in, Section::Contacts, [&](ByteReader& section) { readContacts(section, world); });
  readIfPresent(in, Section::Characters, [&](ByteReader& section) {
    contactDataOf(world).characters.read(section, world.bodies);
  });
  readIfPresent(in, Section::SoftBodies, [&](ByteReader& section) {
    contactDataOf(world).soft.read(section, world.bodies);
  });
}

void checkState(const WorldData& world) {
  checkSettings(world.settings);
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
  readSection(in, Section::World, [&](ByteReader& section) {
    streamWorld(section, world);
    if (section.read<bool>()) streamFailure(section, world.failure.emplace());
  });
  auto entries = std::make_unique<FieldEntries>();
  readSection(in, Section::Fields, [&](ByteReader& section) { entries->read(section); });
  readSection(in, Section::Bodies, [&](ByteReader& section) { world.bodies.read(section); });
  readOptionalSections(in, world, *entries);
  FieldListAccess::exchange(world.fields, entries);
  requireNoMoreSections(in);
  checkState(world);
}

}  // namespace

std::vector<std::byte> Snapshot::toBytes() const {
  const SnapshotData& world = data();
  ByteWriter out = kWorldEnvelope.begin();
  writeSection(out, Section::World, [&] {
    streamWorld(out, world);
    out(world.failure.has_value());
    if (world.failure) streamFailure(out, *world.failure);
  });
  writeSection(out, Section::Fields, [&] { FieldListAccess::inside(world.fields).write(out); });
  writeSection(out, Section::Bodies, [&] { world.bodies.write(out); });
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
