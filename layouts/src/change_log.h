#pragma once

#include <bit>
#include <optional>

#include "layouts/src/column.h"

namespace fieldstep::detail {

/// The slots that have lately changed, so that an index can catch up at a cost that follows their
/// number. It forgets old changes, and an index that has missed those starts afresh. No result
/// depends on it.
class ChangeLog {
 public:
  /// A moment in the log. An index without one has seen nothing.
  using Mark = std::optional<std::uint64_t>;

  explicit ChangeLog(std::pmr::memory_resource& memory) : ring_(memory) {}

  Mark mark() const { return count_; }

  /// For that many slots. Once an eighth have changed, a fresh start costs about as little.
  void makeRoom(std::size_t slots) {
    const std::size_t length = std::bit_ceil(std::max<std::size_t>(slots / 8, 16));
    if (length <= ring_.size()) return;
    ring_.resize(length);
    noteAll();
  }

  void note(std::uint32_t slot) noexcept {
    if (ring_.empty()) return noteAll();
    ring_[count_++ & (ring_.size() - 1)] = slot;
  }
  void noteAll() noexcept { oldest_ = ++count_; }

  /// Calls `visit(slot)` for each change since the mark, unless it has forgotten some. Returns
  /// whether it had them all.
  template <class Visit>
  bool forEachSince(Mark mark, Visit visit) const {
    if (!mark || *mark < oldest_ || count_ - *mark > ring_.size()) return false;
    for (std::uint64_t at = *mark; at != count_; ++at) visit(ring_[at & (ring_.size() - 1)]);
    return true;
  }

 private:
  Column<std::uint32_t> ring_;
  std::uint64_t count_ = 0;
  std::uint64_t oldest_ = 0;
};

}  // namespace fieldstep::detail
