#include "kernel/src/collision/surface_manifolds.h"

#include <numeric>

#include "geometry/src/convex_parts.h"
#include "kernel/src/collision/swept_box.h"
#include "kernel/src/collision/tolerances.h"

namespace fieldstep::detail {
namespace {

// As shares of the solid's size.

/// A point this far in front of a plane still lies on it.
constexpr double kFlushWithFloor = 2 * kSlop;
/// A solid that lies on a plane reaches a point this far behind it only by tipping over.
constexpr double kBelowFloor = 0.1;
/// Colliders whose moves in a substep differ by less move as one.
constexpr double kAsOne = 1e-6;

/// The cosine of 0.8 degrees.
constexpr double kOnePlane = 0.9999;

}  // namespace

void SurfaceManifolds::begin(const PlacedConvex& solid, double size) {
  solid_ = solid;
  size_ = size;
  colliders_ = 0;
  candidates_.clear();
}

void SurfaceManifolds::consider(Candidate& candidate, Outlook outlook) {
  outlook.bIsFixed = true;
  outlook.hint = candidate.faceNormal;
  candidate.manifold =
      manifoldOf(solid_, {&candidate.shape, candidate.position, candidate.axes}, outlook);
  if (candidate.manifold.count != 0) candidates_.push_back(candidate);
}

void SurfaceManifolds::add(const ShapeQuery& collider, const Outlook& outlook) {
  Candidate candidate{{.collider = colliders_++},
                      Convex::of(*collider.shape),
                      collider.pose.position,
                      axesOf(collider.pose.rotation)};
  candidate.move = outlook.move;
  const TriangleTree* triangles = trianglesOf(collider);
  if (triangles == nullptr) return consider(candidate, outlook);

  const Mat3& axes = candidate.axes;
  const PlacedConvex local{
      solid_.shape,
      transposeTimes(axes, solid_.position - candidate.position),
      {transposeTimes(axes, solid_.axes.x), transposeTimes(axes, solid_.axes.y),
       transposeTimes(axes, solid_.axes.z)}};
  const Bounds around = widened(local.bounds(), outlook.margin);
  const SweptBox swept(middleOf(around), (around.max - around.min) * 0.5,
                       transposeTimes(axes, outlook.move));
  const auto isReached = [&](const Bounds& bounds) { return swept.reaches(bounds, 1); };
  const Vec3 middle = local.position + times(local.axes, solid_.shape->middle());
  candidate.shape.corners = candidate.corners;
  triangles->tree().forEach(isReached, [&](std::uint32_t face) {
    Vec3* corners = candidate.corners;
    Bounds bounds;
    for (std::size_t at = 0; at < 3; ++at)
      bounds.include(corners[at] = triangles->vertices()[triangles->cornersOf(face)[at]]);
    const Vec3 area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (!isReached(bounds) || !(lengthOf(area) > 0)) return;
    const double length = std::copysign(lengthOf(area), dot(area, middle - corners[0]));
    candidate.faceNormal = times(axes, area / length);
    candidate.face = face;
    consider(candidate, outlook);
  });
}

bool SurfaceManifolds::smooth(Candidate& candidate, const Candidate& floor) const {
  Manifold& own = candidate.manifold;
  const Vec3 up = floor.manifold.normal;
  if (candidate.shape.kind == Convex::Kind::Plane || dot(own.normal, up) > kOnePlane ||
      !(lengthOf(candidate.move - floor.move) <= size_ * kAsOne))
    return true;
  const double level = dot(floor.manifold.onB(floor.manifold.room[0]), up);
  const double depth = size_ * kBelowFloor - std::min(floor.manifold.distance, 0.0);
  const auto isFlush = [&](const Manifold::Point& point) {
    const double height = dot(own.onB(point), up) - level;
    return height <= size_ * kFlushWithFloor && height >= -depth;
  };
  if (!isFlush(own.room[0])) return true;

  candidate.shape.corners = candidate.corners;
  const PlacedConvex part{&candidate.shape, candidate.position - solid_.position, candidate.axes};
  const double top = dot(part.support(up), up) + candidate.shape.rounding() - level;
  if (top <= size_ * kFlushWithFloor) return false;
  if (!candidate.isOnEdge()) return true;
  const Vec3 onFace = part.position + times(part.axes, candidate.corners[0]);
  own.normal = candidate.faceNormal;
  own.shift = {};
  for (Manifold::Point& point : own.points())
    point.gap = std::max(dot(point.onA - onFace, own.normal), std::min(point.gap, 0.0));
  return true;
}

void SurfaceManifolds::keep(const Candidate& candidate) {
  const Manifold& own = candidate.manifold;
  std::size_t ofCollider = 0;
  for (auto& [kept, collider] : found_) {
    if (collider != candidate.collider) continue;
    ++ofCollider;
    if (!(dot(kept.normal, own.normal) > kOnePlane)) continue;
    Manifold::Point all[2 * Manifold::kMostPoints];
    std::ranges::copy(own.points(), std::ranges::copy(kept.points(), all).out);
    kept.distance = std::min(kept.distance, own.distance);
    return choosePoints({all, kept.count + own.count}, size_ * kSlop, kept);
  }
  if (ofCollider == kMostOfCollider) return;
  const auto isLater = [&](const Found& one) { return one.collider > candidate.collider; };
  found_.insert(std::ranges::find_if(found_, isLater), candidate);
}

std::span<const SurfaceManifolds::Found> SurfaceManifolds::finish() {
  found_.clear();
  floors_.clear();
  order_.resize(candidates_.size());
  std::iota(order_.begin(), order_.end(), 0);
  const auto sortBy = [&](std::vector<std::uint32_t>& list, bool edgesLast) {
    std::ranges::sort(list, {}, [&](std::uint32_t at) {
      const Candidate& one = candidates_[at];
      return std::tuple(edgesLast && one.isOnEdge(), one.manifold.distance, one.collider, one.face);
    });
  };
  sortBy(order_, true);
  std::erase_if(order_, [&](std::uint32_t at) {
    bool isNewPlane = true;
    for (const std::uint32_t floor : floors_) {
      if (!smooth(candidates_[at], candidates_[floor])) return true;
      isNewPlane &= dot(candidates_[at].manifold.normal, candidates_[floor].manifold.normal) < 1;
    }
    if (isNewPlane && floors_.size() < 4 * kMostOfCollider) floors_.push_back(at);
    return false;
  });
  // A seam's overlap may seem the deeper, and so have come before the floor that hides it.
  for (std::size_t rank = 0; rank + 1 < floors_.size(); ++rank) {
    Candidate& early = candidates_[floors_[rank]];
    const auto hides = [&](std::uint32_t floor) { return !smooth(early, candidates_[floor]); };
    if (std::any_of(floors_.begin() + static_cast<std::ptrdiff_t>(rank) + 1, floors_.end(), hides))
      std::erase(order_, floors_[rank]);
  }
  sortBy(order_, false);
  for (const std::uint32_t at : order_) keep(candidates_[at]);
  return found_;
}

}  // namespace fieldstep::detail
