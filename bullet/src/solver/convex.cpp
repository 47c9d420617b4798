#include "bullet/src/solver/convex.h"

#include <numbers>

#include "bullet/src/convert.h"
#include "geometry/src/mesh_data.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail::bullet {
namespace {

// How far a core lies inside its shape: this share of the shape's size, up to kMostInset.
constexpr double kInsetShare = 0.02;
constexpr double kMostInset = 0.002;  // m

/// Radians. A cap that is tilted by less keeps fixed corners, instead of following the tilt.
constexpr double kLevel = 1e-3;
/// Triangles of a hull whose normals are this close make one face.
constexpr double kCoplanar = 1 - 1e-10;

double scaleToInset(double extent, double size) {
  return 1 - std::min(size * kInsetShare, kMostInset) / extent;
}

double signOf(double value) { return value < 0 ? -1 : 1; }

/// The unit vector along the part of `direction` normal to Y, or +X if that is at most `least`.
btVector3 outwardOf(const btVector3& direction, double least = 0) {
  const btVector3 across(direction.x(), 0, direction.z());
  return across.length() > least ? across / across.length() : btVector3(1, 0, 0);
}

/// Reduces coplanar points to their convex outline, anticlockwise: Andrew's monotone chain.
void keepOutline(Polygon& points, const btVector3& normal) {
  btVector3 u;
  btVector3 v;
  btPlaneSpace1(normal, u, v);
  const int count = points.size();
  points.quickSort([&](const btVector3& a, const btVector3& b) {
    return std::pair(a.dot(u), a.dot(v)) < std::pair(b.dot(u), b.dot(v));
  });
  const auto extend = [&](int from, btVector3 next) {  // The chain is stored after the points.
    for (int end = points.size(); end >= from + 2; --end) {
      const btVector3 last = points[end - 1] - points[end - 2];
      const btVector3 step = next - points[end - 1];
      if (last.cross(step).dot(normal) > 1e-9 * last.length() * step.length()) break;
      points.pop_back();
    }
    points.push_back(next);
  };
  for (int i = 0; i < count; ++i) extend(count, points[i]);
  const int upper = points.size() - 1;
  for (int i = count - 2; i >= 0; --i) extend(upper, points[i]);
  const int kept = points.size() - 1 - count;
  for (int i = 0; i < kept; ++i) points[i] = points[count + i];
  points.resizeNoInitialize(kept);
}

}  // namespace

Convex::Convex(const Shape& shape) {
  m_shapeType = CUSTOM_CONVEX_SHAPE_TYPE;
  m_collisionMargin = 0;
  take(shape);
  if (isPlane()) return;

  const auto reach = [&](double sign) {
    return Vec3{support({sign, 0, 0}).x(), support({0, sign, 0}).y(), support({0, 0, sign}).z()};
  };
  bounds_ = {reach(-1), reach(1)};
  const Vec3 widths = bounds_.max - bounds_.min;
  size_ = std::min({widths.x, widths.y, widths.z}) / 2;
  if (kind_ == Kind::Box || kind_ == Kind::Cylinder) {
    for (int axis = 0; axis < 3; ++axis) coreScale_[axis] = scaleToInset(half_[axis], size_);
  } else if (!isRound()) {  // Scale uniformly, so that slanted faces keep their normals.
    coreScale_ *= scaleToInset(lengthOf(widths) / 2, size_);
  }
}

Convex::Convex(const Corners& triangle) : corners_(triangle) {
  m_shapeType = CUSTOM_CONVEX_SHAPE_TYPE;
  m_collisionMargin = 0;
  const btVector3 first = triangle[1] - triangle[0];
  const btVector3 second = triangle[2] - triangle[0];
  const btVector3 area = first.cross(second);
  if (area.length() > 1e-12 * first.length() * second.length()) normal_ = area / area.length();
}

void Convex::take(const Shape& shape) {
  const auto revolve = [&](Kind kind, double radius, double halfHeight) {
    kind_ = kind;
    half_ = {radius, halfHeight, radius};
    radius_ = kind == Kind::Round ? radius + halfHeight : lengthOf({radius, halfHeight, 0});
  };
  if (const auto* sphere = std::get_if<Sphere>(&shape)) {
    revolve(Kind::Round, sphere->radius, 0);
  } else if (const auto* circle = std::get_if<Circle>(&shape)) {
    revolve(Kind::Round, circle->radius, 0);
  } else if (const auto* capsule = std::get_if<Capsule>(&shape)) {
    revolve(Kind::Round, capsule->radius, capsule->halfHeight);
  } else if (const auto* cylinder = std::get_if<Cylinder>(&shape)) {
    revolve(Kind::Cylinder, cylinder->radius, cylinder->halfHeight);
  } else if (const auto* cone = std::get_if<Cone>(&shape)) {
    revolve(Kind::Cone, cone->radius, cone->halfHeight);
  } else if (const auto* box = std::get_if<Box>(&shape)) {
    kind_ = Kind::Box;
    half_ = toBullet(box->halfExtents);
    radius_ = half_.length();
  } else if (const auto* flat = std::get_if<Rectangle>(&shape)) {
    kind_ = Kind::Box;  // So deep that the shortest way out is never along Z.
    half_ = {flat->halfWidth, flat->halfHeight, 2 * (flat->halfWidth + flat->halfHeight)};
    radius_ = lengthOf({flat->halfWidth, flat->halfHeight, 0});
  } else if (const auto* plane = std::get_if<Plane>(&shape)) {
    kind_ = Kind::Plane;
    normal_ = toBullet(unitVector("normal", plane->normal));
  } else {
    kind_ = Kind::Hull;
    const Vec3View points = hull_.emplace(std::get<ConvexHull>(shape)).points();
    for (const Vec3 point : points) {
      middle_ += toBullet(point) / static_cast<double>(points.size());
      radius_ = std::max(radius_, lengthOf(point));
    }
  }
}

