#pragma once

#include <span>
#include <vector>

#include "fieldstep/shapes.h"

namespace fieldstep::cli {

/// Divides `total` so that small wants are met in full, and the large ones get equal parts.
std::vector<std::size_t> shareOut(std::span<const std::size_t> wants, std::size_t total);

/// `count` rising indices below `all`: one from each equal stretch, at an irregular place in it, so
/// that a lattice of bodies shows no stripes.
std::vector<std::size_t> spreadPicks(std::size_t count, std::size_t all);

/// In [0, 1), and evenly spread over any run of numbers.
double evenFraction(std::uint64_t number);

struct ThinMesh {
  static constexpr std::uint32_t kDropped = ~std::uint32_t{0};

  /// For each original vertex, the kept one that it is or was merged into, or kDropped.
  std::vector<std::uint32_t> standIns;
  std::vector<std::uint32_t> sources;  ///< The original vertex for each that is kept.
  std::vector<Triangle> triangles;     ///< These index `sources`.
  bool isCoarser = false;
};

/// Drops unused vertices, and merges neighbours until at most `mostVertices` are left, with at most
/// three triangles for each of those.
ThinMesh thinMesh(Vec3View vertices, std::span<const Triangle> triangles, std::size_t mostVertices);

}  // namespace fieldstep::cli
