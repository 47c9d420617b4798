#include "kernel/src/collision/ball_grid.h"

#include <array>
#include <bit>
#include <numeric>

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

/// Each class spans a factor of 2 in radius. The last takes all that is larger.
constexpr std::size_t kClasses = 63;
constexpr std::uint8_t kLeftOut = kClasses * BallGrid::kKinds;

constexpr std::size_t kBucketsPerSphere = 3;
constexpr std::size_t kUsualLevels = 8 * BallGrid::kKinds;

std::size_t mostBucketsFor(std::size_t spheres) { return 2 * kBucketsPerSphere * spheres; }

std::uint8_t classOf(double radius, double least) {
  // The bits of a positive double rise by 2^52 each time that it doubles.
  const auto doublings =
      (std::bit_cast<std::uint64_t>(radius) - std::bit_cast<std::uint64_t>(least)) >> 52;
  return static_cast<std::uint8_t>(std::min<std::uint64_t>(doublings, kClasses - 1));
}

}  // namespace

BallGrid::BallGrid(std::pmr::memory_resource& memory)
    : wrapped_(memory),
      levels_(memory),
      entries_(memory),
      labels_(memory),
      bucketStarts_(memory),
      classes_(memory),
      unsorted_(memory) {}

void BallGrid::reserve(std::size_t count) {
  const auto reserve = [count](auto&... columns) { (columns.reserve(count), ...); };
  reserve(wrapped_, entries_, labels_, classes_, unsorted_);
  levels_.reserve(kUsualLevels);
  bucketStarts_.reserve(mostBucketsFor(count) + 1);
}

void BallGrid::layOut(Level& level, std::size_t count) {
  level.cellsPerMetre = 0.5 / level.radius;
  const Cell low = level.cellOf(level.bounds.min);
  const Cell high = level.cellOf(level.bounds.max);
  const Cell size{high.x - low.x + 1, high.y - low.y + 1, high.z - low.z + 1};
  const double cells =
      static_cast<double>(size.x) * static_cast<double>(size.y) * static_cast<double>(size.z);
  const std::size_t buckets = std::bit_ceil(count * kBucketsPerSphere);
  if (cells <= static_cast<double>(buckets)) {
    // Every cell has a bucket of its own, and neighbours are close in memory.
    level.mask = std::bit_ceil(static_cast<std::size_t>(cells)) - 1;
    level.strideY = size.x;
    level.strideZ = size.x * size.y;
  } else {
    // The low bits, which pick the bucket, are the table's size times fractions that spread a
    // lattice evenly. The high bits keep rows apart.
    const auto stride = [&](double fraction, std::uint64_t highBits) {
      return (highBits & ~(buckets - 1)) |
             static_cast<std::uint64_t>(fraction * static_cast<double>(buckets)) | 1;
    };
    level.mask = buckets - 1;
    level.strideY = stride(0.7548776662466927, 0x9E3779B97F4A7C15);
    level.strideZ = stride(0.5698402909980532, 0xC2B2AE3D27D4EB4F);
  }
}

/// Leaves each sphere's level in `classes_`.
void BallGrid::findLevels(std::span<const Sphere> spheres, std::span<const std::uint8_t> kinds) {
  double least = kInfinity;
  for (const Sphere& sphere : spheres) {
    if (sphere.radius > 0) least = std::min(least, sphere.radius);
  }
  levels_.clear();
  levels_.reserve(kUsualLevels);
  resizeAmply(classes_, spheres.size());
  for (std::size_t index = 0; index < spheres.size(); ++index) {
    const Sphere& sphere = spheres[index];
    const std::uint8_t kind = kinds.empty() ? 0 : kinds[index];
    classes_[index] = sphere.radius > 0
                          ? static_cast<std::uint8_t>(classOf(sphere.radius, least) * kKinds + kind)
                          : kLeftOut;
    if (classes_[index] == kLeftOut) continue;
    if (classes_[index] >= levels_.size()) levels_.resize(classes_[index] + 1);
    Level& level = levels_[classes_[index]];
    level.bounds.include(sphere.center);
    level.radius = std::max(level.radius, sphere.radius);
    level.kind = kind;
    ++level.end;
  }
}

void BallGrid::build(std::span<const Sphere> spheres, const PeriodicSpace& space,
                     std::span<const std::uint8_t> kinds) {
  space_ = space;
  if (space.wraps) {
    resizeAmply(wrapped_, spheres.size());
    std::ranges::transform(spheres, wrapped_.begin(), [&](const Sphere& one) {
      return Sphere{space.inBox(one.center), one.radius};
    });
    spheres = wrapped_;
  }
  findLevels(spheres, kinds);
  std::uint32_t entries = 0;
  std::size_t buckets = 0;
  for (Level& level : levels_) {
    if (level.end == 0) continue;
    layOut(level, level.end);
    level.firstBucket = buckets;
    buckets += level.mask + 1;
    level.begin = entries;
    entries = level.end += entries;
  }

  // A counting sort, which runs backwards to leave each count at its bucket's start.
  bucketStarts_.reserve(mostBucketsFor(classes_.capacity()) + 1);
  bucketStarts_.assign(buckets + 1, 0);
  resizeAmply(unsorted_, spheres.size());
  for (std::uint32_t index = 0; index < spheres.size(); ++index) {
    if (classes_[index] == kLeftOut) continue;
    const Level& level = levels_[classes_[index]];
    const Cell cell = level.cellOf(spheres[index].center);
    const std::uint64_t row = level.rowOf(cell.y, cell.z);
    const std::size_t bucket = level.firstBucket + ((row + cell.x) & level.mask);
    unsorted_[index] = {row, index, static_cast<std::uint32_t>(bucket)};
    ++bucketStarts_[bucket];
  }
  std::partial_sum(bucketStarts_.begin(), bucketStarts_.end(), bucketStarts_.begin());
  resizeAmply(entries_, entries);
  resizeAmply(labels_, entries);
  for (std::size_t index = spheres.size(); index-- > 0;) {
    if (classes_[index] == kLeftOut) continue;
    const std::uint32_t entry = --bucketStarts_[unsorted_[index].bucket];
    entries_[entry] = spheres[index];
    labels_[entry] = unsorted_[index];
  }
  std::erase_if(levels_, [](const Level& level) { return level.end == 0; });
}

}  // namespace fieldstep::detail
