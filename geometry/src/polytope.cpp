#include "geometry/src/polytope.h"

#include <numeric>

#include "geometry/src/bounds.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

/// The cosine of 0.08 degrees: triangles so alike are one face, even if saved in binary32.
constexpr double kCoplanar = 1 - 1e-6;
/// With more corners, climbing along the edges is quicker than trying them all.
constexpr std::size_t kMostScanned = 32;
constexpr std::uint32_t kUnnumbered = 0xFFFFFFFF;

}  // namespace

Polytope::Polytope(std::span<const Vec3> points, const HullFaces& hull) {
  std::vector<std::uint32_t> numbers(points.size(), kUnnumbered);
  std::vector<Triangle> triangles = hull.triangles;
  for (std::uint32_t index = 0; index < triangles.size(); ++index) {
    Triangle& triangle = triangles[index];
    for (std::uint32_t& corner : triangle) {
      if (numbers[corner] == kUnnumbered) {
        numbers[corner] = static_cast<std::uint32_t>(corners_.size());
        corners_.push_back(points[corner]);
      }
      corner = numbers[corner];
    }
    for (std::size_t side = 0; side < 3; ++side)
      edges_.push_back({triangle[side], triangle[(side + 1) % 3], index});
  }
  std::ranges::sort(edges_, {}, [](const Edge& edge) { return std::pair(edge.from, edge.to); });
  firstEdges_.resize(corners_.size() + 1);
  for (const Edge& edge : edges_) ++firstEdges_[edge.from + 1];
  std::partial_sum(firstEdges_.begin(), firstEdges_.end(), firstEdges_.begin());
  mergeTriangles(triangles, hull.normals);

  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto along = [&](Vec3 corner) { return corner.*kAxes[axis]; };
    const auto [least, most] = std::ranges::minmax_element(corners_, {}, along);
    extremes_[2 * axis] = static_cast<std::uint32_t>(least - corners_.begin());
    extremes_[2 * axis + 1] = static_cast<std::uint32_t>(most - corners_.begin());
  }
  for (const Vec3 corner : corners_) {
    middle_ += corner / static_cast<double>(corners_.size());
    outerRadius_ = std::max(outerRadius_, lengthOf(corner));
  }
  innerRadius_ = kInfinity;
  for (std::size_t index = 0; index < triangles.size(); ++index) {
    innerRadius_ =
        std::min(innerRadius_, dot(corners_[triangles[index][0]] - middle_, hull.normals[index]));
  }
}

void Polytope::mergeTriangles(std::span<const Triangle> triangles, std::span<const Vec3> normals) {
  std::vector<std::uint32_t> faceOf(triangles.size(), kUnnumbered);
  std::vector<std::uint32_t> corners;
  for (std::size_t seed = 0; seed < triangles.size(); ++seed) {
    if (faceOf[seed] != kUnnumbered) continue;
    corners.assign(triangles[seed].begin(), triangles[seed].end());
    faceOf[seed] = static_cast<std::uint32_t>(faces_.size());
    for (std::size_t next = 0; next < corners.size(); ++next) {
      for (const Edge& edge : edgesFrom(corners[next])) {
        if (faceOf[edge.face] != kUnnumbered || dot(normals[edge.face], normals[seed]) < kCoplanar)
          continue;
        faceOf[edge.face] = faceOf[seed];
        corners.insert(corners.end(), triangles[edge.face].begin(), triangles[edge.face].end());
      }
    }
    addFace(normals[seed], corners);
  }
  for (Edge& edge : edges_) edge.face = faceOf[edge.face];
}

/// Andrew's monotone chain puts the corners in order, and drops those that are inside.
void Polytope::addFace(Vec3 normal, std::vector<std::uint32_t>& corners) {
  const Vec3 u = perpendicularTo(normal);
  const Vec3 v = cross(normal, u);
  std::ranges::sort(corners, {}, [&](std::uint32_t corner) {
    return std::tuple(dot(corners_[corner], u), dot(corners_[corner], v), corner);
  });
  const std::size_t first = outlines_.size();
  for (int half = 0; half < 2; ++half) {
    const std::size_t start = outlines_.size();
    for (const std::uint32_t corner : corners) {
      for (; outlines_.size() >= start + 2; outlines_.pop_back()) {
        const Vec3 from = corners_[outlines_[outlines_.size() - 2]];
        if (dot(cross(corners_[outlines_.back()] - from, corners_[corner] - from), normal) > 0)
          break;
      }
      outlines_.push_back(corner);
    }
    outlines_.pop_back();
    std::ranges::reverse(corners);
  }
  faces_.push_back({normal, static_cast<std::uint32_t>(first),
                    static_cast<std::uint32_t>(outlines_.size() - first)});
}

std::uint32_t Polytope::furthestAlong(Vec3 direction) const {
  std::uint32_t best = 0;
  double furthest = -kInfinity;
  const auto consider = [&](std::uint32_t corner) {
    const double along = dot(corners_[corner], direction);
    best = along > furthest ? corner : best;
    furthest = std::max(furthest, along);
  };
  if (corners_.size() <= kMostScanned) {
    for (std::uint32_t corner = 0; corner < corners_.size(); ++corner) consider(corner);
    return best;
  }
  std::ranges::for_each(extremes_, consider);
  for (std::uint32_t last = kUnnumbered; last != best;) {
    last = best;
    for (const Edge& edge : edgesFrom(last)) consider(edge.to);
  }
  return best;
}

const Polytope::Face& Polytope::faceToward(std::uint32_t corner, Vec3 direction) const {
  const auto alignment = [&](const Edge& edge) { return dot(faces_[edge.face].normal, direction); };
  const std::span<const Edge> edges = edgesFrom(corner);
  return faces_[std::ranges::max_element(edges, {}, alignment)->face];
}

}  // namespace fieldstep::detail
