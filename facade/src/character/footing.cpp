#include "facade/src/character/footing.h"

namespace fieldstep::detail {
namespace {

/// The toe is cast down at intervals of its own radius, so that it finds even the thinnest rail.
constexpr int kToesPerRadius = 8;

/// Radians added to the slope limit, so that a slope exactly at the limit is walkable.
constexpr double kSpareAngle = 1e-7;

}  // namespace

Gait::Gait(const CharacterSettings& settings)
    : slopeLimit(sineCosine(settings.slopeLimit + kSpareAngle)), stepHeight(settings.stepHeight) {}

bool FootingFinder::isWalkable(Vec3 normal) const {
  return dot(normal, stance_.up) > 0 &&
         lengthOf(across(normal, stance_.up)) <= gait_.slopeLimit.sine;
}

PlacedCapsule FootingFinder::toeAt(Vec3 center) const {
  return {center, {}, stance_.capsule.radius / kToesPerRadius};
}

Vec3 FootingFinder::awayFrom(const Blocker& obstacle) const {
  const Vec3 level = across(obstacle.normal, stance_.up);
  const double length = lengthOf(level);
  return length > 1e-9 ? level / length : Vec3{};
}

std::optional<Footing> FootingFinder::firstTread(const Search& search) const {
  const PlacedCapsule toe = toeAt(search.start);
  const Vec3 down = stance_.up * (search.lowest - stance_.heightOf(search.start));
  for (int place = 0; place <= kToesPerRadius && place * toe.radius <= search.reach; ++place) {
    const auto hit = surroundings_.cast(toe.movedBy(search.heading * (place * toe.radius)), down);
    if (!hit || !isWalkable(hit->normal)) continue;
    const double height = stance_.heightOf(hit->point);
    if (height > search.lowest && height <= search.highest)
      return Footing{hit->body, hit->point, hit->normal};
  }
  return {};
}

std::optional<Footing> FootingFinder::stepOnto(const Blocker& obstacle, Vec3 tread) const {
  const double slop = surroundings_.slop();
  const double radius = stance_.capsule.radius;
  const Vec3 heading = -awayFrom(obstacle);
  const double highest =
      std::min(stance_.heightOf(tread), stance_.heightOf(obstacle.point)) + gait_.stepHeight + slop;
  if (heading == Vec3{} || highest <= 2 * slop) return {};

  // The toe goes out over the step, as far as a radius past the obstacle.
  const PlacedCapsule toe = toeAt(stance_.sole() + stance_.up * (highest + toeAt({}).radius));
  const double toObstacle = dot(obstacle.point - toe.center, heading);
  const auto wall = surroundings_.cast(toe, heading * (toObstacle + radius));
  return firstTread({.start = toe.center + heading * toObstacle,
                     .heading = heading,
                     .reach = wall ? (toObstacle + radius) * wall->share - toObstacle : radius,
                     .lowest = 2 * slop,
                     .highest = highest});
}

bool FootingFinder::hasStepBelow(const Blocker& edge, const Footing& top) const {
  const double slop = surroundings_.slop();
  const double height = stance_.heightOf(top.tread);
  const double toeAbove = height + toeAt({}).radius - stance_.heightOf(edge.point);
  return firstTread({.start = edge.point + stance_.up * toeAbove,
                     .heading = awayFrom(edge),
                     .reach = stance_.capsule.radius,
                     .lowest = height - gait_.stepHeight - 2 * slop,
                     .highest = stance_.heightOf(edge.point) - 2 * slop})
      .has_value();
}

std::optional<Footing> FootingFinder::landingOn(const Blocker& obstacle, Vec3 tread,
                                                Vec3 heading) const {
  if (isWalkable(obstacle.normal)) return Footing{obstacle.body, obstacle.point, obstacle.normal};
  if (dot(obstacle.normal, stance_.up) <= 0) return {};
  const std::optional<Footing> top = stepOnto(obstacle, tread);
  // The character lowers itself round the edge of a step, but falls off the edge of a cliff.
  const bool isLeaving = dot(heading, awayFrom(obstacle)) > lengthOf(heading) * 1e-6;
  return top && (!isLeaving || hasStepBelow(obstacle, *top)) ? top : std::nullopt;
}

std::optional<Footing> FootingFinder::wedgedBy(const Blocker& obstacle, const Fence& fence) const {
  // On a single plane, the length of `slide` is the sine of the slope.
  const Vec3 slide = fence.clipped(-stance_.up);
  if (lengthOf(slide) > gait_.slopeLimit.sine) return {};
  const Vec3 support = stance_.up + slide;
  return Footing{obstacle.body, stance_.sole(), support / lengthOf(support)};
}

}  // namespace fieldstep::detail
