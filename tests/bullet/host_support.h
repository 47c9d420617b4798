#pragma once

#include <deque>

#include <btBulletDynamicsCommon.h>

#include "bullet/src/convert.h"
#include "fieldstep/bullet_fields.h"
#include "tests/support/support.h"

namespace fieldstep::test {

/// That tolerance for double precision, or the other for single.
constexpr double byPrecision(double inDouble, double inSingle) {
  return sizeof(btScalar) == sizeof(double) ? inDouble : inSingle;
}

/// A program that has a Bullet world, and calls BulletFields from its pre-tick.
class BulletHost {
  // Before the world, which they must outlive.
  btSphereShape ball_{0.5};
  btBoxShape slab_{{50, 0.5, 50}};
  std::deque<btRigidBody> bodies_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadPhase_;
  btSequentialImpulseConstraintSolver solver_;

 public:
  static constexpr double kTick = 0.25;  ///< s. Sums of it are exact.

  explicit BulletHost(Vec3 gravity = {}, const World& source = World()) : fields(world, source) {
    world.setGravity(detail::toBullet(gravity));
    world.setInternalTickCallback(preTick, this, true);
  }

  /// Its radius is 0.5 m. It is not yet in the world.
  btRigidBody& makeBall(Vec3 position, double mass = 1) { return make(ball_, position, mass); }

  btRigidBody& addBall(Vec3 position = {}, double mass = 1) {
    btRigidBody& body = makeBall(position, mass);
    world.addRigidBody(&body);
    return body;
  }

  btRigidBody& addSleeper(Vec3 position = {}) {
    btRigidBody& body = addBall(position);
    body.setActivationState(ISLAND_SLEEPING);
    return body;
  }

  void addSlab(double y) { world.addRigidBody(&make(slab_, {0, y, 0}, 0)); }

  /// One call of stepSimulation.
  void step(int substeps = 4, double tick = kTick) {
    world.stepSimulation(detail::toBullet(substeps * tick), substeps, detail::toBullet(tick));
    fields.rethrowFailure();
  }

  void runFor(int seconds) {
    for (int frame = 0; frame < 16 * seconds; ++frame) step(4, 1.0 / 64);
  }

  btDiscreteDynamicsWorld world{&dispatcher_, &broadPhase_, &solver_, &configuration_};
  BulletFields fields;
  /// The rest of the host's pre-tick. Ticks count from 0.
  std::function<void(int tick)> afterFields;
  int ticks = 0;

 private:
  btRigidBody& make(btCollisionShape& shape, Vec3 position, double mass) {
    btRigidBody::btRigidBodyConstructionInfo info(detail::toBullet(mass), nullptr, &shape);
    shape.calculateLocalInertia(info.m_mass, info.m_localInertia);
    info.m_startWorldTransform.setOrigin(detail::toBullet(position));
    return bodies_.emplace_back(info);
  }

  static void preTick(btDynamicsWorld* world, btScalar timeStep) {
    BulletHost& host = *static_cast<BulletHost*>(world->getWorldUserInfo());
    host.fields.apply(timeStep);
    if (host.afterFields) host.afterFields(host.ticks);
    ++host.ticks;
  }
};

inline Vec3 bulletPosition(const btRigidBody& body) {
  return detail::fromBullet(body.getCenterOfMassPosition());
}

inline Vec3 bulletVelocity(const btRigidBody& body) {
  return detail::fromBullet(body.getLinearVelocity());
}

/// Pulls along X everywhere, and by default replaces the world's gravity.
inline GravityField sidewaysGravity(double strength) {
  return {.shape = GravityShape::Direction, .strength = strength, .direction = {1, 0, 0}};
}

}  // namespace fieldstep::test
