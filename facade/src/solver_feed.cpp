#include "facade/src/solver_feed.h"

#include <string>

#include "facade/src/commands.h"
#include "facade/src/contacts.h"
#include "geometry/src/collider_checks.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

std::string nameOf(const Registration& in) { return "body " + std::to_string(in.id); }

void checkCommands(const Registration& in) {
  const bool flat = in.world->dimension == Dimension::Two;
  const auto linear = [&](const char* name, Vec3 value) {
    requireFinite(name, value);
    if (flat) requireInPlane(name, value);
  };
  const auto angular = [&](const char* name, Vec3 value) {
    requireFinite(name, value);
    if (flat) requireAboutZ(name, value);
  };
  const Commands& commands = in.body->commands;
  const Load load = queuedLoadOf(*in.body);
  linear("force", load.force);
  angular("torque", load.torque);
  linear("impulse", commands.impulse);
  angular("angular impulse", commands.angularImpulse);
  for (const PointLoad& force : commands.pointForces) linear("force", force.value);
  for (const PointLoad& force : commands.pointForces) linear("worldPoint", force.point);
  for (const PointLoad& impulse : commands.pointImpulses) linear("impulse", impulse.value);
  for (const PointLoad& impulse : commands.pointImpulses) linear("worldPoint", impulse.point);
}

/// Attends bodies whose arena loads leave a 2d world's plane. Those loads are always finite.
void attendToLoadsOutOfPlane(PhysicsState& world) {
  const BodyArena& bodies = world.bodies;
  const RigidArena& rigid = bodies.rigid();
  for (std::size_t row = 0; bodies.hasQueuedForces() && row < bodies.size(); ++row) {
    if (bodies.queuedForces()[row].z != 0) attend(world.atRow(row));
  }
  for (std::size_t at = 0; rigid.hasQueuedTorques && at < rigid.size(); ++at) {
    const Vec3 torque = rigid.queuedTorques[at];
    if (torque.x != 0 || torque.y != 0) attend(world.atRow(rigid.bodyRows[at]));
  }
}

void dropBadCommands(PhysicsState& world) {
  std::string first;
  std::size_t count = 0;
  forEachAttended(world, [&](Registration& in) {
    try {
      checkCommands(in);
    } catch (const Error& error) {
      if (count++ == 0) first = nameOf(in) + ": " + error.what();
      dropCommands(*in.body);
    }
  });
  if (count == 0) return;
  throw Error(
      ErrorCode::InvalidArgument,
      first + ". Its commands were dropped" +
          (count > 1 ? ", as were the bad ones of " + std::to_string(count - 1) + " more" : ""));
}

void checkBodyAndNode(Registration& in) {
  PhysicsState& world = *in.world;
  const BodyProperties& properties = in.body->properties;
  const NodeState& node = *in.body->node;
  if (node.authority == TransformAuthority::Blended && !node.target) {
    throw Error(ErrorCode::InvalidSceneGraph,
                nameOf(in) + ": its node is Blended, but has no PoseTarget");
  }
  try {
    if (const std::optional<Pose> target = targetOf(in)) world.targets.push_back({&in, *target});
    if (!world.takesPropertyChanges || properties.dirty == 0) return;
    checkDampingAndGravity(properties);
    if ((properties.dirty & kMassPropertiesDirty) == 0 || !properties.mass) return;
    world.newMasses.push_back({&in, solverMassOf(properties, node.colliders, world.dimension)});
  } catch (const Error& error) {
    throw Error(error.code(), nameOf(in) + ": " + error.what());
  }
}

void feedProperties(Registration& in) {
  BodyState& body = *in.body;
  BodyProperties& properties = body.properties;
  PhysicsState& world = *in.world;
  if (properties.dirty == 0) return;
  if (world.takesPropertyChanges) {
    if ((properties.dirty & kDampingDirty) != 0) {
      world.kernel.setLinearDamping(in.handle, properties.linearDamping);
      world.kernel.setAngularDamping(in.handle, properties.angularDamping);
    }
    if ((properties.dirty & kGravityScaleDirty) != 0) {
      world.kernel.setGravityScale(in.handle, properties.gravityScale);
    }
    if ((properties.dirty & kCcdDirty) != 0) {
      world.kernel.setCcd(in.handle, ccdForKernel(properties, kernelCollidersOf(in)));
    }
    in.solverIsBehind = true;
  } else if (body.owner->liveSolverWorldCount() != 0) {
    return;  // Keep the dirty bits for a world whose solver takes changes.
  }
  properties.dirty = 0;
  notePropertyChange(body);
}

