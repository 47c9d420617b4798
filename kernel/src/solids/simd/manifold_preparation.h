#pragma once

// A lane is a manifold. The brackets are part of the result.

#include "kernel/src/solids/simd/two_sides.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

// As shares of the smaller side's size.

/// Under load, a gap or an overlap this large is left alone.
inline constexpr double kMostManifoldFlex = 0.01;
/// A point that will be no further from touching than the nearest by this much takes friction.
inline constexpr double kGripping = 4 * kSlop;

/// The far end of a rod goes down by up to this many times the speed of a hit at its near end.
inline constexpr double kThrownDown = 3;

/// An even pressure's mean distance from its middle, as a share of that of the points at its rim.
inline constexpr double kTwistRadius = 0.55;

/// Makes one batch's rows for a substep, and pushes overlapping sides apart.
class ManifoldPreparation {
 public:
  FIELDSTEP_INLINE ManifoldPreparation(const ManifoldJob& job, std::size_t at, BatchLanes in)
      : lines_(job.lines),
        in_(in),
        shapes_(job.shapes[at]),
        rows_(job.rows[at]),
        tally_(job.tallies[at]),
        flags_(job.flags[at]),
        a_(job.sides[at].a + in.lane),
        b_(job.sides[at].b + in.lane),
        sides_(motionsOf(job, at, in)),
        axesA_(lines_, a_),
        axesB_(lines_, b_),
        normal_(in(rows_.normal)),
        offset_(in(shapes_.offset)),
        size_(in(shapes_.size)) {}

  FIELDSTEP_INLINE void run() {
    forgetBounce();
    const Real lack = preparePoints();
    if (lines_.kicks != nullptr) bounce();
    prepareFriction();
    limitGive();
    if (anyLane(lack > Real(0.0))) push();
  }

 private:
  FIELDSTEP_INLINE void limitGive() {
    const Mask isTower = in_(shapes_.isTower) > Real(0.0);
    const auto limit = [&](double GiveLimit::*part) {
      return choose(isTower, Real(kMostGiveInStack.*part), Real(kMostGive.*part));
    };
    // Iterations cannot balance a face on a narrow patch, even under its own weight.
    const Real inSags =
        choose(in_(shapes_.isNarrow) > Real(0.0), Real(0.5), limit(&GiveLimit::inSags));
    // A face that lands flat is solved in full, or the order of its points would set it spinning.
    in_.set(tally_.mostGive,
            zeroWhere(isTower, giveOfHit(lines_, sides_.a, sides_.b)) +
                mostGiveOf(size_ * limit(&GiveLimit::ofSize), inSags, axesA_, axesB_));
  }

  /// A blow's impulse is no guide to the next substep's.
  FIELDSTEP_INLINE void forgetBounce() {
    const Mask bounced = in_(tally_.bounced) > Real(0.0);
    if (!anyLane(bounced)) return;
    for (std::size_t i = 0; i < flags_.points; ++i)
      in_.set(rows_.points[i].impulse, zeroWhere(bounced, in_(rows_.points[i].impulse)));
    in_.set(rows_.frictionImpulse, zeroWhere(bounced, in_(rows_.frictionImpulse)));
  }

  /// Returns the greatest lack.
  FIELDSTEP_INLINE Real preparePoints() {
    const Real zero(0.0);
    const Real h(lines_.h);
    const Real moved = dot(
        normal_, load4(&lines_.travels->shift.x, a_).xyz - load4(&lines_.travels->shift.x, b_).xyz);
    const Real3 turnA = load4(&lines_.travels->turn.x, a_).xyz;
    const Real3 turnB = load4(&lines_.travels->turn.x, b_).xyz;
    const Real slop = size_ * Real(kSlop);
    Real leastGap(__builtin_inf());
    Real mostLack = zero;
    for (std::size_t i = 0; i < flags_.points; ++i) {
      ManifoldRows::Point& point = rows_.points[i];
      const Real3 arm = in_(shapes_.points[i].arm);
      const Real3 torqueA = cross(arm, normal_);
      const Real3 torqueB = cross(arm + offset_, normal_);
      const Real3 leverA = axesA_.leverOf(torqueA);
      const Real3 leverB = axesB_.leverOf(torqueB);
      const Real response = sides_.inverseMass() + sides_.response(leverA, leverB, leverA, leverB);
      const Real gap =
          in_(shapes_.points[i].gap) + (moved + (dot(torqueA, turnA) - dot(torqueB, turnB)));
      // A pile is solved over many substeps, and so flexes under its load. To correct that would
      // pump it up like a swing.
      const Real flex =
          atMost(in_(point.impulse) * (response * h), size_ * Real(kMostManifoldFlex));
      const Real lack = atMost(atLeast(negated(gap + (slop + flex)), zero), Real(lines_.mostPush));
      in_.set(point.levers.a, leverA);
      in_.set(point.levers.b, leverB);
      in_.set(point.mass, Real(1.0) / response);
      in_.set(point.allowance, atLeast(gap - flex, zero) * Real(1 / lines_.h));
      in_.set(tally_.lacks[i], lack);
      gaps_[i] = gap;
      closings_[i] = negated(sides_.along(normal_, leverA, leverB));
      leastGap = atMost(leastGap, gap);
      mostLack = atLeast(mostLack, lack);
    }
    in_.set(tally_.nearest, atMost(in_(tally_.nearest), leastGap - slop));
    in_.set(tally_.leastGap, leastGap / size_);
    in_.set(flags_.deep, leastGap < size_ * Real(-kNotableOverlap * kSolidLeeway));
    return mostLack;
  }

