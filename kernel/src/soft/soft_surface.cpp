#include "kernel/src/soft/soft_surface.h"

#include <utility>

namespace fieldstep::detail {

std::array<double, 3> nearestOnTriangle(Vec3 a, Vec3 b, Vec3 c, Vec3 point) {
  const Vec3 u = b - a;
  const Vec3 v = c - a;
  const Vec3 offset = point - a;
  const double uu = dot(u, u);
  const double uv = dot(u, v);
  const double vv = dot(v, v);
  const double determinant = uu * vv - uv * uv;
  std::array<double, 3> inPlane{-1, -1, -1};
  if (determinant > 1e-12 * uu * vv) {
    inPlane[1] = (vv * dot(offset, u) - uv * dot(offset, v)) / determinant;
    inPlane[2] = (uu * dot(offset, v) - uv * dot(offset, u)) / determinant;
    inPlane[0] = 1 - inPlane[1] - inPlane[2];
    if (inPlane[0] >= 0 && inPlane[1] >= 0 && inPlane[2] >= 0) return inPlane;
  }

  const Vec3 corners[] = {a, b, c};
  std::array<double, 3> nearest{1, 0, 0};
  double least = kInfinity;
  for (std::size_t from = 0; from < 3; ++from) {
    if (inPlane[(from + 2) % 3] >= 0) continue;
    const Vec3 edge = corners[(from + 1) % 3] - corners[from];
    const double along = dot(point - corners[from], edge);
    const double share = along > 0 ? std::min(along / dot(edge, edge), 1.0) : 0;
    const Vec3 miss = point - corners[from] - edge * share;
    if (!(dot(miss, miss) < least)) continue;
    least = dot(miss, miss);
    nearest = {};
    nearest[from] = 1 - share;
    nearest[(from + 1) % 3] = share;
  }
  return nearest;
}

void SoftSurface::refitBoxes() {
  blocks_.resize(facets_->blocks.size());
  blockBoxes_.resize(blocks_.size());
  for (std::size_t item = 0; item < blocks_.size(); ++item) {
    const std::size_t first = facets_->blocks[item] * kSoftLanes;
    FacetBlock& block = blocks_[facets_->blocks[item]];
    Bounds box;
    for (std::size_t lane = 0; lane < kSoftLanes; ++lane) {
      const auto& [a, b, c] = facets_->all[std::min(first + lane, facets_->all.size() - 1)].corners;
      const Vec3 corners[] = {points_[a], points_[b], points_[c]};
      for (const Vec3 corner : corners) box.include(corner);
      for (std::size_t axis = 0; axis < 3; ++axis) {
        block.corner[axis][lane] = corners[0].*kAxes[axis];
        block.sides[axis][lane] = (corners[1] - corners[0]).*kAxes[axis];
        block.sides[3 + axis][lane] = (corners[2] - corners[0]).*kAxes[axis];
      }
    }
    blockBoxes_[item] = box;
  }
  activeSoftKernels().prepareFacets(blocks_.data(), blocks_.size());

  // A node's children come after it.
  const std::vector<BoundsTree::Node>& nodes = facets_->tree.nodes();
  boxes_.resize(nodes.size());
  for (std::size_t index = nodes.size(); index-- != 0;) {
    const BoundsTree::Node& node = nodes[index];
    const std::vector<Bounds>& parts = node.count != 0 ? blockBoxes_ : boxes_;
    Bounds box;
    for (const Bounds& part :
         std::span(parts).subspan(node.first, node.count != 0 ? node.count : 2))
      box.include(part);
    boxes_[index] = box;
  }
}

Vec3 SoftSurface::normalOf(const Facet& facet) const {
  const auto& [a, b, c] = facet.corners;
  return cross(points_[b] - points_[a], points_[c] - points_[a]);
}

FacetPoint SoftSurface::nearestOn(const Facet& facet, Vec3 point) const {
  const auto& [a, b, c] = facet.corners;
  FacetPoint nearest{facet.corners, nearestOnTriangle(points_[a], points_[b], points_[c], point)};
  if (b == c) nearest.weights[1] += std::exchange(nearest.weights[2], 0);
  if (a == b) nearest.weights = {1, 0, 0};
  return nearest;
}

}  // namespace fieldstep::detail
