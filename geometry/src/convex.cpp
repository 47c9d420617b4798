#include "geometry/src/convex.h"

#include <numbers>

#include "geometry/src/mesh_data.h"

namespace fieldstep::detail {
namespace {

using ConvexKind = Convex::Kind;

/// rad. A cap that is tilted less keeps the corners of its own frame, so that they do not wander.
constexpr double kLevelCap = 0.005;

struct ConvexOf {
  Convex operator()(const Sphere& s) const { return Convex::ofSphere(s.radius); }
  Convex operator()(const Circle& s) const { return Convex::ofSphere(s.radius, true); }
  Convex operator()(const Capsule& s) const {
    return {ConvexKind::Round, false, halfOf(s), s.radius, s.radius + s.halfHeight};
  }
  Convex operator()(const Box& s) const {
    const Vec3 half = s.halfExtents;
    return {ConvexKind::Box, false, half, std::min({half.x, half.y, half.z}), lengthOf(half)};
  }
  /// At this depth, the shortest way out of it is never through the front or the back.
  Convex operator()(const Rectangle& s) const {
    const Vec3 half{s.halfWidth, s.halfHeight, 2 * std::max(s.halfWidth, s.halfHeight)};
    return {ConvexKind::Box, true, half, std::min(half.x, half.y), lengthOf({half.x, half.y})};
  }
  Convex operator()(const Cylinder& s) const {
    return {ConvexKind::Cylinder, false, halfOf(s), std::min(s.radius, s.halfHeight),
            lengthOf({s.radius, s.halfHeight})};
  }
  Convex operator()(const Cone& s) const {
    const double slant = lengthOf({s.radius, 2 * s.halfHeight});
    return {ConvexKind::Cone, false, halfOf(s), 2 * s.halfHeight * (s.radius / (s.radius + slant)),
            lengthOf({s.radius, s.halfHeight})};
  }
  Convex operator()(const ConvexHull& s) const {
    const Polytope& hull = MeshData::of(s).polytope;
    return {ConvexKind::Hull, false, {}, hull.innerRadius(), hull.outerRadius(), &hull};
  }
  Convex operator()(const Plane& s) const {
    return {ConvexKind::Plane, false, unitVector("normal", s.normal)};
  }
  Convex operator()(const TriangleMesh& /*mesh*/) const { return {ConvexKind::Triangle}; }
  Convex operator()(const Terrain& /*terrain*/) const { return {ConvexKind::Triangle}; }

