// A user's own points, links, triangles and tetrahedra.

#include <algorithm>
#include <string>

#include "kernel/src/state/soft_topology.h"
#include "layouts/src/checks.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

template <class Corners>
void checkCorners(const char* name, const std::vector<Corners>& joins,
                  const std::vector<Vec3>& points) {
  for (std::size_t index = 0; index < joins.size(); ++index) {
    const auto fail = [&](const std::string& problem) {
      throw ParameterError(name, "has " + problem + " at index " + std::to_string(index));
    };
    const Corners& corners = joins[index];
    for (std::size_t end = 0; end < corners.size(); ++end) {
      if (corners[end] >= points.size())
        fail("point " + std::to_string(corners[end]) + " of only " + std::to_string(points.size()));
      for (std::size_t other = 0; other < end; ++other) {
        if (points[corners[end]] == points[corners[other]]) fail("two ends on one spot");
      }
    }
  }
}

/// Orders the corners so that the volume is positive.
void orient(SoftMesh& mesh) {
  for (std::size_t index = 0; index < mesh.tetrahedra.size(); ++index) {
    Tetrahedron& corners = mesh.tetrahedra[index];
    const auto edge = [&](int end) { return mesh.points[corners[end]] - mesh.points[corners[0]]; };
    const double volume6 = Volume6(mesh.points, corners).value;
    if (!(std::abs(volume6) > 1e-9 * lengthOf(edge(1)) * lengthOf(edge(2)) * lengthOf(edge(3))))
      throw ParameterError("tetrahedra", "has a flat one at index " + std::to_string(index));
    if (volume6 < 0) std::swap(corners[2], corners[3]);
  }
}

/// The faces that only one tetrahedron has, facing out.
std::vector<Triangle> outerFacesOf(std::span<const Tetrahedron> tetrahedra) {
  std::vector<std::pair<Triangle, Triangle>> faces;  // With its corners in order, and as it is.
  for (const auto& [a, b, c, d] : tetrahedra) {
    for (const Triangle& face : {Triangle{b, c, d}, {a, d, c}, {a, b, d}, {a, c, b}})
      faces.emplace_back(ascending(face), face);
  }
  std::sort(faces.begin(), faces.end());
  std::vector<Triangle> outer;
  for (std::size_t at = 0; at < faces.size(); ++at) {
    const auto isAlike = [&](std::size_t other) {
      return other < faces.size() && faces[other].first == faces[at].first;
    };
    if (!isAlike(at - 1) && !isAlike(at + 1)) outer.push_back(faces[at].second);
  }
  return outer;
}

template <class Corners>
void addEdges(const std::vector<Corners>& joins, std::vector<Link>& edges) {
  for (const Corners& corners : joins) {
    for (std::size_t end = 0; end < corners.size(); ++end) {
      for (std::size_t other = 0; other < end; ++other)
        edges.push_back(ascending(Link{corners[end], corners[other]}));
    }
  }
}

void sortUniquely(std::vector<Link>& links) {
  std::sort(links.begin(), links.end());
  links.erase(std::unique(links.begin(), links.end()), links.end());
}

}  // namespace

SoftMesh softMeshOf(const SoftNetwork& network, const SoftProperties& properties) {
  if (network.points.size() > kMostSoftParticles)
    throw ParameterError("points", "must be no more than 2^24");
  for (const Vec3 point : network.points) requireFinite("points", point);
  checkCorners("links", network.links, network.points);
  checkCorners("tetrahedra", network.tetrahedra, network.points);
  checkCorners("triangles", network.triangles, network.points);

  SoftMesh mesh{.points = network.points};
  mesh.tetrahedra = network.tetrahedra;
  orient(mesh);
  mesh.triangles = network.triangles.empty() ? outerFacesOf(mesh.tetrahedra) : network.triangles;

  std::vector<Link> edges;
  addEdges(network.tetrahedra, edges);
  addEdges(network.triangles, edges);
  sortUniquely(edges);
  addEdges(network.links, mesh.links);
  sortUniquely(mesh.links);
  std::erase_if(mesh.links,
                [&](Link link) { return std::binary_search(edges.begin(), edges.end(), link); });
  mesh.looseLinks = mesh.links.size();
  mesh.links.insert(mesh.links.end(), edges.begin(), edges.end());
  if (mesh.links.empty())
    throw ParameterError("links", "must not be empty, unless there are triangles or tetrahedra");

  for (const auto& [a, b] : mesh.links)
    mesh.meanSpacing += lengthOf(mesh.points[a] - mesh.points[b]);
  mesh.meanSpacing /= static_cast<double>(mesh.links.size());
  if (!(mesh.meanSpacing >= 1e-50 && mesh.meanSpacing <= 1e50))
    refuse("points", "of a size whose mean link is from 1e-50 to 1e50", mesh.meanSpacing);
  mesh.endFamily(properties.compliance);
  mesh.firstBendingLink = mesh.links.size();
  mesh.looseLinks = std::min(mesh.looseLinks, mesh.links.size());
  return mesh;
}

}  // namespace fieldstep::detail
