#pragma once

#include <memory>
#include <vector>

#include "fields/src/field_entries.h"

namespace fieldstep::detail {

/// Built-in fields whose totals a ForceFieldSystem has queued on every awake body. Where holding
/// those totals would go wrong, the coming step samples the fields themselves in each substep.
struct FieldLoans {
  /// A system that is updated again and again between two steps soon lends no more.
  static constexpr std::size_t kMost = 16;

  struct Loan {
    std::shared_ptr<const FieldList> fields;
    double time = 0;      ///< At which the system sampled them, by its own clock.
    double interval = 0;  ///< Seconds over which it took magnetic fields to act.
  };

  std::vector<Loan> inOrder;

  void reserveToCopy(const FieldLoans& other) { inOrder.reserve(other.inOrder.size()); }

  void write(ByteWriter& out) const;
  void read(ByteReader& in);
};

}  // namespace fieldstep::detail
