#include "kernel/src/queries/ball_index.h"

#include <utility>

namespace fieldstep::detail {
namespace {

/// A tree takes as long to build as this many scans of its balls.
constexpr std::size_t kScansPerTree = 32;
/// A ball that joins a tree costs at least as much as this many that were there from the start.
constexpr std::size_t kBuildsPerChange = 4;

}  // namespace

bool BallIndex::prepare(const BodyArena& bodies, std::uint64_t stepCount) {
  if (!follow(bodies, stepCount)) {
    isListed_ = false;
    scans_ = 0;
  }
  mark_ = bodies.changes().mark();
  stepCount_ = stepCount;
  restingRevision_ = bodies.restingRevision();

  const std::size_t rows = endRow(bodies) - firstRow(bodies);
  const std::size_t work = isListed_ ? std::min(rows, kBuildsPerChange * tree_.looseCount()) : rows;
  if (++scans_ * rows < kScansPerTree * work) return false;

  scans_ = 0;
  if (!std::exchange(isListed_, false)) {  // In case memory runs out.
    tree_.clear();
    for (std::size_t row = firstRow(bodies); row < endRow(bodies); ++row) insertIfOwn(bodies, row);
  }
  tree_.settle([&](std::uint32_t slot) {
    return isInUse(bodies, slot) ? boundsAt(bodies, bodies.rowOfSlot(slot)) : Bounds{};
  });
  return isListed_ = true;
}

bool BallIndex::follow(const BodyArena& bodies, std::uint64_t stepCount) {
  if (kind_ == Kind::Awake && stepCount_ != stepCount) return false;
  if (kind_ == Kind::Asleep && mark_ && restingRevision_ == bodies.restingRevision()) return true;
  const ChangeLog::Mark mark = std::exchange(mark_, {});  // In case memory runs out.
  return bodies.changes().forEachSince(mark, [&](std::uint32_t slot) {
    if (!isListed_) return;
    tree_.erase(slot);
    if (isInUse(bodies, slot)) insertIfOwn(bodies, bodies.rowOfSlot(slot));
  });
}

void BallIndex::insertIfOwn(const BodyArena& bodies, std::size_t row) {
  if (row >= firstRow(bodies) && row < endRow(bodies) && isFiniteBall(bodies, row))
    tree_.insert(bodies.handleAt(row).index, bodies.slotCount());
}

}  // namespace fieldstep::detail
