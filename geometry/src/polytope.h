#pragma once

#include <span>
#include <vector>

#include "geometry/src/convex_hull.h"

namespace fieldstep::detail {

/// A convex hull as corners and flat faces, for contacts. Use it in the standard floating-point
/// mode.
class Polytope {
 public:
  struct Face {
    Vec3 normal;              ///< Outward, of length 1.
    std::uint32_t first = 0;  ///< Of its corners, which go round it in order.
    std::uint32_t count = 0;
  };

  Polytope() = default;
  Polytope(std::span<const Vec3> points, const HullFaces& hull);

  std::span<const Vec3> corners() const { return corners_; }
  std::span<const std::uint32_t> cornersOf(const Face& face) const {
    return std::span(outlines_).subspan(face.first, face.count);
  }
  /// A point inside, and m from there to the nearest face.
  Vec3 middle() const { return middle_; }
  double innerRadius() const { return innerRadius_; }
  /// m from the origin to the furthest corner
  double outerRadius() const { return outerRadius_; }

  std::uint32_t furthestAlong(Vec3 direction) const;
  /// Of the faces at that corner, the one whose normal is most like `direction`.
  const Face& faceToward(std::uint32_t corner, Vec3 direction) const;

 private:
  struct Edge {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::uint32_t face = 0;  // On its left.
  };

  void mergeTriangles(std::span<const Triangle> triangles, std::span<const Vec3> normals);
  void addFace(Vec3 normal, std::vector<std::uint32_t>& corners);
  std::span<const Edge> edgesFrom(std::uint32_t corner) const {
    return {edges_.data() + firstEdges_[corner], edges_.data() + firstEdges_[corner + 1]};
  }

  std::vector<Vec3> corners_;
  std::vector<Edge> edges_;  // Those of the triangles, each way, by their start.
  std::vector<std::uint32_t> firstEdges_;
  std::vector<Face> faces_;
  std::vector<std::uint32_t> outlines_;
  std::uint32_t extremes_[6]{};  // Along the axes: where a climb starts.
  Vec3 middle_;
  double innerRadius_ = 0;
  double outerRadius_ = 0;
};

}  // namespace fieldstep::detail
