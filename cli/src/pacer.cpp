#include "cli/src/pacer.h"

#include <algorithm>

#include "cli/src/stop_signal.h"
#include "fieldstep/error.h"
#include "kernel/src/state/failure.h"

namespace fieldstep::cli {
namespace {

constexpr double kSecondsPerStride = 0.25;
constexpr std::uint64_t kLongestStride = 256;

/// The world's ids count colliders, and the output's do not.
std::string describe(const Scene& scene, const StepFailure& failure) {
  const auto earlier = std::count_if(
      scene.colliders.begin(), scene.colliders.end(),
      [&](BodyHandle collider) { return scene.world.bodyId(collider) < failure.bodyId; });
  const bool isCollider =
      std::count(scene.colliders.begin(), scene.colliders.end(), failure.body) != 0;
  return (isCollider ? "a collider" : "body " + std::to_string(failure.bodyId - earlier)) +
         " became non-finite at step " + std::to_string(failure.step) + ": " +
         detail::causeOf(failure, *detail::WorldAccess::peek(scene.world));
}

}  // namespace

void Pacer::strideToward(std::uint64_t stepCount) {
  Scene& scene = loaded_.scene;
  // An emitter or a sink changes the count at each step, and makes the world take single steps
  // anyway.
  const std::uint64_t steps =
      loaded_.hasFixedBodies() ? std::min(stride_, stepCount - scene.world.stepCount()) : 1;
  const auto bodies = static_cast<double>(loaded_.bodyCount());
  const Stopwatch stopwatch;
  try {
    timing_.bodySteps += bodies * static_cast<double>(scene.world.advanceUntil(steps, stopFlag()));
  } catch (const Error& error) {
    const std::optional<StepFailure> failure = scene.world.failure();
    if (failure) throw Error(error.code(), describe(scene, *failure));
    throw;
  }
  const double seconds = stopwatch.seconds();
  timing_.seconds += seconds;
  // Steps grow dearer as bodies come to touch, so the stride grows no faster than by doubling.
  const double fitting = static_cast<double>(steps) * kSecondsPerStride / std::max(seconds, 1e-9);
  const auto longest = static_cast<double>(std::min(2 * stride_, kLongestStride));
  stride_ = static_cast<std::uint64_t>(std::clamp(fitting, 1.0, longest));
}

}  // namespace fieldstep::cli
