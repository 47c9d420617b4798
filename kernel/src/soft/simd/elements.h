#pragma once

// The forces of each kind of element, for a vector of them. `at` gives their ends and constants.
// `act` gives the forces on all ends but the first, which takes the opposite of their sum. The
// brackets are part of the result.

#include "kernel/src/soft/pack_job.h"
#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// What a vector of elements takes from its group, and adds to its tally.
struct ElementTerms {
  Real stiffness;
  Real viscosity;
  Real energy;  ///< Twice it.
  Real worst;   ///< A link's strain, or else the growth.
};

FIELDSTEP_INLINE Real inverseUnlessZero(Real value) {
  return onlyWhere(value > Real(1e-290), Real(1.0) / value);
}

struct LinkElement : LinkConstants {
  static constexpr std::size_t kEnds = 2;

  FIELDSTEP_INLINE static void act(const auto& at, ElementTerms& terms,
                                   Real3 (&forces)[kEnds - 1]) {
    Real3 offset = at.vector(kPosition, 0) - at.vector(kPosition, 1);
    const Real squared = dot(offset, offset);
    const Real distance = squareRoot(squared);
    const Real inverseSquare = inverseUnlessZero(squared);
    // Its rate of stretch, times its length.
    const Real opening = dot(offset, at.vector(kVelocity, 0) - at.vector(kVelocity, 1));
    const Real stretch = distance - at.constant(kRest);
    const Real elastic = (terms.stiffness * at.constant(kStiffness)) * stretch;
    const Real viscous = (terms.viscosity * at.constant(kViscosity)) * opening;
    assign(forces[0], offset * ((elastic * distance + viscous) * inverseSquare));
    terms.energy = elastic * stretch;
    const Real inverseLength = at.constant(kInverseLength);
    terms.worst =
        onlyWhere(inverseLength > Real(0.0), magnitude(distance * inverseLength - Real(1.0)));
  }
};

struct HingeElement : HingeConstants {
  static constexpr std::size_t kEnds = 4;

  FIELDSTEP_INLINE static void act(const auto& at, ElementTerms& terms,
                                   Real3 (&forces)[kEnds - 1]) {
    Real3 first = at.vector(kPosition, 0);
    Real3 firstVelocity = at.vector(kVelocity, 0);
    Real3 bend = zero3();
    Real3 rate = zero3();
    for (std::size_t end = 1; end < kEnds; ++end) {
      bend += (at.vector(kPosition, end) - first) * at.constant(kWeights + end);
      rate += (at.vector(kVelocity, end) - firstVelocity) * at.constant(kWeights + end);
    }
    const Real size = length(bend);
    const Real excess = size - at.constant(kRest);
    const Real moment = terms.stiffness * excess;
    const Real inverse = inverseUnlessZero(size);
    Real3 pull = bend * negated((moment + terms.viscosity * (dot(bend, rate) * inverse)) * inverse);
    for (std::size_t end = 1; end < kEnds; ++end)
      assign(forces[end - 1], pull * at.constant(kWeights + end));
    terms.energy = moment * excess;
    terms.worst = Real(0.0);
  }
};

struct TriangleElement : TriangleConstants {
  static constexpr std::size_t kEnds = 3;

  FIELDSTEP_INLINE static void act(const auto& at, ElementTerms& terms,
                                   Real3 (&forces)[kEnds - 1]) {
    Real3 first = at.vector(kPosition, 0);
    Real3 u = at.vector(kPosition, 1) - first;
    Real3 v = at.vector(kPosition, 2) - first;
    Real3 area = cross(u, v);
    const Real area2 = length(area);
    Real3 pullOnU = u * at.constant(kMetric) + v * at.constant(kMetric + 1);
    Real3 pullOnV = u * at.constant(kMetric + 1) + v * at.constant(kMetric + 2);
    const Real swelling = area2 * at.constant(kInverseArea2) - Real(1.0);
    const Real volume = at.constant(kRestVolume);
    const Real bulk = at.constant(kBulk) * swelling;
    Real3 normal = area * (((bulk - Real(1.0)) * volume) *
                           (at.constant(kInverseArea2) * inverseUnlessZero(area2)));
    const Real scale = negated(terms.stiffness);
    assign(forces[0], (pullOnU + cross(v, normal)) * scale);
    assign(forces[1], (pullOnV + cross(normal, u)) * scale);
    const Real trace = dot(u, pullOnU) + dot(v, pullOnV);
    terms.energy = terms.stiffness * (trace + volume * ((bulk - Real(2.0)) * swelling - Real(2.0)));
    terms.worst = trace * (at.constant(kInverseVolume) * Real(0.5)) + atLeast(swelling, Real(0.0));
  }
};

template <bool kIsSolid>
struct TetrahedronElement : TetrahedronConstants {
  static constexpr std::size_t kEnds = 4;

  /// Of its volume. It also gives that one's gradients, at all corners but the first.
  FIELDSTEP_INLINE static Real excessOf(const auto& at, Real3 (&gradients)[3]) {
    Real3 first = at.vector(kPosition, 0);
    Real3 u = at.vector(kPosition, 1) - first;
    Real3 v = at.vector(kPosition, 2) - first;
    Real3 w = at.vector(kPosition, 3) - first;
    assign(gradients[0], cross(v, w));
    assign(gradients[1], cross(w, u));
    assign(gradients[2], cross(u, v));
    return dot(u, gradients[0]) - at.constant(kRest);
  }

  FIELDSTEP_INLINE static void act(const auto& at, ElementTerms& terms,
                                   Real3 (&forces)[kEnds - 1]) {
    const Real excess = excessOf(at, forces);
    const auto& [a, b, c] = forces;
    Real3 ofFirst = (a + b) + c;
    const Real leverage = (dot(ofFirst, ofFirst) + dot(a, a)) + (dot(b, b) + dot(c, c));
    terms.worst =
        leverage * at.constant(kInverseLeverage) + magnitude(excess * at.constant(kInverseRest));

    Real tension = at.constant(kStiffness) * excess;
    if constexpr (kIsSolid) {
      const Real bias = at.constant(kBias);
      Real averaged(0.0);
      for (std::size_t end = 0; end < kEnds; ++end)
        averaged = averaged + at.number(kSwelling, end) * at.constant(kBulkAtCorners + end);
      tension = tension + bias * (averaged + Real(1.0));
      terms.energy =
          terms.stiffness * ((tension + bias) * excess + (bias * at.constant(kRest)) * Real(3.0));
    } else {
      terms.energy = terms.stiffness * (tension * excess);
    }
    for (Real3& force : forces) assign(force, force * negated(terms.stiffness * tension));
  }
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
