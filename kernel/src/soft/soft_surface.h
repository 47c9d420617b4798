#pragma once

#include <bit>

#include "geometry/src/bounds.h"
#include "kernel/src/soft/pack_job.h"
#include "kernel/src/state/soft_facets.h"

namespace fieldstep::detail {

/// A point of a facet.
struct FacetPoint {
  Triangle corners{};
  std::array<double, 3> weights{1, 0, 0};

  static FacetPoint at(std::uint32_t particle) { return {{particle, particle, particle}}; }
  static FacetPoint along(Link edge, double share) {
    return {{edge[0], edge[1], edge[1]}, {1 - share, share, 0}};
  }

  template <class Points>
  Vec3 among(const Points& points) const {
    return points[corners[0]] * weights[0] + points[corners[1]] * weights[1] +
           points[corners[2]] * weights[2];
  }
};

/// The weights of the triangle's point that is nearest. It may have no area.
std::array<double, 3> nearestOnTriangle(Vec3 a, Vec3 b, Vec3 c, Vec3 point);

/// Where one body's facets are at a moment.
class SoftSurface {
 public:
  /// `positionOf(particle)` is called for the facets' corners.
  template <class PositionOf>
  void refit(const SoftFacets& facets, PositionOf positionOf) {
    facets_ = &facets;
    points_.resize(facets.corners.back() + std::size_t{1});
    for (const std::uint32_t corner : facets.corners) points_[corner] = positionOf(corner);
    refitBoxes();
  }

  std::span<const Vec3> points() const { return points_; }
  const Bounds& bounds() const { return bounds_; }
  /// Twice its area long, and outward on a solid.
  Vec3 normalOf(const Facet& facet) const;
  FacetPoint nearestOn(const Facet& facet, Vec3 point) const;

  /// Calls `visit(facet, index)` for those whose bounds overlap the box.
  template <class Visit>
  void forEachFacetIn(const Bounds& box, Visit visit) const {
    forEachBlock(box, 0, [&](std::uint32_t block) {
      const std::size_t end = std::min((block + 1) * kSoftLanes, facets_->all.size());
      for (auto index = static_cast<std::uint32_t>(block * kSoftLanes); index < end; ++index) {
        if (overlap(box, boundsOf(facets_->all[index]))) visit(facets_->all[index], index);
      }
    });
  }
  /// Calls `visit(facet, index, squared distance)` for those within reach, which `visit` may
  /// shorten.
  template <class Visit>
  void forEachFacetNear(Vec3 point, const double& squaredReach, Visit visit) const {
    const auto measure = activeSoftKernels().measureFacets;
    forEachBlock({point, point}, squaredReach, [&](std::uint32_t block) {
      double squares[kSoftLanes];
      for (unsigned near = measure(blocks_[block], point, squaredReach, squares); near != 0;
           near &= near - 1) {
        const int lane = std::countr_zero(near);
        const auto index = static_cast<std::uint32_t>(block * kSoftLanes + lane);
        if (index < facets_->all.size() && squares[lane] <= squaredReach)
          visit(facets_->all[index], index, squares[lane]);
      }
    });
  }

 private:
  static constexpr std::size_t kMostLevels = 11;  // For 2^32 facets.

  /// Calls `visit(block)` for those within reach of the box, which `visit` may shorten.
  template <class Visit>
  void forEachBlock(const Bounds& box, const double& squaredReach, Visit visit) const {
    struct Branch {
      double squared;
      std::uint32_t level;  // 0 for a block of facets.
      std::uint32_t index;
    };
    Branch pending[kMostLevels * kSoftLanes];
    std::size_t count = 0;
    pending[count++] = {0, levels_, 0};
    const auto measure = activeSoftKernels().measureBoxes;
    while (count != 0) {
      const Branch branch = pending[--count];
      if (branch.squared > squaredReach) continue;
      if (branch.level == 0) {
        visit(branch.index);
        continue;
      }
      // Lanes that hold nothing are infinitely far.
      double squares[kSoftLanes];
      const std::size_t first = count;
      for (unsigned near =
               measure(boxes_[firstOfLevel_[branch.level - 1] + branch.index], box.min, box.max,
                       std::min(squaredReach, std::numeric_limits<double>::max()), squares);
           near != 0; near &= near - 1) {
        const auto lane = static_cast<std::uint32_t>(std::countr_zero(near));
        pending[count++] = {squares[lane], branch.level - 1,
                            branch.index * std::uint32_t{kSoftLanes} + lane};
        // The nearest goes on top, as it may shorten the reach most.
        if (count > first + 1 && pending[count - 2].squared <= squares[lane])
          std::swap(pending[count - 2], pending[count - 1]);
      }
    }
  }
  Bounds boundsOf(const Facet& facet) const {
    Bounds box;
    for (const std::uint32_t corner : facet.corners) box.include(points_[corner]);
    return box;
  }
  void refitBoxes();

  const SoftFacets* facets_ = nullptr;
  std::vector<Vec3> points_;
  std::vector<FacetBlock> blocks_;
  std::vector<BoxBlock> boxes_;  // Level by level, from those of the blocks to the root.
  std::size_t firstOfLevel_[kMostLevels]{};
  std::uint32_t levels_ = 0;
  std::vector<Bounds> branches_;  // Scratch.
  Bounds bounds_;
};

}  // namespace fieldstep::detail
