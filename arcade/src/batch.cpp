#include "fieldstep/arcade/batch.h"

#include "arcade/src/state.h"
#include "kernel/src/threads/parallel.h"
#include "kernel/src/world/error_list.h"
#include "layouts/src/checks.h"
#include "layouts/src/support/prefetch.h"
#include "layouts/src/support/scoped_flag.h"

namespace fieldstep::arcade {

using namespace detail;

namespace {

/// A small world steps in about the time that its memory takes to arrive. So its state is fetched
/// two worlds ahead, and its first seats one ahead.
void prefetchAfter(const std::deque<World>& worlds, std::size_t index, std::size_t end) {
  constexpr std::size_t kMostBlocks = 8;
  if (index + 2 < end) prefetchBytes(ArcadeAccess::peek(worlds[index + 2]), sizeof(ArcadeState));
  const ArcadeState* next = index + 1 < end ? ArcadeAccess::peek(worlds[index + 1]) : nullptr;
  if (next == nullptr) return;
  const std::span<const SeatBlock> blocks = next->data.roster.blocks();
  prefetchBytes(blocks.data(), std::min(blocks.size(), kMostBlocks) * sizeof(SeatBlock));
  prefetchBytes(next->data.forces.data(), next->data.forces.size() * sizeof(ForceSlot));
}

}  // namespace

Batch::Batch(std::size_t count, const World& prototype) : worlds_(count, prototype) {}

void Batch::requireIdle() const {
  if (busy_) throw Error(ErrorCode::InvalidState, "a batch cannot change while it is stepping");
}

World& Batch::add(World world) {
  requireIdle();
  ArcadeAccess::read(world).requireIdle();
  return worlds_.emplace_back(std::move(world));
}

World& Batch::operator[](std::size_t index) {
  checkIndex("index", index, size());
  return worlds_[index];
}

const World& Batch::operator[](std::size_t index) const {
  checkIndex("index", index, size());
  return worlds_[index];
}

void Batch::setExecutor(std::shared_ptr<Executor> executor) {
  requireIdle();
  if (!executor) throw ParameterError("executor", "is a null pointer");
  executor_ = std::move(executor);
}

std::vector<WorldError> Batch::step() {
  return forEach([](World& world, std::size_t /*index*/) { world.step(); });
}

std::vector<WorldError> Batch::forEach(
    const std::function<void(World& world, std::size_t index)>& action) {
  requireIdle();
  if (!action) throw ParameterError("action", "is empty");
  const ScopedFlag busy(busy_);
  ErrorList errors;
  forEachRange(orDefault(executor_), size(), size(),
               [&](std::size_t begin, std::size_t end) noexcept {
                 for (std::size_t index = begin; index < end; ++index) {
                   prefetchAfter(worlds_, index, end);
                   errors.guard(index, [&] { action(worlds_[index], index); });
                 }
               });
  return errors.takeInOrder();
}

}  // namespace fieldstep::arcade
