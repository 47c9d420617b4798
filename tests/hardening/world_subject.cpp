#include "tests/hardening/world_subject.h"

#include "tests/hardening/saved_state.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

auto attributesOf(const BodyDef& body) {
  return std::tie(body.mass, body.linearDamping, body.gravityScale, body.groups, body.ccd);
}

auto valuesOf(const WorldSettings& settings) {
  return std::tie(settings.dt, settings.substeps, settings.gravity, settings.fieldSampling,
                  settings.integrator, settings.stableDrag, settings.sleep, settings.contacts);
}

template <class Entry, class AnyHandle>
bool listsInOrder(const ModelList<Entry>& list, const std::vector<AnyHandle>& handles) {
  return std::equal(list.live.begin(), list.live.end(), handles.begin(), handles.end(),
                    [](const Entry& entry, AnyHandle handle) { return entry.handle == handle; });
}

void checkBodyAgainst(const World& world, const WorldModel::Body& body) {
  const BodyHandle handle = body.handle;
  const BodyDef actual = world.body(handle);
  const std::size_t row = world.rowOf(handle);
  expect(world.bodyId(handle) == body.id, "ids count in order");
  expect(world.bodyAtRow(row) == handle, "rowOf and bodyAtRow agree");
  expect(world.positions()[row] == Bits{body.values.position}, "a position is kept");
  expect(world.velocities()[row] == Bits{body.values.velocity}, "a velocity is kept");
  expect(attributesOf(actual) == attributesOf(body.values), "attributes are kept");
  expect(world.isRigid(handle) == body.type.has_value(), "a body keeps its kind");
  expect(world.softBodyOf(handle) == body.soft, "a particle keeps its soft body");
  expect(!world.isSleeping(handle) || actual.velocity == Vec3{}, "a sleeper is still");
  expect(!body.soft || world.isHeld(handle) == body.holder.has_value(), "pins are kept");
  if (body.type) {
    const RigidDef rigid = world.rigidBody(handle);
    expect(rigid.type == body.type && rigid.angularDamping == body.angularDamping,
           "a rigid body's attributes are kept");
    expect(world.colliders(handle).size() == body.colliders, "colliders are kept");
  } else {
    expect(actual.radius == body.values.radius && actual.contact == body.values.contact,
           "a particle's surface is kept");
  }
}

}  // namespace

WorldModel::Body& WorldModel::addBody(BodyHandle handle, const BodyDef& values) {
  return bodies.live.emplace_back(Body{handle, nextId++, values});
}

void WorldModel::removeBody(BodyHandle handle) {
  bodies.remove(handle);
  gravityFields.removeIf([&](const Gravity& field) { return field.owner == handle; });
  joints.removeIf(
      [&](const Tie& tie) { return tie.definition.a == handle || tie.definition.b == handle; });
  for (Body& body : bodies.live) {
    if (body.holder == handle) body.holder.reset();
  }
}

WorldSubject::WorldSubject(std::uint64_t seed) : hasCustomField(seed % 3 == 0), world(newWorld()) {}

World WorldSubject::newWorld() {
  World fresh(WorldModel{}.settings);
  const auto pull = [this](Vec3 position, Vec3, double) {
    if (fieldMeddles) world.addBody();
    return -position;
  };
  if (hasCustomField) fresh.fields().add(customField(pull), Units::Force);
  return fresh;
}

void WorldSubject::reload() {
  const SavedState state = savedState(world);
  world = newWorld();
  restoreState(world, state);
}

void WorldSubject::readMotion(WorldModel::Body& body) const {
  body.values.position = world.position(body.handle);
  body.values.velocity = world.velocity(body.handle);
}

void WorldSubject::noteSteps(std::uint64_t steps) {
  model.stepCount += steps;
  for (const WorldModel::Body& body : ModelVector<WorldModel::Body>(model.bodies.live)) {
    if (body.wasEmitted && !world.contains(body.handle)) model.removeBody(body.handle);
  }
  for (WorldModel::Body& body : model.bodies.live) readMotion(body);
  if (model.emitters.live.empty()) return;

  // Particles outlive a call's steps, so no id is skipped.
  ModelVector<std::pair<std::uint64_t, std::size_t>> idsAndRows;
  for (std::size_t row = 0; row < world.bodyCount(); ++row) {
    const std::uint64_t id = world.bodyId(world.bodyAtRow(row));
    if (id >= model.nextId) idsAndRows.emplace_back(id, row);
  }
  std::sort(idsAndRows.begin(), idsAndRows.end());
  for (const auto& [id, row] : idsAndRows) {
    model.addBody(world.bodyAtRow(row), world.body(world.bodyAtRow(row))).wasEmitted = true;
  }
}

void WorldSubject::checkBodies() const {
  expect(world.bodyCount() == model.bodies.live.size(), "bodies are counted");
  expect(listsInOrder(model.bodies, world.bodies()), "bodies are listed in order");
  for (const WorldModel::Body& body : model.bodies.live) checkBodyAgainst(world, body);
  for (const BodyHandle body : model.bodies.stale) expect(!world.contains(body), "a body is gone");

  expect(listsInOrder(model.softBodies, world.softBodies()), "soft bodies are listed in order");
  for (const auto& [handle, particles] : model.softBodies.live) {
    expect(world.particles(handle).size() == particles, "a soft body keeps its particles");
  }
  for (const SoftBodyHandle body : model.softBodies.stale) {
    expect(!world.hasSoftBody(body), "a soft body is gone");
  }
}

void WorldSubject::checkFields() const {
  const FieldList& fields = world.fields();
  std::size_t index = hasCustomField ? 1 : 0;
  expect(fields.size() == index + model.fields.live.size(), "fields are counted");
  for (const auto& [handle, kind, options, volumeRadius] : model.fields.live) {
    const FieldOptions actual = fields.options(handle);
    expect(fields.handleAt(index++) == handle, "fields are listed in order");
    expect(fields.parameters(handle).index() == kind && actual.enabled == options.enabled &&
               actual.groups == options.groups && actual.stopTime == options.stopTime &&
               (!volumeRadius || fields.volume(handle).radius == volumeRadius),
           "a field is kept");
  }
  for (const FieldHandle field : model.fields.stale) {
    expect(!fields.contains(field), "a field is gone");
  }

  expect(listsInOrder(model.gravityFields, world.gravityFields()), "gravity is listed in order");
  for (const WorldModel::Gravity& field : model.gravityFields.live) {
    const GravityField actual = world.gravityField(field.handle);
    expect(actual.owner == field.owner && actual.strength == field.strength &&
               actual.position == field.position && actual.enabled == field.enabled,
           "a gravity field is kept");
  }
  for (const GravityHandle field : model.gravityFields.stale) {
    expect(!world.hasGravityField(field), "a gravity field is gone");
  }
}

void WorldSubject::checkModel() const {
  expect(valuesOf(world.settings()) == valuesOf(model.settings), "settings are kept");
  expect(world.stepCount() == model.stepCount, "steps are counted");
  checkBodies();
  checkFields();
  for (const auto& [handle, rate] : model.emitters.live) {
    expect(world.emitter(handle).rate == rate, "an emitter is kept");
  }
  for (const EmitterHandle emitter : model.emitters.stale) {
    expect(!world.hasEmitter(emitter), "an emitter is gone");
  }
  for (const auto& [handle, definition] : model.joints.live) {
    expect(world.joint(handle) == definition, "a joint is kept");
  }
  for (const JointHandle joint : model.joints.stale) {
    expect(!world.hasJoint(joint), "a joint is gone");
  }
}

}  // namespace fieldstep::test
