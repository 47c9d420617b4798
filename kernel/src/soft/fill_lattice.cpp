#include "kernel/src/soft/fill_lattice.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "geometry/src/bounds.h"
#include "kernel/src/soft/mesh_shells.h"
#include "kernel/src/state/soft_topology.h"
#include "layouts/src/checks.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// In spacings. A cube of this side has tetrahedra whose least altitude is just over a quarter.
constexpr double kThinnestCell = 0.44;
/// In square spacings. Faces with less area in their plane do not draw a plane of the lattice.
constexpr double kLeastLevelArea = 0.25;

constexpr std::uint32_t kMiddleOfCell = 4;

/// The corner of a cell that its tetrahedron `which` cuts off, with a bit for each axis.
std::uint32_t cutCornerOf(FillLattice::Place cell, std::uint32_t which) {
  const std::uint32_t others = cell[0] + cell[1] + cell[2] + (which & 1) + (which >> 1);
  return which << 1 | (~others & 1);
}

double cellsAcross(double length, double unit) {
  return std::max(1.0, std::floor(length / unit + 0.5));
}

void requireFewNodes(double count, double spacing) {
  if (!(count <= kMostSoftParticles))
    refuse("spacing", "large enough for 2^24 particles within the mesh's bounds", spacing);
}

/// Where faces lie square to the axis, those with the most area first.
std::vector<double> levelsOf(const TriangleMesh& mesh, double Vec3::*axis, double unit) {
  const Vec3View at = mesh.vertices();
  std::map<double, double> areas;
  for (const auto& [a, b, c] : mesh.triangles()) {
    const Vec3 first = (at[b] - at[a]) / unit;
    const Vec3 second = (at[c] - at[a]) / unit;
    if (std::abs(first.*axis) < 1e-9 && std::abs(second.*axis) < 1e-9)
      areas[at[a].*axis] += 0.5 * lengthOf(cross(first, second));
  }
  std::vector<double> levels;
  for (const auto& [level, area] : areas) {
    if (area >= kLeastLevelArea) levels.push_back(level);
  }
  std::stable_sort(levels.begin(), levels.end(),
                   [&](double a, double b) { return areas.at(a) > areas.at(b); });
  return levels;
}

std::vector<double> planesAcross(double least, double most, std::span<const double> levels,
                                 double unit) {
  const double thinnest = kThinnestCell * unit;
  const double margin = 0.5 * (thinnest - (most - least));
  if (margin > 0) return {least - margin, most + margin};

  std::set<double> fixed{least, most};
  for (const double level : levels) {
    const auto next = fixed.lower_bound(level);
    if (next == fixed.begin() || next == fixed.end()) continue;
    if (*next - level >= thinnest && level - *std::prev(next) >= thinnest) fixed.insert(level);
  }
  std::vector<double> planes{least};
  for (auto next = std::next(fixed.begin()); next != fixed.end(); ++next) {
    const double from = planes.back();
    const auto cells = static_cast<int>(cellsAcross(*next - from, unit));
    for (int cell = 1; cell < cells; ++cell) planes.push_back(from + (*next - from) * cell / cells);
    planes.push_back(*next);
  }
  return planes;
}

}  // namespace

FillLattice::FillLattice(const TriangleMesh& mesh, double spacing) {
  requirePositive("spacing", spacing);
  if (spacing < 1e-50 || spacing > 1e50) refuse("spacing", "from 1e-50 to 1e50", spacing);
  Bounds bounds;
  const Vec3View at = mesh.vertices();
  for (const auto& [a, b, c] : mesh.triangles()) {
    if (!spansArea(at[a], at[b], at[c])) continue;
    for (const std::uint32_t corner : {a, b, c}) bounds.include(at[corner]);
  }
  if (bounds == Bounds{}) throw ParameterError("mesh", "has no triangle with an area");
  const Vec3 size = bounds.max - bounds.min;
  const double longest = std::max({size.x, size.y, size.z});
  if (longest < 1e-49) refuse("mesh", "at least 1e-49 across", longest);
  origin_ = bounds.min;
  unit_ = std::min(spacing, longest);

  double count = 1;
  for (const auto axis : kAxes) count *= cellsAcross(size.*axis, unit_) + 1;
  requireFewNodes(count, spacing);
  if (unit_ < 1e-13 * lengthOf(origin_))
    refuse("spacing", "more than rounding error at the mesh's distance from the origin", spacing);

  count = 1;
  for (int index = 0; index < 3; ++index) {
    const auto axis = kAxes[index];
    const auto levels = spacing < longest ? levelsOf(mesh, axis, unit_) : std::vector<double>{};
    planes_[index] = planesAcross(bounds.min.*axis, bounds.max.*axis, levels, unit_);
    for (const double plane : planes_[index])
      localPlanes_[index].push_back((plane - origin_.*axis) / unit_);
    nodes_[index] = static_cast<int>(planes_[index].size());
    count *= nodes_[index];
  }
  requireFewNodes(count, spacing);
  strides_ = {1, static_cast<std::uint32_t>(nodes_[0] * nodes_[2]),
              static_cast<std::uint32_t>(nodes_[0])};
}

