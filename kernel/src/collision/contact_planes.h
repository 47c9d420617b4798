#pragma once

// The narrow phase of a ball and a collider, over one substep.

#include "kernel/src/collision/obstacles.h"
#include "kernel/src/collision/path.h"
#include "kernel/src/collision/swept_box.h"

namespace fieldstep::detail {

/// A plane that keeps a ball from one convex part of a collider, and is not in its way otherwise.
struct ContactPlane {
  Vec3 normal;         ///< Toward the ball.
  Vec3 point;          ///< On the part.
  double gap = 0;      ///< From the plane to the ball's surface, at the start.
  double arrival = 0;  ///< The share of the substep after which they touch, or else infinity.
  std::uint32_t face = 0;
  double lift = 0;  ///< m by which it moves along its normal in the substep, to follow a bend.

  bool touches(double radius) const;
};

/// A ball's path as one collider sees it.
class RelativePath {
 public:
  /// A ball that closes on a part by no more than `calmMove` lies on it, and keeps the normal of
  /// the start, where gravity was sampled. Any other would speed it up on its way round a planet.
  RelativePath(const Path& path, const Obstacle& obstacle, double calmMove = 0);

  /// Calls `visit(ContactPlane)` for the parts that it may come within `margin` of.
  template <class Visit>
  void forEachContactPlane(double margin, Visit visit) const {
    forEachPartWithin(local_.radius + margin, [&](const ConvexPart& part) {
      if (const auto contactPlane = contactPlaneWith(part, margin)) visit(*contactPlane);
    });
  }

  /// For a ball that rides a mesh into a gentle hollow: one plane that takes it round the bend,
  /// however many facets it crosses. The path then becomes the chord that the ball will take, and
  /// slightly thinner, so that it clears those facets.
  std::optional<ContactPlane> followBend();

  /// The share of the path after which the ball would sink in further, or else infinity.
  double shareUntilSinking() const;

 private:
  template <class Visit>
  void forEachPartWithin(double reach, Visit visit) const {
    if (query_.kind != ShapeQuery::Kind::OneByOne) return visit(ConvexPart{&query_});
    const SweptBox box(local_.start, reach, local_.move);
    forEachPart(
        query_, [&](const Bounds& bounds) { return box.reaches(bounds, 1); }, visit);
  }

  std::optional<ContactPlane> contactPlaneWith(const ConvexPart& part, double margin) const;
  Approach approachWith(const ConvexPart& part, double radius) const;

  const ShapeQuery& query_;
  Path local_;
  double calmMove_;
};

/// Calls `visit(Obstacle)` for those that the ball can meet, and may come within `margin` of.
template <class Visit>
void forEachObstacleAlong(const Obstacles& obstacles, const Path& path, const BallTraits& traits,
                          double margin, Visit visit) {
  const SweptBox box(path.start, path.radius + margin, path.move);
  obstacles.forEach([&](const Bounds& bounds) { return box.reaches(bounds, 1); },
                    [&](const Obstacle& obstacle) {
                      if (canMeet(traits, obstacle.contact())) visit(obstacle);
                    });
}

/// True only if no collider comes into the sphere in this step.
bool isClear(const Obstacles& obstacles, const BallGrid::Sphere& sphere);

}  // namespace fieldstep::detail