btVector3 Convex::corner(const btVector3& direction) const {
  const btVector3 up(0, half_.y(), 0);
  if (hull_) {
    const Vec3View points = hull_->points();
    const Vec3 along = fromBullet(direction);
    return toBullet(*std::max_element(points.begin(), points.end(), [&](Vec3 a, Vec3 b) {
      return dot(a, along) < dot(b, along);
    }));
  }
  switch (kind_) {
    case Kind::Round: return up * signOf(direction.y());
    case Kind::Box:
      return half_ * btVector3(signOf(direction.x()), signOf(direction.y()), signOf(direction.z()));
    case Kind::Cylinder: return up * signOf(direction.y()) + outwardOf(direction) * half_.x();
    case Kind::Cone: {
      const btVector3 rim = outwardOf(direction) * half_.x() - up;
      return rim.dot(direction) > up.dot(direction) ? rim : up;
    }
    default: return corners_[direction.dot3(corners_[0], corners_[1], corners_[2]).maxAxis()];
  }
}

btVector3 Convex::support(const btVector3& direction) const {
  return corner(direction) + direction * rounding();
}

btVector3 Convex::localGetSupportingVertexWithoutMargin(const btVector3& direction) const {
  return middle_ + (corner(direction * coreScale_) - middle_) * coreScale_;
}

void Convex::batchedUnitVectorGetSupportingVertexWithoutMargin(const btVector3* directions,
                                                               btVector3* points, int count) const {
  for (int i = 0; i < count; ++i) points[i] = localGetSupportingVertexWithoutMargin(directions[i]);
}

void Convex::calculateLocalInertia(btScalar /*mass*/, btVector3& inertia) const {
  inertia.setZero();
}

void Convex::findBoxFace(const btVector3& direction, Feature& feature) const {
  const int axis = direction.closestAxis();
  const double side = signOf(direction[axis]);
  feature.normal[axis] = side;
  for (const auto& [u, v] : {std::pair(1, 1), {-1, 1}, {-1, -1}, {1, -1}}) {
    btVector3 signs = feature.normal;
    signs[(axis + 1) % 3] = u;
    signs[(axis + 2) % 3] = v * side;
    feature.points.push_back(half_ * signs);
  }
}

void Convex::findHullFace(const btVector3& direction, Feature& feature) const {
  if (!hull_) return;
  const MeshData& mesh = MeshData::of(*hull_);
  const Vec3 along = fromBullet(direction);
  const Vec3 normal =
      *std::max_element(mesh.hullNormals.begin(), mesh.hullNormals.end(),
                        [&](Vec3 a, Vec3 b) { return dot(a, along) < dot(b, along); });
  for (std::size_t face = 0; face < mesh.triangles.size(); ++face) {
    if (dot(mesh.hullNormals[face], normal) < kCoplanar) continue;
    for (const std::uint32_t vertex : mesh.triangles[face]) {
      feature.points.push_back(toBullet(mesh.tree.vertices()[vertex]));
    }
  }
  feature.normal = toBullet(normal);
  keepOutline(feature.points, feature.normal);
}

/// Approximates a cap by an octagon, with a corner at the rim's furthest point along `direction`.
void Convex::findCap(double side, const btVector3& direction, Feature& feature) const {
  feature.normal = {0, side, 0};
  btVector3 spoke = outwardOf(direction, kLevel) * half_.x();
  for (int i = 0; i < 8; ++i) {
    feature.points.push_back(feature.normal * half_.y() + spoke);
    spoke = (spoke + feature.normal.cross(spoke)) / std::numbers::sqrt2;
  }
}

void Convex::findFeature(const btVector3& direction, Feature& feature) const {
  feature.points.resizeNoInitialize(0);
  feature.normal.setZero();
  const auto edge = [&](const btVector3& from, const btVector3& to) {
    feature.points.push_back(from);
    feature.points.push_back(to);
  };
  const btVector3 up(0, half_.y(), 0);
  switch (kind_) {
    case Kind::Round: edge(direction * rounding() + up, direction * rounding() - up); break;
    case Kind::Box: findBoxFace(direction, feature); break;
    case Kind::Hull: findHullFace(direction, feature); break;
    case Kind::Cylinder:
    case Kind::Cone: {
      const btVector3 rim = outwardOf(direction) * half_.x();
      const btVector3 top = kind_ == Kind::Cone ? up : up + rim;
      const btVector3 slant = (top - (rim - up)).normalized();
      const double capSide = kind_ == Kind::Cone ? -1 : signOf(direction.y());
      if (direction.y() * capSide > direction.cross(slant).length()) {
        findCap(capSide, direction, feature);
      } else {
        edge(top, rim - up);
      }
      break;
    }
    case Kind::Triangle: {
      const bool front = normal_.dot(direction) >= 0;
      feature.normal = front ? normal_ : -normal_;
      for (int i = 0; i < 3; ++i) feature.points.push_back(corners_[front ? i : 2 - i]);
      break;
    }
    case Kind::Plane: feature.normal = normal_; break;
  }
  feature.isFace = isPlane() || (feature.points.size() > 2 && !feature.normal.isZero());
  feature.anchor = feature.points.size() != 0 ? feature.points[0] : btVector3(0, 0, 0);
}

void PlacedConvex::findFeature(const btVector3& direction, Feature& feature) const {
  shape.findFeature(direction * frame.getBasis(), feature);
  for (int i = 0; i < feature.points.size(); ++i) feature.points[i] = frame(feature.points[i]);
  feature.normal = frame.getBasis() * feature.normal;
  feature.anchor = frame(feature.anchor);
}

}  // namespace fieldstep::detail::bullet
