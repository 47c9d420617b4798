#include "facade/src/character/coming_step.h"

#include "facade/src/solver_feed.h"
#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/motion/world_gravity.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/trigonometry.h"

namespace fieldstep::detail {

Quat Travel::rotation() const {
  return from.rotation == to.rotation ? Quat{} : composed(to.rotation, inverseOf(from.rotation));
}

Vec3 Travel::shiftOf(Vec3 point) const {
  const Vec3 arm = point - from.position;
  return (to.position - from.position) + (rotated(rotation(), arm) - arm);
}

Travel ComingStep::travelOf(BodyHandle body) const {
  const BodyArena& bodies = world.bodies;
  const RigidArena& rigid = bodies.rigid();
  const std::size_t row = bodies.rowOf(body);
  const Vec3 center = bodies.positions()[row];
  const Vec3 coasted = center + bodies.velocities()[row] * dt;
  if (!bodies.isRigid(row)) return {{center}, {coasted}};
  const std::size_t at = bodies.rigidRowOf(row);
  const Pose now = poseAt(bodies, row);

  if (rigid.modes[at].type == BodyType::Dynamic) {
    const Vec3 spin = rigid.spins[at];
    const double rate = lengthOf(spin);
    if (!(rate > 0)) return {now, {now.position + (coasted - center), now.rotation}};
    const SineCosine half = sineCosine(rate * dt / 2);
    const Quat rotation = composed(quatOf(spin * (half.sine / rate), half.cosine), now.rotation);
    return {now, {centerOfMassAt({coasted, rotation}, -rigid.centers[at]), rotation}};
  }
  if (rigid.modes[at].type == BodyType::KinematicVelocity) {
    WorldSettings settings = world.settings;
    settings.dt = dt;
    const Pose end = kinematicCenterAt(bodies, at, settings, settings.substeps, false);
    return {now, {centerOfMassAt(end, -rigid.centers[at]), end.rotation}};
  }
  // A node hands its target over only as the step begins.
  if (const Registration* in = objects != nullptr ? objects->presentAt(row) : nullptr) {
    if (const std::optional<Pose> target = targetOf(*in)) return {now, *target};
  }
  const bool hasTarget =
      rigid.modes[at].type == BodyType::KinematicPosition && rigid.modes[at].hasTarget;
  return {now, hasTarget ? rigid.targets[at] : now};
}

Vec3 gravityFor(const WorldState& world, BodyHandle body, Vec3 point) {
  Vec3 gravity;
  findGravityAt(world, {&point.x, 1}, {&gravity.x, 1},
                gravityGroupsOf(world.bodies, world.bodies.rowOf(body)));
  return gravity;
}

Vec3 upFor(const WorldState& world, BodyHandle body, Vec3 point) {
  return upAgainst(world, gravityFor(world, body, point));
}

}  // namespace fieldstep::detail
