#pragma once

// How a spark leaves a surface, for any lane count. The brackets are part of the result.
//
// Forces are taken as steady through a substep, so the spark follows a parabola toward the surface
// and another away from it. An elastic bounce on a plane then keeps its energy, however low the
// hop.

#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// As a share of the radius: an overlap that is left for the next substep.
inline constexpr double kSparkSlop = 0.001;
/// In kicks along the normal. At rest, a spark seems to land at up to half of one.
inline constexpr double kSlowestBounce = 0.6;

/// At least its length.
FIELDSTEP_INLINE Real sumOfMagnitudes(const Real3& vector) {
  return (magnitude(vector.x) + magnitude(vector.y)) + magnitude(vector.z);
}

/// A gap, or a move toward a surface, that is only rounding.
FIELDSTEP_INLINE Real roundingAt(const Real3& place, Real radius) {
  return radius * Real(1e-9) + sumOfMagnitudes(place) * Real(0x1p-47);
}

/// A spark's free motion, as the surface sees it.
struct SparkLeg {
  Real3 move;
  Real3 velocity;  ///< At the end.
  Real3 kick;
  Real seconds;
  Real3 gravity;  ///< The world's uniform one.
};

/// Of both sides together.
struct SparkGrip {
  Real sliding;
  Real sticking;
  Real restitution;
};

/// A leg along a plane's normal. Speeds are times the leg's seconds, and so in metres.
struct SparkDescent {
  FIELDSTEP_INLINE SparkDescent(const SparkLeg& leg, const Real3& normal, Real ownGap)
      : gap(ownGap),
        closing(negated(dot(normal, leg.move))),
        kick(negated(atMost(dot(normal, leg.kick),
                            atLeast(dot(normal, leg.gravity) * leg.seconds, Real(0.0)))) *
             leg.seconds),
        firstSpeed(closing - kick * Real(0.5)),
        squaredImpact(firstSpeed * firstSpeed + (kick + kick) * gap) {}

  /// It is too slow to bounce.
  FIELDSTEP_INLINE Mask settles() const {
    return squaredImpact <= (kick * kick) * Real(kSlowestBounce * kSlowestBounce);
  }
  /// It keeps the normal of its start, where gravity was sampled. Any other would speed it up on
  /// its way round a planet.
  FIELDSTEP_INLINE Mask liesOn() const {
    return both(atLeast(gap, Real(0.0)) < closing, closing <= kick + kick);
  }

  Real gap;  ///< At the start.
  Real closing;
  /// Toward the surface. A pull away from it counts only as far as gravity explains it, since drag
  /// would turn round with the spark.
  Real kick;
  Real firstSpeed;
  Real squaredImpact;
};

/// What a hit does to a leg.
struct SparkBounce {
  Real3 shift;  ///< Of its end.
  Real3 gain;   ///< Of velocity.
  Real speed;   ///< That gain along the normal.
  Real share;   ///< Of the leg, before the hit.
  Mask rebounds;
};

/// Adds Coulomb friction to a hit that leaves the spark at `endGap`, and going away at `endSpeed`.
FIELDSTEP_INLINE void grip(const SparkLeg& leg, const Real3& normal, const SparkDescent& descent,
                           const SparkGrip& surface, Real endGap, Real endSpeed, Mask hits,
                           SparkBounce& bounce) {
  const Real leaving = dot(normal, leg.velocity);
  bounce.speed = atLeast(endSpeed - leaving, Real(0.0));
  Real3 slip = leg.velocity - normal * leaving;
  const Real needed = dot(slip, slip);
  const Real limit = surface.sticking * bounce.speed;
  const Mask slides = both(hits, needed > limit * limit);
  Real braked(1.0);
  if (anyLane(slides)) {
    braked =
        choose(slides, atMost(surface.sliding * bounce.speed / squareRoot(needed), braked), braked);
  }
  Real3 sideways = leg.move + normal * descent.closing;
  assign(bounce.gain, normal * bounce.speed - slip * braked);
  assign(bounce.shift, normal * ((endGap + descent.closing) - descent.gap) -
                           sideways * (braked * (Real(1.0) - bounce.share)));
}

/// For a descent that settles.
FIELDSTEP_INLINE SparkBounce settle(const SparkLeg& leg, const Real3& normal,
                                    const SparkDescent& descent, const SparkGrip& surface,
                                    Mask hits) {
  SparkBounce bounce;
  bounce.share = Real(0.0);
  bounce.rebounds = Mask(false);
  grip(leg, normal, descent, surface, Real(0.0), Real(0.0), hits, bounce);
  return bounce;
}

FIELDSTEP_INLINE SparkBounce bounceOff(const SparkLeg& leg, const Real3& normal,
                                       const SparkDescent& descent, const SparkGrip& surface,
                                       Mask hits) {
  const Real zero(0.0);
  const Real one(1.0);
  const Real kick = descent.kick;
  const Real impact = squareRoot(atLeast(descent.squaredImpact, zero));
  const Real twiceMean = descent.firstSpeed + impact;
  const Mask flies = both(both(descent.gap > zero, twiceMean > zero), opposite(descent.settles()));
  SparkBounce bounce;
  bounce.share = onlyWhere(flies, atMost((descent.gap + descent.gap) / twiceMean, one));

  const Real rest = one - bounce.share;
  const Real rebound = surface.restitution * impact;
  bounce.rebounds =
      both(rebound > magnitude(kick) * Real(kSlowestBounce), opposite(descent.settles()));
  // An integrator's velocity may trail the parabola's: Euler's does, by half a kick.
  const Real lag = (descent.closing + kick * Real(0.5)) + dot(normal, leg.velocity) * leg.seconds;
  const Real endGap = rest * (rebound - kick * (rest * Real(0.5)));
  const Real endSpeed = ((rebound - kick * rest) + lag) / leg.seconds;
  grip(leg, normal, descent, surface, onlyWhere(bounce.rebounds, endGap),
       onlyWhere(bounce.rebounds, endSpeed), hits, bounce);
  return bounce;
}

/// Where the spark's centre is at the hit, from the leg's start.
FIELDSTEP_INLINE Real3 moveUntilHit(const SparkLeg& leg, const Real3& normal,
                                    const SparkDescent& descent, const SparkBounce& bounce) {
  return leg.move * bounce.share - normal * (descent.gap - descent.closing * bounce.share);
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
