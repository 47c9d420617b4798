// The passes of the solver over joints. A lane is a joint. The brackets are part of the result.

#include "kernel/src/contacts/simd/periodic_offset.h"
#include "kernel/src/joints/joint_job.h"
#include "kernel/src/joints/simd/coming_turn.h"
#include "kernel/src/joints/simd/joint_angles.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// rad in a substep
constexpr double kMostTurningPush = 0.05;
/// Of JointShapes::swing times a pull. A body with two such joints swings by about a radian in a
/// substep.
constexpr double kTautSwing = 0.6;
/// As GiveLimit::settled. With more, a long beam would creep.
constexpr double kSettledJoint = 2e-7;
/// Likewise, under any load.
constexpr double kSettledMotor = 1e-4;
/// Of the rest of a row's response. Any less is that of an axis whose moment is 0, and so is
/// locked.
constexpr double kLeastResponse = 0x1p-40;

/// Calls `body.template operator()<kRows>()` with a batch's count of rows.
template <class Body>
FIELDSTEP_INLINE void withRowCount(std::size_t rows, Body body) {
  if (rows <= kLinearRows) return body.template operator()<kLinearRows>();
  if (rows <= kMotorRow) return body.template operator()<kMotorRow>();
  body.template operator()<kBatchJointRows>();
}

/// The velocities or the pushes of a batch's sides, as its rows see them.
template <std::size_t kRows>
struct JoinedSides {
  FIELDSTEP_INLINE void measure(Real (&speeds)[kRows]) const {
    const Real3 relative = a.linear.xyz - b.linear.xyz;
#pragma GCC unroll 7
    for (std::size_t i = 0; i < kRows; ++i) {
      speeds[i] = dot(a.rim.xyz, in(rows.rows[i].leverA)) - dot(b.rim.xyz, in(rows.rows[i].leverB));
      if (i < kLinearRows) speeds[i] = speeds[i] + dot(relative, in(rows.directions[i]));
    }
  }

  FIELDSTEP_INLINE void apply(const Real (&impulses)[kRows]) {
    Real3 linear = zero3();
    Real3 onA = zero3();
    Real3 onB = zero3();
#pragma GCC unroll 7
    for (std::size_t i = 0; i < kRows; ++i) {
      if (i < kLinearRows) linear += in(rows.directions[i]) * impulses[i];
      onA += in(rows.rows[i].leverA) * impulses[i];
      onB += in(rows.rows[i].leverB) * impulses[i];
    }
    a.strike(linear, Real(1.0));
    a.turn(onA, Real(1.0));
    b.strike(linear, Real(-1.0));
    b.turn(onB, Real(-1.0));
    a.store();
    b.store();
  }

  /// One Gauss-Seidel pass, which is exact for the block. `changeOf(row, speed)` gives each row's
  /// change of impulse, as if the block's earlier rows held.
  template <class ChangeOf>
  FIELDSTEP_INLINE void solve(Real (&changes)[kRows], ChangeOf changeOf) {
    Real speeds[kRows];
    measure(speeds);
#pragma GCC unroll 7
    for (std::size_t i = 0; i < kRows; ++i) {
      changes[i] = changeOf(i, speeds[i]);
#pragma GCC unroll 7
      for (std::size_t j = i + 1; j < kRows; ++j)
        speeds[j] = speeds[j] + in(rows.rows[i].responses[j]) * changes[i];
    }
#pragma GCC unroll 7
    for (std::size_t done = 1; done < kRows; ++done) {
      const std::size_t i = kRows - 1 - done;
      Real later(0.0);
#pragma GCC unroll 7
      for (std::size_t j = i + 1; j < kRows; ++j)
        later = later + in(rows.rows[i].responses[j]) * changes[j];
      changes[i] = changes[i] - later * in(rows.rows[i].massInBlock);
    }
    apply(changes);
  }

  const JointRows& rows;
  BatchLanes in;
  MovingSide a;
  MovingSide b;
};

template <std::size_t kRows>
FIELDSTEP_INLINE JoinedSides<kRows> joinedMotions(const JointJob& job, std::size_t at,
                                                  BatchLanes in) {
  return {job.rows[at], in, MovingSide::ofMotions(job.lines, job.sides[at].a + in.lane),
          MovingSide::ofMotions(job.lines, job.sides[at].b + in.lane)};
}

