#pragma once

#include "kernel/src/soft/soft_nodes.h"
#include "kernel/src/stages.h"

namespace fieldstep::detail {

/// Does all that acts within soft bodies in a substep. Small ones of one shape are solved side by
/// side, a body to a lane; a large one is split over lanes and threads by colours.
class LinkSolver {
 public:
  explicit LinkSolver(std::pmr::memory_resource& memory)
      : order_(memory), tethers_(memory), small_(memory), large_(memory) {}

  /// Comes after any change to the roster.
  void plan(const BodyArena& bodies, const SoftRoster& roster);

  /// Corrects positions, and velocities by the same over h. Returns whether all stayed finite.
  bool solve(BodyArena& bodies, const SoftRoster& roster, const Air& air, double h,
             const Workers& workers);

 private:
  /// Up to kSoftLanes bodies of one shape, in `order_`.
  struct Group {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  struct Scratch {
    Column<double> nodes{defaultArenaMemory()};  // The world's memory need not be thread-safe.
    Column<double> multipliers{defaultArenaMemory()};
    std::vector<ConstraintJob> jobs;
    std::vector<Stage> stages;
    std::vector<VectorAndNumber> loads;
  };

  struct Substep {
    BodyArena& bodies;
    const SoftRoster& roster;
    const Air& air;
    double h;
    std::atomic<bool> overflowed = false;
  };

  void solve(Substep& substep, Group group, Scratch& scratch, const Workers& workers) const;
  static void prepareStages(const SoftTopology& shape, std::size_t lanes, double h,
                            Scratch& scratch);

  TetherCache tetherCache_;
  Column<std::uint32_t> order_;              // The roster's bodies, by shape.
  Column<std::span<const Tether>> tethers_;  // By the roster's bodies.
  Column<Group> small_;
  Column<Group> large_;
  double smallWork_ = 0;
  PerRun<Scratch> smallScratch_{8};
  Scratch largeScratch_;
};

}  // namespace fieldstep::detail
