#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "geometry/src/bounds.h"

namespace fieldstep::detail {

/// A hierarchy of boxes over items that the caller keeps. It is the same with any standard library.
class BoundsTree {
 public:
  struct Item {
    Bounds bounds;
    Vec3 center;         ///< Finite, and in any scale that all share.
    std::uint32_t rank;  ///< Unique. It breaks ties, and orders each leaf.
  };

  struct Node {
    Bounds bounds;
    std::uint32_t first = 0;  ///< Of a leaf's items; otherwise of its two children.
    std::uint32_t count = 0;  ///< 0 unless it is a leaf.
  };

  /// Each level leaves one node behind, and there are at most 31.
  static constexpr std::size_t kMostPending = 40;

  /// Puts the items in the order by which the tree then counts them.
  void build(std::span<Item> items);

  /// The root is first. Without items there is none.
  const std::vector<Node>& nodes() const { return nodes_; }

  /// Calls `visit(index)` for the items of each leaf that `wanted(bounds)` admits, as it must all
  /// the nodes above.
  template <class Wanted, class Visit>
  void forEach(Wanted wanted, Visit visit) const {
    std::uint32_t pending[kMostPending];
    std::size_t depth = 0;
    if (!nodes_.empty()) pending[depth++] = 0;
    while (depth > 0) {
      const Node& node = nodes_[pending[--depth]];
      if (!wanted(node.bounds)) continue;
      for (std::uint32_t i = 0; i < node.count; ++i) visit(node.first + i);
      if (node.count != 0) continue;
      pending[depth++] = node.first + 1;
      pending[depth++] = node.first;
    }
  }

 private:
  void build(std::size_t node, std::span<Item> items, std::size_t first);

  std::vector<Node> nodes_;
};

}  // namespace fieldstep::detail
