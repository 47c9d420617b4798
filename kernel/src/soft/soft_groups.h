#pragma once

#include "kernel/src/soft/soft_roster.h"

namespace fieldstep::detail {

/// Up to kSoftLanes bodies of one shape, by their indices in the roster.
using SoftGroup = std::span<const std::uint32_t>;

/// Sorts bodies into groups that are solved together, a body per lane. Grouping changes no result.
class SoftGroups {
 public:
  /// A body with this many particles has enough work in each colour for several threads.
  static constexpr std::size_t kFewestToSplit = 4096;

  explicit SoftGroups(std::pmr::memory_resource& memory)
      : small(memory), large(memory), order_(memory) {}

  /// Groups either the isolated bodies or the others.
  void form(const SoftRoster& roster, bool isolated);

  Column<SoftGroup> small;
  Column<SoftGroup> large;  ///< Of one body each.
  double smallWork = 0;     ///< In a substep.

 private:
  Column<std::uint32_t> order_;  // By shape.
};

}  // namespace fieldstep::detail
