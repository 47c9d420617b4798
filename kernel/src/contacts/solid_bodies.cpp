#include "kernel/src/contacts/solid_bodies.h"

#include "kernel/src/collision/swept_box.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

constexpr double kWorkPerSolid = 30;

/// Of the inverse moment that its mass would have at its radius. A spin about a locked axis needs a
/// scale too, and with this one no impulse changes it.
constexpr double kInverseOfLocked = 0x1p-60;

Vec3 byAxis(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

/// For a turn of a few hundredths of a radian at most.
Quat nudged(Quat rotation, Vec3 turn) {
  const Vec3 half = turn * 0.5;
  const Vec3 xyz = xyzOf(rotation) + (half * rotation.w + cross(half, xyzOf(rotation)));
  const double w = rotation.w - dot(half, xyzOf(rotation));
  const double scale = 1 / std::sqrt(dot(xyz, xyz) + w * w);
  return quatOf(xyz * scale, w * scale);
}

std::size_t partCountOf(const WorldData& world, const SolverBodies::Member& member) {
  if (!member.isSolid) return 1;
  return std::ranges::count_if(collidersOf(world, member.body), [](const Collider& one) {
    return collides(one) && !isHollow(one.shape);
  });
}

}  // namespace

double radiusOfGyration(const BodyArena& bodies, std::size_t row) {
  const Vec3 moments = bodies.rigid().moments[bodies.rigidRowOf(row)];
  const double squared = std::max({moments.x, moments.y, moments.z}) * bodies.inverseMasses()[row];
  return squared > 0 ? std::sqrt(squared) : 1;
}

SolidBodies::SolidBodies(SolverBodies& solverBodies, std::pmr::memory_resource& memory)
    : solverBodies_(solverBodies),
      rims_(memory),
      turnings_(memory),
      travels_(memory),
      startSpins_(memory),
      bodies_(memory),
      firstParts_(memory),
      parts_(memory),
      members_(memory),
      motions_(memory) {}

void SolidBodies::open(const WorldData& world, double h, const Workers& workers) {
  const std::size_t count = solverBodies_.size();
  h_ = h;
  resizeAllAmply(count + 1, rims_, turnings_, travels_, startSpins_, bodies_, firstParts_);
  rims_.back() = {};
  turnings_.back() = {};
  travels_.back() = {};
  startSpins_.back() = {};
  firstParts_.front() = 0;
  for (std::size_t member = 0; member < count; ++member) {
    firstParts_[member + 1] =
        firstParts_[member] + static_cast<std::uint32_t>(partCountOf(world, solverBodies_[member]));
  }
  resizeAllAmply(firstParts_.back(), parts_, members_, motions_);

  workers.forEach(count, 2 * kWorkPerSolid, [&](std::size_t member) { openMember(world, member); });
}

void SolidBodies::openMember(const WorldData& world, std::size_t member) {
  const BodyArena& bodies = world.bodies;
  const SolverBodies::Member& own = solverBodies_[member];
  std::size_t next = firstParts_[member];
  double size = 0;
  forEachPartOf(world, own.row, [&](const SolidPart& part) {
    size = std::max(size, part.size);
    members_[next] = static_cast<std::uint32_t>(member);
    motions_[next] = {};
    parts_[next++] = part;
  });
  if (own.isSolid)
    solverBodies_.setRadius(member, size != 0 ? size : radiusOfGyration(bodies, own.row));

  Vec3 scale = Vec3{1, 1, 1} * (1 / own.radius);
  if (own.isSolid) {
    // A body of unknown mass is stopped by vast impulses, and so must be as hard to turn.
    const double inverseMass = solverBodies_.motions[member].inverseMass;
    const Vec3 inverse = bodies.rigid().inverseMoments[bodies.rigidRowOf(own.row)] *
                         (bodies.inverseMasses()[own.row] != 0 ? 1 : inverseMass);
    const double locked = inverseMass / (own.radius * own.radius) * kInverseOfLocked;
    const auto scaleOf = [&](double one) { return std::sqrt(one != 0 ? one : locked); };
    scale = {scaleOf(inverse.x), scaleOf(inverse.y), scaleOf(inverse.z)};
  }
  rims_[member] = {.scale = scale};
  bodies_[member] = {.start = solverBodies_.places[member].position,
                     .inverseScale = {1 / scale.x, 1 / scale.y, 1 / scale.z},
                     .hasJoints = world.joints->holds(own.body)};
  travels_[member] = {};
  placeMember(bodies, member, false);
}

void SolidBodies::place(const BodyArena& bodies, const Workers& workers) {
  workers.forEach(solverBodies_.size(), kWorkPerSolid,
                  [&](std::size_t member) { placeMember(bodies, member, true); });
}

