#pragma once

// Four 32-bit integers in one register, which every CPU that we run on has. For baseline code.

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <arm_neon.h>
#endif

namespace fieldstep::detail {

using Quad = std::int32_t __attribute__((vector_size(16)));

/// Whether a comparison holds in all four.
inline bool allFour(Quad mask) {
#if defined(__x86_64__)
  return _mm_movemask_ps(__builtin_bit_cast(__m128, mask)) == 15;
#else
  return vmaxvq_s32(mask) != 0;
#endif
}

}  // namespace fieldstep::detail
