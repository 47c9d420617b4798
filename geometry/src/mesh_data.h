#pragma once

#include "geometry/src/polytope.h"
#include "geometry/src/triangle_tree.h"

namespace fieldstep::detail {

/// The inside of a ConvexHull or a TriangleMesh.
struct MeshData {
  std::vector<Triangle> triangles;
  TriangleTree tree;
  std::vector<Vec3> hullNormals{};  ///< One for each triangle, in a hull.
  Polytope polytope{};              ///< Of a hull.

  static const MeshData& of(const ConvexHull& hull) { return *hull.data_.pointer; }
  static const MeshData& of(const TriangleMesh& mesh) { return *mesh.data_.pointer; }
  static const MeshData& of(const Terrain& terrain) { return of(terrain.mesh()); }
};

}  // namespace fieldstep::detail
