#pragma once

// How well an engine holds a SolidScene, from poses alone, so that none is taken at its word.

#include "bench/solid_scene.h"

namespace fieldstep::bench {

struct SolidQuality {
  double meanSpeed = 0;     ///< m/s
  double meanSpin = 0;      ///< rad/s
  double meanHeight = 0;    ///< m
  double worstGap = 0;      ///< m, between the two sides of a joint
  double worstExcess = 0;   ///< rad, past a joint's limit
  std::size_t escaped = 0;  ///< Origins that are not above the floor and within the walls.
};

/// From the poses before and after one step.
SolidQuality measureSolids(const SolidScene& scene, const std::vector<Pose>& before,
                           const std::vector<Pose>& after);

/// m: for each solid, its deepest overlap with a slab or with a solid that it is not joined to, or
/// 0. Jolt's shape queries measure this for every engine, on the scene's exact shapes.
std::vector<double> deepestOverlaps(const SolidScene& scene, const std::vector<Pose>& poses);

}  // namespace fieldstep::bench
