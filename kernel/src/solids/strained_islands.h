#pragma once

#include "kernel/src/joints/joint_batches.h"
#include "kernel/src/solids/island_newton.h"
#include "kernel/src/solids/manifold_batches.h"

namespace fieldstep::detail {

/// A few iterations pass a load on by only a few bodies, and from a light body to a heavy one
/// hardly at all. This finds the islands where that would show, and solves them directly if they
/// are thinly linked, as towers, chains and machines are. In a heap, it solves only the assemblies
/// whose joints would fail: the sets that joints alone link, each with what it touches that is
/// fixed.
class StrainedIslands {
 public:
  StrainedIslands(const SolverBodies& solverBodies, JointBatches& joints, ManifoldBatches& pairs,
                  ManifoldBatches& surfaces, std::pmr::memory_resource& memory);

  /// Call it whenever the islands have been found.
  void forget() { whole_.isListed = assemblies_.isListed = false; }
  /// Comes after the last iteration.
  void solve(const SolidLines& lines, const Islands& islands, const Workers& workers);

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
    bool isHeap = false;  // It is solved only while a joint is taut.
    bool isNoted = false;
    bool isDense = false;  // It is never solved.
  };

  struct Partition {
    Partition(bool withPairs, std::pmr::memory_resource& memory)
        : hasPairs(withPairs), islands(memory), items(memory) {}

    bool hasPairs;
    bool isListed = false;
    Column<Island> islands;
    Column<Item> items;  // By island.
  };

  const Colouring::Seat& seatOf(const Item& item) const;
  template <class Visit>
  void forEachItem(const Partition& partition, Visit visit) const;
  void list(const Islands& islands, Partition& partition);
  void findAssemblies();
  void note(Partition& partition, std::uint32_t island);
  void solveNoted(const SolidLines& lines, Partition& partition, const Workers& workers);
  void solve(const SolidLines& lines, Island& island, std::span<const Item> items,
             IslandNewton& newton);

  const SolverBodies& solverBodies_;
  JointBatches& joints_;
  ManifoldBatches& pairs_;
  ManifoldBatches& surfaces_;
  Partition whole_;
  Partition assemblies_;
  Islands assemblyOf_;
  Column<MemberPair> jointLinks_;
  Column<std::uint32_t> noted_;
  Column<std::uint32_t> placeOf_;  // By member: in its island's solver.
  PerRun<IslandNewton> newtons_{1};
};

}  // namespace fieldstep::detail
