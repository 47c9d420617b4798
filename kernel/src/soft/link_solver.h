#pragma once

#include "kernel/src/soft/group_solver.h"

namespace fieldstep::detail {

/// Solves the links of the soft bodies that are not isolated, across threads, in each substep.
class LinkSolver {
 public:
  explicit LinkSolver(std::pmr::memory_resource& memory) : groups_(memory), tethers_(memory) {}

  /// Call it after any change to the roster.
  void forgetPlan() { isPlanned_ = false; }

  /// As GroupSolver::solve.
  bool solve(BodyArena& bodies, const SoftRoster& roster, const Air& air, double h,
             const Workers& workers);

 private:
  void plan(const BodyArena& bodies, const SoftRoster& roster);

  bool isPlanned_ = false;
  SoftGroups groups_;
  TetherCache tetherCache_;
  Column<std::span<const Tether>> tethers_;  // By the roster's bodies.
  PerRun<GroupSolver> smallSolvers_{8};
  GroupSolver largeSolver_;
};

}  // namespace fieldstep::detail
