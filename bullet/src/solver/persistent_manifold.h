#pragma once

#include <array>
#include <span>

#include <LinearMath/btVector3.h>

#include "geometry/src/manifold.h"

namespace fieldstep::detail::bullet {

/// The contact force on A, in newtons.
struct Force {
  double normal = 0;
  btVector3 friction{0, 0, 0};
};

struct Point {
  btVector3 onA;  ///< Both points are in the world, as at the start of the substep.
  btVector3 onB;
  double gap = 0;  ///< m; negative in an overlap

  Force carried;  ///< From earlier substeps. The solver starts from it.
  Force solved;
  bool bounces = false;
};

/// One of the kernel's manifolds, with the forces at its points.
struct PersistentManifold {
  PersistentManifold(const Manifold& found, Vec3 positionOfA);

  btVector3 normal;  ///< From B toward A.
  std::size_t count = 0;
  std::array<Point, Manifold::kMostPoints> room;

  std::span<Point> points() { return {room.data(), count}; }
  std::span<const Point> points() const { return {room.data(), count}; }
  /// Gives each of the earlier manifold's forces to the nearest point.
  void inherit(const PersistentManifold& earlier);
};

}  // namespace fieldstep::detail::bullet
