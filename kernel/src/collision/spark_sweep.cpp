// One spark's way through a substep, from hit to hit, among colliders of any shape and motion.

#include "kernel/src/collision/spark_colliders.h"
#include "kernel/src/collision/supports.h"
#include "kernel/src/collision/swept_box.h"
#include "kernel/src/motion/simd/spark_bounce.h"
#include "layouts/src/checks.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

/// In a substep. A spark that has had as many stays where it is until the next.
constexpr int kMostSparkHits = 1024;
/// In roundings. A spark that several hits have left with less of a move is at rest.
constexpr double kWedged = 1000;
/// In roundings. An edge that stands no higher over a surface is flush with it.
constexpr double kFlushEdge = 1000;

Vec3 plain(const scalar::Real3& v) { return {v.x, v.y, v.z}; }

/// How far off its path a spark may still lie on something.
double marginOf(const SparkFlight& flight, double radius) {
  return 2 * sumOfMagnitudes(flight.kick) * flight.seconds + radius * scalar::kSparkSlop;
}

/// All but static planes that a spark can touch while its centre stays within `reach` of `center`.
struct Surroundings {
  struct Part {
    const PlacedCollider* collider;  ///< It does not move.
    ConvexPart part;
  };

  Vec3 center;
  double reach = 0;
  std::size_t count = 0;
  Part parts[10];

  bool holds(const SparkFlight& flight, double margin) const {
    const double most = reach - margin;
    const auto squared = [&](Vec3 point) { return dot(point - center, point - center); };
    return most > 0 && std::max(squared(flight.start), squared(flight.end)) < most * most;
  }
};

/// This thread's, for that row of the tile that it is stepping.
Surroundings& surroundingsOf(std::size_t row) {
  thread_local std::vector<Surroundings> all(kTileRows);
  return all[row];
}

}  // namespace

class SparkColliders::Sweep {
 public:
  Sweep(const SparkColliders& colliders, SparkFlight& flight, SparkTile& tile, std::size_t row)
      : colliders_(colliders),
        flight_(flight),
        tile_(tile),
        row_(row),
        radius_(tile.radius[row]),
        slop_(radius_ * scalar::kSparkSlop),
        rounding_(scalar::roundingAt(scalar::spread(flight.start), radius_)),
        around_((tile.isSurveyed[row / 64] >> row % 64 & 1) != 0 ? &surroundingsOf(row) : nullptr),
        given_(flight) {
    if (flight.plane < 0) return;
    const Obstacle& plane = colliders.listed_[flight.plane];
    borneKick_ = plane.planeNormal() * -flight.pressed;
    supports_.restOn(surfaceOf(plane, plane.planeNormal()));
    supports_.arrive({flight.end - flight.start, flight.velocity}, borneKick_, flight.seconds);
  }

  void run() {
    for (; hits_ < kMostSparkHits; ++hits_) {
      findFirstHit();
      if (isNearSensor_) sense();
      if (first_.obstacle.collider == nullptr) return keepEnergy();
      if (!isSqueezed()) bounce();
      if (!(flight_.seconds > 0)) return;
    }
    const Obstacle& last = first_.obstacle;
    flight_.end = last.movement != nullptr
                      ? carried(flight_.start, poseOf(last, flight_.seconds), poseOf(last, 0))
                      : flight_.start;
  }

 private:
  /// The rest of the flight, as a collider sees it from where that ends the substep.
  struct View {
    ShapeQuery query;
    Vec3 start;
    Vec3 move;
  };

  struct Hit {
    Obstacle obstacle;
    Vec3 normal;  // In the collider's view.
    double gap = 0;
    double share = 1;
    double sinking = 0;  // m, were it not stopped
    std::uint32_t face = 0;

    auto order() const {
      return std::tuple(share, -sinking, obstacle.collider->bodyId, obstacle.collider->index, face);
    }
  };

  const Stage& stageOf(const Obstacle& mover) const {
    return colliders_.stages_[colliders_.moverOf(mover).first + flight_.substep];
  }

