#pragma once

// Bounces a tile's sparks after each substep. Lanes take the sparks that hit one plane, sphere,
// capsule or box, and the SparkSweeper takes the rest. Which of them takes a spark depends on that
// spark alone, and one that hits nothing keeps its bits in both.

#include "geometry/src/simd/proximity.h"
#include "kernel/src/motion/simd/spark_bounce.h"
#include "kernel/src/motion/simd/spark_rows.h"
#include "kernel/src/motion/simd/substep_start.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

class TileSparks {
 public:
  TileSparks(const StepJob& job, StepTile& tile, const SubstepStart& start)
      : job_(job), tile_(tile), start_(start), rows_(job, tile) {}

  /// Returns whether the tile has a spark.
  bool begin() {
    if (job_.sparks == nullptr || !rows_.begin()) return false;
    const bool hasShapes = job_.sparks->colliderCount > job_.sparks->planeCount;
    for (std::size_t i = 0; i < tile_.vectors; ++i)
      room_[i] = choose(rows_.radius(i) > Real(0.0), Real(hasShapes ? -1.0 : kFar), Real(kFar));
    return true;
  }

  FIELDSTEP_FLATTEN void collide(int substep) {
    const SparkJob& sparks = *job_.sparks;
    substep_ = substep;
    for (std::size_t i = 0; i < tile_.vectors; ++i) isStruck_[i] = false;
    for (std::size_t plane = 0; plane < sparks.planeCount; ++plane) settleOn(plane);

    Vectors roomless;
    if (sparks.colliderCount > sparks.planeCount) {
      for (std::size_t i = 0; i < tile_.vectors; ++i) {
        room_[i] = room_[i] - reachOf(moveOf(i));
        roomless.add(i, anyLane(room_[i] <= Real(0.0)));
      }
      measureRooms(roomless);
    }
    Vectors close;
    for (const std::size_t i : roomless) isStruck_[i] |= anyLane(room_[i] <= Real(0.0));
    for (std::size_t i = 0; i < tile_.vectors; ++i) close.add(i, isStruck_[i]);
    for (const std::size_t i : close) examine(i);
  }

  void finish() { rows_.finish(); }

 private:
  static constexpr double kFar = 1e300;
  /// Of a measured room, what is trusted after rounding.
  static constexpr double kTrusted = 0.99;

  /// Some of the tile's vectors. Listing them first spares a branch that cannot be predicted.
  struct Vectors {
    FIELDSTEP_INLINE void add(std::size_t i, bool isWanted) {
      items[count] = static_cast<std::uint16_t>(i);
      count += isWanted ? 1 : 0;
    }
    const std::uint16_t* begin() const { return items; }
    const std::uint16_t* end() const { return items + count; }

    std::size_t count = 0;
    std::uint16_t items[kTileVectors + 1];
  };

  /// The plane that stands for the one collider in each spark's way.
  struct Barrier {
    Real3 normal;
    Real gap;
    Real collider;
    SparkGrip surface;
  };

  /// At least its length.
  FIELDSTEP_INLINE static Real reachOf(const Real3& move) {
    return (magnitude(move.x) + magnitude(move.y)) + magnitude(move.z);
  }
  FIELDSTEP_INLINE Real3 moveOf(std::size_t i) const {
    return tile_.position[i] - start_.position[i];
  }
  FIELDSTEP_INLINE SparkLeg legOf(std::size_t i) const {
    return {moveOf(i), InLanes::arrange(tile_.velocity[i]), tile_.velocity[i] - start_.velocity[i],
            start_.seconds(i)};
  }

  FIELDSTEP_INLINE static Real heightOver(const LaneCollider& plane, const Real3& point) {
    return dot(point - spread(plane.center), spread(plane.axes[0]));
  }
  /// How far the point is outside each pair of the box's faces.
  FIELDSTEP_INLINE static Real3 beyondFaces(const LaneCollider& box, const Real3& point) {
    Real3 offset = point - spread(box.center);
    if (box.query.isRotated) {
      assign(offset, {dot(offset, spread(box.axes[0])), dot(offset, spread(box.axes[1])),
                      dot(offset, spread(box.axes[2]))});
    }
    return magnitudes(offset) - spread(box.halfExtents);
  }
  /// At most the distance to the collider.
  FIELDSTEP_INLINE static Real leastDistance(const LaneCollider& one, const Real3& point) {
    if (one.isPlane) return heightOver(one, point) - Real(one.rounding);
    Real3 beyond = beyondFaces(one, point);
    if (one.rounding == 0) return atLeast(beyond.x, atLeast(beyond.y, beyond.z));
    const Real zero(0.0);
    return length({atLeast(beyond.x, zero), atLeast(beyond.y, zero), atLeast(beyond.z, zero)}) -
           Real(one.rounding);
  }

