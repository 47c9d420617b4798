#pragma once

// The built-in fields. To add one, add its parameters to fieldstep/field_parameters.h and to the
// FieldParameters there, add its BuiltIn here, and run bindings/generate.py. Checks, scenes,
// snapshots, hashes, C, Python, the replay and the step all work from these two.
//
// A BuiltIn is plain data, the same for every instruction set. It has:
//
//   kName        Its `kind` in a scene.
//   describe     Each parameter's name and rules. Hashes and snapshots depend on the order.
//   operator()   Its value, for any lane count. The brackets are part of the result.
//   kCost        The Cost of working that value out.
//   kReads       What it reads of its Sample.
//
// and, where they apply:
//
//   make         Checks and derives more than `describe` says, in place of a plain copy.
//   drag         A drag-like field's coefficient.
//   rate         From a value's scale, how fast it falls as a body speeds up, if not by `drag`.
//   kIsQuadratic Its scale is `drag` times the speed through its air.
//   springRate   The most by which its pull grows for each metre.
//   potential    The work that it takes to bring a body there, leaving any drag aside.
//   gyration     The most that the charge times a magnetic field can be.
//   air          The field whose value is the velocity of a wind's air.
//   carrier      The field whose value is the charge times a magnetic field.
//   covers       The places where its drag acts, if those are not all.
//   linear       Its Linear form.
//   valueWith    The value for a known scale, if that is not simply its vector times that.
//   simplest     Passes on a cheaper formula, the same at finite places but for signs of zeros.

#include "fields/src/field_op.h"
#include "fields/src/simd/formula_values.h"
#include "fields/src/simd/grid_formula.h"
#include "fields/src/simd/turbulence.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

template <class Parameters>
struct BuiltIn;

template <class Functor>
inline constexpr bool kIsQuadratic = requires {
  Functor::kIsQuadratic;
};

template <Linear::Form kForm>
FIELDSTEP_INLINE Scaled valueOfLinear(const Linear& linear, const Sample& at) {
  return linearValue<kForm>(spread(linear.target), Real(linear.coefficient), at.position,
                            at.velocity);
}

template <>
struct BuiltIn<UniformParameters> : UniformParameters {
  static constexpr const char* kName = "uniform";
  static constexpr Cost kCost = Cost::Linear;
  static constexpr StateUse kReads{};
  static void describe(auto& p, auto parameter) {
    parameter("acceleration", p.acceleration, Need::Optional);
  }

  FIELDSTEP_INLINE Linear linear() const { return {Linear::Form::Constant, acceleration, 1}; }
  FIELDSTEP_INLINE Real3 operator()(const Sample& /*at*/) const { return spread(acceleration); }
  FIELDSTEP_INLINE Real potential(const Real3& position) const {
    return negated(dot(spread(acceleration), position));
  }
};

template <>
struct BuiltIn<DragParameters> : DragParameters {
  static constexpr const char* kName = "drag";
  static constexpr Cost kCost = Cost::Linear;
  static constexpr StateUse kReads{.velocity = true};
  static void describe(auto& p, auto parameter) {
    parameter("coefficient", p.coefficient, Need::Required);
  }

  FIELDSTEP_INLINE double drag() const { return coefficient; }
  FIELDSTEP_INLINE Linear linear() const {
    return {Linear::Form::OfVelocity, {0, 0, 0}, -coefficient};
  }
  FIELDSTEP_INLINE Scaled operator()(const Sample& at) const {
    return valueOfLinear<Linear::Form::OfVelocity>(linear(), at);
  }
};

template <>
struct BuiltIn<WindParameters> : WindParameters {
  static constexpr const char* kName = "wind";
  static constexpr Cost kCost = Cost::Linear;
  static constexpr StateUse kReads{.velocity = true};
  static void describe(auto& p, auto parameter) {
    parameter("wind", p.wind, Need::Required);
    parameter("coefficient", p.coefficient, Need::Required);
  }
  static UniformParameters air(const WindParameters& p) { return {p.wind}; }

  FIELDSTEP_INLINE double drag() const { return coefficient; }
  FIELDSTEP_INLINE Linear linear() const {
    return {Linear::Form::TowardVelocity, wind, coefficient};
  }
  FIELDSTEP_INLINE Scaled operator()(const Sample& at) const {
    return valueOfLinear<Linear::Form::TowardVelocity>(linear(), at);
  }
};

