#pragma once

#include "kernel/src/contacts/fixed_contacts.h"
#include "kernel/src/contacts/pair_contacts.h"

namespace fieldstep::detail {

/// Runs the kernels' passes for one substep, on the crowd's lines.
class ContactSolver {
 public:
  explicit ContactSolver(std::pmr::memory_resource& memory) : stages_(memory) {}

  void solve(Crowd& crowd, PairContacts& pairs, FixedContacts& fixed, double h,
             const WorldSettings& settings, const Workers& workers);

 private:
  Column<Stage> stages_;
};

}  // namespace fieldstep::detail
