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

/// Each body's range of grid entries, [first, end).
struct ZoneLists {
  FIELDSTEP_INLINE ZoneLists(const PointZones& grid, const FieldTile& tile) {
    const ZoneAxis axes[] = {grid.axes[0], grid.axes[1], grid.axes[2]};
    double cells[3][kTileRows];
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      store(cells[0] + i * kLanes, cellInLowBits(axes[0], tile.position[i].x));
      store(cells[1] + i * kLanes, cellInLowBits(axes[1], tile.position[i].y));
      store(cells[2] + i * kLanes, cellInLowBits(axes[2], tile.position[i].z));
    }
    const std::size_t rows = tile.vectors * kLanes;
    for (std::size_t row = 0; row < rows; ++row) {  // A separate loop, so that it vectorises.
      std::uint32_t cell = 0;
      for (std::size_t k = 0; k < 3; ++k) {
        cell += static_cast<std::uint32_t>(__builtin_bit_cast(std::uint64_t, cells[k][row]) &
                                           axes[k].mask) *
                static_cast<std::uint32_t>(axes[k].stride);
      }
      first[row] = cell;
    }
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t cell = first[row];
      first[row] = grid.starts[cell];
      end[row] = grid.starts[cell + 1];
      __builtin_prefetch(grid.entries + first[row]);
    }
  }

  std::uint32_t first[kTileRows];
  std::uint32_t end[kTileRows];
};

template <GravityFalloff kFalloff, bool kAdds>
FIELDSTEP_FLATTEN void addListedZones(const PointZones& grid, const FieldTile& tile,
                                      const ZoneLists& lists, Real3* sums, Real* priorities) {
  constexpr std::uint32_t kZoneDoubles = sizeof(PointZone) / sizeof(double);
  const std::uint32_t* const entries = grid.entries;
  const PointZone* const zones = grid.zones;
  const std::uint32_t idle = grid.idleEntry;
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

/// `sample` is any op of the run.
inline void addPointZones(const PointZones& grid, const GravityOp& sample, const FieldTile& tile,
                          Real3* sums, Real* priorities) {
  const ZoneLists lists(grid, tile);
  const auto with = [&]<GravityFalloff kFalloff>() {
    (sample.adds ? addListedZones<kFalloff, true>
                 : addListedZones<kFalloff, false>)(grid, tile, lists, sums, priorities);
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
