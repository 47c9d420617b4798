#include "facade/src/character/surroundings.h"

#include <tuple>

#include "kernel/src/queries/query_index.h"
#include "kernel/src/state/failure.h"

namespace fieldstep::detail {
namespace {

constexpr double kSlopPerRadius = 1e-5;
/// Lengths below this share of the slop are taken for rounding.
constexpr double kResolution = 1e-3;
/// A motion that closes a gap by less than this share of its length runs along the surface.
constexpr double kParallel = 1e-9;

PlacedCapsule inShape(const ShapeQuery& shape, const PlacedCapsule& capsule) {
  return {pointInShape(shape, capsule.center), vectorInShape(shape, capsule.halfCore),
          capsule.radius};
}

/// Keeps the obstacle with the least measure. Ties go by id, not by the order of offers.
class Foremost {
 public:
  explicit Foremost(double limit) : rank_(limit, ~std::uint64_t{0}, 0) {}

  double measure() const { return std::get<0>(rank_); }
  const std::optional<Blocker>& obstacle() const { return obstacle_; }

  void offer(double measure, const PlacedCollider& collider, double share, const CapsuleGap& gap) {
    const std::tuple rank(measure, collider.bodyId, collider.index);
    if (!(rank < rank_)) return;
    rank_ = rank;
    const ShapeQuery& shape = collider.query;
    obstacle_ = {collider.body, share, shape.pose.position + vectorInWorld(shape, gap.point),
                 vectorInWorld(shape, gap.proximity.normal), -gap.proximity.distance};
  }

