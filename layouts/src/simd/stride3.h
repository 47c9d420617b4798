#pragma once

// Loads and stores of stride-3 memory, transposed in registers. No alignment is needed.

#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Three registers in memory order: x0 y0 z0 x1 ... Arithmetic that treats the three components
/// alike can work on these as they are.
FIELDSTEP_INLINE Real3 loadInterleaved(const double* source) {
  return {load(source), load(source + kLanes), load(source + 2 * kLanes)};
}

FIELDSTEP_INLINE void storeInterleaved(double* target, const Real3& value) {
  store(target, value.x);
  store(target + kLanes, value.y);
  store(target + 2 * kLanes, value.z);
}

// Each ISA defines load3, which reads kLanes vectors into lanes, and interleave, which puts lanes
// back in memory order.

#if defined(FIELDSTEP_TARGET_AVX512)

template <long long... Index>
FIELDSTEP_INLINE Real pick(Real v) {
  return _mm512_permutexvar_pd(__m512i{Index...}, v);
}

/// Lanes 0, 3 and 6 of `a`, lanes 1, 4 and 7 of `b`, and lanes 2 and 5 of `c`.
FIELDSTEP_INLINE Real everyThird(Real a, Real b, Real c) {
  return _mm512_mask_blend_pd(0b00100100, _mm512_mask_blend_pd(0b10010010, a, b), c);
}

// No lane has the same component in two of the three registers, so blends gather each component,
// and one shuffle puts it in order.
FIELDSTEP_INLINE Real3 load3(const double* source) {
  auto [a, b, c] = loadInterleaved(source);
  return {pick<0, 3, 6, 1, 4, 7, 2, 5>(everyThird(a, b, c)),
          pick<1, 4, 7, 2, 5, 0, 3, 6>(everyThird(c, a, b)),
          pick<2, 5, 0, 3, 6, 1, 4, 7>(everyThird(b, c, a))};
}

FIELDSTEP_INLINE Real3 interleave(const Real3& v) {
  const Real x = pick<0, 3, 6, 1, 4, 7, 2, 5>(v.x);
  const Real y = pick<5, 0, 3, 6, 1, 4, 7, 2>(v.y);
  const Real z = pick<2, 5, 0, 3, 6, 1, 4, 7>(v.z);
  return {everyThird(x, y, z), everyThird(z, x, y), everyThird(y, z, x)};
}

#elif defined(FIELDSTEP_TARGET_AVX2)

// Loading by halves puts bodies 0 and 1 in the low half and 2 and 3 in the high half, after which
// no shuffle has to cross halves.
FIELDSTEP_INLINE Real3 load3(const double* source) {
  const __m256d xy = _mm256_loadu2_m128d(source + 6, source);
  const __m256d zx = _mm256_loadu2_m128d(source + 8, source + 2);
  const __m256d yz = _mm256_loadu2_m128d(source + 10, source + 4);
  return {_mm256_blend_pd(xy, zx, 0b1010), _mm256_shuffle_pd(xy, yz, 0b0101),
          _mm256_blend_pd(zx, yz, 0b1010)};
}

FIELDSTEP_INLINE Real3 interleave(const Real3& v) {
  const __m256d xy = _mm256_unpacklo_pd(v.x, v.y);
  const __m256d zx = _mm256_blend_pd(v.z, v.x, 0b1010);
  const __m256d yz = _mm256_unpackhi_pd(v.y, v.z);
  return {_mm256_permute2f128_pd(xy, zx, 0x20), _mm256_blend_pd(yz, xy, 0b1100),
          _mm256_permute2f128_pd(zx, yz, 0x31)};
}

#elif defined(FIELDSTEP_TARGET_SSE2)

FIELDSTEP_INLINE Real3 load3(const double* source) {
  const Real3 raw = loadInterleaved(source);
  return {_mm_shuffle_pd(raw.x, raw.y, 0b10), _mm_shuffle_pd(raw.x, raw.z, 0b01),
          _mm_shuffle_pd(raw.y, raw.z, 0b10)};
}

FIELDSTEP_INLINE Real3 interleave(const Real3& v) {
  return {_mm_unpacklo_pd(v.x, v.y), _mm_shuffle_pd(v.z, v.x, 0b10), _mm_unpackhi_pd(v.y, v.z)};
}

