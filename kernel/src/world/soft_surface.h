#pragma once

#include "kernel/src/state/soft_topology.h"

namespace fieldstep::detail {

/// How many vertices SoftShape::surfaceTriangles are over.
inline std::size_t surfaceVertexCountOf(const SoftMesh& mesh) {
  return mesh.embeddings.empty() ? mesh.points.size() : mesh.embeddings.size();
}

/// The position or velocity of one of those, if `ofParticle(index)` gives the particles'. Call it
/// in the standard floating-point mode.
template <class OfParticle>
Vec3 atSurfaceVertex(const SoftMesh& mesh, std::size_t vertex, OfParticle ofParticle) {
  if (mesh.embeddings.empty()) return ofParticle(vertex);
  const auto& [corners, weights] = mesh.embeddings[vertex];
  Vec3 sum;
  for (std::size_t i = 0; i < corners.size(); ++i) sum += ofParticle(corners[i]) * weights[i];
  return sum;
}

}  // namespace fieldstep::detail
