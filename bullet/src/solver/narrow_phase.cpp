#include "bullet/src/solver/narrow_phase.h"

#include <BulletCollision/NarrowPhaseCollision/btGjkEpa2.h>
#include <BulletCollision/NarrowPhaseCollision/btPolyhedralContactClipping.h>

#include "bullet/src/convert.h"
#include "geometry/src/convex_parts.h"

namespace fieldstep::detail::bullet {
namespace {

/// The cosine of 2.5 degrees. Within that, a face gives the normal, and edges are parallel.
constexpr double kAligned = 0.999;
/// Favours B's face, so that rounding does not choose between two parallel faces.
constexpr double kBiasToB = 1e-7;
/// In slops: the least distance between two points of a manifold.
constexpr double kPointSpacing = 10;

/// A fallback normal, for cores that intersect without volume, where GJK and EPA give none.
btVector3 anyWayApart(const PlacedConvex& a, const PlacedConvex& b, bool isFlat,
                      const btVector3& hint) {
  if (!b.shape.isRound()) return hint;
  const btVector3 axis = b.frame.getBasis().getColumn(1);
  const btVector3 across =
      axis.cross(isFlat ? btVector3(0, 0, 1) : a.frame.getBasis().getColumn(1));
  const btVector3 way =
      across.length2() > 1e-12 ? across.normalized() : b.frame.getBasis().getColumn(0);
  return way.dot(hint) < 0 ? -way : way;
}

Gap gapBetween(const PlacedConvex& a, const PlacedConvex& b, bool isFlat, const btVector3& hint) {
  if (b.shape.isPlane()) {
    const btVector3 normal = b.frame.getBasis() * b.shape.normal();
    const btVector3 lowest = a.support(-normal);
    return {normal, lowest, (lowest - b.frame.getOrigin()).dot(normal)};
  }
  const btMatrix3x3& axes = a.frame.getBasis();  // Bullet's directions are in A's frame.
  btGjkEpaSolver2::sResults cores;
  const bool apart =
      btGjkEpaSolver2::Distance(&a.shape, a.frame, &b.shape, b.frame, hint * axes, cores) &&
      cores.distance > 1e-9;
  const bool overlaps = !apart &&
                        btGjkEpaSolver2::Penetration(&a.shape, a.frame, &b.shape, b.frame,
                                                     hint * axes, cores, false) &&
                        cores.distance < -1e-9;
  btVector3 normal = apart || overlaps ? axes * cores.normal : btVector3(0, 0, 0);
  if (isFlat) normal.setZ(0);
  if (!(normal.length2() > 0.25)) {
    normal = anyWayApart(a, b, isFlat, hint);
    const btVector3 deepest = a.support(-normal);
    return {normal, deepest, (deepest - b.support(normal)).dot(normal)};
  }
  normal.normalize();

  const auto skinOf = [](const PlacedConvex& one, const btVector3& outward) {
    const btVector3 own = outward * one.frame.getBasis();
    return (one.shape.support(own) - one.shape.localGetSupportingVertexWithoutMargin(own)).dot(own);
  };
  const double skin = skinOf(a, -normal);
  return {normal, cores.witnesses[0] - normal * skin, cores.distance - skin - skinOf(b, normal)};
}

/// Widens a point or a line to a rectangle.
void widen(Polygon& line, const btVector3& normal, double reach) {
  const btVector3 from = line[0];
  const btVector3 to = line[1];
  btVector3 along(0, 0, 0);
  btVector3 across = normal.cross(to - from);
  if (across.fuzzyZero()) btPlaneSpace1(normal, along, across);
  across.normalize();
  line[0] = from - (along + across) * reach;
  line[1] = to + (along - across) * reach;
  line.push_back(to + (along + across) * reach);
  line.push_back(from - (along - across) * reach);
}

}  // namespace

void Manifold::inherit(const Manifold& earlier) {
  if (count == 0 || normal.dot(earlier.normal) < 0.9) return;
  for (const Point& old : earlier.points()) {
    Point& heir = *std::ranges::min_element(
        points(), {}, [&](const Point& point) { return point.onA.distance2(old.onA); });
    heir.carried.normal += old.carried.normal;
    heir.carried.friction += old.carried.friction;
  }
}

std::optional<Gap> firstApproach(const PlacedConvex& a, const PlacedConvex& b,
                                 const Outlook& outlook, const btVector3& hint) {
  Gap gap{hint};
  const auto gapAt = [&](double along) {
    const btVector3 shift = outlook.motion * along;
    const btTransform moved(a.frame.getBasis(), a.frame.getOrigin() + shift);
    gap = gapBetween({a.shape, moved}, b, outlook.isFlat, gap.normal);
    gap.shift = shift;
    return PointProximity{fromBullet(gap.normal), gap.distance - outlook.margin / 2};
  };
  if (!approach(gapAt, fromBullet(outlook.motion), 1, outlook.margin / 2).arrives) return {};
  return gap;
}

void ManifoldMaker::keepBehind(Polygon& points, const btVector3& normal, const btVector3& through) {
  clipped_.resizeNoInitialize(0);
  btPolyhedralContactClipping::clipFace(points, clipped_, normal, -normal.dot(through));
  points.copyFromArray(clipped_);
}

void ManifoldMaker::clipToFace(const Feature& face, Polygon& points, bool faceIsOfA) {
  for (int i = 0; i < face.points.size(); ++i) {
    const btVector3 edge = face.points[(i + 1) % face.points.size()] - face.points[i];
    keepBehind(points, edge.cross(face.normal), face.points[i]);
  }
  for (int i = 0; i < points.size(); ++i) {
    const double height = (points[i] - face.anchor).dot(face.normal);
    found_.push_back(faceIsOfA ? Gap{-face.normal, points[i] - face.normal * height, height}
                               : Gap{face.normal, points[i], height});
  }
}

/// Does nothing unless the features are edges that lie side by side.
void ManifoldMaker::clipToEdge(const btVector3& normal) {
  if (ofA_.points.size() != 2 || ofB_.points.size() != 2) return;
  const btVector3 own = ofA_.points[1] - ofA_.points[0];
  const btVector3 edge = ofB_.points[1] - ofB_.points[0];
  if (std::abs(own.dot(edge)) <= kAligned * own.length() * edge.length() ||
      edge.cross(normal).length() < kAligned * edge.length()) {
    return;
  }
  keepBehind(ofA_.points, -edge, ofB_.points[0]);
  keepBehind(ofA_.points, edge, ofB_.points[1]);
  for (int i = 0; i < ofA_.points.size(); ++i) {
    const btVector3 offset = ofA_.points[i] - ofB_.points[0];
    const btVector3 across = offset - edge * (offset.dot(edge) / edge.length2());
    found_.push_back({normal, ofA_.points[i], across.dot(normal)});
  }
}

/// Keeps the deepest point, then repeatedly the furthest from those kept, in their original order.
void ManifoldMaker::choosePoints(double spacing, Manifold& manifold) {
  constexpr double kChosen = -1;
  clearances_.assign(found_.size(), kInfinity);
  auto next = std::ranges::min_element(found_, {}, &Gap::distance) - found_.begin();
  for (std::size_t count = 0; count < Manifold::kMostPoints && clearances_[next] > spacing;
       ++count) {
    for (std::size_t i = 0; i < found_.size(); ++i) {
      clearances_[i] = std::min(clearances_[i], found_[i].onA.distance(found_[next].onA));
    }
    clearances_[next] = kChosen;
    next = std::ranges::max_element(clearances_) - clearances_.begin();
  }
  for (std::size_t i = 0; i < found_.size(); ++i) {
    if (clearances_[i] != kChosen) continue;
    const Gap& one = found_[i];
    manifold.room[manifold.count++] = {one.onA - one.shift, one.onB(),
                                       one.distance - one.shift.dot(manifold.normal)};
  }
}

Manifold ManifoldMaker::make(const PlacedConvex& a, const PlacedConvex& b, const Gap& gap,
                             const Outlook& outlook) {
  const PlacedConvex moved{a.shape,
                           btTransform(a.frame.getBasis(), a.frame.getOrigin() + gap.shift)};
  moved.findFeature(-gap.normal, ofA_);
  b.findFeature(gap.normal, ofB_);
  const double alignmentOfA = ofA_.isFace ? -ofA_.normal.dot(gap.normal) : 0;
  const double alignmentOfB = ofB_.isFace ? ofB_.normal.dot(gap.normal) + kBiasToB : 0;
  found_.clear();
  double footprint = 0;
  if (std::max(alignmentOfA, alignmentOfB) < kAligned) {
    clipToEdge(gap.normal);
  } else if (alignmentOfA > alignmentOfB) {
    b.findFeature(-ofA_.normal, ofB_);
    if (outlook.bIsFixed && ofB_.points.size() == 2) {
      // On one contact point, a crate would rock and spin on a planet for ever. So widen the
      // contact to the part of the curve within the slop. If that is small, use rolling friction
      // instead, since points so close together converge too slowly.
      const double reach = std::sqrt(2 * b.shape.curveRadius() * outlook.slop);
      if (reach > a.shape.size() / 2) {
        widen(ofB_.points, ofA_.normal, reach);
      } else {
        footprint = reach;
      }
    }
    clipToFace(ofA_, ofB_.points, true);
  } else {
    moved.findFeature(-ofB_.normal, ofA_);
    clipToFace(ofB_, ofA_.points, false);
  }

  Manifold manifold{.normal = found_.empty() ? gap.normal : found_.front().normal,
                    .footprint = footprint};
  const double reach = outlook.margin + std::max(0.0, -outlook.motion.dot(manifold.normal));
  std::erase_if(found_, [&](const Gap& one) { return !(one.distance <= reach); });
  if (std::ranges::none_of(
          found_, [&](const Gap& one) { return one.distance <= gap.distance + outlook.slop; })) {
    found_.push_back({manifold.normal, gap.onA, gap.distance});
  }
  for (Gap& one : found_) {
    one.distance = std::max(one.distance, gap.distance - outlook.slop);
    one.shift = gap.shift;
    if (outlook.isFlat) one.onA.setZ(0);
  }
  choosePoints(outlook.slop * kPointSpacing, manifold);
  return manifold;
}

}  // namespace fieldstep::detail::bullet
