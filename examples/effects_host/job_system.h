#pragma once

#include <atomic>
#include <barrier>
#include <thread>
#include <vector>

#include <fieldstep/executor.h>

/// Stands for an engine's own worker threads. Given this, fieldstep starts none.
class JobSystem final : public fieldstep::Executor {
 public:
  explicit JobSystem(std::size_t threads) : gate_(static_cast<std::ptrdiff_t>(threads)) {
    while (workers_.size() + 1 < threads) {
      workers_.emplace_back([this] {
        for (gate_.arrive_and_wait(); task_ != nullptr; gate_.arrive_and_wait()) takeJobs();
      });
    }
  }

  ~JobSystem() override {
    task_ = nullptr;
    gate_.arrive_and_wait();
    for (std::thread& worker : workers_) worker.join();
  }

  std::size_t threadCount() const override { return workers_.size() + 1; }

  void run(std::size_t count, Task task, void* context) override {
    count_ = count;
    task_ = task;
    context_ = context;
    next_ = 0;
    gate_.arrive_and_wait();
    takeJobs();
  }

 private:
  /// Returns once all threads have run out of them.
  void takeJobs() {
    for (std::size_t job = next_++; job < count_; job = next_++) task_(context_, job);
    gate_.arrive_and_wait();
  }

  std::barrier<> gate_;
  std::vector<std::thread> workers_;
  std::atomic<std::size_t> next_ = 0;
  std::size_t count_ = 0;
  Task task_ = nullptr;
  void* context_ = nullptr;
};
