// The passes of the contact solver. A lane is a contact. The brackets are part of the result.

#include "kernel/src/contacts/simd/periodic_offset.h"
#include "kernel/src/contacts/solver_job.h"
#include "layouts/src/simd/scattered.h"
#include "layouts/src/simd/stride3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

static_assert(sizeof(Motion) == kLineDoubles * sizeof(double) && sizeof(Place) == sizeof(Motion));

// As shares of the smaller radius.
constexpr double kMostFlex = 0.02;
constexpr double kFullPush = 0.05;  ///< A shallower overlap is undone more slowly, in proportion.
constexpr double kNotableHop = 0.1;

/// A bounce has settled when an iteration changes no impulse by more than this share.
constexpr double kSettledBounce = 1e-13;

/// Overshooting carries a load down a pile in fewer iterations. The last one is exact.
constexpr double kOverRelaxation = 1.5;

/// With their balls, about this many fit in a second-level cache.
constexpr std::size_t kBatchesInCache = 1000;

using Vectors = double[3][kBatchSize];

/// A vector and a number, of both sides.
struct Sides {
  Real4 a;
  Real4 b;

  FIELDSTEP_INLINE Real3 difference() const { return a.xyz - b.xyz; }
};

/// As many contacts of one batch as there are lanes.
struct Contacts {
  ContactBatch& batch;
  const BatchFriction& friction;
  BatchBounce* bounce;
  BatchRolling* rolling;
  BatchTally& tally;
  BatchFlags& flags;
  std::size_t lane;

  FIELDSTEP_INLINE Real get(const double* numbers) const { return load(numbers + lane); }
  FIELDSTEP_INLINE Real3 get(const Vectors& v) const { return {get(v[0]), get(v[1]), get(v[2])}; }
  FIELDSTEP_INLINE Mask get(std::uint8_t bits) const {
    double ones[kLanes];
    for (std::size_t i = 0; i < kLanes; ++i) ones[i] = bits >> (lane + i) & 1;
    return load(ones) > Real(0.0);
  }
  FIELDSTEP_INLINE Sides get(const Vec3& first) const {
    return {load4(&first.x, batch.a + lane), load4(&first.x, batch.b + lane)};
  }

  FIELDSTEP_INLINE void set(double* numbers, Real value) const { store(numbers + lane, value); }
  /// A batch's lanes come in order, so the first ones start the bits afresh.
  FIELDSTEP_INLINE void set(std::uint8_t& bits, Mask mask) const {
    bits = static_cast<std::uint8_t>((lane == 0 ? 0 : bits) | bitsOf(mask) << lane);
  }
  FIELDSTEP_INLINE void set(Vectors& v, const Real3& value) const {
    set(v[0], value.x);
    set(v[1], value.y);
    set(v[2], value.z);
  }
  /// Stores `sides` with `toA` added to one vector, and `fromB` taken from the other.
  FIELDSTEP_INLINE void set(Vec3& first, const Sides& sides, const Real3& toA,
                            const Real3& fromB) const {
    store4(&first.x, batch.a + lane, {sides.a.xyz + toA, sides.a.w});
    store4(&first.x, batch.b + lane, {sides.b.xyz - fromB, sides.b.w});
  }
  /// The other lanes keep their bits, even a -0, as they do if the call is skipped.
  FIELDSTEP_INLINE void setWhere(Mask mask, Vec3& first, const Sides& sides, const Real3& toA,
                                 const Real3& fromB) const {
    set(first, sides, choose(mask, toA, spread(Vec3{-0.0, -0.0, -0.0})), onlyWhere(mask, fromB));
  }
};

