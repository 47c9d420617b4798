#pragma once

// Closed meshes to fill. They use no system transcendental, so they are the same everywhere.

#include <vector>

#include "fieldstep/shapes.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {

/// A mesh that can still be changed. The makers below give triangles that face out.
struct MeshDraft {
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;

  TriangleMesh mesh() const { return {vertices, triangles}; }
  double volume() const;

  MeshDraft placed(double scale, Vec3 offset = {}) const;
  MeshDraft rotated(Random& random) const;
  MeshDraft insideOut() const;
  /// About half of the triangles face the other way.
  MeshDraft jumbled(Random& random) const;
  /// Each triangle has vertices of its own, which move by up to `noise` along each axis.
  MeshDraft unwelded(Random& random, double noise = 0) const;

  friend MeshDraft operator+(MeshDraft a, const MeshDraft& b);
};

MeshDraft boxDraft(Vec3 least, Vec3 most);
/// An L in the XY plane, with arms of length 1, which is `depth` deep.
MeshDraft ellDraft(double armWidth, double depth);
/// Of radius 1, with 4 * rings * rings triangles.
MeshDraft ballDraft(int rings);
/// About a circle of radius 1.
MeshDraft torusDraft(double tubeRadius);

}  // namespace fieldstep::test
