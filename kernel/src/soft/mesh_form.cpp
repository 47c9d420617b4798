// A TriangleMesh as cloth, or as a balloon.

#include <algorithm>
#include <cmath>
#include <set>
#include <string>

#include "kernel/src/soft/welding.h"
#include "kernel/src/state/soft_topology.h"
#include "layouts/src/checks.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// One triangle's side of an edge.
struct EdgeUse {
  Link edge;  ///< The lower end first.
  std::uint32_t apex = 0;
  bool isForward = false;

  auto order() const { return std::tie(edge, apex, isForward); }
};

/// Merges coincident vertices into one particle, and drops degenerate and duplicate triangles.
void weld(const TriangleMesh& source, SoftMesh& mesh) {
  const Vec3View vertices = source.vertices();
  const WeldedMesh welded(vertices, source.triangles());
  std::set<Triangle> seen;
  std::vector<bool> isUsed(vertices.size());
  for (const Triangle& corners : welded.triangles) {
    if (!seen.insert(ascending(corners)).second) continue;
    mesh.triangles.push_back(corners);
    for (const std::uint32_t corner : corners) isUsed[corner] = true;
  }
  if (mesh.triangles.empty())
    throw ParameterError("mesh", "has no triangle with three distinct corners");

  mesh.particleOfVertex.assign(vertices.size(), SoftMesh::kUnused);
  for (std::uint32_t vertex = 0; vertex < vertices.size(); ++vertex) {
    if (isUsed[vertex]) {
      mesh.particleOfVertex[vertex] = static_cast<std::uint32_t>(mesh.points.size());
      mesh.points.push_back(vertices[vertex]);
    }
    mesh.particleOfVertex[vertex] = mesh.particleOfVertex[welded.firsts[vertex]];
  }
  for (Triangle& corners : mesh.triangles) {
    for (std::uint32_t& corner : corners) corner = mesh.particleOfVertex[corner];
  }
}

std::vector<EdgeUse> edgeUsesOf(const SoftMesh& mesh) {
  std::vector<EdgeUse> uses;
  for (const Triangle& corners : mesh.triangles) {
    for (std::size_t side = 0; side < 3; ++side) {
      const std::uint32_t from = corners[side];
      const std::uint32_t to = corners[(side + 1) % 3];
      uses.push_back({ascending(Link{from, to}), corners[(side + 2) % 3], from < to});
    }
  }
  std::sort(uses.begin(), uses.end(),
            [](const EdgeUse& a, const EdgeUse& b) { return a.order() < b.order(); });
  return uses;
}

/// `uses` are those of one edge.
void requireSealed(const SoftMesh& mesh, std::span<const EdgeUse> uses) {
  const auto forward = static_cast<std::size_t>(
      std::count_if(uses.begin(), uses.end(), [](const EdgeUse& use) { return use.isForward; }));
  if (2 * forward == uses.size()) return;
  const auto vertexOf = [&](std::uint32_t particle) {
    const auto& all = mesh.particleOfVertex;
    return std::to_string(std::find(all.begin(), all.end(), particle) - all.begin());
  };
  const char* fault = uses.size() == 1   ? "there is a hole"
                      : uses.size() == 2 ? "two triangles face opposite ways"
                                         : "triangles that do not pair up meet";
  throw ParameterError("pressure", std::string("needs a closed mesh, but ") + fault +
                                       " at the edge between vertices " +
                                       vertexOf(uses[0].edge[0]) + " and " +
                                       vertexOf(uses[0].edge[1]) + ", counted from 0");
}

}  // namespace

SoftMesh softMeshOf(const TriangleMesh& source, const SoftProperties& properties) {
  if (source.vertices().size() > kMostSoftParticles) {
    throw ParameterError("mesh", "has more than 2^24 vertices");
  }
  SoftMesh mesh;
  weld(source, mesh);

  const std::vector<EdgeUse> uses = edgeUsesOf(mesh);
  std::vector<Link> across;
  for (auto first = uses.begin(); first != uses.end();) {
    const auto last = std::find_if(first, uses.end(),
                                   [&](const EdgeUse& use) { return use.edge != first->edge; });
    if (properties.pressure != 0) requireSealed(mesh, {first, last});
    const Vec3 span = mesh.points[first->edge[0]] - mesh.points[first->edge[1]];
    mesh.meanSpacing += lengthOf(span);
    mesh.links.push_back(first->edge);
    for (++first; first != last; ++first) across.push_back({first[-1].apex, first->apex});
  }
  mesh.meanSpacing /= static_cast<double>(mesh.links.size());
  if (!(mesh.meanSpacing >= 1e-50 && mesh.meanSpacing <= 1e50)) {
    refuse("mesh", "of a size whose mean edge is from 1e-50 to 1e50", mesh.meanSpacing);
  }
  mesh.endFamily(properties.compliance);

  mesh.firstBendingLink = mesh.links.size();
  std::sort(across.begin(), across.end());
  mesh.links.insert(mesh.links.end(), across.begin(), std::unique(across.begin(), across.end()));
  mesh.endFamily(properties.bendCompliance);
  return mesh;
}

}  // namespace fieldstep::detail
