#pragma once

// The ranges that a user's numbers must be in, and the pixels of positions.

#include <cmath>
#include <string>

#include "fieldstep/arcade/values.h"
#include "layouts/src/checks.h"

namespace fieldstep::arcade {

template <class Whole>
void requireInRange(const char* name, Whole value, std::type_identity_t<Whole> least,
                    std::type_identity_t<Whole> most) {
  if (value >= least && value <= most) return;
  throw detail::ParameterError(name, "must be from " + std::to_string(least) + " to " +
                                         std::to_string(most) + ", but is " +
                                         std::to_string(value));
}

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
