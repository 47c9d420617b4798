#include "kernel/src/collision/contact_planes.h"

#include "kernel/src/collision/tolerances.h"

namespace fieldstep::detail {
namespace {

// As shares of the radius.

/// A cast stops this short of a surface. At an edge that it grazes, that tilts the normal by the
/// square root of twice as much.
constexpr double kArrived = 1e-9;
constexpr double kSinking = 0.1;

}  // namespace

bool ContactPlane::touches(double radius) const { return arrival <= 1 || gap <= radius * kSlop; }

RelativePath::RelativePath(const Path& path, const Obstacle& obstacle, double calmMove)
    : query_(obstacle.collider->query),
      local_{pointInShape(query_, path.start),
             vectorInShape(query_, path.move - obstacle.moveAt(path.start)), path.radius},
      calmMove_(calmMove) {}

Approach RelativePath::approachWith(const ConvexPart& part, double radius) const {
  const auto gapAt = [&](double along) {
    PointProximity near = part.proximityTo(local_.start + local_.move * along);
    near.distance -= radius;
    return near;
  };
  return approach(gapAt, local_.move, 1, radius * kArrived);
}

std::optional<ContactPlane> RelativePath::contactPlaneWith(const ConvexPart& part,
                                                           double margin) const {
  const auto& [start, move, radius] = local_;
  PointProximity near = part.proximityTo(start);
  double gap = near.distance - radius;
  double closing = -dot(near.normal, move);
  if (!(gap - std::max(closing, 0.0) <= margin)) return std::nullopt;

  double along = 0;
  const bool liesOn = gap <= 0 || (gap <= closing && closing <= calmMove_);
  double arrival = liesOn ? 0 : gap <= closing ? gap / closing : kInfinity;
  const double shortMove = radius * kShortMove;
  if (!liesOn && gap <= closing && query_.kind != ShapeQuery::Kind::Plane &&
      dot(move, move) > shortMove * shortMove) {
    // The plane that faces it now is in its way, but the part may not be.
    const Approach end = approachWith(part, radius);
    along = end.along;
    near = {end.gap.normal, end.gap.distance + radius};
    closing = -dot(near.normal, move);
    if (!end.arrives && closing <= 0) return std::nullopt;
    gap = std::max(end.gap.distance + closing * along, 0.0);
    arrival = end.arrives ? along : kInfinity;
  }
  const Vec3 point = start + move * along - near.normal * near.distance;
  return ContactPlane{vectorInWorld(query_, near.normal),
                      query_.pose.position + vectorInWorld(query_, point), gap, arrival, part.face};
}

double RelativePath::shareUntilSinking() const {
  double share = kInfinity;
  forEachPartWithin(local_.radius, [&](const ConvexPart& part) {
    const double clear = std::min(local_.radius, part.proximityTo(local_.start).distance);
    if (!(clear > 0)) return;
    const Approach end = approachWith(part, std::max(clear - local_.radius * kSinking, clear / 2));
    if (end.arrives) share = std::min(share, end.along);
  });
  return share;
}

bool isClear(const Obstacles& obstacles, const BallGrid::Sphere& sphere) {
  bool clear = true;
  const auto around = [&](Vec3 center) {
    return [&, center](const Bounds& bounds) {
      return clear && squaredDistance(bounds, center) <= sphere.radius * sphere.radius;
    };
  };
  obstacles.forEach(around(sphere.center), [&](const Obstacle& obstacle) {
    clear &= obstacle.movement == nullptr;
    if (!clear) return;
    const ShapeQuery& query = obstacle.collider->query;
    const Vec3 center = pointInShape(query, sphere.center);
    forEachPart(query, around(center), [&](const ConvexPart& part) {
      clear &= part.proximityTo(center).distance > sphere.radius;
    });
  });
  return clear;
}

}  // namespace fieldstep::detail
