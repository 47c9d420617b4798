#pragma once

// Where two convex shapes, A and B, meet in a substep. Only B may be a plane.

#include <span>
#include <vector>

#include "bullet/src/solver/convex.h"

namespace fieldstep::detail::bullet {

/// The contact force on A, in newtons.
struct Force {
  double normal = 0;
  btVector3 friction{0, 0, 0};
};

struct Point {
  btVector3 onA;  ///< Both points are as at the start of the substep.
  btVector3 onB;
  double gap = 0;  ///< m; negative in an overlap

  Force carried;  ///< From earlier substeps. The solver starts from it.
  Force solved;
  bool bounces = false;
};

/// The points that share a normal.
struct Manifold {
  static constexpr std::size_t kMostPoints = 8;

  int triangle = 0;      ///< Of B, if that is a mesh or a terrain.
  btVector3 normal;      ///< From B toward A.
  double footprint = 0;  ///< m: the lever arm of rolling and spinning friction
  std::size_t count = 0;
  std::array<Point, kMostPoints> room;

  std::span<Point> points() { return {room.data(), count}; }
  std::span<const Point> points() const { return {room.data(), count}; }
  /// Gives each of the earlier manifold's forces to the nearest point.
  void inherit(const Manifold& earlier);
};

/// The motion and tolerances of one pair's contact search.
struct Outlook {
  btVector3 motion;   ///< m that A moves relative to B in the substep
  double margin = 0;  ///< m: how far from that path to search
  double slop = 0;    ///< m: shapes this close count as touching
  bool isFlat = false;
  bool bIsFixed = false;  ///< Static or kinematic.
};

/// The closest approach of two shapes. The distance is negative in an overlap.
struct Gap {
  btVector3 normal;  ///< From B toward A.
  btVector3 onA;
  double distance = 0;
  btVector3 shift{0, 0, 0};  ///< How far A has moved along its path at this approach.

  btVector3 onB() const { return onA - normal * distance; }
};

/// Where A's path first comes within the margin of B. `hint` is a likely normal.
std::optional<Gap> firstApproach(const PlacedConvex& a, const PlacedConvex& b,
                                 const Outlook& outlook, const btVector3& hint);

/// Makes a whole manifold at once, by clipping the features that face each other. Bullet's own
/// algorithms gather one point in each step, on which a cylinder or a hull rocks and never sleeps.
class ManifoldMaker {
 public:
  Manifold make(const PlacedConvex& a, const PlacedConvex& b, const Gap& gap,
                const Outlook& outlook);

 private:
  void keepBehind(Polygon& points, const btVector3& normal, const btVector3& through);
  void clipToFace(const Feature& face, Polygon& points, bool faceIsOfA);
  void clipToEdge(const btVector3& normal);
  void choosePoints(double spacing, Manifold& manifold);

  Feature ofA_;
  Feature ofB_;
  Polygon clipped_;
  std::vector<Gap> found_;
  std::vector<double> clearances_;
};

}  // namespace fieldstep::detail::bullet
