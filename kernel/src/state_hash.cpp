// The hash is XXH3-64 over 64-bit little-endian words, in tagged sections. A value at its default
// writes nothing, so a new attribute or setting changes no existing hash. Never renumber a tag.

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "fields/src/field_entries.h"
#include "fields/src/field_kinds.h"
#include "fields/src/shape_bytes.h"
#include "kernel/src/contacts/contact_data.h"
#include "kernel/src/hash_bytes.h"
#include "kernel/src/world_state.h"
#include "layouts/src/bytes.h"

namespace fieldstep::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

enum class Tag : std::uint64_t {
  Dt = 1,
  Substeps = 2,
  Gravity = 3,
  FieldSampling = 4,
  Integrator = 5,
  StableDrag = 6,
  TimeOrigin = 7,
  Ticks = 8,
  Sleep = 9,

  BuiltInField = 20,
  CustomField = 21,
  Volume = 22,
  FieldEnabled = 23,
  FieldGroups = 24,
  FieldStart = 25,
  FieldStop = 26,
  FieldWakes = 27,
  CellCenteredGrid = 28,

  Bodies = 40,
  Mass = 41,
  LinearDamping = 42,
  GravityScale = 43,
  Groups = 44,
  QueuedForce = 45,

  Rigid = 60,
  Asleep = 61,
  Center = 62,
  Moments = 63,
  PrincipalAxes = 64,
  AngularDamping = 65,
  RestTime = 66,
  QueuedTorque = 67,
  Target = 68,

  GravityField = 80,
  GravityOwner = 81,

  ContactSettings = 100,
  Particle = 101,
  Ccd = 102,
  Collider = 103,
  Disturbed = 104,
  Touch = 105,
  Emitter = 106,
  Mortal = 107,

  Character = 120,

  SoftBody = 130,
  Pin = 131,
};

class Hasher {
 public:
  Hasher() { XXH3_64bits_reset(&state_); }

  template <class... Values>
  void add(const Values&... values) {
    (addOne(values), ...);
  }

  template <class Value>
  void addUnlessDefault(Tag tag, const Value& value, const Value& standard) {
    if (!(value == standard)) add(tag, value);
  }

  std::uint64_t finish() {
    flush();
    return XXH3_64bits_digest(&state_);
  }

 private:
  template <class Value>
  void addOne(const Value& value) {
    if constexpr (std::is_same_v<Value, Vec3>) {
      add(value.x, value.y, value.z);
    } else if constexpr (std::is_same_v<Value, Quat>) {
      add(value.x, value.y, value.z, value.w);
    } else if constexpr (std::is_same_v<Value, double>) {
      // A NaN's sign and payload differ between processors.
      addOne(std::isnan(value) ? 0x7FF8000000000000 : std::bit_cast<std::uint64_t>(value));
    } else {
      if (count_ == std::size(words_)) flush();
      words_[count_++] = static_cast<std::uint64_t>(value);
    }
  }

  void flush() {
    XXH3_64bits_update(&state_, words_, count_ * sizeof(words_[0]));
    count_ = 0;
  }

  XXH3_state_t state_{};
  std::uint64_t words_[512]{};
  std::size_t count_ = 0;
};

void addSettings(Hasher& hash, const WorldSettings& settings, const Clock& clock) {
  constexpr WorldSettings kDefaults;
  hash.addUnlessDefault(Tag::Dt, settings.dt, kDefaults.dt);
  hash.addUnlessDefault(Tag::Substeps, settings.substeps, kDefaults.substeps);
  hash.addUnlessDefault(Tag::Gravity, settings.gravity, kDefaults.gravity);
  hash.addUnlessDefault(Tag::FieldSampling, settings.fieldSampling, kDefaults.fieldSampling);
  hash.addUnlessDefault(Tag::Integrator, settings.integrator, kDefaults.integrator);
  hash.addUnlessDefault(Tag::StableDrag, settings.stableDrag, kDefaults.stableDrag);
  hash.addUnlessDefault(Tag::TimeOrigin, clock.origin, Clock{}.origin);
  hash.addUnlessDefault(Tag::Ticks, clock.ticks, Clock{}.ticks);
}

