// Soft bodies in Jolt, which is XPBD too. What it calls iterations are substeps. Its soft bodies do
// not look for each other.

#include "bench/peers/jolt_world.h"
// Jolt's headers need that one first.

#include <algorithm>

#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>

#include "bench/soft_scene.h"

namespace fieldstep::bench {
namespace {

/// Jolt calls them long-range attachments.
void addTethers(const SoftScene& scene, JPH::SoftBodySharedSettings& shared) {
  const Vec3View points = scene.shape.points();
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    const std::uint32_t nearest = std::ranges::min(scene.pins, {}, [&](std::uint32_t pin) {
      return dot(points[pin] - points[i], points[pin] - points[i]);
    });
    if (nearest != i) shared.mLRAConstraints.emplace_back(nearest, i, 0.0f);
  }
  shared.CalculateLRALengths();
}

JPH::Ref<JPH::SoftBodySharedSettings> sharedSettings(const SoftScene& scene) {
  const SoftShape& shape = scene.shape;
  JPH::Ref<JPH::SoftBodySharedSettings> shared = new JPH::SoftBodySharedSettings;
  for (const Vec3 point : shape.points()) {
    JPH::SoftBodySharedSettings::Vertex& vertex = shared->mVertices.emplace_back();
    toJolt(point).StoreFloat3(&vertex.mPosition);
    vertex.mInvMass = static_cast<float>(1 / scene.particleMass);
  }
  for (const std::uint32_t pin : scene.pins) shared->mVertices[pin].mInvMass = 0;

  for (const auto& [a, b] : shape.links()) {
    shared->mEdgeConstraints.emplace_back(a, b, static_cast<float>(shape.properties().compliance));
  }
  shared->CalculateEdgeLengths();

  // Jolt constrains six times the volume, which it takes to be positive.
  const auto volumeCompliance = static_cast<float>(36 * shape.properties().volumeCompliance);
  for (Tetrahedron corners : shape.tetrahedra()) {
    if (signedVolume(corners, shape.points()) < 0) std::swap(corners[0], corners[1]);
    shared->mVolumeConstraints.emplace_back(corners[0], corners[1], corners[2], corners[3],
                                            volumeCompliance);
  }
  shared->CalculateVolumeConstraintVolumes();

  if (scene.tethers) addTethers(scene, *shared);
  shared->Optimize();
  return shared;
}

class JoltSoft final : public SoftEngine {
 public:
  JoltSoft(const SoftScene& scene, std::size_t threads)
      : world_(scene.origins.size() + 1, SoftScene::kGravityY, threads) {
    JPH::SoftBodyCreationSettings body(sharedSettings(scene), JPH::RVec3::sZero(),
                                       JPH::Quat::sIdentity(), JoltWorld::kMoving);
    body.mNumIterations = static_cast<JPH::uint32>(scene.substeps);
    body.mLinearDamping = 0;
    body.mFriction = SoftScene::kFriction;
    body.mVertexRadius = static_cast<float>(scene.radius);
    body.mUpdatePosition = scene.pins.empty();
    body.mAllowSleeping = false;
    for (const Vec3 origin : scene.origins) {
      body.mPosition = JPH::RVec3(toJolt(origin));
      copies_.push_back(&world_.create(body));
    }
    if (scene.groundReach > 0) {
      world_.createStatic(new JPH::PlaneShape(JPH::Plane(JPH::Vec3::sAxisY(), 0), nullptr,
                                              static_cast<float>(scene.groundReach)),
                          {}, SoftScene::kFriction);
    }
    world_.addCreatedBodies();
  }

  void step() override { world_.step(SoftScene::kDt); }

  Vec3 position(std::size_t copy, std::size_t particle) const override {
    const JPH::Body& body = *copies_[copy];
    const auto* motion =
        static_cast<const JPH::SoftBodyMotionProperties*>(body.GetMotionProperties());
    return fromJolt(body.GetCenterOfMassTransform() * motion->GetVertices()[particle].mPosition);
  }

 private:
  JoltWorld world_;
  std::vector<const JPH::Body*> copies_;
};

}  // namespace

std::unique_ptr<SoftEngine> makeJoltSoft(const SoftScene& scene, std::size_t threads) {
  return std::make_unique<JoltSoft>(scene, threads);
}

}  // namespace fieldstep::bench