template <>
struct BuiltIn<RadialParameters> : RadialParameters {
  static constexpr const char* kName = "radial";
  static constexpr Cost kCost = Cost::Divider;
  static constexpr StateUse kReads{.position = true};
  static void describe(auto& p, auto parameter) {
    parameter("center", p.center, Need::RequiredInScenes);
    parameter("strength", p.strength, Need::Required);
    parameter("minDistance", p.minDistance, Need::Optional, Sign::Positive);
  }

  FIELDSTEP_INLINE Masked operator()(const Sample& at) const {
    Real3 arm = at.position - spread(center);
    const Real distance = length(arm);
    const Real softened = atLeast(distance, Real(minDistance));
    return {valueOf(arm), Real(strength) / ((softened * softened) * distance),
            distance == Real(0.0)};
  }
  FIELDSTEP_INLINE Real potential(const Real3& position) const {
    const Real distance = length(position - spread(center));
    const Real softened = atLeast(distance, Real(minDistance));
    return Real(strength) / softened * (Real(2.0) - distance / softened);
  }
};

template <>
struct BuiltIn<VortexParameters> : VortexParameters {
  static constexpr const char* kName = "vortex";
  static constexpr Cost kCost = Cost::Divider;
  static constexpr StateUse kReads{.position = true};
  static void describe(auto& p, auto parameter) {
    parameter("center", p.center, Need::RequiredInScenes);
    parameter("axis", p.axis, Need::RequiredInScenes);
    parameter("strength", p.strength, Need::Required);
    parameter("minDistance", p.minDistance, Need::Optional, Sign::Positive);
  }
  /// Gives `axis` length 1.
  static BuiltIn make(const VortexParameters& p);

  enum class Alignment { None, X, Y, Z } alignment;

  FIELDSTEP_INLINE Masked operator()(const Sample& at) const {
    Real3 arm = cross(spread(axis), at.position - spread(center));
    return around(arm, length(arm));
  }

  FIELDSTEP_INLINE Masked around(const Real3& arm, Real distance) const {
    return {valueOf(arm), Real(strength) / (atLeast(distance, Real(minDistance)) * distance),
            distance == Real(0.0)};
  }

  template <class Use>
  void simplest(Use use) const;
};

/// A vortex about a coordinate axis, without its multiplications by 0 and 1. At a finite position
/// that changes only the signs of zeros.
template <int kAxis>
struct AlignedVortex {
  static constexpr StateUse kReads{.position = true};
  static constexpr Cost kCost = Cost::Divider;
  BuiltIn<VortexParameters> general;

  FIELDSTEP_INLINE Masked operator()(const Sample& at) const {
    Real3 arm = armAt(at);
    return general.around(rotatedBy<(3 - kAxis) % 3>(arm),
                          squareRoot(arm.y * arm.y + arm.z * arm.z));
  }

  /// Adding -0 changes nothing, so the compiler drops it.
  FIELDSTEP_INLINE Real3 valueWith(const Sample& at, Real scale) const {
    Real3 arm = armAt(at);
    return rotatedBy<(3 - kAxis) % 3>({Real(-0.0), arm.y * scale, arm.z * scale});
  }

  /// With the axis as x.
  FIELDSTEP_INLINE Real3 armAt(const Sample& at) const {
    Real3 center = rotatedBy<kAxis>(spread(general.center));
    Real3 position = rotatedBy<kAxis>(at.position);
    return {Real(0.0), center.z - position.z, position.y - center.y};
  }

  /// The components in their cyclic order, from that one on.
  template <int kFirst>
  FIELDSTEP_INLINE static Real3 rotatedBy(const Real3& v) {
    if (kFirst == 1) return {v.y, v.z, v.x};
    if (kFirst == 2) return {v.z, v.x, v.y};
    return {v.x, v.y, v.z};
  }
};

template <class Use>
FIELDSTEP_INLINE void BuiltIn<VortexParameters>::simplest(Use use) const {
  switch (alignment) {
    case Alignment::None: return use(*this);
    case Alignment::X: return use(AlignedVortex<0>{*this});
    case Alignment::Y: return use(AlignedVortex<1>{*this});
    case Alignment::Z: return use(AlignedVortex<2>{*this});
  }
}

template <>
struct BuiltIn<TurbulenceParameters> : Turbulence {
  static constexpr const char* kName = "turbulence";
  static constexpr Cost kCost = Cost::Heavy;
  static constexpr StateUse kReads{.position = true, .time = true};
  static void describe(auto& p, auto parameter) {
    parameter("seed", p.seed, Need::RequiredInScenes);
    parameter("frequency", p.frequency, Need::Optional, Sign::Positive);
    parameter("amplitude", p.amplitude, Need::Optional);
    parameter("scroll", p.scroll, Need::Optional);
  }
  static BuiltIn make(const TurbulenceParameters& p);
};

