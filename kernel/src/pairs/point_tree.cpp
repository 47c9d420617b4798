#include "kernel/src/pairs/point_tree.h"

#include <algorithm>

#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

constexpr double kWorkPerSplitPoint = 4;
constexpr std::size_t kEnoughSubtrees = 32;

std::size_t leavesFor(std::size_t points) { return (points + kLeafPoints - 1) / kLeafPoints; }

double Vec3::*longestAxisOf(const Bounds& bounds) {
  const Vec3 size = bounds.max - bounds.min;
  return size.x >= size.y && size.x >= size.z ? &Vec3::x : size.y >= size.z ? &Vec3::y : &Vec3::z;
}

struct LessAlong {
  double Vec3::*axis;

  bool operator()(const TreePoint& a, const TreePoint& b) const {
    return a.position.*axis < b.position.*axis ||
           (a.position.*axis == b.position.*axis && a.rank < b.rank);
  }
};

/// Puts the lowest points first, and returns how many: whole leaves, which end near `middle`. So a
/// clump is not cut in two, while no side gets under an eighth.
std::size_t partitionNear(std::span<TreePoint> points, double Vec3::*axis, double middle) {
  const auto isLow = [&](const TreePoint& point) { return point.position.*axis < middle; };
  const auto high = std::partition(points.begin(), points.end(), isLow);
  const std::size_t leaves = leavesFor(points.size());
  const std::size_t fewest = (leaves + 7) / 8;
  const std::size_t count =
      kLeafPoints * std::clamp<std::size_t>((high - points.begin() + kLeafPoints / 2) / kLeafPoints,
                                            fewest, leaves - fewest);
  const auto cut = points.begin() + static_cast<std::ptrdiff_t>(count);
  const LessAlong less{axis};
  const auto greater = [&](const TreePoint& a, const TreePoint& b) { return less(b, a); };
  if (cut > high) std::partial_sort(high, cut, points.end(), less);
  if (cut < high)
    std::partial_sort(std::reverse_iterator(high), std::reverse_iterator(cut), points.rend(),
                      greater);
  return count;
}

}  // namespace

void PointTree::setRange(std::size_t index, std::size_t begin, std::size_t end) {
  nodes_[index] = {{},
                   static_cast<std::uint32_t>(begin),
                   static_cast<std::uint32_t>(end),
                   static_cast<std::uint32_t>(index + 2 * leavesFor(end - begin) - 1)};
}

bool PointTree::split(std::size_t index, TreePoint* points) {
  TreeNode& node = nodes_[index];
  const std::span own(points + node.begin, points + node.end);
  Bounds bounds;
  for (const TreePoint& point : own) bounds.include(point.position);
  node.bounds = bounds;
  const auto axis = longestAxisOf(bounds);
  if (isLeaf(node)) {
    // Narrow vectors then hold neighbours too.
    std::sort(own.begin(), own.end(), LessAlong{axis});
    return false;
  }
  const std::size_t cut = node.begin + partitionNear(own, axis, middleOf(bounds).*axis);
  setRange(index + 1, node.begin, cut);
  setRange(nodes_[index + 1].after, cut, node.end);
  return true;
}

void PointTree::build(std::span<TreePoint> points, const Workers& workers) {
  resizeAmply(nodes_, 2 * leavesFor(points.size()) - 1);
  setRange(0, 0, points.size());
  const double work = kWorkPerSplitPoint * static_cast<double>(points.size());
  open_.reserve(2 * kEnoughSubtrees);
  open_.assign(1, 0);
  // The top is split a level at a time, until each thread has subtrees of its own.
  while (!open_.empty() && open_.size() < kEnoughSubtrees && workers.threadsFor(work) > 1) {
    const std::size_t count = open_.size();
    workers.forRanges(count, count, [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at) split(open_[at], points.data());
    });
    for (std::size_t at = 0; at < count; ++at) {
      const std::uint32_t first = open_[at] + 1;
      if (!isLeaf(nodes_[open_[at]])) open_.insert(open_.end(), {first, nodes_[first].after});
    }
    open_.erase(open_.begin(), open_.begin() + static_cast<std::ptrdiff_t>(count));
  }
  workers.forRanges(open_.size(), open_.size(), [&](std::size_t begin, std::size_t end) {
    for (const std::uint32_t root : std::span(open_).subspan(begin, end - begin)) {
      for (std::size_t index = root; index < nodes_[root].after; ++index)
        split(index, points.data());
    }
  });
}

void PointTree::findPieces(std::size_t mostPoints, Column<std::uint32_t>& found) const {
  found.clear();
  found.reserve(ampleCapacity(found, nodes_.size() / 2 + 1));
  for (std::uint32_t index = 0; index < nodes_.size();) {
    const TreeNode& node = nodes_[index];
    const bool fits = node.end - node.begin <= mostPoints;
    if (fits) found.push_back(index);
    index = fits ? node.after : index + 1;
  }
}

}  // namespace fieldstep::detail
