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

struct Summary {
  std::uint64_t bodies;
  std::uint64_t steps;
  std::size_t threads;
  std::string hash;
  double seconds;

  double nsPerBodyStep() const {
    const double bodySteps = static_cast<double>(bodies) * static_cast<double>(steps);
    return bodySteps == 0 ? 0 : seconds * 1e9 / bodySteps;
  }
};

/// Finds out now, and not after a long run, whether the result can be written.
void checkOutput(const std::filesystem::path& path) {
  if (detail::toLower(path.extension().string()) != ".csv") {
    throw Error(ErrorCode::InvalidArgument,
                "--out goes by extension, and must end in .csv: " + path.string());
  }
  const detail::OutputFile trial(path);
}

/// Returns the seconds spent stepping.
double advanceWithProgress(World& world, std::uint64_t steps) {
  const ProgressBar progress(steps);
  double seconds = 0;
  std::uint64_t stride = 1;
  for (std::uint64_t done = 0; done < steps;) {
    stride = std::min(stride, steps - done);
    const auto start = std::chrono::steady_clock::now();
    world.advance(stride);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    seconds += taken.count();
    done += stride;
    progress.show(done, seconds);
    if (taken.count() < kSecondsPerUpdate / 2) stride *= 2;
  }
  return seconds;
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
                                      {"seconds", run.seconds},
                                      {"ns_per_body_step", run.nsPerBodyStep()}};
  return object.dump() + '\n';
}

std::string asText(const Summary& run) {
  std::string text = "bodies      " + withCommas(run.bodies) + "\nsteps       " +
                     withCommas(run.steps) + "\nisa         " + std::string(isaName(activeIsa())) +
                     "\nthreads     " + std::to_string(run.threads) + "\nseconds     " +
                     withDecimals(run.seconds, 3) + '\n';
  if (const double ns = run.nsPerBodyStep(); ns > 0) {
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
  const double seconds = advanceWithProgress(world, steps);
  if (options.out) writeBodyTable(world, *options.out);
  const Summary summary{world.bodyCount(), steps, executor->threadCount(), toHex(world.stateHash()),
                        seconds};
  print(options.json ? asJson(summary) : asText(summary));
}

}  // namespace fieldstep::cli
