#pragma once

// Bounces a tile's sparks after each substep. Lanes take the sparks that hit one plane, sphere,
// capsule or box, and the SparkSweeper takes the rest. Which of them takes a spark depends on that
// spark alone, and one that hits nothing keeps its bits in both.

#include "geometry/src/simd/proximity.h"
#include "kernel/src/motion/simd/spark_bounce.h"
#include "kernel/src/motion/simd/spark_rows.h"
#include "kernel/src/motion/simd/substep_start.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// What a LaneCollider stays within, in registers.
class Envelope {
 public:
  FIELDSTEP_INLINE explicit Envelope(const LaneCollider& one)
      : center_(spread(one.center)),
        axes_{spread(one.axes[0]), spread(one.axes[1]), spread(one.axes[2])},
        halfExtents_(spread(one.halfExtents)),
        rounding_(one.rounding + (one.isPlane ? one.offset : 0)),
        isPlane_(one.isPlane),
        isRotated_(one.query.isRotated),
        isSharp_(one.rounding == 0) {}

  /// At most that to the collider.
  FIELDSTEP_INLINE Real distanceTo(const Real3& point) const {
    if (isPlane_) return dot(point, axes_[0]) - rounding_;
    Real3 beyond = beyondFaces(point);
    if (isSharp_) return atLeast(beyond.x, atLeast(beyond.y, beyond.z));
    const Real zero(0.0);
    return length({atLeast(beyond.x, zero), atLeast(beyond.y, zero), atLeast(beyond.z, zero)}) -
           rounding_;
  }

  /// Whether all within `reach` of the point lies over one face of a box.
  FIELDSTEP_INLINE Mask isOverFace(const Real3& point, Real reach) const {
    Real3 beyond = beyondFaces(point);
    const Real middle =
        atLeast(atMost(beyond.x, beyond.y), atMost(atLeast(beyond.x, beyond.y), beyond.z));
    return middle + reach < Real(isSharp_ ? 0.0 : -__builtin_inf());
  }

 private:
  /// How far the point is outside each pair of the box's faces.
  FIELDSTEP_INLINE Real3 beyondFaces(const Real3& point) const {
    Real3 offset = point - center_;
    if (isRotated_)
      assign(offset, {dot(offset, axes_[0]), dot(offset, axes_[1]), dot(offset, axes_[2])});
    return magnitudes(offset) - halfExtents_;
  }

