#pragma once

#include <future>
#include <mutex>

#include "cli/src/sweep_row.h"
#include "cli/src/sweep_task.h"

namespace fieldstep::cli {

/// Runs this process's worlds in the background, so that the main thread is free to save their
/// rows.
class SweepWorker {
 public:
  SweepWorker(const SweepTask& task, std::optional<std::uint64_t> steps,
              std::shared_ptr<Executor> executor);
  /// Stops the worlds that are under way.
  ~SweepWorker();

  /// The last ones must be done.
  void start(std::vector<std::uint64_t> worlds);

  struct Progress {
    std::vector<SweepRow> rows;  ///< Since the last call.
    bool isDone = false;         ///< No more will come.
  };
  /// Waits that long, or until it is done. Passes on what a world threw.
  Progress collect(std::chrono::milliseconds patience);

 private:
  void runAll(std::span<const std::uint64_t> worlds);
  detail::SceneFile takeFile();

  const SweepTask& task_;
  std::optional<std::uint64_t> steps_;
  std::shared_ptr<Executor> executor_;
  std::mutex mutex_;  // Guards the next two.
  std::vector<detail::SceneFile> spareFiles_;
  std::vector<SweepRow> finished_;
  std::future<void> running_;
};

}  // namespace fieldstep::cli
