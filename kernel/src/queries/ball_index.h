#pragma once

#include "kernel/src/collision/bounds_index.h"
#include "kernel/src/collision/swept_box.h"
#include "layouts/src/body_arena.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {

/// With a margin for rounding.
inline Bounds boundsOfBall(Vec3 center, double radius) {
  const double reach = radius + (sumOfMagnitudes(center) + radius) * 1e-12;
  return {center - Vec3{reach, reach, reach}, center + Vec3{reach, reach, reach}};
}

/// Finds the balls that are awake, or those that are asleep. Queries scan their rows until that has
/// cost about as much as bringing a tree up to date would.
class BallIndex {
 public:
  enum class Kind { Awake, Asleep };

  explicit BallIndex(Kind kind) : kind_(kind) {}

  /// Comes before each query, and returns whether that may use the tree. It changes the tree only
  /// if the world has changed, or if no query since then was allowed to use it.
  bool prepare(const BodyArena& bodies, std::uint64_t stepCount);

  /// Calls `visit(row)`, in no set order, for each ball whose bounds `wanted` admits.
  template <class Wanted, class Visit>
  void forEach(const BodyArena& bodies, bool usesTree, Wanted wanted, Visit visit) const {
    if (usesTree) {
      return tree_.forEach(wanted, [&](std::uint32_t slot) {
        if (isInUse(bodies, slot)) visit(bodies.rowOfSlot(slot));
      });
    }
    for (std::size_t row = firstRow(bodies), end = endRow(bodies); row < end; ++row) {
      if (wanted(boundsAt(bodies, row)) && isFiniteBall(bodies, row)) visit(row);
    }
  }

 private:
  static Bounds boundsAt(const BodyArena& bodies, std::size_t row) {
    return boundsOfBall(bodies.positions()[row], bodies.radii()[row]);
  }
  static bool isFiniteBall(const BodyArena& bodies, std::size_t row) {
    return bodies.isBall(row) && isFinite(bodies.positions()[row]);
  }
  /// The log leaves out the removal of an awake body, so the tree may hold free slots.
  static bool isInUse(const BodyArena& bodies, std::uint32_t slot) {
    return bodies.contains(bodies.handleOfSlot(slot));
  }
  std::size_t firstRow(const BodyArena& bodies) const {
    return kind_ == Kind::Awake ? 0 : bodies.awakeCount();
  }
  std::size_t endRow(const BodyArena& bodies) const {
    return kind_ == Kind::Awake ? bodies.awakeCount() : bodies.size();
  }

  /// Returns false if all may have moved.
  bool follow(const BodyArena& bodies, std::uint64_t stepCount);
  void insertIfOwn(const BodyArena& bodies, std::size_t row);

  Kind kind_;
  // As of the last query.
  ChangeLog::Mark mark_;
  std::uint64_t stepCount_ = 0;
  std::uint64_t restingRevision_ = 0;

  BoundsIndex tree_;       // By slot.
  bool isListed_ = false;  // Whether the tree has all of its balls, if only loosely.
  std::size_t scans_ = 0;
};

}  // namespace fieldstep::detail
