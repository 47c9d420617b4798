// Each stage is its own short loop, with few branches that depend on the data. Built once per
// instruction set.

#include "fields/src/simd/zone_pairs.h"

#include "layouts/src/simd/scattered.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

ZonePairs::ZonePairs(const ZoneTable& table, const FieldTile& tile)
    : table_(table), tile_(tile), lists_(table, tile) {
  std::size_t busy = 0;
  std::size_t candidates = 0;
  const auto rows = static_cast<std::uint32_t>(tile.rows);
  for (std::uint32_t row = 0; row < rows; ++row) {
    const std::uint32_t own = lists_.end[row] - lists_.first[row];
    busyRows_[busy] = row;
    busy += own != 0 ? 1 : 0;
    candidates += own;
  }
  busyCount_ = busy;
  candidatesLeft_ = candidates;
}

bool ZonePairs::savesWork() const {
  // Costs are for a body among eight lanes. Starting a pass takes as long as some vectors of it.
  constexpr std::size_t kBodiesPerVector = 8;
  constexpr std::size_t kVectorsPerStart = 8;
  const std::size_t passCost = (tile_.vectors + kVectorsPerStart) * kBodiesPerVector;
  return static_cast<double>(candidatesLeft_) * table_.candidateCost <
         static_cast<double>(table_.listedCount * passCost);
}

/// Finds where each busy row's list must stop for the batch to fit. One zone always does.
void ZonePairs::limitBatch(std::uint32_t* stops) {
  static_assert(kMostCandidates >= kTileRows);
  for (std::size_t n = 0; n < busyCount_; ++n) stops[n] = lists_.end[busyRows_[n]];
  std::uint32_t zones = table_.count - nextZone_;
  for (std::size_t candidates = candidatesLeft_; candidates > kMostCandidates;) {
    zones /= 2;
    for (std::size_t n = 0; n < busyCount_; ++n) {
      const std::uint32_t first = lists_.first[busyRows_[n]];
      for (; stops[n] != first && zoneOfPair(table_.entries[stops[n] - 1]) >= nextZone_ + zones;
           --stops[n])
        --candidates;
    }
  }
  nextZone_ += zones;
}

/// Pairs each busy row with the zones of its list, and returns how many pairs that makes.
std::size_t ZonePairs::takeCandidates(const std::uint32_t* stops) {
  using Chunk = std::uint32_t __attribute__((vector_size(kEntryChunk * sizeof(std::uint32_t))));
  const std::uint32_t* const entries = table_.entries;
  std::size_t count = 0;
  for (std::size_t n = 0; n < busyCount_; ++n) {
    const std::uint32_t row = busyRows_[n];
    const std::uint32_t* const list = entries + lists_.first[row];
    const std::size_t length = stops[n] - lists_.first[row];
    std::size_t at = 0;
    do {
      Chunk chunk;
      __builtin_memcpy(&chunk, list + at, sizeof(chunk));
      chunk += row;
      __builtin_memcpy(pairs_ + count + at, &chunk, sizeof(chunk));
      at += kEntryChunk;
    } while (at < length);
    count += length;
    lists_.first[row] = stops[n];
  }
  candidatesLeft_ -= count;
  return count;
}

/// Keeps the pairs whose row is in the zone's outline, with its vector in place of the row.
std::size_t ZonePairs::sift(std::size_t count) {
  static_assert(kLanes <= kEntryChunk);
  constexpr std::uint32_t kOutlineDoubles = sizeof(ZoneOutline) / sizeof(double);
  constexpr auto kWidth = static_cast<std::uint32_t>(kLanes);
  const ZoneOutline* const outlines = table_.outlines;
  const auto* const positions = reinterpret_cast<const double*>(tile_.position);
  for (std::size_t lane = 0; count != 0 && lane < kLanes; ++lane) pairs_[count + lane] = pairs_[0];
  for (std::size_t n = 0; n < count; n += kLanes) {
    std::uint32_t zones[kLanes];
    std::uint32_t places[kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const std::uint32_t pair = pairs_[n + lane];
      const std::uint32_t row = pair % kTileRows;
      zones[lane] = zoneOfPair(pair) * kOutlineDoubles;
      places[lane] = row / kWidth * 3 * kWidth + row % kWidth;
      pairs_[n + lane] = pair - row + row / kWidth;
    }
    Real4 ball = load4(&outlines->center.x, zones);
    Real3 offset = Real3{gather(positions, places), gather(positions + kLanes, places),
                         gather(positions + 2 * kLanes, places)} -
                   ball.xyz;
    const Mask inBox = allAtMost(magnitudes(offset), load4(&outlines->halfExtents.x, zones).xyz);
    spare_[n / kLanes] =
        static_cast<std::uint32_t>(bitsOf(both(inBox, dot(offset, offset) <= ball.w)));
  }
  std::size_t kept = 0;
  for (std::size_t n = 0; n < count; ++n) {
    pairs_[kept] = pairs_[n];
    kept += spare_[n / kLanes] >> n % kLanes & 1;
  }
  return kept;
}

/// A radix sort, which keeps each zone's vectors in order. Returns where it has left the pairs.
std::uint32_t* ZonePairs::sortByZone(std::size_t count) {
  constexpr int kDigitBits = 5;
  constexpr std::size_t kDigits = 1 << kDigitBits;
  std::uint32_t* from = pairs_;
  std::uint32_t* to = spare_;
  for (int shift = 0; count > 1 && (table_.count - 1) >> shift != 0; shift += kDigitBits) {
    const auto digitOf = [shift](std::uint32_t pair) {
      return (zoneOfPair(pair) >> shift) % kDigits;
    };
    std::uint32_t places[kDigits + 1]{};
    for (std::size_t n = 0; n < count; ++n) ++places[digitOf(from[n]) + 1];
    for (std::size_t digit = 1; digit < kDigits; ++digit) places[digit] += places[digit - 1];
    for (std::size_t n = 0; n < count; ++n) to[places[digitOf(from[n])]++] = from[n];
    std::uint32_t* const sorted = to;
    to = from;
    from = sorted;
  }
  return from;
}

PairSpan ZonePairs::nextBatch() {
  std::uint32_t stops[kTileRows];
  limitBatch(stops);
  const std::size_t count = sift(takeCandidates(stops));
  std::uint32_t* const pairs = sortByZone(count);
  std::size_t distinct = 0;
  std::uint32_t last = ~std::uint32_t{0};
  for (std::size_t n = 0; n < count; ++n) {
    const std::uint32_t pair = pairs[distinct] = pairs[n];
    distinct += pair != last ? 1 : 0;
    last = pair;
  }
  return {pairs, pairs + distinct};
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
