#pragma once

// Moves between lanes and a host's numbers that lie apart. They need no alignment, and touch no
// byte beside the numbers: that may be another thread's, or past the array's end.

#include <utility>

#include "layouts/src/simd/axes.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

template <class Number>
FIELDSTEP_INLINE Number numberAt(const std::byte* bytes) {
  Number number;
  __builtin_memcpy(&number, bytes, sizeof(number));
  return number;
}

template <class Number>
FIELDSTEP_INLINE void setNumber(std::byte* bytes, Number number) {
  __builtin_memcpy(bytes, &number, sizeof(number));
}

// In what follows, a lane's numbers are `offsetOf(lane)` bytes past `first`.

template <class Number, class OffsetOf>
FIELDSTEP_INLINE Real gatherNumbers(const std::byte* first, OffsetOf offsetOf) {
  return [&]<std::size_t... kLane>(std::index_sequence<kLane...>) {
    return widened<Number>(
        typename LaneNumbers<Number>::Type{numberAt<Number>(first + offsetOf(kLane))...});
  }
  (std::make_index_sequence<kLanes>());
}

template <class Number, class OffsetOf>
FIELDSTEP_INLINE void scatterNumbers(std::byte* first, OffsetOf offsetOf, Real lanes) {
  const auto numbers = narrowed<Number>(lanes);
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    setNumber<Number>(first + offsetOf(lane), numbers[lane]);
}

// Each ISA defines gatherVectors and scatterVectors, for vectors whose x, y and z lie side by side,
// and loadPacked32 and storePacked32, for kLanes such binary32 vectors in a row.

#if defined(FIELDSTEP_TARGET_AVX512)

inline constexpr __mmask8 kThreeNumbers = 0b111;

template <int... kIndex>
FIELDSTEP_INLINE __m512 pickFloats(__m512 a, __m512 b) {
  return _mm512_permutex2var_ps(a, __builtin_bit_cast(__m512i, __v16si{kIndex...}), b);
}

FIELDSTEP_INLINE __m512 joined(__m256 low, __m256 high) {
  return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
}

/// Eight binary32 vectors, which begin `kStep` numbers apart in `a` and then `b`.
template <int kStep>
FIELDSTEP_INLINE Real3 lanesOfFloats(__m512 a, __m512 b) {
  const auto axis = [&]<int k>() -> Real {
    return _mm512_cvtps_pd(
        _mm512_castps512_ps256(pickFloats<k, k + kStep, k + 2 * kStep, k + 3 * kStep, k + 4 * kStep,
                                          k + 5 * kStep, k + 6 * kStep, k + 7 * kStep>(a, b)));
  };
  return {axis.template operator()<0>(), axis.template operator()<1>(),
          axis.template operator()<2>()};
}

FIELDSTEP_INLINE Real3 loadPacked32(const std::byte* first) {
  const auto* numbers = reinterpret_cast<const float*>(first);
  return lanesOfFloats<3>(_mm512_loadu_ps(numbers),
                          _mm512_castps256_ps512(_mm256_loadu_ps(numbers + 16)));
}

FIELDSTEP_INLINE void storePacked32(std::byte* first, const Real3& lanes) {
  auto* numbers = reinterpret_cast<float*>(first);
  const __m512 xy = joined(narrowed<float>(lanes.x), narrowed<float>(lanes.y));
  const __m512 z = _mm512_castps256_ps512(narrowed<float>(lanes.z));
  _mm512_storeu_ps(numbers,
                   pickFloats<0, 8, 16, 1, 9, 17, 2, 10, 18, 3, 11, 19, 4, 12, 20, 5>(xy, z));
  _mm256_storeu_ps(numbers + 16,
                   _mm512_castps512_ps256(pickFloats<13, 21, 6, 14, 22, 7, 15, 23>(xy, z)));
}

template <class Number, class OffsetOf>
FIELDSTEP_INLINE Real3 gatherVectors(const std::byte* first, OffsetOf offsetOf) {
  if constexpr (kIsBinary32<Number>) {
    const auto one = [&](int lane) {
      return _mm_maskz_loadu_ps(kThreeNumbers, first + offsetOf(lane));
    };
    const auto four = [&](int lane) {
      return joined(_mm256_set_m128(one(lane + 1), one(lane)),
                    _mm256_set_m128(one(lane + 3), one(lane + 2)));
    };
    return lanesOfFloats<4>(four(0), four(4));
  } else {
    const auto one = [&](int lane) {
      return _mm256_maskz_loadu_pd(kThreeNumbers, first + offsetOf(lane));
    };
    const auto two = [&](int lane) {
      return _mm512_insertf64x4(_mm512_castpd256_pd512(one(lane)), one(lane + 2), 1);
    };
    const __m512d r02 = two(0);
    const __m512d r13 = two(1);
    const __m512d r46 = two(4);
    const __m512d r57 = two(5);
    const __m512d lowXz = _mm512_unpacklo_pd(r02, r13);
    const __m512d highXz = _mm512_unpacklo_pd(r46, r57);
    return {_mm512_shuffle_f64x2(lowXz, highXz, 0x88),
            _mm512_shuffle_f64x2(_mm512_unpackhi_pd(r02, r13), _mm512_unpackhi_pd(r46, r57), 0x88),
            _mm512_shuffle_f64x2(lowXz, highXz, 0xDD)};
  }
}

