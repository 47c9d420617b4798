#pragma once

// On a slow diagonal the minor axis waits for the major one, so that a sprite does not zigzag.

#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// How far a member's pixel moves along one axis, for one integer or a vector of them. A lag is
/// floor(position) - pixel after the move, and so at most 2 each way on a minor axis. `isMinor` is
/// all ones or zero.
template <class Whole>
FIELDSTEP_INLINE Whole pixelShift(Whole isMinor, Whole lag, Whole otherLag) {
  const Whole slowLag = lag & isMinor;
  const Whole majorLag = otherLag & isMinor;
  const Whole sign = (slowLag >> 31) - (-slowLag >> 31);
  const Whole follows = ((majorLag | -majorLag) >> 31) | ((slowLag & 1) - 1);
  return (lag & ~isMinor) | (sign & follows);
}

/// The slower axis of a member that moves under a pixel per update. Neither, for a faster member.
struct MinorAxis {
  Mask isX;
  Mask isY;

  FIELDSTEP_INLINE MinorAxis(Real dx, Real dy)
      : isX(both(magnitude(dx) < magnitude(dy), magnitude(dy) < Real(1.0))),
        isY(both(magnitude(dy) <= magnitude(dx), magnitude(dx) < Real(1.0))) {}
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
