#pragma once

#include "fields/src/simd/formulas.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Evaluates a radial field or vortex over three turns of a loop: the square root, the division,
/// and the product. The divider then never waits for either of its operands.
template <class Central>
class CentralPipeline {
 public:
  static constexpr std::size_t kDepth = 2;

  FIELDSTEP_INLINE CentralPipeline(const Central& formula, const Real3& first, const Real3& second)
      : formula_(formula) {
    takeRoot(first);
    divide();
    takeRoot(second);
  }

  /// Gives the value at the position that came kDepth before this one. At the centre itself it is
  /// a zero of either sign.
  FIELDSTEP_INLINE Real3 next(const Real3& position) {
    const Real3 value = formula_.scaled(divided_, scale_);
    divide();
    takeRoot(position);
    return value;
  }

  /// The same, with the formula's own +0 there.
  FIELDSTEP_INLINE Real3 nextExactly(const Real3& position) {
    const Real3 value = productUnlessZero(divided_, scale_, dividedDistance_);
    next(position);
    return value;
  }

 private:
  FIELDSTEP_INLINE void takeRoot(const Real3& position) {
    assign(rooted_, formula_.armAt(position));
    distance_ = formula_.lengthOf(rooted_);
  }

  FIELDSTEP_INLINE void divide() {
    assign(divided_, rooted_);
    dividedDistance_ = distance_;
    scale_ = zeroWhere(distance_ == Real(0.0), formula_.scaleAt(distance_));
  }

  const Central formula_;
  Real3 rooted_;
  Real distance_;
  Real3 divided_;
  Real scale_;
  Real dividedDistance_;
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
