#pragma once

#include <optional>
#include <span>

#include "fieldstep/rigid_def.h"
#include "fieldstep/shapes.h"

namespace fieldstep {

/// Two dimensions are the XY plane, with rotation about Z.
enum class Dimension { Two = 2, Three = 3 };

struct Material {
  double density = 1;  ///< kg/m^3, or kg/m^2 in two dimensions; >= 0
};

/// One part of a body's shape. Several make a compound.
struct Collider {
  Shape shape;
  Pose offset{};                    ///< In the body's frame. The rotation is normalised.
  std::optional<double> density{};  ///< In place of the material's.
  Material material{};
  ContactProperties contact{};
};

struct NearestPoint {
  Vec3 point{};  ///< On the surface.
  /// Of length 1, away from the surface: toward the query from outside, and from either side of a
  /// mesh or terrain; outward from inside a solid. Zero where no way is nearest: at a sphere's
  /// centre, on a capsule's core, or on a triangle without area. `point` is then the query itself.
  Vec3 normal{};
  double distance = 0;       ///< m; negative inside a solid.
  std::size_t collider = 0;  ///< The index of the nearest collider.
};

/// The nearest surface point of one or more colliders, in their common frame. A tie goes to the
/// earlier collider, face or triangle, and all solids that contain the point tie. A Circle acts as
/// a sphere, and a Rectangle as a box that is infinite along Z.
NearestPoint nearestPoint(std::span<const Collider> colliders, Vec3 point);

/// The colliders as one solid; where they overlap, both count. Given a `mass`, their densities are
/// scaled to reach it. With no mass at all, everything is 0. In two dimensions only the tensor's
/// ZZ entry is set.
MassProperties massPropertiesOf(std::span<const Collider> colliders,
                                Dimension dimension = Dimension::Three,
                                std::optional<double> mass = {});

}  // namespace fieldstep
