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
/// No callback is told of that. But clearing also zeroes the fourth, unused, number of the body's
/// total torque, which therefore holds the place of its note.
class WeightLedger {
 public:
  /// Whether no change of a force may have to be undone.
  bool isEmpty() const { return notes_.empty(); }

  /// A substep takes one of these two. Without `keepsNotes`, the ledger empties at the next step.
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
