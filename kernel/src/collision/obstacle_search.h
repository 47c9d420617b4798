#pragma once

#include "kernel/src/collision/obstacles.h"
#include "kernel/src/collision/solid_part.h"
#include "kernel/src/collision/surface_manifolds.h"

namespace fieldstep::detail {

/// Finds one part's manifolds with the obstacles around it. It does not allocate from the world's
/// memory resource.
class ObstacleSearch {
 public:
  /// Lists those that the part can meet, and may come within `margin` of. With `sensors` they are
  /// those that give only events, and otherwise those that stop it.
  std::span<const Obstacle> list(const Obstacles& obstacles, const SolidPart& part, Vec3 move,
                                 double margin, bool sensors);
  /// With those, whose indices it gives.
  std::span<const SurfaceManifolds::Found> findManifolds(const SolidPart& part, Vec3 move,
                                                         double margin);
  /// The same with one obstacle alone.
  std::span<const SurfaceManifolds::Found> findManifolds(const SolidPart& part, Vec3 move,
                                                         double margin, const Obstacle& obstacle);

 private:
  void add(const SolidPart& part, Vec3 move, double margin, const Obstacle& obstacle);

  std::vector<Obstacle> near_;
  SurfaceManifolds manifolds_;
};

}  // namespace fieldstep::detail
