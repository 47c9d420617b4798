#pragma once

#include <vector>

#include "geometry/src/bounds_tree.h"
#include "geometry/src/patch_tree.h"
#include "geometry/src/shape_query.h"

namespace fieldstep::detail {

/// Triangles in a bounding volume hierarchy, for nearest points. A triangle without area acts as
/// its edges, so the tree can also hold a path. Use it in the standard floating-point mode.
class TriangleTree {
 public:
  struct Hit {
    PointProximity proximity;  ///< Never negative. For a point on a triangle, the face normal.
    Vec3 faceNormal;
  };

  /// There is at least one triangle, and every index is in range.
  TriangleTree(std::vector<Vec3> vertices, std::span<const Triangle> triangles);

  const std::vector<Vec3>& vertices() const { return vertices_; }
  const Bounds& bounds() const { return tree_.nodes().front().bounds; }
  const BoundsTree& tree() const { return tree_; }

  /// `face` is an index in the tree's order.
  const Triangle& cornersOf(std::uint32_t face) const { return faces_[face].corners; }

  /// A tie goes to a triangle with area, and then to the earlier one.
  Hit nearest(Vec3 point) const;
  /// The proximity to one triangle, as in a Hit. `face` is an index in the tree's order.
  PointProximity proximityTo(std::uint32_t face, Vec3 point) const;

 private:
  struct Face {
    Triangle corners;
    std::uint32_t rank;
    Vec3 normal;  // Zero if it has no area.
  };

  bool isClearlyBeyond(const Face& face, Vec3 point, double squaredDistance) const;
  Vec3 offsetFrom(const Face& face, Vec3 point) const;

  std::vector<Vec3> vertices_;
  std::vector<Face> faces_;
  BoundsTree tree_;
  PatchTree patches_;
};

}  // namespace fieldstep::detail
