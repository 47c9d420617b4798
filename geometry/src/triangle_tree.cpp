#include "geometry/src/triangle_tree.h"

#include <cmath>
#include <tuple>

#include "geometry/src/simd/proximity.h"
#include "layouts/src/checks.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

constexpr std::uint32_t kWithoutArea = 0x80000000;

/// The unit normal, or zero for a triangle so thin that rounding would decide its direction.
Vec3 normalOf(Vec3 a, Vec3 b, Vec3 c) {
  const Vec3 area = cross(b - a, c - a);
  const double squared = dot(area, area);
  const bool sound = isFinite(squared) && squared > 1e-18 * dot(b - a, b - a) * dot(c - a, c - a);
  return sound ? unitVector("normal", area) : Vec3{};
}

PointProximity proximityOf(Vec3 offset, Vec3 faceNormal) {
  const double distance = lengthOf(offset);
  return {distance == 0 ? faceNormal : offset / distance, distance};
}

}  // namespace

TriangleTree::TriangleTree(std::vector<Vec3> vertices, std::span<const Triangle> triangles)
    : vertices_(std::move(vertices)) {
  if (triangles.size() >= kWithoutArea) throw ParameterError("triangles", "are too many");
  const auto normalAt = [&](const Triangle& corners) {
    return normalOf(vertices_[corners[0]], vertices_[corners[1]], vertices_[corners[2]]);
  };
  std::vector<BoundsTree::Item> items(triangles.size());
  for (std::uint32_t index = 0; index < items.size(); ++index) {
    items[index].rank = normalAt(triangles[index]) == Vec3{} ? index | kWithoutArea : index;
    for (const std::uint32_t corner : triangles[index]) {
      items[index].bounds.include(vertices_[corner]);
      items[index].center += vertices_[corner] * 0.25;  // A quarter, so the sum cannot overflow.
    }
  }
  tree_.build(items);
  faces_.reserve(items.size());
  for (const BoundsTree::Item& item : items) {
    const Triangle& corners = triangles[item.rank & ~kWithoutArea];
    faces_.push_back({corners, item.rank, normalAt(corners)});
  }

  std::vector<Vec3> corners;
  corners.reserve(3 * faces_.size());
  for (const Face& face : faces_) {
    for (const std::uint32_t corner : face.corners) corners.push_back(vertices_[corner]);
  }
  patches_ = {tree_, std::move(corners)};
}

PointProximity TriangleTree::proximityTo(std::uint32_t face, Vec3 point) const {
  return proximityOf(offsetFrom(faces_[face], point), faces_[face].normal);
}

Vec3 TriangleTree::offsetFrom(const Face& face, Vec3 point) const {
  const bool hasArea = face.rank < kWithoutArea;
  Vec3 best{kInfinity, 0, 0};
  bool overFace = hasArea;
  for (int edge = 0; edge < 3; ++edge) {
    const Vec3 from = vertices_[face.corners[edge]];
    const Vec3 to = vertices_[face.corners[(edge + 1) % 3]];
    if (hasArea && dot(cross(to - from, point - from), face.normal) >= 0) continue;
    overFace = false;
    const auto [x, y, z] = scalar::offsetFromSegment(scalar::spread(point), from, to);
    if (dot({x, y, z}, Vec3{x, y, z}) < dot(best, best)) best = {x, y, z};
  }
  if (!overFace) return best;

  // As in acrossLine, a height that is only rounding error counts as zero.
  const Vec3 offset = point - vertices_[face.corners[0]];
  const double height = dot(offset, face.normal);
  return height * height < dot(offset, offset) * 0x1p-98 ? Vec3{} : face.normal * height;
}

/// A face is at least as far as its nearest corner is, along the line to any one corner.
bool TriangleTree::isClearlyBeyond(const Face& face, Vec3 point, double squaredDistance) const {
  const Vec3 a = vertices_[face.corners[0]] - point;
  const Vec3 b = vertices_[face.corners[1]] - point;
  const Vec3 c = vertices_[face.corners[2]] - point;
  const double squared = dot(a, a);
  const double rounding = (squared + dot(b, b) + dot(c, c)) * 1e-12 + 1e-300;
  const double least = std::min({squared, dot(a, b), dot(a, c)}) - rounding;
  return least * (std::fabs(least) / squared) > squaredDistance;
}

TriangleTree::Hit TriangleTree::nearest(Vec3 point) const {
  if (!isFinite(point)) return {{{}, kInfinity}, {}};
  const Face* bestFace = nullptr;
  Vec3 bestOffset;
  double best = kInfinity;
  PatchTree::Search search(patches_, point);
  for (PatchTree::Leaf leaf = search.next(best); leaf.count != 0; leaf = search.next(best)) {
    for (const Face& face : std::span(faces_).subspan(leaf.first, leaf.count)) {
      if (isClearlyBeyond(face, point, best)) continue;
      const Vec3 offset = offsetFrom(face, point);
      const double own = dot(offset, offset);
      const bool isEarlier = bestFace != nullptr && face.rank < bestFace->rank;
      if (isEarlier ? own * kClearlyNearer <= best : own < best * kClearlyNearer) {
        std::tie(bestFace, bestOffset, best) = std::tuple(&face, offset, own);
      }
    }
  }
  if (bestFace == nullptr) return {{{}, kInfinity}, {}};
  return {proximityOf(bestOffset, bestFace->normal), bestFace->normal};
}

}  // namespace fieldstep::detail
