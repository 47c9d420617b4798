#include "geometry/src/separation.h"

#include <optional>
#include <tuple>

#include "geometry/src/simplex.h"

namespace fieldstep::detail {
namespace {

// As shares of the smaller inner radius.

/// The error of a distance between curved surfaces. That of the normal is about its square root.
constexpr double kDistanceTolerance = 2e-5;
/// Overlapping shapes are moved this far apart to be measured.
constexpr double kStandOff = 0.02;
/// A hint or a face that gives a deeper overlap may be far from the true normal.
constexpr double kShallow = 0.2;

constexpr int kMostSupports = 32;
constexpr int kMostStandOffs = 8;
/// The cosine of a turn of the normal so small that another round would not matter.
constexpr double kSettledNormal = 1 - 2e-4;

/// As the arguments of separationOf.
struct Demand {
  double reach = kInfinity;
  double error = 0;
};

double innerRadiusOf(const PlacedConvex& a, const PlacedConvex& b) {
  return std::min(a.shape->innerRadius, b.shape->innerRadius);
}

double coreGapAlong(const PlacedConvex& a, const PlacedConvex& b, Vec3 normal) {
  return dot(a.support(-normal) - b.support(normal), normal);
}

/// The method of Gilbert, Johnson and Keerthi, on the cores. The distance is 0 if they meet, and
/// otherwise errs high.
Separation nearestOfCores(const PlacedConvex& a, const PlacedConvex& b, Vec3 normal,
                          const Demand& demand) {
  const double touching = innerRadiusOf(a, b) * kDistanceTolerance;
  const double tolerance = std::max(touching, demand.error);
  Simplex simplex;
  double distance = kInfinity;
  // The next support does not wait for `way` to be made a unit vector.
  Vec3 way = normal;
  Vec3 onA;
  for (int left = kMostSupports; left != 0; --left) {
    const Vec3 ofA = a.support(-way);
    const Vec3 offset = ofA - b.support(way);
    const double least = dot(offset, normal);
    if (least > demand.reach) return {normal, least, ofA};
    if (distance - least <= tolerance) break;
    way = simplex.add(offset, ofA);
    const double length = lengthOf(way);
    if (length <= touching) return {normal, 0, ofA};
    if (!(length < distance)) break;  // Only rounding is left.
    distance = length;
    normal = way * (1 / length);
    onA = simplex.pointOnA();
  }
  return {normal, distance, onA};
}

/// Moves a clear of b along the normal, and takes the normal that they have there. Each round
/// lessens the overlap, and one is enough for a face or for two edges.
Separation nearestByStandingOff(const PlacedConvex& a, const PlacedConvex& b, Vec3 normal,
                                double gap, const Demand& demand) {
  const double standOff = innerRadiusOf(a, b) * kStandOff;
  Separation found{normal, gap, a.support(-normal)};
  for (int left = kMostStandOffs; left != 0; --left) {
    const Vec3 shift = found.normal * std::max(standOff - found.distance, 0.0);
    const Separation next =
        nearestOfCores({a.shape, a.position + shift, a.axes}, b, found.normal,
                       {shift == Vec3{} ? demand.reach : kInfinity, demand.error});
    if (!(next.distance > 0)) break;
    const bool isSettled = shift == Vec3{} || dot(next.normal, found.normal) > kSettledNormal;
    found = {next.normal, next.distance - dot(shift, next.normal), next.onA - shift};
    if (isSettled) break;
  }
  return found;
}

/// The nearest points of a solid's core with half its size are a good start for a shallow overlap.
/// The shapes' own axes serve a deep one.
Vec3 likelyWayOut(const PlacedConvex& a, const PlacedConvex& b, Vec3 guess, double& gap) {
  Vec3 best = guess;
  gap = coreGapAlong(a, b, guess);
  const auto consider = [&](Vec3 way) {
    if ((a.shape->isFlat || b.shape->isFlat) && std::abs(way.z) > 0.5) return;
    const double own = coreGapAlong(a, b, way);
    if (own > gap) std::tie(best, gap) = std::pair(way, own);
  };
  const auto halved = [](const PlacedConvex& one) {
    const Vec3 middle = times(one.axes, one.shape->middle());
    // Its directions are then halved too, which changes no support point.
    return PlacedConvex{one.shape,
                        one.position + middle * 0.5,
                        {one.axes.x * 0.5, one.axes.y * 0.5, one.axes.z * 0.5}};
  };
  const bool halvesA =
      b.shape->kind == Convex::Kind::Round ||
      (a.shape->kind != Convex::Kind::Round && a.shape->outerRadius <= b.shape->outerRadius);
  consider(nearestOfCores(halvesA ? halved(a) : a, halvesA ? b : halved(b), guess, {}).normal);
  for (const PlacedConvex* one : {&a, &b}) {
    const Vec3* corners = one->shape->corners;
    if (corners != nullptr) {
      const Vec3 area = times(one->axes, cross(corners[1] - corners[0], corners[2] - corners[0]));
      if (area == Vec3{}) continue;
      for (const double sign : {1, -1}) consider(area * (sign / lengthOf(area)));
    } else if (one->shape->kind != Convex::Kind::Round) {
      for (const Vec3 axis : {one->axes.x, one->axes.y, one->axes.z}) {
        consider(axis);
        consider(-axis);
      }
    }
  }
  return best;
}

/// The commonest case by far: the other's nearest point lies over a face of the box. The normal
/// points to the other.
std::optional<Separation> overFaceOfBox(const PlacedConvex& other, const PlacedConvex& box) {
  const Vec3 half = box.shape->half;
  const Vec3 center = transposeTimes(box.axes, other.position - box.position);
  const Vec3 beyond = Vec3{std::abs(center.x), std::abs(center.y), std::abs(center.z)} - half;
  const std::size_t axis = beyond.x >= beyond.y && beyond.x >= beyond.z ? 0
                           : beyond.y >= beyond.z                       ? 1
                                                                        : 2;
  const Vec3 columns[] = {box.axes.x, box.axes.y, box.axes.z};
  const Vec3 normal = center.*kAxes[axis] < 0 ? -columns[axis] : columns[axis];
  const Vec3 lowest = other.support(-normal);
  const Vec3 offset = lowest - box.position;
  const double distance = dot(offset, normal) - half.*kAxes[axis];
  for (const std::size_t side : {(axis + 1) % 3, (axis + 2) % 3}) {
    if (std::abs(dot(offset, columns[side])) - std::min(distance, 0.0) > half.*kAxes[side])
      return std::nullopt;
  }
  if (distance < -innerRadiusOf(other, box) * kShallow) return std::nullopt;
  return Separation{normal, distance, lowest};
}

/// Of two line segments, as in Ericson, "Real-Time Collision Detection", 5.1.9.
Separation nearestOfAxes(const PlacedConvex& a, const PlacedConvex& b, Vec3 hint) {
  const Vec3 u = a.axes.y;
  const Vec3 v = b.axes.y;
  const Vec3 offset = a.position - b.position;
  const double cosine = dot(u, v);
  const double squaredSine = 1 - cosine * cosine;
  const auto within = [](double along, const PlacedConvex& one) {
    return std::clamp(along, -one.shape->half.y, one.shape->half.y);
  };
  double s =
      squaredSine > 1e-12 ? within((cosine * dot(v, offset) - dot(u, offset)) / squaredSine, a) : 0;
  const double t = within(dot(v, offset) + cosine * s, b);
  s = within(cosine * t - dot(u, offset), a);
  const Vec3 between = offset + u * s - v * t;
  const double distance = lengthOf(between);
  if (distance > innerRadiusOf(a, b) * kDistanceTolerance)
    return {between * (1 / distance), distance, a.position + u * s};

  // Cores that cross in the XY plane part within it, as those of a 2d world must.
  const Vec3 side = u.z == 0 && v.z == 0 && offset.z == 0 ? Vec3{v.y, -v.x, 0}
                    : squaredSine > 1e-12                 ? cross(u, v) / lengthOf(cross(u, v))
                                                          : perpendicularTo(v);
  const Vec3 normal = dot(side, hint == Vec3{} ? offset : hint) < 0 ? -side : side;
  return {normal, coreGapAlong(a, b, normal), a.support(-normal)};
}

Separation separationOfCores(const PlacedConvex& a, const PlacedConvex& b, Vec3 hint,
                             const Demand& demand) {
  using Kind = Convex::Kind;
  if (b.shape->kind == Kind::Plane) {
    const Vec3 normal = times(b.axes, b.shape->half);
    const Vec3 lowest = a.support(-normal);
    return {normal, dot(lowest - b.position, normal), lowest};
  }
  if (a.shape->kind == Kind::Round && b.shape->kind == Kind::Round)
    return nearestOfAxes(a, b, hint);
  if (b.shape->kind == Kind::Box) {
    if (const auto found = overFaceOfBox(a, b)) return *found;
  }
  if (a.shape->kind == Kind::Box && b.shape->kind != Kind::Triangle) {
    if (const auto found = overFaceOfBox(b, a))
      return {-found->normal, found->distance, found->onA - found->normal * found->distance};
  }

  const double size = innerRadiusOf(a, b);
  double gap = hint != Vec3{} ? coreGapAlong(a, b, hint) : -kInfinity;
  if (!(gap > -size * kShallow)) {
    const Vec3 offset = a.position - b.position;
    const double length = lengthOf(offset);
    const Separation apart =
        nearestOfCores(a, b, length > 0 ? offset * (1 / length) : Vec3{0, 1, 0}, demand);
    if (apart.distance > size * kStandOff) return apart;
    hint = apart.normal;
    gap = coreGapAlong(a, b, hint);
    if (gap < -size * kStandOff) {
      // Standing off finds the nearest way out to its start, which may not be the shortest.
      double likelyGap = 0;
      const Vec3 likely = likelyWayOut(a, b, hint, likelyGap);
      const Separation first = nearestByStandingOff(a, b, likely, likelyGap, demand);
      if (first.distance > -size * kStandOff || likely == hint) return first;
      const Separation second = nearestByStandingOff(a, b, hint, gap, demand);
      return second.distance > first.distance ? second : first;
    }
  }
  return nearestByStandingOff(a, b, hint, gap, demand);
}

}  // namespace

double gapAlong(const PlacedConvex& a, const PlacedConvex& b, Vec3 normal) {
  return coreGapAlong(a, b, normal) - (a.shape->rounding() + b.shape->rounding());
}

Separation separationOf(const PlacedConvex& a, const PlacedConvex& b, Vec3 hint, double reach,
                        double error) {
  const double rounding = a.shape->rounding() + b.shape->rounding();
  const auto [normal, distance, onA] = separationOfCores(a, b, hint, {reach + rounding, error});
  return {normal, distance - rounding, onA - normal * a.shape->rounding()};
}

}  // namespace fieldstep::detail
