#pragma once

#include "kernel/src/soft/soft_nodes.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

/// A dynamic body that soft bodies touch or are attached to, and so takes their cycles with them.
/// The contact solver has it afterward, as it has any other ball.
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
  double radius;
  double rimInverseMass = 0;  ///< As in a Motion.
  std::span<Support> supports;
  Vec3 spin;
  Quat turned;  ///< Since the substep began.

  /// Whether it loads the soft bodies in this attempt.
  bool isDisturbed() const { return isDisturbed_; }
  const Vec3& startVelocity() const { return startVelocity_; }

 private:
  double numbers_[kNodePlanes]{};
  Mat3 inverseInertia_{};
  Vec3 startPosition_;
  Vec3 startVelocity_;
  Vec3 freeVelocity_;  // In this cycle.
  bool isDisturbed_ = false;
};

}  // namespace fieldstep::detail
