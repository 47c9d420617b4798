#include "fieldstep/executor.h"

#include <algorithm>
#include <optional>
#include <string>

#if defined(FIELDSTEP_WITH_TBB)
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#endif

#include "kernel/src/thread_executor.h"
#include "layouts/src/checks.h"

namespace fieldstep {
namespace {

class SerialExecutor final : public Executor {
 public:
  std::size_t threadCount() const override { return 1; }

  void run(std::size_t count, Task task, void* context) override {
    for (std::size_t index = 0; index < count; ++index) task(context, index);
  }
};

#if defined(FIELDSTEP_WITH_TBB)
std::size_t coreCount() { return static_cast<std::size_t>(tbb::info::default_concurrency()); }

class TbbExecutor final : public Executor {
 public:
  explicit TbbExecutor(std::size_t threads) : threads_(threads), arena_(static_cast<int>(threads)) {
    // TBB stops at one thread per core unless asked. The lowest such request in a process wins,
    // so this one cannot override a limit that the host has set.
    if (threads > coreCount()) {
      oversubscription_.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }
  }

  std::size_t threadCount() const override { return threads_; }

  void run(std::size_t count, Task task, void* context) override {
    // A context of our own, so that a host's cancelled task group cannot skip our tasks.
    tbb::task_group_context uncancellable(tbb::task_group_context::isolated);
    arena_.execute([&] {
      tbb::parallel_for(
          std::size_t{0}, count, [&](std::size_t index) { task(context, index); },
          tbb::simple_partitioner(), uncancellable);
    });
  }

 private:
  std::size_t threads_;
  std::optional<tbb::global_control> oversubscription_;
  tbb::task_arena arena_;
};
#else
std::size_t coreCount() { return 1; }
#endif

}  // namespace

std::shared_ptr<Executor> makeExecutor(std::size_t threads) {
  if (threads < 1 || threads > kMaxThreads) {
    throw detail::ParameterError("threads", "must be from 1 to " + std::to_string(kMaxThreads) +
                                                ", but is " + std::to_string(threads));
  }
#if defined(FIELDSTEP_WITH_TBB)
  if (threads > 1) return std::make_shared<TbbExecutor>(threads);
#else
  if (threads > 1) return std::make_shared<detail::ThreadExecutor>(threads);
#endif
  return std::make_shared<SerialExecutor>();
}

std::shared_ptr<Executor> defaultExecutor() {
  static const auto executor = makeExecutor(std::min(coreCount(), kMaxThreads));
  return executor;
}

}  // namespace fieldstep
