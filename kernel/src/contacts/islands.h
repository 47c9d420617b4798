#pragma once

#include "kernel/src/contacts/broad_phase.h"

namespace fieldstep::detail {

/// The sets of members that pairs join, numbered in the order of their first members.
class Islands {
 public:
  explicit Islands(std::pmr::memory_resource& memory) : islandOf_(memory) {}

  /// Soft bodies count as further members, which `parts` join to their particles.
  void find(std::size_t members, std::span<const MemberPair> pairs,
            std::span<const MemberPair> parts);

  std::size_t count() const { return count_; }
  std::uint32_t of(std::size_t member) const { return islandOf_[member]; }

  /// Gives `list` a fresh item for each island, and room for as many as there may be.
  template <class List>
  void reset(List& list) const {
    list.reserve(islandOf_.capacity());
    list.assign(count_, {});
  }

 private:
  Column<std::uint32_t> islandOf_;
  std::uint32_t count_ = 0;
};

}  // namespace fieldstep::detail
