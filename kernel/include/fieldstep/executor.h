#pragma once

#include <cstddef>
#include <memory>

namespace fieldstep {

/// Where parallel work runs. Derive from it to use a host's own threads. No result depends on it.
class Executor {
 public:
  using Task = void (*)(void* context, std::size_t index) noexcept;

  virtual ~Executor() = default;

  /// How many tasks can run at once. With 1, `run` is never called.
  virtual std::size_t threadCount() const = 0;

  /// Calls `task(context, i)` once for each i below `count`, in any order and on any threads, and
  /// returns when all are done. It must not throw. fieldstep's tasks never call `run` themselves.
  virtual void run(std::size_t count, Task task, void* context) = 0;
};

inline constexpr std::size_t kMaxThreads = 256;

/// A TBB arena of 1 to kMaxThreads threads, the caller's included. With 1, work stays on the
/// calling thread and TBB is never started. It is a pool of plain threads in a build without TBB,
/// and if they outnumber both the cores and the host's limit for TBB, which is never changed.
std::shared_ptr<Executor> makeExecutor(std::size_t threads);

/// One shared executor with a thread for each core. Its threads start at the first large step.
/// In a build without TBB it has one thread, so that none starts unasked.
std::shared_ptr<Executor> defaultExecutor();

}  // namespace fieldstep
