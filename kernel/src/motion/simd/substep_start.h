#pragma once

#include "kernel/src/motion/simd/integrator.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// A tile as a substep began. Sparks fly from there, and a body waits there until it is born.
class SubstepStart {
 public:
  /// Returns whether the tile has a body that is born in this step.
  bool begin(const StepJob& job, const StepTile& tile) {
    const auto [first, end] = job.newborn;
    hasNewborn_ = first < end && first < tile.firstRow + tile.rows && tile.firstRow < end;
    h_ = job.h;
    if (!hasNewborn_) return false;
    auto* delays = reinterpret_cast<double*>(delay_);
    for (std::size_t at = 0; at < tile.vectors * kLanes; ++at) {
      const std::size_t row = tile.firstRow + (at < tile.rows ? at : tile.rows - 1);
      delays[at] = row >= first && row < end ? job.delays[row - first] * job.settings.substeps : 0;
    }
    return true;
  }

  /// With `isHalfway`, leapfrog's first half drift has been taken.
  void keep(const StepTile& tile, int substep, bool isHalfway) {
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      assign(position[i], tile.position[i]);
      assign(velocity[i], tile.velocity[i]);
    }
    for (std::size_t i = 0; hasNewborn_ && i < tile.vectors; ++i)
      lived_[i] = atLeast(atMost(Real(substep + 1.0) - delay_[i], Real(1.0)), Real(0.0));
    for (std::size_t i = 0; isHalfway && i < tile.vectors; ++i) {
      Real3 before = position[i] - velocity[i] * Real(h_ * 0.5);
      assign(position[i],
             hasNewborn_ ? choose(lived_[i] > Real(0.0), before, position[i]) : before);
    }
  }

  /// Leaves each body only the share of the substep that it has lived, or with `isHalfway` all or
  /// none. A straight line keeps the distance that stiff drag allows, and a parabola would not.
  void holdNewborn(StepTile& tile, bool isHalfway) const {
    for (std::size_t i = 0; hasNewborn_ && i < tile.vectors; ++i) {
      const Mask waits = lived_[i] == Real(0.0);
      const Mask isWhole = isHalfway ? opposite(waits) : lived_[i] == Real(1.0);
      const auto hold = [&](Real3 & now, const Real3& before) __attribute__((always_inline)) {
        assign(now,
               choose(isWhole, now, choose(waits, before, before + (now - before) * lived_[i])));
      };
      hold(tile.position[i], position[i]);
      hold(tile.velocity[i], velocity[i]);
    }
  }

  /// For which the bodies of vector `i` have moved.
  FIELDSTEP_INLINE Real seconds(std::size_t i) const {
    return hasNewborn_ ? lived_[i] * Real(h_) : Real(h_);
  }

  Real3 position[kTileVectors];
  Real3 velocity[kTileVectors];

 private:
  Real delay_[kTileVectors];  // In substeps.
  Real lived_[kTileVectors];
  double h_;
  bool hasNewborn_;
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
