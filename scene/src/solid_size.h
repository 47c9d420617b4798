#pragma once

#include "fieldstep/soft_shape.h"

namespace fieldstep::detail {

/// How large a closed mesh is, before it is filled. Use it in the standard floating-point mode.
struct SolidSize {
  explicit SolidSize(const TriangleMesh& surface);

  /// About how many particles fill it at a spacing that is > 0.
  double particlesAt(double spacing) const;

  Vec3 sides;  ///< m, of its triangles' bounds
  double area = 0;
  double volume = 0;
};

}  // namespace fieldstep::detail
