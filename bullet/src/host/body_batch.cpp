#include "bullet/src/host/body_batch.h"

namespace fieldstep::detail {
namespace {

bool isAmong(BodyBatch::Of which, const btRigidBody& body) {
  if (which == BodyBatch::Of::Awake) return body.isActive();
  const int state = body.getActivationState();
  return state == ISLAND_SLEEPING ||
         (state == WANTS_DEACTIVATION && which == BodyBatch::Of::Resting);
}

/// Bullet gives no address for its flags. They end the collision object's first six cache lines,
/// 64 bytes after its anisotropic friction.
void prefetchForGather(const btRigidBody& body) {
  const btVector3& position = body.getCenterOfMassPosition();
  __builtin_prefetch(&position.x());
  __builtin_prefetch(&position.z());
  const auto* flags = reinterpret_cast<const char*>(&body.getAnisotropicFriction()) + 80;
  __builtin_prefetch(flags);
  __builtin_prefetch(flags + 16);
  __builtin_prefetch(&body.getLinearVelocity());
  __builtin_prefetch(&body.getLinearFactor());  // The inverse mass is just before it.
}

}  // namespace

void BodyBatch::gather(btDiscreteDynamicsWorld& world, Of which, const GroupsOfBody& groupsOf) {
  const btAlignedObjectArray<btRigidBody*>& all = world.getNonStaticRigidBodies();
  const auto most = static_cast<std::size_t>(all.size());
  count_ = 0;
  groups_.clear();
  if (most == 0) return;
  // Room for all, so that waking and falling asleep never allocate.
  bodies_.resize(most);
  positions_.resize(most);
  velocities_.resize(most);
  masses_.resize(most);
  if (groupsOf) groups_.reserve(bodies_.capacity());

  btRigidBody* const* const bodies = &all[0];
  std::size_t count = 0;
  for (std::size_t at = 0; at < most; ++at) {
    if (at + kBodiesAhead < most) prefetchForGather(*bodies[at + kBodiesAhead]);
    btRigidBody& body = *bodies[at];
    if (!isAmong(which, body) || !isDynamic(body)) continue;
    bodies_[count] = &body;
    positions_[count] = fromBullet(body.getCenterOfMassPosition());
    velocities_[count] = fromBullet(body.getLinearVelocity());
    masses_[count] = 1 / body.getInvMass();
    if (groupsOf) groups_.push_back(groupsOf(body));
    ++count;
  }
  count_ = count;
}

HostBodies BodyBatch::arrays() const {
  return {.count = count_,
          .positions = positions_.data(),
          .velocities = velocities_.data(),
          .masses = masses_.data(),
          .groupMasks = groups()};
}

SampledBody BodyBatch::sampled(std::size_t row) const {
  return {positions_[row], velocities_[row], fromBullet(body(row).getAngularVelocity()),
          masses_[row], groups_.empty() ? kAllGroups : groups_[row]};
}

}  // namespace fieldstep::detail
