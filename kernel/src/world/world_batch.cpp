#include "fieldstep/world_batch.h"

#include <utility>

#include "kernel/src/state/failure.h"
#include "kernel/src/threads/parallel.h"
#include "kernel/src/world/advance.h"
#include "kernel/src/world/error_list.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/prefetch.h"
#include "layouts/src/support/scoped_flag.h"

namespace fieldstep {

using namespace detail;

namespace {

/// A small world steps in less time than it takes to follow its pointers through memory. So each
/// link of that chain is fetched one world before the next link needs it. The last link, the
/// bodies, is returned for the step to fetch as it goes.
UpcomingRows prefetchFollowing(std::span<const std::unique_ptr<World>> following) {
  const WorldState* next = following.empty() ? nullptr : WorldAccess::peek(*following[0]);
  if (next == nullptr) return {};
  const FieldProgram& program = next->plan.program();
  prefetchBytes(program.begin, (program.end - program.begin) * sizeof(FieldOp));
  prefetchBytes(program.passes, sizeof(FieldPass));
  if (following.size() > 2) prefetchBytes(following[2].get(), sizeof(World));
  const auto usedBytes =
      reinterpret_cast<const char*>(&next->motionAtStart) - reinterpret_cast<const char*>(next);
  if (following.size() > 1) prefetchBytes(WorldAccess::peek(*following[1]), usedBytes);
  return {next->bodies.positions().data(), next->bodies.velocities().data()};
}

}  // namespace

WorldBatch::WorldBatch() = default;
WorldBatch::WorldBatch(WorldBatch&& other) noexcept = default;
WorldBatch& WorldBatch::operator=(WorldBatch&& other) noexcept = default;
WorldBatch::~WorldBatch() = default;

void WorldBatch::requireIdle() const {
  if (advancing_)
    throw Error(ErrorCode::InvalidState, "a batch cannot change while it is stepping");
}

World& WorldBatch::add(World world) {
  requireIdle();
  WorldAccess::edit(world);
  deferred_.resize(worlds_.size() + 1);
  return *worlds_.emplace_back(std::make_unique<World>(std::move(world)));
}

World& WorldBatch::operator[](std::size_t index) {
  checkIndex("index", index, size());
  return *worlds_[index];
}

const World& WorldBatch::operator[](std::size_t index) const {
  checkIndex("index", index, size());
  return *worlds_[index];
}

void WorldBatch::setExecutor(std::shared_ptr<Executor> executor) {
  requireIdle();
  if (!executor) throw ParameterError("executor", "is a null pointer");
  executor_ = std::move(executor);
}

std::vector<WorldError> WorldBatch::advance(std::uint64_t steps) {
  return advanceAll(steps, nullptr);
}

std::vector<WorldError> WorldBatch::advanceUntil(std::uint64_t steps,
                                                 const std::atomic<bool>& stop) {
  return advanceAll(steps, &stop);
}

std::vector<WorldError> WorldBatch::advanceAll(std::uint64_t steps, const std::atomic<bool>* stop) {
  requireIdle();
  const ScopedFlag advancing(advancing_);
  Executor& executor = orDefault(executor_);
  // A world with work for every thread is split, which balances better than whole worlds do. That
  // is done afterwards, from this thread, so that tasks never nest.
  const std::size_t enoughTasks = executor.threadCount() * kTasksPerThread;

  ErrorList errors;
  const auto advanceOne = [&](std::size_t index, const std::shared_ptr<Executor>& threads) {
    if (stop == nullptr) return advanceWorld(*worlds_[index], steps, &threads);
    advanceWorldUntil(*worlds_[index], steps, *stop, &threads);
  };
  static const std::shared_ptr<Executor> kOneThread = makeExecutor(1);
  const auto advanceRange = [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      const UpcomingRows upcoming =
          prefetchFollowing(std::span(worlds_).subspan(index + 1, end - index - 1));
      deferred_[index] = 0;
      if (AbandonFlag{stop}.isSet()) continue;
      errors.guardInMode(index, [&] {
        WorldState& world = WorldAccess::edit(*worlds_[index]);
        checkReadyFor(world, steps);
        WorldStep call(world, steps);
        if (call.needsCallingThread() || call.usefulTasks() >= enoughTasks) {
          deferred_[index] = 1;
        } else if (stop != nullptr && !strideOf(world).covers(steps)) {
          advanceOne(index, kOneThread);
        } else {
          call.run({}, upcoming);
          throwIfFailed(world);
        }
      });
    }
  };
  forEachRange(executor, size(), size(), [&](std::size_t begin, std::size_t end) noexcept {
    inStandardFloatMode([&] { advanceRange(begin, end); });
  });
  for (std::size_t index = 0; index < size(); ++index) {
    if (deferred_[index] == 0) continue;
    errors.guard(index, [&] { advanceOne(index, executor_); });
  }
  return errors.takeInOrder();
}

}  // namespace fieldstep