  /// Of its shape, that many seconds before the substep ends.
  Pose poseOf(const Obstacle& mover, double seconds) const {
    const Stage* stage = &stageOf(mover);
    const Pose& offset = colliders_.moverOf(mover).offset;
    if (seconds == colliders_.h_) return composed(stage->center, offset);
    const Pose& end = stage[1].center;
    const Pose center{
        end.position + (stage->center.position - end.position) * (seconds / colliders_.h_),
        seconds == 0 || stage->spin == Vec3{} ? end.rotation
                                              : spun(end.rotation, stage->spin, -seconds)};
    return composed(center, offset);
  }

  static Vec3 carried(Vec3 point, const Pose& from, const Pose& to) {
    const Vec3 offset = point - from.position;
    return to.position + (from.rotation == to.rotation
                              ? offset
                              : rotated(composed(to.rotation, inverseOf(from.rotation)), offset));
  }

  /// Of the collider's point that ends the substep there.
  Vec3 velocityOf(const Obstacle& obstacle, Vec3 point) const {
    if (obstacle.movement == nullptr) return {};
    const Stage* stage = &stageOf(obstacle);
    const Vec3 center = stage[1].center.position;
    return (center - stage->center.position) / colliders_.h_ + cross(stage->spin, point - center);
  }

  View viewFrom(const Obstacle& obstacle) const {
    View view{obstacle.collider->query, flight_.start, {}};
    if (obstacle.movement != nullptr) {
      view.query.pose = poseOf(obstacle, 0);
      view.query.isRotated = xyzOf(view.query.pose.rotation) != Vec3{};
      view.start = carried(flight_.start, poseOf(obstacle, flight_.seconds), view.query.pose);
    }
    view.move = flight_.end - view.start;
    return view;
  }

  template <class Visit>
  void forEachObstacle(Visit visit) const {
    const SweptBox box(flight_.start, radius_ + marginOf(flight_, radius_),
                       flight_.end - flight_.start);
    colliders_.obstacles_->forEach([&](const Bounds& bounds) { return box.reaches(bounds, 1); },
                                   [&](const Obstacle& one) {
                                     if (canMeet(*flight_.surface, one.contact())) visit(one);
                                   });
  }

  /// Calls `visit(part, start, move)`, in the shape's frame, for the parts that may be in the way.
  template <class Visit>
  void forEachPartAlong(const View& view, Visit visit) const {
    const Vec3 start = pointInShape(view.query, view.start);
    const Vec3 move = vectorInShape(view.query, view.move);
    if (view.query.kind != ShapeQuery::Kind::OneByOne)
      return visit(ConvexPart{&view.query}, start, move);
    const SweptBox box(start, radius_ + marginOf(flight_, radius_), move);
    forEachPart(
        view.query, [&](const Bounds& bounds) { return box.reaches(bounds, 1); },
        [&](const ConvexPart& part) { visit(part, start, move); });
  }

  Approach cast(const ConvexPart& part, Vec3 start, Vec3 move, const PointProximity& atStart,
                double radius, double limit = 1) const {
    const auto gapAt = [&](double along) {
      PointProximity near = along == 0 ? atStart : part.proximityTo(start + move * along);
      near.distance -= radius;
      return near;
    };
    return approach(gapAt, move, limit, rounding_);
  }

  scalar::SparkLeg legOf(Vec3 move, Vec3 velocity = {}) const {
    return {scalar::spread(move), scalar::spread(velocity), scalar::spread(flight_.kick),
            flight_.seconds, scalar::spread(colliders_.gravity_)};
  }

  void findFirstHit() {
    first_ = {};
    isNearSensor_ = false;
    if (around_ != nullptr && around_->holds(flight_, marginOf(flight_, radius_)))
      return findFirstHitAround();
    forEachObstacle([&](const Obstacle& obstacle) {
      isNearSensor_ |= obstacle.contact().sensor;
      if (obstacle.contact().sensor || obstacle.collider->body == passed_) return;
      const View view = viewFrom(obstacle);
      forEachPartAlong(view, [&](const ConvexPart& part, Vec3 start, Vec3 move) {
        consider(obstacle, part, start, move);
      });
    });
  }

