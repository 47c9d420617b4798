// The members of World that deal with rigid bodies and impulses.

#include <string>
#include <tuple>

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/state/failure.h"
#include "kernel/src/step/step.h"
#include "kernel/src/world/editing.h"
#include "kernel/src/world/reshaping.h"
#include "kernel/src/world/teleport.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/support/scoped_flag.h"

namespace fieldstep {

using namespace detail;

namespace {

struct Rows {
  std::size_t body;
  std::size_t rigid;
};

Rows rigidRowsOf(const BodyArena& bodies, BodyHandle body) {
  const std::size_t row = bodies.rowOf(body);
  if (!bodies.isRigid(row)) {
    throw ParameterError("body", std::to_string(bodies.ids()[row]) +
                                     " is a particle, but this call needs a rigid body");
  }
  return {row, bodies.rigidRowOf(row)};
}

/// Calls `edit(bodies, rows)` in the standard floating-point mode.
template <class Edit>
void editRigid(WorldState& world, BodyHandle body, Edit edit) {
  inStandardFloatMode([&] { edit(world.bodies, rigidRowsOf(world.bodies, body)); });
}

Vec3 checkedCenter(const Pose& pose, Vec3 localCenter) {
  const Vec3 center = centerOfMassAt(pose, localCenter);
  requireFinite("the centre of mass in the world", center);
  return center;
}

PrincipalInertia checkMassProperties(const MassProperties& properties) {
  requireNonNegative("mass", properties.mass);
  if (properties.mass != 0) checkMass(properties.mass);
  requireFinite("centerOfMass", properties.centerOfMass);
  return principalInertiaOf("inertia", properties.inertia);
}

/// A solid without a tensor takes its colliders' at its own mass, and their centre unless it has
/// one.
MassProperties massPropertiesFor(const RigidDef& body, std::span<const Collider> colliders) {
  const MassProperties& given = body.massProperties;
  if (given.inertia != Mat3{} || given.mass == 0 ||
      ballOf(body.type, given.centerOfMass, colliders, {}).traits.form != BallTraits::Form::Solid)
    return given;
  const bool isFlat = std::ranges::any_of(colliders, [](const Collider& one) {
    return std::holds_alternative<Circle>(one.shape) ||
           std::holds_alternative<Rectangle>(one.shape);
  });
  const MassProperties own =
      massPropertiesOf(colliders, isFlat ? Dimension::Two : Dimension::Three, given.mass);
  return {given.mass, given.centerOfMass != Vec3{} ? given.centerOfMass : own.centerOfMass,
          own.inertia};
}

void storePose(BodyArena& bodies, Rows rows, const Pose& pose) {
  RigidArena& rigid = bodies.editRigid();
  bodies.positions().set(rows.body, centerOfMassAt(pose, rigid.centers[rows.rigid]));
  rigid.setRotation(rows.rigid, pose.rotation);
  bodies.notePlaced(rows.body);
}

/// What a change of a body's type, centre of mass or colliders does to its contacts.
class Reshaping {
 public:
  /// Does all that can fail.
  Reshaping(WorldState& world, BodyHandle body, BodyType type, Vec3 center,
            std::span<const Collider> colliders)
      : world_(world),
        body_(body),
        wasBall_(world.bodies.isBall(row())),
        matters_(!colliders.empty() || !collidersOf(world, body).empty()),
        ball_(admitRigid(world, body, type, center, colliders,
                         world.bodies.ballTraits()[row()].ccd())) {
    world.bodies.admitBall(ball_);
  }

  /// Comes after the change.
  void finish() const noexcept {
    if (!matters_) return;
    world_.bodies.storeBall(row(), ball_);
    if (wasBall_ != ball_.collides()) wake(world_.bodies, body_);
    if (wasBall_ && ball_.collides()) return;
    world_.contacts.edit().colliders.notePlaceChanged(
        body_, world_.bodies.typeOf(row()) != BodyType::Dynamic);
  }

