#pragma once

#include "kernel/src/joints/joint_batches.h"
#include "kernel/src/solids/island_newton.h"
#include "kernel/src/solids/manifold_batches.h"

namespace fieldstep::detail {

/// A few iterations pass a load on by only a few bodies, and from a light body to a heavy one
/// hardly at all. This finds the islands where that would show, and solves them directly if they
/// are thinly linked, as towers, chains and machines are.
class StrainedIslands {
 public:
  StrainedIslands(const SolverBodies& solverBodies, JointBatches& joints, ManifoldBatches& pairs,
                  ManifoldBatches& surfaces, std::pmr::memory_resource& memory);

  /// Call it whenever the islands have been found.
  void forget() { isListed_ = false; }
  /// Comes after the last iteration.
  void solve(const SolidLines& lines, const Islands& islands, const Workers& workers);
  /// In the last call.
  bool hasSolvedAny() const { return !strained_.empty(); }

 private:
  /// A joint, or a manifold of those batches.
  struct Item {
    ManifoldBatches* manifolds = nullptr;
    std::uint32_t index = 0;
  };

  struct Island {
    std::uint32_t members = 0;
    std::uint32_t links = 0;
    std::uint32_t looseLinks = 0;  // Contacts at a point or along a curve.
    std::uint32_t firstItem = 0;
    std::uint32_t itemCount = 0;
    bool isStrained = false;
    bool isDense = false;
  };

  const Colouring::Seat& seatOf(const Item& item) const;
  template <class Visit>
  void forEachItem(Visit visit) const;
  void list(const Islands& islands);
  void solve(const SolidLines& lines, Island& island, IslandNewton& newton);

  const SolverBodies& solverBodies_;
  JointBatches& joints_;
  ManifoldBatches& pairs_;
  ManifoldBatches& surfaces_;
  bool isListed_ = false;
  Column<Island> islands_;
  Column<Item> items_;  // By island.
  Column<std::uint32_t> strained_;
  Column<std::uint32_t> placeOf_;  // By member: in its island's solver.
  PerRun<IslandNewton> newtons_{1};
};

}  // namespace fieldstep::detail
