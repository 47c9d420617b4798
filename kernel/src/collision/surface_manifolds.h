#pragma once

#include <vector>

#include "geometry/src/manifold.h"
#include "geometry/src/shape_query.h"

namespace fieldstep::detail {

/// Finds the manifolds of one convex solid with the static and kinematic colliders around it. It
/// leaves out those of a mesh's inner edges and of a floor's seams, on which the solid would snag,
/// and joins those of triangles that lie in one plane. Use it in the standard floating-point mode.
class SurfaceManifolds {
 public:
  /// Of one collider, it keeps no more than this: the nearest.
  static constexpr std::size_t kMostOfCollider = 12;

  struct Found {
    Manifold manifold;
    std::uint32_t collider = 0;  ///< Counts the calls of `add`.
  };

  /// `size` is what the solid's tolerances are shares of, in m.
  void begin(const PlacedConvex& solid, double size);
  /// The outlook's move is the solid's, as this collider sees it.
  void add(const ShapeQuery& collider, const Outlook& outlook);
  /// By collider.
  std::span<const Found> finish();

 private:
  struct Candidate : Found {
    Convex shape;
    Vec3 position;
    Mat3 axes;
    Vec3 corners[3];
    Vec3 faceNormal;  // Of a triangle, toward the solid.
    Vec3 move;
    std::uint32_t face = 0;

    bool isOnEdge() const {
      return faceNormal != Vec3{} && dot(manifold.normal, faceNormal) < 0.9999;
    }
  };

  void consider(Candidate& candidate, Outlook outlook);
  /// Returns false if `floor` hides all of it. If that hides only its edge, its face takes over.
  bool smooth(Candidate& candidate, const Candidate& floor) const;
  void keep(const Candidate& candidate);

  PlacedConvex solid_;
  double size_ = 0;
  std::uint32_t colliders_ = 0;
  std::vector<Candidate> candidates_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> floors_;
  std::vector<Found> found_;
};

}  // namespace fieldstep::detail
