#pragma once

// Loads and stores of four doubles from a different record for each lane, transposed in registers.

#include "layouts/src/simd/real4.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

// Each ISA defines load4 and store4. `offsets` says, for each lane, how many doubles past `first`
// they lie. A store to the same place from several lanes keeps any one of them.

#if defined(FIELDSTEP_TARGET_AVX512)

FIELDSTEP_INLINE Real4 load4(const double* first, const auto* offsets) {
  const auto two = [&](int low, int high) {
    return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(first + offsets[low])),
                              _mm256_loadu_pd(first + offsets[high]), 1);
  };
  const __m512d r02 = two(0, 2);
  const __m512d r13 = two(1, 3);
  const __m512d r46 = two(4, 6);
  const __m512d r57 = two(5, 7);
  const __m512d lowXz = _mm512_unpacklo_pd(r02, r13);
  const __m512d lowYw = _mm512_unpackhi_pd(r02, r13);
  const __m512d highXz = _mm512_unpacklo_pd(r46, r57);
  const __m512d highYw = _mm512_unpackhi_pd(r46, r57);
  return {{_mm512_shuffle_f64x2(lowXz, highXz, 0x88), _mm512_shuffle_f64x2(lowYw, highYw, 0x88),
           _mm512_shuffle_f64x2(lowXz, highXz, 0xDD)},
          _mm512_shuffle_f64x2(lowYw, highYw, 0xDD)};
}

FIELDSTEP_INLINE void store4(double* first, const std::uint32_t* offsets, const Real4& value) {
  const auto four = [&](int lane, __m512d xy, __m512d zw) {
    const __m512d low = _mm512_permutex2var_pd(xy, __m512i{0, 1, 8, 9, 2, 3, 10, 11}, zw);
    const __m512d high = _mm512_permutex2var_pd(xy, __m512i{4, 5, 12, 13, 6, 7, 14, 15}, zw);
    _mm256_storeu_pd(first + offsets[lane], _mm512_castpd512_pd256(low));
    _mm256_storeu_pd(first + offsets[lane + 2], _mm512_extractf64x4_pd(low, 1));
    _mm256_storeu_pd(first + offsets[lane + 4], _mm512_castpd512_pd256(high));
    _mm256_storeu_pd(first + offsets[lane + 6], _mm512_extractf64x4_pd(high, 1));
  };
  const auto& [x, y, z] = value.xyz;
  four(0, _mm512_unpacklo_pd(x, y), _mm512_unpacklo_pd(z, value.w));
  four(1, _mm512_unpackhi_pd(x, y), _mm512_unpackhi_pd(z, value.w));
}

#elif defined(FIELDSTEP_TARGET_AVX2)

FIELDSTEP_INLINE Real4 load4(const double* first, const auto* offsets) {
  const auto two = [&](int lane, int part) {
    return _mm256_loadu2_m128d(first + part + offsets[lane + 2], first + part + offsets[lane]);
  };
  const __m256d evenXy = two(0, 0);
  const __m256d oddXy = two(1, 0);
  const __m256d evenZw = two(0, 2);
  const __m256d oddZw = two(1, 2);
  return {{_mm256_unpacklo_pd(evenXy, oddXy), _mm256_unpackhi_pd(evenXy, oddXy),
           _mm256_unpacklo_pd(evenZw, oddZw)},
          _mm256_unpackhi_pd(evenZw, oddZw)};
}

FIELDSTEP_INLINE void store4(double* first, const std::uint32_t* offsets, const Real4& value) {
  const auto two = [&](int lane, __m256d xy, __m256d zw) {
    _mm256_storeu_pd(first + offsets[lane], _mm256_permute2f128_pd(xy, zw, 0x20));
    _mm256_storeu_pd(first + offsets[lane + 2], _mm256_permute2f128_pd(xy, zw, 0x31));
  };
  const auto& [x, y, z] = value.xyz;
  two(0, _mm256_unpacklo_pd(x, y), _mm256_unpacklo_pd(z, value.w));
  two(1, _mm256_unpackhi_pd(x, y), _mm256_unpackhi_pd(z, value.w));
}

#elif defined(FIELDSTEP_XSIMD_ARCH)  // Two lanes.

FIELDSTEP_INLINE Real4 load4(const double* first, const auto* offsets) {
  const double* low = first + offsets[0];
  const double* high = first + offsets[1];
  const auto part = [&](int i) { return Real(Real::register_type{low[i], high[i]}); };
  return {{part(0), part(1), part(2)}, part(3)};
}

FIELDSTEP_INLINE void store4(double* first, const std::uint32_t* offsets, const Real4& value) {
  const auto& [x, y, z] = value.xyz;
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    double* record = first + offsets[lane];
    store(record, Real::register_type{x.data[lane], y.data[lane]});
    store(record + 2, Real::register_type{z.data[lane], value.w.data[lane]});
  }
}

#else

FIELDSTEP_INLINE Real4 load4(const double* first, const auto* offsets) {
  const double* record = first + *offsets;
  return {{record[0], record[1], record[2]}, record[3]};
}

FIELDSTEP_INLINE void store4(double* first, const std::uint32_t* offsets, const Real4& value) {
  double* record = first + *offsets;
  record[0] = value.xyz.x;
  record[1] = value.xyz.y;
  record[2] = value.xyz.z;
  record[3] = value.w;
}

#endif

/// One double for each lane. Plain loads beat the gather instructions.
FIELDSTEP_INLINE Real gather(const double* first, const std::uint32_t* offsets) {
#if defined(FIELDSTEP_XSIMD_ARCH)
  Real::register_type lanes{};
  for (std::size_t lane = 0; lane < kLanes; ++lane) lanes[lane] = first[offsets[lane]];
  return lanes;
#else
  return first[*offsets];
#endif
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
