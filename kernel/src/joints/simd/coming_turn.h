#pragma once

// A lane is a joint. The brackets are part of the result.

#include "kernel/src/contacts/simd/solid_sides.h"
#include "kernel/src/motion/simd/rotors.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// How the step will turn one side in this substep, as far as the solver yet knows its spin.
class ComingTurn {
 public:
  /// Where `isDoubtful`, the spin is that with which the substep began.
  FIELDSTEP_INLINE ComingTurn(const SolidLines& lines, const std::uint32_t* side, Mask isDoubtful)
      : perSecond_(1 / lines.h) {
    const Real one(1.0);
    const Real4 principal = load4(&lines.rims->axes.x, side);
    const Real3 scale = load4(&lines.rims->scale.x, side).xyz;
    const Real3 before = unrotate(principal, load4(&lines.startSpins->spin.x, side).xyz);
    const Real3 gain = byComponent(load4(&lines.motions->rimVelocity.x, side).xyz, scale) - before;
    const Real doubt = dot(gain, gain) * Real(lines.h * lines.h / (kMostTrusted * kMostTrusted));
    const Attitude start{{zero3(), one},
                         before + zeroWhere(isDoubtful, gain * (one / (one + doubt)))};

    const Real3 inverses = byComponent(scale, scale);
    GeneralRotor rotor;
    rotor.frame.hasOwnAxes = false;
    rotor.start(start, {one / inverses.x, one / inverses.y, one / inverses.z}, inverses);
    GeneralRotor::coast(Real(lines.h), [&](auto stage) { stage(rotor); });
    const Real4 turn = rotor.rotationFrom(start);
    assign(turn_, {rotate(principal, turn.xyz), turn.w});
    assign(spin_, rotate(principal, start.spin));
  }

  /// What the curve of its path adds to the mean velocity of the tip of a vector that the body
  /// carries.
  FIELDSTEP_INLINE Real3 bendOf(const Real3& vector) const {
    const Real3 side = cross(turn_.xyz, vector);
    return (side * turn_.w + cross(turn_.xyz, side)) * (perSecond_ + perSecond_) -
           cross(spin_, vector);
  }

 private:
  /// rad in a substep. A greater gain most likely comes from a warm start after a blow.
  static constexpr double kMostTrusted = 0.1;

  Real perSecond_;
  Real3 spin_;
  Real4 turn_;
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
