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

constexpr double kCellsAcrossZone = 4;
constexpr std::size_t kCellsPerOp = 64;
constexpr std::size_t kEntriesPerOp = 192;
constexpr double kLastCell = 0x1p30;
/// An op and a row of a tile share 32 bits.
constexpr std::size_t kMostOps = (std::size_t{1} << 32) / kTileRows - 1;
/// A body's candidates are copied this many at a time, so that no branch depends on their number.
constexpr std::size_t kChunk = 8;

}  // namespace

inline std::uint32_t ZoneGrid::Axis::cellOf(double x) const {
  return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(scalar::cellInLowBits(*this, x)));
}

std::pair<std::uint32_t, std::uint32_t> ZoneGrid::Axis::cellsOf(double min, double max) const {
  if (!(cellsTo(min) >= 0 && cellsTo(max) < kLastCell)) return {0, mask + 1};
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
    axes_[k] = {{all.min.*axis, kCellsAcrossZone / std::max(*median, 1e-300)}};
    extent_.*axis = all.max.*axis - all.min.*axis;
  }
}

/// Doubles the table along whichever axis wraps most, until none does or it is full.
void ZoneGrid::fitTable(std::size_t mostCells) {
  for (Axis& axis : axes_) axis.mask = 0;
  std::size_t cells = 1;
  // The first pass caps each extent, so that an outlier cannot take the whole table for one axis.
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

/// Visits the cells that both the op's bounds and its ball overlap.
template <class Visit>
void ZoneGrid::forEachCell(const GravityOp& op, Visit visit) const {
  const Ball ball = ballOf(op);
  const auto along = [&](int k, std::uint32_t base, double room, auto next) {
    const Axis& axis = axes_[k];
    const auto [first, count] = axis.cellsOf(op.bounds.min.*kAxes[k], op.bounds.max.*kAxes[k]);
    // Where the bounds wrap round the table, a cell is several places, so skip the ball test.
    const bool exact = count <= axis.mask && std::isfinite(ball.squaredRadius);
    const double center = axis.cellsTo(ball.center.*kAxes[k]);
    const double metresPerCell = 1 / axis.cellsPerMetre;
    for (std::uint32_t cell = first; cell < first + count; ++cell) {
      const double gap =
          exact ? std::max(std::fabs(cell - center) - 0.501, 0.0) * metresPerCell : 0;
      if (!(gap * gap > room)) next(base + axis.offsetOf(cell), room - gap * gap);
    }
  };
  along(2, 0, ball.squaredRadius, [&](std::uint32_t z, double roomZ) {
    along(1, z, roomZ, [&](std::uint32_t y, double roomY) {
      along(0, y, roomY, [&](std::uint32_t cell, double) { visit(cell); });
    });
  });
}

bool ZoneGrid::build(std::span<const GravityOp> ops) {
  if (ops.size() > kMostOps) return false;
  const std::size_t mostCells =
      std::min(std::bit_ceil(kCellsPerOp * ops.size()), std::size_t{1} << 24);
  const std::size_t mostEntries = std::min(kEntriesPerOp * ops.size(), std::size_t{1} << 31);
  starts_.reserve(mostCells + 2);
  entries_.reserve(mostEntries + kChunk);
  sizes_.reserve(ops.size());
  balls_.resize(ops.size());
  zones_.resize(ops.size() + 1);

  measure(ops);
  for (fitTable(mostCells); entriesAtMost(ops) > mostEntries; fitTable(mostCells)) {
    for (Axis& axis : axes_) axis.cellsPerMetre /= 2;
  }
  const std::size_t cells = std::size_t{axes_[2].stride} * (axes_[2].mask + 1);
  const std::size_t entries = entriesAtMost(ops);
  // Testing one candidate costs about as much as evaluating four fields with SIMD.
  if (4 * entries > cells * ops.size()) return false;

  starts_.assign(cells + 2, 0);
  entries_.resize(entries + kChunk);
  for (const GravityOp& op : ops) forEachCell(op, [&](std::uint32_t cell) { ++starts_[cell + 2]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::uint32_t index = 0; index < ops.size(); ++index) {
    balls_[index] = ballOf(ops[index]);
    forEachCell(ops[index],
                [&](std::uint32_t cell) { entries_[starts_[cell + 1]++] = index * kTileRows; });
  }
  return true;
}

const PointZones* ZoneGrid::listPoints(std::span<const GravityOp> ops) {
  for (std::size_t index = 0; index < ops.size(); ++index) {
    const GravityOp& op = ops[index];
    if (op.shape != GravityShape::Point || op.falloff == GravityFalloff::Curve ||
        op.ownerRow != kNoRow || op.groups != kAllGroups || op.falloff != ops[0].falloff ||
        op.adds != ops[0].adds) {
      return nullptr;
    }
    zones_[index] = {op.position, op.reach, op.strength, op.radius, op.inverseSpan, op.priority};
  }
  zones_.back() = {};
  entries_.back() = static_cast<std::uint32_t>(ops.size() * kTileRows);  // A padding slot.
  points_ = {{axes_[0], axes_[1], axes_[2]},
             starts_.data(),
             entries_.data(),
             zones_.data(),
             static_cast<std::uint32_t>(entries_.size() - 1)};
  return &points_;
}

/// Pairs a tile's rows with their cells' ops, culls the pairs, and evaluates the rest. Each stage
/// is its own short loop, with few data-dependent branches. A row's pairs stay in order.
class ZonePass {
 public:
  ZonePass(const GravityRun& run, const GravityRows& tile)
      : grid_(*run.grid), ops_(run.begin), tile_(tile) {}

  [[gnu::flatten]] void run() {
    std::uint32_t cells[kTileRows];
    const auto [alongX, alongY, alongZ] = grid_.axes_;
    const std::uint32_t* starts = grid_.starts_.data();
    const std::uint32_t* entries = grid_.entries_.data();
    const auto rows = static_cast<std::uint32_t>(tile_.count);
    for (std::size_t row = 0; row < rows; ++row) {
      const auto [x, y, z] = tile_.positions[row];
      cells[row] = alongX.offsetOf(alongX.cellOf(x)) + alongY.offsetOf(alongY.cellOf(y)) +
                   alongZ.offsetOf(alongZ.cellOf(z));
      __builtin_prefetch(starts + cells[row]);
    }

    std::size_t count = 0;
    for (std::uint32_t row = 0; row < rows; ++row) {
      std::size_t next = starts[cells[row]];
      const std::size_t end = starts[cells[row] + 1];
      do {
        std::uint32_t chunk[kChunk];
        for (std::size_t i = 0; i < kChunk; ++i) chunk[i] = entries[next + i] + row;
        std::memcpy(pairs_ + count, chunk, sizeof(chunk));
        count += std::min(kChunk, end - next);
        next += kChunk;
        if (count >= kMostPairs) evaluate(sift(std::exchange(count, 0)));
      } while (next < end);
    }
    evaluate(sift(count));
  }

 private:
  static constexpr std::size_t kMostPairs = 512;
  static constexpr std::size_t kRoom = kMostPairs + kChunk;

  static std::size_t opOf(std::uint32_t pair) { return pair / kTileRows; }
  static std::size_t rowOf(std::uint32_t pair) { return pair % kTileRows; }

  /// Keeps the pairs whose row is in the op's ball, and returns how many there are.
  std::size_t sift(std::size_t count) {
    const ZoneGrid::Ball* balls = grid_.balls_.data();
    std::uint32_t inBall[kRoom];
    for (std::size_t i = 0; i < count; ++i) {
      const ZoneGrid::Ball& ball = balls[opOf(pairs_[i])];
      const Vec3 offset = tile_.positions[rowOf(pairs_[i])] - ball.center;
      inBall[i] = dot(offset, offset) <= ball.squaredRadius ? 1 : 0;
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; kept += inBall[i++]) pairs_[kept] = pairs_[i];
    return kept;
  }

  void evaluate(std::size_t count) {
    const GravityRows tile = tile_;  // A local, which no store can alias.
    scalar::Pull pulls[kRoom];
    for (std::size_t i = 0; i < count; ++i) {
      const scalar::Pull pull =
          scalar::pullAt(ops_[opOf(pairs_[i])], scalar::spread(tile.positions[rowOf(pairs_[i])]));
      scalar::assign(pulls[i].vector, pull.vector);
      pulls[i].scale = pull.scale;
      pulls[i].reaches = pull.reaches;
    }
    for (std::size_t i = 0; i < count; ++i) {
      const GravityOp& op = ops_[opOf(pairs_[i])];
      const std::size_t row = rowOf(pairs_[i]);
      const bool inGroups =
          (op.groups & (tile.groups != nullptr ? tile.groups[row] : tile.sharedGroups)) != 0;
      if (!pulls[i].reaches || !inGroups ||
          (tile.first != kNoRow && op.ownerRow == tile.first + row))
        continue;
      scalar::Real3 sum = scalar::spread(tile.sums[row]);
      scalar::combine(op, pulls[i], sum, tile.priorities[row]);
      tile.sums[row] = {sum.x, sum.y, sum.z};
    }
  }

  const ZoneGrid& grid_;
  const GravityOp* ops_;
  const GravityRows tile_;
  std::uint32_t pairs_[kRoom];
};

void addZones(const GravityRun& run, const GravityRows& rows) { ZonePass(run, rows).run(); }

}  // namespace fieldstep::detail
