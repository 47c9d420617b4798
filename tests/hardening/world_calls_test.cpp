// Every call of World, with good arguments and bad. `s` is the subject, and `a` the arguments.

#include <array>

#include "tests/hardening/call_sequence.h"
#include "tests/hardening/world_subject.h"

namespace fieldstep::test {
namespace {

using ModelBody = WorldModel::Body;

ModelBody& anyBody(WorldSubject& s, Arguments& a) { return s.model.bodies.pick(a); }

ModelBody& aRigidBody(WorldSubject& s, Arguments& a) {
  return s.model.bodies.pick(a, [](const ModelBody& body) { return body.type.has_value(); });
}

ModelBody& aLoneParticle(WorldSubject& s, Arguments& a) {
  return s.model.bodies.pick(a, [](const ModelBody& body) { return !body.type && !body.soft; });
}

ModelBody& aSoftParticle(WorldSubject& s, Arguments& a) {
  return s.model.bodies.pick(a, [](const ModelBody& body) { return bool(body.soft); });
}

ModelBody& noSoftParticle(WorldSubject& s, Arguments& a) {
  return s.model.bodies.pick(a, [](const ModelBody& body) { return !body.soft; });
}

Vec3 velocityFor(std::optional<BodyType> type, Arguments& a) {
  if (type != BodyType::Static) return a.motion();
  return a.spoils() ? Vec3{0, 1, 0} : Vec3{};
}

/// Mostly what the native solver can collide on a body of that type.
std::vector<Collider> collidersFor(std::optional<BodyType> type, Arguments& a) {
  if (type == BodyType::Dynamic && !a.oneIn(4)) return {a.collider(true)};
  std::vector<Collider> colliders;
  for (auto left = a.below(3); left > 0; --left) colliders.push_back(a.collider(false));
  return colliders;
}

GravityField gravityFieldFor(WorldSubject& s, Arguments& a) {
  GravityField field = a.gravityField();
  if (field.shape == GravityShape::Surface) field.colliders = {a.collider(false)};
  if (a.oneIn(2)) return field;
  const BodyHandle owner = anyBody(s, a).handle;
  field.owner = owner ? owner : BodyHandle{0, 1'000'001};  // A null one is no fault here.
  return field;
}

WorldModel::Gravity modelOf(GravityHandle handle, const GravityField& field) {
  return {handle, field.owner, field.strength, field.position, field.enabled};
}

Emitter anEmitter(Arguments& a) {
  return {.rate = a.atLeastZero(32),
          .seed = a.below(100),
          .lifetime = a.spoils() ? 0 : 0.125 + a.positive(0.25),
          .particle = a.particle(),
          .positionSpread = {a.atLeastZero(1), 1, 0},
          .velocitySpread = {0, 1, a.atLeastZero(1)}};
}

SoftShape aSoftShape(Arguments& a) {
  const std::size_t side = a.spoils() ? 1 : 2 + a.below(2);
  const double spacing = a.aboveZero(0.5);
  const SoftForm forms[] = {Rope{side, spacing}, Cloth{2, side, spacing},
                            Block{2, 2, side, spacing}};
  return SoftShape(forms[a.below(3)],
                   {.compliance = a.spoils() ? -1 : a.positive(0x1p-10), .drag = a.atLeastZero(1)});
}

/// For a setter whose value the model keeps as it is.
template <class Value, class Setter>
void setAttribute(WorldSubject& s, ModelBody& body, Setter setter, Value BodyDef::*attribute,
                  const Value& value) {
  (s.world.*setter)(body.handle, value);
  body.values.*attribute = value;
}

void addManyBodies(WorldSubject& s, Arguments& a) {
  constexpr std::size_t kCount = 3;
  const std::array positions{a.motion(), a.motion(), a.motion()};
  const std::array masses{a.aboveZero(2), a.aboveZero(2), a.aboveZero(2)};
  const std::array radii{a.atLeastZero(0.5), a.atLeastZero(0.5), a.atLeastZero(0.5)};
  const BodyDef shared{.velocity = a.motion(), .gravityScale = a.finite(1), .contact = a.contact()};
  std::array<BodyHandle, kCount> handles;
  const auto length = [&] { return a.spoils() ? kCount - 1 : kCount; };
  const BodyArrays arrays{.positions = positions,
                          .masses = {masses.data(), length()},
                          .radii = {radii.data(), length()}};
  s.world.addBodies(arrays, shared, {handles.data(), length()});
  for (std::size_t i = 0; i < kCount; ++i) {
    BodyDef& values = s.model.addBody(handles[i], shared).values;
    values.position = positions[i];
    values.mass = masses[i];
    values.radius = radii[i];
  }
}

void addARigidBody(WorldSubject& s, Arguments& a) {
  const BodyType type = a.oneIn(3) ? BodyType::Dynamic : a.bodyType();
  const RigidDef def{type,
                     a.pose(),
                     velocityFor(type, a),
                     velocityFor(type, a),
                     a.massProperties(),
                     a.atLeastZero(1),
                     a.atLeastZero(1),
                     a.finite(2),
                     a.groups(),
                     a.ccd()};
  const std::vector<Collider> colliders = collidersFor(type, a);
  ModelBody& body =
      s.model.addBody(s.world.addRigidBody(def, colliders), {.velocity = def.velocity,
                                                             .mass = def.massProperties.mass,
                                                             .linearDamping = def.linearDamping,
                                                             .gravityScale = def.gravityScale,
                                                             .groups = def.groups,
                                                             .ccd = def.ccd});
  body.values.position = s.world.position(body.handle);
  body.type = type;
  body.angularDamping = def.angularDamping;
  body.colliders = colliders.size();
}

void removeManyBodies(WorldSubject& s, Arguments& a) {
  ModelVector<BodyHandle> handles;
  const std::uint64_t odds = a.oneIn(8) ? 1 : 4;
  for (const ModelBody& body : s.model.bodies.live) {
    if (!body.soft && a.oneIn(odds)) handles.push_back(body.handle);
  }
  if (a.oneIn(2)) {
    const BodyHandle last = noSoftParticle(s, a).handle;
    a.badIf(std::count(handles.begin(), handles.end(), last) != 0);
    handles.push_back(last);
  }
  s.world.removeBodies(handles);
  for (const BodyHandle handle : handles) s.model.removeBody(handle);
}

/// Others may have moved with a body that holds a soft body.
void readRiders(WorldSubject& s, BodyHandle carrier) {
  auto& live = s.model.bodies.live;
  const auto isHeld = [&](const ModelBody& body) { return body.holder == carrier; };
  if (std::none_of(live.begin(), live.end(), isHeld)) return;
  for (ModelBody& body : live) {
    if (body.handle != carrier) s.readMotion(body);
  }
}

void addASoftBody(WorldSubject& s, Arguments& a) {
  const SoftShape shape = aSoftShape(a);
  const SoftBodyDef def{.pose = a.pose(),
                        .velocity = a.motion(),
                        .angularVelocity = a.point(),
                        .particleMass = a.aboveZero(1),
                        .linearDamping = a.atLeastZero(1),
                        .radius = a.atLeastZero(0.25),
                        .contact = a.contact(),
                        .selfCollision = a.oneIn(2),
                        .tethers = a.oneIn(2)};
  const SoftBodyHandle handle = s.world.addSoftBody(shape, def);
  s.model.softBodies.live.push_back({handle, shape.points().size()});
  for (const BodyHandle particle : s.world.particles(handle)) {
    ModelBody& body = s.model.addBody(particle, {.mass = def.particleMass,
                                                 .linearDamping = def.linearDamping,
                                                 .radius = *def.radius,
                                                 .contact = def.contact});
    body.soft = handle;
    s.readMotion(body);
  }
}

void addAJoint(WorldSubject& s, Arguments& a) {
  Joint joint{a.choice(JointKind::Ball, JointKind::Fixed), aRigidBody(s, a).handle};
  if (a.oneIn(2)) {
    const BodyHandle other = aRigidBody(s, a).handle;
    joint.b = other ? other : BodyHandle{0, 1'000'001};  // A null one is no fault here.
  }
  a.badIf(joint.a == joint.b);
  a.doubtfulIf(s.world.failure().has_value());
  joint.anchor = a.point();
  if (joint.kind == JointKind::Distance) joint.maxLength = a.atLeastZero(4);
  if (joint.kind == JointKind::Ball) joint.coneAngle = a.atLeastZero(1);
  if (joint.kind == JointKind::Hinge) {
    joint.axis = a.direction();
    joint.motorSpeed = a.finite(2);
    joint.maxMotorTorque = a.atLeastZero(4);
  }
  const JointHandle handle = s.world.addJoint(joint);
  s.model.joints.live.push_back({handle, s.world.joint(handle)});
}

void changeAJoint(WorldSubject& s, Arguments& a) {
  WorldModel::Tie& tie = s.model.joints.pick(a);
  Joint joint = tie.definition;
  joint.collideConnected = a.oneIn(2);
  if (joint.kind == JointKind::Hinge) joint.motorSpeed = a.finite(2);
  s.world.setJoint(tie.handle, joint);
  tie.definition = joint;
}

void changeSettings(WorldSubject& s, Arguments& a) {
  const WorldSettings settings{
      .dt = a.aboveZero(0x1p-6),
      .substeps = a.spoils() ? 0 : 1 + static_cast<int>(a.below(3)),
      .gravity = a.oneIn(2) ? Vec3{} : a.point(8),
      .fieldSampling = a.choice(FieldSampling::PerSubstep, FieldSampling::PerStep),
      .integrator = a.choice(Integrator::SemiImplicitEuler, Integrator::Leapfrog),
      .stableDrag = a.oneIn(2),
      .sleep = {!a.oneIn(4), a.atLeastZero(8), a.atLeastZero(8), a.atLeastZero(0x1p-5)},
      .contacts = {a.spoils() ? 0 : 2, a.atLeastZero(4)},
      .maxSubsteps = 16};
  s.world.setSettings(settings);
  s.model.settings = settings;
}

void takeSteps(WorldSubject& s, Arguments& a) {
  const std::uint64_t steps = a.spoils() ? kMaxSteps + 1 : a.below(4);
  const bool hadFailed = s.world.failure().has_value();
  a.badIf(hadFailed);
  try {
    s.world.advance(steps);
  } catch (const Error& error) {
    // The call in which a body overflows still takes its steps.
    if (hadFailed || error.code() != ErrorCode::NonFiniteState) throw;
  }
  s.noteSteps(steps);
}

void stepWhileAFieldMeddles(WorldSubject& s, Arguments& a) {
  s.fieldMeddles = !a.areExtreme();  // A step forgets a mended overflow before the field runs.
  a.doubtfulIf(s.hasCustomField);
  try {
    s.world.step();
  } catch (const Error& error) {
    s.fieldMeddles = false;
    if (s.world.stepCount() == s.model.stepCount) throw;
  } catch (...) {
    s.fieldMeddles = false;
    throw;
  }
  s.fieldMeddles = false;
  s.noteSteps(1);
}

void publishAStep(WorldSubject& s, Arguments& a) {
  const auto resultFor = [&](const ModelBody& body) {
    return SolvedBody{body.handle, a.pose(), velocityFor(body.type, a), velocityFor(body.type, a),
                      a.oneIn(2)};
  };
  const SolvedBody results[] = {resultFor(aRigidBody(s, a)), resultFor(aRigidBody(s, a))};
  s.world.publishStep(results);
  s.noteSteps(1);
}

void restoreThroughBytes(WorldSubject& s, Arguments& a) {
  a.badIf(s.snapshot.empty());
  std::vector<std::byte> bytes = s.snapshot.toBytes();
  if (a.spoils()) bytes[a.below(bytes.size())] ^= std::byte{1};
  if (a.spoils()) bytes.resize(a.below(bytes.size()));
  s.world.restoreSnapshot(Snapshot::fromBytes(bytes));
  s.model = s.modelOfSnapshot;
}

void expectSoundHit(const World& world, const Ray& ray, const std::optional<CastHit>& hit) {
  expect(!hit || (world.contains(hit->body) && hit->distance <= ray.maxDistance),
         "a hit is on a body within reach");
}

const Call<WorldSubject> kWorldCalls[] = {
    {"advance", takeSteps, 12, CallKind::Step},
    {"step, with an edit from a field", stepWhileAFieldMeddles, 1, CallKind::Step},
    {"publishStep", publishAStep},
    {"setSettings", changeSettings},
    {
        "setGravity",
        [](WorldSubject& s, Arguments& a) {
          const Vec3 gravity = a.point(8);
          s.world.setGravity(gravity);
          s.model.settings.gravity = gravity;
        }  // namespace
    }      // namespace fieldstep::test
    ,
    {"setTime",
     [](WorldSubject& s, Arguments& a) {
       const double time = a.finite(2);
       s.world.setTime(time);
       expect(s.world.time() == time, "the time is set");
     }},
    {"setExecutor",
     [](WorldSubject& s, Arguments& a) {
       s.world.setExecutor(a.spoils() ? nullptr : makeExecutor(1));
     }},
    {"onBeforeStep",
     [](WorldSubject& s, Arguments& a) {
       std::function<void(World&)> hook = [](World&) {};
       s.world.onBeforeStep(a.spoils() ? nullptr : hook)();
     }},
    {"saveSnapshot",
     [](WorldSubject& s, Arguments&) {
       s.world.saveSnapshot(s.snapshot);
       s.modelOfSnapshot = s.model;
     },
     2, CallKind::NeverRefused},
    {"restoreSnapshot",
     [](WorldSubject& s, Arguments& a) {
       const bool isEmpty = a.spoils() || s.snapshot.empty();
       a.badIf(isEmpty);
       const Snapshot none;
       s.world.restoreSnapshot(isEmpty ? none : s.snapshot);
       s.model = s.modelOfSnapshot;
     }},
    {"Snapshot::fromBytes", restoreThroughBytes},

    {"reserve",
     [](WorldSubject& s, Arguments& a) { s.world.reserve(a.spoils() ? SIZE_MAX : a.below(100)); }},
    {"addBody",
     [](WorldSubject& s, Arguments& a) {
       const BodyDef body = a.particle();
       s.model.addBody(s.world.addBody(body), body);
     },
     3},
    {"addBodies", addManyBodies},
    {"addRigidBody", addARigidBody, 6},
    {"removeBody",
     [](WorldSubject& s, Arguments& a) {
       const BodyHandle body = noSoftParticle(s, a).handle;
       s.world.removeBody(body);
       s.model.removeBody(body);
     },
     2},
    {"removeBodies", removeManyBodies, 2},

    {"setPosition",
     [](WorldSubject& s, Arguments& a) {
       ModelBody& body = anyBody(s, a);
       setAttribute(s, body, &World::setPosition, &BodyDef::position, a.motion());
       readRiders(s, body.handle);
     }},
    {"setVelocity",
     [](WorldSubject& s, Arguments& a) {
       ModelBody& body = anyBody(s, a);
       setAttribute(s, body, &World::setVelocity, &BodyDef::velocity, velocityFor(body.type, a));
     }},
    {"setMass",
     [](WorldSubject& s, Arguments& a) {
       setAttribute(s, anyBody(s, a), &World::setMass, &BodyDef::mass, a.aboveZero(2));
     }},
    {"setLinearDamping",
     [](WorldSubject& s, Arguments& a) {
       setAttribute(s, anyBody(s, a), &World::setLinearDamping, &BodyDef::linearDamping,
                    a.atLeastZero(1));
     }},
    {"setGravityScale",
     [](WorldSubject& s, Arguments& a) {
       setAttribute(s, anyBody(s, a), &World::setGravityScale, &BodyDef::gravityScale, a.finite(2));
     }},
    {"setGroups",
     [](WorldSubject& s, Arguments& a) {
       setAttribute(s, anyBody(s, a), &World::setGroups, &BodyDef::groups, a.groups());
     }},
    {"setCcd",
     [](WorldSubject& s, Arguments& a) {
       setAttribute(s, anyBody(s, a), &World::setCcd, &BodyDef::ccd, a.ccd());
     }},
    {"setRadius",
     [](WorldSubject& s, Arguments& a) {
       setAttribute(s, aLoneParticle(s, a), &World::setRadius, &BodyDef::radius, a.atLeastZero(1));
     }},
    {"setContactProperties",
     [](WorldSubject& s, Arguments& a) {
       setAttribute(s, aLoneParticle(s, a), &World::setContactProperties, &BodyDef::contact,
                    a.contact());
     }},
    {"wake",
     [](WorldSubject& s, Arguments& a) {
       const BodyHandle body = anyBody(s, a).handle;
       s.world.wake(body);
       expect(!s.world.isSleeping(body), "a body wakes");
     }},
    {"sleep",
     [](WorldSubject& s, Arguments& a) {
       ModelBody& body = anyBody(s, a);
       s.world.sleep(body.handle);
       if (s.world.isSleeping(body.handle)) body.values.velocity = {};
       expect(body.type != BodyType::Dynamic || s.world.isSleeping(body.handle), "a body sleeps");
     },
     5},
    {"applyForce",
     [](WorldSubject& s, Arguments& a) {
       const BodyHandle body = anyBody(s, a).handle;
       const Vec3 force = a.motion();
       const Vec3 before = s.world.contains(body) ? s.world.queuedForce(body) : Vec3{};
       s.world.applyForce(body, force);
       expect(s.world.queuedForce(body) == before + force, "forces add up");
     }},
    {"applyImpulse",
     [](WorldSubject& s, Arguments& a) {
       ModelBody& body = anyBody(s, a);
       s.world.applyImpulse(body.handle, a.motion());
       s.readMotion(body);
     }},

    {"setType",
     [](WorldSubject& s, Arguments& a) {
       ModelBody& body = aRigidBody(s, a);
       const BodyType type = a.bodyType();
       s.world.setType(body.handle, type);
       if (type == BodyType::Static && body.type != type) body.values.velocity = {};
       body.type = type;
     },
     2},
    {"setPose",
     [](WorldSubject& s, Arguments& a) {
       ModelBody& body = aRigidBody(s, a);
       s.world.setPose(body.handle, a.pose());
       s.readMotion(body);
       readRiders(s, body.handle);
     }},
    {"setAngularVelocity",
     [](WorldSubject& s, Arguments& a) {
       const ModelBody& body = aRigidBody(s, a);
       const Vec3 spin = velocityFor(body.type, a);
       s.world.setAngularVelocity(body.handle, spin);
       expect(s.world.angularVelocity(body.handle) == spin, "a spin is set");
     }},
    {"setMassProperties",
     [](WorldSubject& s, Arguments& a) {
       ModelBody& body = aRigidBody(s, a);
       const MassProperties properties = a.massProperties();
       s.world.setMassProperties(body.handle, properties);
       body.values.mass = properties.mass;
       body.values.position = s.world.position(body.handle);
     }},
    {"setAngularDamping",
     [](WorldSubject& s, Arguments& a) {
       ModelBody& body = aRigidBody(s, a);
       const double damping = a.atLeastZero(1);
       s.world.setAngularDamping(body.handle, damping);
       body.angularDamping = damping;
     }},
    {"setKinematicTarget",
     [](WorldSubject& s, Arguments& a) {
       const auto takesOne = [](const ModelBody& one) {
         return one.type == BodyType::KinematicPosition;
       };
       const BodyHandle body = s.model.bodies.pick(a, takesOne).handle;
       const Pose target = a.pose();
       s.world.setKinematicTarget(body, target);
       expect(s.world.kinematicTarget(body)->position == target.position, "a target is set");
     },
     2},
    {"setColliders",
     [](WorldSubject& s, Arguments& a) {
       ModelBody& body = aRigidBody(s, a);
       const std::vector<Collider> colliders = collidersFor(body.type, a);
       const auto mass = a.oneIn(2) ? std::optional(a.massProperties()) : std::nullopt;
       s.world.setColliders(body.handle, colliders, mass);
       body.colliders = colliders.size();
       body.values.position = s.world.position(body.handle);
       if (mass) body.values.mass = mass->mass;
     },
     2},
    {"applyTorque", [](WorldSubject& s,
                       Arguments& a) { s.world.applyTorque(aRigidBody(s, a).handle, a.motion()); }},
    {"applyAngularImpulse",
     [](WorldSubject& s, Arguments& a) {
       s.world.applyAngularImpulse(aRigidBody(s, a).handle, a.motion());
     }},
    {"applyForceAtPoint",
     [](WorldSubject& s, Arguments& a) {
       s.world.applyForceAtPoint(aRigidBody(s, a).handle, a.motion(), a.motion());
     }},
    {"applyImpulseAtPoint",
     [](WorldSubject& s, Arguments& a) {
       ModelBody& body = aRigidBody(s, a);
       a.doubtfulIf(!(length(s.world.position(body.handle)) < 1e30));  // Some fields repel.
       s.world.applyImpulseAtPoint(body.handle, a.motion(), a.motion());
       s.readMotion(body);
     }},

    {"FieldList::add",
     [](WorldSubject& s, Arguments& a) {
       const FieldParameters parameters = a.fieldParameters();
       const auto radius = a.oneIn(2) ? std::optional(a.aboveZero(2)) : std::nullopt;
       const FieldOptions options{.groups = a.groups(),
                                  .stopTime = a.spoils() ? kNan : kInf,
                                  .wakesSleepingBodies = a.oneIn(8)};
       const ForceField field(parameters);
       const FieldHandle handle =
           s.world.fields().add(radius ? volumeField(field, {.radius = *radius}) : field,
                                a.choice(Units::Force, Units::Acceleration), options);
       s.model.fields.live.push_back({handle, parameters.index(), options, radius});
     },
     2},
    {"FieldList::remove",
     [](WorldSubject& s, Arguments& a) {
       const FieldHandle field = s.model.fields.pick(a).handle;
       s.world.fields().remove(field);
       s.model.fields.remove(field);
     },
     2},
    {"FieldList::setParameters",
     [](WorldSubject& s, Arguments& a) {
       WorldModel::Field& field = s.model.fields.pick(a);
       const FieldParameters parameters = a.fieldParameters();
       s.world.fields().setParameters(field.handle, parameters);
       field.kind = parameters.index();
     }},
    {"FieldList::setVolume",
     [](WorldSubject& s, Arguments& a) {
       WorldModel::Field& field =
           s.model.fields.pick(a, [](const auto& one) { return one.volumeRadius.has_value(); });
       const double radius = a.aboveZero(2);
       s.world.fields().setVolume(field.handle, {.radius = radius}, a.spoils() ? 1 : 0);
       field.volumeRadius = radius;
     }},
    {"FieldList::setEnabled",
     [](WorldSubject& s, Arguments& a) {
       WorldModel::Field& field = s.model.fields.pick(a);
       s.world.fields().setEnabled(field.handle, !field.options.enabled);
       field.options.enabled = !field.options.enabled;
     }},
    {"FieldList::setGroups",
     [](WorldSubject& s, Arguments& a) {
       WorldModel::Field& field = s.model.fields.pick(a);
       const std::uint32_t groups = a.groups();
       s.world.fields().setGroups(field.handle, groups);
       field.options.groups = groups;
     }},
    {"FieldList::setTimeWindow",
     [](WorldSubject& s, Arguments& a) {
       WorldModel::Field& field = s.model.fields.pick(a);
       const double start = s.world.time();
       const double stop = start + (a.spoils() ? -1 : a.positive(0.25));
       s.world.fields().setTimeWindow(field.handle, start, stop);
       field.options.stopTime = stop;
     }},

    {"addGravityField",
     [](WorldSubject& s, Arguments& a) {
       const GravityField field = gravityFieldFor(s, a);
       s.model.gravityFields.live.push_back(modelOf(s.world.addGravityField(field), field));
     },
     3},
    {"removeGravityField",
     [](WorldSubject& s, Arguments& a) {
       const GravityHandle field = s.model.gravityFields.pick(a).handle;
       s.world.removeGravityField(field);
       s.model.gravityFields.remove(field);
     },
     2},
    {"setGravityField",
     [](WorldSubject& s, Arguments& a) {
       WorldModel::Gravity& old = s.model.gravityFields.pick(a);
       const GravityField field = gravityFieldFor(s, a);
       s.world.setGravityField(old.handle, field);
       old = modelOf(old.handle, field);
     }},
    {"setGravityFieldEnabled",
     [](WorldSubject& s, Arguments& a) {
       WorldModel::Gravity& field = s.model.gravityFields.pick(a);
       s.world.setGravityFieldEnabled(field.handle, !field.enabled);
       field.enabled = !field.enabled;
     }},
    {"setGravityFieldPose",
     [](WorldSubject& s, Arguments& a) {
       WorldModel::Gravity& field = s.model.gravityFields.pick(a);
       const Pose pose = a.pose();
       s.world.setGravityFieldPose(field.handle, pose);
       field.position = pose.position;
     }},

    {"addEmitter",
     [](WorldSubject& s, Arguments& a) {
       const Emitter emitter = anEmitter(a);
       s.model.emitters.live.push_back({s.world.addEmitter(emitter), emitter.rate});
     }},
    {"removeEmitter",
     [](WorldSubject& s, Arguments& a) {
       const EmitterHandle emitter = s.model.emitters.pick(a).handle;
       s.world.removeEmitter(emitter);
       s.model.emitters.remove(emitter);
     },
     2},
    {"setEmitter",
     [](WorldSubject& s, Arguments& a) {
       WorldModel::Source& old = s.model.emitters.pick(a);
       const Emitter emitter = anEmitter(a);
       s.world.setEmitter(old.handle, emitter);
       old.rate = emitter.rate;
     }},

    {"addSoftBody", addASoftBody, 2},
    {"removeSoftBody",
     [](WorldSubject& s, Arguments& a) {
       const SoftBodyHandle soft = s.model.softBodies.pick(a).handle;
       s.world.removeSoftBody(soft);
       s.model.softBodies.remove(soft);
       for (const ModelBody& body : ModelVector<ModelBody>(s.model.bodies.live)) {
         if (body.soft == soft) s.model.removeBody(body.handle);
       }
     },
     3},
    {"pin",
     [](WorldSubject& s, Arguments& a) {
       ModelBody& particle = aSoftParticle(s, a);
       s.world.pin(particle.handle, a.motion(), a.oneIn(2) ? Vec3{} : a.motion());
       particle.holder = BodyHandle{};
     },
     2},
    {"addJoint", addAJoint, 3},
    {"setJoint", changeAJoint},
    {"removeJoint",
     [](WorldSubject& s, Arguments& a) {
       const JointHandle joint = s.model.joints.pick(a).handle;
       s.world.removeJoint(joint);
       s.model.joints.remove(joint);
     }},
    {"attach",
     [](WorldSubject& s, Arguments& a) {
       ModelBody* particle = &aSoftParticle(s, a);
       const BodyHandle handle = particle->handle;  // The next pick may reuse a stand-in.
       const BodyHandle holder = noSoftParticle(s, a).handle;
       s.world.attach(handle, holder);
       particle->holder = holder;
     },
     2},
    {"teleport",
     [](WorldSubject& s, Arguments& a) {
       const SoftBodyHandle soft = s.model.softBodies.pick(a).handle;
       s.world.teleport(soft, a.pose());
       for (ModelBody& body : s.model.bodies.live) {
         if (body.soft == soft) s.readMotion(body);
       }
     }},
    {"release",
     [](WorldSubject& s, Arguments& a) {
       ModelBody& particle = aSoftParticle(s, a);
       s.world.release(particle.handle);
       particle.holder.reset();
     }},

    {"body", [](WorldSubject& s, Arguments& a) { s.world.body(anyBody(s, a).handle); }},
    {"rigidBody",
     [](WorldSubject& s, Arguments& a) { s.world.rigidBody(aRigidBody(s, a).handle); }},
    {"softShape",
     [](WorldSubject& s, Arguments& a) { s.world.softShape(s.model.softBodies.pick(a).handle); }},
    {"bodyAtRow",
     [](WorldSubject& s, Arguments& a) {
       s.world.bodyAtRow(a.spoils() ? s.world.bodyCount() : s.world.rowOf(anyBody(s, a).handle));
     }},
    {"contactEvents",
     [](WorldSubject& s, Arguments&) {
       std::vector<ContactEvent> events;
       s.world.contactEvents(events);
       for (const ContactEvent& event : events) {
         expect(event.first.bodyId < event.second.bodyId && event.second.bodyId < s.model.nextId,
                "an event names two bodies in order");
       }
     },
     1, CallKind::NeverRefused},
    {"castRay",
     [](WorldSubject& s, Arguments& a) {
       const Ray ray = a.ray();
       expectSoundHit(s.world, ray, s.world.castRay(ray));
     }},
    {"castSphere",
     [](WorldSubject& s, Arguments& a) {
       const Ray ray = a.ray();
       expectSoundHit(s.world, ray, s.world.castSphere(ray, a.atLeastZero(1), {.sensors = true}));
     }},
    {"bodiesWithin",
     [](WorldSubject& s, Arguments& a) {
       const std::vector<BodyHandle> found = s.world.bodiesWithin(a.point(), a.atLeastZero(4));
       for (std::size_t i = 1; i < found.size(); ++i) {
         expect(s.world.bodyId(found[i - 1]) < s.world.bodyId(found[i]), "finds are in order");
       }
     }},
    {"gravityAt",
     [](WorldSubject& s, Arguments& a) {
       const std::array points{a.vector(2), a.vector(2)};
       std::array<Vec3, 2> gravities;
       s.world.gravityAt(points, {&gravities[0].x, a.spoils() ? 1U : 2U});
       expect(gravities[1] == Bits{s.world.gravityAt(points[1])}, "gravityAt has one answer");
     }},
    {"upAt", [](WorldSubject& s, Arguments& a) { s.world.upAt(a.point(), a.groups()); }},
    {"gravityFieldsAt",
     [](WorldSubject& s, Arguments& a) {
       for (const GravityTerm& term : s.world.gravityFieldsAt(a.point(), a.groups())) {
         expect(s.world.gravityField(term.field).enabled, "only enabled fields count");
       }
     }},
    {"effectiveGravity",
     [](WorldSubject& s, Arguments& a) { s.world.effectiveGravity(anyBody(s, a).handle); }},
    {"orbitVelocity",
     [](WorldSubject& s, Arguments& a) {
       s.world.orbitVelocity(a.point(), a.point(), a.direction());
     }},
};

}  // namespace

TEST_CASE("random calls leave a World as its model says, and a refused one changes nothing") {
  CallSequences<WorldSubject>(kWorldCalls).run(0, 12, 1500);
}

TEST_CASE("so do many more random calls of a World", "[.soak]") {
  CallSequences<WorldSubject>(kWorldCalls).run(100, 600, 2000);
}

}  // namespace fieldstep::test
