#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "fieldstep/shapes.h"

namespace fieldstep::detail {

/// For each key, the index of the first that equals it.
template <class Key>
std::vector<std::uint32_t> firstEqualsOf(const std::vector<Key>& keys) {
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return keys[a] < keys[b]; });
  std::vector<std::uint32_t> firsts(keys.size());
  for (std::size_t at = 0; at < order.size(); ++at) {
    const bool repeats = at > 0 && keys[order[at]] == keys[order[at - 1]];
    firsts[order[at]] = repeats ? firsts[order[at - 1]] : order[at];
  }
  return firsts;
}

/// A mesh in which the first vertex on each spot stands for all the others there.
struct WeldedMesh {
  WeldedMesh(Vec3View vertices, std::span<const Triangle> source) {
    std::vector<std::array<double, 3>> spots;
    spots.reserve(vertices.size());
    for (const auto [x, y, z] : vertices) spots.push_back({x, y, z});
    firsts = firstEqualsOf(spots);
    for (const auto& [a, b, c] : source) {
      if (firsts[a] != firsts[b] && firsts[b] != firsts[c] && firsts[c] != firsts[a])
        triangles.push_back({firsts[a], firsts[b], firsts[c]});
    }
  }

  std::vector<std::uint32_t> firsts;  ///< By vertex.
  std::vector<Triangle> triangles;    ///< Without those that have two corners on one spot.
};

}  // namespace fieldstep::detail
