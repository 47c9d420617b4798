#pragma once

// What a formula takes, and the forms in which it gives its value. It keeps the factors apart so
// that a loop can put off their product until a square root or a division has arrived.

#include "fields/src/field_op.h"
#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// What a formula is given.
struct Sample {
  Real3 position;
  Real3 velocity;
  double time = 0;
};

struct Scaled {
  Real3 vector;
  Real scale;
};

/// The same, but +0 in the lanes that are `skipped`, whatever the factors hold.
struct Masked {
  Real3 vector;
  Real scale;
  Mask skipped;
};

FIELDSTEP_INLINE Real3 valueOf(const Real3& value) { return {value.x, value.y, value.z}; }
FIELDSTEP_INLINE Real3 valueOf(const Scaled& value) { return value.vector * value.scale; }
FIELDSTEP_INLINE Real3 valueOf(const Masked& value) {
  return productUnless(value.skipped, value.vector, value.scale);
}

FIELDSTEP_INLINE Real scaleOf(const Real3& /*value*/) { return Real(1.0); }
FIELDSTEP_INLINE Real scaleOf(const Scaled& value) { return value.scale; }
FIELDSTEP_INLINE Real scaleOf(const Masked& value) { return zeroWhere(value.skipped, value.scale); }

FIELDSTEP_INLINE void assign(Scaled& target, const Scaled& value) {
  assign(target.vector, value.vector);
  target.scale = value.scale;
}
FIELDSTEP_INLINE void assign(Masked& target, const Masked& value) {
  assign(target.vector, value.vector);
  target.scale = value.scale;
  target.skipped = value.skipped;
}

/// `target` is laid out as `position` and `velocity` are.
template <Linear::Form kForm>
FIELDSTEP_INLINE Scaled linearValue(const Real3& target, Real coefficient, const Real3& position,
                                    const Real3& velocity) {
  using enum Linear::Form;
  if (kForm == Constant) return {valueOf(target), Real(1.0)};
  if (kForm == OfVelocity) return {valueOf(velocity), coefficient};
  return {target - (kForm == TowardVelocity ? velocity : position), coefficient};
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