/// Where one side holds its joints.
struct JointEnd {
  FIELDSTEP_INLINE JointEnd(const SolidLines& lines, const std::uint32_t* side,
                            JointShapes::Frame& own, BatchLanes in)
      : motion(MovingSide::ofMotions(lines, side)), axes(lines, side) {
    const Real4 rotation = load4(&lines.turnings->rotation.x, side);
    assign(arm, rotate(rotation, in(own.arm)));
    in.set(own.presentArm, arm);
    armLength = length(arm);
    assign(frame, rotation * Real4{in(own.xyz), in(own.w)});
    assign(center, load4(&lines.places->position.x, side).xyz);
    assign(velocity, motion.linear.xyz + cross(load4(&lines.startSpins->spin.x, side).xyz, arm));
  }

  MovingSide motion;
  RimAxes axes;
  Real3 arm;
  Real armLength;
  Real4 frame;
  Real3 center;
  Real3 velocity;
};

/// Makes one batch's rows for a substep, and pushes the sides back to where their joints allow.
template <std::size_t kRows>
class JointPreparation {
 public:
  FIELDSTEP_INLINE JointPreparation(const JointJob& job, std::size_t at, BatchLanes in)
      : job_(job),
        at_(at),
        in_(in),
        shapes_(job.shapes[at]),
        rows_(job.rows[at]),
        a_(job.lines, job.sides[at].a + in.lane, shapes_.a, in),
        b_(job.lines, job.sides[at].b + in.lane, shapes_.b, in) {}

  FIELDSTEP_INLINE void run() {
    sumLastImpulses();
    const JointAngles angles(a_.frame, b_.frame, in_(shapes_.angle));
    in_.set(shapes_.angle, angles.twist);
    prepareLinear();
    if constexpr (kRows > kLinearRows) prepareAngular(angles);
    in_.set(shapes_.mostGive, giveOfHit(job_.lines, a_.motion, b_.motion) +
                                  mostGiveOf(in_(shapes_.size) * Real(kMostGive.ofSize),
                                             Real(kMostGive.inSags), a_.axes, b_.axes));
    eliminate();
    push();
  }

 private:
  /// While the rows are still those of the substep before.
  FIELDSTEP_INLINE void sumLastImpulses() {
    Real3 linear = in_(shapes_.borneImpulse);
    Real3 angular = in_(shapes_.borneAngularImpulse);
    for (std::size_t i = 0; i < kRows; ++i) {
      const Real impulse = in_(rows_.rows[i].impulse);
      if (i < kLinearRows) linear += in_(rows_.directions[i]) * impulse;
      if (i >= kLinearRows) angular += in_(shapes_.axes[i - kLinearRows]) * impulse;
    }
    in_.set(shapes_.borneImpulse, linear);
    in_.set(shapes_.borneAngularImpulse, angular);
  }

  /// The row keeps `value` from `least` to `most`.
  FIELDSTEP_INLINE void bound(std::size_t i, Real value, Real least, Real most, Real mostPush) {
    const Real zero(0.0);
    isInBlock_[i] = least == most;
    const Real perSecond = zeroWhere(isInBlock_[i], Real(1 / job_.lines.h));
    in_.set(rows_.rows[i].low, atMost(least - value, zero) * perSecond);
    in_.set(rows_.rows[i].high, atLeast(most - value, zero) * perSecond);
    in_.set(shapes_.bends[i], zero);
    lowPushes_[i] = atMost(least - value, mostPush);
    highPushes_[i] = atLeast(most - value, negated(mostPush));
    in_.set(shapes_.lacks[i], atMost(atLeast(zero, lowPushes_[i]), highPushes_[i]));
  }

  FIELDSTEP_INLINE void prepareLinear() {
    const Real zero(0.0);
    const Real one(1.0);
    Real3 offset = (a_.center - b_.center) + (a_.arm - b_.arm);
    if (job_.lines.space != nullptr) assign(offset, shortestIn(*job_.lines.space, offset));
    const Mask isDistance = in_(shapes_.isDistance) > zero;
    const Real distance = length(offset);
    const Mask hasLine = both(isDistance, distance > zero);
    const Real3 directions[] = {choose(hasLine, offset * (one / distance), Real3{one, zero, zero}),
                                {zero, one, zero},
                                {zero, zero, one}};
    const Real3 relative = a_.velocity - b_.velocity;
    const Real3 sideways = cross(relative, directions[0]);
    const Real h(job_.lines.h);
    const Real around = onlyWhere(
        hasLine, atMost(dot(sideways, sideways) * h / (distance + distance), length(sideways)));
    in_.set(shapes_.bendOfLine, around);
    const Real free = onlyWhere(isDistance, Real(__builtin_inf()));
#pragma GCC unroll 3
    for (std::size_t i = 0; i < kLinearRows; ++i) {
      in_.set(rows_.directions[i], directions[i]);
      in_.set(rows_.rows[i].leverA, a_.axes.leverOf(cross(a_.arm, directions[i])));
      in_.set(rows_.rows[i].leverB, b_.axes.leverOf(cross(b_.arm, directions[i])));
      bound(i, dot(offset, directions[i]), i == 0 ? in_(shapes_.minLength) : negated(free),
            i == 0 ? in_(shapes_.maxLength) : free, Real(job_.lines.mostPush));
    }
    const Real error =
        atLeast(distance - in_(shapes_.maxLength), in_(shapes_.minLength) - distance) /
        in_(shapes_.size);
    in_.set(shapes_.error, error);
    in_.set(shapes_.length, onlyWhere(hasLine, distance));
    const Real ofArm =
        atLeast(swingOf(a_, &JointRows::Row::leverA), swingOf(b_, &JointRows::Row::leverB));
    const Real ofLine =
        onlyWhere(hasLine, (a_.motion.linear.w + b_.motion.linear.w) * Real(2.0) / distance);
    in_.set(shapes_.swing, (ofArm + ofLine) * h);
    in_.set(job_.flags[at_].loose, error > Real(kNotableOverlap * kSolidLeeway));
  }