  template <class Revolved>
  static Vec3 halfOf(const Revolved& s) {
    return {s.radius, s.halfHeight, s.radius};
  }
};

void setCorners(Feature& feature, Vec3 normal, std::initializer_list<Vec3> corners) {
  feature.normal = normal;
  feature.count = corners.size();
  std::ranges::copy(corners, feature.corners);
}

void findBoxFace(Vec3 half, Vec3 direction, Feature& feature) {
  const Vec3 size{std::abs(direction.x), std::abs(direction.y), std::abs(direction.z)};
  const std::size_t axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
  Vec3 normal;
  Vec3 u;
  Vec3 v;
  normal.*kAxes[axis] = std::copysign(1.0, direction.*kAxes[axis]);
  u.*kAxes[(axis + 1) % 3] = half.*kAxes[(axis + 1) % 3];
  v.*kAxes[(axis + 2) % 3] = half.*kAxes[(axis + 2) % 3];
  const Vec3 center = normal * half.*kAxes[axis];
  setCorners(feature, normal, {center + u + v, center - u + v, center - u - v, center + u - v});
}

/// A cap is an octagon, with a corner at its furthest point.
void findRevolvedFeature(const Convex& shape, Vec3 direction, Feature& feature) {
  const auto [radius, height, unused] = shape.half;
  const double sine = lengthOf({direction.x, 0, direction.z});
  const Vec3 u =
      sine > kLevelCap ? Vec3{direction.x, 0, direction.z} * (radius / sine) : Vec3{radius, 0, 0};
  const bool isCone = shape.kind == ConvexKind::Cone;
  const double ofSide =
      isCone ? (2 * height * sine + radius * direction.y) / lengthOf({radius, 2 * height}) : sine;
  const Vec3 top{0, height, 0};
  if (ofSide >= (isCone ? -direction.y : std::abs(direction.y)))
    return setCorners(feature, {}, {u - top, isCone ? top : top + u});

  const Vec3 center = direction.y > 0 ? top : -top;
  const Vec3 v{-u.z, 0, u.x};
  const Vec3 s = (u + v) * (std::numbers::sqrt2 / 2);
  const Vec3 t = (v - u) * (std::numbers::sqrt2 / 2);
  setCorners(feature, {0, std::copysign(1.0, center.y), 0},
             {center + u, center + s, center + v, center + t, center - u, center - s, center - v,
              center - t});
}

/// Of a face with too many corners, it takes some evenly, starting from the furthest.
void findHullFace(const Polytope& hull, Vec3 direction, Feature& feature) {
  const std::uint32_t furthest = hull.furthestAlong(direction);
  const Polytope::Face& face = hull.faceToward(furthest, direction);
  const std::span<const std::uint32_t> all = hull.cornersOf(face);
  feature.normal = face.normal;
  feature.count = std::min(all.size(), Feature::kMostCorners);
  if (feature.count == all.size()) {
    std::ranges::transform(all, feature.corners, [&](auto one) { return hull.corners()[one]; });
    return;
  }
  const bool isLevel = dot(face.normal, direction) > 1 - kLevelCap * kLevelCap / 2;
  const auto first =
      isLevel ? 0 : static_cast<std::size_t>(std::ranges::find(all, furthest) - all.begin());
  for (std::size_t at = 0; at < feature.count; ++at)
    feature.corners[at] =
        hull.corners()[all[(first + at * all.size() / feature.count) % all.size()]];
}

void findTriangleFace(const Vec3* corners, Vec3 direction, Feature& feature) {
  const Vec3 area = cross(corners[1] - corners[0], corners[2] - corners[0]);
  const double length = std::copysign(lengthOf(area), dot(area, direction));
  if (length == 0) return setCorners(feature, {}, {corners[0]});
  setCorners(feature, area / length, {corners[0], corners[1], corners[2]});
}

}  // namespace

Convex Convex::of(const Shape& shape) { return std::visit(ConvexOf{}, shape); }

Vec3 Convex::middle() const {
  if (kind == Kind::Hull) return hull->middle();
  return {0, kind == Kind::Cone ? innerRadius - half.y : 0, 0};
}

void PlacedConvex::findFeature(Vec3 direction, Feature& feature) const {
  const Vec3 own = transposeTimes(axes, direction);
  switch (shape->kind) {
    case ConvexKind::Round: {
      const Vec3 side = own * shape->half.x;
      const Vec3 top{0, shape->half.y, 0};
      setCorners(feature, {}, {side - top, side + top});
      feature.count = top.y == 0 ? 1 : 2;
      break;
    }
    case ConvexKind::Box: findBoxFace(shape->half, own, feature); break;
    case ConvexKind::Hull: findHullFace(*shape->hull, own, feature); break;
    case ConvexKind::Triangle: findTriangleFace(shape->corners, own, feature); break;
    case ConvexKind::Plane: setCorners(feature, shape->half, {}); break;
    default: findRevolvedFeature(*shape, own, feature);
  }
  feature.normal = times(axes, feature.normal);
  for (Vec3& corner : std::span(feature.corners, feature.count))
    corner = position + times(axes, corner);
}

Bounds PlacedConvex::bounds() const {
  const Vec3 half = shape->half;
  Bounds bounds;
  for (const auto axis : kAxes) {
    const Vec3 own{axes.x.*axis, axes.y.*axis, axes.z.*axis};
    const bool isSymmetric = shape->kind != ConvexKind::Cone && shape->kind != ConvexKind::Hull;
    const double most = shape->kind == ConvexKind::Box
                            ? dot(half, {std::abs(own.x), std::abs(own.y), std::abs(own.z)})
                            : dot(shape->support(own), own) + shape->rounding();
    bounds.min.*axis = position.*axis + (isSymmetric ? -most : dot(shape->support(-own), own));
    bounds.max.*axis = position.*axis + most;
  }
  return bounds;
}

}  // namespace fieldstep::detail
