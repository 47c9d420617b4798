#pragma once

#include "kernel/src/collision/neighbour_list.h"
#include "kernel/src/collision/path.h"
#include "kernel/src/contacts/clumps.h"

namespace fieldstep::detail {

/// Finds the pairs of solid balls that may touch in the next few substeps.
class BroadPhase {
 public:
  /// A ball is paired with no more than this many that are of its own size or larger. Only balls
  /// that overlap deeply have so many, and the limit keeps their cost linear.
  static constexpr std::size_t kMostPartners = 64;

  explicit BroadPhase(std::pmr::memory_resource& memory);

  /// Predicts the members' paths for up to `substeps`, or for fewer if most are fast.
  void predict(const BodyArena& bodies, const SolverBodies& solverBodies, double h, int substeps,
               const Workers& workers);
  /// With the skin. A sensor, a soft particle, a solid or a wild ball has no radius.
  std::span<const Path> paths() const { return paths_; }

  /// Comes after `predict`.
  void findPairs(const WorldData& world, const SolverBodies& solverBodies, const Workers& workers);
  /// Sorted.
  std::span<const MemberPair> pairs() const { return pairs_; }
  const Clumps& clumps() const { return clumps_; }

  /// Call it before each later substep. False if it is past the prediction, or a ball has strayed.
  bool holdsForNextSubstep(const SolverBodies& solverBodies, double h, const Workers& workers);

  /// A grid of `sphereOf(member)`, which lasts until the next `predict`. The pairs stay as they
  /// are.
  template <class SphereOf>
  const BallGrid& gridOf(const SolverBodies& solverBodies, const Workers& workers,
                         SphereOf sphereOf) {
    workers.forEach(solverBodies.size(), 4,
                    [&](std::size_t member) { bounds_[member] = sphereOf(member); });
    grid_.build(bounds_, solverBodies.space);
    return grid_;
  }

 private:
  void findKinds(const BodyArena& bodies, const SolverBodies& solverBodies);
  /// Returns whether there is any. Those then form a kind in the grid.
  bool findSwamped(const BodyArena& bodies, const SolverBodies& solverBodies,
                   const Workers& workers);
  /// Whether some ball is in so many of the pairs that a search might have left some out.
  bool isCrowded(std::size_t members);

  int horizon_ = 0;  // Substeps.
  int elapsed_ = 0;
  Vec3 sharedMove_;  // The crowd's, over the horizon.
  Column<Path> paths_;
  Column<BallGrid::Sphere> bounds_;  // Around the paths, as seen by one who moves with the crowd.
  Column<std::uint8_t> kinds_;
  NeighbourList neighbours_;
  BallGrid grid_;
  Clumps clumps_;
  OrderedOutput<MemberPair> found_;
  Column<std::uint32_t> counts_;  // Scratch, by member.
  Column<MemberPair> pairs_;
};

/// False if no two of the first `rows` balls can meet, which is quick to see.
bool mayMeetEachOther(const BodyArena& bodies, std::size_t rows);

}  // namespace fieldstep::detail
