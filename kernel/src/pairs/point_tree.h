#pragma once

#include <span>

#include "kernel/src/pairs/pair_job.h"
#include "kernel/src/threads/workers.h"
#include "layouts/src/column.h"

namespace fieldstep::detail {

struct TreePoint {
  Vec3 position;           ///< Finite.
  std::uint32_t rank = 0;  ///< Its place among the points, in registration order.
  std::uint32_t row = 0;
};

/// A k-d tree whose leaves, but for the last, are full. Its shape, and the order into which it puts
/// the points, follow from their positions and ranks alone.
class PointTree {
 public:
  explicit PointTree(std::pmr::memory_resource& memory) : nodes_(memory), open_(memory) {}

  /// There is at least one point. It is quickest if they are nearly in order.
  void build(std::span<TreePoint> points, const Workers& workers);

  std::span<const TreeNode> nodes() const { return nodes_; }
  static bool isLeaf(const TreeNode& node) { return node.end - node.begin <= kLeafPoints; }

  /// Replaces `found` with the highest nodes that have no more than that many points, in order.
  void findPieces(std::size_t mostPoints, Column<std::uint32_t>& found) const;

  /// Calls `visit(leaf)` for each whose box overlaps that one.
  template <class Visit>
  void forEachLeafIn(const Bounds& box, Visit visit) const {
    for (std::size_t index = 0; index < nodes_.size();) {
      const TreeNode& node = nodes_[index];
      const bool overlaps = overlap(node.bounds, box);
      if (overlaps && isLeaf(node)) visit(node);
      index = overlaps ? index + 1 : node.after;
    }
  }

 private:
  void setRange(std::size_t index, std::size_t begin, std::size_t end);
  /// Gives the node its bounds, and its children their points. Returns whether it has any.
  bool split(std::size_t index, TreePoint* points);

  Column<TreeNode> nodes_;
  Column<std::uint32_t> open_;  // Nodes that are still to be split.
};

}  // namespace fieldstep::detail
