#include "geometry/src/manifold.h"

#include <utility>

#include "geometry/src/convex_parts.h"
#include "layouts/src/support/unset.h"

namespace fieldstep::detail {
namespace {

/// The cosine of 0.8 degrees. A face that is so near to the normal gives it, which is more exact.
constexpr double kOnFace = 0.9999;
/// The cosine of 3 degrees, within which two lines lie side by side.
constexpr double kSideBySide = 0.9986;
/// The cosine of 80 degrees. A face that is turned further from the normal is too steep to measure.
constexpr double kLeastFacing = 0.17;
/// In slops: the least distance between two points.
constexpr double kPointSpacing = 20;
/// In slops: a shorter move along the surfaces cannot bring other parts of them face to face.
constexpr double kShortSlide = 10;
/// A later point must be this much better, so that rounding does not choose among equals.
constexpr double kClearlyBetter = 1.01;

/// A polygon or a line, cut down by Sutherland and Hodgman's method.
class Clipping {
 public:
  explicit Clipping(const Feature& feature) : count_(feature.count) {
    std::copy_n(feature.corners, count_, lists_[0].items);
  }

  std::span<const Vec3> corners() const { return {lists_[now_].items, count_}; }

  void keepBehind(Vec3 outward, Vec3 through) {
    const std::span<const Vec3> old = corners();
    const double limit = dot(through, outward);
    if (std::ranges::all_of(old, [&](Vec3 one) { return dot(one, outward) <= limit; })) return;
    Vec3* kept = lists_[now_ ^= 1].items;
    count_ = 0;
    Vec3 from = old.back();
    double before = dot(from, outward) - limit;
    for (const Vec3& to : old) {
      const double after = dot(to, outward) - limit;
      const bool crosses = (before <= 0) != (after <= 0) && (old.size() > 2 || &to == &old.back());
      if (crosses && count_ < kMost)
        kept[count_++] = from + (to - from) * (before / (before - after));
      if (after <= 0 && count_ < kMost) kept[count_++] = to;
      from = to;
      before = after;
    }
  }

  /// Keeps what lies over the face, as seen along the normal.
  void keepOver(const Feature& face, Vec3 normal) {
    if (face.count < 3) return;
    const Vec3* corners = face.corners;
    const Vec3 winding = cross(corners[1] - corners[0], corners[face.count - 1] - corners[0]);
    const Vec3 up = dot(winding, normal) < 0 ? -normal : normal;
    for (std::size_t at = 0, last = face.count - 1; at < face.count; last = at++)
      keepBehind(cross(corners[at] - corners[last], up), corners[at]);
  }

  static constexpr std::size_t kMost = 2 * Feature::kMostCorners;

 private:
  Unset<Vec3, kMost> lists_[2];
  std::size_t now_ = 0;
  std::size_t count_;
};

/// The points of two features that face each other along a normal.
class Facing {
 public:
  Facing(Vec3 normal, double reach) : normal_(normal), reach_(reach) {}

  std::span<Manifold::Point> points() { return {found_.items, count_}; }
  void add(Vec3 onA, double gap) {
    if (gap <= reach_) found_.items[count_++] = {onA, gap};
  }

  /// `sign` is 1 if the face is b's, and -1 if it is a's.
  void overFace(const Feature& other, const Feature& face, Vec3 onFace, double sign) {
    Clipping clipping(other);
    clipping.keepOver(face, normal_);
    const double steepness = sign / dot(face.normal, normal_);
    for (const Vec3 point : clipping.corners()) {
      const double gap = dot(point - onFace, face.normal) * steepness;
      add(sign > 0 ? point : point + normal_ * gap, gap);
    }
  }

  void alongLine(const Feature& ofA, const Feature& ofB) {
    const Vec3 own = ofA.corners[1] - ofA.corners[0];
    const Vec3 line = ofB.corners[1] - ofB.corners[0];
    const Vec3 level = line - normal_ * dot(line, normal_);
    const Vec3 ownLevel = own - normal_ * dot(own, normal_);
    const double along = dot(ownLevel, level);
    if (!(along * along >
          kSideBySide * kSideBySide * dot(ownLevel, ownLevel) * dot(level, level)) ||
        dot(level, level) < kLeastFacing * dot(line, line))
      return;
    Clipping clipping(ofA);
    clipping.keepBehind(-level, ofB.corners[0]);
    clipping.keepBehind(level, ofB.corners[1]);
    for (const Vec3 point : clipping.corners()) {
      const Vec3 offset = point - ofB.corners[0];
      add(point, dot(offset - line * (dot(offset, level) / dot(level, level)), normal_));
    }
  }

