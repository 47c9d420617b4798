#pragma once

// The lane types with one lane. real_xsimd.h documents the operations.

#include <cstddef>
#include <cstdint>

#include "layouts/src/simd/target.h"

namespace fieldstep::detail::scalar {

using Real = double;
using Mask = bool;
using LaneBits = std::uint64_t;
inline constexpr std::size_t kLanes = 1;

FIELDSTEP_INLINE LaneBits toBits(Real value) { return __builtin_bit_cast(LaneBits, value); }
FIELDSTEP_INLINE LaneBits loadBits(const std::uint64_t* source) { return *source; }
FIELDSTEP_INLINE Real fromBits(LaneBits bits) { return __builtin_bit_cast(Real, bits); }

FIELDSTEP_INLINE Real load(const double* source) { return *source; }
FIELDSTEP_INLINE void store(double* target, Real value) { *target = value; }
FIELDSTEP_INLINE Real choose(Mask mask, Real yes, Real no) {
  const Real choices[] = {no, yes};  // A branch on a body's data would be mispredicted.
  return choices[mask ? 1 : 0];
}
FIELDSTEP_INLINE Real atLeast(Real value, Real least) { return value < least ? least : value; }
FIELDSTEP_INLINE Real atMost(Real value, Real most) { return value > most ? most : value; }
FIELDSTEP_INLINE Real onlyWhere(Mask mask, Real value) {
  return __builtin_bit_cast(Real, __builtin_bit_cast(std::uint64_t, value) & -std::uint64_t{mask});
}
FIELDSTEP_INLINE Real zeroWhere(Mask mask, Real value) { return onlyWhere(!mask, value); }
FIELDSTEP_INLINE Real productUnless(Mask mask, Real a, Real b) { return zeroWhere(mask, a * b); }
FIELDSTEP_INLINE Real sumUnless(Mask mask, Real a, Real b) { return a + zeroWhere(mask, b); }
FIELDSTEP_INLINE Mask opposite(Mask mask) { return !mask; }
FIELDSTEP_INLINE Mask both(Mask a, Mask b) { return (int{a} & int{b}) != 0; }
FIELDSTEP_INLINE Mask either(Mask a, Mask b) { return a || b; }
FIELDSTEP_INLINE bool allLanes(Mask mask) { return mask; }
FIELDSTEP_INLINE bool anyLane(Mask mask) { return mask; }
FIELDSTEP_INLINE std::uint64_t bitsOf(Mask mask) { return mask ? 1 : 0; }
FIELDSTEP_INLINE Real squareRoot(Real value) { return __builtin_sqrt(value); }
FIELDSTEP_INLINE Real magnitude(Real value) { return __builtin_fabs(value); }
FIELDSTEP_INLINE Real negated(Real value) { return -value; }
FIELDSTEP_INLINE Real roundDown(Real value) { return __builtin_floor(value); }

struct WordPair {
  std::uint32_t low;
  std::uint32_t high;
};

FIELDSTEP_INLINE WordPair wordPair(std::uint32_t low, std::uint32_t high) { return {low, high}; }
FIELDSTEP_INLINE WordPair operator^(WordPair a, WordPair b) {
  return {a.low ^ b.low, a.high ^ b.high};
}
FIELDSTEP_INLINE WordPair operator+(WordPair a, WordPair b) {
  return {a.low + b.low, a.high + b.high};
}
FIELDSTEP_INLINE WordPair operator>>(WordPair a, int bits) {
  return {a.low >> bits, a.high >> bits};
}
FIELDSTEP_INLINE WordPair multiply(WordPair a, std::uint32_t factor) {
  return {a.low * factor, a.high * factor};
}

FIELDSTEP_INLINE WordPair lowWordTwice(Real value) {
  const auto low = static_cast<std::uint32_t>(__builtin_bit_cast(std::uint64_t, value));
  return {low, low};
}
FIELDSTEP_INLINE Real spliceLow(Real base, WordPair words) {
  return __builtin_bit_cast(Real, __builtin_bit_cast(std::uint64_t, base) | words.low);
}
FIELDSTEP_INLINE Real spliceHigh(Real base, WordPair words) {
  return __builtin_bit_cast(Real, __builtin_bit_cast(std::uint64_t, base) | words.high);
}

}  // namespace fieldstep::detail::scalar
