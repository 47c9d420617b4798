#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdio>

#include <nlohmann/json.hpp>

#include "cli/src/commands.h"
#include "cli/src/console.h"
#include "cli/src/progress_bar.h"
#include "fieldstep/body_table.h"
#include "fieldstep/error.h"
#include "fieldstep/executor.h"
#include "fieldstep/isa.h"
#include "fieldstep/scene.h"
#include "layouts/src/text.h"
#include "scene/src/output_file.h"

namespace fieldstep::cli {
namespace {

/// Long enough for a tile to stay in cache over many steps, and short enough to look alive.
constexpr double kSecondsPerUpdate = 0.4;

struct Timing {
  double seconds = 0;
  double bodySteps = 0;

  double nsPerBodyStep() const { return bodySteps == 0 ? 0 : seconds * 1e9 / bodySteps; }
};

struct Summary {
  std::uint64_t bodies;
  std::uint64_t steps;
  std::size_t threads;
  std::string hash;
  Timing timing;
};

/// To the program's users, a collider is not a body.
std::size_t bodyCount(const Scene& scene) {
  return scene.world.bodyCount() - scene.colliders.size();
}

/// Finds out now, and not after a long run, whether the result can be written.
void checkOutput(const std::filesystem::path& path) {
  if (detail::toLower(path.extension().string()) != ".csv") {
    throw Error(ErrorCode::InvalidArgument,
                "--out goes by extension, and must end in .csv: " + path.string());
  }
  const detail::OutputFile trial(path);
}

/// Returns the body-steps taken.
double advance(Scene& scene, std::uint64_t steps) {
  // An emitter changes the count at each step, and makes the world take single steps anyway.
  const std::uint64_t stride = scene.emitters.empty() ? steps : 1;
  double bodySteps = 0;
  for (std::uint64_t done = 0; done < steps; done += stride) {
    bodySteps += static_cast<double>(bodyCount(scene)) * static_cast<double>(stride);
    scene.world.advance(stride);
  }
  return bodySteps;
}

Timing advanceWithProgress(Scene& scene, std::uint64_t steps) {
  const ProgressBar progress(steps);
  Timing timing;
  std::uint64_t stride = 1;
  for (std::uint64_t done = 0; done < steps;) {
    stride = std::min(stride, steps - done);
    const auto start = std::chrono::steady_clock::now();
    timing.bodySteps += advance(scene, stride);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    timing.seconds += taken.count();
    done += stride;
    progress.show(done, timing.seconds);
    if (taken.count() < kSecondsPerUpdate / 2) stride *= 2;
    // Steps grow dearer as bodies are emitted, or come to touch.
    if (taken.count() > kSecondsPerUpdate * 2 && stride > 1) stride /= 2;
  }
  return timing;
}

/// The world's ids count colliders, and the output's do not.
std::string describe(const Scene& scene, const StepFailure& failure) {
  const auto earlier = std::count_if(
      scene.colliders.begin(), scene.colliders.end(),
      [&](BodyHandle collider) { return scene.world.bodyId(collider) < failure.bodyId; });
  const bool isCollider =
      std::count(scene.colliders.begin(), scene.colliders.end(), failure.body) != 0;
  return (isCollider ? "a collider" : "body " + std::to_string(failure.bodyId - earlier)) +
         " became non-finite at step " + std::to_string(failure.step) +
         ": its pose or velocity overflowed, or is NaN";
}

std::string toHex(std::uint64_t value) {
  char text[17];
  std::snprintf(text, sizeof(text), "%016" PRIx64, value);
  return text;
}

std::string asJson(const Summary& run) {
  const nlohmann::ordered_json object{{"bodies", run.bodies},
                                      {"steps", run.steps},
                                      {"isa", isaName(activeIsa())},
                                      {"threads", run.threads},
                                      {"hash", run.hash},
                                      {"seconds", run.timing.seconds},
                                      {"ns_per_body_step", run.timing.nsPerBodyStep()}};
  return object.dump() + '\n';
}

std::string asText(const Summary& run) {
  std::string text = "bodies      " + withCommas(run.bodies) + "\nsteps       " +
                     withCommas(run.steps) + "\nisa         " + std::string(isaName(activeIsa())) +
                     "\nthreads     " + std::to_string(run.threads) + "\nseconds     " +
                     withDecimals(run.timing.seconds, 3) + '\n';
  if (const double ns = run.timing.nsPerBodyStep(); ns > 0) {
    text += "throughput  " + withDecimals(1e3 / ns, 1) + " million body-steps per second (" +
            withDecimals(ns, 2) + " ns each)\n";
  }
  return text + "hash        " + run.hash + '\n';
}

}  // namespace

void run(const RunOptions& options) {
  const auto executor = options.threads ? makeExecutor(*options.threads) : defaultExecutor();
  if (options.out) checkOutput(*options.out);
  Scene scene = loadScene(options.scene);
  World& world = scene.world;
  world.setExecutor(executor);

  const std::uint64_t steps = options.steps.value_or(scene.steps);
  Timing timing;
  try {
    timing = advanceWithProgress(scene, steps);
  } catch (const Error& error) {
    if (const auto failure = world.failure()) throw Error(error.code(), describe(scene, *failure));
    throw;
  }
  if (options.out) writeBodyTable(world, *options.out, scene.colliders);
  const Summary summary{bodyCount(scene), steps, executor->threadCount(), toHex(world.stateHash()),
                        timing};
  print(options.json ? asJson(summary) : asText(summary));
}

}  // namespace fieldstep::cli
