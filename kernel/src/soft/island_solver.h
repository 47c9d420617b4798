#pragma once

#include "kernel/src/motion/step_job.h"
#include "kernel/src/soft/collider_search.h"
#include "kernel/src/soft/soft_islands.h"
#include "kernel/src/soft/soft_loads.h"

namespace fieldstep::detail {

/// What the soft bodies of a world share in one substep.
struct SoftSubstep {
  BodyArena& bodies;
  const Obstacles& obstacles;
  const Air& air;
  const WorldSettings& settings;  ///< With this step's own substeps.
  CycleLimits limits;
  bool collidersMove = false;
  int index = 0;

  double h() const { return settings.dt / settings.substeps; }
  /// How many cycles in this substep are no longer than that many in the longest.
  int cyclesFor(int inLongest) const;
};

/// Comes before the fused step. It notes where the body begins, and leaves its particles where
/// their fields should be sampled.
void noteStart(const SoftSubstep& substep, AwakeBody& body);

/// Takes islands through the cycles of a substep, and again with more if those were too few. It
/// does not allocate from the world's memory resource.
class IslandSolver {
 public:
  /// Comes after the fused step, of which it keeps only the change in velocity.
  void solve(const SoftSubstep& substep, IslandGroup group, const Workers& workers,
             Overflow& earliest);

 private:
  /// An island that has not yet been through the substep well enough.
  struct Task {
    const SoftIsland* island = nullptr;
    int cycles = 0;       // In this substep.
    int leastCycles = 1;  // For the sake of its contacts.
    int retries = 0;
    bool relaxes = false;
    double lastSinking = kInfinity;
  };

  struct Pack {
    NodePack nodes;
    std::span<AwakeBody* const> bodies;
    bool sumsForces = false;
    bool dampsFlexing = false;
    ColliderSearch search;
    std::vector<VectorAndNumber> scratch;
  };

  class Attempt;

  std::vector<Task> tasks_;
  std::vector<AwakeBody*> bodies_;
  std::vector<Pack> packs_;  // It never shrinks, so that packs keep their memory.
  std::vector<std::pair<SoftPair*, double>> stale_;
};

}  // namespace fieldstep::detail
