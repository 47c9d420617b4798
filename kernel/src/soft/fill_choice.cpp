// Which tetrahedra of the lattice stand for a solid.

#include <algorithm>
#include <cmath>

#include "kernel/src/soft/fill_stages.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// A part thinner than this could slip between the centres of the tetrahedra.
constexpr double kThinPart = 1.5;
/// Less than the gap between any two tetrahedra that share no node.
constexpr double kSampleStep = 0.25;

Vec3 latticeCenterOf(const FillLattice& lattice, std::uint32_t tetrahedron) {
  Vec3 sum;
  for (const std::uint32_t node : lattice.cornersOf(tetrahedron)) sum += lattice.localPoint(node);
  return sum * 0.25;
}

/// Chooses those whose centres are inside. The centres of a row of cells lie on five lines.
void chooseByCenters(const FillLattice& lattice, const MeshSolid& solid,
                     std::vector<bool>& isChosen) {
  // A line could enter and leave by cracks unnoticed, so two beside each other must agree.
  constexpr Vec3 kAside{0, 0.0113, 0.0071};
  std::array<std::vector<MeshSolid::Chord>, 2> chords;
  lattice.forEachCell(
      {}, {0, lattice.cellsAlong(1), lattice.cellsAlong(2)}, [&](std::uint32_t row) {
        for (std::uint32_t which = 0; which < FillLattice::kPerCell; ++which) {
          Vec3 origin = latticeCenterOf(lattice, row * FillLattice::kPerCell + which);
          origin.x = 0;
          const bool isSound = solid.findChords(origin + kAside, {1, 0, 0}, chords[0]) &&
                               solid.findChords(origin - kAside, {1, 0, 0}, chords[1]);
          if (isSound && chords[0].empty() && chords[1].empty()) continue;
          for (int column = 0; column < lattice.cellsAlong(0); ++column) {
            const std::uint32_t tetrahedron = (row + column) * FillLattice::kPerCell + which;
            const Vec3 center = latticeCenterOf(lattice, tetrahedron);
            const auto isWithin = [&](const std::vector<MeshSolid::Chord>& line) {
              const auto next = std::partition_point(
                  line.begin(), line.end(), [&](const auto& chord) { return chord.to < center.x; });
              return next != line.end() && next->from < center.x;
            };
            const bool isInside = isWithin(chords[0]);
            isChosen[tetrahedron] =
                isSound && isInside == isWithin(chords[1]) ? isInside : solid.contains(center);
          }
        }
      });
}

/// Drops those with two or more outer faces that would go flat with their corners on the surface.
void peelFlatOnes(const FillLattice& lattice, const MeshSolid& solid, std::vector<bool>& isChosen) {
  std::vector<std::uint32_t> flat;
  for (std::uint32_t tetrahedron = 0; tetrahedron < isChosen.size(); ++tetrahedron) {
    if (!isChosen[tetrahedron]) continue;
    int outerFaces = 0;
    for (const std::uint32_t other : lattice.neighboursOf(tetrahedron)) {
      if (other == FillLattice::kNone || !isChosen[other]) ++outerFaces;
    }
    if (outerFaces < 2) continue;

    const Tetrahedron nodes = lattice.cornersOf(tetrahedron);
    const Vec3 center = latticeCenterOf(lattice, tetrahedron);
    std::array<Vec3, 4> corners;
    for (std::size_t end = 0; end < 4; ++end) corners[end] = lattice.localPoint(nodes[end]);
    if (LeastAltitude(corners).height < 0) std::swap(corners[2], corners[3]);
    for (Vec3& corner : corners) {
      const Vec3 outward = (corner - center) / lengthOf(corner - center);
      corner += solid.wayToSurface(corner, outward, kFillReach);
    }
    if (LeastAltitude(corners).height < 0.8 * kLeastFillAltitude) flat.push_back(tetrahedron);
  }
  for (const std::uint32_t tetrahedron : flat) isChosen[tetrahedron] = false;
}

/// Calls `visit(point)` all over a triangle. A needle costs only as much as it is long.
template <class Visit>
void forEachSampleOf(std::array<Vec3, 3> corners, Visit visit) {
  const auto side = [&](int from) { return lengthOf(corners[(from + 1) % 3] - corners[from]); };
  while (side(1) > side(0) || side(1) > side(2))
    std::rotate(corners.begin(), corners.begin() + 1, corners.end());
  const auto stepsOver = [](double length) { return 1 + static_cast<int>(length / kSampleStep); };
  const auto [tip, left, right] = corners;
  const double width = side(1);
  const int rows = stepsOver(std::max(side(0), side(2)));
  for (int row = 0; row < rows; ++row) {
    const double down = (row + 0.5) / rows;
    const int columns = stepsOver(width * down);
    for (int column = 0; column < columns; ++column)
      visit(tip + (left - tip + (right - left) * ((column + 0.5) / columns)) * down);
  }
}

/// Chooses those that lie halfway through a plate or a rod, as seen from its surface.
void coverThinParts(const FillLattice& lattice, const MeshSolid& solid,
                    std::vector<bool>& isChosen) {
  // One look from each tetrahedron is enough for faces that are square to much the same axis.
  std::vector<bool> hasLooked(3 * isChosen.size());
  std::vector<MeshSolid::Chord> chords;
  for (const Triangle& triangle : solid.triangles()) {
    const auto corners = solid.cornersOf(triangle);
    const Vec3 area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    const Vec3 normal = area / lengthOf(area);
    const std::array slopes{std::abs(normal.x), std::abs(normal.y), std::abs(normal.z)};
    const auto axis = std::max_element(slopes.begin(), slopes.end()) - slopes.begin();
    forEachSampleOf(corners, [&](Vec3 point) {
      const std::size_t look = std::size_t{3} * lattice.tetrahedronAt(point) + axis;
      if (hasLooked[look] || !solid.findChords(point, normal, chords)) return;
      hasLooked[look] = true;
      for (const auto& [from, to] : chords) {
        if (to - from < kThinPart && from < solid.tolerance() && to > -solid.tolerance())
          isChosen[lattice.tetrahedronAt(point + normal * (0.5 * (from + to)))] = true;
      }
    });
  }
}

}  // namespace

std::vector<bool> chooseTetrahedra(const FillLattice& lattice, const MeshSolid& solid) {
  std::vector<bool> isChosen(std::size_t{lattice.nodeCount()} * FillLattice::kPerCell);
  if (lattice.nodeCount() == 8) {
    std::fill_n(isChosen.begin(), FillLattice::kPerCell, true);
    return isChosen;
  }
  chooseByCenters(lattice, solid, isChosen);
  for (int round = 0; round < 2; ++round) peelFlatOnes(lattice, solid, isChosen);
  coverThinParts(lattice, solid, isChosen);
  if (std::find(isChosen.begin(), isChosen.end(), true) == isChosen.end())
    isChosen[lattice.tetrahedronAt(solid.cornersOf(solid.triangles().front())[0])] = true;
  return isChosen;
}

}  // namespace fieldstep::detail
