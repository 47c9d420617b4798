#pragma once

// Loads and stores of arrays of binary64 or binary32 numbers. No alignment is needed.

#include "layouts/src/simd/stride3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

template <class Number>
inline constexpr bool kIsBinary32 = sizeof(Number) == sizeof(float);

/// One for each lane.
template <class Number>
struct LaneNumbers {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias.
  typedef Number Type __attribute__((vector_size(kLanes * sizeof(Number))));
};

template <class Number>
FIELDSTEP_INLINE Real widened(typename LaneNumbers<Number>::Type numbers) {
  // For wide registers, GCC 12 would convert by halves.
#if defined(FIELDSTEP_TARGET_AVX512)
  if constexpr (kIsBinary32<Number>) return _mm512_cvtps_pd(numbers);
#elif defined(FIELDSTEP_TARGET_AVX2)
  if constexpr (kIsBinary32<Number>) return _mm256_cvtps_pd(numbers);
#endif
  const auto wide = __builtin_convertvector(numbers, LaneNumbers<double>::Type);
#if defined(FIELDSTEP_XSIMD_ARCH)
  return __builtin_bit_cast(Real::register_type, wide);
#else
  return wide[0];
#endif
}

template <class Number>
FIELDSTEP_INLINE auto narrowed(Real lanes) {
#if defined(FIELDSTEP_XSIMD_ARCH)
  const auto wide = __builtin_bit_cast(LaneNumbers<double>::Type, lanes.data);
#else
  const LaneNumbers<double>::Type wide{lanes};
#endif
  return __builtin_convertvector(wide, typename LaneNumbers<Number>::Type);
}

/// kLanes numbers in a row.
template <class Number>
FIELDSTEP_INLINE Real loadRun(const std::byte* first) {
  typename LaneNumbers<Number>::Type numbers;
  __builtin_memcpy(&numbers, first, sizeof(numbers));
  return widened<Number>(numbers);
}

template <class Number>
FIELDSTEP_INLINE void storeRun(std::byte* first, Real lanes) {
  const auto numbers = narrowed<Number>(lanes);
  __builtin_memcpy(first, &numbers, sizeof(numbers));
}

/// x0 x1 ..., y0 y1 ... and z0 z1 ... Each call is for the kLanes vectors from `row` on.
template <class Number>
struct PackedAxes {
  static constexpr bool kRounds = kIsBinary32<Number>;
  std::byte* x;
  std::byte* y;
  std::byte* z;

  FIELDSTEP_INLINE Real3 load(std::size_t row) const {
    const std::size_t at = row * sizeof(Number);
    return {loadRun<Number>(x + at), loadRun<Number>(y + at), loadRun<Number>(z + at)};
  }
  FIELDSTEP_INLINE void store(std::size_t row, const Real3& lanes) const {
    const std::size_t at = row * sizeof(Number);
    storeRun<Number>(x + at, lanes.x);
    storeRun<Number>(y + at, lanes.y);
    storeRun<Number>(z + at, lanes.z);
  }
  FIELDSTEP_INLINE void prefetch(std::size_t row) const {
    prefetchLine(x, row * sizeof(Number));
    prefetchLine(y, row * sizeof(Number));
    prefetchLine(z, row * sizeof(Number));
  }
};

/// For an OverflowWatch: it is not finite if a component overflows binary32.
FIELDSTEP_INLINE auto sumInBinary32(const Real3& v) {
  return (narrowed<float>(v.x) + narrowed<float>(v.y)) + narrowed<float>(v.z);
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
