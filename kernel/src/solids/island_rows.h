#pragma once

#include <span>
#include <vector>

#include "kernel/src/contacts/constraint_row.h"
#include "kernel/src/contacts/contact_batches.h"
#include "kernel/src/joints/joint_job.h"

namespace fieldstep::detail {

/// The manifolds and joints of one island, as a direct solver takes them.
struct IslandRows {
  static constexpr std::uint32_t kFixed = 0xFFFFFFFF;

  /// A joint's rows, or a manifold's with the three of friction last.
  struct Constraint {
    std::uint32_t lineA = 0;
    std::uint32_t lineB = 0;
    std::uint32_t a = kFixed;  ///< In `lines`.
    std::uint32_t b = kFixed;
    std::uint32_t firstRow = 0;
    std::uint32_t endRow = 0;
    const Grip* grip = nullptr;  ///< Null for a joint.
    JointSpan span;              ///< Zero for a manifold.
  };

  std::span<const ConstraintRow> rowsOf(const Constraint& one) const {
    return {rows.data() + one.firstRow, rows.data() + one.endRow};
  }

  std::vector<std::uint32_t> lines;  ///< Of the bodies.
  std::vector<Constraint> constraints;
  std::vector<ConstraintRow> rows;
};

}  // namespace fieldstep::detail
