#pragma once

#include "fieldstep/isa.h"

// FIELDSTEP_DISPATCH(Table, name) declares the function table `name` that each build of a per-ISA
// source defines, and `active<Table>()`, which returns the one to use. Place it in namespace
// fieldstep::detail, in a file built for the baseline CPU.

#define FIELDSTEP_DECLARE_TABLE(isa, Table, name) \
  namespace isa {                                 \
  extern const Table name;                        \
  }

#if defined(__x86_64__)
#define FIELDSTEP_DISPATCH(Table, name)        \
  FIELDSTEP_DECLARE_TABLE(scalar, Table, name) \
  FIELDSTEP_DECLARE_TABLE(sse2, Table, name)   \
  FIELDSTEP_DECLARE_TABLE(avx2, Table, name)   \
  FIELDSTEP_DECLARE_TABLE(avx512, Table, name) \
  const Table& active##Table() {               \
    switch (activeIsa()) {                     \
      case Isa::Avx512: return avx512::name;   \
      case Isa::Avx2: return avx2::name;       \
      case Isa::Sse2: return sse2::name;       \
      default: return scalar::name;            \
    }                                          \
  }
#else
#define FIELDSTEP_DISPATCH(Table, name)        \
  FIELDSTEP_DECLARE_TABLE(scalar, Table, name) \
  FIELDSTEP_DECLARE_TABLE(neon, Table, name)   \
  const Table& active##Table() { return activeIsa() == Isa::Neon ? neon::name : scalar::name; }
#endif
