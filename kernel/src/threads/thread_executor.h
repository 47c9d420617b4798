#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "fieldstep/executor.h"

namespace fieldstep::detail {

/// A pool of plain threads, for where TBB cannot serve. ThreadSanitizer can see how it
/// synchronises.
class ThreadExecutor final : public Executor {
 public:
  /// The count includes the caller's thread.
  explicit ThreadExecutor(std::size_t threads);
  ~ThreadExecutor() override { stop(); }

  std::size_t threadCount() const override { return helpers_.size() + 1; }
  /// While the pool works for one caller, any other caller runs its tasks on its own thread.
  void run(std::size_t count, Task task, void* context) override;

 private:
  struct Job {
    std::size_t count = 0;
    Task task = nullptr;
    void* context = nullptr;
  };

  void help();
  void takeTasks(const Job& job);
  void stop();

  std::vector<std::thread> helpers_;
  std::atomic<bool> inUse_ = false;
  std::atomic<std::size_t> nextTask_ = 0;

  std::mutex mutex_;  // Guards all below.
  std::condition_variable posted_;
  std::condition_variable finished_;
  Job job_;  // Its task is null once it is too late for a helper to join.
  std::uint64_t jobsPosted_ = 0;
  std::size_t working_ = 0;
  bool stopping_ = false;
};

}  // namespace fieldstep::detail