  FIELDSTEP_INLINE Mask sinksInto(const LaneCollider& plane, std::size_t i) const {
    return heightOver(plane, tile_.position[i]) < rows_.radiusFor(plane, i) * Real(1 - kSparkSlop);
  }

  /// Holds up the sparks that lie or slide on a static plane, and marks those that strike it.
  FIELDSTEP_INLINE void settleOn(std::size_t index) {
    const LaneCollider& plane = job_.sparks->colliders[index];
    Vectors crossing;
    for (std::size_t i = 0; i < tile_.vectors; ++i)
      crossing.add(i, anyLane(heightOver(plane, tile_.position[i]) < rows_.radiusFor(plane, i)));

    for (const std::size_t i : crossing) {
      const Real radius = rows_.radiusFor(plane, i);
      Real3 normal = spread(plane.axes[0]);
      SparkLeg leg = legOf(i);
      SparkDescent descent(leg, normal, heightOver(plane, start_.position[i]) - radius);
      const Mask settles =
          both(both(heightOver(plane, tile_.position[i]) < radius, descent.settles()),
               both(descent.gap >= radius * Real(-kSparkSlop), leg.seconds > Real(0.0)));
      if (anyLane(settles)) {
        take(i, settles, leg, normal, descent,
             settle(leg, normal, descent, rows_.gripOn(plane, i), settles),
             Real(static_cast<double>(index)));
      }
      for (std::size_t earlier = 0; earlier <= index; ++earlier)
        isStruck_[i] |= anyLane(sinksInto(job_.sparks->colliders[earlier], i));
    }
  }

  FIELDSTEP_INLINE void take(std::size_t i, Mask hits, const SparkLeg& leg, const Real3& normal,
                             const SparkDescent& descent, const SparkBounce& bounce,
                             Real collider) {
    Real3& position = tile_.position[i];
    Real3& velocity = tile_.velocity[i];
    assign(position, choose(hits, position + bounce.shift, position));
    assign(velocity, choose(hits, velocity + bounce.gain, velocity));
    rows_.touch(i, hits, collider, normal, bounce.speed, substep_, [&] {
      return (start_.position[i] + moveUntilHit(leg, normal, descent, bounce)) -
             normal * rows_.radius(i);
    });
  }

  FIELDSTEP_INLINE void measureRooms(const Vectors& roomless) {
    const SparkJob& sparks = *job_.sparks;
    Real nearest[kTileVectors];
    for (const std::size_t i : roomless) nearest[i] = Real(kFar);
    for (std::size_t index = sparks.planeCount; index < sparks.colliderCount; ++index) {
      const LaneCollider& one = sparks.colliders[index];
      for (const std::size_t i : roomless) {
        nearest[i] =
            atMost(nearest[i], leastDistance(one, start_.position[i]) - rows_.radiusFor(one, i));
      }
    }
    for (const std::size_t i : roomless)
      room_[i] = atLeast(room_[i], nearest[i] * Real(kTrusted) - reachOf(moveOf(i)));
  }

  /// Whether a spark over a box stays over one face.
  FIELDSTEP_INLINE static Mask isOverFace(const LaneCollider& box, const Real3& point, Real reach) {
    Real3 beyond = beyondFaces(box, point);
    const Real middle =
        atLeast(atMost(beyond.x, beyond.y), atMost(atLeast(beyond.x, beyond.y), beyond.z));
    return middle + reach < Real(box.rounding == 0 ? 0.0 : -kFar);
  }