void feedCommands(Registration& in) {
  const Commands& commands = in.body->commands;
  World& kernel = in.world->kernel;
  if (commands.empty()) return;
  const BodyArena& bodies = in.world->bodies;
  in.world->fed.push_back({&in, sampledBodyAt(bodies, in.row()), arenaLoadOf(in),
                           bodies.rigid().restTimes[bodies.rigidRowOf(in.row())],
                           in.mode().asleep});
  in.solverIsBehind = true;
  try {
    // Wake or sleep first, since the kernel drops an impulse on a sleeper.
    if (commands.sleep == SleepCommand::Wake) kernel.wake(in.handle);
    if (commands.sleep == SleepCommand::Sleep) kernel.sleep(in.handle);
    kernel.applyForce(in.handle, commands.force);
    kernel.applyTorque(in.handle, commands.torque);
    for (const auto& [force, point] : commands.pointForces) {
      kernel.applyForceAtPoint(in.handle, force, point);
    }
    kernel.applyImpulse(in.handle, commands.impulse);
    kernel.applyAngularImpulse(in.handle, commands.angularImpulse);
    for (const auto& [impulse, point] : commands.pointImpulses) {
      kernel.applyImpulseAtPoint(in.handle, impulse, point);
    }
  } catch (const Error& error) {  // A finite command whose effect overflows.
    undoFeed(*in.world);
    dropCommands(*in.body);
    throw Error(error.code(), nameOf(in) + ": " + error.what() + ". Its commands were dropped");
  }
}

void feed(Registration& in) {
  PhysicsState& world = *in.world;
  feedProperties(in);
  feedCommands(in);
  if (!in.solverIsBehind) return;
  world.solver->updateBody(world.kernel, solverBodyOf(in));
  in.solverIsBehind = false;
  in.collidersChanged = false;
}

}  // namespace

std::optional<Pose> targetOf(const Registration& in) {
  const NodeState& node = *in.body->node;
  if (in.mode().type != BodyType::KinematicPosition ||
      node.authority == TransformAuthority::Physics) {
    return {};
  }
  const bool blended = node.authority == TransformAuthority::Blended;
  if (blended && !node.target) return {};
  return poseFor(in, blended ? Pose{node.target->position, node.target->rotation} : node.pose);
}

void checkFeed(PhysicsState& world) {
  if (world.dimension == Dimension::Two) attendToLoadsOutOfPlane(world);
  world.sortAttended();
  world.newMasses.clear();
  world.targets.clear();
  forEachAttended(world, checkBodyAndNode);
  dropBadCommands(world);
}

void feedSolver(PhysicsState& world) {
  for (const auto& [in, mass] : world.newMasses) {
    if (in->body != nullptr) setSolverMass(*in, mass);
  }
  for (const auto& [in, target] : world.targets)
    world.kernel.setKinematicTarget(in->handle, target);
  forEachAttended(world, feed);
}

void commitFeed(PhysicsState& world) noexcept {
  for (const FedBody& fed : world.fed) {
    if (fed.in->body != nullptr) fed.in->body->commands.clear();
  }
  world.fed.clear();
}

void undoFeed(PhysicsState& world) noexcept {
  BodyArena& bodies = world.bodies;
  if (!bodies.hasRigidBodies()) return;
  RigidArena& rigid = bodies.editRigid();
  for (const auto& [in, motion, load, restTime, asleep] : world.fed) {
    const std::size_t at = bodies.rigidRowOf(in->row());
    bodies.velocities().set(in->row(), motion.velocity);
    rigid.spins[at] = motion.angularVelocity;
    rigid.restTimes[at] = restTime;
    storeInArena(*in, load);
    bodies.setMode(in->row(), in->mode().type, asleep);
    in->solverIsBehind = true;
  }
  world.fed.clear();
  rigid.clearTargets();
}

}  // namespace fieldstep::detail
