#pragma once

#include <vector>

#include "bullet/src/host/body_batch.h"

namespace fieldstep::detail {

/// Keeps the fields' gravity in each body's force, in place of the world's where they replace it.
/// As an impulse it would be damped, and would make a resting body bounce.
///
/// stepSimulation adds each awake body's weight to its force once, before all its substeps. A body
/// that wakes or is added later has none, and getGravity may since have changed. So the weight is
/// noted at a body's first substep, and the note lasts until Bullet clears the body's forces.
///
/// No callback reports the clearing. But it also zeroes the unused fourth component of the body's
/// total torque, so the index of the body's note is kept there.
class WeightLedger {
 public:
  /// True if no body's force holds a change that may have to be undone.
  bool isEmpty() const { return notes_.empty(); }

  /// Call `open` or `skip` in each substep. Without `keepsNotes`, the next step empties the ledger.
  void open(BulletBodyList bodies, bool keepsNotes);
  void skip() { missedLastSubstep_ = true; }

  /// After `open`. `pull` is in newtons, and takes the place of the last substep's.
  void setPull(btRigidBody& body, Vec3 pull, bool replacesWorld);

 private:
  struct Note {
    const btRigidBody* body;
    // N, before the linear factor.
    Vec3 weight;
    Vec3 added;
  };

  Note* noteOf(const btRigidBody& body);

  std::vector<Note> notes_;
  std::vector<Note> next_;
  bool missedLastSubstep_ = false;
};

}  // namespace fieldstep::detail
