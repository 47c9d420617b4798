#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <span>
#include <vector>

#include "kernel/src/parallel.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::detail {

/// The threads that one step may use. Its tasks run in the standard floating-point mode.
class Workers {
 public:
  /// Keeps all work on the calling thread.
  Workers() = default;
  /// Null stands for the default executor.
  explicit Workers(const std::shared_ptr<Executor>& executor) : executor_(&executor) {}

  /// How many threads can share that much work, in the units of kWorkPerTask.
  std::size_t threadsFor(double work) const {
    if (executor_ == nullptr || work < 2 * kWorkPerTask) return 1;
    return std::min(orDefault(*executor_).threadCount(), tasksFor(work));
  }

  static std::size_t tasksFor(double work) { return static_cast<std::size_t>(work / kWorkPerTask); }

  /// Calls `body(begin, end)` on up to `tasks` ranges that cover [0, count). If any throw, the
  /// first range's exception is passed on once all are done.
  template <class Body>
  void forRanges(std::size_t count, std::size_t tasks, Body body) const {
    if (executor_ == nullptr || tasks < 2) return body(std::size_t{0}, count);
    std::mutex mutex;
    std::exception_ptr exception;
    std::size_t throwingRange = count;
    forEachRange(orDefault(*executor_), count, tasks,
                 [&](std::size_t begin, std::size_t end) noexcept {
                   try {
                     inStandardFloatMode([&] { body(begin, end); });
                   } catch (...) {
                     const std::scoped_lock lock(mutex);
                     if (begin > throwingRange) return;
                     exception = std::current_exception();
                     throwingRange = begin;
                   }
                 });
    if (exception) std::rethrow_exception(exception);
  }

  /// Calls `body(index)` for each index below `count`, which each take `work`. A thread gets one
  /// run of them, so that it meets the same data in its cache from one call to the next.
  template <class Body>
  void forEach(std::size_t count, double work, Body body) const {
    forRanges(count, threadsFor(static_cast<double>(count) * work),
              [&](std::size_t begin, std::size_t end) {
                for (std::size_t index = begin; index < end; ++index) body(index);
              });
  }

 private:
  const std::shared_ptr<Executor>* executor_ = nullptr;
};

/// What the items of a parallel loop produce, in their order however the loop was split.
template <class T>
class OrderedOutput {
 public:
  /// Calls `body(begin, end, output)` on runs that cover [0, count). Each item takes `work`.
  template <class Body>
  void produce(const Workers& workers, std::size_t count, double work, Body body) {
    used_ = (count + kRunLength - 1) / kRunLength;
    if (runs_.size() < used_) runs_.resize(used_);
    workers.forRanges(used_, Workers::tasksFor(static_cast<double>(count) * work),
                      [&](std::size_t first, std::size_t end) {
                        for (std::size_t run = first; run < end; ++run) {
                          runs_[run].items.clear();
                          body(run * kRunLength, std::min((run + 1) * kRunLength, count),
                               runs_[run].items);
                        }
                      });
  }

  template <class Visit>
  void forEach(Visit visit) const {
    for (std::size_t run = 0; run < used_; ++run) {
      for (const T& item : runs_[run].items) visit(item);
    }
  }

 private:
  static constexpr std::size_t kRunLength = 1024;

  struct alignas(64) Run {  // Threads must not share the cache line of a size.
    std::vector<T> items;   // Not from the world's memory, which need not be thread-safe.
  };

  std::vector<Run> runs_;
  std::size_t used_ = 0;
};

}  // namespace fieldstep::detail
