// One world, with its outputs and checkpoints.

#include <utility>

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

detail::ResumedScene startScene(const RunOptions& options, const detail::SceneFile& file) {
  if (options.resume) return detail::resumeScene(file, *options.resume);
  detail::ResumedScene fresh{file.load(), {}};
  if (options.save || !options.outs.empty())
    fresh.mark.startHash = fresh.loaded.scene.world.stateHash();
  return fresh;
}

/// Decides where the run ends.
detail::Schedule scheduleOf(const RunOptions& options, const Scene& scene,
                            const detail::RunMark& mark) {
  const std::uint64_t done = scene.world.stepCount();
  const bool wasCutShort = options.resume && (mark.lastStep > done ||
                                              hasUnfinishedOutput(options, {mark.startHash, done}));
  const std::uint64_t last = wasCutShort && !options.steps
                                 ? std::max(mark.lastStep, done)
                                 : done + options.steps.value_or(scene.steps);
  if (last > kMaxSteps) {
    throw Error(ErrorCode::InvalidArgument,
                "a world can take at most " + withCommas(kMaxSteps) + " steps");
  }
  return {done, last, options.every.value_or(0), mark.startHash, wasCutShort};
}

class WorldRun {
 public:
  WorldRun(const RunOptions& options, const detail::SceneFile& file, detail::LoadedScene& loaded,
           const detail::Schedule& schedule)
      : options_(options),
        file_(file),
        world_(loaded.scene.world),
        schedule_(schedule),
        saves_{schedule.first, schedule.last, options.saveEvery.value_or(Interval{}).steps},
        rows_(loaded, options.unwrapped),
        pacer_(loaded),
        outputs_(openOutputs(options, schedule, rows_)) {}

  void go() {
    {
      ProgressBar progress("step", schedule_.last - schedule_.first);
      while (stepsLeft() != 0 && stopSignal() == 0) {
        recordIfDue();
        if (isSaveDue()) save();
        stride();
        progress.show(stepsTaken());
      }
    }
    if (options_.save) save();  // First, for the rest can be made again from it.
    for (const auto& [path, recorder] : outputs_) {
      // A step that a signal has undone leaves the world where it may have been recorded.
      if (!wasRecordedBy(*recorder)) recorder->record(rows_);
    }
    for (const Output& output : outputs_) output.recorder->seal();
    for (const Output& output : outputs_) output.recorder->finish();
    clearLeftovers(options_, detail::Leftovers::All);
  }

  std::uint64_t stepsTaken() const { return world_.stepCount() - schedule_.first; }
  std::uint64_t stepsLeft() const { return schedule_.last - world_.stepCount(); }
  const Timing& timing() const { return pacer_.timing(); }

 private:
  void recordIfDue() {
    recordedAt_ = world_.stepCount();
    for (const auto& [path, recorder] : outputs_) {
      if (recorder->schedule().isDue(world_.stepCount())) recorder->record(rows_);
    }
  }

  bool wasRecordedBy(const detail::Recorder& recorder) const {
    return recordedAt_ == world_.stepCount() && recorder.schedule().isDue(world_.stepCount());
  }

  void stride() {
    try {
      pacer_.strideToward(nextHalt());
    } catch (const Error& error) {
      throw Error(error.code(), error.what() + keepPartialOutputs());
    } catch (const std::bad_alloc&) {
      throw Error(
          ErrorCode::InvalidState,
          "out of memory at step " + std::to_string(world_.stepCount()) + keepPartialOutputs());
    }
  }

  /// Returns the end of the failure's message.
  std::string keepPartialOutputs() {
    std::string names;
    std::string faults;
    for (const auto& [path, recorder] : outputs_) {
      if (recorder->schedule().every == 0) continue;
      try {
        const std::filesystem::path partial = partialNameOf(path, options_, file_.dataFiles());
        recorder->seal();
        recorder->finishAs(partial);
        names += (names.empty() ? ". The steps before that are in " : ", ") + partial.string();
      } catch (const Error& error) {
        faults += std::string(". Also, fieldstep ") + error.what();
      }
    }
    return names + faults;
  }

  std::uint64_t nextHalt() const {
    std::uint64_t next = saves_.nextAfter(world_.stepCount());
    for (const auto& [path, recorder] : outputs_) {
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
    for (const Output& output : outputs_)
      output.recorder->keep({schedule_.sceneHash, world_.stepCount()});
    detail::saveCheckpoint(options_.save.value_or(""), world_,
                           {schedule_.sceneHash, schedule_.last});
    // What an earlier run kept has gone into this one's files.
    if (!std::exchange(hasSaved_, true)) clearLeftovers(options_, detail::Leftovers::All);
    sinceSave_ = {};
  }

  const RunOptions& options_;
  const detail::SceneFile& file_;
  World& world_;
  detail::Schedule schedule_;
  detail::Schedule saves_;
  detail::Rows rows_;
  Pacer pacer_;
  std::vector<Output> outputs_;
  std::optional<std::uint64_t> recordedAt_;  // A step count.
  Stopwatch sinceSave_;
  bool hasSaved_ = false;
};

}  // namespace

Summary runWorld(const RunOptions& options, const detail::SceneFile& file,
                 const std::shared_ptr<Executor>& executor) {
  auto [loaded, mark] = startScene(options, file);
  World& world = loaded.scene.world;
  world.setExecutor(executor);
  const detail::Schedule schedule = scheduleOf(options, loaded.scene, mark);
  loaded.budget.checkRunTo(schedule.last);
  catchStopSignals();
  clearLeftovers(options, detail::Leftovers::Unkept);
  WorldRun run(options, file, loaded, schedule);
  run.go();

  Summary::OfWorld ofWorld{world.stepCount(), run.stepsLeft()};
  for (const detail::Group& group : loaded.groups) ofWorld.groups.push_back(group.name);
  ofWorld.joints = loaded.jointNames;
  return {.bodies = loaded.bodyCount(),
          .steps = run.stepsTaken(),
          .threads = executor->threadCount(),
          .hash = world.stateHash(),
          .timing = run.timing(),
          .files = filesToWrite(options),
          .world = std::move(ofWorld)};
}

}  // namespace fieldstep::cli
