#include "cli/src/replay/thinning.h"

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "geometry/src/bounds.h"

namespace fieldstep::cli {
namespace {

/// Keeps the vertices that the triangles use.
ThinMesh compacted(std::vector<Triangle> triangles, std::size_t vertexCount) {
  ThinMesh mesh;
  std::vector<std::uint32_t>& places = mesh.standIns;
  places.resize(vertexCount, ThinMesh::kDropped);
  for (Triangle& triangle : triangles) {
    for (std::uint32_t& corner : triangle) {
      if (places[corner] == ThinMesh::kDropped) {
        places[corner] = static_cast<std::uint32_t>(mesh.sources.size());
        mesh.sources.push_back(corner);
      }
      corner = places[corner];
    }
  }
  mesh.triangles = std::move(triangles);
  return mesh;
}

/// Merges the vertices in each cube of a lattice, `cells` across, into the one that is farthest
/// from the middle of the mesh. That keeps its rim and corners.
ThinMesh clustered(Vec3View vertices, std::span<const Triangle> triangles, double cells) {
  detail::Bounds bounds;
  for (const Triangle& triangle : triangles) {
    for (const std::uint32_t corner : triangle) bounds.include(vertices[corner]);
  }
  const Vec3 size = bounds.max - bounds.min;
  const double longest = std::max({size.x, size.y, size.z});
  const auto cellOf = [&](std::uint32_t vertex) {
    std::uint64_t key = 0;
    for (const auto axis : detail::kAxes) {
      const double along = (vertices[vertex].*axis - bounds.min.*axis) / longest;
      key = key << 20 | (along > 0 ? static_cast<std::uint64_t>(along * cells) : 0);
    }
    return key;
  };
  const auto remoteness = [&](std::uint32_t vertex) {
    const Vec3 offset = vertices[vertex] - (bounds.min + size * 0.5);
    return dot(offset, offset);
  };

  std::unordered_map<std::uint64_t, std::uint32_t> leaders;
  for (const Triangle& triangle : triangles) {
    for (const std::uint32_t corner : triangle) {
      std::uint32_t& leader = leaders.try_emplace(cellOf(corner), corner).first->second;
      if (remoteness(corner) > remoteness(leader)) leader = corner;
    }
  }
  std::vector<Triangle> merged;
  for (Triangle triangle : triangles) {
    for (std::uint32_t& corner : triangle) corner = leaders[cellOf(corner)];
    const auto [a, b, c] = triangle;
    if (a == b || b == c || c == a) continue;
    std::rotate(triangle.begin(), std::min_element(triangle.begin(), triangle.end()),
                triangle.end());
    merged.push_back(triangle);
  }
  std::sort(merged.begin(), merged.end());
  merged.erase(std::unique(merged.begin(), merged.end()), merged.end());
  ThinMesh mesh = compacted(std::move(merged), vertices.size());
  for (const Triangle& triangle : triangles) {
    for (const std::uint32_t corner : triangle)
      mesh.standIns[corner] = mesh.standIns[leaders[cellOf(corner)]];
  }
  mesh.isCoarser = true;
  return mesh;
}

}  // namespace

std::vector<std::size_t> shareOut(std::span<const std::size_t> wants, std::size_t total) {
  std::vector<std::size_t> order(wants.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return wants[a] < wants[b]; });
  std::vector<std::size_t> shares(wants.size());
  std::size_t waiting = wants.size();
  for (const std::size_t index : order) {
    shares[index] = std::min(wants[index], total / waiting--);
    total -= shares[index];
  }
  return shares;
}

double evenFraction(std::uint64_t number) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return static_cast<double>((number * kGoldenRatio) >> 11) * 0x1p-53;
}

std::vector<std::size_t> spreadPicks(std::size_t count, std::size_t all) {
  std::vector<std::size_t> picks(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * all / count;
    const std::size_t length = (i + 1) * all / count - first;
    picks[i] = first + static_cast<std::size_t>(evenFraction(i * i) * static_cast<double>(length));
  }
  return picks;
}

ThinMesh thinMesh(Vec3View vertices, std::span<const Triangle> triangles,
                  std::size_t mostVertices) {
  ThinMesh mesh = compacted({triangles.begin(), triangles.end()}, vertices.size());
  const double most = std::max(static_cast<double>(mostVertices), 0.5);
  for (double cells = 2 * std::sqrt(most);;) {
    const double excess = std::max(static_cast<double>(mesh.sources.size()),
                                   static_cast<double>(mesh.triangles.size()) / 3) /
                          most;
    if (excess <= 1 && mesh.sources.size() <= mostVertices) return mesh;
    // A surface's vertices go as the square of the cells across it.
    if (mesh.isCoarser) cells *= 0.97 / std::sqrt(excess);
    mesh = clustered(vertices, triangles, cells);
  }
}

}  // namespace fieldstep::cli