template <>
struct BuiltIn<QuadraticDragParameters> : QuadraticDragParameters {
  static constexpr const char* kName = "quadratic_drag";
  static constexpr Cost kCost = Cost::Divider;
  static constexpr StateUse kReads{.velocity = true};
  static void describe(auto& p, auto parameter) {
    parameter("coefficient", p.coefficient, Need::Required);
    parameter("wind", p.wind, Need::Optional);
  }
  static constexpr bool kIsQuadratic = true;
  static UniformParameters air(const QuadraticDragParameters& p) { return {p.wind}; }

  FIELDSTEP_INLINE double drag() const { return coefficient; }
  FIELDSTEP_INLINE Real rate(Real scale) const { return scale; }
  FIELDSTEP_INLINE Scaled operator()(const Sample& at) const {
    Real3 relative = spread(wind) - at.velocity;
    return {valueOf(relative), Real(coefficient) * length(relative)};
  }
};

template <>
struct BuiltIn<SpringParameters> : SpringParameters {
  static constexpr const char* kName = "spring";
  static constexpr Cost kCost = Cost::Divider;
  static constexpr StateUse kReads{.position = true};
  static void describe(auto& p, auto parameter) {
    parameter("center", p.center, Need::RequiredInScenes);
    parameter("stiffness", p.stiffness, Need::Required);
    parameter("restLength", p.restLength, Need::Optional, Sign::NonNegative);
  }

  FIELDSTEP_INLINE double springRate() const { return stiffness; }
  FIELDSTEP_INLINE Real potential(const Real3& position) const {
    const Real stretch = length(position - spread(center)) - Real(restLength);
    return Real(stiffness * 0.5) * (stretch * stretch);
  }
  FIELDSTEP_INLINE Linear linear() const {
    return {restLength == 0 ? Linear::Form::TowardPosition : Linear::Form::None, center, stiffness};
  }
  FIELDSTEP_INLINE Masked operator()(const Sample& at) const {
    Scaled slack = valueOfLinear<Linear::Form::TowardPosition>(linear(), at);
    if (restLength == 0) return {valueOf(slack.vector), slack.scale, Mask(false)};
    const Real distance = length(slack.vector);
    return {valueOf(slack.vector), slack.scale * (Real(1.0) - Real(restLength) / distance),
            distance == Real(0.0)};
  }
};

template <>
struct BuiltIn<MagneticParameters> {
  static constexpr const char* kName = "magnetic";
  static constexpr Cost kCost = Cost::Arithmetic;
  static constexpr StateUse kReads{.velocity = true};
  static void describe(auto& p, auto parameter) {
    parameter("field", p.field, Need::Required);
    parameter("charge", p.charge, Need::Optional);
  }
  static BuiltIn make(const MagneticParameters& p);

  static UniformParameters carrier(const MagneticParameters& p) { return {p.field * p.charge}; }

  Vec3 chargedField;

  FIELDSTEP_INLINE Real gyration() const { return length(spread(chargedField)); }
  FIELDSTEP_INLINE Real3 operator()(const Sample& at) const {
    return cross(at.velocity, spread(chargedField));
  }
};

template <>
struct BuiltIn<BuoyancyParameters> {
  static constexpr const char* kName = "buoyancy";
  static constexpr Cost kCost = Cost::Arithmetic;
  static constexpr StateUse kReads{.position = true, .velocity = true};
  static void describe(auto& p, auto parameter) {
    parameter("point", p.point, Need::Optional);
    parameter("normal", p.normal, Need::Optional);
    parameter("strength", p.strength, Need::Required);
    parameter("depth", p.depth, Need::Optional, Sign::NonNegative);
    parameter("drag", p.drag, Need::Optional);
    parameter("flow", p.flow, Need::Optional);
  }
  static BuiltIn make(const BuoyancyParameters& p);

  Vec3 point;
  Vec3 normal;  ///< Of length 1.
  Vec3 lift;
  Vec3 flow;
  double inverseDepth;  ///< 0 for a depth of 0.
  double coefficient;

