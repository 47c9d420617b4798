#pragma once

#include <cstdint>

namespace fieldstep::detail {

/// Step n starts at origin + n * dt, so that time does not drift as a running sum would.
struct Clock {
  double origin = 0;
  std::uint64_t ticks = 0;
};

}  // namespace fieldstep::detail
