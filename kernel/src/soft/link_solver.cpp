#include "kernel/src/soft/link_solver.h"

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

void LinkSolver::plan(const BodyArena& bodies, const SoftRoster& roster) {
  resizeAmply(tethers_, roster.bodies.size());
  for (std::size_t index = 0; index < tethers_.size(); ++index) {
    tethers_[index] = tetherCache_.of(bodies, roster.bodies[index]);
  }
  groups_.form(roster, false);
  isPlanned_ = true;
}

bool LinkSolver::solve(BodyArena& bodies, const SoftRoster& roster, const Air& air, double h,
                       const Workers& workers) {
  if (!isPlanned_) plan(bodies, roster);
  const GroupSolver::Substep substep{bodies, roster, h, &air, tethers_};
  std::atomic<bool> areFinite = true;
  const auto solveAll = [&](std::span<const SoftGroup> groups, GroupSolver& solver,
                            const Workers& own) {
    solver.begin();
    for (const SoftGroup group : groups) {
      if (!solver.solve(substep, group, own)) areFinite = false;
    }
  };
  smallSolvers_.run(workers, groups_.small.size(), groups_.smallWork,
                    [&](std::size_t begin, std::size_t end, GroupSolver& solver) {
                      solveAll(std::span(groups_.small).subspan(begin, end - begin), solver,
                               workers.alone());
                    });
  solveAll(groups_.large, largeSolver_, workers);
  return areFinite;
}

}  // namespace fieldstep::detail
