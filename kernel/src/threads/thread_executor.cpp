#include "kernel/src/threads/thread_executor.h"

namespace fieldstep::detail {

ThreadExecutor::ThreadExecutor(std::size_t threads) {
  try {
    while (threadCount() < threads) helpers_.emplace_back([this] { help(); });
  } catch (...) {
    stop();
    throw;
  }
}

void ThreadExecutor::run(std::size_t count, Task task, void* context) {
  if (inUse_.exchange(true)) {
    for (std::size_t index = 0; index < count; ++index) task(context, index);
    return;
  }
  const Job job{count, task, context};
  std::unique_lock lock(mutex_);
  job_ = job;
  nextTask_ = 0;
  ++jobsPosted_;
  lock.unlock();
  posted_.notify_all();

  takeTasks(job);
  lock.lock();
  job_ = {};
  finished_.wait(lock, [&] { return working_ == 0; });
  inUse_ = false;
}

void ThreadExecutor::help() {
  std::unique_lock lock(mutex_);
  for (std::uint64_t seen = 0;;) {
    posted_.wait(lock, [&] { return stopping_ || (job_.task != nullptr && jobsPosted_ != seen); });
    if (stopping_) return;
    seen = jobsPosted_;
    const Job job = job_;
    ++working_;
    lock.unlock();
    takeTasks(job);
    lock.lock();
    if (--working_ == 0) finished_.notify_one();
  }
}

void ThreadExecutor::takeTasks(const Job& job) {
  for (std::size_t index = nextTask_++; index < job.count; index = nextTask_++) {
    job.task(job.context, index);
  }
}

void ThreadExecutor::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  posted_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

}  // namespace fieldstep::detail
