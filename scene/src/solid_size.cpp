#include "scene/src/solid_size.h"

#include <cmath>

#include "geometry/src/bounds.h"
#include "kernel/src/state/soft_topology.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {

SolidSize::SolidSize(const TriangleMesh& surface) {
  const Vec3View vertices = surface.vertices();
  Bounds bounds;
  for (const auto& [a, b, c] : surface.triangles()) {
    for (const std::uint32_t corner : {a, b, c}) bounds.include(vertices[corner]);
    area += lengthOf(cross(vertices[b] - vertices[a], vertices[c] - vertices[a])) / 2;
  }
  sides = bounds.max - bounds.min;
  const auto vertexAt = [&](std::uint32_t index) { return vertices[index]; };
  volume = std::abs(enclosedVolume6(surface.triangles(), vertexAt)) / 6;
}

double SolidSize::particlesAt(double spacing) const {
  const double inside = (volume / spacing + area) / spacing / spacing;
  // Folds and repeated shells add area and volume, but no particles beyond those of its bounds.
  const Vec3 across = sides / spacing + Vec3{2, 2, 2};
  return std::min(across.x * across.y * across.z, inside + 8);
}

}  // namespace fieldstep::detail
