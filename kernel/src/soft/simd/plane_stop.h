#pragma once

#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

struct PlaneStop {
  Real3 change;  ///< To add to the particle's move.
  Real stopped;  ///< The change along the normal: 0 unless the plane is in the way.
};

/// Removes from a soft particle's move, relative to a plane, the part that would cross the plane
/// and the part that friction then stops.
FIELDSTEP_INLINE PlaneStop stopAtPlane(const Real3& move, const Real3& normal, Real gap,
                                       Real friction, Real staticFriction) {
  const Real closing = negated(dot(move, normal));
  const Real excess = closing - atLeast(gap, Real(0.0));
  const Mask stops = excess > Real(0.0);
  const Real3 slip = move + normal * closing;
  const Real limit = staticFriction * excess;
  const Mask slides = both(stops, dot(slip, slip) > limit * limit);
  const Real share =
      anyLane(slides) ? choose(slides, friction * excess / length(slip), Real(1.0)) : Real(1.0);
  return {onlyWhere(stops, normal * excess - slip * share), onlyWhere(stops, excess)};
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
