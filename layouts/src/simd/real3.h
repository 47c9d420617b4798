#pragma once

// A vector per lane. A lane is a body, so no operation here crosses lanes.

#include "fieldstep/vec3.h"
#include "layouts/src/simd/target.h"

#if defined(FIELDSTEP_XSIMD_ARCH)
#include "layouts/src/simd/real_xsimd.h"
#else
#include "layouts/src/simd/real_scalar.h"
#endif

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// In a hot loop, do not declare one `const`: GCC then keeps it on the stack.
struct Real3 {
  Real x;
  Real y;
  Real z;
};

FIELDSTEP_INLINE Real3 spread(const Vec3& v) { return {Real(v.x), Real(v.y), Real(v.z)}; }
FIELDSTEP_INLINE Real3 zero3() { return {Real(0.0), Real(0.0), Real(0.0)}; }

/// `target = value` by components. Compilers copy a whole struct through the stack.
FIELDSTEP_INLINE void assign(Real3& target, const Real3& value) {
  target.x = value.x;
  target.y = value.y;
  target.z = value.z;
}

FIELDSTEP_INLINE Real3 operator+(const Real3& a, const Real3& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
FIELDSTEP_INLINE Real3 operator-(const Real3& a, const Real3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
FIELDSTEP_INLINE Real3 operator*(const Real3& a, Real s) { return {a.x * s, a.y * s, a.z * s}; }
FIELDSTEP_INLINE Real3 operator/(const Real3& a, Real s) { return {a.x / s, a.y / s, a.z / s}; }
FIELDSTEP_INLINE void operator+=(Real3& a, const Real3& b) { assign(a, a + b); }

FIELDSTEP_INLINE Real3 cross(const Real3& a, const Real3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
FIELDSTEP_INLINE Real dot(const Real3& a, const Real3& b) {
  return (a.x * b.x + a.y * b.y) + a.z * b.z;
}
FIELDSTEP_INLINE Real length(const Real3& a) { return squareRoot(dot(a, a)); }
FIELDSTEP_INLINE Real3 byComponent(const Real3& a, const Real3& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
FIELDSTEP_INLINE Real3 choose(Mask mask, const Real3& yes, const Real3& no) {
  return {choose(mask, yes.x, no.x), choose(mask, yes.y, no.y), choose(mask, yes.z, no.z)};
}
FIELDSTEP_INLINE Real3 productUnless(Mask mask, const Real3& a, Real s) {
  return {productUnless(mask, a.x, s), productUnless(mask, a.y, s), productUnless(mask, a.z, s)};
}
FIELDSTEP_INLINE Real3 sumUnless(Mask mask, const Real3& a, const Real3& b) {
  return {sumUnless(mask, a.x, b.x), sumUnless(mask, a.y, b.y), sumUnless(mask, a.z, b.z)};
}
FIELDSTEP_INLINE Real3 magnitudes(const Real3& a) {
  return {magnitude(a.x), magnitude(a.y), magnitude(a.z)};
}
FIELDSTEP_INLINE Mask allAtMost(const Real3& a, const Real3& b) {
  return both(both(a.x <= b.x, a.y <= b.y), a.z <= b.z);
}
FIELDSTEP_INLINE Real3 onlyWhere(Mask mask, const Real3& a) {
  return {onlyWhere(mask, a.x), onlyWhere(mask, a.y), onlyWhere(mask, a.z)};
}
FIELDSTEP_INLINE Real3 zeroWhere(Mask mask, const Real3& a) {
  return {zeroWhere(mask, a.x), zeroWhere(mask, a.y), zeroWhere(mask, a.z)};
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
