// A closed mesh, filled with tetrahedra.

#include <algorithm>

#include "kernel/src/soft/fill_stages.h"

namespace fieldstep::detail {
namespace {

MeshSolid localSolidOf(const TriangleMesh& mesh, const FillLattice& lattice) {
  std::vector<Vec3> vertices;
  vertices.reserve(mesh.vertices().size());
  for (const Vec3 vertex : mesh.vertices()) vertices.push_back(lattice.toLocal(vertex));
  return {std::move(vertices), mesh.triangles()};
}

/// The chosen tetrahedra of a lattice, over just the nodes that they use, in the lattice's order.
struct Filling {
  Filling(const FillLattice& lattice, const std::vector<bool>& isChosen) {
    std::vector<std::uint32_t> pointOfNode(lattice.nodeCount(), FillLattice::kNone);
    for (std::uint32_t index = 0; index < isChosen.size(); ++index) {
      if (!isChosen[index]) continue;
      for (const std::uint32_t node : lattice.cornersOf(index)) pointOfNode[node] = 0;
    }
    for (std::uint32_t node = 0; node < pointOfNode.size(); ++node) {
      if (pointOfNode[node] == FillLattice::kNone) continue;
      pointOfNode[node] = static_cast<std::uint32_t>(nodes.size());
      nodes.push_back(node);
      points.push_back(lattice.localPoint(node));
    }
    for (std::uint32_t index = 0; index < isChosen.size(); ++index) {
      if (index % FillLattice::kPerCell == 0)
        firstOfCell.push_back(static_cast<std::uint32_t>(tetrahedra.size()));
      if (!isChosen[index]) continue;
      Tetrahedron corners = lattice.cornersOf(index);
      for (std::uint32_t& corner : corners) corner = pointOfNode[corner];
      add(corners, lattice.neighboursOf(index), isChosen);
    }
    firstOfCell.push_back(static_cast<std::uint32_t>(tetrahedra.size()));
  }

  void add(Tetrahedron corners, std::array<std::uint32_t, 4> neighbours,
           const std::vector<bool>& isChosen) {
    auto& [a, b, c, d] = corners;
    if (LeastAltitude({points[a], points[b], points[c], points[d]}).height < 0) {
      std::swap(c, d);
      std::swap(neighbours[2], neighbours[3]);
    }
    tetrahedra.push_back(corners);
    const Triangle faces[] = {{b, c, d}, {a, d, c}, {a, b, d}, {a, c, b}};
    for (std::size_t side = 0; side < 4; ++side) {
      if (neighbours[side] == FillLattice::kNone || !isChosen[neighbours[side]])
        outerFaces.push_back(faces[side]);
    }
  }

  std::vector<std::uint32_t> nodes;  ///< The lattice's, by point.
  std::vector<Vec3> points;
  std::vector<Tetrahedron> tetrahedra;
  std::vector<Triangle> outerFaces;
  std::vector<std::uint32_t> firstOfCell;
};

}  // namespace

SoftMesh softMeshOf(const FilledMesh& solid, const SoftProperties& properties) {
  const FillLattice lattice(solid.surface, solid.spacing);
  const MeshSolid inside = localSolidOf(solid.surface, lattice);
  std::vector<bool> isChosen = chooseTetrahedra(lattice, inside);
  stiffenHinges(lattice, isChosen);
  Filling filling(lattice, isChosen);
  fitToSurface(inside, filling.tetrahedra, filling.outerFaces, filling.points);

  // Only the moves are scaled back, so a node on a corner of the mesh keeps that corner's bits.
  for (std::size_t point = 0; point < filling.points.size(); ++point) {
    const std::uint32_t node = filling.nodes[point];
    const Vec3 move = filling.points[point] - lattice.localPoint(node);
    filling.points[point] = lattice.meshPoint(node) + move * lattice.unit();
  }
  SoftNetwork network{.points = std::move(filling.points),
                      .tetrahedra = std::move(filling.tetrahedra),
                      .triangles = std::move(filling.outerFaces)};
  auto embeddings = embedVertices(solid.surface.vertices(), network, lattice, filling.firstOfCell);
  return softMeshOf(solid, {std::move(network), std::move(embeddings)}, properties);
}

SoftMesh softMeshOf(const FilledMesh& solid, SolidFilling filling,
                    const SoftProperties& properties) {
  SoftMesh mesh = softMeshOf(filling.network, properties);
  mesh.meanSpacing = solid.spacing;
  mesh.embeddings = std::move(filling.embeddings);
  mesh.particleOfVertex.assign(solid.surface.vertices().size(), SoftMesh::kUnused);
  return mesh;
}

}  // namespace fieldstep::detail
