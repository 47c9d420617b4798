#pragma once

#include <utility>

#include "kernel/src/collision/collider_index.h"
#include "kernel/src/state/world_data.h"

namespace fieldstep::detail {

/// Finds the moving bodies by the space that they may take up in the coming step. Whatever changes
/// a body's travel must be in the arena's log. Use it in the standard floating-point mode.
class TravelIndex {
 public:
  /// Catches up with the world, as `movers` has. `reachOf(slot)` gives the bounds of that body's
  /// travel in a step of `dt`.
  template <class ReachOf>
  void update(const WorldData& world, const ColliderIndex& movers, double dt, ReachOf reachOf) {
    const auto refresh = [&](std::uint32_t slot) {
      if (!movers.hasSlot(slot)) return tree_.erase(slot);
      cover(slot, reachOf(slot), world.bodies.slotCount());
    };
    const ChangeLog::Mark mark = std::exchange(mark_, {});  // In case something throws.
    if (stepCount_ != world.stepCount || dt_ != dt ||
        !world.bodies.changes().forEachSince(mark, refresh)) {
      tree_.clear();
      movers.forEachSlot(refresh);
    }
    tree_.settle([&](std::uint32_t slot) { return bounds_[slot]; });
    mark_ = world.bodies.changes().mark();
    stepCount_ = world.stepCount;
    dt_ = dt;
  }

  /// Calls `visit(slot)`, in no set order, for all whose reach overlaps `bounds`, and for some
  /// more.
  template <class Visit>
  void forEachNear(const Bounds& bounds, Visit visit) const {
    tree_.forEach([&](const Bounds& other) { return overlap(bounds, other); }, visit);
  }

 private:
  /// As a share of a reach's width. With it, a character's walk seldom changes the tree.
  static constexpr double kSlack = 0.1;

  void cover(std::uint32_t slot, const Bounds& reach, std::size_t slotCount) {
    if (tree_.contains(slot)) {
      Bounds both = bounds_[slot];
      both.include(reach);
      if (both == bounds_[slot]) return;
      tree_.erase(slot);
    }
    if (slot >= bounds_.size()) bounds_.resize(slot + std::size_t{1});
    bounds_[slot] = widened(reach, (reach.max.x - reach.min.x) * kSlack);
    tree_.insert(slot, slotCount);
  }

  // What it was last brought up to.
  ChangeLog::Mark mark_;
  std::uint64_t stepCount_ = 0;
  double dt_ = 0;

  BoundsIndex tree_;
  std::vector<Bounds> bounds_;  // By slot.
};

}  // namespace fieldstep::detail
