#pragma once

#include "kernel/src/contacts/fixed_contacts.h"
#include "kernel/src/contacts/islands.h"

namespace fieldstep::detail {

/// The forces that stopped a blow, or that a lid pressed in, would throw an island apart if the
/// next substep started from them. This scales each island's down to what leaves it the least
/// kinetic energy, but not below what its load needs.
class WarmStartLimit {
 public:
  explicit WarmStartLimit(std::pmr::memory_resource& memory) : before_(memory), sums_(memory) {}

  /// Comes just before the warm start.
  void remember(const Crowd& crowd, const Workers& workers);
  /// Comes just after it.
  void apply(Crowd& crowd, const Islands& islands, ContactBatches& pairs, FixedContacts& fixed,
             const Workers& workers);

 private:
  /// With a share s of the forces, the kinetic energy falls by s * relief - s^2 * cost / 2.
  struct Sums {
    double relief = 0;
    double cost = 0;
    double load = 0;  // The cost of forces that would just balance the fields and gravity.
    double share = 1;
  };

  /// Returns whether any share is not 1.
  bool findShares(const Crowd& crowd, const Islands& islands, const FixedContacts& fixed);

  Column<Motion> before_;
  Column<Sums> sums_;  // By island.
};

}  // namespace fieldstep::detail
