// The passes of the solver over manifolds. A lane is a manifold. The brackets are part of the
// result.

#include "kernel/src/contacts/simd/solid_sides.h"
#include "kernel/src/solids/manifold_job.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

// As shares of the smaller side's size.

/// Under load, a gap or an overlap this large is left alone.
constexpr double kMostManifoldFlex = 0.01;
/// A point that will be no further from touching than the nearest by this much takes friction.
constexpr double kGripping = 4 * kSlop;

/// The far end of a rod goes down by up to this many times the speed of a hit at its near end.
constexpr double kThrownDown = 3;

/// Faces that give way by more would make a tower sway.
constexpr GiveLimit kMostGiveInStack{0.004, 2.5, 2e-7};

/// An even pressure's mean distance from its middle, as a share of that of the points at its rim.
constexpr double kTwistRadius = 0.55;

/// Both sides, for impulses on a that b takes the opposite of.
struct TwoSides {
  FIELDSTEP_INLINE Real along(const Real3& direction, const Real3& leverA,
                              const Real3& leverB) const {
    return dot(a.linear.xyz - b.linear.xyz, direction) + about(leverA, leverB);
  }
  FIELDSTEP_INLINE Real about(const Real3& leverA, const Real3& leverB) const {
    return dot(a.rim.xyz, leverA) - dot(b.rim.xyz, leverB);
  }
  FIELDSTEP_INLINE Real inverseMass() const { return a.linear.w + b.linear.w; }
  /// How much an impulse on the first levers speeds up the second.
  FIELDSTEP_INLINE Real response(const Real3& a1, const Real3& b1, const Real3& a2,
                                 const Real3& b2) const {
    return dot(a1, a2) * a.rim.w + dot(b1, b2) * b.rim.w;
  }
  FIELDSTEP_INLINE void strike(const Real3& direction, Real impulse) {
    a.strike(direction, impulse);
    b.strike(direction, negated(impulse));
  }
  FIELDSTEP_INLINE void turn(const Real3& leverA, const Real3& leverB, Real impulse) {
    a.turn(leverA, impulse);
    b.turn(leverB, negated(impulse));
  }
  FIELDSTEP_INLINE void store() const {
    a.store();
    b.store();
  }

  MovingSide a;
  MovingSide b;
};

