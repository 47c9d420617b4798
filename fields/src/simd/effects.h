#pragma once

// The fields for effects work, as formulas.h describes them. One that is drag-like also has a
// `rate`: how fast its value falls as a body speeds up.

#include "fields/src/field_op.h"
#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

struct QuadraticDragFormula {
  static constexpr bool kReadsPosition = false;
  static constexpr bool kReadsVelocity = true;
  QuadraticDragParameters drag;

  FIELDSTEP_INLINE Real rate(const Real3& /*position*/, const Real3& velocity) const {
    return Real(drag.coefficient) * length(spread(drag.wind) - velocity);
  }
  FIELDSTEP_INLINE Real3 operator()(const Real3& position, const Real3& velocity) const {
    return (spread(drag.wind) - velocity) * rate(position, velocity);
  }
};

struct SpringFormula {
  static constexpr bool kReadsPosition = true;
  static constexpr bool kReadsVelocity = false;
  SpringParameters spring;

  FIELDSTEP_INLINE Real3 operator()(const Real3& position, const Real3& /*velocity*/) const {
    const Real3 inward = spread(spring.center) - position;
    if (spring.restLength == 0) return inward * Real(spring.stiffness);
    const Real distance = length(inward);
    const Real stretch = Real(1.0) - Real(spring.restLength) / distance;
    return productUnlessZero(inward, Real(spring.stiffness) * stretch, distance);
  }
};

struct MagneticFormula {
  static constexpr bool kReadsPosition = false;
  static constexpr bool kReadsVelocity = true;
  Vec3 chargedField;

  FIELDSTEP_INLINE Real3 operator()(const Real3& /*position*/, const Real3& velocity) const {
    return cross(velocity, spread(chargedField));
  }
};

struct BuoyancyFormula {
  static constexpr bool kReadsPosition = true;
  static constexpr bool kReadsVelocity = true;
  BuoyancyParameters water;  ///< With a unit normal, and the inverse of the depth, or 0.

  FIELDSTEP_INLINE Real submerged(const Real3& position) const {
    const Real below = dot(spread(water.point) - position, spread(water.normal));
    const Real share = water.depth == 0 ? Real(1.0) : below * Real(water.depth);
    return onlyWhere(below > Real(0.0), choose(share < Real(1.0), share, Real(1.0)));
  }
  FIELDSTEP_INLINE Real rate(const Real3& position, const Real3& /*velocity*/) const {
    return Real(water.drag) * submerged(position);
  }
  FIELDSTEP_INLINE Real3 operator()(const Real3& position, const Real3& velocity) const {
    const Real3 full = spread(water.normal) * Real(water.strength) +
                       (spread(water.flow) - velocity) * Real(water.drag);
    const Real share = submerged(position);
    return productUnlessZero(full, share, share);
  }
};

struct ExplosionFormula {
  static constexpr bool kReadsPosition = true;
  static constexpr bool kReadsVelocity = false;
  Vec3 center;
  double strength;
  double radius;  ///< 0 before and after.
  double inverseRadius;

  FIELDSTEP_INLINE ExplosionFormula(const ExplosionParameters& blast, double time)
      : center(blast.center),
        strength(blast.strength),
        radius(blast.time <= time && time < blast.time + blast.duration ? blast.radius : 0),
        inverseRadius(1 / blast.radius) {}

  FIELDSTEP_INLINE Real3 operator()(const Real3& position, const Real3& /*velocity*/) const {
    const Real3 outward = position - spread(center);
    const Real distance = length(outward);
    const Real scale = (Real(strength) * (Real(1.0) - distance * Real(inverseRadius))) / distance;
    return productUnlessZero(outward, scale, onlyWhere(distance < Real(radius), distance));
  }
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
