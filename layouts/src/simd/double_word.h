#pragma once

// Numbers of about 100 bits, each as the sum of two doubles (Dekker, 1971).

#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

struct DoubleWord {
  Real high;
  Real low;
};

/// Exact if `large` is 0, or no smaller than `small`.
FIELDSTEP_INLINE DoubleWord orderedSum(Real large, Real small) {
  const Real sum = large + small;
  return {sum, small - (sum - large)};
}

FIELDSTEP_INLINE DoubleWord exactSum(Real a, Real b) {
  const Real sum = a + b;
  const Real ofB = sum - a;
  return {sum, (a - (sum - ofB)) + (b - ofB)};
}

/// For factors below 2^996.
FIELDSTEP_INLINE DoubleWord exactProduct(Real a, Real b) {
  const auto halves = [](Real value) {
    const Real wide = value * Real(0x1p27 + 1);
    const Real high = wide - (wide - value);
    return DoubleWord{high, value - high};
  };
  const auto [aHigh, aLow] = halves(a);
  const auto [bHigh, bLow] = halves(b);
  const Real product = a * b;
  return {product, (((aHigh * bHigh - product) + aHigh * bLow) + aLow * bHigh) + aLow * bLow};
}

FIELDSTEP_INLINE DoubleWord operator+(const DoubleWord& a, const DoubleWord& b) {
  const auto [high, low] = exactSum(a.high, b.high);
  return orderedSum(high, low + (a.low + b.low));
}

FIELDSTEP_INLINE DoubleWord operator*(const DoubleWord& a, const DoubleWord& b) {
  const auto [high, low] = exactProduct(a.high, b.high);
  return orderedSum(high, low + (a.high * b.low + a.low * b.high));
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
