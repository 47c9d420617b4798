#include "kernel/src/world/advance.h"

#include <chrono>

#include "fieldstep/snapshot.h"
#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/persist/snapshot_data.h"
#include "kernel/src/state/failure.h"
#include "layouts/src/support/scoped_flag.h"

namespace fieldstep::detail {
namespace {

constexpr double kLongStepSeconds = 0.3;

void checkRoom(const WorldData& world, std::uint64_t steps) {
  checkRoomForSteps(world.clock, world.settings.dt, world.stepCount, steps);
}

/// The steps and their hooks, with no check before or after.
void takeSteps(World& world, std::uint64_t steps, BatchExecutor batch, AbandonFlag abandon) {
  const auto take = [&](std::uint64_t count) {
    WorldState& state = WorldAccess::edit(world);
    WorldStep(state, count).run(Workers(batch != nullptr ? *batch : state.executor, abandon));
  };
  for (; steps != 0 && WorldAccess::edit(world).hasHooks(); --steps) {
    {
      // A hook may assign to the world.
      const std::shared_ptr<WorldState> state = WorldAccess::share(world);
      const ScopedFlag inHook(state->inHook);
      state->hooks->forEach(0, [&](const auto& hook) { hook(world); });
    }
    checkRoom(WorldAccess::edit(world), steps);
    take(1);
  }
  if (steps != 0) take(steps);
}

/// A guess from above at the substeps of the coming steps.
double substepsAhead(const WorldState& world) {
  const WorldSettings& settings = world.settings;
  const Stiffness stiffness(FieldListAccess::inside(world.fields), kAllGroups,
                            scalar::stepTime(world.clock, settings.dt, 0), kInfinity);
  return std::max(mostSubstepsFor(stiffness, settings, world.bodies.lightestMassBound()),
                  static_cast<double>(world.settings.substeps + world.extraSubsteps));
}

/// The work of one step, in light ops, as a guess from above.
double workPerBody(const WorldState& world) {
  constexpr std::size_t kPerField = 2;
  constexpr std::size_t kRotation = 4;
  const std::size_t fields = world.fields.size() + world.gravityFields.inOrder().size();
  const std::size_t ops = 1 + kPerField * fields + (world.bodies.hasRigidBodies() ? kRotation : 0);
  return static_cast<double>(ops) * substepsAhead(world);
}

bool hasPairForces(const WorldState& world) { return world.pairForces->activeGroups() != 0; }

/// How often a step goes over a body that feels others.
double contactPasses(const WorldState& world) {
  if (!world.contacts && !hasPairForces(world)) return 0;
  double passes = static_cast<double>(world.bodies.ballCount() + 8 * world.bodies.solidCount()) *
                  world.settings.contacts.iterations;
  if (hasPairForces(world)) passes += static_cast<double>(world.bodies.size());
  for (const SoftBodyList::Entry& soft : world.soft->inOrder) {
    passes += static_cast<double>(soft.particles->size()) *
              std::max(soft.pace.cycles, soft.topology().properties.iterations);
  }
  return passes * substepsAhead(world);
}

/// Returns false if it was abandoned.
bool takeAbandonableStep(World& world, const std::atomic<bool>& stop, BatchExecutor batch) {
  const std::shared_ptr<WorldState> state = WorldAccess::share(world);
  Snapshot start;
  SnapshotAccess::save(*state, start);
  try {
    takeSteps(world, 1, batch, {&stop});
    return true;
  } catch (const StepAbandoned&) {
    SnapshotAccess::restore(start, *state);
    if (state->contactState) state->contactState->step.reset();  // Its scratch is half done.
    return false;
  }
}

}  // namespace

void checkReadyFor(WorldState& world, std::uint64_t steps) {
  if (world.inHook) throw Error(ErrorCode::InvalidState, "a hook cannot step its own world");
  checkRoom(world, steps);
  throwIfFailed(world);
}

void advanceWorld(World& world, std::uint64_t steps, BatchExecutor batch) {
  checkReadyFor(WorldAccess::edit(world), steps);
  takeSteps(world, steps, batch, {});
  throwIfFailed(WorldAccess::edit(world));
}

void stepWithContacts(WorldState& world, ContactResolver& contacts) {
  checkReadyFor(world, 1);
  WorldStep(world, 1).run(Workers(world.executor), {}, &contacts);
  throwIfFailed(world);
}

StopStride strideOf(const WorldState& world) {
  StopStride stride = StopStride::ofFreeBodies(world.bodies.size(), workPerBody(world));
  if (!world.contacts && !world.emitters && !world.sinks && !world.hasHooks() &&
      !hasPairForces(world))
    return stride;
  stride.steps = 1;  // Any step may add bodies, or bring them together.
  stride.mayAbandon |= contactPasses(world) * world.secondsPerContactPass > kLongStepSeconds;
  // Heat may make the very first step of small balls a long one.
  const auto isThermal = [](const FieldEntry& entry) { return entry.field.isThermal(); };
  stride.mayAbandon |=
      world.bodies.ballCount() != 0 &&
      std::ranges::any_of(FieldListAccess::inside(world.fields).inOrder, isThermal);
  return stride;
}

// The stopwatch decides only when the state is copied, and so no result.
std::uint64_t advanceWorldUntil(World& world, std::uint64_t steps, const std::atomic<bool>& stop,
                                BatchExecutor batch) {
  using Stopwatch = std::chrono::steady_clock;
  checkReadyFor(WorldAccess::edit(world), steps);
  std::uint64_t taken = 0;
  while (taken < steps && !stop) {
    const StopStride stride = strideOf(WorldAccess::edit(world));
    const std::uint64_t count = std::min(stride.steps, steps - taken);
    const double passes = contactPasses(WorldAccess::edit(world));
    const auto start = passes != 0 ? Stopwatch::now() : Stopwatch::time_point();
    if (!stride.mayAbandon) {
      takeSteps(world, count, batch, {});
    } else if (!takeAbandonableStep(world, stop, batch)) {
      break;
    }
    taken += count;
    if (passes == 0) continue;
    WorldAccess::edit(world).secondsPerContactPass =
        std::chrono::duration<double>(Stopwatch::now() - start).count() / passes;
  }
  throwIfFailed(WorldAccess::edit(world));
  return taken;
}

}  // namespace fieldstep::detail
