#pragma once

// Lanes of 32-bit integers, as the compilers' own vectors, which have every operator.

#include <cstdint>

#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// One integer for each lane of a Real.
using Ints = std::int32_t __attribute__((vector_size(4 * kLanes)));
using Doubles = double __attribute__((vector_size(8 * kLanes)));

/// For work on integers alone. Runs of them are short, so there are never more than eight.
inline constexpr std::size_t kWideLanes = kLanes == 1 ? 1 : kLanes == 2 ? 4 : 8;
using WideInts = std::int32_t __attribute__((vector_size(4 * kWideLanes)));

template <class Vector = Ints>
FIELDSTEP_INLINE Vector loadInts(const std::int32_t* source) {
  Vector value;
  __builtin_memcpy(&value, source, sizeof(value));
  return value;
}

FIELDSTEP_INLINE void storeInts(std::int32_t* target, Ints value) {
  __builtin_memcpy(target, &value, sizeof(value));
}

FIELDSTEP_INLINE Real toReal(Ints value) {
#if defined(FIELDSTEP_TARGET_AVX2)
  return _mm256_cvtepi32_pd(__builtin_bit_cast(__m128i, value));  // GCC would convert by halves.
#else
  return __builtin_bit_cast(Real, __builtin_convertvector(value, Doubles));
#endif
}

/// Each lane must be a whole number that fits in 32 bits.
FIELDSTEP_INLINE Ints toInts(Real whole) {
  return __builtin_convertvector(__builtin_bit_cast(Doubles, whole), Ints);
}

/// A bit for each lane of a comparison's result, the first lowest.
FIELDSTEP_INLINE std::uint64_t bitsOf(WideInts mask) {
#if defined(FIELDSTEP_TARGET_AVX2) || defined(FIELDSTEP_TARGET_AVX512)
  return _mm256_movemask_ps(__builtin_bit_cast(__m256, mask));
#elif defined(FIELDSTEP_TARGET_SSE2)
  return _mm_movemask_ps(__builtin_bit_cast(__m128, mask));
#elif defined(FIELDSTEP_TARGET_NEON)
  return vaddvq_s32(mask & WideInts{1, 2, 4, 8});
#else
  return mask[0] & 1;
#endif
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
