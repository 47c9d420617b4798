#pragma once

// Which cell of a ZoneTable each body is in.

#include "fields/src/simd/field_tile.h"
#include "fields/src/zone_table.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Adding 1.5 * 2^52 rounds to a whole number, and leaves that cell index in the low bits.
FIELDSTEP_INLINE LaneBits cellInLowBits(const ZoneAxis& axis, Real coordinate) {
  return toBits(coordinate * Real(axis.cellsPerMetre) + Real(0x1.8p52));
}

FIELDSTEP_INLINE Mask isWithin(const Bounds& bounds, const Real3& point) {
  return both(allAtMost(spread(bounds.min), point), allAtMost(point, spread(bounds.max)));
}

FIELDSTEP_INLINE LaneBits cellAt(const ZoneTable& table, const Real3& place) {
  const auto offsetOf = [](const ZoneAxis& axis, Real coordinate) {
    return (cellInLowBits(axis, coordinate) & LaneBits(std::uint64_t{axis.mask})) << axis.shift;
  };
  const LaneBits cell = offsetOf(table.axes[0], place.x) | offsetOf(table.axes[1], place.y) |
                        offsetOf(table.axes[2], place.z);
  const LaneBits empty(std::uint64_t{table.emptyCell});
  return toBits(choose(isWithin(table.bounds, place), fromBits(cell), fromBits(empty)));
}

/// Each body's range of the table's entries, [first, end).
struct ZoneLists {
  ZoneLists() = default;
  FIELDSTEP_INLINE ZoneLists(const ZoneTable& table, const FieldTile& tile) {
    double cells[kTileRows];
    for (std::size_t i = 0; i < tile.vectors; ++i)
      store(cells + i * kLanes, fromBits(cellAt(table, tile.position[i])));
    const std::uint32_t* const starts = table.starts;
    const std::uint32_t* const entries = table.entries;
    const std::size_t rows = tile.vectors * kLanes;
    for (std::size_t row = 0; row < rows; ++row) {
      const auto cell = __builtin_bit_cast(std::uint64_t, cells[row]);
      first[row] = starts[cell];
      end[row] = starts[cell + 1];
      __builtin_prefetch(entries + first[row]);
    }
  }

  /// Cuts the zones before `zone` off the front of each list, and returns those.
  FIELDSTEP_INLINE ZoneLists takeBefore(std::uint32_t zone, const ZoneTable& table,
                                        const FieldTile& tile) {
    ZoneLists front;
    for (std::size_t row = 0; row < tile.vectors * kLanes; ++row) {
      std::uint32_t at = front.first[row] = first[row];
      while (at != end[row] && table.entries[at] < zone * kTileRows) ++at;
      first[row] = front.end[row] = at;
    }
    return front;
  }

  std::uint32_t first[kTileRows];
  std::uint32_t end[kTileRows];
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
