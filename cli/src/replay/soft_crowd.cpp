#include "cli/src/replay/soft_crowd.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fieldstep::cli {
namespace {

/// A solid's mesh with fewer vertices is taken to have flat faces.
constexpr std::size_t kFewestSmoothVertices = 100;

ThinMesh thinRope(std::size_t count, std::size_t mostVertices) {
  const std::size_t kept = std::min(count, mostVertices);
  ThinMesh rope;
  rope.isCoarser = kept < count;
  for (std::uint32_t i = 0; kept >= 2 && i < kept; ++i) {
    rope.sources.push_back(static_cast<std::uint32_t>(i * (count - 1) / (kept - 1)));
    rope.standIns.resize(rope.sources.back() + 1, i);
  }
  return rope;
}

ThinMesh thinShape(const detail::SoftPart& part, std::size_t mostVertices) {
  if (part.isRope()) return thinRope(part.vertexCount(), mostVertices);
  const SoftShape& shape = part.shape();
  const auto* solid = std::get_if<FilledMesh>(&shape.form());
  return thinMesh(solid != nullptr ? solid->surface.vertices() : shape.points(),
                  shape.surfaceTriangles(), mostVertices);
}

}  // namespace

SoftCrowd::SoftCrowd(const detail::SoftPart& like, std::size_t mostVertices)
    : like_(like), mesh_(thinShape(like, mostVertices)) {}

bool SoftCrowd::canTear() const { return std::isfinite(like_.shape().properties().tearStrain); }

std::size_t SoftCrowd::cellsEach() const {
  return like_.isRope() ? vertexCount() - 1 : mesh_.triangles.size();
}

Json SoftCrowd::describe() const {
  const bool isFaceted = std::holds_alternative<Block>(like_.shape().form()) ||
                         (like_.carriesSurface() && like_.vertexCount() < kFewestSmoothVertices);
  return {{"count", members_.size()},
          {"vertices", vertexCount()},
          {"triangles", packed(mesh_.triangles)},
          {"faceted", isFaceted}};
}

void SoftCrowd::appendMotions(std::vector<Vec3>& positions, std::vector<Vec3>& velocities) const {
  for (const Member& member : members_) {
    for (const std::uint32_t vertex : mesh_.sources) {
      positions.push_back(member.part.position(vertex));
      velocities.push_back(member.part.velocity(vertex));
    }
  }
}

std::vector<std::uint32_t> SoftCrowd::findTornCells() {
  std::vector<std::uint32_t> cells;
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const std::vector<Link> torn = members_[index].part.tornEdges();
    if (std::exchange(members_[index].tornEdgeCount, torn.size()) == torn.size()) continue;

    // A tear among merged vertices may part the kept one from any of its neighbours.
    std::vector<bool> isSplit(vertexCount());
    std::vector<Link> cut;
    for (const Link& edge : torn) {
      const auto [low, high] = std::minmax(mesh_.standIns[edge[0]], mesh_.standIns[edge[1]]);
      if (high == ThinMesh::kDropped) continue;
      if (low == high) isSplit[low] = true;
      cut.push_back({low, high});
    }
    std::sort(cut.begin(), cut.end());
    const auto isTorn = [&](std::span<const std::uint32_t> corners) {
      return detail::hasAnyEdge(corners, cut) ||
             std::any_of(corners.begin(), corners.end(),
                         [&](auto one) -> bool { return isSplit[one]; });
    };
    for (std::uint32_t cell = 0; cell < cellsEach(); ++cell) {
      if (like_.isRope() ? isTorn(Link{cell, cell + 1}) : isTorn(mesh_.triangles[cell]))
        cells.push_back(static_cast<std::uint32_t>(index * cellsEach() + cell));
    }
  }
  return cells;
}

}  // namespace fieldstep::cli
