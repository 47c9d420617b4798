#pragma once

// What each operation of a formula gives, for any lane count.

#include "fields/src/expressions/routine.h"
#include "layouts/src/simd/elementary.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Calls `use(function)` for an operation with operands, where `function(a, b, c)` gives its value.
template <class Use>
FIELDSTEP_INLINE void withOperation(Operation operation, Use use) {
  using enum Operation;
  const auto truth = [](Mask holds) { return onlyWhere(holds, Real(1.0)); };
  switch (operation) {
    case Negate: return use([](Real a, Real, Real) { return negated(a); });
    case Sqrt: return use([](Real a, Real, Real) { return squareRoot(a); });
    case Abs: return use([](Real a, Real, Real) { return magnitude(a); });
    case Floor: return use([](Real a, Real, Real) { return roundDown(a); });
    case Sin: return use([](Real a, Real, Real) { return Angle(a).sine(); });
    case Cos: return use([](Real a, Real, Real) { return Angle(a).cosine(); });
    case Tan: return use([](Real a, Real, Real) { return Angle(a).tangent(); });
    case Exp: return use([](Real a, Real, Real) { return exponential(a); });
    case Log: return use([](Real a, Real, Real) { return logarithm(a); });
    case Tanh: return use([](Real a, Real, Real) { return hyperbolicTangent(a); });
    case Add: return use([](Real a, Real b, Real) { return a + b; });
    case Subtract: return use([](Real a, Real b, Real) { return a - b; });
    case Multiply: return use([](Real a, Real b, Real) { return a * b; });
    case Divide: return use([](Real a, Real b, Real) { return a / b; });
    // Either NaN comes through these two.
    case Min:
      return use(
          [](Real a, Real b, Real) { return choose(b <= Real(__builtin_inf()), atMost(a, b), b); });
    case Max:
      return use([](Real a, Real b, Real) {
        return choose(b <= Real(__builtin_inf()), atLeast(a, b), b);
      });
    case Less: return use([=](Real a, Real b, Real) { return truth(a < b); });
    case LessOrEqual: return use([=](Real a, Real b, Real) { return truth(a <= b); });
    case Equal: return use([=](Real a, Real b, Real) { return truth(a == b); });
    case Unequal: return use([=](Real a, Real b, Real) { return truth(opposite(a == b)); });
    case Power: return use([](Real a, Real b, Real) { return power(a, b); });
    case Atan2: return use([](Real a, Real b, Real) { return arcTangent(a, b); });
    default: return use([](Real a, Real b, Real c) { return choose(a == Real(0.0), c, b); });
  }
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