  /// The length of its arm times its mean inverse moment across that.
  FIELDSTEP_INLINE Real swingOf(const JointEnd& end, BatchVectors JointRows::Row::*lever) const {
    Real sum(0.0);
    for (std::size_t i = 0; i < kLinearRows; ++i)
      sum = sum + dot(in_(rows_.rows[i].*lever), in_(rows_.rows[i].*lever));
    return onlyWhere(sum > Real(0.0), sum * end.motion.rim.w * Real(0.5) / end.armLength);
  }

  FIELDSTEP_INLINE void turnAbout(std::size_t i, const Real3& axis) {
    in_.set(shapes_.axes[i - kLinearRows], axis);
    in_.set(rows_.rows[i].leverA, a_.axes.leverOf(axis));
    in_.set(rows_.rows[i].leverB, b_.axes.leverOf(axis));
  }

  FIELDSTEP_INLINE void prepareAngular(const JointAngles& angles) {
    const Real zero(0.0);
    const Real one(1.0);
    // A turn about the anchor also moves each centre of mass, which has its own limit.
    const auto armOf = [&](const JointEnd& end) {
      return onlyWhere(end.motion.linear.w > zero, end.armLength);
    };
    const Real arm = atLeast(armOf(a_), armOf(b_));
    const Real mostPush = choose(arm * Real(kMostTurningPush) > Real(job_.lines.mostPush),
                                 Real(job_.lines.mostPush) / arm, Real(kMostTurningPush));
    const Real3 x = rotate(b_.frame, {one, zero, zero});
    const Real3 z = rotate(b_.frame, {zero, zero, one});
    const Real3 y = cross(z, x);
    const Real3 ownZ = rotate(a_.frame, {zero, zero, one});
    const Real3 tilt = cross(z, ownZ);
    const Real sine = length(tilt);
    const Real cone = in_(shapes_.coneAngle);
    const Mask isLocked = cone == zero;
    const Real free = zeroWhere(isLocked, Real(__builtin_inf()));

    const Mask isWeld = both(isLocked, in_(shapes_.minAngle) == in_(shapes_.maxAngle));
    const Real twisted = onlyWhere(isWeld, magnitude(angles.twist - in_(shapes_.minAngle)));
    in_.set(shapes_.skew,
            atLeast(onlyWhere(isLocked, sine), twisted) * (arm + arm) / in_(shapes_.size));

    turnAbout(kSwingRow, choose(either(isLocked, sine < Real(1e-9)), x, tilt * (one / sine)));
    bound(kSwingRow, choose(isLocked, dot(tilt, x), angles.swing), negated(free), cone, mostPush);
    turnAbout(kSwingRow + 1, y);
    bound(kSwingRow + 1, dot(tilt, y), negated(free), free, mostPush);
    // As the swing nears half a turn, the twist loses its meaning.
    turnAbout(kTwistRow, (z + ownZ) * (one / atLeast(one + dot(z, ownZ), Real(0.1))));
    bound(kTwistRow, angles.twist, in_(shapes_.minAngle), in_(shapes_.maxAngle), mostPush);

    if constexpr (kRows > kMotorRow) {
      turnAbout(kMotorRow, z);
      bound(kMotorRow, zero, Real(-__builtin_inf()), Real(__builtin_inf()), mostPush);
      in_.set(rows_.rows[kMotorRow].low, in_(shapes_.motorSpeed));
      in_.set(rows_.rows[kMotorRow].high, in_(shapes_.motorSpeed));
    }
  }