template <class Number, class OffsetOf>
FIELDSTEP_INLINE void scatterVectors(std::byte* first, OffsetOf offsetOf, const Real3& lanes) {
  if constexpr (kIsBinary32<Number>) {
    const __m512 xy = joined(narrowed<float>(lanes.x), narrowed<float>(lanes.y));
    const __m512 z = _mm512_castps256_ps512(narrowed<float>(lanes.z));
    const auto four = [&](int lane, __m512 vectors) {
      _mm_mask_storeu_ps(first + offsetOf(lane), kThreeNumbers, _mm512_castps512_ps128(vectors));
      _mm_mask_storeu_ps(first + offsetOf(lane + 1), kThreeNumbers,
                         _mm512_extractf32x4_ps(vectors, 1));
      _mm_mask_storeu_ps(first + offsetOf(lane + 2), kThreeNumbers,
                         _mm512_extractf32x4_ps(vectors, 2));
      _mm_mask_storeu_ps(first + offsetOf(lane + 3), kThreeNumbers,
                         _mm512_extractf32x4_ps(vectors, 3));
    };
    four(0, pickFloats<0, 8, 16, 0, 1, 9, 17, 0, 2, 10, 18, 0, 3, 11, 19>(xy, z));
    four(4, pickFloats<4, 12, 20, 0, 5, 13, 21, 0, 6, 14, 22, 0, 7, 15, 23>(xy, z));
  } else {
    const __m512d evenXy = _mm512_unpacklo_pd(lanes.x, lanes.y);
    const __m512d oddXy = _mm512_unpackhi_pd(lanes.x, lanes.y);
    const auto two = [&](int lane, __m512d xy, __m512i picks) {
      const __m512d vectors = _mm512_permutex2var_pd(xy, picks, lanes.z);
      _mm256_mask_storeu_pd(first + offsetOf(lane), kThreeNumbers, _mm512_castpd512_pd256(vectors));
      _mm256_mask_storeu_pd(first + offsetOf(lane + 2), kThreeNumbers,
                            _mm512_extractf64x4_pd(vectors, 1));
    };
    two(0, evenXy, __m512i{0, 1, 8, 0, 2, 3, 10});
    two(1, oddXy, __m512i{0, 1, 9, 0, 2, 3, 11});
    two(4, evenXy, __m512i{4, 5, 12, 0, 6, 7, 14});
    two(5, oddXy, __m512i{4, 5, 13, 0, 6, 7, 15});
  }
}

#else

template <class Number, class OffsetOf>
FIELDSTEP_INLINE Real3 gatherVectors(const std::byte* first, OffsetOf offsetOf) {
  return {gatherNumbers<Number>(first, offsetOf),
          gatherNumbers<Number>(first + sizeof(Number), offsetOf),
          gatherNumbers<Number>(first + 2 * sizeof(Number), offsetOf)};
}

template <class Number, class OffsetOf>
FIELDSTEP_INLINE void scatterVectors(std::byte* first, OffsetOf offsetOf, const Real3& lanes) {
  // Memory order lets each vector go as a pair and a number, with few shuffles.
  constexpr std::size_t kRun = kLanes * sizeof(Number);
  std::byte inOrder[3 * kRun];
  Real3 vectors = interleave(lanes);
  storeRun<Number>(inOrder, vectors.x);
  storeRun<Number>(inOrder + kRun, vectors.y);
  storeRun<Number>(inOrder + 2 * kRun, vectors.z);
#pragma GCC unroll 4
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    __builtin_memcpy(first + offsetOf(lane), inOrder + 3 * sizeof(Number) * lane,
                     3 * sizeof(Number));
}

FIELDSTEP_INLINE Real3 loadPacked32(const std::byte* first) {
  constexpr std::size_t kRun = kLanes * sizeof(float);
  double wide[3 * kLanes];
  storeInterleaved(wide, {loadRun<float>(first), loadRun<float>(first + kRun),
                          loadRun<float>(first + 2 * kRun)});
  return load3(wide);
}

FIELDSTEP_INLINE void storePacked32(std::byte* first, const Real3& lanes) {
  constexpr std::size_t kRun = kLanes * sizeof(float);
  Real3 vectors = interleave(lanes);
  storeRun<float>(first, vectors.x);
  storeRun<float>(first + kRun, vectors.y);
  storeRun<float>(first + 2 * kRun, vectors.z);
}

#endif

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