void addField(Hasher& hash, const FieldEntry& entry) {
  const FieldData& field = entry.field;
  if (field.custom) {
    hash.add(Tag::CustomField, entry.units);
  } else {
    hash.add(Tag::BuiltInField, entry.units, field.parameters.index());
    visitMembers(
        field.parameters, [&](const auto&... members) { hash.add(members...); },
        [&](const VectorGrid& grid) {
          hash.add(grid.counts()[0], grid.counts()[1], grid.counts()[2], grid.min(), grid.max());
          for (const Vec3 value : grid.values()) hash.add(value);
          if (grid.samples() == GridSamples::CellCenters) hash.add(Tag::CellCenteredGrid);
        });
  }
  for (const Volume& volume : field.volumes) {
    hash.add(Tag::Volume, volume.shape, volume.center, volume.falloff);
    if (volume.shape == VolumeShape::Sphere) {
      hash.add(volume.radius);
    } else {
      hash.add(volume.extents);
    }
  }
  constexpr FieldOptions kDefaults;
  hash.addUnlessDefault(Tag::FieldEnabled, entry.options.enabled, kDefaults.enabled);
  hash.addUnlessDefault(Tag::FieldGroups, entry.options.groups, kDefaults.groups);
  hash.addUnlessDefault(Tag::FieldStart, entry.options.startTime, kDefaults.startTime);
  hash.addUnlessDefault(Tag::FieldStop, entry.options.stopTime, kDefaults.stopTime);
  hash.addUnlessDefault(Tag::FieldWakes, entry.options.wakesSleepingBodies, false);
}

void addRigid(Hasher& hash, std::size_t place, const RigidRow& row) {
  hash.add(Tag::Rigid, place, row.mode.type, row.rotation, row.spin);
  hash.addUnlessDefault(Tag::Asleep, row.mode.asleep, false);
  hash.addUnlessDefault(Tag::Center, row.center, Vec3{});
  hash.addUnlessDefault(Tag::Moments, row.inertia.moments, Vec3{});
  hash.addUnlessDefault(Tag::PrincipalAxes, row.inertia.axes, Quat{});
  hash.addUnlessDefault(Tag::AngularDamping, row.damping, 0.0);
  hash.addUnlessDefault(Tag::RestTime, row.restTime, 0.0);
  hash.addUnlessDefault(Tag::QueuedTorque, row.queuedTorque, Vec3{});
  if (row.mode.hasTarget) hash.add(Tag::Target, row.target.position, row.target.rotation);
}

/// Bodies are hashed by their place in registration order, so that ids that were used up leave no
/// trace.
class Places {
 public:
  explicit Places(const BodyArena& bodies)
      : bodies_(bodies), rows_(bodies.inIdOrder() ? 0 : bodies.size()), places_(rows_.size()) {
    bodies.sortRowsById(rows_);
    for (std::uint32_t place = 0; place < rows_.size(); ++place) places_[rows_[place]] = place;
  }

  std::size_t rowAt(std::size_t place) const { return rows_.empty() ? place : rows_[place]; }
  /// One past the last for a body that is gone.
  std::size_t of(BodyHandle body) const {
    if (!bodies_.contains(body)) return bodies_.size();
    return rows_.empty() ? bodies_.rowOf(body) : places_[bodies_.rowOf(body)];
  }

 private:
  const BodyArena& bodies_;
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> places_;
};

/// Adds the hash of what `write` writes.
template <class Write>
void addWritten(Hasher& hash, ByteWriter& scratch, Write write) {
  scratch.bytes.clear();
  write(scratch);
  hash.add(hashBytes(scratch.bytes));
}

void addBodies(Hasher& hash, const BodyArena& bodies, const Places& places) {
  const auto rowAt = [&](std::size_t place) { return places.rowAt(place); };

  hash.add(Tag::Bodies, bodies.size());
  for (std::size_t place = 0; place < bodies.size(); ++place) {
    hash.add(bodies.positions()[rowAt(place)], bodies.velocities()[rowAt(place)]);
  }

  const auto addColumn = [&]<class T>(Tag tag, const LazyColumn<T>& column, const T& standard) {
    if (!column.varies() && column.shared() == standard) return;
    for (std::size_t place = 0; place < bodies.size(); ++place) {
      const T& value = column[rowAt(place)];
      if (!(value == standard)) hash.add(tag, place, value);
    }
  };
  constexpr BodyDef kDefaults;
  addColumn(Tag::Mass, bodies.masses(), kDefaults.mass);
  addColumn(Tag::LinearDamping, bodies.linearDampings(), kDefaults.linearDamping);
  addColumn(Tag::GravityScale, bodies.gravityScales(), kDefaults.gravityScale);
  addColumn(Tag::Groups, bodies.groups(), kDefaults.groups);
  addColumn(Tag::QueuedForce, bodies.queuedForces(), Vec3{});
  for (std::size_t place = 0; bodies.hasRigidBodies() && place < bodies.size(); ++place) {
    const std::size_t row = rowAt(place);
    if (bodies.isRigid(row)) addRigid(hash, place, bodies.rigid().at(bodies.rigidRowOf(row)));
  }
}

