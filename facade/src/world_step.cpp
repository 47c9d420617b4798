// One step of a PhysicsWorld: check, feed the solver, solve, publish.

#include <algorithm>
#include <string>

#include "facade/src/commands.h"
#include "facade/src/physics_state.h"
#include "kernel/src/failure.h"
#include "kernel/src/mass_properties.h"
#include "layouts/src/checks.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

/// Users' code may destroy a body during any visit, so each is looked at afresh.
template <class Visit>
void forEachAttended(PhysicsState& world, Visit visit) {
  for (std::size_t at = 0; at < world.attended.size(); ++at) {  // NOLINT(modernize-loop-convert)
    if (world.attended[at]->body != nullptr) visit(*world.attended[at]);
  }
}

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

/// What the arenas hold is finite, but may point out of a 2d world.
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

/// Where a kinematic-position body is to go, in world space.
std::optional<Pose> targetOf(const Registration& in) {
  const NodeState& node = *in.body->node;
  if (in.mode().type != BodyType::KinematicPosition ||
      node.authority == TransformAuthority::Physics) {
    return {};
  }
  const bool blended = node.authority == TransformAuthority::Blended;
  return poseFor(in, blended ? Pose{node.target->position, node.target->rotation} : node.pose);
}

bool hasNewMass(const BodyProperties& properties) {
  return (properties.dirty & kMassPropertiesDirty) != 0 && properties.mass;
}

void checkBodyAndNode(const Registration& in) {
  const BodyProperties& properties = in.body->properties;
  const NodeState& node = *in.body->node;
  if (node.authority == TransformAuthority::Blended && !node.target) {
    throw Error(ErrorCode::InvalidSceneGraph,
                nameOf(in) + ": its node is Blended, but has no PoseTarget");
  }
  try {
    targetOf(in);
    if (!in.world->takesPropertyChanges) return;
    if (properties.dirty != 0) checkDampingAndGravity(properties);
    if (hasNewMass(properties)) solverMassOf(properties, node.colliders, in.world->dimension);
  } catch (const Error& error) {
    throw Error(error.code(), nameOf(in) + ": " + error.what());
  }
}

void giveWarnings(const Registration& in) {
  const TransformAuthority authority = in.body->node->authority;
  if (authority == TransformAuthority::Blended) {
    normalizedWeightsOf(*in.body);
  } else if (authority != TransformAuthority::Physics && in.mode().type == BodyType::Dynamic) {
    warnOnce(*in.body, BodyWarning::NodeStaysPut,
             "is simulated, but its node stays put: give the node Physics or Blended authority");
  }
}

void feedProperties(Registration& in) {
  BodyState& body = *in.body;
  BodyProperties& properties = body.properties;
  PhysicsState& world = *in.world;
  if (properties.dirty == 0) return;
  if (world.takesPropertyChanges) {
    if (hasNewMass(properties)) {
      setSolverMass(in, solverMassOf(properties, body.node->colliders, world.dimension));
    }
    if ((properties.dirty & kDampingDirty) != 0) {
      world.kernel.setLinearDamping(in.handle, properties.linearDamping);
      world.kernel.setAngularDamping(in.handle, properties.angularDamping);
    }
    if ((properties.dirty & kGravityScaleDirty) != 0) {
      world.kernel.setGravityScale(in.handle, properties.gravityScale);
    }
    in.solverIsBehind = true;
  } else if (body.owner->liveSolverWorldCount() != 0) {
    return;  // They wait for the world that can take them.
  }
  properties.dirty = 0;
  notePropertyChange(body);
}

void feedCommands(Registration& in) {
  const Commands& commands = in.body->commands;
  World& kernel = in.world->kernel;
  if (commands.empty()) return;
  try {
    // First, since the kernel drops an impulse on a sleeper.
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
    dropCommands(*in.body);
    throw Error(error.code(), nameOf(in) + ": " + error.what() + ". Its commands were dropped");
  }
  in.solverIsBehind = true;
  in.body->commands.clear();
}

