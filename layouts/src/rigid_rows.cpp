// The part of BodyArena that keeps rigid bodies' two rows linked, and each in its place.

#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

const RigidArena& BodyArena::noRigidBodies() {
  static const RigidArena empty(defaultArenaMemory());
  return empty;
}

RigidArena& BodyArena::makeRigidArena() {
  rigid_ = std::make_unique<RigidArena>(memory());
  return *rigid_;
}

BodyHandle BodyArena::addRigid(BodyDef body, const RigidRow& rigid, const Ball& ball, double time) {
  editRigid().admitOneMore(rigid);
  body.radius = ball.radius;
  makeRoom(1, body, time);
  admitAttributes(body, ball.traits);
  rigidRows_.separate(size(), capacity_);
  changes_.makeRoom(capacity_);

  // Nothing below can fail.
  const BodyHandle handle = handleAt(append(1, body, ball.traits, time));
  makeRigid(rowOf(handle), rigid);
  return handle;
}

void BodyArena::makeRigid(std::size_t row, const RigidRow& rigid) {
  rigidRows_.set(row, static_cast<std::uint32_t>(rigid_->size()));
  rigid_->append(row, rigid);
  setMode(row, rigid.mode.type, rigid.mode.asleep);
}

void BodyArena::setMode(std::size_t row, BodyType type, bool asleep) {
  if (row >= awakeCount_ || type != BodyType::Dynamic || asleep) ++restingRevision_;
  notePlaced(row);
  if (!asleep) restingForces_.set(row, {});
  if (!isRigid(row)) return setAwake(row, !asleep);
  RigidArena& rigid = *rigid_;
  RigidMode& stored = rigid.modes[rigidRows_[row]];
  stored.type = type;
  stored.asleep = asleep;
  stored.hasTarget &= type == BodyType::KinematicPosition;
  rigid.mayHaveUnreportedSleep |= asleep != stored.reportedAsleep;

  const bool awake = stored.isAwakeDynamic();
  const bool moving = awake || stored.isKinematic();
  const auto at = [&]() -> std::size_t { return rigidRows_[row]; };
  if (!awake && at() < rigid.awakeCount) exchangeRigidRows(at(), --rigid.awakeCount);
  if (!moving && at() < rigid.movingCount) exchangeRigidRows(at(), --rigid.movingCount);
  if (moving && at() >= rigid.movingCount) exchangeRigidRows(at(), rigid.movingCount++);
  if (awake && at() >= rigid.awakeCount) exchangeRigidRows(at(), rigid.awakeCount++);
  setAwake(row, awake);
}

void BodyArena::removeRigidRow(BodyHandle body) {
  setMode(rowOf(body), BodyType::Static, false);
  exchangeRigidRows(rigidRows_[rowOf(body)], rigid_->size() - 1);
  rigid_->popBack();
  rigidRows_.set(rowOf(body), kNotRigid);
}

void BodyArena::exchangeRigidRows(std::size_t a, std::size_t b) {
  if (a == b) return;
  rigid_->exchange(a, b);
  swapRows(rigidRows_, rigid_->bodyRows[a], rigid_->bodyRows[b]);
}

}  // namespace fieldstep::detail
