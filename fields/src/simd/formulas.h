#pragma once

// The built-in fields, each written once for any lane count. The brackets are part of the result.
//
// A formula is a functor of position and velocity. One that treats x, y and z alike is "per
// component", and also runs on interleaved memory, untransposed.

#include "fields/src/field_op.h"
#include "fields/src/simd/effects.h"
#include "fields/src/simd/grid_formula.h"
#include "fields/src/simd/turbulence.h"
#include "layouts/src/simd/stride3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

FIELDSTEP_INLINE bool actsAt(const FieldOp& op, double time) {
  return !op.timed || (op.startTime <= time && time < op.stopTime);
}

/// Zero unless the field is drag-like.
FIELDSTEP_INLINE double dragCoefficient(const Formula& formula) {
  switch (formula.kind) {
    case FieldKind::Drag: return formula.drag.coefficient;
    case FieldKind::Wind: return formula.wind.coefficient;
    case FieldKind::QuadraticDrag: return formula.quadraticDrag.coefficient;
    case FieldKind::Buoyancy: return formula.buoyancy.drag;
    case FieldKind::Grid: return formula.grid.coefficient;
    default: return 0;
  }
}

/// How fast a drag-like field's value falls as a body speeds up.
FIELDSTEP_INLINE Real dragRate(const Formula& formula, const Real3& position,
                               const Real3& velocity) {
  switch (formula.kind) {
    case FieldKind::QuadraticDrag:
      return QuadraticDragFormula{formula.quadraticDrag}.rate(position, velocity);
    case FieldKind::Buoyancy: return BuoyancyFormula{formula.buoyancy}.rate(position, velocity);
    case FieldKind::Grid:
      return GridFormula{*formula.grid.layout, formula.grid}.rate(position, velocity);
    default: return Real(dragCoefficient(formula));
  }
}

struct UniformFormula {
  static constexpr bool kPerComponent = true;
  static constexpr bool kReadsPosition = false;
  static constexpr bool kReadsVelocity = false;
  Real3 vector;

  FIELDSTEP_INLINE Real3 operator()(const Real3& /*position*/, const Real3& /*velocity*/) const {
    return {vector.x, vector.y, vector.z};
  }
};

struct DragFormula {
  static constexpr bool kPerComponent = true;
  static constexpr bool kReadsPosition = false;
  static constexpr bool kReadsVelocity = true;
  Real negatedCoefficient;

  FIELDSTEP_INLINE Real3 operator()(const Real3& /*position*/, const Real3& velocity) const {
    return velocity * negatedCoefficient;
  }
};

struct WindFormula {
  static constexpr bool kPerComponent = true;
  static constexpr bool kReadsPosition = false;
  static constexpr bool kReadsVelocity = true;
  Real3 vector;
  Real coefficient;

  FIELDSTEP_INLINE Real3 operator()(const Real3& /*position*/, const Real3& velocity) const {
    return (vector - velocity) * coefficient;
  }
};

/// A field whose value is an arm from its centre or axis, scaled by a function of the arm's length.
/// The parts are apart so that a loop can overlap them.
template <class Self>
struct CentralFormula {
  static constexpr bool kReadsPosition = true;
  static constexpr bool kReadsVelocity = false;

  FIELDSTEP_INLINE Real3 operator()(const Real3& position, const Real3& /*velocity*/) const {
    const Self& self = static_cast<const Self&>(*this);
    const Real3 arm = self.armAt(position);
    const Real distance = lengthOf(arm);
    return productUnlessZero(arm, self.scaleAt(distance), distance);
  }

  FIELDSTEP_INLINE static Real lengthOf(const Real3& arm) { return length(arm); }
  FIELDSTEP_INLINE static Real3 scaled(const Real3& arm, Real scale) { return arm * scale; }
};

struct RadialFormula : CentralFormula<RadialFormula> {
  RadialParameters radial;

  FIELDSTEP_INLINE Real3 armAt(const Real3& position) const {
    return position - spread(radial.center);
  }

  FIELDSTEP_INLINE Real scaleAt(Real distance) const {
    const Real softened = atLeast(distance, Real(radial.minDistance));
    return Real(radial.strength) / ((softened * softened) * distance);
  }
};

struct VortexFormula : CentralFormula<VortexFormula> {
  VortexParameters vortex;

  FIELDSTEP_INLINE Real3 armAt(const Real3& position) const {
    return cross(spread(vortex.axis), position - spread(vortex.center));
  }

  FIELDSTEP_INLINE Real scaleAt(Real distance) const {
    return Real(vortex.strength) / (atLeast(distance, Real(vortex.minDistance)) * distance);
  }
};

/// A vortex about a coordinate axis, without its multiplications by 0 and 1. While the offset and
/// the scale are finite that changes only the signs of zeros, which no sum of fields can show.
/// The members are the axis and the two that follow it, right-handed.
template <Real Real3::*Along, Real Real3::*First, Real Real3::*Second>
struct AlignedVortexFormula {
  VortexFormula general;