/// The normal of two balls where they meet on their way, or else where they are nearest. The one
/// between their present centres would stop balls that pass each other. But it is the right one for
/// balls that bear a load: any other would feed the motion of one that rolls round the other.
FIELDSTEP_INLINE Real3 normalOnTheWay(const Real3& offset, const Real3& move, Real radii,
                                      Real smallRadius, Real load, const Real3& ifCoincident) {
  const Real zero(0.0);
  const Real shortMove = smallRadius * Real(kShortMove);
  const Real squaredMove = dot(move, move);
  const Real closing = negated(dot(offset, move));
  const Mask casts = both(both(squaredMove > shortMove * shortMove, closing > zero),
                          both(dot(offset, offset) > radii * radii, load == zero));
  Real3 between = offset;
  if (anyLane(casts)) {
    const Real inverse = Real(1.0) / squaredMove;
    const Real3 miss = offset + move * (closing * inverse);
    const Real inside = squareRoot(atLeast(radii * radii - dot(miss, miss), zero) * inverse);
    const Real share = atMost(closing * inverse - inside, Real(1.0));
    assign(between, choose(casts, offset + move * share, offset));
  }
  const Real distance = length(between);
  return choose(distance > zero, between * (Real(1.0) / distance), ifCoincident);
}

/// Pushes overlapping sides apart, and sets how fast the others may close.
template <bool kMeasures>
FIELDSTEP_INLINE void separate(const SolverJob& job, const Contacts& c) {
  const Real zero(0.0);
  const Sides places = c.get(job.places->position);
  const Real smallRadius = atMost(places.a.w, places.b.w);
  Real3 normal = c.get(c.batch.normal);
  const Real3 impulse = c.get(c.batch.impulse);
  const Real3 move = c.get(job.motions->velocity).difference() * Real(job.h);
  Real gap = c.get(c.batch.allowance);
  if constexpr (kMeasures) {
    Real3 offset = places.difference();
    if (job.space != nullptr) assign(offset, shortestIn(*job.space, offset));
    const Real radii = places.a.w + places.b.w;
    assign(normal, normalOnTheWay(offset, move, radii, smallRadius, dot(impulse, impulse), normal));
    gap = dot(normal, offset) - radii;
    c.set(c.batch.normal, normal);
    c.set(c.flags.deep, gap < smallRadius * Real(-kNotableOverlap));
  }
  const Real slop = smallRadius * Real(kSlop);
  const Real opening = dot(move, normal);
  const Real glance = smallRadius * Real(kGlancingMove);
  c.set(c.flags.glancing,
        both(gap + opening<slop, dot(move, move) - opening * opening> glance * glance));
  c.set(c.tally.nearest, atMost(c.get(c.tally.nearest), gap - slop));

  const Sides pushes = c.get(job.places->push);
  // A deep pile is solved over many substeps, and so flexes under its load. To correct that would
  // pump it up like a swing.
  const Real inverseMass = pushes.a.w + pushes.b.w;
  const Real load = atLeast(dot(impulse, normal), zero);
  const Real flex = atMost(load * (inverseMass * Real(job.h)), smallRadius * Real(kMostFlex));
  c.set(c.batch.allowance, atLeast(gap - flex, zero) * Real(1 / job.h));
  if (job.bounces != nullptr) {
    c.set(c.bounce->gap, gap - flex);
    c.set(c.bounce->impulse, zero);
  }

  Real lack = atLeast(negated(slop + flex) - (gap + dot(normal, pushes.difference())), zero);
  const Real most = atLeast(smallRadius * Real(job.mostPushInRadii), Real(job.mostPush));
  // If shallow overlaps pushed as hard as deep ones, they would squeeze their depth into those.
  if (kMeasures) lack = lack * atMost(most / (smallRadius * Real(kFullPush)), Real(1.0));
  lack = atMost(lack, atLeast(most - dot(normal, pushes.difference()), zero));
  const Mask lacks = lack > zero;
  if (!anyLane(lacks)) return;
  const Real3 push = normal * (lack / inverseMass);
  c.setWhere(lacks, job.places->push, pushes, push * pushes.a.w, push * pushes.b.w);
}

/// Whether and when the sides meet within the substep, at their present velocities.
struct Hit {
  FIELDSTEP_INLINE Hit(const SolverJob& job, const Contacts& c)
      : pushes(c.get(job.places->push)),
        linear(c.get(job.motions->velocity)),
        kicks(c.get(job.kicks->velocity)),
        normal(c.get(c.batch.normal)),
        gap(atLeast(c.get(c.bounce->gap) + dot(normal, pushes.difference()), Real(0.0))),
        allowance(gap * Real(1 / job.h)),
        closing(negated(dot(normal, linear.difference()))),
        load(dot(normal, c.get(c.batch.impulse))),
        happens(closing > atLeast(allowance, calmSpeed())) {}

