#pragma once

// How one vector of bodies rotates. The brackets are part of the result.
//
// A rotor takes a step as kicks by the torque, damping, and coasts that are free of both. Each of
// these is one long chain of dependent operations, so they come in small stages, and the caller
// takes several rotors through one stage before it starts the next.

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
  Real4 increment;

  FIELDSTEP_INLINE void kick() { state.spin += gain; }
  FIELDSTEP_INLINE void damp(Real retained) { assign(state.spin, state.spin * retained); }

  /// `each(stage)` calls `stage(rotor)` for every rotor.
  template <class Each>
  FIELDSTEP_INLINE static void coast(Real seconds, Each each) {
    each([&](RoundRotor& r) { assign(r.increment, rotationOver(r.state.spin, seconds)); });
    each([&](RoundRotor& r) { assign(r.state.rotation, r.increment * r.state.rotation); });
  }
};

/// The principal axes of bodies, renamed by a cyclic shift so that Y has the middle moment. A shift
/// keeps the frame right-handed, and zeros exact.
struct PrincipalFrame {
  Real4 axes;
  Mask xIsMiddle;
  Mask zIsMiddle;
  bool hasOwnAxes;  ///< Otherwise they are the body's own axes, and `axes` is not set.

  FIELDSTEP_INLINE void sortBy(const Real3& moments) {
    const auto isBetween = [](Real value, Real a, Real b) {
      return either(both(a <= value, value <= b), both(b <= value, value <= a));
    };
    xIsMiddle = isBetween(moments.x, moments.y, moments.z);
    zIsMiddle = isBetween(moments.z, moments.x, moments.y);
  }

  FIELDSTEP_INLINE Real3 renamed(const Real3& v) const {
    return choose(xIsMiddle, Real3{v.z, v.x, v.y}, choose(zIsMiddle, Real3{v.y, v.z, v.x}, v));
  }

  FIELDSTEP_INLINE Real3 fromBody(const Real3& v) const {
    return hasOwnAxes ? renamed(unrotate(axes, v)) : renamed(v);
  }

  FIELDSTEP_INLINE Real3 toBody(const Real3& v) const {
    Real3 own = choose(xIsMiddle, Real3{v.y, v.z, v.x}, choose(zIsMiddle, Real3{v.z, v.x, v.y}, v));
    if (hasOwnAxes) assign(own, rotate(axes, own));
    return own;
  }
};

/// Any body. It works in the principal frame.
///
/// Euler's equation, I w' = (I w) x w, still holds with the middle moment subtracted from the I in
/// brackets. The right side is then two terms, about X and about Z. Each alone carries the spin
/// round an ellipse of constant energy, and the implicit midpoint rule keeps it on that. So energy
/// is kept for any spin and step, and taking the terms as X, Z, X is second order and reversible,
/// which keeps the momentum from drifting.
class GeneralRotor {
 public:
  PrincipalFrame frame;  ///< Set its axes before `start`.

  FIELDSTEP_INLINE void start(const Attitude& from, const Real3& moments, const Real3& inverses) {
    frame.sortBy(moments);
    const Real3 sorted = frame.renamed(moments);
    // A term that would trade spin with a locked axis has no ellipse to follow, and is left out.
    excessX_ = zeroWhere(sorted.z == Real(0.0), sorted.x - sorted.y);
    excessZ_ = zeroWhere(sorted.x == Real(0.0), sorted.z - sorted.y);
    assign(inverse_, frame.renamed(inverses));
    assign(spin_, frame.fromBody(unrotate(from.rotation, from.spin)));
    assign(deflected_, {zero3(), Real(1.0)});
  }

  /// `impulse` is a torque that is fixed in the world, times the seconds of a kick.
  FIELDSTEP_INLINE void setKick(const Attitude& from, const Real3& impulse) {
    assign(impulse_, frame.fromBody(unrotate(from.rotation, impulse)));
  }

  FIELDSTEP_INLINE void kick() { spin_ += byComponent(unrotate(deflected_, impulse_), inverse_); }
  FIELDSTEP_INLINE void damp(Real retained) { assign(spin_, spin_ * retained); }

  template <class Each>
  FIELDSTEP_INLINE static void coast(Real seconds, Each each) {
    const Real half = seconds * Real(0.5);
    const Real quarter = seconds * Real(0.25);
    each([&](GeneralRotor& r) {
      assign(r.turn_.xyz, r.spin_);
      r.precessAboutX(quarter);
    });
    each([&](GeneralRotor& r) { r.precessAboutZ(half); });
    each([&](GeneralRotor& r) { r.precessAboutX(quarter); });
    each([&](GeneralRotor& r) { assign(r.turn_, rotationOver(r.turn_.xyz + r.spin_, half)); });
    each([&](GeneralRotor& r) { assign(r.deflected_, r.deflected_ * r.turn_); });
  }

  // The two stages of finishing.
  FIELDSTEP_INLINE Real4 rotationFrom(const Attitude& from) const {
    return renormalized(from.rotation * Real4{frame.toBody(deflected_.xyz), deflected_.w});
  }
  FIELDSTEP_INLINE Real3 spinAt(const Real4& rotation) const {
    return rotate(rotation, frame.toBody(spin_));
  }

 private:
  FIELDSTEP_INLINE void precessAboutX(Real halfSeconds) {
    precess((halfSeconds * excessX_) * spin_.x, spin_.y, inverse_.y, spin_.z, inverse_.z);
  }
  FIELDSTEP_INLINE void precessAboutZ(Real halfSeconds) {
    precess((halfSeconds * excessZ_) * spin_.z, spin_.x, inverse_.x, spin_.y, inverse_.y);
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

  Real3 inverse_;
  Real3 spin_;
  Real excessX_;
  Real excessZ_;
  Real4 deflected_;  // Since the start.
  Real4 turn_;       // Of this coast. Until that is known, the spin with which it began.
  Real3 impulse_;    // In the frame of the start.
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
