#pragma once

// A sphere, which may be a point, against one shape where it stands. Points and vectors are in the
// world's frame. Call these in the standard floating-point mode.

#include <optional>

#include "geometry/src/convex_parts.h"

namespace fieldstep::detail {

struct ShapeHit {
  double distance = 0;  ///< m along the ray
  Vec3 point;
  Vec3 normal;
};

/// `direction` has length 1. `limit` decides whether there is a hit, but never changes its bits.
std::optional<ShapeHit> castSphereAt(const ShapeQuery& shape, Vec3 origin, double radius,
                                     Vec3 direction, double limit);

bool sphereTouches(const ShapeQuery& shape, Vec3 center, double radius);

}  // namespace fieldstep::detail