void feed(Registration& in) {
  PhysicsState& world = *in.world;
  feedProperties(in);
  feedCommands(in);
  if (const std::optional<Pose> target = targetOf(in))
    world.kernel.setKinematicTarget(in.handle, *target);
  if (!in.solverIsBehind) return;
  world.solver->updateBody(world.kernel, solverBodyOf(in));
  in.solverIsBehind = false;
}

void blend(const Registration& in) {
  NodeState& node = *in.body->node;
  const PoseTarget& target = *node.target;
  const auto [physics, animation] = normalizedWeightsOf(*in.body);
  const Pose solved = poseIn(in);
  constexpr Vec3 kUnscaled{1, 1, 1};
  if (physics == 0) {
    node.pose = {target.position, target.rotation};
    node.scale = target.scale;
  } else if (animation == 0) {
    node.pose = solved;
    node.scale = kUnscaled;
  } else {
    node.pose = {solved.position + (target.position - solved.position) * animation,
                 slerp(solved.rotation, target.rotation, animation)};
    node.scale = kUnscaled + (target.scale - kUnscaled) * animation;
  }
}

/// Whether the next step, or a sampling before it, has to look at the body even if it is left
/// alone.
bool needsAttention(const Registration& in) {
  const BodyState& body = *in.body;
  return body.registrations.size() > 1 || body.disposed ||
         body.node->authority == TransformAuthority::Blended ||
         in.mode().type == BodyType::KinematicPosition ||
         body.properties.knownMass().value_or(0) != in.world->bodies.masses()[in.row()];
}

void queueSleepEvents(PhysicsState& world) {
  if (!world.bodies.rigid().mayHaveUnreportedSleep) return;
  RigidArena& rigid = world.bodies.editRigid();
  const auto older = static_cast<std::ptrdiff_t>(world.events.size());
  for (std::size_t at = 0; at < rigid.size(); ++at) {
    const bool asleep = rigid.modes[at].asleep;
    if (asleep == rigid.modes[at].reportedAsleep) continue;
    if (const Registration& in = world.atRow(rigid.bodyRows[at]); in.body != nullptr) {
      world.events.push_back(
          {in.body->weak_from_this(), in.id, asleep ? BodyEventType::Sleep : BodyEventType::Wake});
    }
    rigid.setReportedAsleep(at, asleep);
  }
  rigid.mayHaveUnreportedSleep = false;
  std::sort(world.events.begin() + older, world.events.end(),
            [](const QueuedEvent& a, const QueuedEvent& b) { return a.bodyId < b.bodyId; });
}

void publish(PhysicsState& world) {
  forEachAttended(world, [](Registration& in) {
    bringToFront(in);
    if (in.body->node->authority == TransformAuthority::Blended) blend(in);
  });
  std::size_t kept = 0;
  for (Registration* in : world.attended) {
    const bool stays = in->body != nullptr && needsAttention(*in);
    in->attendedAt = stays ? kept : Registration::kUnattended;
    if (stays) world.attended[kept++] = in;
  }
  world.attended.resize(kept);
  queueSleepEvents(world);
}

}  // namespace

void stepWorld(PhysicsState& world, double dt) {
  const BusyScope solving(world, BusyScope::Solving);
  WorldSettings settings = world.kernel.settings();
  settings.dt = dt;
  checkSettings(settings);
  throwIfFailed(world.store);
  if (world.dimension == Dimension::Two) attendToLoadsOutOfPlane(world);
  world.sortAttended();
  forEachAttended(world, checkBodyAndNode);
  dropBadCommands(world);
  forEachAttended(world, giveWarnings);

  forEachAttended(world, feed);
  world.kernel.setSettings(settings);
  const std::uint64_t stepsBefore = world.store.stepCount;
  try {
    world.solver->step(world.kernel);
  } catch (...) {
    if (world.store.stepCount != stepsBefore) publish(world);  // An overflow ends a whole step.
    throw;
  }
  publish(world);
}

}  // namespace fieldstep::detail