  /// The speed that forces add to either side along the normal in a substep.
  FIELDSTEP_INLINE Real kick() const {
    return atLeast(magnitude(dot(normal, kicks.a.xyz)), magnitude(dot(normal, kicks.b.xyz)));
  }

  /// Twice what forces and the contact's load add to its closing speed in a substep. Bodies that
  /// close more slowly are resting on each other.
  FIELDSTEP_INLINE Real calmSpeed() const {
    return atLeast(atLeast(kick(), load * (linear.a.w + linear.b.w)) * Real(2.0),
                   atLeast(kicks.a.w, kicks.b.w));
  }

  /// As in Kick::firstHit.
  FIELDSTEP_INLINE Real rank(int round) const { return allowance / closing - Real(2.0 * round); }

  Sides pushes;
  Sides linear;
  Sides kicks;
  Real3 normal;
  Real gap;
  Real allowance;
  Real closing;
  Real load;
  Mask happens;
};

/// As in BatchFlags::hopping. It goes by the energy, which a calm hit also has.
FIELDSTEP_INLINE Mask hops(const SolverJob& job, const Contacts& c, const Hit& hit) {
  const Mask lands = both(hit.closing > hit.allowance, hit.load == Real(0.0));
  if (!anyLane(lands)) return lands;
  const Sides places = c.get(job.places->position);
  const Real twiceGravity = hit.kick() * Real(2 / job.h);
  const Real before = hit.closing + dot(hit.normal, hit.kicks.difference());
  const Real squaredSpeed = before * before + twiceGravity * hit.gap;
  const Real ofStep = hit.kick() * Real(job.substeps);
  const Real restitution = c.get(c.bounce->restitution);
  const Real notable = atMost(places.a.w, places.b.w) * Real(kNotableHop);
  return both(both(lands, squaredSpeed < ofStep * ofStep),
              squaredSpeed * (restitution * restitution) > twiceGravity * notable);
}

/// A ball must not bounce off what lies behind the first thing in its way.
FIELDSTEP_INLINE void findFirstHits(const SolverJob& job, const Contacts& c) {
  const Hit hit(job, c);
  c.set(c.batch.allowance, hit.allowance);
  if (job.round == 0) c.set(c.flags.hopping, hops(job, c, hit));
  if (!anyLane(hit.happens)) return;
  const Real rank = choose(hit.happens, hit.rank(job.round), Real(2.0));
  const std::uint32_t* sides[] = {c.batch.a + c.lane, c.batch.b + c.lane};
  for (const std::uint32_t* side : sides) {
    Real4 first = load4(&job.kicks->firstHit, side);
    first.xyz.x = atMost(first.xyz.x, rank);
    store4(&job.kicks->firstHit, side, first);
  }
}

FIELDSTEP_INLINE void countChanges(const SolverJob& job, Mask changed) {
  if (anyLane(changed))
    __atomic_fetch_add(job.changes, __builtin_popcountll(bitsOf(changed)), __ATOMIC_RELAXED);
}

FIELDSTEP_INLINE Real firstHitOf(const SolverJob& job, const std::uint32_t* side) {
  return load4(&job.kicks->firstHit, side).xyz.x;
}

