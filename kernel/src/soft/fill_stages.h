#pragma once

// The stages of filling a mesh, in their order. Lengths are in the lattice's local coordinates.
// No stage may depend on the platform, since the filling feeds the state.

#include <vector>

#include "kernel/src/soft/fill_lattice.h"
#include "kernel/src/soft/mesh_solid.h"
#include "kernel/src/state/soft_topology.h"

namespace fieldstep::detail {

/// No tetrahedron gets a smaller altitude, since the least one sets the stable time step.
inline constexpr double kLeastFillAltitude = 0.25;
/// The farthest that a node looks for the surface, past faces that are buried.
inline constexpr double kFillReach = 1.25;

/// A tetrahedron's least altitude, which is that over its widest face.
struct LeastAltitude {
  explicit LeastAltitude(const std::array<Vec3, 4>& corners);

  /// How `height` changes as that corner moves.
  Vec3 gradient(std::size_t corner) const;

  std::array<Vec3, 4> areas;  ///< Twice those of the faces opposite the corners, facing in.
  std::size_t apex = 0;
  double height = 0;  ///< Negative if the volume is.
};

/// Which of the lattice's tetrahedra stand for the solid. There is at least one.
std::vector<bool> chooseTetrahedra(const FillLattice& lattice, const MeshSolid& solid);

/// Chooses more, until all that share a node or an edge are joined around it by their faces.
void stiffenHinges(const FillLattice& lattice, std::vector<bool>& isChosen);

/// Moves the points so that the outer faces follow the surface, as far as altitudes allow. The
/// tetrahedra have positive volumes, and `faces` face out.
void fitToSurface(const MeshSolid& solid, std::span<const Tetrahedron> tetrahedra,
                  std::span<const Triangle> faces, std::vector<Vec3>& points);

/// For each vertex, the tetrahedron that holds it or comes nearest to that. `firstOfCell` gives
/// each cell's first tetrahedron in the mesh, and then their count. Here lengths are in metres.
std::vector<SoftMesh::Embedding> embedVertices(Vec3View vertices, const SoftNetwork& mesh,
                                               const FillLattice& lattice,
                                               std::span<const std::uint32_t> firstOfCell);

}  // namespace fieldstep::detail
