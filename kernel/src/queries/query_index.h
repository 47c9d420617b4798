#pragma once

// The trees that queries search. The first query that needs them updates them, and no result
// depends on their structure. Use them in the standard floating-point mode.

#include <array>

#include "kernel/src/queries/ball_index.h"
#include "kernel/src/queries/travel_index.h"
#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {

/// Several threads may use it at once. What it returns lasts until the world changes. The world
/// must have a ContactState.
class QueryIndex {
 public:
  static const QueryIndex& of(const WorldState& world);

  const ColliderIndex& staticColliders() const { return static_; }
  const ColliderIndex& movingColliders() const { return moving_; }
  /// It is for the caller to update, who must have the world to itself.
  TravelIndex& travels() const { return travels_; }

  /// Calls `visit(row)`, in no set order, for each of the world's balls that `wanted(bounds)`
  /// admits.
  template <class Wanted, class Visit>
  static void forEachBall(const WorldState& world, Wanted wanted, Visit visit) {
    if (world.bodies.ballCount() == 0) return;
    for (const auto [balls, usesTree] : prepareBalls(world))
      balls->forEach(world.bodies, usesTree, wanted, visit);
  }

 private:
  struct Balls {
    const BallIndex* index;
    bool usesTree;
  };

  static std::array<Balls, 2> prepareBalls(const WorldState& world);
  /// The caller holds the world's mutex.
  static QueryIndex& keptBy(const WorldState& world);

  ColliderIndex static_{ColliderIndex::Kind::Static};
  ColliderIndex moving_{ColliderIndex::Kind::Moving};
  mutable TravelIndex travels_;
  BallIndex awake_{BallIndex::Kind::Awake};
  BallIndex asleep_{BallIndex::Kind::Asleep};
};

}  // namespace fieldstep::detail
