#pragma once

#include "kernel/src/contacts/pair_contacts.h"
#include "kernel/src/contacts/warm_start_limit.h"

namespace fieldstep::detail {

/// Runs the kernels' passes for one substep, on the solver bodies.
class ContactSolver {
 public:
  explicit ContactSolver(std::pmr::memory_resource& memory)
      : stages_(memory), warmStartLimit_(memory) {}

  /// A step `isStrained` if its contacts have asked for more substeps.
  void solve(SolverBodies& solverBodies, const Islands& islands, PairContacts& pairs,
             FixedContacts& fixed, FurtherConstraints& further, double h,
             const WorldSettings& settings, bool isStrained, const Workers& workers);

 private:
  Column<Stage> stages_;
  WarmStartLimit warmStartLimit_;
};

}  // namespace fieldstep::detail
