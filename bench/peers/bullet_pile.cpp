// The pile in Bullet, in binary64. It takes one thread: Debian builds it without BT_THREADSAFE.

#include <cmath>
#include <deque>

#include <btBulletDynamicsCommon.h>

#include "bench/pile_scene.h"

namespace fieldstep::bench {
namespace {

btVector3 toBullet(Vec3 v) { return {v.x, v.y, v.z}; }

/// Pools that hold every pair, so that none goes to the heap.
btDefaultCollisionConstructionInfo poolsFor(const PileScene& scene) {
  constexpr int kPairsPerBody = 16;
  btDefaultCollisionConstructionInfo pools;
  pools.m_defaultMaxPersistentManifoldPoolSize = pools.m_defaultMaxCollisionAlgorithmPoolSize =
      kPairsPerBody * static_cast<int>(scene.start.size());
  return pools;
}

class BulletPile final : public PileEngine {
 public:
  explicit BulletPile(const PileScene& scene) : configuration_(poolsFor(scene)) {
    world_.setGravity({0, PileScene::kGravityY, 0});
    for (const Vec3 position : scene.start) {
      btRigidBody& body = add(ball_, position, 1);
      body.setActivationState(DISABLE_DEACTIVATION);
      body.setFlags(0);  // Spares a sphere the gyroscopic term, which is zero for it.
    }
    for (const auto& [center, halfExtents] : scene.slabs) {
      add(slabs_.emplace_back(toBullet(halfExtents)), center, 0);
    }
  }

  void step() override { world_.stepSimulation(PileScene::kDt, 0); }

  Vec3 position(std::size_t sphere) const override {
    const btVector3& p = bodies_[sphere].getCenterOfMassPosition();
    return {p.x(), p.y(), p.z()};
  }

 private:
  btRigidBody& add(btCollisionShape& shape, Vec3 position, double mass) {
    btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, &shape);
    shape.calculateLocalInertia(mass, info.m_localInertia);
    info.m_startWorldTransform.setOrigin(toBullet(position));
    info.m_friction = std::sqrt(PileScene::kFriction);  // Bullet multiplies the two.
    btRigidBody& body = bodies_.emplace_back(info);
    world_.addRigidBody(&body);
    return body;
  }

  btSphereShape ball_{PileScene::kRadius};
  std::deque<btBoxShape> slabs_;
  std::deque<btRigidBody> bodies_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadPhase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broadPhase_, &solver_, &configuration_};
};

}  // namespace

std::unique_ptr<PileEngine> makeBulletPile(const PileScene& scene) {
  return std::make_unique<BulletPile>(scene);
}

}  // namespace fieldstep::bench
