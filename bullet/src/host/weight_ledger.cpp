#include "bullet/src/host/weight_ledger.h"

#include <algorithm>

namespace fieldstep::detail {
namespace {

/// Stores the index of the body's note, counted from 1, in its torque's unused component.
void markPlace(btRigidBody& body, std::size_t place) {
  const_cast<btVector3&>(body.getTotalTorque()).setW(static_cast<btScalar>(place));
}

enum class SubstepOfCall { First, Later, Unknown };

/// What Bullet has put into the force of a body that has no note, on the world's behalf.
Vec3 weightHeldBy(const btRigidBody& body, SubstepOfCall substep) {
  if (!body.isActive() || (body.getFlags() & BT_DISABLE_WORLD_GRAVITY) != 0) return {};
  const btVector3 weight = body.getGravity() * body.getMass();
  const btVector3& force = body.getTotalForce();
  bool isHeld = substep == SubstepOfCall::First || !force.isZero();
  if (substep == SubstepOfCall::Later) {
    // A body added in mid-step has no weight. But the notes may be stale, from bodies that were out
    // of the world when Bullet cleared forces, so test whether the force holds the weight.
    const btVector3 felt = weight * body.getLinearFactor();
    isHeld = 2 * force.dot(felt) > felt.length2();
  }
  return isHeld ? fromBullet(weight) : Vec3{};
}

}  // namespace

WeightLedger::Note* WeightLedger::noteOf(const btRigidBody& body) {
  const double place = body.getTotalTorque().w();
  if (!(place >= 1 && place <= static_cast<double>(notes_.size()))) return nullptr;
  Note& note = notes_[static_cast<std::size_t>(place) - 1];
  return note.body == &body ? &note : nullptr;
}

void WeightLedger::open(BulletBodyList bodies, bool keepsNotes) {
  next_.clear();
  next_.reserve(grownCapacity(next_.capacity(), bodies.size()));
  notes_.reserve(next_.capacity());

  const bool anyNoted = std::any_of(bodies.begin(), bodies.end(),
                                    [&](const btRigidBody* body) { return noteOf(*body); });
  SubstepOfCall substep = missedLastSubstep_ ? SubstepOfCall::Unknown : SubstepOfCall::First;
  if (anyNoted) substep = SubstepOfCall::Later;
  for (std::size_t at = 0; at < bodies.size() && (anyNoted || keepsNotes); ++at) {
    btRigidBody& body = *bodies[at];
    if (!isDynamic(body)) continue;
    const Note* note = noteOf(body);
    next_.push_back(note != nullptr ? *note : Note{&body, weightHeldBy(body, substep), {}});
    markPlace(body, next_.size());
  }
  notes_.swap(next_);
  missedLastSubstep_ = notes_.empty();
}

void WeightLedger::setPull(btRigidBody& body, Vec3 pull, bool replacesWorld) {
  Note* note = noteOf(body);
  if (note == nullptr) return;
  const Vec3 added = replacesWorld ? pull - note->weight : pull;
  body.applyCentralForce(toBullet(added - note->added));
  note->added = added;
}

}  // namespace fieldstep::detail
