#pragma once

// The commonest field lists, laid out for a loop that decodes nothing: a few fields that treat x, y
// and z alike, and at most one radial field or vortex.
//
// While a body stays finite, the sums here differ from a tile's only in the signs of zeros, which
// the integration drops. A caller must leave any other body to the tiles.

#include "fields/src/simd/central_pipeline.h"
#include "fields/src/simd/formulas.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Drag is a wind of zero, and a uniform field has only the vector.
struct ComponentTerm {
  Vec3 vector{};
  double coefficient = 0;
  bool isUniform = false;
  bool byMass = false;
};

/// In the order of the sum: `lead`, `centralAt` of the terms, `central`, and the other terms.
class LightFields {
 public:
  static constexpr std::size_t kMostTerms = 7;

  /// Returns whether the program has this form.
  bool read(const FieldProgram& program) {
    if (program.light != program.begin || program.gyration != 0) return false;
    for (const FieldOp* op = program.begin; op != program.end; ++op) {
      const Formula& formula = op->formula;
      if (formula.kind > FieldKind::Wind) {
        if (central != nullptr) return false;
        central = op;
        centralAt = termCount;
        continue;
      }
      const bool isUniform = formula.kind == FieldKind::Uniform;
      // The first two terms of a sum commute.
      const bool leads = !isUniform && !hasLead && op - program.begin < 2;
      if (!leads && termCount == kMostTerms) return false;
      hasLead |= leads;
      ComponentTerm& term = leads ? lead : terms[termCount++];
      if (isUniform) term.vector = formula.uniform.acceleration;
      if (formula.kind == FieldKind::Wind) term.vector = formula.wind.wind;
      term.coefficient = dragCoefficient(formula);
      term.isUniform = isUniform;
      term.byMass = op->byMass;
    }
    return true;
  }

  bool hasLead = false;
  ComponentTerm lead;  ///< Never uniform. Without one, its coefficient is 0.
  ComponentTerm terms[kMostTerms];
  std::size_t termCount = 0;
  const FieldOp* central = nullptr;
  std::size_t centralAt = 0;
};

/// Stands in for a radial field or vortex.
struct NoCentralField {};

template <>
class CentralPipeline<NoCentralField> {
 public:
  static constexpr std::size_t kDepth = 0;

  FIELDSTEP_INLINE CentralPipeline(NoCentralField /*formula*/, const Real3& /*first*/,
                                   const Real3& /*second*/) {}

  /// Adding -0 changes nothing, so the compiler drops it.
  FIELDSTEP_INLINE Real3 next(const Real3& /*position*/) {
    return {Real(-0.0), Real(-0.0), Real(-0.0)};
  }
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
