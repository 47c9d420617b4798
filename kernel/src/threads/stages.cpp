#include "kernel/src/threads/stages.h"

#include <thread>

namespace fieldstep::detail {
namespace {

/// Less than this does not repay the cache misses of taking a block.
constexpr double kWorkPerBlock = 1500;
constexpr std::size_t kBlocksPerThread = 2;
constexpr std::size_t kMostThreads = 32;
constexpr int kSpinsBeforeYielding = 2000;

double workOf(const Stage& stage) {
  return static_cast<double>(stage.end - stage.begin) * stage.work;
}

/// Threads claim the blocks of a stage, and wait until all are done. A thread only waits for a
/// block that another is running, so an executor may start the threads in any order, or one by one.
class Team {
 public:
  Team(std::span<const Stage> stages, std::size_t threads) : stages_(stages), threads_(threads) {}

  void join(std::size_t thread) {
    std::size_t due = 0;
    for (std::size_t index = 0; index < stages_.size(); ++index) {
      const std::size_t blocks = blocksOf(stages_[index]);
      due += blocks;
      // Start with this thread's own share, whose data is likely to be in its cache.
      const std::size_t own = blocks * thread / threads_;
      std::size_t ran = 0;
      for (std::size_t i = 0; i < blocks && done_.load(std::memory_order_acquire) + ran < due;
           ++i) {
        ran += tryBlock(index, (own + i) % blocks, blocks) ? 1 : 0;
      }
      if (ran != 0) done_.fetch_add(ran, std::memory_order_release);
      for (int spins = 0; done_.load(std::memory_order_acquire) < due;) {
        if (spins == kSpinsBeforeYielding) {
          std::this_thread::yield();
        } else {
          ++spins;
        }
      }
    }
  }

 private:
  struct alignas(64) Claim {
    std::atomic<std::size_t> nextStage = 0;  // The first stage in which this block is free.
  };

  std::size_t blocksOf(const Stage& stage) const {
    return std::clamp(static_cast<std::size_t>(workOf(stage) / kWorkPerBlock), std::size_t{1},
                      threads_ * kBlocksPerThread);
  }

  bool tryBlock(std::size_t index, std::size_t block, std::size_t blocks) {
    std::atomic<std::size_t>& next = claims_[block].nextStage;
    std::size_t seen = next.load(std::memory_order_relaxed);
    if (seen > index || !next.compare_exchange_strong(seen, index + 1, std::memory_order_relaxed)) {
      return false;
    }
    const Stage& stage = stages_[index];
    const std::size_t count = stage.end - stage.begin;
    stage.run(stage.job, stage.begin + count * block / blocks,
              stage.begin + count * (block + 1) / blocks);
    return true;
  }

  Claim claims_[kMostThreads * kBlocksPerThread];
  alignas(64) std::atomic<std::size_t> done_ = 0;  // Blocks, of all stages so far.
  alignas(64) std::span<const Stage> stages_;
  std::size_t threads_;
};

}  // namespace

void runStages(const Workers& workers, std::span<const Stage> stages) {
  workers.abandon().throwIfSet();
  double sharedWork = 0;
  for (const Stage& stage : stages) {
    if (workOf(stage) >= 2 * kWorkPerBlock) sharedWork += workOf(stage);
  }
  const std::size_t threads = std::min(workers.threadsFor(sharedWork), kMostThreads);
  if (threads == 1) {
    for (const Stage& stage : stages) stage.run(stage.job, stage.begin, stage.end);
    return;
  }
  Team team(stages, threads);
  workers.forRanges(threads, threads, [&](std::size_t thread, std::size_t) { team.join(thread); });
}

}  // namespace fieldstep::detail
