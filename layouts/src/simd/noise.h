#pragma once

// Random numbers that follow from a key and a counter alone, so that no order of work changes them.

#include "layouts/src/simd/elementary.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

struct NoiseKey {
  std::uint64_t words[2];
};

/// Threefry-2x64-13, of Salmon and others (2011). It replaces the counter with its noise.
FIELDSTEP_INLINE void threefry(const NoiseKey& key, LaneBits& first, LaneBits& second) {
  constexpr int kRotations[] = {16, 42, 12, 31, 16, 32, 24, 21};
  const std::uint64_t schedule[] = {key.words[0], key.words[1],
                                    key.words[0] ^ key.words[1] ^ 0x1BD11BDAA9FC1A22};
#pragma GCC unroll 13
  for (std::uint64_t round = 0; round < 13; ++round) {
    if (round % 4 == 0) {
      first = first + LaneBits(schedule[round / 4 % 3]);
      second = second + LaneBits(schedule[(round / 4 + 1) % 3] + round / 4);
    }
    first = first + second;
    second = ((second << kRotations[round % 8]) | (second >> (64 - kRotations[round % 8]))) ^ first;
  }
}

/// Two independent normal numbers from 64 random bits, by Box and Muller's transform.
FIELDSTEP_INLINE void toNormals(LaneBits bits, Real& one, Real& other) {
  const auto fractionOf = [](LaneBits word) {
    return (fromBits(word | toBits(Real(0x1p52))) - Real(0x1p52 - 0.5)) * Real(0x1p-32);
  };
  const Real size = squareRoot(logarithm(fractionOf(bits >> 32)) * Real(-2.0));
  const Angle angle(fractionOf((bits << 32) >> 32) * Real(0x1.921fb54442d18p2));
  one = size * angle.cosine();
  other = size * angle.sine();
}

/// Each component has a mean of 0 and a variance of 1.
FIELDSTEP_INLINE Real3 normalVector(const NoiseKey& key, LaneBits first, LaneBits second) {
  threefry(key, first, second);
  Real3 vector;
  Real spare;
  toNormals(first, vector.x, vector.y);
  toNormals(second, vector.z, spare);
  return vector;
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