  void findFirstHitAround() {
    const auto see = [&](const PlacedCollider& collider, const ConvexPart& part) {
      isNearSensor_ |= collider.collider->contact.sensor;
      if (collider.collider->contact.sensor) return;
      consider({&collider}, part, pointInShape(collider.query, flight_.start),
               vectorInShape(collider.query, flight_.end - flight_.start));
    };
    for (const Obstacle& plane : std::span(colliders_.listed_).first(colliders_.planeCount_)) {
      if (canMeet(*flight_.surface, plane.contact()))
        see(*plane.collider, {&plane.collider->query});
    }
    for (const auto& [collider, part] : std::span(around_->parts, around_->count))
      see(*collider, part);
  }

  /// `start` and `move` are in the frame of the part's shape.
  void consider(const Obstacle& obstacle, const ConvexPart& part, Vec3 start, Vec3 move) {
    const ShapeQuery& query = *part.query;
    PointProximity near = part.proximityTo(start);
    double gap = near.distance - radius_;
    double closing = -dot(near.normal, move);
    if (!(gap < closing)) return;  // The part is convex, so all of it lies behind that plane.

    // A thinner spark clears the edges that lie flush with what this one slides on.
    const double thinning = hits_ == 0 ? slop_ : std::min(sunk_ + kFlushEdge * rounding_, slop_);
    const bool sinks = gap - closing < -thinning;
    if (gap < -slop_) {
      if (!sinks || (isLifted_ && !(closing > rounding_))) return;
    } else if (hits_ == 0 && isStaticPlane(obstacle)) {
      if (!(gap - closing < -rounding_)) return;  // The lanes have seen to it.
    } else if (hits_ != 0 && gap <= rounding_) {
      if (!(closing > rounding_)) return;
    } else if (hits_ != 0 ||
               !scalar::SparkDescent(legOf(vectorInWorld(query, move)),
                                     scalar::spread(vectorInWorld(query, near.normal)), gap)
                    .liesOn()) {
      if (!sinks || !cast(part, start, move, near, radius_ - thinning).arrives) return;
      const Approach end = cast(part, start, move, near, radius_);
      near = end.gap;
      closing = -dot(near.normal, move);
      gap = near.distance + closing * end.along;
    }
    const Hit hit{obstacle,      vectorInWorld(query, near.normal),
                  gap,           gap > rounding_ ? std::min(gap / closing, 1.0) : 0,
                  closing - gap, part.face};
    if (first_.obstacle.collider == nullptr || hit.order() < first_.order()) first_ = hit;
  }

  /// Notes the sensors that it meets before the first hit.
  void sense() {
    forEachObstacle([&](const Obstacle& obstacle) {
      if (!obstacle.contact().sensor) return;
      const View view = viewFrom(obstacle);
      Approach first{.along = kInfinity, .gap = {}};
      std::uint32_t face = 0;
      forEachPartAlong(view, [&](const ConvexPart& part, Vec3 start, Vec3 move) {
        const Approach end =
            cast(part, start, move, part.proximityTo(start), radius_, first_.share);
        if (end.arrives && std::pair(end.along, part.face) < std::pair(first.along, face))
          std::tie(first, face) = std::pair(end, part.face);
      });
      if (!first.arrives) return;
      const Vec3 normal = vectorInWorld(view.query, first.gap.normal);
      const Vec3 center = view.start + view.move * first.along;
      touch(obstacle, normal, center - normal * (first.gap.distance + radius_), 0);
    });
  }

  /// A moving collider that presses the spark against another body's passes into it.
  bool isSqueezed() {
    const BodyHandle body = first_.obstacle.collider->body;
    const bool isAgain = body == pusher_ && body != lastHit_ && first_.share == 0 &&
                         flight_.seconds == secondsAtPush_;
    if (isAgain) passed_ = body;
    return isAgain;
  }

  Supports::Surface surfaceOf(const Obstacle& obstacle, Vec3 normal) const {
    const SparkSurface& own = *flight_.surface;
    const SparkSurface other = sparkSurfaceOf(obstacle.contact());
    return {normal, own.rootOfSliding * other.rootOfSliding,
            own.rootOfSticking * other.rootOfSticking};
  }