 private:
  std::size_t row() const { return world_.bodies.rowOf(body_); }

  WorldState& world_;
  BodyHandle body_;
  bool wasBall_;
  bool matters_;
  Ball ball_;
};

/// The body's rigid row and position with that mass, for which it makes room.
std::pair<RigidRow, Vec3> admittedMass(BodyArena& bodies, Rows rows,
                                       const MassProperties& properties) {
  RigidArena& rigid = bodies.editRigid();
  RigidRow row = rigid.at(rows.rigid);
  row.inertia = checkMassProperties(properties);
  const Vec3 position = properties.centerOfMass == row.center
                            ? bodies.positions()[rows.body]
                            : checkedCenter(poseAt(bodies, rows.body), properties.centerOfMass);
  row.center = properties.centerOfMass;
  rigid.admit(row);
  bodies.admit<attribute::Mass>(properties.mass);
  return {row, position};
}

/// `colliders` are what the body is to have. `alongside` runs if nothing is refused.
template <class Alongside>
void changeMass(WorldState& world, BodyHandle body, const MassProperties& properties,
                std::span<const Collider> colliders, Alongside alongside) {
  BodyArena& bodies = world.bodies;
  const Rows rows = rigidRowsOf(bodies, body);
  RigidRow row;
  Vec3 position;
  std::tie(row, position) = admittedMass(bodies, rows, properties);
  const Reshaping reshaping(world, body, row.mode.type, row.center, colliders);
  const bool mayTip = (bodies.isSolid(rows.body) || bodies.isBall(rows.body)) &&
                      position != bodies.positions()[rows.body];
  wakingIfGravityChanges(world, body, [&] {
    bodies.store<attribute::Mass>(rows.body, properties.mass);
    bodies.positions().set(rows.body, position);
    bodies.notePlaced(rows.body);
    bodies.editRigid().store(rows.rigid, row);
  });
  alongside();
  reshaping.finish();
  if (mayTip) wake(bodies, body);
}

/// `angular` is zero for a particle.
void applyImpulses(WorldState& world, BodyHandle body, Vec3 linear, Vec3 angular) {
  BodyArena& bodies = world.bodies;
  const std::size_t row = bodies.rowOf(body);
  requireFinite("impulse", linear);
  requireFinite("angular impulse", angular);
  const bool takesThem =
      row < bodies.awakeCount() || (bodies.isAsleep(row) && !world.isBehindFacade);
  if (!takesThem || (linear == Vec3{} && angular == Vec3{})) return;

  const Vec3 velocity = bodies.velocities()[row] + linear * bodies.inverseMasses()[row];
  if (!isFinite(velocity)) refuse("impulse", "small enough to keep the velocity finite", linear);
  if (angular != Vec3{}) {
    RigidArena& rigid = bodies.editRigid();
    const std::size_t at = bodies.rigidRowOf(row);
    const Vec3 spin = rigid.spins[at] + spinGain(rigid, at, angular);
    if (!isFinite(spin)) refuse("angular impulse", "small enough to keep the spin finite", angular);
    rigid.spins[at] = spin;
  }
  bodies.velocities().set(row, velocity);
  wake(bodies, body);  // If it is awake, this restarts its timer.
}

Vec3 momentAt(const BodyArena& bodies, Rows rows, const char* name, Vec3 load, Vec3 point) {
  requireFinite(name, load);
  requireFinite("worldPoint", point);
  return cross(point - bodies.positions()[rows.body], load);
}

}  // namespace

void detail::admitMass(WorldState& world, BodyHandle body, const MassProperties& properties) {
  admittedMass(world.bodies, rigidRowsOf(world.bodies, body), properties);
}

ColliderStore::List detail::admitColliders(WorldState& world, std::vector<Collider> colliders) {
  ColliderStore::List list = ColliderStore::checkedList(std::move(colliders));
  contactStateOf(world);
  world.contacts.edit().colliders.makeRoom(world.bodies.slotCount());
  return list;
}

void detail::storeColliders(WorldState& world, BodyHandle body,
                            const ColliderStore::List& colliders,
                            const std::optional<MassProperties>& mass) {
  BodyArena& bodies = world.bodies;
  ColliderStore& store = world.contacts.edit().colliders;
  if (mass) {
    changeMass(world, body, *mass, viewOf(colliders), [&] { store.set(body, colliders); });
  } else {
    const Rows rows = rigidRowsOf(bodies, body);
    const Reshaping reshaping(world, body, bodies.typeOf(rows.body),
                              bodies.rigid().centers[rows.rigid], viewOf(colliders));
    store.set(body, colliders);
    reshaping.finish();
  }
  wake(bodies, body);
}

BodyHandle World::addRigidBody(const RigidDef& body, std::vector<Collider> colliders) {
  WorldState& world = edit();
  return inStandardFloatMode([&] {
    checkBodyType(body.type);
    const Pose start = checkedPose(body.pose);
    checkVelocity("velocity", body.type, body.velocity);
    checkVelocity("angularVelocity", body.type, body.angularVelocity);
    checkMassProperties(body.massProperties);
    checkAttributes(body);
    requireNonNegative("angularDamping", body.angularDamping);
    checkCcd(body.ccd);
    ColliderStore::List list = ColliderStore::checkedList(std::move(colliders));
    const MassProperties properties = massPropertiesFor(body, viewOf(list));
    const auto& [mass, center, tensor] = properties;
    const PrincipalInertia inertia = checkMassProperties(properties);
    const Vec3 position = checkedCenter(start, center);
    const Ball ball = admitRigid(world, {}, body.type, center, viewOf(list), body.ccd);
    if (list) world.contacts.edit().colliders.makeRoom(world.bodies.slotCount() + 1);
    const BodyHandle handle = world.bodies.addRigid(
        withAttributesOf(body, BodyDef{position, body.velocity, mass}),
        {{body.type}, start.rotation, body.angularVelocity, center, inertia, body.angularDamping},
        ball, time());
    if (!list) return handle;
    ColliderStore& store = world.contacts.edit().colliders;
    store.set(handle, std::move(list));
    if (!ball.collides()) store.notePlaceChanged(handle, body.type != BodyType::Dynamic);
    return handle;
  });
}

bool World::isRigid(BodyHandle body) const { return read().bodies.isRigid(rowOf(body)); }

BodyType World::type(BodyHandle body) const { return read().bodies.typeOf(rowOf(body)); }

bool World::isSleeping(BodyHandle body) const { return read().bodies.isAsleep(rowOf(body)); }

RigidDef World::rigidBody(BodyHandle body) const {
  const RigidRow rigid = read().bodies.rigid().at(rigidRowsOf(read().bodies, body).rigid);
  const BodyDef particle = this->body(body);
  const Mat3 tensor = inStandardFloatMode([&] { return tensorOf(rigid.inertia); });
  return withAttributesOf(particle,
                          RigidDef{.type = rigid.mode.type,
                                   .pose = pose(body),
                                   .velocity = particle.velocity,
                                   .angularVelocity = rigid.spin,
                                   .massProperties = {particle.mass, rigid.center, tensor},
                                   .angularDamping = rigid.damping,
                                   .ccd = particle.ccd});
}

Pose World::pose(BodyHandle body) const {
  const BodyArena& bodies = read().bodies;
  return inStandardFloatMode([&] { return poseAt(bodies, rigidRowsOf(bodies, body).body); });
}

Vec3 World::angularVelocity(BodyHandle body) const {
  return read().bodies.rigid().spins[rigidRowsOf(read().bodies, body).rigid];
}

void World::setType(BodyHandle body, BodyType type) {
  editRigid(edit(), body, [&](BodyArena& bodies, Rows rows) {
    RigidArena& rigid = bodies.editRigid();
    checkBodyType(type);
    if (type == rigid.modes[rows.rigid].type) return;
    const Reshaping reshaping(edit(), body, type, rigid.centers[rows.rigid], colliders(body));
    rigid.restTimes[rows.rigid] = 0;
    if (type == BodyType::Static) {
      bodies.velocities().set(rows.body, {});
      rigid.spins[rows.rigid] = {};
    }
    bodies.setMode(rows.body, type, false);
    wakeJoined(*state_->joints, bodies, body);
    reshaping.finish();
  });
}

void World::setPose(BodyHandle body, const Pose& pose) {
  editRigid(edit(), body, [&](BodyArena& bodies, Rows rows) {
    const Pose checked = checkedPose(pose);
    const Vec3 center = checkedCenter(checked, bodies.rigid().centers[rows.rigid]);
    const Riders riders(edit(), body, center, checked.rotation);
    movingBody(edit(), body, [&] { storePose(bodies, rows, checked); });
    detail::wake(bodies, body);
    riders.follow(edit());
  });
}

void World::setAngularVelocity(BodyHandle body, Vec3 angularVelocity) {
  editRigid(edit(), body, [&](BodyArena& bodies, Rows rows) {
    checkVelocity("angularVelocity", bodies.rigid().modes[rows.rigid].type, angularVelocity);
    bodies.editRigid().spins[rows.rigid] = angularVelocity;
    if (bodies.typeOf(rows.body) == BodyType::KinematicVelocity) bodies.notePlaced(rows.body);
    detail::wake(bodies, body);
  });
}

void World::setMassProperties(BodyHandle body, const MassProperties& properties) {
  inStandardFloatMode([&] { changeMass(edit(), body, properties, colliders(body), [] {}); });
}

std::span<const Collider> World::colliders(BodyHandle body) const {
  rigidRowsOf(read().bodies, body);
  return collidersOf(read(), body);
}

void World::setColliders(BodyHandle body, std::vector<Collider> colliders,
                         const std::optional<MassProperties>& mass) {
  WorldState& world = edit();
  editRigid(world, body, [&](BodyArena&, Rows) {
    storeColliders(world, body, admitColliders(world, std::move(colliders)), mass);
  });
}

void World::setAngularDamping(BodyHandle body, double angularDamping) {
  editRigid(edit(), body, [&](BodyArena& bodies, Rows rows) {
    requireNonNegative("angularDamping", angularDamping);
    RigidArena& rigid = bodies.editRigid();
    rigid.assign(rigid.dampings, rows.rigid, angularDamping);
  });
}

void World::setKinematicTarget(BodyHandle body, const Pose& target) {
  editRigid(edit(), body, [&](BodyArena& bodies, Rows rows) {
    RigidArena& rigid = bodies.editRigid();
    if (rigid.modes[rows.rigid].type != BodyType::KinematicPosition) {
      throw Error(ErrorCode::InvalidState, "only a KinematicPosition body takes a target");
    }
    rigid.assign(rigid.targets, rows.rigid, checkedPose(target));
    rigid.modes[rows.rigid].hasTarget = true;
    bodies.notePlaced(rows.body);
  });
}

std::optional<Pose> World::kinematicTarget(BodyHandle body) const {
  const RigidArena& rigid = read().bodies.rigid();
  const std::size_t at = rigidRowsOf(read().bodies, body).rigid;
  return rigid.modes[at].hasTarget ? std::optional(rigid.targets[at]) : std::nullopt;
}

void World::wake(BodyHandle body) { detail::wake(edit().bodies, body); }

void World::sleep(BodyHandle body) {
  WorldState& world = edit();
  const std::size_t row = world.bodies.rowOf(body);
  if (!world.bodies.canSleep(row)) return;
  Vec3 force;
  if (FieldWatch* watch = fieldWatchOf(world)) {
    const ScopedFlag sampling(FieldListAccess::beingStepped(world.fields));
    force = inStandardFloatMode([&] { return watch->forceAtRest(world, row, time()); });
  }
  putToSleep(world.bodies, body);
  world.bodies.setRestingForce(world.bodies.rowOf(body), force);
}

void World::applyTorque(BodyHandle body, Vec3 torque) {
  editRigid(edit(), body, [&](BodyArena& bodies, Rows rows) {
    RigidArena& rigid = bodies.editRigid();
    rigid.setQueuedTorque(rows.rigid,
                          checkedSum("torque", rigid.queuedTorques[rows.rigid], torque));
    wakeForLoad(*state_, body, {{}, torque});
  });
}

Vec3 World::queuedTorque(BodyHandle body) const {
  return read().bodies.rigid().queuedTorques[rigidRowsOf(read().bodies, body).rigid];
}

void World::applyForceAtPoint(BodyHandle body, Vec3 force, Vec3 worldPoint) {
  editRigid(edit(), body, [&](BodyArena& bodies, Rows rows) {
    RigidArena& rigid = bodies.editRigid();
    const Vec3 torque = checkedSum("torque", rigid.queuedTorques[rows.rigid],
                                   momentAt(bodies, rows, "force", force, worldPoint));
    rigid.editQueuedTorques();  // So that nothing can fail once the force is queued.
    bodies.queueForce(rows.body, force);
    rigid.setQueuedTorque(rows.rigid, torque);
    wakeForLoad(*state_, body, {force});
  });
}

void World::applyImpulse(BodyHandle body, Vec3 impulse) {
  inStandardFloatMode([&] { applyImpulses(edit(), body, impulse, {}); });
}

void World::applyAngularImpulse(BodyHandle body, Vec3 impulse) {
  editRigid(edit(), body, [&](BodyArena&, Rows) { applyImpulses(*state_, body, {}, impulse); });
}

void World::applyImpulseAtPoint(BodyHandle body, Vec3 impulse, Vec3 worldPoint) {
  editRigid(edit(), body, [&](BodyArena& bodies, Rows rows) {
    applyImpulses(*state_, body, impulse, momentAt(bodies, rows, "impulse", impulse, worldPoint));
  });
}

void World::publishStep(std::span<const SolvedBody> results) {
  WorldState& world = edit();
  BodyArena& bodies = world.bodies;
  inStandardFloatMode([&] {
    checkRoomForSteps(world.clock, world.settings.dt, world.stepCount, 1);
    for (const SolvedBody& result : results) {
      const std::size_t at = rigidRowsOf(bodies, result.body).rigid;
      checkedCenter(checkedPose(result.pose), bodies.rigid().centers[at]);
      checkVelocity("velocity", bodies.rigid().modes[at].type, result.velocity);
      checkVelocity("angularVelocity", bodies.rigid().modes[at].type, result.angularVelocity);
    }

    RigidArena& rigid = bodies.editRigid();
    std::optional<GravityWatch> watch;
    if (!world.gravityFields.owners().empty()) watch.emplace(world);
    for (const SolvedBody& result : results) {
      const Rows rows = rigidRowsOf(bodies, result.body);
      storePose(bodies, rows, checkedPose(result.pose));
      noteTeleport(world, result.body);
      bodies.velocities().set(rows.body, result.velocity);
      rigid.spins[rows.rigid] = result.angularVelocity;
      (result.sleeping ? putToSleep : detail::wake)(bodies, result.body);
    }
    if (watch) watch->wakeDisturbed();
    forgetFieldTotals(world);
    rigid.clearTargets();
    clearQueuedLoads(world);
    ++world.clock.ticks;
    ++world.stepCount;
    if (world.contactState) world.contactState->hasEvents = false;
  });
}

}  // namespace fieldstep
