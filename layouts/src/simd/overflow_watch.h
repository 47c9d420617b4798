#pragma once

#include "layouts/src/simd/real3.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// A sum of vectors that is non-finite if any of them is, and very rarely otherwise.
struct OverflowWatch {
  Real sum = Real(0.0);

  FIELDSTEP_INLINE void see(const Real3& v) { sum = sum + ((v.x + v.y) + v.z); }
  FIELDSTEP_INLINE bool alarmed() const { return !allLanes(sum - sum == Real(0.0)); }
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
