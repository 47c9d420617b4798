// The pile in Jolt.

#include "bench/peers/jolt_world.h"
// Jolt's headers need that one first.

#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>

#include "bench/pile_scene.h"

namespace fieldstep::bench {
namespace {

class JoltPile final : public PileEngine {
 public:
  JoltPile(const PileScene& scene, std::size_t threads)
      : world_(scene.start.size() + scene.slabs.size(), PileScene::kGravityY, threads) {
    JPH::BodyCreationSettings ball(new JPH::SphereShape(PileScene::kRadius), JPH::RVec3::sZero(),
                                   JPH::Quat::sIdentity(), JPH::EMotionType::Dynamic,
                                   JoltWorld::kMoving);
    ball.mFriction = PileScene::kFriction;
    ball.mLinearDamping = 0;
    ball.mAngularDamping = 0;
    ball.mAllowSleeping = false;
    ball.mOverrideMassProperties = JPH::EOverrideMassProperties::CalculateInertia;
    ball.mMassPropertiesOverride.mMass = 1;
    for (const Vec3 position : scene.start) {
      ball.mPosition = JPH::RVec3(toJolt(position));
      spheres_.push_back(&world_.create(ball));
    }
    for (const auto& [center, halfExtents] : scene.slabs) {
      world_.createStatic(new JPH::BoxShape(toJolt(halfExtents)), center, PileScene::kFriction);
    }
    world_.addCreatedBodies();
  }

  void step() override { world_.step(PileScene::kDt); }

  Vec3 position(std::size_t sphere) const override {
    return fromJolt(spheres_[sphere]->GetCenterOfMassPosition());
  }

 private:
  JoltWorld world_;
  std::vector<const JPH::Body*> spheres_;
};

}  // namespace

std::unique_ptr<PileEngine> makeJoltPile(const PileScene& scene, std::size_t threads) {
  return std::make_unique<JoltPile>(scene, threads);
}

}  // namespace fieldstep::bench
