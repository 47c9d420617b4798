#pragma once

#include "kernel/src/soft/guest_part.h"
#include "kernel/src/soft/soft_nodes.h"

namespace fieldstep::detail {

/// A dynamic body that soft bodies touch or are attached to, or that bears such a body, and so
/// takes their cycles with them. The contact solver has it afterward, as it has any other.
class SoftGuest {
 public:
  /// Something that bore the ball as the step began. It does so through the cycles too, or the ball
  /// would sink away from the soft body until the contact solver caught it.
  struct Support {
    Vec3 normal;
    double impulse = 0;  ///< Over the substep.
  };

  SoftGuest(const BodyArena& bodies, std::uint32_t ownRow, bool isHeld);

  /// Before the fused step.
  void noteStart(const BodyArena& bodies);
  /// After it, for each attempt.
  void load(const BodyArena& bodies, double h);
  /// The free motion of a cycle.
  void advance(double h, double kickShare);
  void restOnSupports(double h);
  /// From a Bearing. It is taken back at the end.
  void bear(Vec3 impulse, Vec3 gainOfSpin, double h) {
    node().strike(0, impulse, h);
    spin += gainOfSpin;
    borneImpulse_ += impulse;
    borneSpin_ += gainOfSpin;
    isBorne_ = true;
  }
  /// Returns the square of the force that has acted on it in the cycle, over its mass.
  double endCycle(double h);
  /// If nothing has acted on it, it keeps the bits of the fused step.
  void store(BodyArena& bodies, double h);

  SoftNodes node() { return {numbers_, 0, 1}; }
  Vec3 spinGain(Vec3 angularImpulse) const;
  void twist(Vec3 angularImpulse) {
    spin += spinGain(angularImpulse);
    isDisturbed_ = true;
  }

  std::uint32_t row;
  bool isAttached;
  bool isSolid;
  double radius;              ///< 0 unless it is a ball.
  double rimInverseMass = 0;  ///< As in a Motion.
  std::span<Support> supports;
  /// Of a solid that soft bodies may touch, as they stand at the start of the cycle.
  std::span<GuestPart> parts;
  Vec3 spin;
  Vec3 nudge;     ///< rad by which undoing overlaps has turned it in this cycle
  Vec3 lastTurn;  ///< rad, in the cycle before. It is zero in a substep's first.
  Quat turned;    ///< Since the substep began.

  /// Whether it loads the soft bodies in this attempt.
  bool isDisturbed() const { return isDisturbed_; }
  /// Whether a bearing has acted on it in this attempt.
  bool isBorne() const { return isBorne_; }
  const Vec3& startVelocity() const { return startVelocity_; }

 private:
  void placeParts();
  void storeTurn(RigidArena& rigid, std::size_t at, double h) const;

  double numbers_[kNodePlanes]{};
  Mat3 inverseInertia_{};
  Quat startRotation_;
  Vec3 startPosition_;
  Vec3 startVelocity_;
  Vec3 freeVelocity_;  // In this cycle.
  Vec3 borneImpulse_;
  Vec3 borneSpin_;
  bool isDisturbed_ = false;
  bool isBorne_ = false;
};

}  // namespace fieldstep::detail
