// The pile in Bullet.

#include "bench/peers/bullet_world.h"
#include "bench/pile_scene.h"

namespace fieldstep::bench {
namespace {

class BulletPile final : public PileEngine {
 public:
  explicit BulletPile(const PileScene& scene) : world_(scene.start.size(), PileScene::kGravityY) {
    for (const Vec3 position : scene.start) {
      btRigidBody& body = world_.add(ball_, position, 1, PileScene::kFriction);
      body.setActivationState(DISABLE_DEACTIVATION);
      body.setFlags(0);  // Spares a sphere the gyroscopic term, which is zero for it.
      spheres_.push_back(&body);
    }
    for (const auto& [center, halfExtents] : scene.slabs) {
      world_.addSlab(center, halfExtents, PileScene::kFriction);
    }
  }

  void step() override { world_.step(PileScene::kDt); }

  Vec3 position(std::size_t sphere) const override {
    return fromBullet(spheres_[sphere]->getCenterOfMassPosition());
  }

 private:
  btSphereShape ball_{PileScene::kRadius};
  BulletWorld<btDiscreteDynamicsWorld, btDefaultCollisionConfiguration> world_;
  std::vector<const btRigidBody*> spheres_;
};

}  // namespace

std::unique_ptr<PileEngine> makeBulletPile(const PileScene& scene) {
  return std::make_unique<BulletPile>(scene);
}

}  // namespace fieldstep::bench
