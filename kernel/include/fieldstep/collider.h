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
};

/// The colliders as one solid; where they overlap, both count. Given a `mass`, their densities are
/// scaled to reach it. With no mass at all, everything is 0. In two dimensions only the tensor's
/// ZZ entry is set.
MassProperties massPropertiesOf(std::span<const Collider> colliders,
                                Dimension dimension = Dimension::Three,
                                std::optional<double> mass = {});

}  // namespace fieldstep
