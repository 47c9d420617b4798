#pragma once

// Gravity fields as a user would write them, sharing no code with the library.

#include <cstddef>
#include <span>

#include "fieldstep/vec3.h"

namespace fieldstep::bench {

struct Planet {
  Vec3 center;
  double strength;
  double radius;
  double range = 0;
};

inline constexpr int kOrbitSubsteps = 4;
inline constexpr Planet kPlanets[] = {
    {{20, 3, 1}, 9.81, 5}, {{-20, 1, 4}, 7, 4}, {{2, 25, -3}, 12, 6}, {{1, -2, -25}, 5, 3}};

/// One step under the inverse-square pull of kPlanets, as one loop over stride-3 arrays.
void orbitStep(double* positions, double* velocities, std::size_t count);
/// The same, by one loop per planet over a transposed block of bodies.
void blockedOrbitStep(double* positions, double* velocities, std::size_t count);

/// One substep under world gravity, which every zone in range replaces with a steady pull toward
/// its centre. It tries each zone on each body, a block of bodies at a time.
void stepUnderEveryZone(std::span<const Planet> zones, double* positions, double* velocities,
                        std::size_t count);

}  // namespace fieldstep::bench
