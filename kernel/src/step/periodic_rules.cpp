#include "kernel/src/step/periodic_rules.h"

#include "kernel/src/collision/solid_part.h"
#include "kernel/src/contacts/broad_phase.h"
#include "kernel/src/state/periodic_space.h"
#include "kernel/src/state/world_data.h"
#include "layouts/src/support/text.h"

namespace fieldstep::detail {
namespace {

[[noreturn]] void refuseToWrap(const std::string& problem) {
  throw Error(ErrorCode::UnsupportedContact, problem);
}

bool mayCollideInPairs(const BodyArena& bodies) {
  return (bodies.solidCount() != 0 && bodies.solidCount() + bodies.ballCount() > 1) ||
         mayMeetEachOther(bodies, bodies.size());
}

/// Whether balls of that radius would meet it alike from both sides of the faces across that axis.
bool wrapsAlong(const Obstacle& obstacle, const PeriodicSpace& space, double Vec3::*axis,
                double radius) {
  if (const Vec3 normal = obstacle.planeNormal(); normal != Vec3{})
    return std::abs(normal.*axis) < 1e-9;
  const double rounding = space.periods.*axis * 1e-6;
  const double before = space.min.*axis - obstacle.collider->bounds.min.*axis;
  const double after = obstacle.collider->bounds.max.*axis - space.max.*axis;
  return std::min(before, after) > -rounding || std::max(before, after) < -radius;
}

}  // namespace

void checkWraps(const WorldData& world, const Obstacles& obstacles) {
  const PeriodicSpace space = PeriodicSpace::of(world.settings.periodic);
  if (!space.wraps) return;
  const BodyArena& bodies = world.bodies;
  if (!world.soft->inOrder.empty()) {
    refuseToWrap("the soft body of particle " +
                 std::to_string(world.soft->inOrder.front().firstId) +
                 " cannot wrap: periodic space is for free bodies, balls and solids");
  }
  double radius = 0;
  for (std::size_t row = 0; row < bodies.size(); ++row) {
    const double own = bodies.isSolid(row) ? outerRadiusOf(world, row) : bodies.radii()[row];
    if (!(own > radius) || !(bodies.isBall(row) || bodies.isSolid(row))) continue;
    radius = own;
    if (radius > space.leastPeriod * PeriodicSpace::kWidestRadius && mayCollideInPairs(bodies)) {
      refuseToWrap("body " + std::to_string(bodies.ids()[row]) + " cannot wrap: it is " +
                   toText(2 * radius) + " m across, and the periodic box must be three times that");
    }
  }
  checkCollidersWrap(obstacles, space, radius);
}

void checkCollidersWrap(const Obstacles& obstacles, const PeriodicSpace& space, double radius) {
  if (!space.wraps || radius == 0) return;
  for (std::size_t index = 0; index < 3; ++index) {
    const auto axis = kAxes[index];
    const auto isNearFaces = [&](const Bounds& bounds) {
      return bounds.min.*axis <= space.min.*axis + radius ||
             bounds.max.*axis >= space.max.*axis - radius;
    };
    if (space.periods.*axis == 0) continue;
    obstacles.forEach(isNearFaces, [&](const Obstacle& one) {
      if (!meetsAnything(one.contact()) || wrapsAlong(one, space, axis, radius)) return;
      refuseToWrap(
          "the collider of body " + std::to_string(one.collider->bodyId) + " cannot wrap along " +
          "xyz"[index] +
          ". It must span the periodic box that way, or lie further than a ball's radius, " +
          toText(radius) + " m, inside its faces. A plane must run along it");
    });
  }
}

SubstepNeed needToWrap(const WorldData& world) {
  const PeriodicSpace space = PeriodicSpace::of(world.settings.periodic);
  const BodyArena& bodies = world.bodies;
  SubstepNeed need;
  if (!space.wraps || !mayCollideInPairs(bodies)) return need;
  for (std::size_t row = 0; row < bodies.awakeCount(); ++row) {
    const double count = space.periodsIn(bodies.velocities()[row]) *
                         (world.settings.dt / PeriodicSpace::kLongestMove);
    if (count > world.settings.substeps && (bodies.isBall(row) || bodies.isSolid(row)))
      need.include({count, bodies.ids()[row], "to meet the others as it crosses the periodic box"});
  }
  return need;
}

}  // namespace fieldstep::detail
