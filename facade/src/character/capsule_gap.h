#pragma once

// Call these in the standard floating-point mode.

#include <algorithm>
#include <cmath>

#include "geometry/src/convex_parts.h"
#include "kernel/src/collision/path.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {

/// As much of `whole` as `vector` goes along with: from none of it to all.
inline Vec3 sharedPart(Vec3 whole, Vec3 vector) {
  const double along = dot(vector, whole);
  return along > 0 ? whole * std::min(along / dot(whole, whole), 1.0) : Vec3{};
}

struct PlacedCapsule {
  Vec3 center;
  Vec3 halfCore;  ///< From the centre to the upper cap's centre. Zero for a sphere.
  double radius = 0;

  PlacedCapsule movedBy(Vec3 shift) const { return {center + shift, halfCore, radius}; }
  Vec3 halfExtents() const {
    return {std::fabs(halfCore.x) + radius, std::fabs(halfCore.y) + radius,
            std::fabs(halfCore.z) + radius};
  }
};

struct CapsuleGap {
  /// Negative in an overlap, which a move of that length along the normal ends.
  PointProximity proximity;
  Vec3 point;  ///< On the part.
};

/// In the frame of the part's shape.
CapsuleGap gapBetween(const PlacedCapsule& capsule, const ConvexPart& part);

}  // namespace fieldstep::detail
