#pragma once

// A quaternion per lane.

#include "fieldstep/rotation.h"
#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

struct Real4 {
  Real3 xyz;
  Real w;
};

FIELDSTEP_INLINE Real4 spread(const Quat& q) {
  return {{Real(q.x), Real(q.y), Real(q.z)}, Real(q.w)};
}

FIELDSTEP_INLINE void assign(Real4& target, const Real4& value) {
  assign(target.xyz, value.xyz);
  target.w = value.w;
}

FIELDSTEP_INLINE Real dot(const Real4& a, const Real4& b) { return dot(a.xyz, b.xyz) + a.w * b.w; }

FIELDSTEP_INLINE Real4 operator*(const Real4& q, Real s) { return {q.xyz * s, q.w * s}; }

FIELDSTEP_INLINE Real4 operator*(const Real4& second, const Real4& first) {
  return {(first.xyz * second.w + second.xyz * first.w) + cross(second.xyz, first.xyz),
          second.w * first.w - dot(second.xyz, first.xyz)};
}

FIELDSTEP_INLINE Real3 rotate(const Real4& q, const Real3& v) {
  const Real3 t = cross(q.xyz, v + v);
  return (v + t * q.w) + cross(q.xyz, t);
}

/// By the inverse of `q`.
FIELDSTEP_INLINE Real3 unrotate(const Real4& q, const Real3& v) {
  const Real3 t = cross(q.xyz, v + v);
  return (v - t * q.w) + cross(q.xyz, t);
}

/// A quaternion whose squared length is this close to 1 is left alone, so that a body which does
/// not turn keeps its bits.
inline constexpr double kUnitTolerance = 0x1p-50;

/// Takes out the rounding that products of unit quaternions gather, by one step of Newton's method.
FIELDSTEP_INLINE Real4 renormalized(const Real4& q) {
  const Real excess = dot(q, q) - Real(1.0);
  return q * (Real(1.0) - zeroWhere(magnitude(excess) <= Real(kUnitTolerance), excess) * Real(0.5));
}

/// The rotation that `spin` makes in `seconds`.
///
/// With s the tangent of a quarter of the angle, along the axis, (2s, 1 - s^2) / (1 + s^2) is that
/// rotation, and has length 1 whatever s is. The series for s is good to 2e-9 up to 0.2 rad.
FIELDSTEP_INLINE Real4 rotationOver(const Real3& spin, Real seconds) {
  const Real3 quarter = spin * (seconds * Real(0.25));
  const Real x = dot(quarter, quarter);
  const Real tangentOverAngle = Real(1.0) + x * (Real(1.0 / 3) + x * Real(2.0 / 15));
  const Real scale = Real(2.0) / (Real(1.0) + x * (tangentOverAngle * tangentOverAngle));
  return {quarter * (tangentOverAngle * scale), scale - Real(1.0)};
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