  /// A point that will hit within the substep rebounds from where it is, with the speed that it
  /// would have there on its way back. Sides that close by less than twice what forces and their
  /// load add in a substep are resting on each other.
  FIELDSTEP_INLINE void bounce() {
    const Real zero(0.0);
    const Real kickA = dot(normal_, load4(&lines_.kicks->velocity.x, a_).xyz);
    const Real kickB = dot(normal_, load4(&lines_.kicks->velocity.x, b_).xyz);
    Real load = zero;
    for (std::size_t i = 0; i < flags_.points; ++i) load = load + in_(rows_.points[i].impulse);
    const Real calm =
        atLeast(atLeast(magnitude(kickA), magnitude(kickB)), load * sides_.inverseMass()) *
        Real(2.0);
    const Real gain = kickB - kickA;
    const Real late = gain * Real(lines_.kickedAt);
    const Real restitution = in_(shapes_.restitution);
    Real fastest = zero;
    for (std::size_t i = 0; i < flags_.points; ++i) {
      const Real allowance = in_(rows_.points[i].allowance);
      const Real speed = closings_[i] - late;
      const Real fall = (gain + gain) * atMost(allowance, magnitude(closings_[i]));
      const Real squared = (speed * speed + fall) * (restitution * restitution) - fall;
      const Real rebound = squareRoot(atLeast(squared, zero)) - late;
      const Mask hits = both(both(closings_[i] > atLeast(allowance, calm), restitution > zero),
                             both(rebound > zero, squared > zero));
      in_.set(rows_.points[i].allowance, choose(hits, negated(rebound), allowance));
      fastest = atLeast(fastest, onlyWhere(hits, closings_[i]));
    }
    const Mask bounces = fastest > zero;
    // A corner that the rebound throws down must not land dead. It has its own bounce in the next
    // substep.
    const Real thrown = fastest * (restitution * Real(kThrownDown));
    Real deepest = zero;
    for (std::size_t i = 0; i < flags_.points; ++i) {
      const Real allowance = in_(rows_.points[i].allowance);
      const Mask isClear = both(allowance > zero, allowance < Real(__builtin_inf()));
      in_.set(rows_.points[i].allowance, allowance + onlyWhere(isClear, thrown));
      deepest = choose(isClear, thrown * Real(lines_.h), deepest);
    }
    in_.set(tally_.straying, atLeast(in_(tally_.leastGap), (deepest + deepest) / size_));
    in_.set(tally_.bounced, onlyWhere(bounces, Real(1.0)));
    in_.set(flags_.bouncing, bounces);
    if (!anyLane(bounces)) return;
    noteThrown(a_, fastest * (restitution + Real(1.0)), sides_.a);
    noteThrown(b_, fastest * (restitution + Real(1.0)), sides_.b);
  }

  FIELDSTEP_INLINE void noteThrown(const std::uint32_t* side, Real change,
                                   const MovingSide& own) const {
    Real4 line = load4(&lines_.startSpins->spin.x, side);
    line.w = atLeast(line.w, change * own.linear.w / sides_.inverseMass());
    store4(&lines_.startSpins->spin.x, side, line);
  }

