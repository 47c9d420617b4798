#include "geometry/src/patch_tree.h"

#include <cmath>

#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

/// The axes of a quaternion of any length, each times the square of that length. Unlike a matrix,
/// a quaternion that is rounded to binary32 still gives right angles.
struct ScaledAxes {
  ScaledAxes(double x, double y, double z, double w)
      : rows{{(w * w + x * x) - (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)},
             {2 * (x * y - w * z), (w * w + y * y) - (x * x + z * z), 2 * (y * z + w * x)},
             {2 * (x * z + w * y), 2 * (y * z - w * x), (w * w + z * z) - (x * x + y * y)}},
        scale((w * w + x * x) + (y * y + z * z)) {}

  double along(int axis, Vec3 point) const {
    return rows[axis][0] * point.x + rows[axis][1] * point.y + rows[axis][2] * point.z;
  }

  double rows[3][3];
  double scale;
};

/// Zero if the square of the length would lose digits.
Vec3 directionOf(Vec3 vector) {
  const double squared = dot(vector, vector);
  return squared > 1e-290 ? vector / std::sqrt(squared) : Vec3{};
}

/// Turns X to `normal`, and Z as near to `along` as that allows. Either may be zero.
Quat frameOf(Vec3 normal, Vec3 along) {
  const Vec3 first = directionOf(normal) != Vec3{} ? directionOf(normal) : directionOf(along);
  if (first == Vec3{}) return {};
  Vec3 second = cross(directionOf(along), first);
  if (dot(second, second) < 0.01)
    second = cross(std::fabs(first.x) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}, first);
  second = directionOf(second);
  return rotationOfAxes({first, second, cross(first, second)});
}

}  // namespace

class PatchTree::Builder {
 public:
  Builder(PatchTree& patches, const BoundsTree& tree, std::vector<Vec3> corners)
      : patches_(patches), sources_(tree.nodes()), corners_(std::move(corners)) {
    for (Vec3& corner : corners_) corner = (corner - patches.origin_) * patches.unitsPerMetre_;
  }

  /// Makes the root, with as many of the tree's levels as leaves the lowest nodes full.
  void build() {
    int depth = 0;
    for (std::uint32_t at = 0; sources_[at].count == 0; at = sources_[at].first + 1) ++depth;
    patches_.nodes_.reserve(sources_.size() / 5 + 1);
    addNode(0, depth % 2 == 0 ? 2 : 1);
  }

 private:
  /// Consecutive faces.
  struct Patch {
    std::span<const Vec3> corners;
    Vec3 area;  ///< Their areas as vectors, each turned to the side of the others.
    Vec3 longestEdge;

    void include(const Patch& next) {
      corners = {corners.empty() ? next.corners.data() : corners.data(),
                 corners.size() + next.corners.size()};
      area += dot(area, next.area) < 0 ? -next.area : next.area;
      includeEdge(next.longestEdge);
    }
    void includeEdge(Vec3 edge) {
      if (dot(edge, edge) > dot(longestEdge, longestEdge)) longestEdge = edge;
    }
  };

  Patch patchOf(const BoundsTree::Node& leaf) const {
    Patch patch;
    for (std::size_t face = leaf.first; face < leaf.first + leaf.count; ++face) {
      const std::span own(&corners_[3 * face], 3);
      patch.include({own, cross(own[1] - own[0], own[2] - own[0]), own[1] - own[0]});
      patch.includeEdge(own[2] - own[1]);
      patch.includeEdge(own[0] - own[2]);
    }
    return patch;
  }

  /// Its children are what lies that many levels under the tree's node `source`.
  Patch addNode(std::uint32_t source, int levels) {
    const std::size_t node = patches_.nodes_.size();
    patches_.nodes_.emplace_back();
    Patch whole;
    std::size_t slot = 0;
    const auto addChildren = [&](const auto& self, std::uint32_t at, int below) -> void {
      const BoundsTree::Node& own = sources_[at];
      if (own.count == 0 && below != 0) {
        self(self, own.first, below - 1);
        return self(self, own.first + 1, below - 1);
      }
      const auto next = static_cast<std::uint32_t>(patches_.nodes_.size());
      const Patch patch = own.count != 0 ? patchOf(own) : addNode(at, 2);
      patches_.nodes_[node].children[slot] = {own.count != 0 ? own.first : next, own.count};
      fitBox(patch, own.bounds, patches_.nodes_[node], slot++);
      whole.include(patch);
    };
    addChildren(addChildren, source, levels);
    return whole;
  }

