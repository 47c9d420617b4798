#pragma once

// Pairs a table's zones with the vectors of a tile that they may reach, so that a body pays only
// for the zones near it and still takes them in order.

#include "fields/src/simd/zone_cells.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// A pair is a zone's index times kTileRows, plus that of a vector.
FIELDSTEP_INLINE std::uint32_t zoneOfPair(std::uint32_t pair) { return pair / kTileRows; }
FIELDSTEP_INLINE std::uint32_t vectorOfPair(std::uint32_t pair) { return pair % kTileRows; }

/// Pairs in rising order, without repeats.
struct PairSpan {
  const std::uint32_t* begin;
  const std::uint32_t* end;
};

/// Finds the pairs in batches of consecutive zones. A body with a NaN in its place is in none.
class ZonePairs {
 public:
  ZonePairs(const ZoneTable& table, const FieldTile& tile);

  /// Whether that is quicker than a pass for every zone. Ask before the first batch.
  bool savesWork() const;
  bool hasMore() const { return candidatesLeft_ != 0; }
  PairSpan nextBatch();

 private:
  static constexpr std::size_t kMostCandidates = 2048;
  static constexpr std::size_t kRoom = kMostCandidates + kEntryChunk;

  void limitBatch(std::uint32_t* stops);
  std::size_t takeCandidates(const std::uint32_t* stops);
  std::size_t sift(std::size_t count);
  std::uint32_t* sortByZone(std::size_t count);

  const ZoneTable& table_;
  const FieldTile& tile_;
  ZoneLists lists_;
  std::uint32_t busyRows_[kTileRows];  // Those whose cell lists a zone.
  std::size_t busyCount_ = 0;
  std::size_t candidatesLeft_ = 0;
  std::uint32_t nextZone_ = 0;
  std::uint32_t pairs_[kRoom];
  std::uint32_t spare_[kRoom];
};

/// Goes through the zones in order. It calls `everywhere(zone)` for each that may reach any vector,
/// and `near(PairSpan)` for those between, which reach at most the vectors of their pairs.
template <class Near, class Everywhere>
FIELDSTEP_INLINE void forEachZone(const ZoneTable& table, const FieldTile& tile, Near near,
                                  Everywhere everywhere) {
  ZonePairs found(table, tile);
  if (!found.savesWork()) {
    for (std::uint32_t zone = 0; zone < table.count; ++zone) everywhere(zone);
    return;
  }
  const std::uint32_t* wide = table.wide;
  while (found.hasMore()) {
    for (PairSpan left = found.nextBatch(); left.begin != left.end;) {
      for (; *wide < zoneOfPair(*left.begin); ++wide) everywhere(*wide);
      const std::uint32_t* stop = zoneOfPair(left.end[-1]) < *wide ? left.end : left.begin;
      while (stop != left.end && zoneOfPair(*stop) < *wide) ++stop;
      near(PairSpan{left.begin, stop});
      left.begin = stop;
    }
  }
  for (; *wide != table.count; ++wide) everywhere(*wide);
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