void addGravityFields(Hasher& hash, const WorldState& world, const Places& places) {
  ByteWriter scratch;
  for (const GravityEntry& entry : world.gravityFields.inOrder()) {
    hash.add(Tag::GravityField);
    addWritten(hash, scratch, [&](ByteWriter& out) { writeGravityField(out, entry); });
    if (entry.owner()) hash.add(Tag::GravityOwner, places.of(entry.owner()));
  }
}

/// What meets nothing is left out.
void addColliders(Hasher& hash, const WorldState& world, const Places& places) {
  const BodyArena& bodies = world.bodies;
  const ColliderStore& store = world.contacts->colliders;
  ByteWriter scratch;
  for (std::size_t place = 0; place < bodies.size(); ++place) {
    const std::size_t row = places.rowAt(place);
    const BallTraits& traits = bodies.ballTraits()[row];
    if (bodies.isBall(row) && traits.ccd() != Ccd{}) {
      hash.add(Tag::Ccd, place, traits.ccdMode, traits.predictionDistance);
    }
    if (bodies.isBall(row) && !bodies.isRigid(row)) {
      hash.add(Tag::Particle, place, bodies.radii()[row], bodies.isAsleep(row),
               bodies.restTime(row));
      addWritten(hash, scratch, [&](ByteWriter& out) { writeProperties(out, traits.contact()); });
    }
    for (const Collider& collider : store.of(bodies.handleAt(row))) {
      if (!collides(collider)) continue;
      hash.add(Tag::Collider, place);
      addWritten(hash, scratch, [&](ByteWriter& out) {
        writeGeometry(out, collider);
        writeProperties(out, collider.contact);
      });
    }
    if (store.isDisturbed(bodies.handleAt(row))) hash.add(Tag::Disturbed, place);
  }
}

void addContacts(Hasher& hash, const WorldState& world, const Places& places) {
  const ContactData& data = *world.contacts;
  addColliders(hash, world, places);
  for (const auto kind : kTouchKinds) {
    forEachByKey(data.active.*kind, data.resting.*kind, [&](const Touch& touch) {
      hash.add(Tag::Touch, places.of(touch.a), places.of(touch.b), touch.colliderA, touch.colliderB,
               touch.sensor, touch.normal, touch.force);
    });
  }
  ByteWriter scratch;
  for (const EmitterList::Entry& entry : data.emitters.inOrder) {
    hash.add(Tag::Emitter);
    addWritten(hash, scratch, [&](ByteWriter& out) { writeEmitter(out, entry); });
  }
  for (const EmitterList::Mortal& mortal : data.emitters.mortals) {
    if (!world.bodies.contains(mortal.body)) continue;
    hash.add(Tag::Mortal, places.of(mortal.body), mortal.secondsLeft);
  }
  data.characters.forEach(world.bodies, [&](BodyHandle body, const CharacterState& state) {
    hash.add(Tag::Character, places.of(body), state.velocity, places.of(state.ground),
             state.groundNormal, state.treadHeight);
  });
}

void addSoftBodies(Hasher& hash, const WorldState& world, const Places& places) {
  const BodyArena& bodies = world.bodies;
  for (const SoftBodyList::Entry& entry : world.contacts->soft.inOrder) {
    hash.add(Tag::SoftBody, places.of(entry.particles->front()), entry.topology().hash,
             entry.selfCollision, entry.tethers);
    for (const BodyHandle particle : *entry.particles) {
      const std::size_t row = bodies.rowOf(particle);
      if (!bodies.isBall(row)) hash.add(bodies.isAsleep(row), bodies.restTime(row));
    }
  }
  for (const Pin& pin : world.contacts->soft.pins) {
    hash.add(Tag::Pin, places.of(pin.particle), places.of(pin.body), pin.point, pin.velocity);
  }
}

}  // namespace

std::uint64_t hashState(const WorldState& world) {
  Hasher hash;
  addSettings(hash, world.settings, world.clock);
  for (const FieldEntry& entry : FieldListAccess::inside(world.fields).inOrder)
    addField(hash, entry);
  const BodyArena& bodies = world.bodies;
  const Places places(bodies);
  addBodies(hash, bodies, places);
  addGravityFields(hash, world, places);
  if (world.contacts) addContacts(hash, world, places);
  if (world.contacts) addSoftBodies(hash, world, places);
  const ContactSettings& contacts = world.settings.contacts;
  if (bodies.ballCount() != 0 && contacts != ContactSettings{}) {
    hash.add(Tag::ContactSettings, contacts.iterations, contacts.maxSeparationSpeed);
  }
  const SleepSettings& sleep = world.settings.sleep;
  if (bodies.mostSleepers() != 0 && sleep != SleepSettings{}) {
    hash.add(Tag::Sleep, sleep.enabled, sleep.linearThreshold, sleep.angularThreshold,
             sleep.timeThreshold);
  }
  return hash.finish();
}

std::uint64_t hashBytes(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace fieldstep::detail
