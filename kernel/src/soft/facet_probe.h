#pragma once

#include <optional>

#include "geometry/src/convex_parts.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {

/// How a soft body's facet stands to a convex part, in that part's frame.
struct FacetProbe {
  /// A part whose normals at two corners are so alike is about flat between them.
  static constexpr double kFlat = 0.95;
  /// A point with no more weight on a corner lies on the opposite edge, or at the other end.
  static constexpr double kLeastWeight = 0.01;

  struct EdgePoint {
    double share = 0;
    Vec3 normal;  ///< From the part, and at right angles to the edge.
    double distance = 0;
  };

  /// False only if no point of it is within reach. If true, the members below may be used.
  bool mayReach(const ConvexPart& part, double reach) {
    slopesInward = true;
    for (std::size_t corner = 0; corner < 3; ++corner) {
      near[corner] = part.proximityTo(corners[corner]);
      // The distance is convex, so it lies above its tangent plane.
      const auto slopeTo = [&](std::size_t step) {
        return dot(near[corner].normal, corners[(corner + step) % 3] - corners[corner]);
      };
      const double steepest = std::min({slopeTo(1), slopeTo(2), 0.0});
      if (near[corner].distance + steepest > reach) return false;
      slopesInward &= steepest < 0;
    }
    return true;
  }

  Vec3 edge(std::size_t from) const { return corners[(from + 1) % 3] - corners[from]; }
  bool isCurvedAlong(std::size_t from) const {
    return !(dot(near[from].normal, near[(from + 1) % 3].normal) > kFlat);
  }

  /// Where, between its ends, an edge draws away from the part at that slope, in m over its whole
  /// length. With 0 that is the nearest point. It is found by bisection.
  std::optional<EdgePoint> findOnEdge(const ConvexPart& part, std::size_t from,
                                      double slope = 0) const {
    constexpr int kBisections = 10;
    const Vec3 way = edge(from);
    if (!(dot(near[from].normal, way) < slope && dot(near[(from + 1) % 3].normal, way) > slope))
      return std::nullopt;
    double share = 0.5;
    PointProximity found = part.proximityTo(corners[from] + way * share);
    for (double step = 0.25; step > 0.5 / (1 << kBisections); step /= 2) {
      share += dot(found.normal, way) < slope ? step : -step;
      found = part.proximityTo(corners[from] + way * share);
    }
    const Vec3 normal = found.normal - way * (dot(found.normal, way) / dot(way, way));
    if (!(share > kLeastWeight && share < 1 - kLeastWeight && lengthOf(normal) > 0.5))
      return std::nullopt;
    return EdgePoint{share, normal / lengthOf(normal), found.distance};
  }

  Vec3 corners[3];
  PointProximity near[3];
  bool slopesInward = false;  ///< From each corner, it nears the part along some edge.
};

}  // namespace fieldstep::detail
