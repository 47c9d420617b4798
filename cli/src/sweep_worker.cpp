#include "cli/src/sweep_worker.h"

#include <csignal>

#include "cli/src/stop_signal.h"
#include "kernel/src/threads/parallel.h"
#include "kernel/src/world/error_list.h"

namespace fieldstep::cli {

SweepWorker::SweepWorker(const SweepTask& task, std::optional<std::uint64_t> steps,
                         std::shared_ptr<Executor> executor)
    : task_(task), steps_(steps), executor_(std::move(executor)) {}

SweepWorker::~SweepWorker() {
  if (running_.valid()) requestStop(SIGTERM);
}

void SweepWorker::start(std::vector<std::uint64_t> worlds) {
  running_ = std::async(std::launch::async, [this, own = std::move(worlds)] { runAll(own); });
}

SweepWorker::Progress SweepWorker::collect(std::chrono::milliseconds patience) {
  if (running_.valid() && running_.wait_for(patience) == std::future_status::ready) running_.get();
  const std::scoped_lock lock(mutex_);
  return {std::exchange(finished_, {}), !running_.valid()};
}

void SweepWorker::runAll(std::span<const std::uint64_t> worlds) {
  // Too few worlds to go round take turns, and each is split among the threads.
  const bool isSplit = worlds.size() < executor_->threadCount();
  const std::shared_ptr<Executor> serial = makeExecutor(1);
  Executor& outer = isSplit ? *serial : *executor_;
  std::atomic<std::size_t> next = 0;  // In order, so that the table can be written as it grows.
  detail::ErrorList errors;
  const auto takeWorlds = [&](std::size_t thread, std::size_t) noexcept {
    errors.guard(thread, [&] {
      detail::SceneFile file = takeFile();
      for (std::size_t i = next++; i < worlds.size() && stopSignal() == 0; i = next++) {
        std::optional<SweepRow> row =
            runSweptWorld(task_.sweep, worlds[i], file, steps_, isSplit ? executor_ : serial);
        const std::scoped_lock lock(mutex_);
        if (row) finished_.push_back(std::move(*row));
      }
      const std::scoped_lock lock(mutex_);
      spareFiles_.push_back(std::move(file));
    });
  };
  detail::forEachRange(outer, outer.threadCount(), outer.threadCount(), takeWorlds);
  for (const WorldError& error : errors.takeInOrder()) std::rethrow_exception(error.exception);
}

/// To parse a long list of values again in each round would take quadratic time.
detail::SceneFile SweepWorker::takeFile() {
  const std::scoped_lock lock(mutex_);
  if (spareFiles_.empty()) return task_.file.fresh();
  detail::SceneFile file = std::move(spareFiles_.back());
  spareFiles_.pop_back();
  return file;
}

}  // namespace fieldstep::cli
