#pragma once

#include <optional>
#include <vector>

#include "kernel/src/motion/step_job.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

struct WorldData;

/// Which balls are sparks: particles whose groups and mask let them meet no solid and no ball, not
/// even their like. The fused step bounces those, and the solver takes the others.
class SparkKinds {
 public:
  /// Comes first in each step. Any ball that is born in it is a spark until it ends.
  void update(const WorldData& world, RowRange newborn);

  bool hasSparks() const { return hasSparks_ || newborn_.begin != newborn_.end; }
  /// False if all balls are sparks.
  bool hasOthers() const { return hasOthers_; }
  /// Of a ball.
  bool isSpark(const BodyArena& bodies, std::size_t row) const {
    return (row >= newborn_.begin && row < newborn_.end) ||
           (hasSparks_ && kinds_[bodies.ballTraits().kindOfRow[row]].isSpark &&
            !bodies.isSoft(row));
  }
  /// As the arena numbers them.
  std::span<const SparkKind> all() const { return kinds_; }

 private:
  void classify(const WorldData& world);

  std::optional<std::uint64_t> revision_;
  std::vector<SparkKind> kinds_;
  RowRange newborn_;
  bool hasSparks_ = false;
  bool hasOthers_ = false;
};

}  // namespace fieldstep::detail