 private:
  Vec3 normal_;
  double reach_;
  Unset<Manifold::Point, Clipping::kMost + 1> found_;
  std::size_t count_ = 0;
};

/// On one point, a crate would rock and spin on a planet for ever. So under a face, a curve that is
/// fixed or the larger counts as flat for as far as it lies within the slop.
bool flatten(const Convex& curved, Vec3 outward, double slop, Feature& feature) {
  if (feature.isFace() || curved.kind == Convex::Kind::Cone) return false;
  const double reach = std::sqrt(2 * curved.half.x * slop);
  const Vec3 from = feature.corners[0];
  const Vec3 to = feature.corners[feature.count - 1];
  const Vec3 sideways = cross(outward, to - from);
  const bool isLine = lengthOf(sideways) > reach;
  if (!isLine && feature.count == 2) return false;
  const Vec3 u =
      isLine ? sideways * (reach / lengthOf(sideways)) : perpendicularTo(outward) * reach;
  const Vec3 v = isLine ? Vec3{} : cross(u, outward);
  feature.count = 4;
  std::ranges::copy(std::initializer_list<Vec3>{from - v - u, to + v - u, to + v + u, from - v + u},
                    feature.corners);
  return true;
}

/// Moves a point across the normal, to where a curved side's line lies. A wheel would run into any
/// other as it spins, however near that was.
Vec3 abreastOf(const Feature& feature, Vec3 point, Vec3 normal) {
  if (feature.count != 2) return point;
  const Vec3 line = feature.corners[1] - feature.corners[0];
  const Vec3 side = cross(line, normal);
  const double squared = dot(side, side);
  if (!(squared > kLeastFacing * dot(line, line))) return point;
  return point + side * (dot(feature.corners[0] - point, side) / squared);
}

bool isSphere(const Convex& shape) {
  return shape.kind == Convex::Kind::Round && shape.half.y == 0;
}

void findPoints(const PlacedConvex& a, const PlacedConvex& b, const Separation& nearest,
                double reach, const Outlook& outlook, Manifold& manifold) {
  Vec3& normal = manifold.normal = nearest.normal;
  const double slop = outlook.slop;
  const bool mayFlattenA =
      a.shape->half.x > b.shape->outerRadius && b.shape->kind != Convex::Kind::Round;
  const bool mayFlattenB = (b.shape->half.x > a.shape->outerRadius || outlook.bIsFixed) &&
                           a.shape->kind != Convex::Kind::Round;
  if ((isSphere(*a.shape) && !mayFlattenA) || (isSphere(*b.shape) && !mayFlattenB)) {
    manifold.count = 1;
    manifold.room[0] = {nearest.onA, nearest.distance};
    return;
  }

  Feature ofA;
  Feature ofB;
  a.findFeature(-normal, ofA);
  b.findFeature(normal, ofB);
  const double facingA = -dot(ofA.normal, normal);
  const double facingB = dot(ofB.normal, normal);
  const bool isOfB = facingB >= facingA - 1e-9;
  bool isFlattened = false;
  if (const Vec3 exact = isOfB ? ofB.normal : -ofA.normal; std::max(facingA, facingB) > kOnFace) {
    // A curved feature lies where the normal puts it.
    if (exact != normal && !(isOfB ? ofA : ofB).isFace())
      isOfB ? a.findFeature(-exact, ofA) : b.findFeature(exact, ofB);
    normal = exact;
    isFlattened = isOfB ? mayFlattenA && flatten(*a.shape, -normal, slop, ofA)
                        : mayFlattenB && flatten(*b.shape, normal, slop, ofB);
  }

  Facing facing(normal, reach);
  if (std::max(facingA, facingB) > kLeastFacing) {
    isOfB ? facing.overFace(ofA, ofB, ofB.count != 0 ? ofB.corners[0] : b.position, 1)
          : facing.overFace(ofB, ofA, ofA.corners[0], -1);
  } else if (ofA.count == 2 && ofB.count == 2) {
    facing.alongLine(ofA, ofB);
  }
  bool hasNearest = false;
  for (Manifold::Point& point : facing.points()) {
    hasNearest |= point.gap <= nearest.distance + slop;
    point.gap = std::max(point.gap, nearest.distance - slop);
    // Such a patch follows the face as it tilts, which would never close a last small gap.
    if (isFlattened && point.gap < slop / 2) point.gap = std::min(point.gap, 0.0);
  }
  if (!hasNearest) {
    // An edge of a floor may be so nearly beneath that it has passed for the face.
    const bool isOnSeam = outlook.bIsFixed && isOfB && normal != nearest.normal;
    facing.add(isOnSeam ? abreastOf(ofA, nearest.onA, normal) : nearest.onA, nearest.distance);
  }
  if (a.shape->isFlat || b.shape->isFlat) {
    for (Manifold::Point& point : facing.points()) point.onA.z = 0;
  }
  choosePoints(facing.points(), slop, manifold);
}

}  // namespace

void choosePoints(std::span<const Manifold::Point> points, double slop, Manifold& manifold) {
  manifold.count = 0;
  if (points.empty()) return;
  const double least = std::ranges::min(points, {}, &Manifold::Point::gap).gap;
  const Manifold::Point first =
      *std::ranges::find_if(points, [&](const auto& one) { return !(one.gap > least + slop / 2); });
  manifold.room[manifold.count++] = first;
  const auto addBest = [&](double floor, auto scoreOf) {
    const Manifold::Point* best = nullptr;
    for (const Manifold::Point& point : points) {
      const double score = scoreOf(point.onA);
      if (!(score > floor)) continue;
      best = &point;
      floor = score * kClearlyBetter;
    }
    if (best != nullptr) manifold.room[manifold.count++] = *best;
    return best != nullptr;
  };
  const double spacing = slop * kPointSpacing;
  const auto addFurthest = [&](Vec3 from, double beyond) {
    return addBest(beyond * beyond, [&](Vec3 one) { return dot(one - from, one - from); });
  };
  if (!addFurthest(first.onA, spacing)) return;

  // Each further point is the one that adds the most area.
  const auto areaBeyond = [&](std::size_t from, std::size_t to, Vec3 one) {
    const Vec3 start = manifold.room[from].onA;
    return dot(cross(one - start, manifold.room[to].onA - start), manifold.normal);
  };
  const double length = lengthOf(manifold.room[1].onA - first.onA);
  const double leastArea = spacing * length;
  if (!addBest(leastArea, [&](Vec3 one) { return std::abs(areaBeyond(0, 1, one)); })) {
    // They lie in a line, which needs both its ends.
    if (addFurthest(manifold.room[1].onA, length + slop) &&
        !(manifold.room[2].gap > first.gap + slop / 2))
      manifold.room[0] = manifold.room[--manifold.count];
    return;
  }
  const double sign = std::copysign(1.0, -areaBeyond(0, 1, manifold.room[2].onA));
  addBest(leastArea, [&](Vec3 one) {
    return std::max(
        {sign * areaBeyond(0, 1, one), sign * areaBeyond(1, 2, one), sign * areaBeyond(2, 0, one)});
  });
}

Manifold manifoldOf(PlacedConvex a, PlacedConvex b, const Outlook& outlook) {
  const auto& [move, margin, slop, hint, bIsFixed, error] = outlook;
  b.position -= std::exchange(a.position, {});
  Separation nearest = separationOf(a, b, hint, margin + lengthOf(move), error);
  Manifold manifold;
  manifold.normal = nearest.normal;
  manifold.distance = nearest.distance;
  double closing = -dot(nearest.normal, move);
  if (!(nearest.distance - std::max(closing, 0.0) <= margin)) return manifold;

  // The plane between them now is in the way, but b may not be.
  const Vec3 slide = move + nearest.normal * closing;
  if (nearest.distance > slop && nearest.distance < closing &&
      b.shape->kind != Convex::Kind::Plane && lengthOf(slide) > slop * kShortSlide) {
    const auto gapAt = [&](double along) {
      a.position = outlook.move * along;
      if (along != 0) nearest = separationOf(a, b, nearest.normal, kInfinity, outlook.error);
      return PointProximity{nearest.normal, nearest.distance};
    };
    approach(gapAt, move, 1, slop);
    manifold.shift = a.position;
    closing = -dot(nearest.normal, move - manifold.shift);
  }

  if (a.shape->isFlat || b.shape->isFlat) {
    const Vec3 inPlane{nearest.normal.x, nearest.normal.y, 0};
    if (!(lengthOf(inPlane) > 0.1)) return manifold;
    nearest.normal = inPlane / lengthOf(inPlane);
    nearest.onA.z = 0;
  }
  const double reach = std::max(nearest.distance, std::max(closing, 0.0) + margin);
  findPoints(a, b, nearest, reach, outlook, manifold);
  manifold.distance = kInfinity;
  for (Manifold::Point& point : manifold.points()) {
    point.onA -= manifold.shift;
    if (manifold.shift != Vec3{})
      point.gap = std::max(point.gap - dot(manifold.shift, manifold.normal), 0.0);
    manifold.distance = std::min(manifold.distance, point.gap);
  }
  return manifold;
}

}  // namespace fieldstep::detail