bool FillLattice::hasCell(Place place) const {
  const auto fits = [&](int axis) { return place[axis] >= 0 && place[axis] < cellsAlong(axis); };
  return fits(0) && fits(1) && fits(2);
}

FillLattice::Place FillLattice::placeOf(std::uint32_t index) const {
  const std::uint32_t inLayer = index % strides_[1];
  return {static_cast<int>(inLayer % strides_[2]), static_cast<int>(index / strides_[1]),
          static_cast<int>(inLayer / strides_[2])};
}

Vec3 FillLattice::pointAmong(const Planes& planes, std::uint32_t node) const {
  const auto [x, y, z] = placeOf(node);
  return {planes[0][x], planes[1][y], planes[2][z]};
}

Tetrahedron FillLattice::cornersOf(std::uint32_t tetrahedron) const {
  const std::uint32_t cell = tetrahedron / kPerCell;
  const std::uint32_t which = tetrahedron % kPerCell;
  const Place place = placeOf(cell);
  const auto node = [&](std::uint32_t bits) {
    return cell + (bits & 1) + (bits >> 1 & 1) * strides_[1] + (bits >> 2) * strides_[2];
  };
  if (which == kMiddleOfCell) {
    const auto opposite = [&](std::uint32_t other) { return node(cutCornerOf(place, other) ^ 7); };
    return {opposite(0), opposite(1), opposite(2), opposite(3)};
  }
  const std::uint32_t cut = cutCornerOf(place, which);
  return {node(cut), node(cut ^ 1), node(cut ^ 2), node(cut ^ 4)};
}

std::array<std::uint32_t, 4> FillLattice::neighboursOf(std::uint32_t tetrahedron) const {
  const std::uint32_t which = tetrahedron % kPerCell;
  const std::uint32_t first = tetrahedron - which;
  if (which == kMiddleOfCell) return {first, first + 1, first + 2, first + 3};
  const Place place = placeOf(tetrahedron / kPerCell);
  const std::uint32_t cut = cutCornerOf(place, which);
  const auto beyond = [&](int axis) {
    Place next = place;
    next[axis] += (cut >> axis & 1) != 0 ? 1 : -1;
    return hasCell(next) ? indexOf(next) * kPerCell + ((cut ^ 1U << axis) >> 1) : kNone;
  };
  return {first + kMiddleOfCell, beyond(0), beyond(1), beyond(2)};
}

FillLattice::Place FillLattice::cellAt(Vec3 point) const {
  Place place;
  for (int axis = 0; axis < 3; ++axis) {
    const auto inner = localPlanes_[axis].begin() + 1;
    place[axis] = static_cast<int>(
        std::upper_bound(inner, localPlanes_[axis].end() - 1, point.*kAxes[axis]) - inner);
  }
  return place;
}

std::uint32_t FillLattice::tetrahedronAt(Vec3 point) const {
  const Place place = cellAt(point);
  std::array<double, 3> shares;
  for (int axis = 0; axis < 3; ++axis) {
    const double* planes = &localPlanes_[axis][place[axis]];
    shares[axis] = std::clamp((point.*kAxes[axis] - planes[0]) / (planes[1] - planes[0]), 0.0, 1.0);
  }
  std::uint32_t which = 0;
  for (; which < kMiddleOfCell; ++which) {
    const std::uint32_t cut = cutCornerOf(place, which);
    const auto way = [&](int axis) { return std::abs(shares[axis] - (cut >> axis & 1)); };
    if (way(0) + way(1) + way(2) < 1) break;
  }
  return indexOf(place) * kPerCell + which;
}

}  // namespace fieldstep::detail
