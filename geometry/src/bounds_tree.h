#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "geometry/src/bounds.h"

namespace fieldstep::detail {

/// A bounding volume hierarchy over the caller's items, identical under any standard library.
class BoundsTree {
 public:
  struct Item {
    Bounds bounds;
    Vec3 center;         ///< Finite. All items may scale theirs by one factor.
    std::uint32_t rank;  ///< Unique. It breaks ties, and orders each leaf.
  };

  struct Node {
    Bounds bounds;
    std::uint32_t first = 0;  ///< A leaf's first item, or an inner node's first child.
    std::uint32_t count = 0;  ///< 0 unless it is a leaf.
  };

  /// The size of a traversal stack. Each level leaves one node on it, and there are at most 31.
  static constexpr std::size_t kMostPending = 40;

  /// For that many items.
  void reserve(std::size_t count) { nodes_.reserve(count); }
  /// Reorders `items`. The tree's indices refer to the new order.
  void build(std::span<Item> items);

  /// The root is first. Without items there is none.
  const std::vector<Node>& nodes() const { return nodes_; }

  /// Calls `visit(index)` for the items of each leaf for which `wanted(bounds)` holds, both at the
  /// leaf and at all its ancestors.
  template <class Wanted, class Visit>
  void forEach(Wanted wanted, Visit visit) const {
    forEachUnder([&](std::uint32_t node) { return wanted(nodes_[node].bounds); }, visit);
  }
  /// The same with `wanted(index of a node)`, for a caller that keeps bounds of its own.
  template <class Wanted, class Visit>
  void forEachUnder(Wanted wanted, Visit visit) const {
    std::uint32_t pending[kMostPending];
    std::size_t depth = 0;
    if (!nodes_.empty()) pending[depth++] = 0;
    while (depth > 0) {
      const Node& node = nodes_[pending[--depth]];
      if (!wanted(pending[depth])) continue;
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