  FIELDSTEP_INLINE void eliminate() {
    const Real inverseMass = a_.motion.linear.w + b_.motion.linear.w;
    const Real size = in_(shapes_.size);
    Real k[kRows][kRows];
#pragma GCC unroll 7
    for (std::size_t i = 0; i < kRows; ++i) {
      const Real3 onA = in_(rows_.rows[i].leverA) * a_.motion.rim.w;
      const Real3 onB = in_(rows_.rows[i].leverB) * b_.motion.rim.w;
#pragma GCC unroll 7
      for (std::size_t j = i; j < kRows; ++j) {
        k[i][j] = dot(onA, in_(rows_.rows[j].leverA)) + dot(onB, in_(rows_.rows[j].leverB));
        if (j < kLinearRows)
          k[i][j] = k[i][j] + dot(in_(rows_.directions[i]), in_(rows_.directions[j])) * inverseMass;
      }
    }
#pragma GCC unroll 7
    for (std::size_t i = 0; i < kRows; ++i) {
      JointRows::Row& row = rows_.rows[i];
      const Real least =
          (i < kLinearRows ? inverseMass : inverseMass / (size * size)) * Real(kLeastResponse);
      const Mask yields = k[i][i] > least;
      const Real mass = onlyWhere(yields, Real(1.0) / k[i][i]);
      const Real massInBlock = onlyWhere(isInBlock_[i], mass);
      in_.set(row.impulse, onlyWhere(yields, in_(row.impulse)));
      in_.set(row.mass, mass);
      in_.set(row.massInBlock, massInBlock);
      in_.set(row.responses[i], k[i][i]);
#pragma GCC unroll 7
      for (std::size_t j = i + 1; j < kRows; ++j) {
        in_.set(row.responses[j], k[i][j]);
        const Real factor = k[i][j] * massInBlock;
#pragma GCC unroll 7
        for (std::size_t later = j; later < kRows; ++later)
          k[j][later] = k[j][later] - factor * k[i][later];
      }
    }
  }

  FIELDSTEP_INLINE void push() const {
    JoinedSides<kRows> pushes{rows_, in_,
                              MovingSide::ofPushes(job_.lines, job_.sides[at_].a + in_.lane),
                              MovingSide::ofPushes(job_.lines, job_.sides[at_].b + in_.lane)};
    Real changes[kRows];
    pushes.solve(changes, [&](std::size_t i, Real pushed) {
      return (atMost(atLeast(pushed, lowPushes_[i]), highPushes_[i]) - pushed) *
             in_(rows_.rows[i].mass);
    });
  }

  const JointJob& job_;
  std::size_t at_;
  BatchLanes in_;
  JointShapes& shapes_;
  JointRows& rows_;
  JointEnd a_;
  JointEnd b_;
  Real lowPushes_[kRows];
  Real highPushes_[kRows];
  Mask isInBlock_[kRows];
};

FIELDSTEP_INLINE void warmStartJoints(const JointJob& job, std::size_t at, BatchLanes in) {
  withRowCount(job.flags[at].rows, [&]<std::size_t kRows>() {
    Real impulses[kRows];
    for (std::size_t i = 0; i < kRows; ++i) impulses[i] = in(job.rows[at].rows[i].impulse);
    joinedMotions<kRows>(job, at, in).apply(impulses);
  });
}

FIELDSTEP_INLINE Mask isTaut(const JointJob& job, std::size_t at, BatchLanes in) {
  const JointRows::Row* rows = job.rows[at].rows;
  const Real3 pull{in(rows[0].impulse), in(rows[1].impulse), in(rows[2].impulse)};
  return length(pull) * in(job.shapes[at].swing) > Real(kTautSwing);
}

