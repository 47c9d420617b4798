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

  /// Calls `visit(island)` at least once for each island of those members.
  template <class Visit>
  void forEachOf(std::span<const std::uint32_t> members, Visit visit) const {
    std::uint32_t last = count_;
    for (const std::uint32_t member : members) {
      if (std::exchange(last, of(member)) != of(member)) visit(last);
    }
  }

  /// Gives `list` an item for each island, which is fresh if it has one of those members.
  template <class List>
  void reset(List& list, std::span<const std::uint32_t> members) const {
    list.reserve(islandOf_.capacity());
    list.resize(std::max<std::size_t>(list.size(), count_));
    forEachOf(members, [&](std::uint32_t island) { list[island] = {}; });
  }

 private:
  Column<std::uint32_t> islandOf_;
  std::uint32_t count_ = 0;
};

}  // namespace fieldstep::detail