/// Sets the goals of a round. The hits that come first for both of their sides are reflected
/// together, as in Smith and others, "Reflections on Simultaneous Impact" (2012). A contact that
/// bears a load, or is dead, passes such a blow on as a rigid support would.
FIELDSTEP_INLINE void chooseHits(const SolverJob& job, const Contacts& c) {
  const Real zero(0.0);
  const Hit hit(job, c);
  const Real restitution = c.get(c.bounce->restitution);
  const Sides places = c.get(job.places->position);
  const Real slop = atMost(places.a.w, places.b.w) * Real(kSlop);
  const Real3 ofA = load4(&job.kicks->firstHit, c.batch.a + c.lane).xyz;  // And `borne`.
  const Real3 ofB = load4(&job.kicks->firstHit, c.batch.b + c.lane).xyz;
  const Real first = atMost(ofA.x, ofB.x);
  const Real gapAtFirst = (hit.rank(job.round) - first) * (hit.closing * Real(job.h));
  const Mask hits = both(both(hit.happens, restitution > zero), gapAtFirst <= slop);
  const Mask supports =
      both(both(hit.gap <= slop, places.a.w > zero),
           either(restitution == zero, both(hit.load > zero, opposite(hit.happens))));

  // Without the speed of that very moment, a ball would gain enough to bounce for ever.
  const Real borne = dot(hit.normal, hit.kicks.a.xyz * ofA.y - hit.kicks.b.xyz * ofB.y);
  const Real gain = borne - dot(hit.normal, hit.kicks.difference());
  const Real atImpact =
      hit.closing + borne + gain * (hit.allowance / hit.closing - Real(job.kickedAt));
  // A support that is parting may close as fast, which neither takes energy nor gives it.
  c.set(c.bounce->goal, choose(hits, hit.closing - (Real(1.0) + restitution) * atImpact,
                               choose(supports, magnitude(hit.closing), Real(__builtin_inf()))));
  c.set(c.bounce->ofRound, zero);
  c.set(c.batch.allowance, zeroWhere(hits, hit.allowance));
  countChanges(job, hits);
}

/// One Gauss-Seidel update toward those goals. A push makes up for the time before a side was hit.
FIELDSTEP_INLINE void bounce(const SolverJob& job, const Contacts& c) {
  const Real goal = c.get(c.bounce->goal);
  const Mask takesPart = goal < Real(__builtin_inf());
  if (!anyLane(takesPart)) return;
  const Sides linear = c.get(job.motions->velocity);
  const Real3 normal = c.get(c.batch.normal);
  const Real old = c.get(c.bounce->ofRound);
  const Real excess = negated(dot(normal, linear.difference())) - goal;
  const Real change =
      onlyWhere(takesPart, atLeast(excess / (linear.a.w + linear.b.w), negated(old)));
  const Mask changes = magnitude(change) > old * Real(kSettledBounce);
  if (!anyLane(changes)) return;

  const auto waitOf = [&](const std::uint32_t* side) {
    const Real share = firstHitOf(job, side) + Real(2.0 * job.round);
    return onlyWhere(share <= Real(1.0), share * Real(-job.h));
  };
  const Real3 toA = normal * (change * linear.a.w);
  const Real3 fromB = normal * (change * linear.b.w);
  c.setWhere(changes, job.motions->velocity, linear, toA, fromB);
  c.setWhere(changes, job.places->push, c.get(job.places->push), toA * waitOf(c.batch.a + c.lane),
             fromB * waitOf(c.batch.b + c.lane));
  c.set(c.bounce->ofRound, old + onlyWhere(changes, change));
  c.set(c.bounce->impulse, c.get(c.bounce->impulse) + onlyWhere(changes, change));
  countChanges(job, changes);
}

FIELDSTEP_INLINE void apply(const SolverJob& job, const Contacts& c, const Sides& linear,
                            const Sides& rims, const Real3& normal, const Real3& impulse) {
  const Real3 twist = cross(normal, impulse);
  c.set(job.motions->velocity, linear, impulse * linear.a.w, impulse * linear.b.w);
  c.set(job.motions->rimVelocity, rims, twist * negated(rims.a.w), twist * rims.b.w);
}

FIELDSTEP_INLINE void warmStart(const SolverJob& job, const Contacts& c) {
  apply(job, c, c.get(job.motions->velocity), c.get(job.motions->rimVelocity),
        c.get(c.batch.normal), c.get(c.batch.impulse));
}

