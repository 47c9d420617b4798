#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <span>
#include <vector>

#include "kernel/src/threads/abandon.h"
#include "kernel/src/threads/parallel.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::detail {

/// The threads that one step may use. Its tasks run in the standard floating-point mode.
class Workers {
 public:
  /// Keeps all work on the calling thread.
  Workers() = default;
  /// Null stands for the default executor.
  explicit Workers(const std::shared_ptr<Executor>& executor, AbandonFlag abandon = {})
      : executor_(&executor), abandon_(abandon) {}

  /// A single-threaded copy with the same abandon flag, for work nested inside a task.
  Workers alone() const {
    Workers one = *this;
    one.executor_ = nullptr;
    return one;
  }

  AbandonFlag abandon() const { return abandon_; }

  /// How many threads can share that much work, in the units of kWorkPerTask.
  std::size_t threadsFor(double work) const {
    if (executor_ == nullptr || work < 2 * kWorkPerShare) return 1;
    return std::min(orDefault(*executor_).threadCount(),
                    static_cast<std::size_t>(work / kWorkPerShare));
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

  /// Calls `body(begin, end)` on ranges of items that each take `work`. A thread gets one range, so
  /// that it meets the same data in its cache from one call to the next.
  template <class Body>
  void forShares(std::size_t count, double work, Body body) const {
    forRanges(count, threadsFor(static_cast<double>(count) * work), body);
  }

  /// Like forShares, but calls `body(index)` for each item.
  template <class Body>
  void forEach(std::size_t count, double work, Body body) const {
    forShares(count, work, [&](std::size_t begin, std::size_t end) {
      Body own = body;  // No store can alias a copy.
      for (std::size_t index = begin; index < end; ++index) own(index);
    });
  }

 private:
  /// Less than kWorkPerTask: a step's loops come so close together that threads need no waking.
  static constexpr double kWorkPerShare = kWorkPerTask / 4;

  const std::shared_ptr<Executor>* executor_ = nullptr;
  AbandonFlag abandon_;
};

/// One T for each fixed-length run of a parallel loop's items, kept from call to call. A T must not
/// allocate from the world's memory resource, which need not be thread-safe.
template <class T>
class PerRun {
 public:
  struct alignas(64) Run {  // Threads must not share a cache line.
    T value;
  };

  explicit PerRun(std::size_t runLength) : runLength_(runLength) {}

  /// Calls `body(begin, end, T&)` on runs that cover [0, count), which take `work` in all.
  template <class Body>
  void run(const Workers& workers, std::size_t count, double work, Body body) {
    used_ = (count + runLength_ - 1) / runLength_;
    if (runs_.size() < used_) runs_.resize(used_);
    workers.forRanges(used_, Workers::tasksFor(work), [&](std::size_t first, std::size_t end) {
      for (std::size_t run = first; run < end; ++run) {
        workers.abandon().throwIfSet();
        body(run * runLength_, std::min((run + 1) * runLength_, count), runs_[run].value);
      }
    });
  }

  /// The runs of the last call, in order.
  std::span<const Run> runs() const { return {runs_.data(), used_}; }

 private:
  std::size_t runLength_;
  std::vector<Run> runs_;
  std::size_t used_ = 0;
};

/// What the items of a parallel loop produce, in their order however the loop was split.
template <class T>
class OrderedOutput {
 public:
  /// Calls `body(begin, end, output)` on runs that cover [0, count). Each item takes `work`.
  template <class Body>
  void produce(const Workers& workers, std::size_t count, double work, Body body) {
    lists_.run(workers, count, static_cast<double>(count) * work,
               [&](std::size_t begin, std::size_t end, std::vector<T>& items) {
                 items.clear();
                 body(begin, end, items);
               });
  }

  template <class Visit>
  void forEach(Visit visit) const {
    for (const auto& run : lists_.runs()) {
      for (const T& item : run.value) visit(item);
    }
  }

 private:
  PerRun<std::vector<T>> lists_{1024};
};

}  // namespace fieldstep::detail
