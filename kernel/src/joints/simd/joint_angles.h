#pragma once

#include "layouts/src/simd/elementary.h"
#include "layouts/src/simd/real4.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// The rotation from b's frame of a joint to a's, as a twist about Z and then a swing of Z.
struct JointAngles {
  /// The twist is the one nearest to `before`, among those that differ by whole turns.
  FIELDSTEP_INLINE JointAngles(const Real4& frameA, const Real4& frameB, Real before)
      : relative(Real4{frameB.xyz * Real(-1.0), frameB.w} * frameA) {
    const Real turn(6.283185307179586);
    const Real wrapped = arcTangent(relative.xyz.z, relative.w) * Real(2.0);
    twist = wrapped + turn * roundDown((before - wrapped) / turn + Real(0.5));
    const auto& [x, y, z] = relative.xyz;
    swing = arcTangent(squareRoot(x * x + y * y), squareRoot(z * z + relative.w * relative.w)) *
            Real(2.0);
  }

  Real4 relative;  ///< In b's frame.
  Real twist;      ///< rad, as is the next
  Real swing;
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
