// The swirl in Bullet, in binary64 and with its collision detection taken out.

#include <deque>

#include <btBulletDynamicsCommon.h>

#include "bench/peers/bullet_world.h"
#include "bench/peers/swirl_loops.h"
#include "bench/swirl_trial.h"

namespace fieldstep::bench {
namespace {

static_assert(sizeof(btScalar) == sizeof(double));

class WorldWithoutBroadPhase final : public btDiscreteDynamicsWorld {
 public:
  using btDiscreteDynamicsWorld::btDiscreteDynamicsWorld;
  void performDiscreteCollisionDetection() override {}
};

class BulletSwirl final : public SwirlTrial {
 public:
  BulletSwirl(std::size_t bodies, BulletBodies kind) : SwirlTrial(bodies, 1) {
    world_.setGravity({0, kGravityY, 0});
    world_.getSolverInfo().m_splitImpulse = 0;
    const Doubles start = swirlStart(count);
    const Doubles spins = swirlSpins(count);
    const bool boxes = kind == BulletBodies::TumblingBoxes;
    btCollisionShape* shape = boxes ? static_cast<btCollisionShape*>(&box_) : &sphere_;
    btVector3 inertia;
    shape->calculateLocalInertia(1, inertia);
    for (std::size_t i = 0; i < count; ++i) {
      btRigidBody::btRigidBodyConstructionInfo info(1, nullptr, shape, inertia);
      info.m_startWorldTransform.setOrigin({start[3 * i], start[3 * i + 1], start[3 * i + 2]});
      btRigidBody& body = bodies_.emplace_back(info);
      body.setActivationState(DISABLE_DEACTIVATION);
      if (kind != BulletBodies::StillSpheres) {
        body.setAngularVelocity({spins[3 * i], spins[3 * i + 1], spins[3 * i + 2]});
      }
      if (!boxes) body.setFlags(0);  // Spares a sphere the gyroscopic term, which is zero for it.
      world_.addRigidBody(&body, 1, 0);
    }
  }

  double tolerance() const override { return 1e-6; }

 private:
  void call() override {
    Vec3 value;
    for (btRigidBody& body : bodies_) {
      for (const PlainField* field : {drag_.get(), vortex_.get()}) {
        field->sample(fromBullet(body.getCenterOfMassPosition()),
                      fromBullet(body.getLinearVelocity()), 0, value);
        body.applyCentralForce({value.x, value.y, value.z});
      }
    }
    world_.stepSimulation(kDt, 0);
  }

  Vec3 position(std::size_t body) const override {
    return fromBullet(bodies_[body].getCenterOfMassPosition());
  }

  std::unique_ptr<PlainField> drag_ = makePlainField(kSwirlDrag);
  std::unique_ptr<PlainField> vortex_ = makePlainField(kSwirlVortex);
  btSphereShape sphere_{kSphereRadius};
  btBoxShape box_{{kBoxHalfExtents.x, kBoxHalfExtents.y, kBoxHalfExtents.z}};
  std::deque<btRigidBody> bodies_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btNullPairCache noPairs_;
  btDbvtBroadphase broadPhase_{&noPairs_};
  btSequentialImpulseConstraintSolver solver_;
  WorldWithoutBroadPhase world_{&dispatcher_, &broadPhase_, &solver_, &configuration_};
};

}  // namespace

std::unique_ptr<Trial> makeBulletSwirl(std::size_t count, BulletBodies bodies) {
  return std::make_unique<BulletSwirl>(count, bodies);
}

}  // namespace fieldstep::bench
