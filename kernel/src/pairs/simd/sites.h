#pragma once

#include "kernel/src/pairs/pair_job.h"
#include "layouts/src/simd/scattered.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

inline constexpr std::uint32_t kSiteOffsets[] = {0, 4, 8, 12, 16, 20, 24, 28};

/// Consecutive sites, one to a lane.
FIELDSTEP_INLINE Real4 loadSites(const Site* first) { return load4(&first->x, kSiteOffsets); }

FIELDSTEP_INLINE Real3 spread(const Site& site) {
  return {Real(site.x), Real(site.y), Real(site.z)};
}

/// For the vector of targets from `place` on.
FIELDSTEP_INLINE void storeResults(const PairJob& job, std::size_t place, const Real3& force,
                                   Real number, Real extra) {
  store4(&job.results[place].x, kSiteOffsets, {{force.x, force.y, force.z}, number});
  store(job.extras + place, extra);
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
