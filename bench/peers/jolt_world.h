#pragma once

// A Jolt world, in binary32: static bodies in a broad-phase layer of their own, bodies added in one
// batch, the broad phase optimised, and all memory set aside beforehand.

#include <Jolt/Jolt.h>
// Jolt's other headers need that one first.

#include <vector>

#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/Ragdoll/Ragdoll.h>

#include "fieldstep/rotation.h"

namespace fieldstep::bench {

inline JPH::Vec3 toJolt(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

inline JPH::Quat toJolt(Quat q) {
  return JPH::Quat(JPH::Vec4(toJolt(Vec3{q.x, q.y, q.z}), static_cast<float>(q.w))).Normalized();
}

inline Vec3 fromJolt(JPH::RVec3Arg v) { return {v.GetX(), v.GetY(), v.GetZ()}; }

/// Sets up Jolt's global state, once.
struct JoltLibrary {
  JoltLibrary();
};

class JoltWorld {
 public:
  // Object layers, each with the broad-phase layer of the same number.
  static constexpr JPH::ObjectLayer kStatic = 0;
  static constexpr JPH::ObjectLayer kMoving = 1;

  JoltWorld(std::size_t bodies, double gravityY, std::size_t threads);
  ~JoltWorld();

  /// The body is in the world after `addCreatedBodies`, and lasts as long as the world does.
  const JPH::Body& create(const JPH::BodyCreationSettings& body);
  const JPH::Body& create(const JPH::SoftBodyCreationSettings& body);
  void createStatic(const JPH::Shape* shape, Vec3 position, double friction);
  void addCreatedBodies();
  /// Returns its bones, which are in the world at once.
  std::vector<const JPH::Body*> add(const JPH::RagdollSettings& settings);

  void step(double dt);

 private:
  class Layers final : public JPH::BroadPhaseLayerInterface {
   public:
    JPH::uint GetNumBroadPhaseLayers() const override { return 2; }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override {
      return JPH::BroadPhaseLayer(static_cast<JPH::BroadPhaseLayer::Type>(layer));
    }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
    const char* GetBroadPhaseLayerName(JPH::BroadPhaseLayer) const override { return "bench"; }
#endif
  };

  const JPH::Body& remember(const JPH::Body* body);

  JoltLibrary library_;  // Before any member that allocates.
  JPH::TempAllocatorImpl scratch_;
  JPH::JobSystemThreadPool jobs_;
  Layers layers_;
  // Only moving bodies look for pairs, and they meet everything.
  JPH::ObjectVsBroadPhaseLayerFilter everyLayer_;
  JPH::ObjectLayerPairFilter everyPair_;
  JPH::PhysicsSystem system_;
  std::vector<JPH::BodyID> created_;
  std::vector<JPH::Ref<JPH::Ragdoll>> ragdolls_;
};

}  // namespace fieldstep::bench
