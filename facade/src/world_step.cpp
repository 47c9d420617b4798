// One step of a PhysicsWorld: check, feed the solver, solve, publish.

#include <tuple>

#include "facade/src/solver_feed.h"
#include "kernel/src/state/failure.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/support/scoped_flag.h"

namespace fieldstep::detail {
namespace {

void giveWarnings(const Registration& in) {
  const TransformAuthority authority = in.body->node->authority;
  if (authority == TransformAuthority::Blended) {
    normalizedWeightsOf(*in.body);
  } else if (authority != TransformAuthority::Physics && in.mode().type == BodyType::Dynamic) {
    warnOnce(*in.body, BodyWarning::NodeStaysPut,
             "is simulated, but its node stays put: give the node Physics or Blended authority");
  }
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

/// Whether the next step, or field sampling before it, must visit the body even if it is unchanged.
bool needsAttention(const Registration& in) {
  const BodyState& body = *in.body;
  return body.registrations.size() > 1 || body.disposed ||
         body.node->authority == TransformAuthority::Blended ||
         in.mode().type == BodyType::KinematicPosition ||
         body.properties.knownMass().value_or(0) != in.world->bodies.masses()[in.row()];
}

void publish(PhysicsState& world) {
  commitFeed(world);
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
  world.events.addStep(world);
}

}  // namespace

void stepWorld(PhysicsState& world, double dt) {
  if (world.inHook) throw Error(ErrorCode::InvalidState, "a hook cannot step its own world");
  const auto settingsOfStep = [&] {
    WorldSettings settings = world.kernel.settings();
    settings.dt = dt;
    return settings;
  };
  checkSettings(settingsOfStep());
  throwIfFailed(world.store);

  const std::shared_ptr<PhysicsState> alive = world.shared_from_this();  // A hook may drop `world`.
  {
    const ScopedFlag inHook(world.inHook);
    world.hooks.forEach(0, [&](const auto& hook) { hook(*world.owner); });
  }
  if (world.disposed) return;

  const BusyScope solving(world, BusyScope::Solving);
  checkFeed(world);
  forEachAttended(world, giveWarnings);

  WorldState& store = world.store;
  const auto before = std::tuple(store.settings, store.clock, store.stepCount);
  try {
    feedSolver(world);
    world.kernel.setSettings(settingsOfStep());
    world.solver->step(world.kernel);
  } catch (...) {
    if (store.stepCount != std::get<2>(before)) {
      publish(world);  // The step completed, as it does before reporting an overflow.
    } else {
      undoFeed(world);
      std::tie(store.settings, store.clock, std::ignore) = before;
    }
    throw;
  }
  publish(world);
}

}  // namespace fieldstep::detail
