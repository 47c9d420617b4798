#include "facade/src/character/surroundings.h"

#include <tuple>

#include "facade/src/character/dynamic_body.h"
#include "kernel/src/queries/query_index.h"
#include "kernel/src/state/failure.h"

namespace fieldstep::detail {
namespace {

constexpr double kSlopPerRadius = 1e-5;
/// The skin lets a body gain about 2 g against a character of the usual size, at 60 Hz.
constexpr double kSkinPerRadius = 0.0125;
/// Lengths below this share of the slop are taken for rounding.
constexpr double kResolution = 1e-3;
/// A motion that closes a gap by less than this share of its length runs along the surface.
constexpr double kParallel = 1e-9;

/// A collider as a character meets it: shifted, and grown by a skin.
struct Obstacle {
  const PlacedCollider& collider;
  Vec3 shift{};
  double skin = 0;
  bool isMover = false;

  /// The capsule that meets the bare shape alike, in that shape's frame.
  PlacedCapsule inShape(const PlacedCapsule& capsule) const {
    return {pointInShape(collider.query, capsule.center - shift),
            vectorInShape(collider.query, capsule.halfCore), capsule.radius + skin};
  }

  Blocker blockerAt(double share, const CapsuleGap& gap) const {
    const ShapeQuery& shape = collider.query;
    const Vec3 normal = vectorInWorld(shape, gap.proximity.normal);
    const Vec3 point = shape.pose.position + vectorInWorld(shape, gap.point);
    return {collider.body, share, skin == 0 ? point : point + shift + normal * skin, normal,
            -gap.proximity.distance};
  }

  /// Calls `visit(CapsuleGap)` for the parts that may be within `range` of the capsule.
  template <class Visit>
  void forEachGap(const PlacedCapsule& capsule, double range, Visit visit) const {
    const PlacedCapsule local = inShape(capsule);
    const SweptBox box(local.center, local.halfExtents() + Vec3{range, range, range}, {});
    const auto wanted = [&](const Bounds& bounds) { return box.reaches(bounds, 0); };
    forEachPart(collider.query, wanted,
                [&](const ConvexPart& part) { visit(gapBetween(local, part)); });
  }
};

/// Keeps the obstacle with the least measure. Ties go by id, not by the order of offers.
class Foremost {
 public:
  explicit Foremost(double limit) : rank_(limit, ~std::uint64_t{0}, 0) {}

  double measure() const { return std::get<0>(rank_); }
  const std::optional<Blocker>& obstacle() const { return obstacle_; }

  void offer(double measure, const Obstacle& obstacle, double share, const CapsuleGap& gap) {
    const std::tuple rank(measure, obstacle.collider.bodyId, obstacle.collider.index);
    if (!(rank < rank_)) return;
    rank_ = rank;
    obstacle_ = obstacle.blockerAt(share, gap);
  }

