#pragma once

// Gravity from a run of point zones, with a body in each lane. The lanes walk their cells' lists in
// step. A lane whose list has ended takes a dummy zone that reaches nothing.

#include "fields/src/simd/field_tile.h"
#include "fields/src/simd/gravity_formulas.h"
#include "layouts/src/simd/scattered.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// A PointZone for each lane, under GravityOp's names.
template <GravityFalloff kFalloff, bool kAdds>
struct LaneZones {
  static constexpr GravityFalloff falloff = kFalloff;
  static constexpr bool adds = kAdds;

  FIELDSTEP_INLINE LaneZones(const Real4& place, const Real4& pull)
      : position{place.xyz.x, place.xyz.y, place.xyz.z},
        reach(place.w),
        strength(pull.xyz.x),
        radius(pull.xyz.y),
        inverseSpan(pull.xyz.z),
        priority(pull.w) {}

  Real3 position;
  Real reach;
  Real strength;
  Real radius;
  Real inverseSpan;
  Real priority;
};

template <GravityFalloff kFalloff, bool kAdds>
FIELDSTEP_FLATTEN void addListedZones(const GravityRun& run, const FieldTile& tile,
                                      const ZoneLists& lists, Real3* sums, Real* priorities) {
  constexpr std::uint32_t kZoneDoubles = sizeof(PointZone) / sizeof(double);
  const std::uint32_t* const entries = run.grid->entries;
  const PointZone* const zones = run.points;
  const std::uint32_t idle = run.grid->idleEntry;
  for (std::size_t i = 0; i < tile.vectors; ++i) {
    const std::uint32_t* first = lists.first + i * kLanes;
    const std::uint32_t* end = lists.end + i * kLanes;
    std::uint32_t longest = 0;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      longest = end[lane] - first[lane] > longest ? end[lane] - first[lane] : longest;
    }
    Real3 sum{sums[i].x, sums[i].y, sums[i].z};
    Real priority = priorities[i];
    for (std::uint32_t round = 0; round < longest; ++round) {
      std::uint32_t offsets[kLanes];
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const std::uint32_t at = first[lane] + round;
        offsets[lane] = entries[at < end[lane] ? at : idle] / (kTileRows / kZoneDoubles);
      }
      const LaneZones<kFalloff, kAdds> op(load4(&zones->position.x, offsets),
                                          load4(&zones->strength, offsets));
      combine(op, centralPull(op, op.position - tile.position[i]), sum, priority);
    }
    assign(sums[i], sum);
    priorities[i] = priority;
  }
}

inline void addPointZones(const GravityRun& run, const FieldTile& tile, const ZoneLists& lists,
                          Real3* sums, Real* priorities) {
  const GravityOp& sample = *run.firstPoint;
  const auto with = [&]<GravityFalloff kFalloff>() {
    (sample.adds ? addListedZones<kFalloff, true>
                 : addListedZones<kFalloff, false>)(run, tile, lists, sums, priorities);
  };
  if (sample.falloff == GravityFalloff::Constant) {
    with.template operator()<GravityFalloff::Constant>();
  } else if (sample.falloff == GravityFalloff::Linear) {
    with.template operator()<GravityFalloff::Linear>();
  } else {
    with.template operator()<GravityFalloff::InverseSquare>();
  }
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