/// The impulse that one Gauss-Seidel update gives a contact. On spheres, the normal and friction do
/// not disturb each other.
struct Update {
  FIELDSTEP_INLINE Update(const SolverJob& job, const Contacts& c, Real allowance, Real relaxation)
      : linear(c.get(job.motions->velocity)),
        rims(c.get(job.motions->rimVelocity)),
        normal(c.get(c.batch.normal)),
        old(c.get(c.batch.impulse)) {
    const Real inverseMass = linear.a.w + linear.b.w;
    const Real normalMass = Real(1.0) / inverseMass;
    const Real slidingMass = Real(1.0) / (inverseMass + (rims.a.w + rims.b.w));

    const Real3 relative = linear.difference();
    const Real excess = ((dot(relative, normal) + allowance) * relaxation) * normalMass;
    const Real pressing = atLeast(dot(old, normal) - excess, Real(0.0));
    load = job.bounces != nullptr ? pressing + c.get(c.bounce->impulse) : pressing;

    const Real3 stopping = old - (relative - cross(rims.a.xyz + rims.b.xyz, normal)) * slidingMass;
    const Real3 grip = stopping - normal * dot(stopping, normal);
    const Real needed = dot(grip, grip);
    const Real limit = c.get(c.friction.sticking) * load;
    const Real share = choose(needed > limit * limit,
                              c.get(c.friction.sliding) * load / squareRoot(needed), Real(1.0));
    assign(impulse, normal * pressing + grip * share);
  }

  Sides linear;
  Sides rims;
  Real3 normal;
  Real3 old;
  Real3 impulse;
  Real load;  ///< Along the normal, with that of bounces.
};

template <bool kIsLast>
FIELDSTEP_INLINE void relax(const SolverJob& job, const Contacts& c) {
  const auto [linear, rims, normal, old, impulse, load] =
      Update(job, c, c.get(c.batch.allowance), Real(kIsLast ? 1.0 : kOverRelaxation));
  c.set(c.batch.impulse, impulse);
  apply(job, c, linear, rims, normal, impulse - old);
  if constexpr (kIsLast) {
    c.set(c.tally.pressed, c.get(c.tally.pressed) + normal * load);
    c.set(c.tally.nearest, zeroWhere(load > Real(0.0), c.get(c.tally.nearest)));
  }
}

/// `relax` lets a dead hit close its gap, and leaves the rest of it to the next substep. Sides that
/// will have passed each other by then take it now. A push makes up for the time before the hit.
FIELDSTEP_INLINE void finishGlancingHits(const SolverJob& job, const Contacts& c) {
  if (c.flags.glancing == 0) return;
  const Real zero(0.0);
  const Mask finishes = both(both(c.get(c.flags.glancing), c.get(c.batch.allowance) > zero),
                             dot(c.get(c.batch.impulse), c.get(c.batch.normal)) > zero);
  if (!anyLane(finishes)) return;

  const auto [linear, rims, normal, old, impulse, load] = Update(job, c, zero, Real(1.0));
  const Real3 rest = impulse - old;
  const Real3 twist = cross(normal, rest);
  const Real allowance = c.get(c.batch.allowance);
  const Real wait = allowance / (allowance + dot(old, normal) * (linear.a.w + linear.b.w));
  const Real3 grip = impulse - normal * dot(impulse, normal);
  const Real3 back = (normal * dot(rest, normal) + grip * wait) * Real(-job.h);
  c.setWhere(finishes, job.motions->velocity, linear, rest * linear.a.w, rest * linear.b.w);
  c.setWhere(finishes, job.motions->rimVelocity, rims, twist * negated(rims.a.w), twist * rims.b.w);
  c.setWhere(finishes, job.places->push, c.get(job.places->push), back * linear.a.w,
             back * linear.b.w);
  const Real3 pressed = c.get(c.tally.pressed);
  c.set(c.tally.pressed, choose(finishes, pressed + normal * dot(rest, normal), pressed));
}

/// The two sides' spins, and how an angular impulse changes them.
struct Spins {
  FIELDSTEP_INLINE Spins(const SolverJob& job, const Contacts& c)
      : rims(c.get(job.motions->rimVelocity)),
        inverseRadiusA(c.get(c.rolling->inverseRadius[0])),
        inverseRadiusB(c.get(c.rolling->inverseRadius[1])) {}

  FIELDSTEP_INLINE void apply(const SolverJob& job, const Contacts& c, const Real3& impulse) const {
    c.set(job.motions->rimVelocity, rims, impulse * (rims.a.w * inverseRadiusA),
          impulse * (rims.b.w * inverseRadiusB));
  }