  /// Deals with all that is in the way of the vector's sparks.
  FIELDSTEP_INLINE void examine(std::size_t i) {
    const SparkJob& sparks = *job_.sparks;
    const Real zero(0.0);
    const Real3& start = start_.position[i];
    SparkLeg leg = legOf(i);
    const Real reach = reachOf(leg.move);
    const Real slop = rows_.radius(i) * Real(-kSparkSlop);

    Barrier barrier{zero3(), zero, zero, {zero, zero, zero}};
    Mask hits = zero > zero;
    Mask isHard = hits;    // For lanes.
    Mask isUnsure = hits;  // It is near something that the lanes cannot meet.
    Real others(kFar);     // The gap to what is not in its way.
    for (std::size_t index = 0; index < sparks.colliderCount; ++index) {
      const LaneCollider& one = sparks.colliders[index];
      const Real radius = rows_.radiusFor(one, i);
      const Real leastGap = leastDistance(one, start) - radius;
      const Mask isNear = leastGap <= reach;
      Mask crosses = zero > zero;
      if (!one.isMetInLanes) {
        isUnsure = either(isUnsure, isNear);
      } else if (anyLane(isNear)) {
        Proximity near = one.isPlane ? Proximity{spread(one.axes[0]), heightOver(one, start)}
                                     : proximityTo(one.query, start);
        SparkDescent descent(leg, near.normal, near.distance - radius);
        crosses =
            one.isPlane
                ? sinksInto(one, i)
                : both(isNear, either(descent.gap - descent.closing < slop, descent.liesOn()));
        isHard = either(isHard, both(crosses, either(hits, descent.gap < slop)));
        if (!one.isPlane) {
          const Mask isFlat = either(descent.liesOn(), isOverFace(one, start, reach));
          isHard = either(isHard, both(crosses, opposite(isFlat)));
        }
        hits = either(hits, crosses);
        const SparkGrip surface = rows_.gripOn(one, i);
        assign(barrier.normal, choose(crosses, near.normal, barrier.normal));
        barrier.gap = choose(crosses, descent.gap, barrier.gap);
        barrier.collider = choose(crosses, Real(static_cast<double>(index)), barrier.collider);
        barrier.surface = {choose(crosses, surface.sliding, barrier.surface.sliding),
                           choose(crosses, surface.sticking, barrier.surface.sticking),
                           choose(crosses, surface.restitution, barrier.surface.restitution)};
      }
      others = choose(crosses, others, atMost(others, leastGap));
    }

    const Mask isBorn = leg.seconds > zero;
    const Mask wasHit = both(hits, isBorn);
    hits = both(wasHit, opposite(either(isHard, isUnsure)));
    if (anyLane(hits)) {
      SparkDescent descent(leg, barrier.normal, barrier.gap);
      SparkBounce bounce = bounceOff(leg, barrier.normal, descent, barrier.surface, hits);
      hits = both(hits, atLeast(reach, reachOf(leg.move + bounce.shift)) < others);
      take(i, hits, leg, barrier.normal, descent, bounce, barrier.collider);
    }
    const Mask mustSweep = both(wasHit, opposite(hits));
    const Mask maySweep = both(both(isUnsure, isBorn), room_[i] <= zero);
    if (anyLane(either(mustSweep, maySweep))) sweep(i, bitsOf(mustSweep), bitsOf(maySweep));
    room_[i] = choose(wasHit, room_[i] - reachOf(moveOf(i)), room_[i]);
  }

  /// Hands lanes to the sweeper. Those that it only may need are first looked at once for the rest
  /// of the job.
  [[gnu::noinline]] void sweep(std::size_t i, std::uint64_t must, std::uint64_t may) {
    const auto laneOf = [](const Real& lanes, std::size_t lane) {
      return reinterpret_cast<const double*>(&lanes)[lane];
    };
    const auto vectorOf = [&](const Real3& lanes, std::size_t lane) {
      return Vec3{laneOf(lanes.x, lane), laneOf(lanes.y, lane), laneOf(lanes.z, lane)};
    };
    const auto set = [](Real& lanes, std::size_t lane, double value) {
      reinterpret_cast<double*>(&lanes)[lane] = value;
    };
    SparkSweeper& sweeper = *job_.sparks->sweeper;
    const SparkLeg leg = legOf(i);
    const Real reach = reachOf(leg.move);
    const int left = job_.endSubstep - substep_;
    const bool looksAhead = left > 2 && (substep_ - job_.firstSubstep) % kLookAhead == 0;
    for (std::uint64_t lanes = must | may; lanes != 0; lanes &= lanes - 1) {
      const std::size_t lane = __builtin_ctzll(lanes);
      const std::size_t row = i * kLanes + lane;
      if (row >= tile_.rows) break;
      SparkFlight flight{vectorOf(start_.position[i], lane),
                         vectorOf(tile_.position[i], lane),
                         vectorOf(leg.velocity, lane),
                         vectorOf(leg.kick, lane),
                         laneOf(leg.seconds, lane),
                         substep_,
                         &rows_.surfaceOf(row)};
      const double room = laneOf(reach, lane) * ((left < kLookAhead ? left : kLookAhead) + 0.5);
      if (looksAhead && (must >> lane & 1) == 0 &&
          sweeper.isClear(flight, rows_.shared().radius[row], room)) {
        set(room_[i], lane, room * kTrusted - laneOf(reach, lane));
        continue;
      }
      sweeper.sweep(flight, rows_.shared(), row);
      // Spare lanes mirror the last body.
      for (std::size_t to = lane; to < (row + 1 == tile_.rows ? kLanes : lane + 1); ++to) {
        set(tile_.position[i].x, to, flight.end.x);
        set(tile_.position[i].y, to, flight.end.y);
        set(tile_.position[i].z, to, flight.end.z);
        set(tile_.velocity[i].x, to, flight.velocity.x);
        set(tile_.velocity[i].y, to, flight.velocity.y);
        set(tile_.velocity[i].z, to, flight.velocity.z);
      }
      set(room_[i], lane, -1);
    }
  }

  static constexpr int kLookAhead = 8;  // Substeps.

  const StepJob& job_;
  StepTile& tile_;
  const SubstepStart& start_;
  int substep_ = 0;
  SparkRows rows_;
  Real room_[kTileVectors];  // m that each may still move before it can touch anything but a plane
  bool isStruck_[kTileVectors];
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
