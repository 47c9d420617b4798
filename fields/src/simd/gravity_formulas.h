#pragma once

// One gravity field at a point, written once for any lane count. The parentheses fix the rounding,
// so do not regroup them.

#include "fields/src/gravity_op.h"
#include "fields/src/simd/formula_values.h"
#include "fields/src/simd/zone_cells.h"
#include "geometry/src/simd/proximity.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// An acceleration, as vector * scale. Meaningless in lanes where `reaches` is false.
struct Pull {
  Real3 vector;
  Real scale;
  Mask reaches;
};

FIELDSTEP_INLINE Real curveAt(const GravityOp& op, Real distance) {
  const CurvePoint* point = op.curve;
  Real from(point->distance);
  Real to = from;
  Real low(point->scale);
  Real high = low;
  for (const CurvePoint* last = op.curve + op.curveCount - 1; point <= last; ++point) {
    const CurvePoint* next = point == last ? point : point + 1;
    const Mask past = distance >= Real(point->distance);
    from = choose(past, Real(point->distance), from);
    to = choose(past, Real(next->distance), to);
    low = choose(past, Real(point->scale), low);
    high = choose(past, Real(next->scale), high);
  }
  return low + zeroWhere(from == to, (high - low) * ((distance - from) / (to - from)));
}

// An inverse-square point field, with its choices fixed at compile time. The templates below take
// as Op a GravityOp, or any type like this with the members that they use, scalar or per lane.

template <bool kAdds>
struct Planet {
  static constexpr GravityFalloff falloff = GravityFalloff::InverseSquare;
  static constexpr bool adds = kAdds;
  double strength;
  double radius;
  double reach;
  double inverseSpan;
  double priority;
};

/// `inverse()` gives 1 / distance.
template <class Op, class Inverse>
FIELDSTEP_INLINE Real strengthAt(const Op& op, Real distance, Inverse inverse) {
  const Real strength(op.strength);
  const Mask near = distance <= Real(op.radius);
  if (op.falloff == GravityFalloff::Constant) return strength;
  if (op.falloff == GravityFalloff::InverseSquare) {
    const Real ratio = Real(op.radius) * inverse();
    return choose(near, strength, strength * (ratio * ratio));
  }
  if constexpr (requires { op.curve; }) {
    if (op.falloff == GravityFalloff::Curve) return strength * curveAt(op, distance);
  }
  return choose(near, strength, strength * ((Real(op.reach) - distance) * Real(op.inverseSpan)));
}

/// The square root and division of a central pull, kept apart so that their latency can overlap.
struct Separation {
  Real distance;
  Real inverse;

  FIELDSTEP_INLINE void measure(const Real3& toward) {
    const Real found = length(toward);
    distance = found;
    inverse = Real(1.0) / found;
  }
};

/// The pull toward a centre at offset `toward` from the point.
template <class Op>
FIELDSTEP_INLINE Pull centralPull(const Op& op, const Real3& toward, const Separation& apart) {
  const Real strength = strengthAt(op, apart.distance, [&] { return apart.inverse; });
  return {valueOf(toward), productUnless(apart.distance == Real(0.0), strength, apart.inverse),
          apart.distance <= Real(op.reach)};
}

template <class Op>
FIELDSTEP_INLINE Pull centralPull(const Op& op, const Real3& toward) {
  Separation apart;
  apart.measure(toward);
  return centralPull(op, toward, apart);
}

/// The offset from `point` to a Point field's centre, or to an Axis field's axis.
FIELDSTEP_INLINE Real3 towardCenter(const GravityOp& op, const Real3& point) {
  Real3 offset = spread(op.position) - point;
  return op.shape == GravityShape::Point ? offset
                                         : offsetFromAxis(offset, op.unit, op.halfExtents.y);
}

FIELDSTEP_INLINE Pull pullAlong(const GravityOp& op, const Real3& unit, Real distance,
                                Mask within) {
  return {valueOf(unit), strengthAt(op, distance, [&] { return Real(1.0) / distance; }),
          both(within, distance <= Real(op.reach))};
}

FIELDSTEP_INLINE Real3 inFrameOf(const GravityOp& op, const Real3& point) {
  Real3 offset = point - spread(op.position);
  return op.isRotated ? unrotate(spread(op.rotation), offset) : offset;
}

FIELDSTEP_INLINE Pull directionPull(const GravityOp& op, const Real3& point) {
  const Mask inBox = allAtMost(magnitudes(inFrameOf(op, point)), spread(op.halfExtents));
  const Real height = atLeast(dot(spread(op.position) - point, spread(op.unit)), Real(0.0));
  // Test the bounds too, so that rounding cannot make culling by them change the result.
  return pullAlong(op, spread(op.unit), height, both(inBox, isWithin(op.bounds, point)));
}

inline Proximity pathProximity(const GravityOp& op, const Real3& point) {
  Real3 local = inFrameOf(op, point);
  Proximity found;
  if (op.longPath != nullptr) {
    found = laneByLane(local, [&](Vec3 one) { return proximityToPath(*op.longPath, one); });
  } else {
    Real3 best = local - spread(op.points[0]);
    for (std::size_t i = 1; i < op.count; ++i) {
      Real3 offset = offsetFromSegment(local, op.points[i - 1], op.points[i]);
      assign(best,
             choose(dot(offset, offset) < dot(best, best) * Real(kClearlyNearer), offset, best));
    }
    found = split(best);
  }
  if (op.isRotated) assign(found.normal, rotate(spread(op.rotation), found.normal));
  return found;
}

/// For a surface or a path, which cost enough to be worth skipping out of range.
[[gnu::noinline]] inline Pull nearestPull(const GravityOp& op, const Real3& point) {
  const Mask within = isWithin(op.bounds, point);
  if (!anyLane(within)) return {zero3(), Real(0.0), within};
  const Real nowhere(__builtin_nan(""));  // A NaN point skips the tree search.
  Real3 wanted = choose(within, point, Real3{nowhere, nowhere, nowhere});
  Real index(0.0);
  const Proximity found = op.shape == GravityShape::Path
                              ? pathProximity(op, wanted)
                              : proximityToNearest(op.shapes, op.count, wanted, index);
  return pullAlong(op, zero3() - found.normal, atLeast(found.distance, Real(0.0)), within);
}

FIELDSTEP_INLINE Pull pullAt(const GravityOp& op, const Real3& point) {
  if (op.shape == GravityShape::Direction) return directionPull(op, point);
  if (op.shape > GravityShape::Direction) return nearestPull(op, point);
  return centralPull(op, towardCenter(op, point));
}

/// Adds one field to `sum`, whose priority so far is `priority`. A sum is never -0, so adding +0 is
/// the same as leaving a term out, which is why culling changes no bit.
template <class Op>
FIELDSTEP_INLINE void combine(const Op& op, const Pull& pull, Real3& sum, Real& priority) {
  Mask counts = pull.reaches;
  if (!op.adds) {
    const Mask replaces = both(counts, priority < Real(op.priority));
    assign(sum, zeroWhere(replaces, sum));
    priority = choose(replaces, Real(op.priority), priority);
    counts = both(counts, priority == Real(op.priority));
  }
  sum += productUnless(opposite(counts), pull.vector, pull.scale);
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
