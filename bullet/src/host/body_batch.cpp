#include "bullet/src/host/body_batch.h"

namespace fieldstep::detail {
namespace {

bool isAmong(BodyBatch::Of which, const btRigidBody& body) {
  if (which == BodyBatch::Of::Awake) return body.isActive();
  const int state = body.getActivationState();
  return state == ISLAND_SLEEPING ||
         (state == WANTS_DEACTIVATION && which == BodyBatch::Of::Resting);
}

void prefetchForGather(const btRigidBody& body) {
  const btVector3& position = body.getCenterOfMassPosition();
  __builtin_prefetch(&position.x());
  __builtin_prefetch(&position.z());
  // Bullet gives no address for the flags and activation state, so use their offset from a member
  // that it does expose. A wrong offset would only cost speed.
  constexpr std::size_t kOffset = sizeof(btVector3) + 2 * sizeof(btScalar) + 4 * sizeof(void*);
  const auto* flags = reinterpret_cast<const char*>(&body.getAnisotropicFriction()) + kOffset;
  __builtin_prefetch(flags);
  __builtin_prefetch(flags + 16);
  __builtin_prefetch(&body.getLinearVelocity());
  __builtin_prefetch(&body.getLinearFactor());  // The inverse mass is just before it.
}

}  // namespace

void BodyBatch::reserve(std::size_t bodies) {
  bodies_.resize(bodies);
  positions_.resize(bodies);
  velocities_.resize(bodies);
  masses_.resize(bodies);
  groups_.reserve(bodies_.capacity());
}

void BodyBatch::gather(BulletBodyList candidates, Of which, const GroupsOfBody& groupsOf) {
  count_ = 0;
  groups_.clear();
  std::size_t count = 0;
  for (std::size_t at = 0; at < candidates.size(); ++at) {
    if (at + kBodiesAhead < candidates.size()) prefetchForGather(*candidates[at + kBodiesAhead]);
    btRigidBody& body = *candidates[at];
    if (!isAmong(which, body) || !isDynamic(body)) continue;
    bodies_[count] = &body;
    positions_[count] = fromBullet(body.getCenterOfMassPosition());
    velocities_[count] = fromBullet(body.getLinearVelocity());
    masses_[count] = 1.0 / body.getInvMass();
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
