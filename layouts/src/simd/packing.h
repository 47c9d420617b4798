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