  /// For the first hit, at which the spark has that velocity in the collider's view.
  double restitutionAt(Vec3 velocity) const {
    const double restitution =
        std::max(flight_.surface->restitution, first_.obstacle.contact().restitution);
    // A lift is a move with no velocity, which a later bounce would turn into one. And a spark that
    // slides into a valley would hop for ever on the kick of each substep.
    const bool isDead =
        isLifted_ || (!supports_.empty() && -dot(velocity, first_.normal) * restitution <
                                                lengthOf(given_.kick) + given_.pressed);
    return isDead ? 0 : restitution;
  }

  void bounce() {
    const Obstacle& obstacle = first_.obstacle;
    const View view = viewFrom(obstacle);
    const Vec3 normal = first_.normal;
    const bool overlaps = first_.gap < -slop_;
    const BodyHandle mover = obstacle.movement != nullptr ? obstacle.collider->body : BodyHandle{};
    Vec3 move = view.move;
    Vec3 velocity = flight_.velocity - velocityOf(obstacle, flight_.end);
    const double restitution = restitutionAt(velocity);
    const bool lifts = overlaps && !std::exchange(isLifted_, true);
    if (lifts) tile_.isPushedOut[row_ / 64] |= std::uint64_t{1} << row_ % 64;

    const scalar::SparkLeg leg = legOf(move, velocity);
    // Only the first hit undoes an overlap within the slop. Later ones would undo it again.
    const double gap = overlaps || hits_ != 0 ? std::max(first_.gap, 0.0) : first_.gap;
    sunk_ = std::max(sunk_, gap - first_.gap);
    const scalar::SparkDescent descent(leg, scalar::spread(normal), gap);
    const Supports::Surface surface = surfaceOf(obstacle, normal);
    scalar::SparkBounce bounce{.shift = {}, .gain = {}, .speed = 0, .share = 0, .rebounds = false};
    if (descent.closing > 0 || !overlaps) {
      bounce = scalar::bounceOff(leg, scalar::spread(normal), descent,
                                 {surface.sliding, surface.sticking, restitution}, true);
    }
    hasRebounded_ |= bounce.rebounds;
    isElastic_ &= bounce.rebounds && restitution == 1 && surface.sticking == 0;

    const double rest = 1 - first_.share;
    flight_.seconds *= rest;
    flight_.kick = flight_.kick * rest;
    borneKick_ = borneKick_ * rest;
    if (bounce.rebounds || lifts || mover != supportsMover_) {
      supports_.clear();
      borneKick_ = {};
    }
    if (supports_.empty() || first_.share > 0)
      supports_.arrive({move * rest, velocity}, borneKick_, flight_.seconds);
    // It goes on from where the straight line meets the surface, since only that has been swept.
    const Vec3 untilHit = move * first_.share - normal * std::min(gap, 0.0);
    move += plain(bounce.shift) - untilHit;
    velocity += plain(bounce.gain);
    if (lifts) {
      const double lack = -first_.gap - dot(move, normal);
      move += normal * std::clamp(lack, 0.0, colliders_.separationSpeed_ * flight_.seconds);
      supports_.arrive({move, velocity}, {}, 0);
    }
    if (!bounce.rebounds) slide(surface, mover, move, velocity);
    // With no force to settle it, each bounce in a corner only takes a part of what is left.
    if (hits_ > 1 &&
        sumOfMagnitudes(move) + sumOfMagnitudes(velocity) * flight_.seconds < kWedged * rounding_)
      move = velocity = {};

    flight_.start = view.start + untilHit;
    flight_.end = flight_.start + move;
    flight_.velocity = velocity + velocityOf(obstacle, flight_.end);
    lastHit_ = obstacle.collider->body;
    if (mover) {
      flight_.start = carried(flight_.start, view.query.pose, poseOf(obstacle, flight_.seconds));
      std::tie(pusher_, secondsAtPush_) = std::pair(mover, flight_.seconds);
    }
    touch(obstacle, normal, flight_.start - normal * radius_, bounce.speed);
  }

  /// Ends a dead hit, which has left that motion, with regard to the spark's other supports.
  void slide(const Supports::Surface& surface, BodyHandle mover, Vec3& move, Vec3& velocity) {
    const Vec3 kick = flight_.kick + borneKick_;
    flight_.kick = across(kick, surface.normal);
    borneKick_ = kick - flight_.kick;
    supportsMover_ = mover;
    if (supports_.empty()) return supports_.restOn(surface);
    const Supports::Motion slid = supports_.slide(surface, rounding_);
    std::tie(move, velocity) = std::pair(slid.move, slid.velocity);
  }

