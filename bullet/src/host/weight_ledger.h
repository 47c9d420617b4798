#pragma once

#include <vector>

#include "bullet/src/host/body_batch.h"

namespace fieldstep::detail {

/// Takes the world's gravity off a body while a field replaces it.
///
/// stepSimulation adds each awake body's weight to its force once, before all its substeps. A body
/// that wakes or is added later has none, and getGravity may since have changed. So the weight is
/// noted at a body's first substep, and the note lasts until Bullet clears the body's forces.
///
/// No callback is told of that. But clearing also zeroes the fourth, unused, number of the body's
/// total torque, which therefore holds the place of its note.
class WeightLedger {
 public:
  /// Whether no weight may have to be given back.
  bool isEmpty() const { return notes_.empty(); }

  /// A substep takes one of these two. Without `keepsNotes`, the ledger empties at the next step.
  void open(BulletBodyList bodies, bool keepsNotes);
  void skip() { missedLastSubstep_ = true; }

  /// After `open`.
  void setReplaced(btRigidBody& body, bool replaced);

 private:
  struct Note {
    const btRigidBody* body;
    Vec3 weight;  // N, before the linear factor.
    bool isTakenOff;
  };

  Note* noteOf(const btRigidBody& body);

  std::vector<Note> notes_;
  std::vector<Note> next_;
  bool missedLastSubstep_ = false;
};

}  // namespace fieldstep::detail
