#pragma once

#include <vector>

#include "fieldstep/shapes.h"

namespace fieldstep::detail {

struct HullFaces {
  std::vector<Triangle> triangles;  ///< Facing outward.
  std::vector<Vec3> normals;        ///< Of length 1, however thin the triangle.
};

/// Exact for the points as rounded to 2^-40 of their extent, and the same on every platform. The
/// points must be finite. Throws ParameterError if they enclose no volume.
HullFaces convexHullOf(std::span<const Vec3> points);

}  // namespace fieldstep::detail
