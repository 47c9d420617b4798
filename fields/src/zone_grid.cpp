#include "fields/src/zone_grid.h"

#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "fields/src/simd/zone_cells.h"

namespace fieldstep::detail {
namespace {

/// A cell is 2^level times as long as the median zone.
constexpr int kFinestLevel = -2;
constexpr std::size_t kCellsPerZone = 64;
constexpr std::size_t kEntriesPerZone = 192;
/// Up to here, a place is known to a thousandth of a cell.
constexpr double kFarthestCell = 0x1p40;
/// A zone and a row of a tile share 32 bits.
constexpr std::size_t kMostZones = (std::size_t{1} << 32) / kTileRows - 1;

std::size_t mostCellsFor(std::size_t zones) {
  return std::min(std::bit_ceil(kCellsPerZone * zones), std::size_t{1} << 24);
}

std::size_t mostEntriesFor(std::size_t zones) {
  return std::min(kEntriesPerZone * zones, std::size_t{1} << 31);
}

bool reachesEverywhere(const Zone& zone) { return zone.bounds == Zone{}.bounds; }

ZoneOutline outlineOf(const Zone& zone) {
  ZoneOutline outline;
  for (const auto axis : kAxes) {
    const double half = zone.bounds.max.*axis * 0.5 - zone.bounds.min.*axis * 0.5;
    outline.halfExtents.*axis = half;
    outline.center.*axis = std::isfinite(half) ? zone.bounds.min.*axis + half : 0;
  }
  const Vec3 half = outline.halfExtents;
  const double radius = std::max({half.x, half.y, half.z});
  outline.squaredRadius = zone.isRound ? radius * radius : dot(half, half);
  return outline;
}

}  // namespace

inline std::int64_t ZoneGrid::Axis::cellOf(double x) const {
  return static_cast<std::int64_t>(scalar::cellInLowBits(*this, x) -
                                   scalar::cellInLowBits(*this, 0));
}

inline std::uint32_t ZoneGrid::Axis::offsetOf(std::int64_t cell) const {
  return (static_cast<std::uint32_t>(cell) & mask) << shift;
}

inline std::pair<std::int64_t, std::uint32_t> ZoneGrid::Axis::cellsOf(double min,
                                                                      double max) const {
  if (!(min * cellsPerMetre > -kFarthestCell && max * cellsPerMetre < kFarthestCell))
    return {0, mask + 1};
  const std::int64_t further = std::min<std::int64_t>(cellOf(max) - cellOf(min), mask);
  return {cellOf(min), static_cast<std::uint32_t>(further) + 1};
}

void ZoneGrid::reserve(std::size_t zones) {
  if (zones <= reserved_) return;
  isUseful_ = false;  // The table points into what may now move.
  zones_.clear();
  zones_.reserve(zones);
  sizes_.reserve(zones);
  starts_.reserve(mostCellsFor(zones) + 2);
  entries_.reserve(mostEntriesFor(zones) + kEntryChunk);
  outlines_.reserve(zones);
  wide_.reserve(zones + 1);
  listed_.reserve(zones);
  reserved_ = zones;
}

void ZoneGrid::measure() {
  for (int k = 0; k < 3; ++k) {
    const auto axis = kAxes[k];
    double min = kInfinity;
    double max = -kInfinity;
    sizes_.clear();
    for (const Zone& zone : zones_) {
      const double size = zone.bounds.max.*axis - zone.bounds.min.*axis;
      if (!std::isfinite(size)) continue;
      sizes_.push_back(size);
      min = std::min(min, zone.bounds.min.*axis);
      max = std::max(max, zone.bounds.max.*axis);
    }
    axes_[k] = {};
    if (sizes_.empty()) continue;
    const auto median = sizes_.begin() + static_cast<std::ptrdiff_t>(sizes_.size() / 2);
    std::nth_element(sizes_.begin(), median, sizes_.end());
    axes_[k].median = std::max(*median, 1e-300);
    axes_[k].extent = max - min;
  }
}

/// Sizes the cells, and doubles the table along whichever axis wraps most, until none does or it is
/// full.
void ZoneGrid::layOut(int level) {
  for (Axis& axis : axes_) {
    axis.cellsPerMetre = axis.median == 0 ? 0 : std::ldexp(1 / axis.median, -level);
    axis.mask = 0;
  }
  const std::size_t mostCells = mostCellsFor(zones_.size());
  std::size_t cells = 1;
  // The first pass caps each extent, so that an outlier cannot take the whole table for one axis.
  for (const double longest : {std::sqrt(static_cast<double>(mostCells)), kInfinity}) {
    for (; 2 * cells <= mostCells; cells *= 2) {
      Axis* shortest = nullptr;
      double mostWraps = 1;
      for (Axis& axis : axes_) {
        const double wraps = std::min(axis.extent * axis.cellsPerMetre, longest) / (axis.mask + 1);
        if (wraps > mostWraps) std::tie(shortest, mostWraps) = std::pair(&axis, wraps);
      }
      if (shortest == nullptr) break;
      shortest->mask = 2 * shortest->mask + 1;
    }
  }
  int shift = 0;
  for (Axis& axis : axes_) {
    axis.shift = std::exchange(shift, shift + std::popcount(axis.mask));
    axis.usedCells = std::min(axis.mask + 1.0, axis.extent * axis.cellsPerMetre + 1);
  }
}

std::size_t ZoneGrid::cellCount() const { return std::size_t{axes_[2].mask + 1} << axes_[2].shift; }

ZoneGrid::Footprint ZoneGrid::footprintOf(const Zone& zone) const {
  std::size_t cells = 1;
  double covered = 1;
  double used = 1;
  for (int k = 0; k < 3; ++k) {
    const Axis& axis = axes_[k];
    const std::uint32_t count =
        axis.cellsOf(zone.bounds.min.*kAxes[k], zone.bounds.max.*kAxes[k]).second;
    cells *= count;
    covered *= std::min<double>(count, axis.usedCells);
    used *= axis.usedCells;
  }
  return {cells, covered / used};
}

/// A zone of the usual size is listed whatever its share, since most bodies may be outside them
/// all.
bool ZoneGrid::isWide(const Zone& zone, const Footprint& footprint) const {
  constexpr double kUsualBulk = 8;  // At most, in median zones.
  if (footprint.share * costs_.candidate < 1) return false;
  double bulk = 1;
  for (int k = 0; k < 3; ++k) {
    if (axes_[k].median != 0)
      bulk *= (zone.bounds.max.*kAxes[k] - zone.bounds.min.*kAxes[k]) / axes_[k].median;
  }
  return bulk > kUsualBulk || reachesEverywhere(zone);
}

/// For the present layout. Bodies may be spread evenly, or gather where the zones do.
ZoneGrid::Estimate ZoneGrid::estimate() {
  Estimate found;
  std::size_t listed = 0;
  std::size_t neighbours = 0;
  starts_.assign(cellCount(), 0);
  for (const Zone& zone : zones_) {
    if (reachesEverywhere(zone)) continue;
    const Footprint footprint = footprintOf(zone);
    if (isWide(zone, footprint)) {
      found.cost += 1;
      continue;
    }
    ++listed;
    found.candidates += footprint.share;
    found.entries += footprint.cells;
    const Vec3 middle = middleOf(zone.bounds);
    std::uint32_t cell = 0;
    for (int k = 0; k < 3; ++k) cell += axes_[k].offsetOf(axes_[k].cellOf(middle.*kAxes[k]));
    neighbours += starts_[cell]++;
  }
  if (listed != 0)
    found.crowding = static_cast<double>(2 * neighbours) / static_cast<double>(listed);
  found.cost += std::max(found.candidates, found.crowding) * costs_.candidate +
                static_cast<double>(found.entries) * costs_.entry;
  if (found.entries > mostEntriesFor(zones_.size())) found.cost = kInfinity;
  return found;
}

ZoneGrid::Estimate ZoneGrid::chooseLayout() {
  constexpr double kNegligibleCandidates = 0.25;
  layOut(0);
  Estimate best = estimate();
  const double listing = static_cast<double>(best.entries) * costs_.entry;
  if (best.cost - listing < kNegligibleCandidates * costs_.candidate) return best;

  int bestLevel = 0;
  for (int level = kFinestLevel;; level += level == -1 ? 2 : 1) {
    layOut(level);
    const Estimate own = estimate();
    if (own.cost < best.cost) std::tie(best, bestLevel) = std::pair(own, level);
    // Larger cells would only be more crowded.
    if (level > 0 && (cellCount() == 1 || own.crowding * costs_.candidate >= best.cost)) break;
  }
  layOut(bestLevel);
  return best;
}

/// Visits the cells that both the zone's bounds and its ball overlap.
template <class Visit>
void ZoneGrid::forEachCell(std::size_t index, Visit visit) const {
  const Bounds& bounds = zones_[index].bounds;
  const ZoneOutline& outline = outlines_[index];
  const auto along = [&](int k) {
    const Axis& axis = axes_[k];
    const auto cells = axis.cellsOf(bounds.min.*kAxes[k], bounds.max.*kAxes[k]);
    // Where the bounds wrap round the table, a cell is several places, so skip the ball test.
    const bool exact = cells.second <= axis.mask && std::isfinite(outline.squaredRadius);
    const double center = outline.center.*kAxes[k] * axis.cellsPerMetre;
    const double metresPerCell = 1 / axis.cellsPerMetre;
    return [=, &axis](std::uint32_t base, double room, auto next) {
      for (std::int64_t cell = cells.first; cell < cells.first + cells.second; ++cell) {
        const double apart = std::fabs(static_cast<double>(cell) - center);
        const double gap = exact ? std::max(apart - 0.501, 0.0) * metresPerCell : 0;
        if (!(gap * gap > room)) next(base + axis.offsetOf(cell), room - gap * gap);
      }
    };
  };
  const auto alongX = along(0);
  const auto alongY = along(1);
  along(2)(0, outline.squaredRadius, [&](std::uint32_t z, double roomZ) {
    alongY(z, roomZ, [&](std::uint32_t y, double roomY) {
      alongX(y, roomY, [&](std::uint32_t cell, double) { visit(cell); });
    });
  });
}

void ZoneGrid::fill(const Estimate& expected) {
  const auto count = static_cast<std::uint32_t>(zones_.size());
  Bounds bounds;
  outlines_.resize(count);
  wide_.clear();
  listed_.clear();
  starts_.assign(cellCount() + 2, 0);
  for (std::uint32_t index = 0; index < count; ++index) {
    if (isWide(zones_[index], footprintOf(zones_[index]))) {
      wide_.push_back(index);
      continue;
    }
    listed_.push_back(index);
    bounds.include(zones_[index].bounds);
    outlines_[index] = outlineOf(zones_[index]);
    forEachCell(index, [&](std::uint32_t cell) { ++starts_[cell + 2]; });
  }
  wide_.push_back(count);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  entries_.resize(expected.entries + kEntryChunk);
  for (const std::uint32_t index : listed_) {
    forEachCell(index,
                [&](std::uint32_t cell) { entries_[starts_[cell + 1]++] = index * kTileRows; });
  }
  entries_.back() = count * kTileRows;
  table_ = {.axes = {axes_[0], axes_[1], axes_[2]},
            .bounds = bounds,
            .emptyCell = static_cast<std::uint32_t>(cellCount()),
            .starts = starts_.data(),
            .entries = entries_.data(),
            .idleEntry = static_cast<std::uint32_t>(entries_.size() - 1),
            .outlines = outlines_.data(),
            .wide = wide_.data(),
            .count = count,
            .listedCount = static_cast<std::uint32_t>(listed_.size()),
            .candidateCost = costs_.candidate,
            .candidates = expected.candidates};
}

bool ZoneGrid::build() {
  const auto passes = static_cast<double>(
      std::ranges::count_if(zones_, [](const Zone& zone) { return !reachesEverywhere(zone); }));
  // Finding a body's cell costs about as much as a candidate.
  const double lookUp = costs_.candidate;
  if (passes <= lookUp || zones_.size() > kMostZones) return false;
  measure();
  const Estimate best = chooseLayout();
  // Among many zones a look-up is worth trying, even where they overlap.
  constexpr double kManyLookUps = 8;
  const double listing = static_cast<double>(best.entries) * costs_.entry;
  if (best.cost - listing + lookUp >= passes && passes < kManyLookUps * lookUp) return false;
  fill(best);
  return true;
}

}  // namespace fieldstep::detail
