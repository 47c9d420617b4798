#include "bench/peers/jolt_world.h"

#include <mutex>
#include <stdexcept>

#include <Jolt/Core/Factory.h>
#include <Jolt/RegisterTypes.h>

namespace fieldstep::bench {
namespace {

constexpr JPH::uint kPairsPerBody = 16;
constexpr std::size_t kScratchBytesPerPair = 1024;
constexpr std::size_t kFixedScratchBytes = 1 << 20;

}  // namespace

JoltLibrary::JoltLibrary() {
  static std::once_flag once;
  std::call_once(once, [] {
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
  });
}

JoltWorld::JoltWorld(std::size_t bodies, double gravityY, std::size_t threads)
    : scratch_(kFixedScratchBytes + bodies * kPairsPerBody * kScratchBytesPerPair),
      // The thread that waits for the workers takes jobs too.
      jobs_(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, static_cast<int>(threads) - 1) {
  const auto pairs = static_cast<JPH::uint>(bodies) * kPairsPerBody;
  system_.Init(static_cast<JPH::uint>(bodies), 0, pairs, pairs / 2, layers_, everyLayer_,
               everyPair_);
  system_.SetGravity(toJolt(Vec3{0, gravityY, 0}));
}

JoltWorld::~JoltWorld() {
  for (const JPH::Ref<JPH::Ragdoll>& ragdoll : ragdolls_) ragdoll->RemoveFromPhysicsSystem();
}

const JPH::Body& JoltWorld::create(const JPH::BodyCreationSettings& body) {
  return remember(system_.GetBodyInterfaceNoLock().CreateBody(body));
}

const JPH::Body& JoltWorld::create(const JPH::SoftBodyCreationSettings& body) {
  return remember(system_.GetBodyInterfaceNoLock().CreateSoftBody(body));
}

void JoltWorld::createStatic(const JPH::Shape* shape, Vec3 position, double friction) {
  JPH::BodyCreationSettings body(shape, JPH::RVec3(toJolt(position)), JPH::Quat::sIdentity(),
                                 JPH::EMotionType::Static, kStatic);
  body.mFriction = static_cast<float>(friction);
  create(body);
}

const JPH::Body& JoltWorld::remember(const JPH::Body* body) {
  created_.push_back(body->GetID());
  return *body;
}

void JoltWorld::addCreatedBodies() {
  JPH::BodyInterface& bodies = system_.GetBodyInterfaceNoLock();
  const int count = static_cast<int>(created_.size());
  const JPH::BodyInterface::AddState prepared = bodies.AddBodiesPrepare(created_.data(), count);
  bodies.AddBodiesFinalize(created_.data(), count, prepared, JPH::EActivation::Activate);
  created_.clear();
  system_.OptimizeBroadPhase();
}

std::vector<const JPH::Body*> JoltWorld::add(const JPH::RagdollSettings& settings) {
  const auto group = static_cast<JPH::CollisionGroup::GroupID>(ragdolls_.size());
  JPH::Ragdoll& ragdoll = *ragdolls_.emplace_back(settings.CreateRagdoll(group, 0, &system_));
  ragdoll.AddToPhysicsSystem(JPH::EActivation::Activate);
  std::vector<const JPH::Body*> bones;
  bones.reserve(ragdoll.GetBodyCount());
  for (const JPH::BodyID id : ragdoll.GetBodyIDs()) {
    bones.push_back(system_.GetBodyLockInterfaceNoLock().TryGetBody(id));
  }
  return bones;
}

void JoltWorld::step(double dt) {
  if (system_.Update(static_cast<float>(dt), 1, &scratch_, &jobs_) !=
      JPH::EPhysicsUpdateError::None) {
    throw std::runtime_error("Jolt dropped contacts: raise kPairsPerBody");
  }
}

}  // namespace fieldstep::bench
