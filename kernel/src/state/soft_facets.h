#pragma once

#include <array>
#include <span>
#include <vector>

#include "fieldstep/soft_shape.h"
#include "geometry/src/bounds_tree.h"
#include "kernel/src/state/element_batches.h"

namespace fieldstep::detail {

/// A piece of a soft shape's surface: a triangle, a link of a rope, or a lone particle.
struct Facet {
  Triangle corners{};  ///< Those that it lacks repeat the last.
  // Each corner and edge has one owner, so that a contact there is found once.
  std::uint8_t ownCorners = 0;
  std::uint8_t ownEdges = 0;  ///< Edge i goes from corner i to the next.

  bool isTriangle() const { return corners[1] != corners[2]; }
  Link edge(std::size_t index) const { return {corners[index], corners[(index + 1) % 3]}; }
};

/// The surface with which a soft shape collides.
struct SoftFacets {
  SoftFacets() = default;
  SoftFacets(std::span<const Vec3> points, std::span<const Triangle> triangles,
             std::span<const Link> looseLinks, std::span<const Tetrahedron> tetrahedra);

  std::vector<Facet> all;  ///< Each kSoftLanes in a row lie close together, and are a block.
  BoundsTree tree;  ///< Of the blocks, at rest. A body keeps its shape, and refits its bounds.
  std::vector<std::uint32_t> blocks;   ///< In the order of the tree's items.
  std::vector<std::uint32_t> corners;  ///< The particles that they use, in order.
};

}  // namespace fieldstep::detail
