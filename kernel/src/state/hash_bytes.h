#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace fieldstep::detail {

/// XXH3-64.
std::uint64_t hashBytes(std::span<const std::byte> bytes, std::uint64_t seed = 0);

}  // namespace fieldstep::detail
