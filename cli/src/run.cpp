// Decides between one world and a sweep, and which options go with each.

#include "cli/src/console.h"
#include "cli/src/launch.h"
#include "cli/src/outputs.h"
#include "cli/src/runs.h"
#include "cli/src/stop_signal.h"
#include "fieldstep/error.h"
#include "fieldstep/executor.h"

namespace fieldstep::cli {
namespace {

void require(bool holds, const std::string& problem) {
  if (!holds) throw Error(ErrorCode::InvalidArgument, problem);
}

void checkForSweep(const RunOptions& options, const detail::Sweep& sweep) {
  const std::vector<std::string> keys = sweep.keys();
  require(!options.steps || std::count(keys.begin(), keys.end(), "world.steps") == 0,
          "--steps would override the swept world.steps. For one count in all worlds, use --set "
          "world.steps=N");
  const std::string remedy =
      " is for one world, but this scene has a [sweep]. Pick one with --world";
  const auto other = std::find_if_not(options.outs.begin(), options.outs.end(), isCsv);
  if (other != options.outs.end())
    throw Error(ErrorCode::InvalidArgument, "--out " + *other + remedy);
  require(!options.every, "--every" + remedy);
  require(!options.stats, "--stats" + remedy);
  require(!options.joints, "--joints" + remedy);
  require(!options.unwrapped, "--unwrapped" + remedy);
}

void checkForWorld(const RunOptions& options, const detail::Sweep& sweep) {
  require(!options.shard || sweep.hasKeys(), "--shard divides a [sweep], but this scene has none");
  require(!options.shard, "--shard and --world cannot go together");
  require(
      options.world.value_or(0) < sweep.worldCount(),
      "--world must be from 0 to " + std::to_string(sweep.worldCount() - 1) + " for this scene");
  require(!options.every || !options.outs.empty() || options.stats || options.joints,
          "--every needs --out, --stats or --joints, to say where the steps are recorded");
  const Launch launch = Launch::ofThisProcess();
  const bool isRank = launch.offersMpi() && launch.by != Launch::By::Pmix;
  require(!isRank || options.world,
          "only a [sweep] can be shared among MPI ranks; one world needs one process");
}

std::vector<detail::Setting> parseSettings(const std::vector<std::string>& arguments) {
  std::vector<detail::Setting> settings;
  std::transform(arguments.begin(), arguments.end(), std::back_inserter(settings),
                 detail::Setting::fromArgument);
  return settings;
}

}  // namespace

void run(const RunOptions& options) {
  require(!options.saveEvery || options.save, "--save-every needs --save, to name the file");
  detail::SceneFile file(options.scene);
  const std::vector<detail::Setting> settings = parseSettings(options.settings);
  const detail::Sweep sweep(file, settings);
  const auto executor = makeExecutor(options.threads.value_or(usableCores()));

  if (!sweep.hasKeys() || options.world) {
    checkForWorld(options, sweep);
    sweep.choose(options.world.value_or(0), file);
    checkOutputs(options, file.dataFiles(settings));
    const Summary summary = runWorld(options, file, executor);
    print(options.json ? summary.asJson() : summary.asText());
    if (!summary.world || summary.world->stepsLeft == 0) return;
    throw Stopped(stopSignal(),
                  "stopped with " + withCommas(summary.world->stepsLeft) + " steps left. " +
                      (options.save ? "To go on, add --resume " + *options.save +
                                          (options.steps ? " and leave out --steps" : "")
                                    : "With --save FILE, a stopped run can be resumed"));
  }

  checkForSweep(options, sweep);
  const Cluster cluster(options.shard);
  sweep.chooseNone(file);
  file.shareDataFiles();
  const std::vector<std::filesystem::path> dataFiles = file.dataFiles(settings);
  if (cluster.rank() == 0) checkOutputs(options, dataFiles);
  const std::optional<Summary> summary =
      runSweep({options, file, sweep, dataFiles, cluster}, executor);
  if (!summary) return;
  if (options.json) return print(summary->asJson());
  if (!options.outs.empty()) return print(summary->asText());
  std::fputs(summary->asText().c_str(), stderr);  // Standard output has the table.
}

}  // namespace fieldstep::cli
