#pragma once

#include <array>
#include <cmath>

#include "layouts/src/checks.h"

namespace fieldstep::detail {

/// A grid's counts, from numbers that a file may write as decimals. Throws ParameterError.
inline std::array<std::size_t, 3> gridCounts(Vec3 counts) {
  const auto whole = [&](double count) {
    if (!(count >= 1 && count <= 1e9 && count == std::floor(count))) {
      refuse("counts", "whole numbers from 1 to 1000000000", counts);
    }
    return static_cast<std::size_t>(count);
  };
  return {whole(counts.x), whole(counts.y), whole(counts.z)};
}

}  // namespace fieldstep::detail
