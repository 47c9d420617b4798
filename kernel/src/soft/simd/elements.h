#pragma once

// The forces of each kind of element, for a vector of them. `at` gives their ends and constants.
// `measure` finds their pose, and `act` goes on from there. The brackets are part of the result.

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

  struct Pose {
    Real3 offset;
    Real distance;
    Real inverseSquare;
    Real opening;  ///< Its rate of stretch, times its length.
  };

  FIELDSTEP_INLINE static void measure(const auto& at, Pose& pose) {
    Real3 offset = at.vector(kPosition, 0) - at.vector(kPosition, 1);
    const Real squared = dot(offset, offset);
    pose.opening = dot(offset, at.vector(kVelocity, 0) - at.vector(kVelocity, 1));
    assign(pose.offset, offset);
    pose.distance = squareRoot(squared);
    pose.inverseSquare = inverseUnlessZero(squared);
  }

  FIELDSTEP_INLINE static void act(const auto& at, const Pose& pose, ElementTerms& terms,
                                   Real3 (&forces)[kEnds]) {
    const auto& [offset, distance, inverseSquare, opening] = pose;
    const Real stretch = distance - at.constant(kRest);
    const Real elastic = (terms.stiffness * at.constant(kStiffness)) * stretch;
    const Real viscous = (terms.viscosity * at.constant(kViscosity)) * opening;
    assign(forces[1], offset * ((elastic * distance + viscous) * inverseSquare));
    assign(forces[0], zero3() - forces[1]);
    terms.energy = elastic * stretch;
    const Real inverseLength = at.constant(kInverseLength);
    terms.worst =
        onlyWhere(inverseLength > Real(0.0), magnitude(distance * inverseLength - Real(1.0)));
  }
};

struct HingeElement : HingeConstants {
  static constexpr std::size_t kEnds = 4;

  struct Pose {
    Real3 bend;
    Real size;
    Real opening;  ///< Its rate of bending, times its size.
  };

  FIELDSTEP_INLINE static void measure(const auto& at, Pose& pose) {
    Real3 first = at.vector(kPosition, 0);
    Real3 firstVelocity = at.vector(kVelocity, 0);
    Real3 bend = zero3();
    Real3 rate = zero3();
    for (std::size_t end = 1; end < kEnds; ++end) {
      bend += (at.vector(kPosition, end) - first) * at.constant(kWeights + end);
      rate += (at.vector(kVelocity, end) - firstVelocity) * at.constant(kWeights + end);
    }
    pose.opening = dot(bend, rate);
    assign(pose.bend, bend);
    pose.size = length(bend);
  }

  FIELDSTEP_INLINE static void act(const auto& at, const Pose& pose, ElementTerms& terms,
                                   Real3 (&forces)[kEnds]) {
    const Real excess = pose.size - at.constant(kRest);
    const Real moment = terms.stiffness * excess;
    const Real inverse = inverseUnlessZero(pose.size);
    Real3 bend =
        pose.bend * negated((moment + terms.viscosity * (pose.opening * inverse)) * inverse);
    assign(forces[0], zero3());
    for (std::size_t end = 1; end < kEnds; ++end) {
      assign(forces[end], bend * at.constant(kWeights + end));
      assign(forces[0], forces[0] - forces[end]);
    }
    terms.energy = moment * excess;
    terms.worst = Real(0.0);
  }
};

struct TriangleElement : TriangleConstants {
  static constexpr std::size_t kEnds = 3;

  struct Pose {
    Real3 u;
    Real3 v;
    Real3 normal;  ///< Twice the area long.
    Real area2;
  };

  FIELDSTEP_INLINE static void measure(const auto& at, Pose& pose) {
    Real3 first = at.vector(kPosition, 0);
    assign(pose.u, at.vector(kPosition, 1) - first);
    assign(pose.v, at.vector(kPosition, 2) - first);
    assign(pose.normal, cross(pose.u, pose.v));
    pose.area2 = length(pose.normal);
  }

  FIELDSTEP_INLINE static void act(const auto& at, const Pose& pose, ElementTerms& terms,
                                   Real3 (&forces)[kEnds]) {
    const auto& [u, v, area, area2] = pose;
    Real3 pullOnU = u * at.constant(kMetric) + v * at.constant(kMetric + 1);
    Real3 pullOnV = u * at.constant(kMetric + 1) + v * at.constant(kMetric + 2);
    const Real swelling = area2 * at.constant(kInverseArea2) - Real(1.0);
    const Real volume = at.constant(kRestVolume);
    const Real bulk = at.constant(kBulk) * swelling;
    Real3 normal = area * (((bulk - Real(1.0)) * volume) *
                           (at.constant(kInverseArea2) * inverseUnlessZero(area2)));
    const Real scale = negated(terms.stiffness);
    assign(forces[1], (pullOnU + cross(v, normal)) * scale);
    assign(forces[2], (pullOnV + cross(normal, u)) * scale);
    assign(forces[0], zero3() - (forces[1] + forces[2]));
    const Real trace = dot(u, pullOnU) + dot(v, pullOnV);
    terms.energy = terms.stiffness * (trace + volume * ((bulk - Real(2.0)) * swelling - Real(2.0)));
    terms.worst = trace * (at.constant(kInverseVolume) * Real(0.5)) + atLeast(swelling, Real(0.0));
  }
};

template <bool kIsSolid>
struct TetrahedronElement : TetrahedronConstants {
  static constexpr std::size_t kEnds = 4;

  struct Pose {
    Real3 gradients[3];  ///< Of its volume, at all corners but the first.
    Real excess;
  };

  FIELDSTEP_INLINE static void measure(const auto& at, Pose& pose) {
    Real3 first = at.vector(kPosition, 0);
    Real3 u = at.vector(kPosition, 1) - first;
    Real3 v = at.vector(kPosition, 2) - first;
    Real3 w = at.vector(kPosition, 3) - first;
    assign(pose.gradients[0], cross(v, w));
    assign(pose.gradients[1], cross(w, u));
    assign(pose.gradients[2], cross(u, v));
    pose.excess = dot(u, pose.gradients[0]) - at.constant(kRest);
  }

  FIELDSTEP_INLINE static void act(const auto& at, const Pose& pose, ElementTerms& terms,
                                   Real3 (&forces)[kEnds]) {
    const Real excess = pose.excess;
    for (std::size_t end = 1; end < kEnds; ++end) assign(forces[end], pose.gradients[end - 1]);
    assign(forces[0], zero3() - ((forces[1] + forces[2]) + forces[3]));
    const Real leverage = (dot(forces[0], forces[0]) + dot(forces[1], forces[1])) +
                          (dot(forces[2], forces[2]) + dot(forces[3], forces[3]));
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