void SolidBodies::placeMember(const BodyArena& bodies, std::size_t member, bool hasMoved) {
  const SolverBodies::Member& own = solverBodies_[member];
  const Vec3 center = solverBodies_.places[member].position;
  const bool rotates = bodies.isRigid(own.row) && !own.isWild;
  const Quat rotation = rotates ? bodies.rigid().rotation(bodies.rigidRowOf(own.row)) : Quat{};
  const Vec3 spin = rotates ? bodies.spinOf(own.row) : Vec3{};
  const Vec3 turn = spin * h_;
  const Vec3 move = solverBodies_.motions[member].velocity * h_;
  Travel& travel = travels_[member];
  startSpins_[member] = {spin};
  if (hasMoved) {
    travel.shift = center - bodies_[member].start;
    travel.turn += turn;
  }
  turnings_[member].rotation = rotation;

  for (std::size_t index = firstParts_[member]; index < firstParts_[member + 1]; ++index) {
    SolidPart& part = parts_[index];
    PartMotion& motion = motions_[index];
    if (!own.isSolid) part.position = center;
    if (own.isSolid && hasMoved) part.place(center, rotation);
    // Its last substep was at this spin too, and not at the one that was foreseen.
    const double swing = own.isSolid ? part.swingOf(turn) : 0;
    motion = {move, swing, travel.shift + move,
              hasMoved ? motion.swung - motion.swing + 2 * swing : swing};
  }
}

void SolidBodies::readSpin(const BodyArena& bodies, const RigidStep& rigidStep,
                           std::size_t member) {
  const SolverBodies::Member& own = solverBodies_[member];
  Motion& motion = solverBodies_.motions[member];
  Rim& rim = rims_[member];
  turnings_[member].push = {};
  turnings_[member].rimInverseMass = motion.rimInverseMass;
  rim.sag = std::sqrt(own.squaredKick) * h_;
  if (!own.isSolid || own.isWild) {
    bodies_[member].freeRim = motion.rimVelocity;
    return;
  }

  const RigidArena& rigid = bodies.rigid();
  const std::size_t at = bodies.rigidRowOf(own.row);
  const Vec3 inverse = rigid.inverseMoments[at];
  const Quat principal = quatOf(rigid.axesXyz[at], rigid.axesW[at]);
  rim.axes = inverse.x == inverse.y && inverse.y == inverse.z ? Quat{}
             : principal == Quat{}                            ? turnings_[member].rotation
                                   : composed(turnings_[member].rotation, principal);

  // Its torque acts only after the solver, which must hold against it all the same.
  const Mat3 axes = axesOf(rim.axes);
  Vec3 spin = transposeTimes(axes, rigid.spins[at]);
  if (const Vec3 torque = rigidStep.torqueAt(at); torque != Vec3{})
    spin += byAxis(transposeTimes(axes, torque * h_), inverse);
  motion.rimVelocity = byAxis(spin, bodies_[member].inverseScale);
  if (!isFinite(dot(motion.rimVelocity, motion.rimVelocity))) motion.rimVelocity = {};
  bodies_[member].freeRim = motion.rimVelocity;
}

void SolidBodies::readSpins(const BodyArena& bodies, const RigidStep& rigidStep,
                            std::span<const std::uint32_t> members, const Workers& workers) {
  workers.forEach(members.size(), kWorkPerSolid,
                  [&](std::size_t rank) { readSpin(bodies, rigidStep, members[rank]); });
}

void SolidBodies::writeSpin(const BodyArena& bodies, RigidArena& rigid, std::size_t member) {
  const SolverBodies::Member& own = solverBodies_[member];
  if (own.isWild || !bodies.isRigid(own.row)) return;
  const std::size_t at = bodies.rigidRowOf(own.row);
  const Vec3 inverse = rigid.inverseMoments[at];
  Vec3 scale = rims_[member].scale;
  for (const auto axis : kAxes) scale.*axis = inverse.*axis != 0 ? scale.*axis : 0;
  const Mat3 axes = axesOf(rims_[member].axes);

  const Vec3 gain = solverBodies_.motions[member].rimVelocity - bodies_[member].freeRim;
  if (own.isSolid && gain != Vec3{}) rigid.spins[at] += times(axes, byAxis(gain, scale));
  const Vec3 turn = times(axes, byAxis(turnings_[member].push, scale));
  if (turn == Vec3{}) return;
  rigid.setRotation(at, nudged(rigid.rotation(at), turn));
  travels_[member].turn += turn;
  for (std::size_t part = firstParts_[member]; part < firstParts_[member + 1]; ++part)
    motions_[part].swung += sumOfMagnitudes(turn) * parts_[part].shape.outerRadius;
}

void SolidBodies::writeSpins(BodyArena& bodies, std::span<const std::uint32_t> members,
                             const Workers& workers) {
  RigidArena& rigid = bodies.editRigid();
  workers.forEach(members.size(), kWorkPerSolid,
                  [&](std::size_t rank) { writeSpin(bodies, rigid, members[rank]); });
}

std::uint32_t SolidBodies::addLine() {
  rims_.emplace_back();
  turnings_.emplace_back();
  travels_.emplace_back();
  startSpins_.emplace_back();
  return solverBodies_.addLine();
}

void SolidBodies::setLine(std::uint32_t line, const Pose& center, Vec3 velocity, Vec3 spin) {
  solverBodies_.motions[line] = {.velocity = velocity, .rimVelocity = spin};
  solverBodies_.places[line] = {.position = center.position, .radius = kInfinity};
  turnings_[line].rotation = center.rotation;
  startSpins_[line].spin = spin;
}

SolidLines SolidBodies::linesWith(const SolverJob& job) {
  return {job.h,
          job.mostPush,
          job.kickedAt,
          job.space,
          job.motions,
          job.places,
          solverBodies_.mayBounce() ? job.kicks : nullptr,
          rims_.data(),
          turnings_.data(),
          travels_.data(),
          startSpins_.data()};
}

}  // namespace fieldstep::detail
