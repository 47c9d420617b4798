#pragma once

#include <array>
#include <span>
#include <vector>

#include "fieldstep/soft_shape.h"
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

  /// Each kSoftLanes in a row lie close together, as do each kSoftLanes of those rows, and so on.
  /// That makes a tree, whose bounds a body refits as it moves.
  std::vector<Facet> all;
  std::vector<std::uint32_t> corners;  ///< The particles that they use, in order.
};

}  // namespace fieldstep::detail
