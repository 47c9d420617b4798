#pragma once

// How one vector of bodies turns. The brackets are part of the result.
//
// A rotor takes a step as kicks by the torque, damping, and coasts that are free of both.

#include "layouts/src/simd/real4.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

struct Attitude {
  Real4 rotation;
  Real3 spin;  ///< About the world's axes.
};

/// Bodies with the same moment about every axis, which have no gyroscopic term.
struct RoundRotor {
  Attitude state;
  Real3 gain;  ///< Spin per kick.

  FIELDSTEP_INLINE void kick() { state.spin += gain; }
  FIELDSTEP_INLINE void damp(Real retained) { assign(state.spin, state.spin * retained); }
  FIELDSTEP_INLINE void coast(Real seconds) {
    assign(state.rotation, turnOf(state.spin, seconds) * state.rotation);
  }
};

/// Any body. It works along the principal axes, renamed so that Y has the middle moment.
///
/// Euler's equation, I w' = (I w) x w, still holds with that moment subtracted from the I in
/// brackets. The right side is then two terms, about X and about Z. Each alone carries the spin
/// round an ellipse of constant energy, and the implicit midpoint rule follows that exactly. So
/// energy is kept for any spin and step, and taking the terms as X, Z, X is second order and
/// reversible, which keeps the momentum from drifting.
class GeneralRotor {
 public:
  FIELDSTEP_INLINE GeneralRotor(const Attitude& start, const Real4& axes, const Real3& moments,
                                const Real3& inverseMoments)
      : start_(start.rotation),
        axes_(axes),
        xIsMiddle_(isBetween(moments.x, moments.y, moments.z)),
        zIsMiddle_(isBetween(moments.z, moments.x, moments.y)),
        inverse_(renamed(inverseMoments)),
        spin_(fromWorld(start.spin)) {
    const Real3 sorted = renamed(moments);
    excessX_ = sorted.x - sorted.y;
    excessZ_ = sorted.z - sorted.y;
  }

  /// A torque that is fixed in the world, times the seconds of a kick.
  FIELDSTEP_INLINE void setKick(const Real3& impulse) {
    assign(impulse_, fromWorld(impulse));
    kicks_ = true;
  }

  FIELDSTEP_INLINE void kick() {
    if (kicks_) spin_ += byComponent(unrotate(turned_, impulse_), inverse_);
  }

  FIELDSTEP_INLINE void damp(Real retained) { assign(spin_, spin_ * retained); }

  FIELDSTEP_INLINE void coast(Real seconds) {
    const Real3 before{spin_.x, spin_.y, spin_.z};
    const Real aboutX = (seconds * Real(0.25)) * excessX_;
    const Real aboutZ = (seconds * Real(0.5)) * excessZ_;
    precess(aboutX * spin_.x, spin_.y, inverse_.y, spin_.z, inverse_.z);
    precess(aboutZ * spin_.z, spin_.x, inverse_.x, spin_.y, inverse_.y);
    precess(aboutX * spin_.x, spin_.y, inverse_.y, spin_.z, inverse_.z);
    assign(turned_, turned_ * turnOf((before + spin_) * Real(0.5), seconds));
  }

  FIELDSTEP_INLINE Attitude finish() const {
    const Real4 rotation = renormalized(start_ * Real4{toBody(turned_.xyz), turned_.w});
    return {rotation, rotate(rotation, toBody(spin_))};
  }

 private:
  FIELDSTEP_INLINE static Mask isBetween(Real value, Real a, Real b) {
    return either(both(a <= value, value <= b), both(b <= value, value <= a));
  }

  /// One term's effect on the two other axes, which follow its own in cyclic order. `impulse` is
  /// the term's momentum times half of the time.
  FIELDSTEP_INLINE static void precess(Real impulse, Real& first, Real inverseFirst, Real& second,
                                       Real inverseSecond) {
    const Real a = impulse * inverseFirst;
    const Real b = impulse * inverseSecond;
    const Real middle = (first - a * second) / (Real(1.0) + a * b);
    const Real halfGain = b * middle;
    first = (middle + middle) - first;
    second = second + (halfGain + halfGain);
  }

  // Cyclic shifts, which keep the frame right-handed, and zeros exact.
  FIELDSTEP_INLINE Real3 renamed(const Real3& v) const {
    return choose(xIsMiddle_, Real3{v.z, v.x, v.y}, choose(zIsMiddle_, Real3{v.y, v.z, v.x}, v));
  }
  FIELDSTEP_INLINE Real3 restored(const Real3& v) const {
    return choose(xIsMiddle_, Real3{v.y, v.z, v.x}, choose(zIsMiddle_, Real3{v.z, v.x, v.y}, v));
  }

  FIELDSTEP_INLINE Real3 fromWorld(const Real3& v) const {
    return renamed(unrotate(axes_, unrotate(start_, v)));
  }
  FIELDSTEP_INLINE Real3 toBody(const Real3& v) const { return rotate(axes_, restored(v)); }

  Real4 start_;
  Real4 axes_;
  Mask xIsMiddle_;
  Mask zIsMiddle_;
  Real3 inverse_;
  Real3 spin_;
  Real excessX_;
  Real excessZ_;
  Real4 turned_{zero3(), Real(1.0)};  // Since the start.
  Real3 impulse_ = zero3();           // In the frame of the start.
  bool kicks_ = false;
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