  FIELDSTEP_INLINE Real submerged(const Real3& position) const {
    const Real below = dot(spread(point) - position, spread(normal));
    const Real share = inverseDepth == 0 ? Real(1.0) : below * Real(inverseDepth);
    return onlyWhere(below > Real(0.0), atMost(share, Real(1.0)));
  }
  FIELDSTEP_INLINE double drag() const { return coefficient; }
  FIELDSTEP_INLINE Real rate(Real share) const { return Real(coefficient) * share; }
  FIELDSTEP_INLINE Real strength() const { return dot(spread(lift), spread(normal)); }
  FIELDSTEP_INLINE Real springRate() const { return strength() * Real(inverseDepth); }
  FIELDSTEP_INLINE Real potential(const Real3& position) const {
    const Real below = atLeast(dot(spread(point) - position, spread(normal)), Real(0.0));
    const Real share = submerged(position);
    const Real onTheWay = inverseDepth == 0 ? Real(0.0) : share * share * Real(0.5 / inverseDepth);
    return strength() * (below * share - onTheWay);
  }
  FIELDSTEP_INLINE Masked operator()(const Sample& at) const {
    const Real share = submerged(at.position);
    return {spread(lift) + (spread(flow) - at.velocity) * Real(coefficient), share,
            share == Real(0.0)};
  }
};

template <>
struct BuiltIn<ExplosionParameters> : ExplosionParameters {
  static constexpr const char* kName = "explosion";
  static constexpr Cost kCost = Cost::Divider;
  static constexpr StateUse kReads{.position = true};
  static void describe(auto& p, auto parameter) {
    parameter("center", p.center, Need::RequiredInScenes);
    parameter("strength", p.strength, Need::Required);
    parameter("radius", p.radius, Need::Optional, Sign::Positive);
    parameter("time", p.time, Need::Optional);
    parameter("duration", p.duration, Need::Optional, Sign::Positive);
  }
  static BuiltIn make(const ExplosionParameters& p) { return {p, 1 / p.radius}; }

  double inverseRadius;

  FIELDSTEP_INLINE Masked operator()(const Sample& at) const {
    const Real reach(time <= at.time && at.time < time + duration ? radius : 0);
    Real3 outward = at.position - spread(center);
    const Real distance = length(outward);
    return {valueOf(outward),
            (Real(strength) * (Real(1.0) - distance * Real(inverseRadius))) / distance,
            onlyWhere(distance < reach, distance) == Real(0.0)};
  }
  /// A body out of reach may be infinitely far.
  FIELDSTEP_INLINE Real3 valueWith(const Sample& at, Real scale) const {
    return productUnless(scale == Real(0.0), at.position - spread(center), scale);
  }
};

template <>
struct BuiltIn<GridParameters> : GridFormula {
  static constexpr const char* kName = "grid";
  static constexpr Cost kCost = Cost::Heavy;
  static constexpr StateUse kReads{.position = true};
  static void describe(auto& p, auto parameter) {
    parameter("grid", p.grid, Need::Required);
    parameter("scale", p.scale, Need::Optional);
  }
  static BuiltIn make(const GridParameters& p);
};

template <>
struct BuiltIn<GridWindParameters> : GridFormula {
  static constexpr const char* kName = "grid_wind";
  static constexpr Cost kCost = Cost::Heavy;
  static constexpr StateUse kReads{.position = true, .velocity = true};
  static void describe(auto& p, auto parameter) {
    parameter("grid", p.grid, Need::Required);
    parameter("coefficient", p.coefficient, Need::Required);
    parameter("scale", p.scale, Need::Optional);
  }
  static BuiltIn make(const GridWindParameters& p);
  static GridParameters air(const GridWindParameters& p) { return {p.grid, p.scale}; }

  FIELDSTEP_INLINE double drag() const { return coefficient; }
};

template <>
struct BuiltIn<GridMagneticParameters> : GridFormula {
  static constexpr const char* kName = "grid_magnetic";
  static constexpr Cost kCost = Cost::Heavy;
  static constexpr StateUse kReads{.position = true, .velocity = true};
  static void describe(auto& p, auto parameter) {
    parameter("grid", p.grid, Need::Required);
    parameter("charge", p.charge, Need::Optional);
    parameter("scale", p.scale, Need::Optional);
  }
  static BuiltIn make(const GridMagneticParameters& p);
  static GridParameters carrier(const GridMagneticParameters& p) {
    return {p.grid, p.scale * p.charge};
  }

  FIELDSTEP_INLINE Real gyration() const { return Real(layout->greatest * __builtin_fabs(scale)); }
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
