#pragma once

// Convex shapes as contacts see them. Use them in the standard floating-point mode.

#include <cmath>

#include "fieldstep/shapes.h"
#include "geometry/src/bounds.h"
#include "geometry/src/polytope.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {

/// A solid, a plane or a triangle, in its own frame. It has its true size, with no margin.
struct Convex {
  enum class Kind : std::uint8_t { Round, Box, Cylinder, Cone, Hull, Triangle, Plane };

  /// Not a mesh or a terrain. The result points into a hull, which must outlive it.
  static Convex of(const Shape& shape);
  static Convex ofSphere(double radius, bool isFlat = false) {
    return {Kind::Round, isFlat, {radius, 0, radius}, radius, radius};
  }
  /// The result points at the three corners.
  static Convex ofTriangle(const Vec3* corners) {
    return {.kind = Kind::Triangle, .corners = corners};
  }

  /// m by which a sphere or a capsule stands out from its core, which is a point or a line. Any
  /// other shape is its own core.
  double rounding() const { return kind == Kind::Round ? half.x : 0; }
  /// The furthest point of the core along a direction of any length. A plane has none.
  Vec3 support(Vec3 direction) const;
  /// A point well inside a solid.
  Vec3 middle() const;

  Kind kind = Kind::Round;
  /// A circle or a rectangle, whose contacts lie in the XY plane.
  bool isFlat = false;
  /// A box's half extents, a plane's unit normal, or else the radius, half height and radius.
  Vec3 half;
  double innerRadius = kInfinity;  ///< m: about half of its least width
  double outerRadius = kInfinity;  ///< m from its origin to its furthest point
  const Polytope* hull = nullptr;
  const Vec3* corners = nullptr;
};

/// The face or the line that a shape turns toward some direction.
struct Feature {
  static constexpr std::size_t kMostCorners = 16;

  Feature() {}  // NOLINT(modernize-use-equals-default): the corners are left unset.

  bool isFace() const { return normal != Vec3{}; }

  std::size_t count = 0;  ///< 1 for a point, 2 for a line, and 0 for a whole plane.
  Vec3 normal;            ///< Outward and of length 1, or zero unless it is a face.
  union {
    Vec3 corners[kMostCorners];
  };
};

/// A convex shape where it stands. Points and directions are the world's.
struct PlacedConvex {
  const Convex* shape = nullptr;
  Vec3 position;
  Mat3 axes = diagonalMatrix(1, 1, 1);

  Vec3 support(Vec3 direction) const {
    return position + times(axes, shape->support(transposeTimes(axes, direction)));
  }
  /// `direction` has length 1.
  void findFeature(Vec3 direction, Feature& feature) const;
  /// Of a solid. Those of a circle or a rectangle stand out of its plane.
  Bounds bounds() const;
};

inline Vec3 Convex::support(Vec3 direction) const {
  const auto onRim = [&](double y) {
    const double squared = direction.x * direction.x + direction.z * direction.z;
    const double scale = squared > 0 ? half.x / std::sqrt(squared) : 0;
    return Vec3{direction.x * scale, y, direction.z * scale};
  };
  const double end = std::copysign(half.y, direction.y);
  switch (kind) {
    case Kind::Box:
      return {std::copysign(half.x, direction.x), end, std::copysign(half.z, direction.z)};
    case Kind::Cylinder: return onRim(end);
    case Kind::Cone: {
      const Vec3 rim = onRim(-half.y);
      return dot(rim, direction) > half.y * direction.y ? rim : Vec3{0, half.y, 0};
    }
    case Kind::Hull: return hull->corners()[hull->furthestAlong(direction)];
    case Kind::Triangle: {
      const Vec3& first = corners[dot(corners[1], direction) > dot(corners[0], direction) ? 1 : 0];
      return dot(corners[2], direction) > dot(first, direction) ? corners[2] : first;
    }
    default: return {0, end, 0};
  }
}

}  // namespace fieldstep::detail
