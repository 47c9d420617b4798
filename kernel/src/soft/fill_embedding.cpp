// Finds the tetrahedra that carry a filled mesh's own vertices.

#include <algorithm>

#include "kernel/src/soft/fill_stages.h"

namespace fieldstep::detail {
namespace {

SoftMesh::Embedding embeddingIn(const Tetrahedron& corners, const std::vector<Vec3>& points,
                                Vec3 vertex) {
  const Vec3 origin = points[corners[0]];
  const Vec3 b = points[corners[1]] - origin;
  const Vec3 c = points[corners[2]] - origin;
  const Vec3 d = points[corners[3]] - origin;
  const Vec3 offset = vertex - origin;
  const Vec3 weights =
      Vec3{dot(offset, cross(c, d)), dot(offset, cross(d, b)), dot(offset, cross(b, c))} /
      dot(b, cross(c, d));
  return {corners, {1 - (weights.x + weights.y + weights.z), weights.x, weights.y, weights.z}};
}

/// For each cell, one with tetrahedra that is the fewest steps away.
std::vector<std::uint32_t> nearestFilledCells(const FillLattice& lattice,
                                              std::span<const std::uint32_t> firstOfCell) {
  std::vector<std::uint32_t> nearest(lattice.nodeCount(), FillLattice::kNone);
  std::vector<std::uint32_t> queue;
  for (std::uint32_t cell = 0; cell < nearest.size(); ++cell) {
    if (firstOfCell[cell] == firstOfCell[cell + 1]) continue;
    nearest[cell] = cell;
    queue.push_back(cell);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const auto [x, y, z] = lattice.placeOf(queue[next]);
    lattice.forEachCell({x - 1, y - 1, z - 1}, {x + 1, y + 1, z + 1}, [&](std::uint32_t cell) {
      if (nearest[cell] != FillLattice::kNone) return;
      nearest[cell] = nearest[queue[next]];
      queue.push_back(cell);
    });
  }
  return nearest;
}

}  // namespace

std::vector<SoftMesh::Embedding> embedVertices(Vec3View vertices, const SoftNetwork& mesh,
                                               const FillLattice& lattice,
                                               std::span<const std::uint32_t> firstOfCell) {
  std::vector<SoftMesh::Embedding> embeddings;
  embeddings.reserve(vertices.size());
  std::vector<std::uint32_t> nearestFilled;  // Only stray vertices need it.
  for (const Vec3 vertex : vertices) {
    // Negative weights magnify the particles' motion, so the least negative are best.
    std::optional<SoftMesh::Embedding> best;
    double leastExcess = kInfinity;
    const auto tryCell = [&](std::uint32_t cell) {
      for (auto index = firstOfCell[cell]; index < firstOfCell[cell + 1] && leastExcess > 1e-12;
           ++index) {
        const SoftMesh::Embedding own = embeddingIn(mesh.tetrahedra[index], mesh.points, vertex);
        double excess = 0;
        for (const double weight : own.weights) excess -= std::min(weight, 0.0);
        if (best && !(excess < leastExcess)) continue;
        best = own;
        leastExcess = excess;
      }
    };
    const auto tryAround = [&](std::uint32_t cell) {
      const auto [x, y, z] = lattice.placeOf(cell);
      tryCell(cell);
      lattice.forEachCell({x - 1, y - 1, z - 1}, {x + 1, y + 1, z + 1}, tryCell);
    };
    const std::uint32_t cell = lattice.indexOf(lattice.cellAt(lattice.toLocal(vertex)));
    tryAround(cell);
    if (!best) {
      if (nearestFilled.empty()) nearestFilled = nearestFilledCells(lattice, firstOfCell);
      tryAround(nearestFilled[cell]);
    }
    embeddings.push_back(best.value_or(SoftMesh::Embedding{}));
  }
  return embeddings;
}

}  // namespace fieldstep::detail
