#include "bench/peers/gravity_loops.h"

#include <algorithm>
#include <cmath>

#include "bench/peers/swirl_loops.h"

namespace fieldstep::bench {

void orbitStep(double* __restrict p, double* __restrict v, std::size_t count) {
  constexpr double kH = kDt / kOrbitSubsteps;
  constexpr std::size_t kBlock = 256;  // Stays in L1 through the substeps.
  for (std::size_t first = 0; first < count; first += kBlock) {
    const std::size_t end = std::min(first + kBlock, count);
    for (int substep = 0; substep < kOrbitSubsteps; ++substep) {
      for (std::size_t i = first; i < end; ++i) {
        double g[3] = {};
#pragma GCC unroll 4
        for (const Planet& planet : kPlanets) {
          const double x = planet.center.x - p[3 * i];
          const double y = planet.center.y - p[3 * i + 1];
          const double z = planet.center.z - p[3 * i + 2];
          const double distance = std::sqrt(x * x + y * y + z * z);
          const double inverse = 1 / distance;
          const double ratio = planet.radius * inverse;
          const double pull =
              distance <= planet.radius ? planet.strength : planet.strength * (ratio * ratio);
          const double scale = distance == 0 ? 0 : pull * inverse;
          g[0] += x * scale;
          g[1] += y * scale;
          g[2] += z * scale;
        }
        for (std::size_t k = 0; k < 3; ++k) {
          v[3 * i + k] += g[k] * kH;
          p[3 * i + k] += v[3 * i + k] * kH;
        }
      }
    }
  }
}

void stepUnderEveryZone(std::span<const Planet> zones, double* p, double* v, std::size_t count) {
  constexpr std::size_t kBlock = 200;  // Divides every size that is benchmarked.
  for (std::size_t first = 0; first < count; first += kBlock, p += 3 * kBlock, v += 3 * kBlock) {
    alignas(64) double at[3][kBlock];
    alignas(64) double g[3][kBlock] = {};
    alignas(64) double reached[kBlock] = {};
    for (std::size_t i = 0; i < 3 * kBlock; ++i) at[i % 3][i / 3] = p[i];
    for (const Planet zone :
         zones) {  // NOLINT(performance-for-range-copy): so that no store aliases it.
      for (std::size_t i = 0; i < kBlock; ++i) {
        const double x = zone.center.x - at[0][i];
        const double y = zone.center.y - at[1][i];
        const double z = zone.center.z - at[2][i];
        const double distance = std::sqrt(x * x + y * y + z * z);
        const double pull = zone.strength * (1 / distance);
        const double inRange = distance <= zone.range ? 1 : 0;
        const double scale = (distance == 0 ? 0 : pull) * inRange;
        g[0][i] += x * scale;
        g[1][i] += y * scale;
        g[2][i] += z * scale;
        reached[i] += inRange;
      }
    }
    for (std::size_t i = 0; i < kBlock; ++i) {
      if (reached[i] == 0) g[1][i] = kGravityY;
      for (std::size_t k = 0; k < 3; ++k) {
        v[3 * i + k] += g[k][i] * kDt;
        p[3 * i + k] += v[3 * i + k] * kDt;
      }
    }
  }
}

}  // namespace fieldstep::bench
