#include "kernel/src/queries/sphere_queries.h"

#include <utility>

#include "kernel/src/collision/swept_box.h"

namespace fieldstep::detail {
namespace {

/// A gap counts as none below this share of the coordinates: a few hundred roundings.
constexpr double kResolution = 0x1p-44;

/// In the shape's frame.
struct SphereCast {
  Vec3 origin;
  double radius;
  Vec3 direction;
  double tolerance;
};

double toleranceFor(const ShapeQuery& shape, Vec3 origin, double radius) {
  double scale = sumOfMagnitudes(origin) + radius;
  if (const TriangleTree* triangles = trianglesOf(shape)) {
    scale += sumOfMagnitudes(triangles->bounds().min) + sumOfMagnitudes(triangles->bounds().max);
  }
  return scale * kResolution;
}

Approach approachPart(const SphereCast& cast, const ConvexPart& part, double limit) {
  const bool isOfTriangles = part.query->kind == ShapeQuery::Kind::OneByOne;
  Vec3 lastNormal;
  const auto gapAt = [&](double along) {
    auto [normal, distance] = part.proximityTo(cast.origin + cast.direction * along);
    if (isOfTriangles && along != 0) {
      // An iteration reaches a triangle's far side only by rounding, so treat that as a hit. On the
      // surface the computed normal is only rounding error, so keep the previous one.
      if (dot(normal, lastNormal) < -0.5) distance = 0;
      if (distance <= cast.tolerance) normal = lastNormal;
    }
    lastNormal = normal;
    return PointProximity{normal, distance - cast.radius};
  };
  return approach(gapAt, cast.direction, limit, cast.tolerance);
}

/// The face normal at a ray's hit. An edge's normal would be wrong inside a flat surface.
Vec3 faceNormalAt(const TriangleTree& triangles, const SphereCast& ray, const Approach& end) {
  const Vec3 normal = triangles.nearest(ray.origin + ray.direction * end.along).faceNormal;
  if (normal == Vec3{}) return end.gap.normal;
  return dot(normal, ray.direction) > 0 ? Vec3{} - normal : normal;
}

}  // namespace

std::optional<ShapeHit> castSphereAt(const ShapeQuery& shape, Vec3 origin, double radius,
                                     Vec3 direction, double limit) {
  const Vec3 start = pointInShape(shape, origin);
  const SphereCast cast{start, radius, vectorInShape(shape, direction),
                        toleranceFor(shape, start, radius)};
  const SweptBox swept(start, radius + 2 * cast.tolerance, cast.direction);

  Approach first{limit, {{}, kInfinity}};
  forEachPart(
      shape, [&](const Bounds& bounds) { return swept.reaches(bounds, first.along); },
      [&](const ConvexPart& part) {
        const Approach end = approachPart(cast, part, first.along);
        // If the cast starts inside several triangles, the deepest overlap wins.
        if (end.arrives &&
            std::pair(end.along, end.gap.distance) < std::pair(first.along, first.gap.distance)) {
          first = end;
        }
      });
  if (!first.arrives) return {};
  if (const TriangleTree* triangles = trianglesOf(shape);
      triangles != nullptr && radius <= cast.tolerance) {
    first.gap.normal = faceNormalAt(*triangles, cast, first);
  }
  const Vec3 normal = vectorInWorld(shape, first.gap.normal);
  const Vec3 center = origin + direction * first.along;
  return ShapeHit{first.along, center - normal * (radius + first.gap.distance), normal};
}

bool sphereTouches(const ShapeQuery& shape, Vec3 center, double radius) {
  return ConvexPart{&shape}.proximityTo(pointInShape(shape, center)).distance <= radius;
}

}  // namespace fieldstep::detail
