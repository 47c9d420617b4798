#pragma once

// The trees that queries search. The first query that needs them updates them, and no result
// depends on their structure. Use them in the standard floating-point mode.

#include <optional>
#include <utility>
#include <vector>

#include "kernel/src/collision/collider_tree.h"
#include "kernel/src/collision/swept_box.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {

struct WorldState;

/// With a margin for rounding.
inline Bounds boundsOfBall(Vec3 center, double radius) {
  const double reach = radius + (sumOfMagnitudes(center) + radius) * 1e-12;
  return {center - Vec3{reach, reach, reach}, center + Vec3{reach, reach, reach}};
}

/// A world's balls, found by their bounds.
class BallTree {
 public:
  void build(const BodyArena& bodies);

  /// Calls `visit(row)`, in no set order, for each ball whose bounds `wanted` admits.
  template <class Wanted, class Visit>
  void forEach(Wanted wanted, Visit visit) const {
    tree_.forEach(wanted, [&](std::uint32_t item) {
      if (wanted(items_[item].bounds)) visit(items_[item].rank);
    });
  }

 private:
  std::vector<BoundsTree::Item> items_;
  BoundsTree tree_;
};

/// Several threads may use it at once. What it returns lasts until the world changes.
class QueryIndex {
 public:
  /// The world must have a ContactState.
  static const QueryIndex& of(const WorldState& world);

  const ColliderTree& staticColliders() const { return static_; }
  /// The colliders of the bodies that are neither static nor balls.
  const ColliderTree& movingColliders() const { return moving_; }

  /// Calls `visit(row)`, in no set order, for each of the world's balls that `wanted(bounds)`
  /// admits.
  template <class Wanted, class Visit>
  static void forEachBall(const WorldState& world, const BodyArena& bodies, Wanted wanted,
                          Visit visit) {
    if (bodies.ballCount() == 0) return;
    if (const BallTree* tree = ballsOf(world)) return tree->forEach(wanted, visit);
    for (std::size_t row = 0; row < bodies.size(); ++row) {
      const Vec3 center = bodies.positions()[row];
      if (wanted(boundsOfBall(center, bodies.radii()[row])) && bodies.isBall(row) &&
          isFinite(center))
        visit(row);
    }
  }

 private:
  /// Returns null, meaning scan every ball, until the scans since the last change have cost about
  /// as much as building the tree.
  static const BallTree* ballsOf(const WorldState& world);
  /// The caller holds the world's mutex.
  static QueryIndex& updated(const WorldState& world);
  void placeStaticColliders(const WorldState& world);
  void placeMovingColliders(const WorldState& world);

  std::optional<std::uint64_t> placesRevision_;
  ColliderTree static_;
  std::vector<BodyHandle> movers_;

  std::optional<std::pair<std::uint64_t, std::uint64_t>> editsAndSteps_;
  ColliderTree moving_;
  BallTree balls_;
  int scans_ = 0;
  bool hasBallTree_ = false;
};

}  // namespace fieldstep::detail
