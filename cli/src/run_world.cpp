// One world, with its outputs and checkpoints.

#include "cli/src/console.h"
#include "cli/src/outputs.h"
#include "cli/src/progress_bar.h"
#include "cli/src/runs.h"
#include "cli/src/stop_signal.h"
#include "fieldstep/error.h"
#include "fieldstep/executor.h"
#include "scene/src/checkpoint.h"

namespace fieldstep::cli {
namespace {

using Recorders = std::vector<std::unique_ptr<detail::Recorder>>;

/// Resumes, if asked, and decides where the run ends.
detail::RunMark start(const RunOptions& options, Scene& scene) {
  detail::RunMark mark;
  if (options.resume) {
    mark = detail::restoreCheckpoint(*options.resume, scene.world);
  } else if (options.save) {
    mark.startHash = scene.world.stateHash();
  }
  const std::uint64_t done = scene.world.stepCount();
  if (options.steps || mark.lastStep <= done)
    mark.lastStep = done + options.steps.value_or(scene.steps);
  if (mark.lastStep > kMaxSteps) {
    throw Error(ErrorCode::InvalidArgument,
                "a world can take at most " + withCommas(kMaxSteps) + " steps");
  }
  return mark;
}

class WorldRun {
 public:
  WorldRun(const RunOptions& options, detail::LoadedScene& loaded)
      : options_(options),
        world_(loaded.scene.world),
        mark_(start(options, loaded.scene)),
        schedule_{world_.stepCount(), mark_.lastStep, options.every.value_or(0)},
        saves_{schedule_.first, schedule_.last, options.saveEvery.value_or(Interval{}).steps},
        rows_(loaded),
        pacer_(loaded),
        recorders_(makeRecorders(options, schedule_, rows_)) {}

  void go() {
    {
      ProgressBar progress("step", schedule_.last - schedule_.first);
      while (stepsLeft() != 0 && stopSignal() == 0) {
        recordIfDue();
        if (isSaveDue()) save();
        pacer_.strideToward(nextHalt());
        progress.show(stepsTaken());
      }
    }
    if (options_.save) save();  // First, for the rest can be made again from it.
    for (const auto& recorder : recorders_) recorder->record(rows_);
    for (const auto& recorder : recorders_) recorder->seal();
    for (const auto& recorder : recorders_) recorder->finish();
  }

  std::uint64_t stepsTaken() const { return world_.stepCount() - schedule_.first; }
  std::uint64_t stepsLeft() const { return schedule_.last - world_.stepCount(); }
  const Timing& timing() const { return pacer_.timing(); }

 private:
  void recordIfDue() {
    for (const auto& recorder : recorders_) {
      if (recorder->schedule().isDue(world_.stepCount())) recorder->record(rows_);
    }
  }

  std::uint64_t nextHalt() const {
    std::uint64_t next = saves_.nextAfter(world_.stepCount());
    for (const auto& recorder : recorders_) {
      next = std::min(next, recorder->schedule().nextAfter(world_.stepCount()));
    }
    return next;
  }

  bool isSaveDue() const {
    if (!options_.saveEvery || stepsTaken() == 0) return false;
    return saves_.every != 0 ? saves_.isDue(world_.stepCount())
                             : sinceSave_.seconds() >= options_.saveEvery->seconds;
  }

  void save() {
    detail::saveCheckpoint(options_.save.value_or(""), world_, mark_);
    sinceSave_ = {};
  }

  const RunOptions& options_;
  World& world_;
  detail::RunMark mark_;
  detail::Schedule schedule_;
  detail::Schedule saves_;
  detail::Rows rows_;
  Pacer pacer_;
  Recorders recorders_;
  Stopwatch sinceSave_;
};

}  // namespace

Summary runWorld(const RunOptions& options, const detail::SceneFile& file,
                 const std::shared_ptr<Executor>& executor) {
  detail::LoadedScene loaded = file.load();
  World& world = loaded.scene.world;
  world.setExecutor(executor);
  catchStopSignals();
  WorldRun run(options, loaded);
  loaded.budget.checkRunTo(world.stepCount() + run.stepsLeft());
  run.go();

  Summary::OfWorld ofWorld{world.stepCount(), run.stepsLeft()};
  for (const detail::Group& group : loaded.groups) ofWorld.groups.push_back(group.name);
  return {.bodies = loaded.bodyCount(),
          .steps = run.stepsTaken(),
          .threads = executor->threadCount(),
          .hash = world.stateHash(),
          .timing = run.timing(),
          .files = filesToWrite(options),
          .world = std::move(ofWorld)};
}

}  // namespace fieldstep::cli
