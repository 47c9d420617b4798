#pragma once

#include <memory>

#include "scene/src/record/rows.h"

namespace fieldstep::detail {

/// Colliders as closed meshes that face outward. A round shape's vertices lie on its surface.
struct SolidSurface {
  /// They must be spheres, boxes, capsules, cylinders, cones or hulls.
  explicit SolidSurface(std::span<const Collider> colliders);

  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
};

/// A scene's rigid body as it is drawn at one step.
class SolidPart {
 public:
  /// `surface` lies about the body's centre of mass.
  SolidPart(const Rows& rows, const Row& row, std::shared_ptr<const SolidSurface> surface);

  std::uint64_t firstId() const { return id_; }
  std::size_t vertexCount() const { return surface_->vertices.size(); }
  Vec3 position(std::size_t vertex) const { return center_.position + armOf(vertex); }
  Vec3 velocity(std::size_t vertex) const { return velocity_ + cross(spin_, armOf(vertex)); }
  std::span<const Triangle> triangles() const { return surface_->triangles; }

 private:
  Vec3 armOf(std::size_t vertex) const;

  std::shared_ptr<const SolidSurface> surface_;
  std::uint64_t id_;
  Pose center_;
  Vec3 velocity_;
  Vec3 spin_;
};

enum class RigidBalls { LeftOut, Included };

/// The solids, by id. Make and use them in the standard floating-point mode.
std::vector<SolidPart> solidPartsOf(Rows& rows, RigidBalls balls);

}  // namespace fieldstep::detail
