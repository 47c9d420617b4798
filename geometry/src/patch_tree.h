#pragma once

#include <vector>

#include "geometry/src/bounds_tree.h"

namespace fieldstep::detail {

/// A BoundsTree of triangles again, for nearest points, with each box turned to fit its patch of
/// the surface. An upright box around a slanted patch is so loose that a search from afar or from
/// inside opens thousands. Use it in the standard floating-point mode.
class PatchTree {
 public:
  /// Consecutive faces, in the tree's order.
  struct Leaf {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  PatchTree() = default;
  /// `corners` has three for each of the tree's items, of which there is at least one.
  PatchTree(const BoundsTree& tree, std::vector<Vec3> corners);

  class Search;

 private:
  static constexpr std::size_t kWidth = 4;

  /// Up to four boxes, in binary32 since a search mostly waits for memory. Their lengths are in
  /// the tree's units, from its origin.
  struct alignas(64) Node {
    float rotation[4][kWidth]{};  ///< Quaternions, x to w, whose length is near 1.
    float center[3][kWidth]{};    ///< Along the box's own axes.
    float halfExtents[3][kWidth]{};
    Leaf children[kWidth];  ///< With a count of 0, `first` is a node, or 0 for nothing.
  };

  class Builder;

  Vec3 origin_;
  double unitsPerMetre_ = 1;  // A power of two, which brings the triangles within 1 of the origin.
  std::vector<Node> nodes_;
};

/// Gives the leaves that may hold the nearest point, roughly nearest first.
class PatchTree::Search {
 public:
  /// `point` is finite.
  Search(const PatchTree& tree, Vec3 point);

  /// The next leaf that may be within that squared distance, or one with no faces if none is left.
  /// The distance must never grow.
  Leaf next(double squaredDistance);

 private:
  struct Entry {
    double squared;  ///< At most the squared distance to it, in the tree's units.
    std::uint32_t first;
    std::uint32_t count;
  };

  /// Beyond that many, entries wait on a stack, whose depth the tree bounds.
  static constexpr std::size_t kMostSorted = 128;

  void open(const Node& node, double limit);
  void push(Entry entry);

  const PatchTree& tree_;
  Vec3 point_;
  Entry pending_[kMostSorted + (kWidth - 1) * BoundsTree::kMostPending];  // The nearest is last.
  std::size_t count_ = 0;
};

}  // namespace fieldstep::detail
