#pragma once

// A Bullet world, in binary64. It takes one thread: Debian builds it without BT_THREADSAFE.

#include <cmath>
#include <deque>

#include <btBulletDynamicsCommon.h>

#include "fieldstep/vec3.h"

namespace fieldstep::bench {

inline btVector3 toBullet(Vec3 v) { return {v.x, v.y, v.z}; }
inline Vec3 fromBullet(const btVector3& v) { return {v.x(), v.y(), v.z()}; }

/// Each side's share of a contact's friction: Bullet multiplies the two.
inline double bulletFriction(double friction) { return std::sqrt(friction); }

template <class Dynamics, class Configuration>
class BulletWorld {
 public:
  BulletWorld(std::size_t bodies, double gravityY) : configuration_(poolsFor(bodies)) {
    dynamics_.setGravity({0, gravityY, 0});
  }

  Dynamics& dynamics() { return dynamics_; }

  /// The shape must outlive the world.
  btRigidBody& add(btCollisionShape& shape, Vec3 position, double mass, double friction) {
    btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, &shape);
    shape.calculateLocalInertia(mass, info.m_localInertia);
    info.m_startWorldTransform.setOrigin(toBullet(position));
    info.m_friction = bulletFriction(friction);
    btRigidBody& body = bodies_.emplace_back(info);
    dynamics_.addRigidBody(&body);
    return body;
  }

  void addSlab(Vec3 center, Vec3 halfExtents, double friction) {
    add(slabs_.emplace_back(toBullet(halfExtents)), center, 0, friction);
  }

  void step(double dt) { dynamics_.stepSimulation(dt, 0); }

 private:
  /// Pools that hold every pair, so that none goes to the heap.
  static btDefaultCollisionConstructionInfo poolsFor(std::size_t bodies) {
    constexpr int kPairsPerBody = 16;
    btDefaultCollisionConstructionInfo pools;
    pools.m_defaultMaxPersistentManifoldPoolSize = pools.m_defaultMaxCollisionAlgorithmPoolSize =
        kPairsPerBody * static_cast<int>(bodies);
    return pools;
  }

  std::deque<btBoxShape> slabs_;
  std::deque<btRigidBody> bodies_;
  Configuration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadPhase_;
  btSequentialImpulseConstraintSolver solver_;
  Dynamics dynamics_{&dispatcher_, &broadPhase_, &solver_, &configuration_};
};

}  // namespace fieldstep::bench
