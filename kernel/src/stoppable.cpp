// A world's advance that can be asked to stop. The clock decides only when the state is copied.

#include <chrono>

#include "fieldstep/snapshot.h"
#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/failure.h"
#include "kernel/src/snapshot_data.h"
#include "kernel/src/stepping.h"

namespace fieldstep::detail {
namespace {

constexpr double kLongStepSeconds = 0.3;

/// Of a step, in light ops, as a guess from above.
double workPerBody(const WorldState& world) {
  constexpr std::size_t kPerField = 2;
  constexpr std::size_t kRotation = 4;
  const std::size_t fields = world.fields.size() + world.gravityFields.inOrder().size();
  const std::size_t ops = 1 + kPerField * fields + (world.bodies.hasRigidBodies() ? kRotation : 0);
  return static_cast<double>(ops) * world.settings.substeps;
}

/// How often a step goes over a ball or a soft body's particle.
double contactPasses(const WorldState& world) {
  if (!world.contacts) return 0;
  double passes =
      static_cast<double>(world.bodies.ballCount()) * world.settings.contacts.iterations;
  for (const SoftBodyList::Entry& soft : world.contacts->soft.inOrder) {
    passes += static_cast<double>(soft.particles->size()) * soft.topology().properties.iterations;
  }
  return passes * world.settings.substeps;
}

/// Returns false if it was abandoned.
bool takeAbandonableStep(World& world, const std::atomic<bool>& stop, const BatchOptions& batch) {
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

StopStride strideOf(const WorldState& world) {
  StopStride stride = StopStride::ofFreeBodies(world.bodies.size(), workPerBody(world));
  if (!world.contacts && !world.hasHooks()) return stride;
  stride.steps = 1;  // Any step may add bodies, or bring them together.
  stride.mayAbandon |= contactPasses(world) * world.secondsPerContactPass > kLongStepSeconds;
  return stride;
}

std::uint64_t advanceWorldUntil(World& world, std::uint64_t steps, const std::atomic<bool>& stop,
                                const BatchOptions& batch) {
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
