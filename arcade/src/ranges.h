#pragma once

// The ranges that a user's numbers must be in, and the pixels of positions.

#include <cmath>

#include "fieldstep/arcade/values.h"
#include "layouts/src/checks.h"

namespace fieldstep::arcade {

using detail::requireInRange;

inline void checkCell(int cell) { requireInRange("cell", cell, 0, kCellCount - 1); }

inline bool isOnPlane(double position) { return std::abs(position) < kPixelLimit; }

/// Rounds down and saturates. NaN gives `instead`.
inline std::int32_t pixelOf(double position, std::int32_t instead = 0) {
  if (!isOnPlane(position)) [[unlikely]] {
    return std::isnan(position) ? instead : position < 0 ? -kPixelLimit : kPixelLimit;
  }
  const auto whole = static_cast<std::int32_t>(position);
  return whole - (position < whole ? 1 : 0);
}

}  // namespace fieldstep::arcade
