#pragma once

#include <array>
#include <optional>

#include <BulletCollision/CollisionShapes/btConvexInternalShape.h>
#include <LinearMath/btAlignedObjectArray.h>

#include "fieldstep/shapes.h"
#include "geometry/src/bounds.h"

namespace fieldstep::detail::bullet {

using Polygon = btAlignedObjectArray<btVector3>;
using Corners = std::array<btVector3, 3>;

/// The face or the edge that a shape turns toward some direction.
struct Feature {
  /// Anticlockwise about the normal. An edge has two points, which may coincide; a plane has none.
  Polygon points;
  bool isFace = false;
  btVector3 normal{0, 0, 0};  ///< Of a face: outward, and of length 1.
  btVector3 anchor{0, 0, 0};  ///< A point of a face.
};

/// A solid, a plane or a triangle, in its own frame.
///
/// Bullet's own shapes grow by a margin, or have their corners rounded by it. This one has none:
/// Bullet measures between cores, which are a little smaller and so stay apart in a resting
/// contact. That gives only the normal, and the points come from the true shape.
class Convex final : public btConvexInternalShape {
 public:
  /// Not a mesh or a terrain.
  explicit Convex(const Shape& shape);
  explicit Convex(const Corners& triangle);

  bool isPlane() const { return kind_ == Kind::Plane; }
  bool isRound() const { return kind_ == Kind::Round; }
  /// The normal of a plane or a triangle. Zero for a triangle with no area.
  const btVector3& normal() const { return normal_; }

  // `bounds` and `size` do not apply to a plane or a triangle.
  const Bounds& bounds() const { return bounds_; }
  /// Half of its least width along an axis.
  double size() const { return size_; }
  /// The radius of a sphere or a capsule, and otherwise 0.
  double rounding() const { return isRound() ? half_.x() : 0; }
  /// The radius of curvature across a feature that is not a face.
  double curveRadius() const { return half_.x(); }
  /// From the origin to its furthest point.
  double radius() const { return radius_; }

  /// Its furthest point along a direction of length 1. Not for a plane.
  btVector3 support(const btVector3& direction) const;
  void findFeature(const btVector3& direction, Feature& feature) const;

  /// The support point of the core.
  btVector3 localGetSupportingVertexWithoutMargin(const btVector3& direction) const override;
  void batchedUnitVectorGetSupportingVertexWithoutMargin(const btVector3* directions,
                                                         btVector3* points,
                                                         int count) const override;
  /// The kernel holds the mass properties, so this gives zero.
  void calculateLocalInertia(btScalar mass, btVector3& inertia) const override;
  const char* getName() const override { return "fieldstep"; }

 private:
  enum class Kind { Round, Box, Cylinder, Cone, Hull, Triangle, Plane };

  void take(const Shape& shape);
  /// `support`, without the rounding, for a direction of any length.
  btVector3 corner(const btVector3& direction) const;
  void findBoxFace(const btVector3& direction, Feature& feature) const;
  void findHullFace(const btVector3& direction, Feature& feature) const;
  void findCap(double side, const btVector3& direction, Feature& feature) const;

  Kind kind_ = Kind::Triangle;
  btVector3 half_{0, 0, 0};  // A box's half extents, or the radius, half height and radius again.
  btVector3 normal_{0, 0, 0};
  Corners corners_{};
  std::optional<ConvexHull> hull_;
  Bounds bounds_;
  double size_ = kInfinity;
  double radius_ = 0;
  // The core is the shape, scaled about a point inside it.
  btVector3 middle_{0, 0, 0};
  btVector3 coreScale_{1, 1, 1};
};

/// A convex shape where it stands. Points and directions are the world's.
struct PlacedConvex {
  const Convex& shape;
  btTransform frame;

  btVector3 support(const btVector3& direction) const {
    return frame(shape.support(direction * frame.getBasis()));
  }
  void findFeature(const btVector3& direction, Feature& feature) const;
};

}  // namespace fieldstep::detail::bullet