#elif defined(FIELDSTEP_TARGET_NEON)

FIELDSTEP_INLINE Real3 load3(const double* source) {
  const float64x2x3_t lanes = vld3q_f64(source);
  return {lanes.val[0], lanes.val[1], lanes.val[2]};
}

FIELDSTEP_INLINE Real3 interleave(const Real3& v) {
  return {vzip1q_f64(v.x, v.y), vcopyq_laneq_f64(v.x, 0, v.z, 0), vzip2q_f64(v.y, v.z)};
}

#else

FIELDSTEP_INLINE Real3 load3(const double* source) { return loadInterleaved(source); }
FIELDSTEP_INLINE Real3 interleave(const Real3& v) { return v; }

#endif

/// Repeats each lane's number three times, in stride-3 memory order.
FIELDSTEP_INLINE Real3 thrice(Real v) {
#if defined(FIELDSTEP_TARGET_AVX512)
  return {pick<0, 0, 0, 1, 1, 1, 2, 2>(v), pick<2, 3, 3, 3, 4, 4, 4, 5>(v),
          pick<5, 5, 6, 6, 6, 7, 7, 7>(v)};
#elif defined(FIELDSTEP_TARGET_AVX2)
  return {_mm256_permute4x64_pd(v, 0x40), _mm256_permute4x64_pd(v, 0xA5),
          _mm256_permute4x64_pd(v, 0xFE)};
#else
  return interleave({v, v, v});
#endif
}

FIELDSTEP_INLINE void store3(double* target, const Real3& value) {
  storeInterleaved(target, interleave(value));
}

/// Arrays this long have outgrown L2. In shorter ones, prefetching only takes load slots.
inline constexpr std::size_t kStreamingRows = 32768;
inline constexpr std::size_t kPrefetchDoubles = 384;

/// Asks for the cache line `bytes` past `address`. It never faults.
FIELDSTEP_INLINE void prefetchLine(const void* address, std::size_t bytes) {
  const std::uintptr_t line = reinterpret_cast<std::uintptr_t>(address) + bytes;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the array.
  __builtin_prefetch(reinterpret_cast<const void*>(line));
}

/// Prefetches `doubles` doubles, starting `ahead` doubles past `address`.
FIELDSTEP_INLINE void prefetch(const double* address, std::size_t ahead, std::size_t doubles) {
  constexpr std::size_t kLineBytes = 64;
  for (std::size_t byte = 0; byte < doubles * sizeof(double); byte += kLineBytes)
    prefetchLine(address, ahead * sizeof(double) + byte);
}

/// Copies `count` items of `Width` doubles, then repeats the last one until `padded` are written.
/// Spare lanes that mirror a real body cannot overflow or give NaN unless that body does.
template <std::size_t Width>
inline void copyPadded(const double* source, std::size_t count, double* target,
                       std::size_t padded) {
  for (std::size_t i = 0; i < padded; ++i) {
    const std::size_t item = i < count ? i : count - 1;
    __builtin_memcpy(target + i * Width, source + item * Width, Width * sizeof(double));
  }
}

/// Loads `count` > 0 vectors into lanes, reading nothing past them.
inline void loadRows(const double* source, std::size_t count, Real3* target) {
  std::size_t i = 0;
  for (; i < count / kLanes; ++i) assign(target[i], load3(source + 3 * kLanes * i));
  if (const std::size_t rest = count % kLanes; rest != 0) {
    double padded[3 * kLanes];
    copyPadded<3>(source + 3 * kLanes * i, rest, padded, kLanes);
    assign(target[i], load3(padded));
  }
}

/// Stores `count` vectors, writing nothing past them.
inline void storeRows(const Real3* source, std::size_t count, double* target) {
  const std::size_t whole = count / kLanes;
  for (std::size_t i = 0; i < whole; ++i) store3(target + 3 * kLanes * i, source[i]);
  if (const std::size_t rest = count % kLanes; rest != 0) {
    double padded[3 * kLanes];
    store3(padded, source[whole]);
    __builtin_memcpy(target + 3 * kLanes * whole, padded, 3 * rest * sizeof(double));
  }
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
