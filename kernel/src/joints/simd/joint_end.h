#pragma once

// A lane is a joint. The brackets are part of the result.

#include "kernel/src/contacts/simd/solid_sides.h"
#include "kernel/src/joints/joint_job.h"
#include "kernel/src/motion/simd/rotors.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Where one side holds its joints.
class JointEnd {
 public:
  FIELDSTEP_INLINE JointEnd(const SolidLines& lines, const std::uint32_t* side,
                            const JointShapes::Frame& own, BatchLanes in)
      : motion(MovingSide::ofMotions(lines, side)), axes(lines, side), perSecond_(1 / lines.h) {
    const Real4 rotation = load4(&lines.turnings->rotation.x, side);
    assign(arm, rotate(rotation, in(own.arm)));
    armLength = length(arm);
    assign(frame, rotation * Real4{in(own.xyz), in(own.w)});
    assign(center, load4(&lines.places->position.x, side).xyz);
    assign(spin_, load4(&lines.startSpins->spin.x, side).xyz);
    assign(velocity, motion.linear.xyz + cross(spin_, arm));
    foreseeTurn(lines, side);
  }

  /// What the curve of its path adds to the mean velocity, in the substep, of the tip of a vector
  /// that the body carries. Without this, a joint would take energy from whatever swings, and
  /// angular momentum from whatever spins.
  FIELDSTEP_INLINE Real3 bendOf(const Real3& vector) const {
    const Real3 side = cross(turn_.xyz, vector);
    return (side * turn_.w + cross(turn_.xyz, side)) * (perSecond_ + perSecond_) -
           cross(spin_, vector);
  }

  MovingSide motion;
  RimAxes axes;
  Real3 arm;
  Real armLength;
  Real4 frame;
  Real3 center;
  Real3 velocity;

 private:
  /// As the step would turn it, were it free.
  FIELDSTEP_INLINE void foreseeTurn(const SolidLines& lines, const std::uint32_t* side) {
    const Real one(1.0);
    const Real4 principal = load4(&lines.rims->axes.x, side);
    const Real3 scale = load4(&lines.rims->scale.x, side).xyz;
    const Real3 inverses = byComponent(scale, scale);
    const Attitude start{{zero3(), one}, unrotate(principal, spin_)};
    GeneralRotor rotor;
    rotor.frame.hasOwnAxes = false;
    rotor.start(start, {one / inverses.x, one / inverses.y, one / inverses.z}, inverses);
    GeneralRotor::coast(Real(lines.h), [&](auto stage) { stage(rotor); });
    const Real4 turn = rotor.rotationFrom(start);
    assign(turn_, {rotate(principal, turn.xyz), turn.w});
  }

  Real perSecond_;
  Real3 spin_;
  Real4 turn_;
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
