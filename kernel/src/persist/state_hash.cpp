#include "fields/src/field_kinds.h"
#include "kernel/src/persist/stored_parts.h"

namespace fieldstep::detail {
namespace {

void addSettings(Hasher& hash, const WorldSettings& settings, const Clock& clock) {
  constexpr WorldSettings kDefaults;
  hash.addUnlessDefault(HashTag::Dt, settings.dt, kDefaults.dt);
  hash.addUnlessDefault(HashTag::Substeps, settings.substeps, kDefaults.substeps);
  hash.addUnlessDefault(HashTag::Gravity, settings.gravity, kDefaults.gravity);
  hash.addUnlessDefault(HashTag::FieldSampling, settings.fieldSampling, kDefaults.fieldSampling);
  hash.addUnlessDefault(HashTag::Integrator, settings.integrator, kDefaults.integrator);
  hash.addUnlessDefault(HashTag::StableDrag, settings.stableDrag, kDefaults.stableDrag);
  hash.addUnlessDefault(HashTag::TimeOrigin, clock.origin, Clock{}.origin);
  hash.addUnlessDefault(HashTag::Ticks, clock.ticks, Clock{}.ticks);
}

void addField(Hasher& hash, const FieldEntry& entry) {
  const FieldData& field = entry.field;
  if (field.custom) {
    hash.add(HashTag::CustomField, entry.units);
  } else if (field.compiled) {
    ByteWriter scratch;
    hash.add(HashTag::Formula, entry.units);
    addWritten(hash, scratch, [&](ByteWriter& out) { writeFormula(out, field); });
  } else {
    hash.add(HashTag::BuiltInField, entry.units, field.parameters.index());
    visitMembers(
        field.parameters, [&](const auto&... members) { hash.add(members...); },
        [&](const VectorGrid& grid) {
          hash.add(grid.counts()[0], grid.counts()[1], grid.counts()[2], grid.min(), grid.max());
          for (const Vec3 value : grid.values()) hash.add(value);
          if (grid.samples() == GridSamples::CellCenters) hash.add(HashTag::CellCenteredGrid);
        });
  }
  for (const Volume& volume : field.volumes) {
    hash.add(HashTag::Volume, volume.shape, volume.center, volume.falloff);
    if (volume.shape == VolumeShape::Sphere) {
      hash.add(volume.radius);
    } else {
      hash.add(volume.extents);
    }
  }
  constexpr FieldOptions kDefaults;
  hash.addUnlessDefault(HashTag::FieldEnabled, entry.options.enabled, kDefaults.enabled);
  hash.addUnlessDefault(HashTag::FieldGroups, entry.options.groups, kDefaults.groups);
  hash.addUnlessDefault(HashTag::FieldStart, entry.options.startTime, kDefaults.startTime);
  hash.addUnlessDefault(HashTag::FieldStop, entry.options.stopTime, kDefaults.stopTime);
  hash.addUnlessDefault(HashTag::FieldWakes, entry.options.wakesSleepingBodies, false);
}

void addRigid(Hasher& hash, std::size_t place, const RigidRow& row) {
  hash.add(HashTag::Rigid, place, row.mode.type, row.rotation, row.spin);
  hash.addUnlessDefault(HashTag::Asleep, row.mode.asleep, false);
  hash.addUnlessDefault(HashTag::Center, row.center, Vec3{});
  hash.addUnlessDefault(HashTag::Moments, row.inertia.moments, Vec3{});
  hash.addUnlessDefault(HashTag::PrincipalAxes, row.inertia.axes, Quat{});
  hash.addUnlessDefault(HashTag::AngularDamping, row.damping, 0.0);
  hash.addUnlessDefault(HashTag::RestTime, row.restTime, 0.0);
  hash.addUnlessDefault(HashTag::QueuedTorque, row.queuedTorque, Vec3{});
  if (row.mode.hasTarget) hash.add(HashTag::Target, row.target.position, row.target.rotation);
}

void addBodies(Hasher& hash, const BodyArena& bodies, const Places& places) {
  const auto rowAt = [&](std::size_t place) { return places.rowAt(place); };

  hash.add(HashTag::Bodies, bodies.size());
  for (std::size_t place = 0; place < bodies.size(); ++place) {
    hash.add(bodies.positions()[rowAt(place)], bodies.velocities()[rowAt(place)]);
  }

  const auto addColumn = [&]<class T>(auto tag, const LazyColumn<T>& column, const T& standard) {
    if (!column.varies() && column.shared() == standard) return;
    for (std::size_t place = 0; place < bodies.size(); ++place) {
      const T& value = column[rowAt(place)];
      if (!(value == standard)) hash.add(tag, place, value);
    }
  };
  forEachAttributeOf<BodyDef>([&]<class A>(A) {
    if constexpr (requires { A::kTag; }) addColumn(A::kTag, bodies.column<A>(), kDefaultOf<A>);
  });
  addColumn(HashTag::QueuedForce, bodies.queuedForces(), Vec3{});
  addColumn(HashTag::RestingForce, bodies.restingForces(), Vec3{});
  for (std::size_t place = 0; bodies.hasRigidBodies() && place < bodies.size(); ++place) {
    const std::size_t row = rowAt(place);
    if (bodies.isRigid(row)) addRigid(hash, place, bodies.rigid().at(bodies.rigidRowOf(row)));
  }
}

}  // namespace

std::uint64_t hashState(const WorldData& world, HashScope scope) {
  Hasher hash(scope);
  addSettings(hash, world.settings, world.clock);
  for (const FieldEntry& entry : FieldListAccess::inside(world.fields).inOrder)
    addField(hash, entry);
  const BodyArena& bodies = world.bodies;
  const Places places(bodies);
  addBodies(hash, bodies, places);
  for (const StoredPart& part : storedParts()) part.hash(hash, world, places);
  const ContactSettings& contacts = world.settings.contacts;
  if (hasSolverBodies(world) && contacts != ContactSettings{}) {
    hash.add(HashTag::ContactSettings, contacts.iterations, contacts.maxSeparationSpeed);
  }
  const SleepSettings& sleep = world.settings.sleep;
  if (bodies.mostSleepers() != 0 && sleep != SleepSettings{}) {
    hash.add(HashTag::Sleep, sleep.enabled, sleep.linearThreshold, sleep.angularThreshold,
             sleep.timeThreshold);
  }
  return hash.finish();
}

}  // namespace fieldstep::detail
