#pragma once

// A ZoneGrid as plain data, which the per-ISA kernels read.

#include "fields/src/field_op.h"
#include "geometry/src/bounds.h"

namespace fieldstep::detail {

/// One axis of a grid, whose cells wrap round.
struct ZoneAxis {
  double cellsPerMetre = 0;
  std::uint32_t mask = 0;  ///< The table's length along it, less 1.
  int shift = 0;           ///< Of its bits in a cell's index.
};

/// A zone reaches only what is both in this box and in this ball.
struct alignas(64) ZoneOutline {
  Vec3 center;
  double squaredRadius = 0;
  Vec3 halfExtents;
  double unused = 0;  ///< The kernels load four numbers at a time.
};

/// Lists, for each cell of space, the zones that may reach it, in order.
struct ZoneTable {
  ZoneAxis axes[3];
  Bounds bounds;                           ///< Of all the listed zones.
  std::uint32_t emptyCell = 0;             ///< Stands for every place outside those.
  const std::uint32_t* starts = nullptr;   ///< Each cell's first entry, and then the end.
  const std::uint32_t* entries = nullptr;  ///< Zones' indices, times kTileRows.
  std::uint32_t idleEntry = 0;             ///< An entry whose index is `count`.
  const ZoneOutline* outlines = nullptr;   ///< One for each zone.
  /// The zones that are too wide to list, in order, and then `count`.
  const std::uint32_t* wide = nullptr;
  std::uint32_t count = 0;
  std::uint32_t listedCount = 0;
  double candidateCost = 0;  ///< As in ZoneCosts.
  double candidates = 0;     ///< How many entries a cell that is in use is expected to have.
};

/// Entries may be read this many at a time, since as many follow the last.
inline constexpr std::size_t kEntryChunk = 8;

}  // namespace fieldstep::detail
