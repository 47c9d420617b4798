#pragma once

// Where two convex shapes meet. Only `b` may be a plane or a triangle. Call these in the standard
// floating-point mode.

#include "geometry/src/separation.h"

namespace fieldstep::detail {

/// The points at which two shapes touch, or soon may. They share one normal.
struct Manifold {
  static constexpr std::size_t kMostPoints = 4;

  struct Point {
    Vec3 onA;        ///< From a's position.
    double gap = 0;  ///< m along the normal, as the shapes stand; negative in an overlap
  };

  std::span<Point> points() { return {room, count}; }
  std::span<const Point> points() const { return {room, count}; }
  /// Whether any point comes that near on the move for which it was found.
  bool comesWithin(double gap, Vec3 move) const {
    return count != 0 && distance + std::min(dot(move, normal), 0.0) <= gap;
  }
  /// Also from a's position as it stands.
  Vec3 onB(const Point& point) const {
    return point.onA + shift - normal * (point.gap + dot(shift, normal));
  }

  Vec3 normal;  ///< From b toward a.
  /// m: the least gap. Without points, it is only known that they are this far apart along the
  /// normal.
  double distance = kInfinity;
  Vec3 shift;  ///< How far a will have moved when they meet so.
  std::size_t count = 0;
  Point room[kMostPoints];
};

/// What to look for.
struct Outlook {
  Vec3 move;              ///< m that a goes, in a straight line and as b sees it
  double margin = 0;      ///< m from that path
  double slop = 0;        ///< m: gaps that differ by less are alike
  Vec3 hint;              ///< Zero, or the normal that they last had.
  bool bIsFixed = false;  ///< Static or kinematic.
  double error = 0;       ///< As for separationOf.
};

/// It has no points if they stay further apart than the margin. Its plane is in the way of the move
/// only if b itself is.
Manifold manifoldOf(PlacedConvex a, PlacedConvex b, const Outlook& outlook);

/// Keeps up to four of `points`: the deepest, and those that span the most.
void choosePoints(std::span<const Manifold::Point> points, double slop, Manifold& manifold);

}  // namespace fieldstep::detail
