#pragma once

#include <vector>

#include "fields/src/zone_table.h"

namespace fieldstep::detail {

/// Where a force field or a gravity field may act. By default that is everywhere.
struct Zone {
  Bounds bounds = boxOf({kInfinity, kInfinity, kInfinity});
  bool isRound = false;  ///< It is within the ball that fits those bounds.

  friend bool operator==(const Zone&, const Zone&) = default;
};

/// What a grid's work costs. The unit is one body's share of one zone's pass over a tile.
struct ZoneCosts {
  double candidate = 0;  ///< Pairing a body with one zone of its cell.
  double entry = 0;  ///< Listing a zone in a cell, divided among the samplings that will use it.

  friend bool operator==(const ZoneCosts&, const ZoneCosts&) = default;
};

/// Builds a ZoneTable. Its cells wrap round, so an outlying zone costs no more than a near one. Its
/// layout affects speed alone. Use it in the standard floating-point mode.
class ZoneGrid {
 public:
  /// Updates for at most that many zones then allocate nothing.
  void reserve(std::size_t zones);

  /// The table of the zones `zoneAt(index)`, or null if it would save no work. It is rebuilt only
  /// if something has changed.
  template <class ZoneAt>
  const ZoneTable* update(std::size_t count, ZoneCosts costs, ZoneAt zoneAt) {
    reserve(count);
    bool changed = count != zones_.size() || costs != costs_;
    zones_.resize(count);
    costs_ = costs;
    for (std::size_t index = 0; index < count; ++index) {
      const Zone zone = zoneAt(index);
      changed |= zone != zones_[index];
      zones_[index] = zone;
    }
    if (changed) isUseful_ = build();
    return isUseful_ ? &table_ : nullptr;
  }

 private:
  struct Axis : ZoneAxis {
    double median = 0;     ///< m, of the zones' finite sizes. 0 if there is none.
    double extent = 0;     ///< m, of those zones together.
    double usedCells = 1;  ///< Of the table, by that extent.

    /// Monotonic in `x`, so a point within some bounds is within their cells. Far from the origin
    /// the result is arbitrary, so `cellsOf` gives every cell to bounds that reach so far.
    std::int64_t cellOf(double x) const;
    std::uint32_t offsetOf(std::int64_t cell) const;
    /// The first cell, and how many there are.
    std::pair<std::int64_t, std::uint32_t> cellsOf(double min, double max) const;
  };

  struct Footprint {
    std::size_t cells = 1;
    double share = 1;  ///< Of the cells that are in use.
  };

  struct Estimate {
    double cost = 0;  ///< For each body, leaving out the zones that reach everywhere.
    double candidates = 0;
    double crowding = 0;      ///< How many others have their middle in the same cell as a zone's.
    std::size_t entries = 0;  ///< At most.
  };

  bool build();
  void measure();
  void layOut(int level);
  std::size_t cellCount() const;
  Footprint footprintOf(const Zone& zone) const;
  bool isWide(const Zone& zone, const Footprint& footprint) const;
  Estimate estimate();
  Estimate chooseLayout();
  template <class Visit>
  void forEachCell(std::size_t index, Visit visit) const;
  void fill(const Estimate& expected);

  std::vector<Zone> zones_;
  ZoneCosts costs_;
  std::size_t reserved_ = 0;
  bool isUseful_ = false;
  Axis axes_[3];
  std::vector<double> sizes_;

  ZoneTable table_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> entries_;
  std::vector<ZoneOutline> outlines_;
  std::vector<std::uint32_t> wide_;
  std::vector<std::uint32_t> listed_;
};

}  // namespace fieldstep::detail
