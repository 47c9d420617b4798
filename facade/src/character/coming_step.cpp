#include "facade/src/character/coming_step.h"

#include "facade/src/solver_feed.h"
#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/motion/world_gravity.h"
#include "layouts/src/rotation_math.h"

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
  const std::size_t at = bodies.rigidRowOf(row);
  const Pose now = poseAt(bodies, row);

  if (rigid.modes[at].type == BodyType::KinematicVelocity) {
    WorldSettings settings = world.settings;
    settings.dt = dt;
    const Pose center = kinematicCenterAt(bodies, at, settings, settings.substeps, false);
    return {now, {centerOfMassAt(center, -rigid.centers[at]), center.rotation}};
  }
  // A node hands its target over only as the step begins.
  const Registration* in = objects != nullptr ? objects->bySlot[body.index] : nullptr;
  if (in != nullptr && in->body != nullptr) {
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
