#pragma once

// What damping leaves of a velocity, each time that it is applied.

#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Above this many e-foldings in a substep, leapfrog's split of damping would put a terminal speed
/// off by over 0.5%. Such damping is taken implicitly, as Euler takes all.
inline constexpr double kMildDamping = 0.25;

FIELDSTEP_INLINE Real retainedByEuler(Real h, Real damping) {
  return Real(1.0) / (Real(1.0) + h * damping);
}

/// exp(-x) to second order, in a form that stays between 0 and 1.
FIELDSTEP_INLINE Real retainedByLeapfrog(Real halfH, Real damping) {
  const Real x = atMost(halfH * damping, Real(1e100));  // So that it never comes to 0.
  return Real(1.0) / (Real(1.0) + x * (Real(1.0) + x * Real(0.5)));
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