FIELDSTEP_INLINE TwoSides motionsOf(const ManifoldJob& job, std::size_t at, BatchLanes in) {
  return {MovingSide::ofMotions(job.lines, job.sides[at].a + in.lane),
          MovingSide::ofMotions(job.lines, job.sides[at].b + in.lane)};
}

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
    const Mask isStacked = in_(shapes_.isStacked) > Real(0.0);
    const auto limit = [&](double GiveLimit::*part) {
      return choose(isStacked, Real(kMostGiveInStack.*part), Real(kMostGive.*part));
    };
    // Iterations cannot balance a face on a narrow patch, even under its own weight.
    const Real inSags =
        choose(in_(shapes_.isNarrow) > Real(0.0), Real(0.5), limit(&GiveLimit::inSags));
    // A face that lands flat is solved in full, or the order of its points would set it spinning.
    in_.set(tally_.mostGive,
            zeroWhere(isStacked, giveOfHit(lines_, sides_.a, sides_.b)) +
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

FIELDSTEP_INLINE void prepareManifolds(const ManifoldJob& job, std::size_t at, BatchLanes in) {
  ManifoldPreparation(job, at, in).run();
}

FIELDSTEP_INLINE void applyFriction(const ManifoldRows& rows, BatchLanes in, const Real3& u,
                                    const Real3& v, const Real3& impulse, TwoSides& sides) {
  const auto sum = [&](BatchVectors RowLevers::*side) {
    return (in(rows.friction[0].*side) * impulse.x + in(rows.friction[1].*side) * impulse.y) +
           in(rows.friction[2].*side) * impulse.z;
  };
  sides.strike(u * impulse.x + v * impulse.y, Real(1.0));
  sides.turn(sum(&RowLevers::a), sum(&RowLevers::b), Real(1.0));
}

FIELDSTEP_INLINE void warmStartManifolds(const ManifoldJob& job, std::size_t at, BatchLanes in) {
  const ManifoldRows& rows = job.rows[at];
  TwoSides sides = motionsOf(job, at, in);
  const Real3 normal = in(rows.normal);
  Real load(0.0);
  for (std::size_t i = 0; i < job.flags[at].points; ++i) {
    const ManifoldRows::Point& point = rows.points[i];
    load = load + in(point.impulse);
    sides.turn(in(point.levers.a), in(point.levers.b), in(point.impulse));
  }
  sides.strike(normal, load);
  const Real3 u = in(rows.tangent);
  applyFriction(rows, in, u, cross(normal, u), in(rows.frictionImpulse), sides);
  sides.store();
}

/// Friction stops the sides if it can. Otherwise a step that is the same in all directions turns it
/// against their slip.
FIELDSTEP_INLINE Real3 gripOf(const ManifoldRows& rows, BatchLanes in, const Real3& slip,
                              Real load) {
  const Real3 old = in(rows.frictionImpulse);
  const Real mix = in(rows.stickingMix);
  const Real3 masses = in(rows.stickingMass);
  const Real3 stopping{old.x - (slip.x * masses.x + slip.y * mix),
                       old.y - (slip.y * masses.y + slip.x * mix), old.z - slip.z * masses.z};
  const Real limit = in(rows.sticking) * load;
  const Mask slides = dot(stopping, stopping) > limit * limit;
  if (!anyLane(slides)) return stopping;
  const Real3 braking = old - slip * in(rows.slidingMass);
  const Real needed = dot(braking, braking);
  const Real share =
      choose(needed > limit * limit, in(rows.sliding) * load / squareRoot(needed), Real(1.0));
  return choose(slides, braking * share, stopping);
}

template <bool kIsLast>
FIELDSTEP_INLINE void relaxManifolds(const ManifoldJob& job, std::size_t at, BatchLanes in) {
  const Real zero(0.0);
  ManifoldRows& rows = job.rows[at];
  TwoSides sides = motionsOf(job, at, in);
  const Real3 normal = in(rows.normal);
  const Real inverseMass = sides.inverseMass();
  Real opening = dot(sides.a.linear.xyz - sides.b.linear.xyz, normal);
  Real load = zero;
  Real gain = zero;
  Real changes = zero;
  for (std::size_t i = 0; i < job.flags[at].points; ++i) {
    ManifoldRows::Point& point = rows.points[i];
    const Real3 leverA = in(point.levers.a);
    const Real3 leverB = in(point.levers.b);
    const Real old = in(point.impulse);
    const Real excess = (opening + in(point.allowance)) + sides.about(leverA, leverB);
    const Real impulse = atLeast(old - excess * in(point.mass), zero);
    const Real change = impulse - old;
    in.set(point.impulse, impulse);
    sides.turn(leverA, leverB, change);
    opening = opening + change * inverseMass;
    gain = gain + change;
    load = load + impulse;
    changes = changes + magnitude(change);
  }
  sides.strike(normal, gain);

  const Real3 u = in(rows.tangent);
  const Real3 v = cross(normal, u);
  const Real3 slip{sides.along(u, in(rows.friction[0].a), in(rows.friction[0].b)),
                   sides.along(v, in(rows.friction[1].a), in(rows.friction[1].b)),
                   sides.about(in(rows.friction[2].a), in(rows.friction[2].b))};
  const Real3 grip = gripOf(rows, in, slip, load);
  applyFriction(rows, in, u, v, grip - in(rows.frictionImpulse), sides);
  in.set(rows.frictionImpulse, grip);
  sides.store();

  if constexpr (kIsLast) {
    ManifoldTally& tally = job.tallies[at];
    in.set(tally.pressed, in(tally.pressed) + load);
    in.set(tally.nearest, zeroWhere(load > zero, in(tally.nearest)));
    const Real perImpulse = inverseMass * Real(job.lines.h);
    const Real mostGive = in(tally.mostGive);
    const Real settled = choose(in(job.shapes[at].isStacked) > zero, Real(kMostGiveInStack.settled),
                                Real(kMostGive.settled));
    in.set(job.flags[at].strained,
           both(load * perImpulse > mostGive, changes * perImpulse > mostGive * settled));
  }
}

/// The sides' spins, and how an angular impulse changes them.
struct RollingSides {
  FIELDSTEP_INLINE RollingSides(const ManifoldJob& job, std::size_t at, BatchLanes in)
      : sides(motionsOf(job, at, in)),
        axesA(job.lines, job.sides[at].a + in.lane),
        axesB(job.lines, job.sides[at].b + in.lane) {}

  FIELDSTEP_INLINE void apply(const Real3& impulse) {
    sides.turn(axesA.leverOf(impulse), axesB.leverOf(impulse), Real(1.0));
    sides.store();
  }

  TwoSides sides;
  RimAxes axesA;
  RimAxes axesB;
};

FIELDSTEP_INLINE void warmStartRollingManifolds(const ManifoldJob& job, std::size_t at,
                                                BatchLanes in) {
  RollingSides(job, at, in).apply(in(job.rollings[at].impulse));
}

/// Stops the sides spinning against each other, as far as the load allows.
FIELDSTEP_INLINE void resistRollingManifolds(const ManifoldJob& job, std::size_t at,
                                             BatchLanes in) {
  const Real zero(0.0);
  RollingSides rolling(job, at, in);
  const auto& [sides, axesA, axesB] = rolling;
  const Real3 spin = axesA.spinOf(sides.a.rim.xyz) - axesB.spinOf(sides.b.rim.xyz);
  const Real3 leverA = axesA.leverOf(spin);
  const Real3 leverB = axesB.leverOf(spin);
  const Real response = sides.response(leverA, leverB, leverA, leverB);
  const Real3 old = in(job.rollings[at].impulse);
  const Real3 stopping = old - onlyWhere(response > zero, spin * (dot(spin, spin) / response));

  Real load = zero;
  for (std::size_t i = 0; i < job.flags[at].points; ++i)
    load = load + in(job.rows[at].points[i].impulse);
  const Real limit = in(job.rollings[at].arm) * load;
  const Real needed = length(stopping);
  const Real3 impulse = stopping * choose(needed > limit, limit / needed, Real(1.0));
  in.set(job.rollings[at].impulse, impulse);
  rolling.apply(impulse - old);
}

FIELDSTEP_INLINE void fetchRows(const ManifoldJob& job, std::size_t at) {
  fetch(job.rows + at, job.rows[at].points + job.flags[at].points);
}

FIELDSTEP_INLINE void fetchToPrepare(const ManifoldJob& job, std::size_t at) {
  fetchRows(job, at);
  fetch(job.shapes + at, job.shapes[at].points + job.flags[at].points);
  fetch(job.tallies + at, job.tallies + at + 1);
}

}  // namespace

extern constinit const ManifoldKernels kManifoldKernels{
    overBatches<ManifoldJob, prepareManifolds, fetchToPrepare>,
    overBatches<ManifoldJob, warmStartManifolds, fetchRows>,
    overBatches<ManifoldJob, warmStartRollingManifolds>,
    overBatches<ManifoldJob, resistRollingManifolds>,
    overBatches<ManifoldJob, relaxManifolds<false>, fetchRows>,
    overBatches<ManifoldJob, relaxManifolds<true>, fetchRows>};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
