#include "kernel/src/contacts/islands.h"

#include <numeric>

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

void Islands::find(std::size_t members, std::span<const MemberPair> pairs,
                   std::span<const MemberPair> parts) {
  // At first each member points at an earlier one of its island, or at itself.
  resizeAmply(islandOf_, members);
  std::iota(islandOf_.begin(), islandOf_.end(), 0);
  const auto firstOf = [&](std::uint32_t member) {
    while (islandOf_[member] != member) member = islandOf_[member] = islandOf_[islandOf_[member]];
    return member;
  };
  for (const std::span<const MemberPair> list : {pairs, parts}) {
    for (const MemberPair& pair : list) {
      const std::uint32_t a = firstOf(pair.a);
      const std::uint32_t b = firstOf(pair.b);
      islandOf_[std::max(a, b)] = std::min(a, b);
    }
  }
  count_ = 0;
  for (std::size_t member = 0; member < members; ++member) {
    islandOf_[member] = islandOf_[member] == member ? count_++ : islandOf_[islandOf_[member]];
  }
}

}  // namespace fieldstep::detail
