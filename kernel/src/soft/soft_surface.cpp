#include "kernel/src/soft/soft_surface.h"

#include <utility>

#include "layouts/src/simd/target.h"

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

FIELDSTEP_FLATTEN void SoftSurface::refitBoxes() {
  const auto rowsOf = [](std::size_t count) { return (count + kSoftLanes - 1) / kSoftLanes; };
  blocks_.resize(rowsOf(facets_->all.size()));
  branches_.resize(blocks_.size());
  for (std::size_t item = 0; item < blocks_.size(); ++item) {
    const std::size_t first = item * kSoftLanes;
    FacetBlock& block = blocks_[item];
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
    branches_[item] = box;
  }
  activeSoftKernels().prepareFacets(blocks_.data(), blocks_.size());

  boxes_.clear();
  for (levels_ = 0; levels_ == 0 || branches_.size() > 1; ++levels_) {
    firstOfLevel_[levels_] = boxes_.size();
    for (std::size_t first = 0; first < branches_.size(); first += kSoftLanes) {
      BoxBlock& block = boxes_.emplace_back();
      Bounds whole;
      for (std::size_t lane = 0; lane < kSoftLanes; ++lane) {
        const Bounds part = first + lane < branches_.size() ? branches_[first + lane] : Bounds{};
        if (first + lane < branches_.size()) whole.include(part);
        for (std::size_t axis = 0; axis < 3; ++axis) {
          block.min[axis][lane] = part.min.*kAxes[axis];
          block.max[axis][lane] = part.max.*kAxes[axis];
        }
      }
      branches_[first / kSoftLanes] = whole;
    }
    branches_.resize(rowsOf(branches_.size()));
  }
  bounds_ = branches_.front();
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
