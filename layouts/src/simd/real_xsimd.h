#pragma once

// The only file that names xsimd. It admits the operations that give the same bits on every ISA
// and in xsimd 8 to 14: so no min, max, fma, reciprocal, horizontal sum or `!=`.

#include <cstddef>
#include <cstdint>

#include "layouts/src/simd/target.h"

// Gives each ISA its own copy of xsimd's inline functions; see target.h.
#define FIELDSTEP_JOIN_EXPANDED(a, b) a##b
#define FIELDSTEP_JOIN(a, b) FIELDSTEP_JOIN_EXPANDED(a, b)
#define xsimd FIELDSTEP_JOIN(fieldstep_xsimd_, FIELDSTEP_TARGET)

// GCC 12 reports the deliberately undefined registers in its own AVX-512 headers.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop

namespace fieldstep::detail::FIELDSTEP_TARGET {

template <class T>
using Batch = xsimd::batch<T, xsimd::FIELDSTEP_XSIMD_ARCH>;

/// One double per lane, with + - * / and the comparisons < <= == >= >.
using Real = Batch<double>;
using Mask = Real::batch_bool_type;
/// Two unsigned 32-bit words per lane, with ^ + >> on each.
using WordPair = Batch<std::uint32_t>;
using LaneBits = Batch<std::uint64_t>;

inline constexpr std::size_t kLanes = Real::size;

template <class To, class From>
FIELDSTEP_INLINE To castBits(From from) {
  return To(__builtin_bit_cast(typename To::register_type, from.data));
}

/// LaneBits has & | ^ + - << >>.
FIELDSTEP_INLINE LaneBits toBits(Real value) { return castBits<LaneBits>(value); }
FIELDSTEP_INLINE LaneBits loadBits(const std::uint64_t* source) {
  return LaneBits::load_unaligned(source);
}
FIELDSTEP_INLINE Real fromBits(LaneBits bits) { return castBits<Real>(bits); }

FIELDSTEP_INLINE Real load(const double* source) { return Real::load_unaligned(source); }
FIELDSTEP_INLINE void store(double* target, Real value) { value.store_unaligned(target); }
FIELDSTEP_INLINE Real choose(Mask mask, Real yes, Real no) { return xsimd::select(mask, yes, no); }
FIELDSTEP_INLINE Mask both(Mask a, Mask b) { return a & b; }
FIELDSTEP_INLINE Mask either(Mask a, Mask b) { return a | b; }
FIELDSTEP_INLINE Mask opposite(Mask mask) { return ~mask; }
FIELDSTEP_INLINE bool allLanes(Mask mask) { return xsimd::all(mask); }
FIELDSTEP_INLINE bool anyLane(Mask mask) { return xsimd::any(mask); }
FIELDSTEP_INLINE Real squareRoot(Real value) { return xsimd::sqrt(value); }
FIELDSTEP_INLINE Real magnitude(Real value) { return xsimd::abs(value); }
FIELDSTEP_INLINE Real negated(Real value) { return value ^ Real(-0.0); }
/// On AVX-512, xsimd negates by 0 - x, which never gives -0. Deleted, so that code uses `negated`.
void operator-(const Real&) = delete;

/// +0 in the lanes of `mask`, and `value` in the others.
FIELDSTEP_INLINE Real zeroWhere(Mask mask, Real value) {
#if defined(FIELDSTEP_TARGET_AVX2)
  return _mm256_andnot_pd(mask.data, value);  // A blend costs twice as much.
#else
  return choose(mask, Real(0.0), value);
#endif
}

/// `value` in the lanes of `mask`, and +0 in the others.
FIELDSTEP_INLINE Real onlyWhere(Mask mask, Real value) {
#if defined(FIELDSTEP_TARGET_AVX2)
  return _mm256_and_pd(mask.data, value);
#else
  return choose(mask, value, Real(0.0));
#endif
}

/// value < least ? least : value. With its operands this way round, x86's max is just that.
FIELDSTEP_INLINE Real atLeast(Real value, Real least) {
#if defined(FIELDSTEP_TARGET_AVX512)
  return _mm512_max_pd(least, value);
#elif defined(FIELDSTEP_TARGET_AVX2)
  return _mm256_max_pd(least, value);
#else
  return choose(value < least, least, value);
#endif
}

/// value > most ? most : value.
FIELDSTEP_INLINE Real atMost(Real value, Real most) {
#if defined(FIELDSTEP_TARGET_AVX512)
  return _mm512_min_pd(most, value);
#elif defined(FIELDSTEP_TARGET_AVX2)
  return _mm256_min_pd(most, value);
#else
  return choose(value > most, most, value);
#endif
}

/// A bit for each lane, the first lowest.
FIELDSTEP_INLINE std::uint64_t bitsOf(Mask mask) {
#if defined(FIELDSTEP_TARGET_AVX512)
  return mask.data;
#elif defined(FIELDSTEP_TARGET_AVX2)
  return _mm256_movemask_pd(mask.data);
#elif defined(FIELDSTEP_TARGET_SSE2)
  return _mm_movemask_pd(mask.data);
#else
  return (mask.data[0] & 1) | (mask.data[1] & 2);
#endif
}

/// +0 in the lanes of `mask`, and a * b in the others.
FIELDSTEP_INLINE Real productUnless(Mask mask, Real a, Real b) {
#if defined(FIELDSTEP_TARGET_AVX512)
  return _mm512_maskz_mul_pd(opposite(mask).data, a, b);
#else
  return zeroWhere(mask, a * b);
#endif
}

/// a + b, but `a` in the lanes of `mask`, where a -0 may become +0.
FIELDSTEP_INLINE Real sumUnless(Mask mask, Real a, Real b) {
#if defined(FIELDSTEP_TARGET_AVX512)
  return _mm512_mask_add_pd(a, opposite(mask).data, a, b);
#else
  return a + zeroWhere(mask, b);
#endif
}

FIELDSTEP_INLINE Real roundDown(Real value) {
#if defined(FIELDSTEP_TARGET_SSE2)
  // xsimd goes through integers here, and loses the sign of zero.
  const Real whole(0x1p52);
  const Real nearest = ((magnitude(value) + whole) - whole) | (value & Real(-0.0));
  const Real below = choose(nearest > value, nearest - Real(1.0), nearest);
  return choose(magnitude(value) < whole, below, value);
#elif defined(FIELDSTEP_TARGET_NEON)
  return vrndmq_f64(value);  // Likewise.
#else
  return xsimd::floor(value);
#endif
}

FIELDSTEP_INLINE WordPair wordPair(std::uint32_t low, std::uint32_t high) {
  return castBits<WordPair>(LaneBits(std::uint64_t{high} << 32 | low));
}

/// Each word times `factor`, modulo 2^32.
FIELDSTEP_INLINE WordPair multiply(WordPair words, std::uint32_t factor) {
#if defined(FIELDSTEP_TARGET_SSE2)
  // SSE2 has only a widening multiply, and older xsimd falls back to a scalar loop.
  const LaneBits low = _mm_mul_epu32(words, WordPair(factor));
  const LaneBits high = _mm_mul_epu32(castBits<LaneBits>(words) >> 32, WordPair(factor));
  return castBits<WordPair>((low & LaneBits(0xFFFFFFFF)) | (high << 32));
#else
  return words * WordPair(factor);
#endif
}

/// The low 32 bits of each double, in both words of its lane.
FIELDSTEP_INLINE WordPair lowWordTwice(Real value) {
  const auto bits = castBits<LaneBits>(value);
  return castBits<WordPair>((bits & LaneBits(0xFFFFFFFF)) | (bits << 32));
}

/// `base`, whose low 32 bits are zero, with one word of the pair put there.
FIELDSTEP_INLINE Real spliceLow(Real base, WordPair words) {
  const LaneBits low = castBits<LaneBits>(words) & LaneBits(0xFFFFFFFF);
  return castBits<Real>(castBits<LaneBits>(base) | low);
}
FIELDSTEP_INLINE Real spliceHigh(Real base, WordPair words) {
  return castBits<Real>(castBits<LaneBits>(base) | (castBits<LaneBits>(words) >> 32));
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET

#undef xsimd
