#pragma once

#include <vector>

#include "fieldstep/world.h"

namespace fieldstep::detail {

/// A scene's soft body as it is drawn. Its particles are consecutive in Rows::current.
class SoftPart {
 public:
  /// Consecutive particles of a rope, which whole links join.
  struct Strand {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  /// The world must outlive this.
  SoftPart(const World& world, SoftBodyHandle body);

  const SoftShape& shape() const { return shape_; }
  std::uint64_t firstId() const { return firstId_; }
  bool isRope() const { return std::holds_alternative<Rope>(shape_.form()); }
  /// Whether its vertices are those of a solid's mesh, and not its particles.
  bool carriesSurface() const { return std::holds_alternative<FilledMesh>(shape_.form()); }

  std::size_t vertexCount() const;
  Vec3 position(std::size_t vertex) const;
  Vec3 velocity(std::size_t vertex) const;

  /// The torn links that are not against bending. They ascend, and so do their ends.
  std::vector<Link> tornEdges() const;
  /// Those with no torn edge.
  std::vector<Triangle> triangles() const;
  /// None unless it is a rope.
  std::vector<Strand> strands() const;

 private:
  Vec3 atVertex(std::size_t vertex, Vec3 (World::*ofBody)(BodyHandle) const) const;

  const World* world_;
  SoftBodyHandle body_;
  SoftShape shape_;
  std::uint64_t firstId_;
};

std::vector<SoftPart> softPartsOf(const World& world);

/// Whether one of `edges` joins any two of the corners. They ascend, and so do their ends.
bool hasAnyEdge(std::span<const std::uint32_t> corners, std::span<const Link> edges);

}  // namespace fieldstep::detail