  Sides rims;
  Real inverseRadiusA;
  Real inverseRadiusB;
};

FIELDSTEP_INLINE void warmStartRolling(const SolverJob& job, const Contacts& c) {
  Spins(job, c).apply(job, c, c.get(c.rolling->impulse));
}

/// Stops the sides spinning against each other, as far as the contact's load allows.
FIELDSTEP_INLINE void resistRolling(const SolverJob& job, const Contacts& c) {
  const Real zero(0.0);
  const Spins spins(job, c);
  const auto& [rims, inverseA, inverseB] = spins;
  const Real inverseMoment = rims.a.w * (inverseA * inverseA) + rims.b.w * (inverseB * inverseB);
  const Real3 spin = rims.a.xyz * inverseA - (rims.b.xyz * inverseB + c.get(c.rolling->spin));
  const Real3 old = c.get(c.rolling->impulse);
  const Real3 stopping = onlyWhere(inverseMoment > zero, old - spin * (Real(1.0) / inverseMoment));

  Real load = atLeast(dot(c.get(c.batch.impulse), c.get(c.batch.normal)), zero);
  if (job.bounces != nullptr) load = load + c.get(c.bounce->impulse);
  const Real limit = c.get(c.rolling->arm) * load;
  const Real needed = length(stopping);
  const Real3 impulse = stopping * choose(needed > limit, limit / needed, Real(1.0));
  c.set(c.rolling->impulse, impulse);
  spins.apply(job, c, impulse - old);
}

template <class Record>
FIELDSTEP_INLINE void prefetchRecord(const Record& record) {
  prefetch(reinterpret_cast<const double*>(&record), 0, sizeof(Record) / sizeof(double));
}

template <class Line>
FIELDSTEP_INLINE void prefetchSides(const Line* lines, const ContactBatch& batch) {
  for (std::size_t lane = 0; lane < kBatchSize; ++lane) {
    __builtin_prefetch(reinterpret_cast<const double*>(lines) + batch.a[lane]);
    __builtin_prefetch(reinterpret_cast<const double*>(lines) + batch.b[lane]);
  }
}

/// What a pass reads, beside the batches and the motions.
struct Reads {
  bool places = false;
  bool tallies = false;
};

template <void (*kUpdate)(const SolverJob&, const Contacts&), Reads kReads>
FIELDSTEP_FLATTEN void pass(const void* untyped, std::size_t begin, std::size_t end) {
  constexpr std::size_t kAhead = 4;
  const SolverJob job = *static_cast<const SolverJob*>(untyped);  // No store can alias a copy.
  const std::size_t prefetchEnd = job.batchCount < kBatchesInCache ? 0 : end;
  for (std::size_t index = begin; index < end; ++index) {
    if (index + 3 * kAhead < prefetchEnd) {
      prefetchRecord(job.batches[index + 3 * kAhead]);
      if (kReads.tallies) prefetchRecord(job.tallies[index + 3 * kAhead]);
      if (kReads.places) prefetchSides(job.places, job.batches[index + kAhead]);
      prefetchSides(job.motions, job.batches[index + kAhead]);
    }
    for (std::size_t lane = 0; lane < kBatchSize; lane += kLanes) {
      kUpdate(job, {job.batches[index], job.frictions[index * job.frictionStride],
                    job.bounces != nullptr ? job.bounces + index : nullptr,
                    job.rollings != nullptr ? job.rollings + index : nullptr, job.tallies[index],
                    job.flags[index], lane});
    }
  }
}

}  // namespace

extern constinit const ContactKernels kContactKernels{
    pass<separate<true>, Reads{.places = true, .tallies = true}>,
    pass<separate<false>, Reads{.places = true, .tallies = true}>,
    pass<findFirstHits, Reads{.places = true}>,
    pass<chooseHits, Reads{.places = true}>,
    pass<bounce, Reads{}>,
    pass<warmStart, Reads{}>,
    pass<warmStartRolling, Reads{}>,
    pass<resistRolling, Reads{}>,
    pass<relax<false>, Reads{}>,
    pass<relax<true>, Reads{.tallies = true}>,
    pass<finishGlancingHits, Reads{}>};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