 private:
  std::tuple<double, std::uint64_t, std::uint32_t> rank_;
  std::optional<Blocker> obstacle_;
};

void castAtCollider(const PlacedCollider& collider, const PlacedCapsule& capsule, Vec3 motion,
                    double slop, Foremost& first) {
  const PlacedCapsule start = inShape(collider.query, capsule);
  const Vec3 way = vectorInShape(collider.query, motion);
  const SweptBox swept(start.center, start.halfExtents(), way);
  const auto wanted = [&](const Bounds& bounds) { return swept.reaches(bounds, first.measure()); };
  forEachPart(collider.query, wanted, [&](const ConvexPart& part) {
    CapsuleGap gap;
    const auto gapAt = [&](double along) {
      gap = gapBetween(start.movedBy(way * along), part);
      return PointProximity{gap.proximity.normal, gap.proximity.distance + slop};
    };
    const Approach end = approach(gapAt, way, first.measure(), slop * kResolution);
    const double closing = -dot(end.gap.normal, way);
    if (!end.arrives || !(closing > lengthOf(way) * kParallel)) return;
    // Back out of the slop along the motion. Along the normal, the capsule would creep down slopes.
    const double clearance = end.along * closing + gap.proximity.distance;
    first.offer(end.along, collider, clearance > slop * kResolution ? clearance / closing : 0, gap);
  });
}

/// m from where its body's frame starts: how far the collider, given at the start of its travel,
/// may come.
double rangeOf(const PlacedCollider& collider, const Travel& travel) {
  const Bounds& bounds = collider.bounds;
  const Vec3 middle = middleOf(bounds);
  const double size = lengthOf(middle - travel.from.position) + lengthOf(bounds.max - middle);
  const double range = size + lengthOf(travel.to.position - travel.from.position);
  return range < kInfinity ? range : kInfinity;  // It is NaN for a plane.
}

/// Around a sphere, with a margin for rounding.
Bounds boundsAround(Vec3 center, double radius) {
  const Bounds bounds = boundsOfBall(center, radius);
  return isFinite(bounds.max - bounds.min) ? bounds : boxOf({kInfinity, kInfinity, kInfinity});
}

/// Calls `visit(collider, travel)`, in no set order, for the moving colliders that may come within
/// `reach` of `point`.
template <class Visit>
void forEachMoverNear(const ComingStep& step, const QueryIndex& index, Vec3 point, double reach,
                      Visit visit) {
  const BodyArena& bodies = step.world.bodies;
  const ColliderIndex& movers = index.movingColliders();
  index.travels().update(step.world, movers, step.dt, [&](std::uint32_t slot) {
    const Travel travel = step.travelOf(bodies.handleOfSlot(slot));
    double range = 0;
    movers.forEachOfSlot(
        slot, [&](const PlacedCollider& one) { range = std::max(range, rangeOf(one, travel)); });
    return boundsAround(travel.from.position, range);
  });
  index.travels().forEachNear(boundsAround(point, reach), [&](std::uint32_t slot) {
    if (!isFiniteRow(bodies, bodies.rowOfSlot(slot))) return;
    const Travel travel = step.travelOf(bodies.handleOfSlot(slot));
    const double distance = lengthOf(point - travel.from.position);
    movers.forEachOfSlot(slot, [&](const PlacedCollider& one) {
      if (!(distance > rangeOf(one, travel) + reach)) visit(one, travel);
    });
  });
}

}  // namespace

Surroundings::Surroundings(const ComingStep& step, BodyHandle character,
                           const ContactProperties& contact, const PlacedCapsule& capsule,
                           double reach, std::vector<Mover>& scratch)
    : character_(character),
      contact_(contact),
      slop_(capsule.radius * kSlopPerRadius),
      movers_(scratch) {
  movers_.clear();
  const QueryIndex& index = QueryIndex::of(step.world);
  static_ = &index.staticColliders();
  forEachMoverNear(step, index, capsule.center, reach,
                   [&](const PlacedCollider& one, const Travel& travel) {
                     if (!stops(one)) return;
                     PlacedCollider& ahead = movers_.emplace_back(Mover{one, travel}).collider;
                     ahead.place(travel.to);
                     ahead.bounds = placed(boundsOf(ahead.query), ahead.query.pose, 0);
                   });
  std::sort(movers_.begin(), movers_.end(), [](const Mover& a, const Mover& b) {
    return std::tie(a.collider.bodyId, a.collider.index) <
           std::tie(b.collider.bodyId, b.collider.index);
  });
}

bool Surroundings::stops(const PlacedCollider& collider) const {
  const ContactProperties& other = collider.collider->contact;
  return collider.body != character_ && !other.sensor && canMeet(contact_, other);
}

template <class Visit>
void Surroundings::forEachNear(const PlacedCapsule& capsule, Vec3 motion, Ignored ignored,
                               Visit visit) const {
  const SweptBox swept(capsule.center, capsule.halfExtents(), motion);
  const auto wanted = [&](const Bounds& bounds) { return swept.reaches(bounds, 1); };
  static_->forEach(wanted, [&](const PlacedCollider& one) {
    if (stops(one) && one.body != ignored.body) visit(one);
  });
  for (const Mover& mover : movers_) {
    if (mover.collider.body == ignored.body || (ignored.travellers && !mover.travel.isStill()))
      continue;
    if (wanted(mover.collider.bounds)) visit(mover.collider);
  }
}

std::optional<Blocker> Surroundings::cast(const PlacedCapsule& capsule, Vec3 motion,
                                          Ignored ignored) const {
  if (motion == Vec3{}) return {};
  Foremost first(1);
  forEachNear(capsule, motion, ignored, [&](const PlacedCollider& one) {
    castAtCollider(one, capsule, motion, slop_, first);
  });
  return first.obstacle();
}

std::optional<Blocker> Surroundings::castAgainst(const Mover& mover, const PlacedCapsule& capsule,
                                                 Vec3 motion) const {
  Foremost first(1);
  castAtCollider(mover.collider, capsule, motion, slop_, first);
  return first.obstacle();
}

std::optional<Blocker> Surroundings::deepestOverlap(const PlacedCapsule& capsule) const {
  Foremost deepest(-slop_ / 2);
  forEachNear(capsule, {}, {}, [&](const PlacedCollider& one) {
    const PlacedCapsule local = inShape(one.query, capsule);
    const SweptBox box(local.center, local.halfExtents(), {});
    const auto wanted = [&](const Bounds& bounds) { return box.reaches(bounds, 0); };
    forEachPart(one.query, wanted, [&](const ConvexPart& part) {
      const CapsuleGap gap = gapBetween(local, part);
      deepest.offer(gap.proximity.distance, one, 0, gap);
    });
  });
  return deepest.obstacle();
}

}  // namespace fieldstep::detail
