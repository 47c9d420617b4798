#pragma once

// From an op's Formula to its BuiltIn, for the lanes of this instruction set.

#include "fields/src/simd/formulas.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

template <class Functor>
FIELDSTEP_INLINE const Functor& constantsOf(const Formula& formula) {
  static_assert(sizeof(Functor) <= sizeof(formula.constants));
  return *reinterpret_cast<const Functor*>(formula.constants);
}

/// Calls `use` with the BuiltIn of a formula that is not custom.
template <std::size_t kKind = 0, class Use>
FIELDSTEP_INLINE void withFormula(const Formula& formula, Use use) {
  if constexpr (kKind < kBuiltInKinds) {
    if (formula.kind != kKind) return withFormula<kKind + 1>(formula, use);
    use(constantsOf<BuiltIn<std::variant_alternative_t<kKind, FieldParameters>>>(formula));
  }
}

/// Calls `use` with the formula, or with a cheaper one for a value that goes straight into a sum.
template <class Functor, class Use>
FIELDSTEP_INLINE void withSimplest(const Functor& formula, bool simplifies, Use use) {
  if constexpr (requires { formula.simplest([](const auto&) {}); }) {
    if (simplifies) return formula.simplest(use);
  }
  use(formula);
}

/// The formula's value, but for the signs of zeros, given its scaleOf. Only its vector is worked
/// out.
template <class Functor>
FIELDSTEP_INLINE Real3 valueWith(const Functor& formula, const Sample& at, Real scale) {
  if constexpr (requires { formula.valueWith(at, scale); }) return formula.valueWith(at, scale);
  return formula(at).vector * scale;
}

/// The drag rate that goes with a value of that scale.
template <class Functor>
FIELDSTEP_INLINE Real rateOf(const Functor& formula, Real scale) {
  if constexpr (requires { formula.rate(scale); }) return formula.rate(scale);
  if constexpr (requires { formula.drag(); }) return Real(formula.drag());
  return Real(0.0);
}

/// Calls `use` with the form as its template argument.
template <class Use>
FIELDSTEP_INLINE void withLinearForm(Linear::Form form, Use use) {
  using enum Linear::Form;
  switch (form) {
    case Constant: return use.template operator()<Constant>();
    case OfVelocity: return use.template operator()<OfVelocity>();
    case TowardVelocity: return use.template operator()<TowardVelocity>();
    default: return use.template operator()<TowardPosition>();
  }
}

/// Calls `take(i, value)` for that many vectors, where `sampleOf(i)` gives a Sample.
template <class Functor, class SampleOf, class Take>
FIELDSTEP_INLINE void forEachValue(const Functor& formula, std::size_t vectors, SampleOf sampleOf,
                                   Take take) {
  if constexpr (requires { formula.forEach(vectors, sampleOf, take); }) {
    formula.forEach(vectors, sampleOf, take);
  } else {
    for (std::size_t i = 0; i < vectors; ++i) take(i, formula(sampleOf(i)));
  }
}

/// How much of the op a sampling takes: all or nothing, unless its window is brief.
FIELDSTEP_INLINE double shareAt(const FieldOp& op, double time, const SamplingSpan& span) {
  if (!op.isBrief) return !op.timed || (op.startTime <= time && time < op.stopTime) ? 1 : 0;
  const double from = time - span.lead;
  const double until = from + span.length;
  const double share =
      ((until < op.stopTime ? until : op.stopTime) - (from > op.startTime ? from : op.startTime)) /
      span.length;
  // A window that ends where a substep does must not reach past it by rounding.
  const double rounding = 1e-6 + 0x1p-49 * __builtin_fabs(time) / span.length;
  return share < rounding ? 0 : share > 1 - rounding ? 1 : share;
}

/// The time to give an op whose share is not 0. It is always within the op's window.
FIELDSTEP_INLINE double timeWithin(const FieldOp& op, double time) {
  return op.isBrief && !(op.startTime <= time && time < op.stopTime) ? op.startTime : time;
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
