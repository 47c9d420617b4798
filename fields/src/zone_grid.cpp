#include "fields/src/zone_grid.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <tuple>
#include <utility>

#include "fields/src/simd/gravity_formulas.h"

namespace fieldstep::detail {
namespace {

constexpr double kCellsAcrossZone = 3;
constexpr std::size_t kCellsPerOp = 64;
constexpr std::size_t kEntriesPerOp = 128;
constexpr double kLastCell = 0x1p30;
/// A body's candidates are copied this many at a time, so that no branch depends on their number.
constexpr std::size_t kChunk = 8;

}  // namespace

inline std::uint32_t ZoneGrid::Axis::cellOf(double x) const {
  const double cells = (x - origin) * cellsPerMetre;
  return static_cast<std::int32_t>(std::min(kLastCell, std::max(0.0, cells)));
}

std::pair<std::uint32_t, std::uint32_t> ZoneGrid::Axis::cellsOf(double min, double max) const {
  return {cellOf(min), std::min(cellOf(max) - cellOf(min), mask) + 1};
}

ZoneGrid::Ball ZoneGrid::ballOf(const GravityOp& op) {
  const Vec3 half = op.bounds.max * 0.5 - op.bounds.min * 0.5;
  const double squared = op.shape == GravityShape::Point ? half.x * half.x : dot(half, half);
  if (!std::isfinite(squared)) return {{}, kInfinity};
  return {op.bounds.min + half, squared};
}

/// Sizes the cells by the median zone.
void ZoneGrid::measure(std::span<const GravityOp> ops) {
  for (int k = 0; k < 3; ++k) {
    const auto axis = kAxes[k];
    Bounds all;
    sizes_.clear();
    for (const GravityOp& op : ops) {
      const double size = op.bounds.max.*axis - op.bounds.min.*axis;
      if (!std::isfinite(size)) continue;
      sizes_.push_back(size);
      all.include(op.bounds);
    }
    axes_[k] = {};
    extent_.*axis = 0;
    if (sizes_.empty()) continue;
    const auto median = sizes_.begin() + static_cast<std::ptrdiff_t>(sizes_.size() / 2);
    std::nth_element(sizes_.begin(), median, sizes_.end());
    axes_[k] = {all.min.*axis, kCellsAcrossZone / std::max(*median, 1e-300)};
    extent_.*axis = all.max.*axis - all.min.*axis;
  }
}

/// Doubles the table along whichever axis wraps most, until none does or it is full.
void ZoneGrid::fitTable(std::size_t mostCells) {
  for (Axis& axis : axes_) axis.mask = 0;
  std::size_t cells = 1;
  // The first round keeps an outlier from taking the whole table for its axis.
  for (const double longest : {std::sqrt(static_cast<double>(mostCells)), kInfinity}) {
    for (; 2 * cells <= mostCells; cells *= 2) {
      Axis* shortest = nullptr;
      double mostWraps = 1;
      for (int k = 0; k < 3; ++k) {
        const double wraps =
            std::min(extent_.*kAxes[k] * axes_[k].cellsPerMetre, longest) / (axes_[k].mask + 1);
        if (wraps > mostWraps) std::tie(shortest, mostWraps) = std::pair(&axes_[k], wraps);
      }
      if (shortest == nullptr) break;
      shortest->mask = 2 * shortest->mask + 1;
    }
  }
  axes_[0].stride = 1;
  for (int k = 1; k < 3; ++k) axes_[k].stride = axes_[k - 1].stride * (axes_[k - 1].mask + 1);
}

std::size_t ZoneGrid::entriesAtMost(std::span<const GravityOp> ops) const {
  std::size_t total = 0;
  for (const GravityOp& op : ops) {
    std::size_t cells = 1;
    for (int k = 0; k < 3; ++k)
      cells *= axes_[k].cellsOf(op.bounds.min.*kAxes[k], op.bounds.max.*kAxes[k]).second;
    total += cells;
  }
  return total;
}

template <class Visit>
void ZoneGrid::forEachCell(const GravityOp& op, Visit visit) const {
  const auto along = [&](int k, std::uint32_t base, auto next) {
    const Axis& axis = axes_[k];
    const auto [first, count] = axis.cellsOf(op.bounds.min.*kAxes[k], op.bounds.max.*kAxes[k]);
    for (std::uint32_t cell = first; cell < first + count; ++cell) next(base + axis.offsetOf(cell));
  };
  along(2, 0, [&](std::uint32_t z) { along(1, z, [&](std::uint32_t y) { along(0, y, visit); }); });
}

bool ZoneGrid::build(std::span<const GravityOp> ops) {
  const std::size_t mostCells =
      std::min(std::bit_ceil(kCellsPerOp * ops.size()), std::size_t{1} << 24);
  const std::size_t mostEntries = std::min(kEntriesPerOp * ops.size(), std::size_t{1} << 31);
  starts_.reserve(mostCells + 2);
  entries_.reserve(mostEntries + kChunk);
  sizes_.reserve(ops.size());
  balls_.resize(ops.size());

  measure(ops);
  for (fitTable(mostCells); entriesAtMost(ops) > mostEntries; fitTable(mostCells)) {
    for (Axis& axis : axes_) axis.cellsPerMetre /= 2;
  }
  const std::size_t cells = std::size_t{axes_[2].stride} * (axes_[2].mask + 1);
  const std::size_t entries = entriesAtMost(ops);
  // A candidate costs about as much as four fields do in vectors.
  if (4 * entries > cells * ops.size()) return false;

  starts_.assign(cells + 2, 0);
  entries_.resize(entries + kChunk);
  for (const GravityOp& op : ops) forEachCell(op, [&](std::uint32_t cell) { ++starts_[cell + 2]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::uint32_t index = 0; index < ops.size(); ++index) {
    balls_[index] = ballOf(ops[index]);
    forEachCell(ops[index], [&](std::uint32_t cell) { entries_[starts_[cell + 1]++] = index; });
  }
  return true;
}

/// Pairs a tile's rows with their cells' ops, sifts the pairs, and evaluates the rest. Each is a
/// short loop of its own, in which no branch depends on a body's data. A row's pairs stay in order.
class ZonePass {
 public:
  ZonePass(const GravityRun& run, const GravityLanes& tile)
      : grid_(*run.grid), ops_(run.begin), tile_(tile) {}

  [[gnu::flatten]] void run() {
    std::uint32_t firsts[kTileRows];
    std::uint32_t ends[kTileRows];
    const auto [alongX, alongY, alongZ] = grid_.axes_;
    const std::size_t rows = tile_.rows;
    for (std::size_t row = 0; row < rows; ++row) {
      scalar::assign(points_[row], vectorAt(tile_.positions + placeOf(row)));
      const auto [x, y, z] = points_[row];
      const std::uint32_t* start =
          &grid_.starts_[alongX.offsetOf(alongX.cellOf(x)) + alongY.offsetOf(alongY.cellOf(y)) +
                         alongZ.offsetOf(alongZ.cellOf(z))];
      firsts[row] = start[0];
      ends[row] = start[1];
      __builtin_prefetch(&grid_.entries_[start[0]]);
    }

    const std::uint32_t* entries = grid_.entries_.data();
    std::size_t pairs = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      std::size_t next = firsts[row];
      do {
        std::memcpy(pairedOps_ + pairs, entries + next, kChunk * sizeof(*entries));
        std::fill_n(pairedRows_ + pairs, kChunk, static_cast<std::uint16_t>(row));
        pairs += std::min(kChunk, ends[row] - next);
        next += kChunk;
        if (pairs >= kMostPairs) evaluate(sift(std::exchange(pairs, 0)));
      } while (next < ends[row]);
    }
    evaluate(sift(pairs));
  }

 private:
  static constexpr std::size_t kMostPairs = 512;
  static constexpr std::size_t kRoom = kMostPairs + kChunk;

  std::size_t placeOf(std::size_t row) const { return 3 * row - 2 * (row & (tile_.lanes - 1)); }
  scalar::Real3 vectorAt(const double* at) const {
    return {at[0], at[tile_.lanes], at[2 * tile_.lanes]};
  }

  /// Lists the pairs whose row is in the op's ball, and returns how many there are.
  std::size_t sift(std::size_t pairs) {
    const ZoneGrid::Ball* balls = grid_.balls_.data();
    bool inBall[kRoom];
    for (std::size_t i = 0; i < pairs; ++i) {
      const ZoneGrid::Ball& ball = balls[pairedOps_[i]];
      const scalar::Real3 offset = points_[pairedRows_[i]] - scalar::spread(ball.center);
      inBall[i] = dot(offset, offset) <= ball.squaredRadius;
    }
    std::size_t count = 0;
    for (std::size_t i = 0; i < pairs; ++i) {
      kept_[count] = static_cast<std::uint16_t>(i);
      count += inBall[i] ? 1 : 0;
    }
    return count;
  }

  void evaluate(std::size_t count) {
    scalar::Pull pulls[kRoom];
    for (std::size_t i = 0; i < count; ++i) {
      const GravityOp& op = ops_[pairedOps_[kept_[i]]];
      const std::size_t row = pairedRows_[kept_[i]];
      const scalar::Pull pull = scalar::pullAt(op, points_[row]);
      const bool inGroups =
          (op.groups & (tile_.groups != nullptr ? tile_.groups[row] : tile_.sharedGroups)) != 0;
      const bool ownsIt = tile_.firstRow != kNoRow && op.ownerRow == tile_.firstRow + row;
      scalar::assign(pulls[i].value, pull.value);
      pulls[i].reaches = scalar::both(pull.reaches, inGroups && !ownsIt);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = pairedRows_[kept_[i]];
      double* at = tile_.sums + placeOf(row);
      scalar::Real3 sum = vectorAt(at);
      scalar::combine(ops_[pairedOps_[kept_[i]]], pulls[i].value, pulls[i].reaches, sum,
                      tile_.priorities[row]);
      at[0] = sum.x;
      at[tile_.lanes] = sum.y;
      at[2 * tile_.lanes] = sum.z;
    }
  }

  const ZoneGrid& grid_;
  const GravityOp* ops_;
  const GravityLanes tile_;
  scalar::Real3 points_[kTileRows];
  std::uint32_t pairedOps_[kRoom];
  std::uint16_t pairedRows_[kRoom];
  std::uint16_t kept_[kRoom];
};

void addZones(const GravityRun& run, const GravityLanes& tile) { ZonePass(run, tile).run(); }

}  // namespace fieldstep::detail
