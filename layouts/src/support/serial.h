#pragma once

#include <atomic>
#include <cstdint>

namespace fieldstep::detail {

/// Never the same twice in a process, and never 0.
inline std::uint64_t newSerial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

}  // namespace fieldstep::detail
