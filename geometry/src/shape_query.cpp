#include "geometry/src/shape_query.h"

#include <cmath>

#include "geometry/src/collider_checks.h"
#include "geometry/src/mesh_data.h"
#include "geometry/src/simd/proximity.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep {
namespace detail {
namespace {

using Kind = ShapeQuery::Kind;

struct QueryOf {
  ShapeQuery operator()(const Sphere& s) const { return {Kind::Round, false, {s.radius}}; }
  ShapeQuery operator()(const Circle& s) const { return {Kind::Round, false, {s.radius}}; }
  ShapeQuery operator()(const Capsule& s) const {
    return {Kind::Round, false, {s.radius, s.halfHeight}};
  }
  ShapeQuery operator()(const Box& s) const { return {Kind::Box, false, s.halfExtents}; }
  ShapeQuery operator()(const Rectangle& s) const {
    return {Kind::Box, false, {s.halfWidth, s.halfHeight, kInfinity}};
  }
  ShapeQuery operator()(const Plane& s) const {
    return {Kind::Plane, false, unitVector("normal", s.normal)};
  }
  template <class Other>
  ShapeQuery operator()(const Other& /*shape*/) const {
    return {};
  }
};

/// A cylinder or a cone, in the half plane through its axis and the point.
PointProximity revolvedProximity(double bottomRadius, double topRadius, double halfHeight,
                                 Vec3 point) {
  const double across = std::sqrt(point.x * point.x + point.z * point.z);
  const Vec3 flat{across, point.y, 0};
  const Vec3 corners[] = {
      {0, -halfHeight}, {bottomRadius, -halfHeight}, {topRadius, halfHeight}, {0, halfHeight}};
  const Vec3 normals[] = {
      {0, -1}, unitVector("normal", {halfHeight, (bottomRadius - topRadius) / 2}), {0, 1}};

  PointProximity inner{{}, -kInfinity};
  PointProximity outer{{}, kInfinity};
  for (int side = 0; side < 3; ++side) {
    const double height = dot(flat - corners[side], normals[side]);
    if (height > inner.distance) inner = {normals[side], height};
    const auto [normal, distance] = scalar::split(
        scalar::offsetFromSegment(scalar::spread(flat), corners[side], corners[side + 1]));
    if (distance < outer.distance) outer = {{normal.x, normal.y}, distance};
  }
  const auto [normal, distance] = inner.distance <= 0 || outer.distance == 0 ? inner : outer;
  const Vec3 outward = across == 0 ? Vec3{1, 0, 0} : Vec3{point.x, 0, point.z} / across;
  return {outward * normal.x + Vec3{0, normal.y, 0}, distance};
}

PointProximity hullProximity(const MeshData& hull, Vec3 point) {
  const auto [outer, faceNormal] = hull.tree.nearest(point);
  if (outer.distance > 0 && dot(outer.normal, faceNormal) > 0) return outer;

  PointProximity inner{{}, -kInfinity};
  for (std::size_t face = 0; face < hull.triangles.size(); ++face) {
    const Vec3 normal = hull.hullNormals[face];
    const double height = dot(point - hull.tree.vertices()[hull.triangles[face][0]], normal);
    if (height > inner.distance) inner = {normal, height};
  }
  // Just under a face, the planes' own rounding may put the point outside.
  const bool isInside =
      inner.distance <= 0 || dot(outer.normal, inner.normal) <= 0 || outer.distance == 0;
  return isInside && isFinite(outer.distance)
             ? PointProximity{inner.normal, std::min(inner.distance, 0.0)}
             : outer;
}

}  // namespace

ShapeQuery shapeQueryOf(const Collider& collider, const Pose& frame) {
  ShapeQuery query = std::visit(QueryOf{}, collider.shape);
  query.pose = composed(frame, checkedPose(collider.offset));
  query.isRotated = xyzOf(query.pose.rotation) != Vec3{};
  query.shape = &collider.shape;
  return query;
}

Bounds boundsOf(const ShapeQuery& query) {
  const Vec3 size = query.size;
  if (query.kind == Kind::Round) return boxOf({size.x, size.x + size.y, size.x});
  if (query.kind == Kind::Box) return boxOf(size);
  const auto ofOther = []<class Own>(const Own& shape) {
    if constexpr (requires { MeshData::of(shape); }) {
      return MeshData::of(shape).tree.bounds();
    } else if constexpr (std::is_same_v<Own, Cylinder> || std::is_same_v<Own, Cone>) {
      return boxOf({shape.radius, shape.halfHeight, shape.radius});
    } else {
      return boxOf({kInfinity, kInfinity, kInfinity});
    }
  };
  return std::visit(ofOther, *query.shape);
}

PointProximity proximityOfOne(const Shape& shape, Vec3 point) {
  if (!isFinite(point)) return {{}, kInfinity};
  if (const auto* mesh = std::get_if<TriangleMesh>(&shape))
    return MeshData::of(*mesh).tree.nearest(point).proximity;
  if (const auto* terrain = std::get_if<Terrain>(&shape))
    return MeshData::of(*terrain).tree.nearest(point).proximity;
  if (const auto* hull = std::get_if<ConvexHull>(&shape))
    return hullProximity(MeshData::of(*hull), point);
  if (const auto* cone = std::get_if<Cone>(&shape))
    return revolvedProximity(cone->radius, 0, cone->halfHeight, point);
  const auto [radius, halfHeight] = std::get<Cylinder>(shape);
  return revolvedProximity(radius, radius, halfHeight, point);
}

}  // namespace detail

using namespace detail;

NearestPoint nearestPoint(std::span<const Collider> colliders, Vec3 point) {
  if (colliders.empty()) throw ParameterError("colliders", "must hold at least one");
  requireFinite("point", point);
  return inStandardFloatMode([&] {
    std::vector<ShapeQuery> queries;
    for (const Collider& collider : colliders) {
      checkCollider(collider);
      queries.push_back(shapeQueryOf(collider, {}));
    }
    double index = 0;
    const auto [lanes, distance] =
        scalar::proximityToNearest(queries.data(), queries.size(), scalar::spread(point), index);
    const Vec3 normal{lanes.x, lanes.y, lanes.z};
    return NearestPoint{point - normal * distance, normal, distance,
                        static_cast<std::size_t>(index)};
  });
}

}  // namespace fieldstep