/// Aims the rows at where the sides will be after their rotation. Without this, a joint would take
/// energy from whatever swings, and angular momentum from whatever spins.
FIELDSTEP_INLINE void aimJoints(const JointJob& job, std::size_t at, BatchLanes in) {
  JointShapes& shapes = job.shapes[at];
  JointRows& rows = job.rows[at];
  const auto bend = [&](std::size_t i, Real speed) {
    const Real change = speed - in(shapes.bends[i]);
    in.set(rows.rows[i].low, in(rows.rows[i].low) - change);
    in.set(rows.rows[i].high, in(rows.rows[i].high) - change);
    in.set(shapes.bends[i], speed);
  };
  // The iterations spin a taut link as if it had no added inertia.
  const Mask taut = isTaut(job, at, in);
  const ComingTurn a(job.lines, job.sides[at].a + in.lane, taut);
  const ComingTurn b(job.lines, job.sides[at].b + in.lane, taut);
  const Real3 ofArms = a.bendOf(in(shapes.a.presentArm)) - b.bendOf(in(shapes.b.presentArm));
  bend(0, dot(ofArms, in(rows.directions[0])) + in(shapes.bendOfLine));
  for (std::size_t i = 1; i < kLinearRows; ++i) bend(i, dot(ofArms, in(rows.directions[i])));
  if (job.flags[at].rows <= kLinearRows) return;

  const Mask isLocked = in(shapes.coneAngle) == Real(0.0);
  const auto turnOf = [&](const Real3& axis) {
    return onlyWhere(isLocked, cross(axis, a.bendOf(axis) - b.bendOf(axis)));
  };
  const Real3 x = in(shapes.axes[0]);
  const Real3 y = in(shapes.axes[1]);
  const Real3 z = cross(x, y);
  const Real3 tilt = turnOf(z);
  bend(kSwingRow, dot(tilt, x));
  bend(kSwingRow + 1, dot(tilt, y));
  bend(kTwistRow, onlyWhere(in(shapes.minAngle) == in(shapes.maxAngle), dot(turnOf(x), z)));
}

FIELDSTEP_INLINE void prepareJoints(const JointJob& job, std::size_t at, BatchLanes in) {
  withRowCount(job.flags[at].rows,
               [&]<std::size_t kRows>() { JointPreparation<kRows>(job, at, in).run(); });
}

template <bool kIsLast>
FIELDSTEP_INLINE void relaxJoints(const JointJob& job, std::size_t at, BatchLanes in) {
  withRowCount(job.flags[at].rows, [&]<std::size_t kRows>() {
    JointRows& rows = job.rows[at];
    JoinedSides<kRows> sides = joinedMotions<kRows>(job, at, in);
    Real changes[kRows];
    sides.solve(changes, [&](std::size_t i, Real speed) {
      const JointRows::Row& row = rows.rows[i];
      const Real old = in(row.impulse);
      const Real mass = in(row.mass);
      const Real free = speed - old * in(row.responses[i]);
      const Real allowed = atMost(atLeast(free, in(row.low)), in(row.high));
      const Real change = choose(allowed == free, negated(old), (allowed - speed) * mass);
      if (i != kMotorRow) return change;
      const Real most = in(rows.mostOfMotor);
      return atMost(atLeast(change, negated(most) - old), most - old);
    });
    for (std::size_t i = 0; i < kRows; ++i)
      in.set(rows.rows[i].impulse, in(rows.rows[i].impulse) + changes[i]);

    if constexpr (kIsLast) {
      // A torque counts as a force across the smaller body.
      const Real perSize = Real(0.5) / in(job.shapes[at].size);
      Real load(0.0);
      Real change(0.0);
      for (std::size_t i = 0; i < kRows; ++i) {
        const Real scale = i < kLinearRows ? Real(1.0) : perSize;
        load = atLeast(load, magnitude(in(rows.rows[i].impulse)) * scale);
        change = atLeast(change, magnitude(changes[i]) * scale);
      }
      const Real perImpulse = (sides.a.linear.w + sides.b.linear.w) * Real(job.lines.h);
      const Real mostGive = in(job.shapes[at].mostGive);
      const Mask taut = isTaut(job, at, in);
      const Mask isOpen = atLeast(in(job.shapes[at].error), in(job.shapes[at].skew)) >
                          Real(kNotableOverlap * kSolidLeeway);
      const Mask gives =
          both(load * perImpulse > mostGive, change * perImpulse > mostGive * Real(kSettledJoint));
      // No push takes back what a motor or a brake has given way.
      const Mask slips = both(in(rows.mostOfMotor) > Real(0.0),
                              change * perImpulse > mostGive * Real(kSettledMotor));
      in.set(job.flags[at].taut, taut);
      in.set(job.flags[at].strained, either(either(gives, slips), either(taut, isOpen)));
    }
  });
}

FIELDSTEP_INLINE void fetchToPrepare(const JointJob& job, std::size_t at) {
  fetch(job.shapes + at, job.shapes + at + 1);
  fetch(job.rows + at, job.rows[at].rows + job.flags[at].rows);
}

}  // namespace

extern constinit const JointKernels kJointKernels{
    overBatches<JointJob, prepareJoints, fetchToPrepare>, overBatches<JointJob, warmStartJoints>,
    overBatches<JointJob, aimJoints>, overBatches<JointJob, relaxJoints<false>>,
    overBatches<JointJob, relaxJoints<true>>};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
