#pragma once

#include <cstddef>
#include <cstdint>

namespace fieldstep::detail {

/// The earliest step of a job that left a body non-finite, and the lowest id at that step.
struct Overflow {
  static constexpr std::uint64_t kNone = ~std::uint64_t{0};

  std::uint64_t step = kNone;
  std::uint64_t id = 0;
  std::size_t row = 0;
  std::uint32_t culprit = 0;      ///< As in a FieldTile.
  std::uint32_t pairCulprit = 0;  ///< Likewise, among the pair forces.
};

/// Replaces `earliest` if `candidate` comes before it.
void keepEarliest(Overflow& earliest, const Overflow& candidate);

}  // namespace fieldstep::detail