  Real3 center_;
  Real3 axes_[3];
  Real3 halfExtents_;
  Real rounding_;
  bool isPlane_;
  bool isRotated_;
  bool isSharp_;
};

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
    close_ = settled_ = {};
    if (sparks.colliderCount > sparks.planeCount) spendRooms();
    for (std::size_t plane = 0; plane < sparks.planeCount; ++plane) meetPlane(plane);
    close_.forEach([&](std::size_t i) { examine(i); });
  }

  void finish() { rows_.finish(); }

 private:
  static constexpr double kFar = 1e300;
  /// Of a measured room, what is trusted after rounding.
  static constexpr double kTrusted = 0.99;
  /// A bounce takes a spark less far than this many times its reach.
  static constexpr double kLongestRebound = 4;

  /// A bit for each of the tile's vectors. Noting them first spares a branch that cannot be
  /// predicted.
  struct Vectors {
    static constexpr std::size_t kWords = (kTileVectors + 63) / 64;

    FIELDSTEP_INLINE void add(std::size_t i, Mask lanes) {
      words[kWords == 1 ? 0 : i / 64] |= std::uint64_t{bitsOf(lanes) != 0} << i % 64;
    }
    FIELDSTEP_INLINE bool has(std::size_t i) const {
      return (words[kWords == 1 ? 0 : i / 64] >> i % 64 & 1) != 0;
    }
    template <class Visit>
    FIELDSTEP_INLINE void forEach(Visit visit) const {
      for (std::size_t word = 0; word < kWords; ++word) {
        for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
          visit(64 * word + __builtin_ctzll(bits));
      }
    }

    std::uint64_t words[kWords]{};
  };

  /// The plane that stands for the one collider in each spark's way.
  struct Barrier {
    Real3 normal;
    Real gap;
    Real collider;
    SparkGrip surface;
  };

  FIELDSTEP_INLINE Real3 moveOf(std::size_t i) const {
    return tile_.position[i] - start_.position[i];
  }
  FIELDSTEP_INLINE SparkLeg legOf(std::size_t i) const {
    return {moveOf(i), InLanes::arrange(tile_.velocity[i]), tile_.velocity[i] - start_.velocity[i],
            start_.seconds(i), spread(job_.settings.gravity)};
  }

  FIELDSTEP_INLINE static Real heightOver(const LaneCollider& plane, const Real3& point) {
    return dot(point, spread(plane.axes[0])) - Real(plane.offset);
  }

  FIELDSTEP_INLINE Mask sinksInto(const LaneCollider& plane, std::size_t i) const {
    const Real radius = rows_.radiusFor(plane, i);
    return heightOver(plane, tile_.position[i]) + roundingAt(start_.position[i], radius) < radius;
  }

  /// Deals with the sparks that cross a static plane, unless they strike it near something else.
  FIELDSTEP_INLINE void meetPlane(std::size_t index) {
    const LaneCollider& plane = job_.sparks->colliders[index];
    const Real* const radii = rows_.radiiFor(plane);
    const bool isAlone = job_.sparks->planeCount == 1;
    const std::size_t vectors = tile_.vectors;
    Real3 normal = spread(plane.axes[0]);
    const Real offset(plane.offset);
    Vectors crossing;
    for (std::size_t i = 0; i < vectors; ++i)
      crossing.add(i, dot(tile_.position[i], normal) - offset < radii[i]);

    crossing.forEach([&](std::size_t i) {
      const Real radius = radii[i];
      const Real height = dot(tile_.position[i], normal) - offset;
      SparkLeg leg = legOf(i);
      SparkDescent descent(leg, normal, (dot(start_.position[i], normal) - offset) - radius);
      Mask isFree = both(descent.gap >= radius * Real(-kSparkSlop), leg.seconds > Real(0.0));
      if (settled_.has(i)) isFree = both(isFree, plane_[i] < Real(0.0));
      const Mask settles = both(both(height < radius, descent.settles()), isFree);
      const Mask sinks =
          both(height + roundingAt(start_.position[i], radius) < radius, opposite(settles));
      const SparkGrip surface = rows_.gripOn(plane, i);
      const Real collider(static_cast<double>(index));
      if (job_.sparks->colliderCount > 1)
        noteSettled(i, settles, collider, dot(normal, leg.velocity));
      if (!anyLane(sinks)) {
        take(i, settles, leg, normal, descent, settle(leg, normal, descent, surface, settles),
             collider);
      } else {
        // `examine` would do just this with those that have so much room.
        const Real needed =
            isAlone ? sumOfMagnitudes(leg.move) * Real(kLongestRebound) : Real(kFar);
        const Mask hits = either(settles, both(both(sinks, isFree), room_[i] > needed));
        take(i, hits, leg, normal, descent, bounceOff(leg, normal, descent, surface, hits),
             collider);
        room_[i] = choose(sinks, room_[i] - sumOfMagnitudes(moveOf(i)), room_[i]);
        close_.add(i, both(sinks, opposite(hits)));
      }
      for (std::size_t earlier = 0; earlier < index; ++earlier)
        close_.add(i, sinksInto(job_.sparks->colliders[earlier], i));
    });
  }

  /// A sweep needs to know, should the spark slide into something else.
  FIELDSTEP_INLINE void noteSettled(std::size_t i, Mask settles, Real plane, Real leaving) {
    const bool isKnown = settled_.has(i);
    plane_[i] = choose(settles, plane, isKnown ? plane_[i] : Real(-1.0));
    pressed_[i] =
        choose(settles, atLeast(negated(leaving), Real(0.0)), isKnown ? pressed_[i] : Real(0.0));
    settled_.add(i, settles);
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

  /// Takes each spark's move from its room, and measures anew the rooms that run out.
  FIELDSTEP_INLINE void spendRooms() {
    const SparkJob& sparks = *job_.sparks;
    const std::size_t vectors = tile_.vectors;
    Vectors roomless;
    Real nearest[kTileVectors];
    for (std::size_t i = 0; i < vectors; ++i) {
      const Real room = room_[i] - sumOfMagnitudes(moveOf(i));
      room_[i] = room;
      nearest[i] = Real(kFar);
      roomless.add(i, room <= Real(0.0));
    }
    for (std::size_t index = sparks.planeCount; index < sparks.colliderCount; ++index) {
      const LaneCollider& one = sparks.colliders[index];
      const Real* const radii = rows_.radiiFor(one);
      Envelope envelope(one);
      roomless.forEach([&](std::size_t i) {
        nearest[i] = atMost(nearest[i], envelope.distanceTo(start_.position[i]) - radii[i]);
      });
    }
    Vectors close;
    roomless.forEach([&](std::size_t i) {
      room_[i] = atLeast(room_[i], nearest[i] * Real(kTrusted) - sumOfMagnitudes(moveOf(i)));
      close.add(i, room_[i] <= Real(0.0));
    });
    close_ = close;
  }

  /// Deals with all that is in the way of the vector's sparks.
  FIELDSTEP_INLINE void examine(std::size_t i) {
    const SparkJob& sparks = *job_.sparks;
    const Real zero(0.0);
    const Real3& start = start_.position[i];
    SparkLeg leg = legOf(i);
    const Real reach = sumOfMagnitudes(leg.move);
    const Real slop = rows_.radius(i) * Real(-kSparkSlop);

    Barrier barrier{zero3(), zero, zero, {zero, zero, zero}};
    Mask hits = Mask(false);
    Mask isHard = hits;    // For lanes.
    Mask isUnsure = hits;  // It is near something that the lanes cannot meet.
    Real others(kFar);     // The gap to what is not in its way.
    for (std::size_t index = 0; index < sparks.colliderCount; ++index) {
      const LaneCollider& one = sparks.colliders[index];
      const Real radius = rows_.radiusFor(one, i);
      Envelope envelope(one);
      const Real leastGap = envelope.distanceTo(start) - radius;
      const Mask isNear = leastGap <= reach;
      Mask crosses = Mask(false);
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
          const Mask isFlat = either(descent.liesOn(), envelope.isOverFace(start, reach));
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
      hits = both(hits, atLeast(reach, sumOfMagnitudes(leg.move + bounce.shift)) < others);
      take(i, hits, leg, barrier.normal, descent, bounce, barrier.collider);
    }
    const Mask mustSweep = both(wasHit, opposite(hits));
    const Mask maySweep = both(both(isUnsure, isBorn), room_[i] <= zero);
    if (anyLane(either(mustSweep, maySweep))) sweep(i, bitsOf(mustSweep), bitsOf(maySweep));
    room_[i] = choose(wasHit, room_[i] - sumOfMagnitudes(moveOf(i)), room_[i]);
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
    const Real reach = sumOfMagnitudes(leg.move);
    const int left = job_.endSubstep - substep_;
    const bool looksAhead = (may != 0) && (substep_ - job_.firstSubstep) % kLookAhead == 0;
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
      if (settled_.has(i)) {
        flight.plane = static_cast<int>(laneOf(plane_[i], lane));
        flight.pressed = laneOf(pressed_[i], lane);
      }
      const double room = laneOf(reach, lane) * ((left < kLookAhead ? left : kLookAhead) + 0.5);
      if (looksAhead && sweeper.survey(flight, room, rows_.shared(), row) &&
          (must >> lane & 1) == 0) {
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
  Vectors close_;            // Those that are to be examined.
  Vectors settled_;          // Those for which the next two are set, as in a SparkFlight.
  Real plane_[kTileVectors];
  Real pressed_[kTileVectors];
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