  /// Slivers give a patch their own direction. Otherwise its sides lie along the tree's cuts.
  Vec3 lengthwise(const Patch& patch, const Bounds& bounds) const {
    const Vec3 half = (bounds.max * 0.5 - bounds.min * 0.5) * patches_.unitsPerMetre_;
    if (dot(patch.longestEdge, patch.longestEdge) > dot(half, half)) return patch.longestEdge;
    return half.x >= half.y && half.x >= half.z ? Vec3{1, 0, 0}
           : half.y >= half.z                   ? Vec3{0, 1, 0}
                                                : Vec3{0, 0, 1};
  }

  void fitBox(const Patch& patch, const Bounds& bounds, Node& node, std::size_t slot) const {
    const auto [x, y, z, w] = frameOf(patch.area, lengthwise(patch, bounds));
    const double parts[] = {x, y, z, w};
    for (int k = 0; k < 4; ++k) node.rotation[k][slot] = static_cast<float>(parts[k]);
    const ScaledAxes axes(node.rotation[0][slot], node.rotation[1][slot], node.rotation[2][slot],
                          node.rotation[3][slot]);
    Bounds own;
    for (const Vec3 corner : patch.corners)
      own.include(Vec3{axes.along(0, corner), axes.along(1, corner), axes.along(2, corner)});
    for (int k = 0; k < 3; ++k) {
      const double center = node.center[k][slot] = static_cast<float>(middleOf(own).*kAxes[k]);
      const double half = std::max(own.max.*kAxes[k] - center, center - own.min.*kAxes[k]);
      // With room for the rounding of this number, and of any distance to the faces.
      node.halfExtents[k][slot] = static_cast<float>(half * (1 + 0x1p-22) + 0x1p-40);
    }
  }

  PatchTree& patches_;
  const std::vector<BoundsTree::Node>& sources_;
  std::vector<Vec3> corners_;  // In the tree's units.
};

PatchTree::PatchTree(const BoundsTree& tree, std::vector<Vec3> corners) {
  const Bounds& bounds = tree.nodes().front().bounds;
  origin_ = middleOf(bounds);
  const Vec3 half = bounds.max * 0.5 - bounds.min * 0.5;
  // The least size keeps the ties between squares that underflow.
  unitsPerMetre_ = std::ldexp(1, -1 - std::ilogb(std::max({half.x, half.y, half.z, 1e-140})));
  Builder(*this, tree, std::move(corners)).build();
}

PatchTree::Search::Search(const PatchTree& tree, Vec3 point)
    : tree_(tree), point_((point - tree.origin_) * tree.unitsPerMetre_) {
  open(tree.nodes_.front(), kInfinity);
}

inline void PatchTree::Search::push(Entry entry) {
  std::size_t at = count_++;
  const std::size_t lowest = at < kMostSorted ? 0 : at;
  for (; at > lowest && pending_[at - 1].squared < entry.squared; --at)
    pending_[at] = pending_[at - 1];
  pending_[at] = entry;
}

void PatchTree::Search::open(const Node& node, double limit) {
  double squares[kWidth];
  for (std::size_t slot = 0; slot < kWidth; ++slot) {
    const ScaledAxes axes(node.rotation[0][slot], node.rotation[1][slot], node.rotation[2][slot],
                          node.rotation[3][slot]);
    const auto gapAlong = [&](int k) {
      const double outside =
          std::fabs(axes.along(k, point_) - node.center[k][slot]) - node.halfExtents[k][slot];
      return outside + std::fabs(outside);  // Twice its positive part, with no branch.
    };
    const Vec3 gaps{gapAlong(0), gapAlong(1), gapAlong(2)};
    squares[slot] = dot(gaps, gaps) / (4 * axes.scale * axes.scale);
  }
  for (std::size_t slot = 0; slot < kWidth; ++slot) {
    const auto [first, count] = node.children[slot];
    // A square that has overflowed tells nothing.
    const double squared = squares[slot] < kInfinity ? squares[slot] : 0;
    if (squared > limit || (first | count) == 0) continue;
    if (count == 0) {
      for (std::size_t byte = 0; byte < sizeof(Node); byte += alignof(Node))
        __builtin_prefetch(reinterpret_cast<const char*>(&tree_.nodes_[first]) + byte);
    }
    push({squared, first, count});
  }
}

PatchTree::Leaf PatchTree::Search::next(double squaredDistance) {
  // The slack keeps ties that rounding hides.
  const double limit = squaredDistance * tree_.unitsPerMetre_ * tree_.unitsPerMetre_ * (1 + 1e-12);
  while (count_ != 0) {
    const Entry entry = pending_[--count_];
    if (entry.squared > limit) continue;
    if (entry.count != 0) return {entry.first, entry.count};
    open(tree_.nodes_[entry.first], limit);
  }
  return {};
}

}  // namespace fieldstep::detail
