#pragma once

#include <cstddef>
#include <cstdint>

namespace fieldstep::detail {

inline constexpr std::size_t kMostPairInputs = 32;

/// A name in a pair's formula, as plain data. The first body feels the force, from the second.
struct PairInput {
  enum class Source : std::uint8_t {
    Distance,
    Offset,  ///< From the second to the first, along axis `index`.
    RadialSpeed,
    Velocity,  ///< Of the first, as the second sees it, along axis `index`.
    Noise,
    OfFirst,  ///< Number `index` of those that it reads of each body.
    OfSecond,
  };

  Source source = Source::Distance;
  std::size_t index = 0;
};

}  // namespace fieldstep::detail