  /// Straight legs stand for a parabola, so each rebound after the first errs in energy by about
  /// the square of a kick. In a small hollow that would add up.
  void keepEnergy() {
    if (!hasRebounded_ || hits_ < 2 || pusher_ || isLifted_ || given_.plane >= 0) return;
    const Vec3 free = (given_.end - given_.start) / given_.seconds + given_.kick * 0.5;
    const Vec3 lag = given_.velocity - free;  // The integrator's, behind the parabola.
    const Vec3 now = flight_.velocity - lag;
    const double squared = dot(now, now);
    const double due =
        dot(free, free) + 2 * dot(given_.kick, flight_.end - given_.end) / given_.seconds;
    // More than that is no error, but a force that turns with the spark, such as drag.
    const double most = 2 * hits_ * dot(given_.kick, given_.kick);
    const double lack = std::clamp(due - squared, -std::min(most, squared), isElastic_ ? most : 0);
    if (lack != 0 && squared > 0) flight_.velocity = lag + now * std::sqrt(1 + lack / squared);
  }

  void touch(const Obstacle& obstacle, Vec3 normal, Vec3 point, double speed) {
    add({{normal, point, speed * (tile_.masses != nullptr ? tile_.masses[row_] : tile_.mass),
          flight_.substep},
         obstacle.collider,
         row_,
         true},
        tile_);
  }

  const SparkColliders& colliders_;
  SparkFlight& flight_;  // What is left of it.
  SparkTile& tile_;
  const std::size_t row_;
  const double radius_;
  const double slop_;
  const double rounding_;
  const Surroundings* const around_;
  const SparkFlight given_;

  int hits_ = 0;
  bool hasRebounded_ = false;
  bool isElastic_ = true;
  Hit first_;
  bool isNearSensor_ = false;
  double sunk_ = 0;        // m: the deepest overlap that a hit has left.
  bool isLifted_ = false;  // Out of an overlap.
  Supports supports_;
  BodyHandle supportsMover_;
  Vec3 borneKick_;  // What the supports take of the flight's.
  BodyHandle lastHit_;
  BodyHandle pusher_;  // The last that moved.
  double secondsAtPush_ = 0;
  BodyHandle passed_;
};

void SparkColliders::sweep(SparkFlight& flight, SparkTile& tile, std::size_t row) const {
  if (isFinite(flight.end - flight.start)) Sweep(*this, flight, tile, row).run();
}

bool SparkColliders::survey(const SparkFlight& flight, double reach, SparkTile& tile,
                            std::size_t row) const {
  Surroundings& around = surroundingsOf(row);
  around.center = flight.start;
  around.reach = reach + 1.25 * marginOf(flight, tile.radius[row]);
  around.count = 0;
  const double distance = tile.radius[row] + around.reach;
  bool isWhole = true;
  const auto isNear = [&](Vec3 center) {
    return [&, center](const Bounds& bounds) {
      return isWhole && squaredDistance(bounds, center) <= distance * distance;
    };
  };
  obstacles_->forEach(isNear(flight.start), [&](const Obstacle& obstacle) {
    if (isStaticPlane(obstacle) || !canMeet(*flight.surface, obstacle.contact())) return;
    isWhole &= obstacle.movement == nullptr;
    const ShapeQuery& query = obstacle.collider->query;
    const Vec3 center = pointInShape(query, flight.start);
    forEachPart(query, isNear(center), [&](const ConvexPart& part) {
      if (!isWhole || part.proximityTo(center).distance > distance) return;
      isWhole = around.count < std::size(around.parts);
      if (isWhole) around.parts[around.count++] = {obstacle.collider, part};
    });
  });
  const std::uint64_t bit = std::uint64_t{1} << row % 64;
  tile.isSurveyed[row / 64] = (tile.isSurveyed[row / 64] & ~bit) | (isWhole ? bit : 0);
  return isWhole && around.count == 0;
}

}  // namespace fieldstep::detail
