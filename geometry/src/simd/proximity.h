#pragma once

// Nearest points of shapes, each written once for any lane count.

#include "geometry/src/shape_query.h"
#include "layouts/src/simd/real4.h"
#include "layouts/src/simd/stride3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// As in NearestPoint.
struct Proximity {
  Real3 normal;
  Real distance;
};

FIELDSTEP_INLINE Real clamped(Real value, Real least, Real most) {
  return choose(value > most, most, atLeast(value, least));
}

/// `offset` less `along`, its part along a line. For a point on the line the remainder is only
/// rounding error, with a meaningless direction, so it becomes zero.
FIELDSTEP_INLINE Real3 acrossLine(const Real3& offset, const Real3& along) {
  const Real3 across = offset - along;
  return zeroWhere(dot(across, across) < dot(along, along) * Real(0x1p-98), across);
}

/// The offset from the nearest point of the segment that spans `halfLength` each way along `unit`.
FIELDSTEP_INLINE Real3 offsetFromAxis(const Real3& offset, const Vec3& unit, double halfLength) {
  const Real along = clamped(dot(offset, spread(unit)), Real(-halfLength), Real(halfLength));
  return acrossLine(offset, spread(unit) * along);
}

FIELDSTEP_INLINE Real3 offsetFromSegment(const Real3& point, const Vec3& from, const Vec3& to) {
  const Real3 offset = point - spread(from);
  const Real3 span = spread(to) - spread(from);
  const Real squared = dot(span, span);
  const Real share = zeroWhere(squared == Real(0.0), dot(offset, span) / squared);
  return acrossLine(offset, span * clamped(share, Real(0.0), Real(1.0)));
}

/// The direction and length of an offset.
FIELDSTEP_INLINE Proximity split(const Real3& offset) {
  const Real distance = length(offset);
  return {productUnless(distance == Real(0.0), offset, Real(1.0) / distance), distance};
}

FIELDSTEP_INLINE Proximity roundProximity(const Real3& point, double radius, double halfHeight) {
  Proximity core = split(halfHeight == 0 ? point : offsetFromAxis(point, {0, 1, 0}, halfHeight));
  core.distance = core.distance - Real(radius);
  return core;
}

FIELDSTEP_INLINE Proximity boxProximity(const Real3& point, const Vec3& halfExtents) {
  const Real zero(0.0);
  const Real one(1.0);
  const Real3 gap = magnitudes(point) - spread(halfExtents);
  const Proximity outer = split({atLeast(gap.x, zero), atLeast(gap.y, zero), atLeast(gap.z, zero)});
  const Real widerGap = atLeast(gap.x, gap.y);
  const Real3 face = choose(gap.z > widerGap, Real3{zero, zero, one},
                            choose(gap.y > gap.x, Real3{zero, one, zero}, Real3{one, zero, zero}));
  const Mask inside = outer.distance == zero;
  const Real3 normal = choose(inside, face, outer.normal);
  const auto signedAs = [&](Real side, Real part) {
    return choose(side < zero, zero - part, part);
  };
  return {{signedAs(point.x, normal.x), signedAs(point.y, normal.y), signedAs(point.z, normal.z)},
          choose(inside, atLeast(widerGap, gap.z), outer.distance)};
}

/// Calls `PointProximity query(Vec3)` for each lane.
template <class Query>
FIELDSTEP_INLINE Proximity laneByLane(const Real3& point, Query query) {
  Vec3 vectors[kLanes];
  double distances[kLanes];
  store3(&vectors[0].x, point);
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    const PointProximity found = query(vectors[lane]);
    vectors[lane] = found.normal;
    distances[lane] = found.distance;
  }
  return {load3(&vectors[0].x), load(distances)};
}

FIELDSTEP_INLINE Proximity proximityInFrame(const ShapeQuery& query, const Real3& point) {
  switch (query.kind) {
    case ShapeQuery::Kind::Round: return roundProximity(point, query.size.x, query.size.y);
    case ShapeQuery::Kind::Box: return boxProximity(point, query.size);
    case ShapeQuery::Kind::Plane: return {spread(query.size), dot(point, spread(query.size))};
    default: return laneByLane(point, [&](Vec3 one) { return proximityOfOne(*query.shape, one); });
  }
}

FIELDSTEP_INLINE Proximity proximityTo(const ShapeQuery& query, const Real3& point) {
  Real3 local = point - spread(query.pose.position);
  if (query.isRotated) assign(local, unrotate(spread(query.pose.rotation), local));
  Proximity found = proximityInFrame(query, local);
  if (query.isRotated) assign(found.normal, rotate(spread(query.pose.rotation), found.normal));
  return found;
}

/// The proximity to the nearest of `count` > 0 colliders, whose index goes in `index`.
inline Proximity proximityToNearest(const ShapeQuery* queries, std::size_t count,
                                    const Real3& point, Real& index) {
  Proximity best{zero3(), Real(0.0)};
  for (std::size_t i = 0; i < count; ++i) {
    const Proximity found = proximityTo(queries[i], point);
    const Mask nearer =
        i == 0 ? Real(0.0) == Real(0.0)
               : atLeast(found.distance, Real(0.0)) < best.distance * Real(kClearlyNearer);
    assign(best.normal, choose(nearer, found.normal, best.normal));
    best.distance = choose(nearer, found.distance, best.distance);
    index = choose(nearer, Real(static_cast<double>(i)), index);
  }
  return best;
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
