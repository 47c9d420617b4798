#pragma once

// Which instruction set this file is being built for. cmake/isa.cmake defines the choice; a file
// that is built only once gets the scalar lanes.
//
// The linker keeps one copy of each inline function, and may choose one built for a wide ISA. So
// per-ISA code lives in a namespace of its own, and calls no shared inline function, std::
// included.

#if defined(FIELDSTEP_TARGET_SSE2)
#define FIELDSTEP_TARGET sse2
#define FIELDSTEP_XSIMD_ARCH sse2
#elif defined(FIELDSTEP_TARGET_AVX2)
#define FIELDSTEP_TARGET avx2
#define FIELDSTEP_XSIMD_ARCH avx2
#elif defined(FIELDSTEP_TARGET_AVX512)
#define FIELDSTEP_TARGET avx512
#define FIELDSTEP_XSIMD_ARCH avx512f
#elif defined(FIELDSTEP_TARGET_NEON)
#define FIELDSTEP_TARGET neon
#define FIELDSTEP_XSIMD_ARCH neon64
#else
#define FIELDSTEP_TARGET scalar
#endif

// Vectors stay in registers only if the small functions that pass them are always inlined.
// Sanitizers take minutes to instrument the huge functions that this makes.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define FIELDSTEP_INLINE [[gnu::always_inline]] inline
#define FIELDSTEP_FLATTEN [[gnu::noinline, gnu::flatten]]
#else
#define FIELDSTEP_INLINE inline
#define FIELDSTEP_FLATTEN
#endif
