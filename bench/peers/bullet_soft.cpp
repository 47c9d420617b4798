// Soft bodies in Bullet, which is position-based dynamics without compliance. A substep is a step
// of its world, with one pass over the links. Its soft bodies do not collide with each other.

#include <BulletSoftBody/btSoftBodyHelpers.h>
#include <BulletSoftBody/btSoftBodyRigidBodyCollisionConfiguration.h>
#include <BulletSoftBody/btSoftRigidDynamicsWorld.h>

#include "bench/peers/bullet_world.h"
#include "bench/soft_scene.h"

namespace fieldstep::bench {
namespace {

/// The share of a link's error that one pass of XPBD removes, so that both stretch alike.
double linkStiffness(const SoftScene& scene, int freeEnds) {
  const double h = SoftScene::kDt / scene.substeps;
  const double inverseMasses = freeEnds / scene.particleMass;
  return inverseMasses / (inverseMasses + scene.shape.properties().compliance / (h * h));
}

std::unique_ptr<btSoftBody> makeCopy(const SoftScene& scene, Vec3 origin,
                                     btSoftBodyWorldInfo& info) {
  std::vector<btVector3> points;
  for (const Vec3 point : scene.shape.points()) points.push_back(toBullet(origin + point));
  std::vector<btScalar> masses(points.size(), scene.particleMass);
  for (const std::uint32_t pin : scene.pins) masses[pin] = 0;

  auto body = std::make_unique<btSoftBody>(&info, static_cast<int>(points.size()), points.data(),
                                           masses.data());
  btSoftBody::Material* const loose = body->m_materials[0];
  btSoftBody::Material* const pinned = body->appendMaterial();
  loose->m_kLST = linkStiffness(scene, 2);
  pinned->m_kLST = linkStiffness(scene, 1);
  for (const auto& [a, b] : scene.shape.links()) {
    body->appendLink(static_cast<int>(a), static_cast<int>(b),
                     masses[a] == 0 || masses[b] == 0 ? pinned : loose);
  }
  // Rigid links diverge in row order. Shuffling the others would only cost cache misses.
  if (scene.shape.properties().compliance == 0) body->randomizeConstraints();
  btSoftBodyHelpers::ReoptimizeLinkOrder(body.get());
  body->m_cfg.piterations = 1;
  body->m_cfg.kDF = bulletFriction(SoftScene::kFriction);
  body->m_cfg.kKHR = 1;  // The ground is hard.
  // With nothing to touch, a wide margin spares it the upkeep of its tree of particles.
  body->getCollisionShape()->setMargin(scene.groundReach > 0 ? scene.radius : 100);
  body->setActivationState(DISABLE_DEACTIVATION);
  return body;
}

class BulletSoft final : public SoftEngine {
 public:
  explicit BulletSoft(const SoftScene& scene)
      : substeps_(scene.substeps), world_(scene.origins.size(), SoftScene::kGravityY) {
    btSoftBodyWorldInfo& info = world_.dynamics().getWorldInfo();
    info.m_gravity = world_.dynamics().getGravity();
    for (const Vec3 origin : scene.origins) {
      copies_.push_back(makeCopy(scene, origin, info));
      world_.dynamics().addSoftBody(copies_.back().get());
    }
    // Soft bodies meet convex shapes only, and Bullet's plane is not one.
    if (scene.groundReach > 0) {
      world_.addSlab({0, -1, 0}, {scene.groundReach, 1, scene.groundReach}, SoftScene::kFriction);
    }
  }

  void step() override {
    for (int substep = 0; substep < substeps_; ++substep) world_.step(SoftScene::kDt / substeps_);
  }

  Vec3 position(std::size_t copy, std::size_t particle) const override {
    return fromBullet(copies_[copy]->m_nodes[static_cast<int>(particle)].m_x);
  }

 private:
  int substeps_;
  std::vector<std::unique_ptr<btSoftBody>> copies_;  // They must outlive the world.
  BulletWorld<btSoftRigidDynamicsWorld, btSoftBodyRigidBodyCollisionConfiguration> world_;
};

}  // namespace

std::unique_ptr<SoftEngine> makeBulletSoft(const SoftScene& scene) {
  return std::make_unique<BulletSoft>(scene);
}

}  // namespace fieldstep::bench
