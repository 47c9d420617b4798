// The passes of the solver over manifolds. A lane is a manifold. The brackets are part of the
// result.

#include "kernel/src/solids/simd/manifold_preparation.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// As a share of a blow's impulse. A manifold with less does not bear its sides.
constexpr double kIdleLoad = 1e-3;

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

/// A side that a bounce throws at an elastic neighbour must not hit it dead. It sinks in, and has
/// its own bounce in the next substep. One that rests on something passes the blow on at once.
FIELDSTEP_INLINE void passOnBounces(const ManifoldJob& job, std::size_t at, BatchLanes in) {
  const Real zero(0.0);
  const Real thrown = load4(&job.lines.startSpins->spin.x, job.sides[at].a + in.lane).w +
                      load4(&job.lines.startSpins->spin.x, job.sides[at].b + in.lane).w;
  const ManifoldShapes& shapes = job.shapes[at];
  ManifoldTally& tally = job.tallies[at];
  ManifoldRows::Point* points = job.rows[at].points;
  Real load = zero;
  for (std::size_t i = 0; i < job.flags[at].points; ++i) load = load + in(points[i].impulse);
  const Mask bounces = in(tally.bounced) > zero;
  const Mask isIdle = load < thrown * in(points[0].mass) * Real(kIdleLoad);
  const Real room =
      onlyWhere(both(in(shapes.restitution) > zero, isIdle), zeroWhere(bounces, thrown));
  const Real way = room * Real(job.lines.h) / in(shapes.size);
  const Mask waits = both(room > zero, way > in(tally.leastGap));
  const Real ofCorner = onlyWhere(waits, room * Real(kThrownDown));
  for (std::size_t i = 0; i < job.flags[at].points; ++i)
    in.set(points[i].allowance, in(points[i].allowance) + ofCorner);
  in.set(tally.straying, choose(waits, way + way, in(tally.straying)));
  in.set(job.flags[at].bouncing, either(bounces, waits));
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
    const Real settled = choose(in(job.shapes[at].isTower) > zero, Real(kMostGiveInStack.settled),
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
    overBatches<ManifoldJob, passOnBounces>,
    overBatches<ManifoldJob, warmStartManifolds, fetchRows>,
    overBatches<ManifoldJob, warmStartRollingManifolds>,
    overBatches<ManifoldJob, resistRollingManifolds>,
    overBatches<ManifoldJob, relaxManifolds<false>, fetchRows>,
    overBatches<ManifoldJob, relaxManifolds<true>, fetchRows>};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
