#pragma once

// Shapes as convex parts, and moving toward one. Points and vectors are in the shape's own frame.
// Call these in the standard floating-point mode.

#include "geometry/src/triangle_tree.h"

namespace fieldstep::detail {

/// A whole solid, or one triangle of a mesh or terrain.
struct ConvexPart {
  const ShapeQuery* query = nullptr;
  const TriangleTree* triangles = nullptr;  ///< Null for a solid.
  std::uint32_t face = 0;                   ///< In the tree's order.

  /// The normal is never zero. A triangle has no inside, and both of its sides count.
  PointProximity proximityTo(Vec3 point) const;
};

/// Null unless it is a mesh or a terrain.
const TriangleTree* trianglesOf(const ShapeQuery& query);

/// Calls `visit(ConvexPart)` for a solid, or for the triangles under boxes that `wanted` admits.
template <class Wanted, class Visit>
void forEachPart(const ShapeQuery& query, Wanted wanted, Visit visit) {
  const TriangleTree* triangles = trianglesOf(query);
  if (triangles == nullptr) return visit(ConvexPart{&query});
  triangles->tree().forEach(wanted, [&](std::uint32_t face) {
    visit(ConvexPart{&query, triangles, face});
  });
}

// Between the world's frame and the shape's.
Vec3 pointInShape(const ShapeQuery& query, Vec3 point);
Vec3 vectorInShape(const ShapeQuery& query, Vec3 vector);
Vec3 vectorInWorld(const ShapeQuery& query, Vec3 vector);

/// Where an approach ended.
struct Approach {
  double along = 0;    ///< In multiples of the motion.
  PointProximity gap;  ///< The gap at `along`.
  bool arrives = false;
};

/// Conservative advancement: moves one convex shape toward another, by up to `limit` times
/// `motion`, until the gap is within `tolerance` or cannot close. `gapAt(along)` gives the gap,
/// with the normal toward the mover.
///
/// This is Newton's method. The gap is a convex function of `along`, so it never overshoots.
template <class GapAt>
Approach approach(GapAt gapAt, Vec3 motion, double limit, double tolerance) {
  constexpr int kMostIterations = 64;  // In a graze, an iteration only halves the way left.
  Approach now{0, gapAt(0.0)};
  for (int iteration = 0; iteration < kMostIterations && now.gap.distance > tolerance;
       ++iteration) {
    const double closing = -dot(now.gap.normal, motion);
    const double next = now.along + now.gap.distance / closing;
    if (!(closing > 0 && next <= limit && next < kInfinity)) return now;
    if (next == now.along) break;
    now = {next, gapAt(next)};
  }
  now.arrives = now.gap.distance < kInfinity;
  return now;
}

}  // namespace fieldstep::detail
