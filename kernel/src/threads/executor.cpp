#include "fieldstep/executor.h"

#include <algorithm>
#include <string>

#if defined(FIELDSTEP_WITH_TBB)
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#endif

#include "kernel/src/threads/thread_executor.h"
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
  explicit TbbExecutor(std::size_t threads)
      : threads_(threads), arena_(static_cast<int>(threads)) {}

  /// TBB starts no more threads than the cores, or the host's limit. Raising that needs a
  /// global_control, which would override a higher limit of the host's for the whole process.
  static bool canRun(std::size_t threads) {
    using Control = tbb::global_control;
    return threads <= coreCount() ||
           threads <= Control::active_value(Control::max_allowed_parallelism);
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
  if (threads == 1) return std::make_shared<SerialExecutor>();
#if defined(FIELDSTEP_WITH_TBB)
  if (TbbExecutor::canRun(threads)) return std::make_shared<TbbExecutor>(threads);
#endif
  return std::make_shared<detail::ThreadExecutor>(threads);
}

std::shared_ptr<Executor> defaultExecutor() {
  static const auto executor = makeExecutor(std::min(coreCount(), kMaxThreads));
  return executor;
}

}  // namespace fieldstep
