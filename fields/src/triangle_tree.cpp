#include "fields/src/triangle_tree.h"

#include <cmath>
#include <tuple>

#include "fields/src/simd/proximity.h"
#include "layouts/src/checks.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

constexpr std::size_t kLeafFaces = 4;
constexpr std::uint32_t kWithoutArea = 0x80000000;

/// Zero for a triangle so thin that rounding would decide it.
Vec3 normalOf(Vec3 a, Vec3 b, Vec3 c) {
  const Vec3 area = cross(b - a, c - a);
  const double squared = dot(area, area);
  const bool sound = isFinite(squared) && squared > 1e-18 * dot(b - a, b - a) * dot(c - a, c - a);
  return sound ? unitVector("normal", area) : Vec3{};
}

double squaredDistance(const Bounds& bounds, Vec3 point) {
  const auto gap = [&](auto axis) {
    return std::max(std::max(bounds.min.*axis - point.*axis, point.*axis - bounds.max.*axis), 0.0);
  };
  const Vec3 gaps{gap(&Vec3::x), gap(&Vec3::y), gap(&Vec3::z)};
  return dot(gaps, gaps);
}

}  // namespace

TriangleTree::TriangleTree(std::vector<Vec3> vertices, std::span<const Triangle> triangles)
    : vertices_(std::move(vertices)), nodes_(1) {
  if (triangles.size() >= kWithoutArea) throw ParameterError("triangles", "are too many");
  faces_.reserve(triangles.size());
  for (const Triangle& corners : triangles) {
    const Vec3 normal =
        normalOf(vertices_[corners[0]], vertices_[corners[1]], vertices_[corners[2]]);
    const auto index = static_cast<std::uint32_t>(faces_.size());
    faces_.push_back({corners, normal == Vec3{} ? index | kWithoutArea : index, normal});
  }
  build(0, 0, faces_.size());
}

void TriangleTree::build(std::size_t node, std::size_t begin, std::size_t end) {
  Bounds bounds;
  for (std::size_t i = begin; i < end; ++i) {
    for (const std::uint32_t corner : faces_[i].corners) bounds.include(vertices_[corner]);
  }
  if (end - begin <= kLeafFaces) {
    std::sort(&faces_[begin], faces_.data() + end,
              [](const Face& a, const Face& b) { return a.rank < b.rank; });
    nodes_[node] = {bounds, static_cast<std::uint32_t>(begin),
                    static_cast<std::uint32_t>(end - begin)};
    return;
  }

  // Halves by a total order, so that the tree is the same with any standard library.
  const Vec3 size = bounds.max - bounds.min;
  const auto axis = size.x >= size.y && size.x >= size.z ? &Vec3::x
                    : size.y >= size.z                   ? &Vec3::y
                                                         : &Vec3::z;
  const auto key = [&](const Face& face) {
    const auto part = [&](int corner) { return vertices_[face.corners[corner]].*axis * 0.25; };
    return std::pair(part(0) + part(1) + part(2), face.rank);
  };
  const std::size_t middle = begin + (end - begin) / 2;
  std::nth_element(&faces_[begin], &faces_[middle], faces_.data() + end,
                   [&](const Face& a, const Face& b) { return key(a) < key(b); });
  const std::size_t children = nodes_.size();
  nodes_[node] = {bounds, static_cast<std::uint32_t>(children)};
  nodes_.resize(children + 2);
  build(children, begin, middle);
  build(children + 1, middle, end);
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

  // As on a line, a height that is only rounding counts as none.
  const Vec3 offset = point - vertices_[face.corners[0]];
  const double height = dot(offset, face.normal);
  return height * height < dot(offset, offset) * 0x1p-98 ? Vec3{} : face.normal * height;
}

TriangleTree::Hit TriangleTree::nearest(Vec3 point) const {
  struct Pending {
    std::uint32_t node;
    double squared;
  };
  Pending stack[40];  // Each level leaves one behind, and there are at most 31.
  std::size_t depth = 0;
  if (isFinite(point)) stack[depth++] = {0, 0};

  const Face* bestFace = nullptr;
  Vec3 bestOffset;
  double best = kInfinity;
  while (depth > 0) {
    const auto [index, squared] = stack[--depth];
    if (squared > best * (1 + 1e-12)) continue;  // With room for a tie that rounding hides.
    const Node& node = nodes_[index];
    for (const Face& face :
         std::span(faces_).subspan(node.count == 0 ? 0 : node.first, node.count)) {
      const Vec3 offset = offsetFrom(face, point);
      const double own = dot(offset, offset);
      const bool isEarlier = bestFace != nullptr && face.rank < bestFace->rank;
      if (isEarlier ? own * kClearlyNearer <= best : own < best * kClearlyNearer) {
        std::tie(bestFace, bestOffset, best) = std::tuple(&face, offset, own);
      }
    }
    if (node.count != 0) continue;
    const Pending left{node.first, squaredDistance(nodes_[node.first].bounds, point)};
    const Pending right{node.first + 1, squaredDistance(nodes_[node.first + 1].bounds, point)};
    stack[depth++] = left.squared <= right.squared ? right : left;
    stack[depth++] = left.squared <= right.squared ? left : right;
  }
  if (bestFace == nullptr) return {{{}, kInfinity}, {}};
  const double distance = std::sqrt(best);
  return {{distance == 0 ? bestFace->normal : bestOffset / distance, distance}, bestFace->normal};
}

}  // namespace fieldstep::detail
