#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "kernel/src/state/periodic_space.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

/// Finds spheres that overlap, in unbounded space and at a cost that follows their count. Those of
/// each size class have a grid of their own, whose cells wrap around a table.
class BallGrid {
 public:
  /// Finite. One without a radius is left out.
  struct Sphere {
    Vec3 center;
    double radius = 0;
  };

  explicit BallGrid(std::pmr::memory_resource& memory);

  /// Spheres of the same kind, unless it is 0, ignore each other.
  static constexpr std::size_t kKinds = 4;

  /// After this, building it from so many allocates nothing.
  void reserve(std::size_t count);
  /// `kinds` is empty, or has one for each sphere.
  void build(std::span<const Sphere> spheres, const PeriodicSpace& space,
             std::span<const std::uint8_t> kinds = {});

  /// Entries are the spheres in the grid's own order: smaller classes first, and then by cell.
  std::size_t size() const { return entries_.size(); }
  /// Its place in what the grid was built from.
  std::uint32_t indexOf(std::size_t entry) const { return labels_[entry].index; }

  /// Calls `visit(index)` for those that overlap `sphere`, until it returns false.
  template <class Visit>
  void forEachNear(const Sphere& sphere, Visit visit) const {
    for (const Level& level : levels_) {
      if (!searchImages(level, sphere, 0, visit)) return;
    }
  }

  /// The same for the entries that come after `entry`, which finds each pair once.
  template <class Visit>
  void forEachAfter(std::size_t entry, Visit visit) const {
    const Level* own = levels_.data();
    while (own->end <= entry) ++own;
    for (const Level& level : std::span(own, levels_.data() + levels_.size())) {
      if (own->kind != 0 && level.kind == own->kind) continue;
      if (!searchImages(level, entries_[entry], entry + 1, visit)) return;
    }
  }

 private:
  struct Cell {
    std::int64_t x, y, z;
  };

  struct Level {
    Bounds bounds;  // Of the centres.
    double radius = 0;
    double cellsPerMetre = 0;
    std::uint64_t strideY = 0;
    std::uint64_t strideZ = 0;
    std::size_t firstBucket = 0;
    std::size_t mask = 0;
    std::uint32_t begin = 0;  // Of its entries.
    std::uint32_t end = 0;
    std::uint8_t kind = 0;

    /// Points beyond the bounds get the nearest cell.
    Cell cellOf(Vec3 point) const {
      const auto along = [&](auto axis) {
        constexpr double kFarthest = 0x1p61;
        const double inside = std::min(std::max(point.*axis, bounds.min.*axis), bounds.max.*axis);
        const double cells = std::min(std::max(inside * cellsPerMetre, -kFarthest), kFarthest);
        const auto whole = static_cast<std::int64_t>(cells);
        return whole - (cells < static_cast<double>(whole) ? 1 : 0);
      };
      return {along(&Vec3::x), along(&Vec3::y), along(&Vec3::z)};
    }
    /// The cells of a row along X have consecutive buckets, from this number on.
    std::uint64_t rowOf(std::int64_t y, std::int64_t z) const { return strideY * y + strideZ * z; }
  };

  struct Label {
    std::uint64_t row;
    std::uint32_t index;
    std::uint32_t bucket;
  };

  void findLevels(std::span<const Sphere> spheres, std::span<const std::uint8_t> kinds);
  static void layOut(Level& level, std::size_t count);

  template <class Visit>
  bool search(const Level& level, const Sphere& sphere, std::size_t first, Visit& visit) const;
  template <class Visit>
  bool searchImages(const Level& level, const Sphere& sphere, std::size_t first,
                    Visit& visit) const;

  PeriodicSpace space_;
  Column<Sphere> wrapped_;
  Column<Level> levels_;
  Column<Sphere> entries_;
  Column<Label> labels_;
  Column<std::uint32_t> bucketStarts_;
  Column<std::uint8_t> classes_;  // By index, as is the next.
  Column<Label> unsorted_;
};

template <class Visit>
bool BallGrid::searchImages(const Level& level, const Sphere& sphere, std::size_t first,
                            Visit& visit) const {
  if (!space_.wraps) return search(level, sphere, first, visit);
  const double reach = (sphere.radius + level.radius) * (1 + 1e-6);
  bool goesOn = true;
  if (2 * reach < space_.leastPeriod) {
    space_.forEachImage(sphere.center, reach, [&](Vec3 center) {
      goesOn = goesOn && search(level, {center, sphere.radius + space_.rounding()}, first, visit);
    });
    return goesOn;
  }
  // Several images may overlap one entry.
  for (std::size_t entry = std::max<std::size_t>(level.begin, first); goesOn && entry < level.end;
       ++entry) {
    const Vec3 offset = space_.shortest(entries_[entry].center - sphere.center);
    const double radii = entries_[entry].radius + sphere.radius + space_.rounding();
    goesOn = dot(offset, offset) > radii * radii || visit(labels_[entry].index);
  }
  return goesOn;
}

template <class Visit>
bool BallGrid::search(const Level& level, const Sphere& sphere, std::size_t first,
                      Visit& visit) const {
  const double reach = (sphere.radius + level.radius) * (1 + 1e-9);
  if (!(squaredDistance(level.bounds, sphere.center) <= reach * reach)) return true;

  // Rows may share buckets, so `row`, unless null, says which one is meant.
  const auto scan = [&](std::size_t begin, std::size_t end, const std::uint64_t* row) {
    for (std::size_t entry = std::max(begin, first); entry < end; ++entry) {
      const Vec3 offset = entries_[entry].center - sphere.center;
      const double radii = entries_[entry].radius + sphere.radius;
      if (dot(offset, offset) > radii * radii) continue;
      if ((row == nullptr || labels_[entry].row == *row) && !visit(labels_[entry].index))
        return false;
    }
    return true;
  };

  const Cell low = level.cellOf(sphere.center - Vec3{reach, reach, reach});
  const Cell high = level.cellOf(sphere.center + Vec3{reach, reach, reach});
  const auto width = static_cast<std::size_t>(high.x - low.x + 1);
  const double rows =
      static_cast<double>(high.y - low.y + 1) * static_cast<double>(high.z - low.z + 1);
  if (rows > level.end - level.begin || width > level.mask) {
    return scan(level.begin, level.end, nullptr);
  }
  const std::uint32_t* starts = bucketStarts_.data() + level.firstBucket;
  for (std::int64_t z = low.z; z <= high.z; ++z) {
    for (std::int64_t y = low.y; y <= high.y; ++y) {
      const std::uint64_t row = level.rowOf(y, z);
      const std::size_t from = (row + low.x) & level.mask;
      const std::size_t to = std::min(from + width, level.mask + 1);
      if (!scan(starts[from], starts[to], &row)) return false;
      if (to != from + width && !scan(starts[0], starts[from + width - to], &row)) return false;
    }
  }
  return true;
}

}  // namespace fieldstep::detail
