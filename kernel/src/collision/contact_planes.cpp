#include "kernel/src/collision/contact_planes.h"

#include "kernel/src/collision/tolerances.h"

namespace fieldstep::detail {
namespace {

// As shares of the radius.

/// A cast stops this short of a surface. At an edge that it grazes, that tilts the normal by the
/// square root of twice as much.
constexpr double kArrived = 1e-9;
constexpr double kSinking = 0.1;
/// A ball this near to a surface rides on it.
constexpr double kRiding = 0.01;

/// The cosine of the greatest bend in one substep that counts as gentle.
constexpr double kGentleBend = 0.98;

/// How far the normal of a bend leans toward the next facet. The ball then loses about what a dead
/// hit on each facet would take, and never gains.
constexpr double kLean = 0.25;

bool areAlike(Vec3 normal, Vec3 other) { return dot(normal, other) > 1 - 1e-14; }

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

// Turning the ball by the normal where it ends would lose the square of the whole bend, where the
// facets take only the sum of their own squares. So it turns by about its present one.
std::optional<ContactPlane> RelativePath::followBend() {
  auto& [start, move, radius] = local_;
  const auto nearAt = [&](double along) {
    return proximityOfOne(*query_.shape, local_.start + local_.move * along);
  };
  const PointProximity first = nearAt(0);
  const PointProximity last = nearAt(1);
  const double gap = first.distance - radius;
  const double sinking = std::min(gap, 0.0) - (last.distance - radius);
  if (!(std::fabs(gap) <= radius * kRiding && sinking > 0) ||
      !(dot(first.normal, last.normal) > kGentleBend &&
        dot(last.normal - first.normal, move) < 0) ||
      areAlike(first.normal, last.normal)) {
    return std::nullopt;
  }

  constexpr int kBisections = 7;
  Vec3 next = last.normal;
  double before = 0;
  double after = 1;
  for (int left = kBisections; left != 0; --left) {
    const double middle = (before + after) / 2;
    const Vec3 between = nearAt(middle).normal;
    if (!(dot(between, first.normal) > kGentleBend)) break;
    const bool isFirst = areAlike(between, first.normal);
    (isFirst ? before : after) = middle;
    if (!isFirst) next = between;
  }
  const Vec3 leaning = first.normal + next * kLean;
  const Vec3 normal = leaning / lengthOf(leaning);
  move += normal * (sinking / dot(normal, last.normal));
  radius *= 1 - 2 * kRiding;
  calmMove_ = 0;  // It lies on no facet now.
  const Vec3 point = start - first.normal * first.distance;
  return ContactPlane{.normal = vectorInWorld(query_, normal),
                      .point = query_.pose.position + vectorInWorld(query_, point),
                      .gap = std::min(gap, 0.0),
                      .lift = dot(normal, move)};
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