  FIELDSTEP_INLINE Real3 operator()(const Real3& position, const Real3& velocity) const {
    const Real3 arm = armAt(position);
    const Real squared = squaredLengthOf(arm);
    if (!allLanes(squared + magnitude(position.*Along) < Real(kAlignedReach))) [[unlikely]] {
      return general(position, velocity);
    }
    const Real distance = squareRoot(squared);
    const Real scale = scaleAt(distance);
    return across(productUnlessZero(arm.*First, scale, distance),
                  productUnlessZero(arm.*Second, scale, distance));
  }

  FIELDSTEP_INLINE Real3 armAt(const Real3& position) const {
    const Real3 center = spread(general.vortex.center);
    return across(center.*Second - position.*Second, position.*First - center.*First);
  }

  FIELDSTEP_INLINE static Real lengthOf(const Real3& arm) {
    return squareRoot(squaredLengthOf(arm));
  }
  FIELDSTEP_INLINE Real scaleAt(Real distance) const { return general.scaleAt(distance); }
  FIELDSTEP_INLINE static Real3 scaled(const Real3& arm, Real scale) {
    return across(arm.*First * scale, arm.*Second * scale);
  }

 private:
  FIELDSTEP_INLINE static Real squaredLengthOf(const Real3& arm) {
    return arm.*First * arm.*First + arm.*Second * arm.*Second;
  }

  FIELDSTEP_INLINE static Real3 across(Real first, Real second) {
    Real3 value;
    value.*Along = Real(-0.0);  // Adding -0 changes nothing, so the compiler drops it.
    value.*First = first;
    value.*Second = second;
    return value;
  }
};

/// Calls `use` with the functor of a light field. `arrange` lays a per-component formula's vector
/// out like the data that the functor will be given.
template <class Arrange, class Use>
FIELDSTEP_INLINE void withLightFormula(const Formula& formula, Arrange arrange, Use use) {
  switch (formula.kind) {
    case FieldKind::Uniform: return use(UniformFormula{arrange(formula.uniform.acceleration)});
    case FieldKind::Drag: return use(DragFormula{Real(-formula.drag.coefficient)});
    case FieldKind::Wind:
      return use(WindFormula{arrange(formula.wind.wind), Real(formula.wind.coefficient)});
    case FieldKind::Radial: return use(RadialFormula{{}, formula.radial});
    case FieldKind::Vortex: return use(VortexFormula{{}, formula.vortex});
    default: __builtin_unreachable();
  }
}

struct InLanes {
  FIELDSTEP_INLINE Real3 operator()(const Vec3& vector) const { return spread(vector); }
  FIELDSTEP_INLINE static Real3 perBody(Real number) { return {number, number, number}; }
};

struct Interleaved {
  FIELDSTEP_INLINE Real3 operator()(const Vec3& vector) const { return interleave(spread(vector)); }
  FIELDSTEP_INLINE static Real3 perBody(Real number) { return thrice(number); }
};

/// As withLightFormula, for a value that goes straight into a sum.
template <class Use>
FIELDSTEP_INLINE void withLightTerm(const Formula& formula, Use use) {
  constexpr auto kX = &Real3::x;
  constexpr auto kY = &Real3::y;
  constexpr auto kZ = &Real3::z;
  if (formula.alignedAxis == AlignedAxis::None) {
    withLightFormula(formula, InLanes{}, use);
  } else if (formula.alignedAxis == AlignedAxis::Y) {
    use(AlignedVortexFormula<kY, kZ, kX>{{{}, formula.vortex}});
  } else if (formula.alignedAxis == AlignedAxis::Z) {
    use(AlignedVortexFormula<kZ, kX, kY>{{{}, formula.vortex}});
  } else {
    use(AlignedVortexFormula<kX, kY, kZ>{{{}, formula.vortex}});
  }
}

/// The same as withLightFormula, for any built-in field.
template <class Arrange, class Use>
FIELDSTEP_INLINE void withFormula(const Formula& formula, double time, Arrange arrange, Use use) {
  switch (formula.kind) {
    case FieldKind::QuadraticDrag: return use(QuadraticDragFormula{formula.quadraticDrag});
    case FieldKind::Spring: return use(SpringFormula{formula.spring});
    case FieldKind::Magnetic: return use(MagneticFormula{formula.chargedField});
    case FieldKind::Buoyancy: return use(BuoyancyFormula{formula.buoyancy});
    case FieldKind::Explosion: return use(ExplosionFormula(formula.explosion, time));
    case FieldKind::Grid: return use(GridFormula{*formula.grid.layout, formula.grid});
    case FieldKind::Turbulence: return use(TurbulenceFormula(formula.turbulence, time));
    default: return withLightFormula(formula, arrange, use);
  }
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