 private:
  std::tuple<double, std::uint64_t, std::uint32_t> rank_;
  std::optional<Blocker> obstacle_;
};

void castAt(const Obstacle& obstacle, const PlacedCapsule& capsule, Vec3 motion, double slop,
            Foremost& first) {
  const PlacedCollider& collider = obstacle.collider;
  const PlacedCapsule start = obstacle.inShape(capsule);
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
    first.offer(end.along, obstacle, clearance > slop * kResolution ? clearance / closing : 0, gap);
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

/// Calls `visit(collider, travel)`, in no set order, for the kinematic colliders that may come
/// within `reach` of `point`.
template <class Visit>
void forEachMoverNear(const ComingStep& step, const QueryIndex& index, Vec3 point, double reach,
                      Visit visit) {
  const BodyArena& bodies = step.world.bodies;
  const ColliderIndex& movers = index.movingColliders();
  const auto visitSlot = [&](std::uint32_t slot) {
    const std::size_t row = bodies.rowOfSlot(slot);
    if (bodies.typeOf(row) == BodyType::Dynamic || !isFiniteRow(bodies, row)) return;
    const Travel travel = step.travelOf(bodies.handleOfSlot(slot));
    const double distance = lengthOf(point - travel.from.position);
    movers.forEachOfSlot(slot, [&](const PlacedCollider& one) {
      if (!(distance > rangeOf(one, travel) + reach)) visit(one, travel);
    });
  };
  // The tree takes in every solid at each step, which a few kinematic bodies do not repay.
  const RigidArena& rigid = bodies.rigid();
  if (const std::size_t count = rigid.movingCount - rigid.awakeCount;
      count * count < bodies.solidCount()) {
    for (std::size_t at = rigid.awakeCount; at < rigid.movingCount; ++at)
      visitSlot(bodies.handleAt(rigid.bodyRows[at]).index);
    return;
  }
  index.travels().update(step.world, movers, step.dt, [&](std::uint32_t slot) {
    const Travel travel = step.travelOf(bodies.handleOfSlot(slot));
    double range = 0;
    movers.forEachOfSlot(
        slot, [&](const PlacedCollider& one) { range = std::max(range, rangeOf(one, travel)); });
    return boundsAround(travel.from.position, range);
  });
  index.travels().forEachNear(boundsAround(point, reach), visitSlot);
}

Surroundings::Mover moverOf(const PlacedCollider& collider, Travel travel, bool isDynamic) {
  PlacedCollider ahead = collider;
  if (collider.collider != nullptr) {
    ahead.place(travel.to);
  } else {
    ahead.query.pose = travel.to;
  }
  ahead.bounds = placed(boundsOf(ahead.query), ahead.query.pose, 0);
  return {ahead, travel, isDynamic};
}

}  // namespace

template <class Surface>
bool Surroundings::stops(BodyHandle body, const Surface& surface) const {
  return body != viewer_.body && !surface.sensor && canMeet(viewer_.contact, surface) &&
         !step_.world.joints->keepsApart(viewer_.body, body);
}

/// Calls `visit(collider)`, in no set order, for those of solids and balls that can stop the
/// character. A ball's has no `collider`.
template <class Wanted, class Visit>
void Surroundings::forEachDynamic(Wanted wanted, Visit visit) const {
  const BodyArena& bodies = step_.world.bodies;
  moving_->forEach(wanted, [&](const PlacedCollider& one) {
    const std::size_t row = bodies.rowOf(one.body);
    if (bodies.typeOf(row) == BodyType::Dynamic && isFiniteRow(bodies, row) && wanted(one.bounds) &&
        stops(one.body, one.collider->contact)) {
      visit(one);
    }
  });
  QueryIndex::forEachBall(step_.world, wanted, [&](std::size_t row) {
    const Vec3 center = bodies.positions()[row];
    const double radius = bodies.radii()[row];
    const PlacedCollider ball{
        .query = {.kind = ShapeQuery::Kind::Round, .size = {radius}, .pose = {center}},
        .bounds = boundsOfBall(center, radius),
        .body = bodies.handleAt(row),
        .bodyId = bodies.ids()[row]};
    if (!bodies.isSoft(row) && isFiniteRow(bodies, row) && wanted(ball.bounds) &&
        stops(ball.body, bodies.ballTraits()[row])) {
      visit(ball);
    }
  });
}

Surroundings::Surroundings(const ComingStep& step, const Viewer& viewer, double reach,
                           std::vector<Mover>& scratch)
    : step_(step),
      viewer_(viewer),
      slop_(viewer.capsule.radius * kSlopPerRadius),
      skin_(viewer.capsule.radius * kSkinPerRadius),
      movers_(scratch) {
  movers_.clear();
  const QueryIndex& index = QueryIndex::of(step.world);
  static_ = &index.staticColliders();
  moving_ = &index.movingColliders();
  forEachMoverNear(step, index, viewer.capsule.center, reach,
                   [&](const PlacedCollider& one, const Travel& travel) {
                     if (stops(one.body, one.collider->contact))
                       movers_.push_back(moverOf(one, travel, false));
                   });
  addDynamicMovers(reach);
  std::sort(movers_.begin(), movers_.end(), [](const Mover& a, const Mover& b) {
    return std::tie(a.collider.bodyId, a.collider.index) <
           std::tie(b.collider.bodyId, b.collider.index);
  });
}

/// It may ride on a lift, and would then be crushed by a capsule that landed where it is now.
bool Surroundings::risesBeneath(const DynamicBody& body) const {
  const PlacedCapsule& capsule = viewer_.capsule;
  const double beneath = dot(capsule.center - capsule.halfCore - body.center(), viewer_.up);
  return beneath > capsule.radius && dot(body.velocityAfter({}), viewer_.up) > 0 &&
         !body.isLitterFor(viewer_.settings, capsule.radius);
}

void Surroundings::addDynamicMovers(double reach) {
  const Vec3 center = viewer_.capsule.center;
  const Bounds near = boundsAround(center, reach);
  const auto wanted = [&](const Bounds& bounds) { return overlap(near, bounds); };
  forEachDynamic(wanted, [&](const PlacedCollider& one) {
    const DynamicBody body = DynamicBody::of(step_.world, one.body).value();
    if (one.body != viewer_.ground && !body.overpowers(viewer_.settings, center, step_.dt) &&
        !risesBeneath(body))
      return;
    // A ball's spin moves none of its surface into the way.
    const Vec3 middle = body.center();
    const Travel travel = one.collider != nullptr
                              ? step_.travelOf(one.body)
                              : Travel{{middle}, {middle + body.velocityAt(middle) * step_.dt}};
    if (!travel.isStill()) movers_.push_back(moverOf(one, travel, true));
  });
}

Vec3 Surroundings::sharedFlowOf(BodyHandle body) const {
  const BodyArena& bodies = step_.world.bodies;
  return sharedPart(viewer_.flow, bodies.velocities()[bodies.rowOf(body)] * step_.dt);
}

/// Calls `visit(Obstacle)`.
template <class Visit>
void Surroundings::forEachNear(const PlacedCapsule& capsule, Vec3 motion, Ignored ignored,
                               Visit visit) const {
  const auto sweptBy = [&](double margin) {
    const SweptBox swept(capsule.center, capsule.halfExtents() + Vec3{margin, margin, margin},
                         motion);
    return [swept](const Bounds& bounds) { return swept.reaches(bounds, 1); };
  };
  const auto wanted = sweptBy(0);
  const auto wantedIfDynamic = sweptBy(skin_ + lengthOf(viewer_.flow));
  static_->forEach(wanted, [&](const PlacedCollider& one) {
    if (one.body != ignored.body && stops(one.body, one.collider->contact)) visit(Obstacle{one});
  });
  for (const auto& [one, travel, isDynamic] : movers_) {
    if (one.body == ignored.body || (ignored.travellers && !travel.isStill())) continue;
    if (isDynamic ? wantedIfDynamic(one.bounds) : wanted(one.bounds))
      visit(Obstacle{one, {}, isDynamic ? skin_ : 0, true});
  }
  forEachDynamic(wantedIfDynamic, [&](const PlacedCollider& one) {
    if (one.body != ignored.body) visit(Obstacle{one, sharedFlowOf(one.body), skin_});
  });
}

std::optional<Blocker> Surroundings::cast(const PlacedCapsule& capsule, Vec3 motion,
                                          Ignored ignored) const {
  if (motion == Vec3{}) return {};
  Foremost first(1);
  forEachNear(capsule, motion, ignored,
              [&](const Obstacle& one) { castAt(one, capsule, motion, slop_, first); });
  return first.obstacle();
}

std::optional<Blocker> Surroundings::castAgainst(const Mover& mover, const PlacedCapsule& capsule,
                                                 Vec3 motion) const {
  Foremost first(1);
  castAt({mover.collider, {}, mover.isDynamic ? skin_ : 0}, capsule, motion, slop_, first);
  return first.obstacle();
}

std::optional<Blocker> Surroundings::deepestOverlap(const PlacedCapsule& capsule) const {
  Foremost deepest(-slop_ / 2);
  forEachNear(capsule, {}, {}, [&](Obstacle one) {
    // A body that merely leans on the capsule must not edge it away.
    if (!one.isMover && one.collider.body != viewer_.ground) one.skin = -one.skin;
    one.forEachGap(capsule, 0, [&](const CapsuleGap& gap) {
      deepest.offer(gap.proximity.distance, one, 0, gap);
    });
  });
  return deepest.obstacle();
}

void Surroundings::findNeighbours(const PlacedCapsule& capsule, double range,
                                  std::vector<Neighbour>& neighbours) const {
  neighbours.clear();
  range += skin_;
  forEachNear(
      {capsule.center, capsule.halfCore, capsule.radius + range}, {}, {}, [&](const Obstacle& one) {
        if (one.skin == 0) return;
        one.forEachGap(capsule, range, [&](const CapsuleGap& gap) {
          if (!(gap.proximity.distance <= range)) return;
          neighbours.push_back(
              {one.blockerAt(0, gap), one.collider.bodyId, one.collider.index, one.isMover});
        });
      });
  std::sort(neighbours.begin(), neighbours.end(), [](const Neighbour& a, const Neighbour& b) {
    return std::tie(a.bodyId, b.contact.depth, a.collider, a.isComing) <
           std::tie(b.bodyId, a.contact.depth, b.collider, b.isComing);
  });
  const auto sameBody = [](const Neighbour& a, const Neighbour& b) { return a.bodyId == b.bodyId; };
  neighbours.erase(std::unique(neighbours.begin(), neighbours.end(), sameBody), neighbours.end());
}

}  // namespace fieldstep::detail
