#include "scene/src/record/soft_parts.h"

#include <algorithm>

#include "kernel/src/world/soft_surface.h"
#include "layouts/src/float_mode.h"

namespace fieldstep::detail {
namespace {}  // namespace

SoftPart::SoftPart(const World& world, SoftBodyHandle body)
    : world_(&world),
      body_(body),
      shape_(world.softShape(body)),
      // No body before them is a collider, so the world's ids are the output's.
      firstId_(world.bodyId(world.particles(body).front())) {}

std::size_t SoftPart::vertexCount() const { return surfaceVertexCountOf(SoftTopology::of(shape_)); }

Vec3 SoftPart::position(std::size_t vertex) const { return atVertex(vertex, &World::position); }

Vec3 SoftPart::velocity(std::size_t vertex) const { return atVertex(vertex, &World::velocity); }

Vec3 SoftPart::atVertex(std::size_t vertex, Vec3 (World::*ofBody)(BodyHandle) const) const {
  const std::span<const BodyHandle> particles = world_->particles(body_);
  const auto ofParticle = [&](std::size_t index) { return (world_->*ofBody)(particles[index]); };
  return inStandardFloatMode(
      [&] { return atSurfaceVertex(SoftTopology::of(shape_), vertex, ofParticle); });
}

std::vector<Link> SoftPart::tornEdges() const {
  const SoftMesh& mesh = SoftTopology::of(shape_);
  std::vector<Link> edges;
  for (const std::uint32_t link : world_->tornLinks(body_)) {
    if (link < mesh.firstBendingLink) edges.push_back(ascending(mesh.links[link]));
  }
  std::sort(edges.begin(), edges.end());
  return edges;
}

std::vector<Triangle> SoftPart::triangles() const {
  const std::vector<Link> torn = tornEdges();
  std::vector<Triangle> whole;
  for (const Triangle& triangle : shape_.surfaceTriangles()) {
    if (!hasAnyEdge(triangle, torn)) whole.push_back(triangle);
  }
  return whole;
}

std::vector<SoftPart::Strand> SoftPart::strands() const {
  std::vector<Strand> strands;
  if (!isRope()) return strands;
  std::uint32_t first = 0;
  const auto endBefore = [&](std::uint32_t next) {
    if (next - first >= 2) strands.push_back({first, next - first});
    first = next;
  };
  for (const Link& edge : tornEdges()) endBefore(edge[1]);
  endBefore(static_cast<std::uint32_t>(vertexCount()));
  return strands;
}

std::vector<SoftPart> softPartsOf(const World& world) {
  std::vector<SoftPart> parts;
  for (const SoftBodyHandle body : world.softBodies()) parts.emplace_back(world, body);
  return parts;
}

bool hasAnyEdge(std::span<const std::uint32_t> corners, std::span<const Link> edges) {
  for (std::size_t end = 1; end < corners.size(); ++end) {
    for (const std::uint32_t other : corners.first(end)) {
      if (std::binary_search(edges.begin(), edges.end(), ascending(Link{corners[end], other})))
        return true;
    }
  }
  return false;
}

}  // namespace fieldstep::detail
