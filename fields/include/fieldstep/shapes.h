#pragma once

#include <variant>

#include "fieldstep/vec3.h"

namespace fieldstep {

// Each shape is centred on its origin, and those with an axis stand along Y. Sizes are in metres,
// and greater than 0 unless stated.

struct Sphere {
  double radius = 0;
};

struct Box {
  Vec3 halfExtents{};
};

/// In two dimensions as well as three.
struct Capsule {
  double radius = 0;
  double halfHeight = 0;  ///< >= 0, without the caps
};

struct Cylinder {
  double radius = 0;
  double halfHeight = 0;
};

/// Its tip is at +halfHeight, and its base at -halfHeight.
struct Cone {
  double radius = 0;
  double halfHeight = 0;
};

/// In two dimensions.
struct Circle {
  double radius = 0;
};

/// In two dimensions.
struct Rectangle {
  double halfWidth = 0;
  double halfHeight = 0;
};

/// Later versions add alternatives at the end.
using Shape = std::variant<Sphere, Box, Capsule, Cylinder, Cone, Circle, Rectangle>;

}  // namespace fieldstep