  FIELDSTEP_INLINE void prepareFriction() {
    const Real zero(0.0);
    const Real one(1.0);
    Real3 middle = in_(shapes_.points[0].arm);
    Real radius = zero;
    if (flags_.points > 1) findMiddle(middle, radius);

    const Real3 u = in_(rows_.tangent);
    const Real3 v = cross(normal_, u);
    const Real3 leversA[] = {axesA_.leverOf(cross(middle, u)), axesA_.leverOf(cross(middle, v)),
                             axesA_.leverOf(normal_ * radius)};
    const Real3 leversB[] = {axesB_.leverOf(cross(middle + offset_, u)),
                             axesB_.leverOf(cross(middle + offset_, v)),
                             axesB_.leverOf(normal_ * radius)};
    for (std::size_t i = 0; i < 3; ++i) {
      in_.set(rows_.friction[i].a, leversA[i]);
      in_.set(rows_.friction[i].b, leversB[i]);
    }
    const auto response = [&](std::size_t i, std::size_t j) {
      return sides_.response(leversA[i], leversB[i], leversA[j], leversB[j]);
    };
    const Real uu = sides_.inverseMass() + response(0, 0);
    const Real vv = sides_.inverseMass() + response(1, 1);
    const Real uv = response(0, 1);
    const Real twist = response(2, 2);
    // Scaled, since an unknown mass makes these so small that their products would underflow.
    const Real bound = one / (atLeast(uu, vv) + magnitude(uv));
    const Real inverse = bound / ((uu * bound) * vv - (uv * bound) * uv);
    // A twist that can hardly turn either side would only take up the friction.
    const Mask twists = twist * bound > Real(1e-9);
    in_.set(rows_.stickingMass, {vv * inverse, uu * inverse, onlyWhere(twists, one / twist)});
    in_.set(rows_.stickingMix, negated(uv) * inverse);
    in_.set(rows_.slidingMass, bound / atLeast(twist * bound, one));
    in_.set(rows_.frictionImpulse[2], onlyWhere(twists, in_(rows_.frictionImpulse[2])));
  }

  /// Of the points that touch or will, or else of the nearest. Once they bear a load, the middle is
  /// its centre of pressure.
  FIELDSTEP_INLINE void findMiddle(Real3& middle, Real& radius) const {
    const Real zero(0.0);
    const Real h(lines_.h);
    Real ends[kManifoldPoints];
    Real least(__builtin_inf());
    for (std::size_t i = 0; i < flags_.points; ++i) {
      ends[i] = atMost(gaps_[i], gaps_[i] - closings_[i] * h);
      least = atMost(least, ends[i]);
    }
    const Real limit = atMost(atLeast(least, zero), Real(1e300)) + size_ * Real(kGripping);
    Real count = zero;
    Real3 sum = zero3();
    for (std::size_t i = 0; i < flags_.points; ++i) {
      count = count + onlyWhere(ends[i] <= limit, Real(1.0));
      sum += onlyWhere(ends[i] <= limit, in_(shapes_.points[i].arm));
    }
    const Real share = Real(1.0) / atLeast(count, Real(1.0));
    assign(middle, sum * share);
    Real squares = zero;
    for (std::size_t i = 0; i < flags_.points; ++i) {
      const Real3 out = in_(shapes_.points[i].arm) - middle;
      squares = squares + onlyWhere(ends[i] <= limit, dot(out, out));
    }
    radius = squareRoot(squares * share) * Real(kTwistRadius);

    Real load = zero;
    Real3 moment = zero3();
    for (std::size_t i = 0; i < flags_.points; ++i) {
      load = load + in_(rows_.points[i].impulse);
      moment += in_(shapes_.points[i].arm) * in_(rows_.points[i].impulse);
    }
    assign(middle, choose(load > zero, moment * (Real(1.0) / load), middle));
  }

  FIELDSTEP_INLINE void push() const {
    const Real zero(0.0);
    TwoSides pushes{MovingSide::ofPushes(lines_, a_), MovingSide::ofPushes(lines_, b_)};
    const Mask overlaps = in_(tally_.leastGap) < Real(-kSlop);
    for (std::size_t i = 0; i < flags_.points; ++i) {
      const ManifoldRows::Point& point = rows_.points[i];
      const Real3 leverA = in_(point.levers.a);
      const Real3 leverB = in_(point.levers.b);
      const Real lack = in_(tally_.lacks[i]);
      const Real left = atLeast(lack - pushes.along(normal_, leverA, leverB), zero);
      const Real impulse = onlyWhere(both(overlaps, lack > zero), left * in_(point.mass));
      pushes.strike(normal_, impulse);
      pushes.turn(leverA, leverB, impulse);
    }
    pushes.store();
  }

  const SolidLines& lines_;
  BatchLanes in_;
  const ManifoldShapes& shapes_;
  ManifoldRows& rows_;
  ManifoldTally& tally_;
  ManifoldFlags& flags_;
  const std::uint32_t* a_;
  const std::uint32_t* b_;
  TwoSides sides_;
  RimAxes axesA_;
  RimAxes axesB_;
  Real3 normal_;
  Real3 offset_;
  Real size_;
  Real gaps_[kManifoldPoints];
  Real closings_[kManifoldPoints];
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
