#pragma once

#include "kernel/src/contacts/fixed_contacts.h"
#include "kernel/src/contacts/further_constraints.h"

namespace fieldstep::detail {

/// The forces that stopped a blow, or that a lid pressed in, would throw an island apart if the
/// next substep started from them. Those under a very heavy ball would take thousands of iterations
/// to build up. This scales each island's forces to what leaves it the least kinetic energy, but
/// not down below what its load needs.
class WarmStartLimit {
 public:
  explicit WarmStartLimit(std::pmr::memory_resource& memory)
      : before_(memory), terms_(memory), sums_(memory), shares_(memory) {}

  /// The stages that come just before the warm start and just after it.
  std::pair<Stage, Stage> stagesAround(const SolverBodies& solverBodies);
  /// Comes after those.
  void apply(SolverBodies& solverBodies, const Islands& islands, ContactBatches& pairs,
             FixedContacts& fixed, FurtherConstraints& further, const Workers& workers);

 private:
  /// With a share s of the forces, the kinetic energy falls by s * relief - s^2 * cost / 2.
  struct Terms {
    double relief = 0;
    double cost = 0;
    double load = 0;    // The cost of forces that would just balance the fields and gravity.
    double motion = 0;  // Twice the kinetic energy before the warm start.
  };

  struct Sums : Terms {
    double share = 1;
    bool isDriven = false;  // It touches a moving collider.
    bool isExempt = false;  // It has joints, whose forces last.
  };

  void remember(std::size_t begin, std::size_t end);
  void findTerms(std::size_t begin, std::size_t end);
  /// Returns whether any share is not 1.
  bool findShares(const SolverBodies& solverBodies, const Islands& islands,
                  const FixedContacts& fixed, FurtherConstraints& further);

  const SolverBodies* solverBodies_ = nullptr;
  Column<Motion> before_;  // For each engaged member, as is the next.
  Column<Terms> terms_;
  Column<Sums> sums_;      // By island.
  Column<double> shares_;  // By member.
};

}  // namespace fieldstep::detail
