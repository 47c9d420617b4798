#pragma once

// Moves the lanes of a mask to consecutive doubles, and back.

#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Returns how many lanes the mask has. It may write a whole vector.
FIELDSTEP_INLINE std::size_t pack(Mask mask, Real value, double* target) {
  const std::uint64_t bits = bitsOf(mask);
#if defined(FIELDSTEP_TARGET_AVX512)
  store(target, _mm512_maskz_compress_pd(mask.data, value));
  return __builtin_popcountll(bits);
#else
  double lanes[kLanes];
  store(lanes, value);
  std::size_t count = 0;
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    target[count] = lanes[lane];
    count += bits >> lane & 1;
  }
  return count;
#endif
}

/// For each mask, its lanes' numbers times `kStride`, and then their count.
template <std::size_t kStride>
struct LaneOffsets {
  std::uint16_t offsets[1 << kLanes][kLanes]{};
  std::uint8_t counts[1 << kLanes]{};

  constexpr LaneOffsets() {
    for (std::size_t bits = 0; bits < 1 << kLanes; ++bits) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        if ((bits >> lane & 1) != 0)
          offsets[bits][counts[bits]++] = static_cast<std::uint16_t>(lane * kStride);
      }
    }
  }
};

/// As `pack`, for the values (first + lane) * kStride.
template <std::size_t kStride>
FIELDSTEP_INLINE std::size_t packOffsets(Mask mask, std::size_t first, std::uint16_t* target) {
  using Shorts = std::uint16_t __attribute__((vector_size(2 * kLanes)));
  static constexpr LaneOffsets<kStride> kTable;
  const std::uint64_t bits = bitsOf(mask);
  Shorts offsets;
  __builtin_memcpy(&offsets, kTable.offsets[bits], sizeof(offsets));
  offsets += static_cast<std::uint16_t>(first * kStride);
  __builtin_memcpy(target, &offsets, sizeof(offsets));
  return kTable.counts[bits];
}

/// The other lanes are +0. It may read a whole vector.
FIELDSTEP_INLINE Real unpack(Mask mask, const double* source) {
#if defined(FIELDSTEP_TARGET_AVX512)
  return _mm512_maskz_expand_pd(mask.data, load(source));
#elif defined(FIELDSTEP_XSIMD_ARCH)
  const std::uint64_t bits = bitsOf(mask);
  Real::register_type lanes{};
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    lanes[lane] = *source;
    source += bits >> lane & 1;
  }
  return onlyWhere(mask, lanes);
#else
  return onlyWhere(mask, *source);
#endif
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
