// The pile in Jolt, in binary32: static bodies in a broad-phase layer of their own, bodies added
// in one batch, the broad phase optimised, and all memory set aside beforehand.

#include <Jolt/Jolt.h>
// Jolt's other headers need that one first.

#include <stdexcept>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "bench/pile_scene.h"

namespace fieldstep::bench {
namespace {

// Object layers, each with the broad-phase layer of the same number.
constexpr JPH::ObjectLayer kStatic = 0;
constexpr JPH::ObjectLayer kMoving = 1;

constexpr JPH::uint kPairsPerBody = 16;
constexpr std::size_t kScratchBytesPerPair = 1024;

class Layers final : public JPH::BroadPhaseLayerInterface {
 public:
  JPH::uint GetNumBroadPhaseLayers() const override { return 2; }
  JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override {
    return JPH::BroadPhaseLayer(static_cast<JPH::BroadPhaseLayer::Type>(layer));
  }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
  const char* GetBroadPhaseLayerName(JPH::BroadPhaseLayer) const override { return "pile"; }
#endif
};

/// Jolt's global state, which must outlive its worlds.
struct Library {
  Library() {
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
  }
};

JPH::Vec3 toJolt(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

class JoltPile final : public PileEngine {
 public:
  JoltPile(const PileScene& scene, std::size_t threads)
      : scratch_(scene.start.size() * kPairsPerBody * kScratchBytesPerPair),
        // The thread that waits for the workers takes jobs too.
        jobs_(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, static_cast<int>(threads) - 1) {
    const auto pairs = static_cast<JPH::uint>(scene.start.size()) * kPairsPerBody;
    system_.Init(static_cast<JPH::uint>(scene.start.size() + scene.slabs.size()), 0, pairs,
                 pairs / 2, layers_, everyLayer_, everyPair_);
    system_.SetGravity(toJolt({0, PileScene::kGravityY, 0}));

    const JPH::Ref<JPH::Shape> ball = new JPH::SphereShape(PileScene::kRadius);
    for (const Vec3 position : scene.start) create(ball, position, JPH::EMotionType::Dynamic);
    for (const auto& [center, halfExtents] : scene.slabs) {
      create(new JPH::BoxShape(toJolt(halfExtents)), center, JPH::EMotionType::Static);
    }

    JPH::BodyInterface& bodies = system_.GetBodyInterfaceNoLock();
    std::vector<JPH::BodyID> batch = ids_;  // Jolt shuffles it.
    const int count = static_cast<int>(batch.size());
    const JPH::BodyInterface::AddState prepared = bodies.AddBodiesPrepare(batch.data(), count);
    bodies.AddBodiesFinalize(batch.data(), count, prepared, JPH::EActivation::Activate);
    system_.OptimizeBroadPhase();
  }

  void step() override {
    if (system_.Update(static_cast<float>(PileScene::kDt), 1, &scratch_, &jobs_) !=
        JPH::EPhysicsUpdateError::None) {
      throw std::runtime_error("Jolt dropped contacts: raise kPairsPerBody");
    }
  }

  Vec3 position(std::size_t sphere) const override {
    const JPH::RVec3 p = system_.GetBodyInterfaceNoLock().GetCenterOfMassPosition(ids_[sphere]);
    return {p.GetX(), p.GetY(), p.GetZ()};
  }

 private:
  void create(const JPH::Shape* shape, Vec3 position, JPH::EMotionType type) {
    JPH::BodyCreationSettings body(shape, JPH::RVec3(toJolt(position)), JPH::Quat::sIdentity(),
                                   type, type == JPH::EMotionType::Static ? kStatic : kMoving);
    body.mFriction = PileScene::kFriction;
    body.mLinearDamping = 0;
    body.mAngularDamping = 0;
    body.mAllowSleeping = false;
    body.mOverrideMassProperties = JPH::EOverrideMassProperties::CalculateInertia;
    body.mMassPropertiesOverride.mMass = 1;
    ids_.push_back(system_.GetBodyInterfaceNoLock().CreateBody(body)->GetID());
  }

  JPH::TempAllocatorImpl scratch_;
  JPH::JobSystemThreadPool jobs_;
  Layers layers_;
  // Only moving bodies look for pairs, and they meet everything.
  JPH::ObjectVsBroadPhaseLayerFilter everyLayer_;
  JPH::ObjectLayerPairFilter everyPair_;
  JPH::PhysicsSystem system_;
  std::vector<JPH::BodyID> ids_;
};

}  // namespace

std::unique_ptr<PileEngine> makeJoltPile(const PileScene& scene, std::size_t threads) {
  static const Library library;
  return std::make_unique<JoltPile>(scene, threads);
}

}  // namespace fieldstep::bench
