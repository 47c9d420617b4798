#pragma once

// What damping leaves of a velocity, each time that it is applied.

#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

FIELDSTEP_INLINE Real retainedByEuler(Real h, Real damping) {
  return Real(1.0) / (Real(1.0) + h * damping);
}

/// exp(-x) to second order, in a form that stays between 0 and 1.
FIELDSTEP_INLINE Real retainedByLeapfrog(Real halfH, Real damping) {
  const Real x = halfH * damping;
  return Real(1.0) / (Real(1.0) + x * (Real(1.0) + x * Real(0.5)));
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
