#pragma once

// Plain data that the per-ISA nearest-point queries read.

#include "fieldstep/collider.h"
#include "geometry/src/bounds.h"

namespace fieldstep::detail {

/// A collider placed in world space.
struct ShapeQuery {
  enum class Kind : std::uint8_t {
    Round,     ///< `size` is the radius, and half of the core's length.
    Box,       ///< `size` is the half extents.
    Plane,     ///< `size` is the unit normal.
    OneByOne,  ///< Any other shape: proximityOfOne takes a point at a time.
  };

  Kind kind = Kind::OneByOne;
  bool isRotated = false;
  Vec3 size;
  Pose pose;
  const Shape* shape = nullptr;
};

/// A later candidate is nearer only if it is below this share of the best, so that rounding does
/// not decide a tie.
inline constexpr double kClearlyNearer = 1 - 0x1p-46;

/// As in NearestPoint.
struct PointProximity {
  Vec3 normal;
  double distance = 0;
};

// Call these in the standard floating-point mode, with checked colliders.

/// The result points into `collider`, which must outlive it.
ShapeQuery shapeQueryOf(const Collider& collider, const Pose& frame);
/// In the shape's own frame.
Bounds boundsOf(const ShapeQuery& query);
/// `point` is in the shape's own frame. A non-finite point is infinitely far away.
PointProximity proximityOfOne(const Shape& shape, Vec3 point);

}  // namespace fieldstep::detail
