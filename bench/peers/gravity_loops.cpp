#include "bench/peers/gravity_loops.h"

#include <algorithm>
#include <cmath>

#include "bench/peers/swirl_loops.h"

namespace fieldstep::bench {

namespace {

/// Bodies in L1, with an array per axis. One short loop per field runs three times as fast as one
/// long loop per body, whose chain of roots and divisions stalls the processor.
struct Block {
  static constexpr std::size_t kSize = 200;  // Divides every size that is benchmarked.

  Block(const double* positions, const double* velocities) {
    for (std::size_t i = 0; i < kSize; ++i) {
      for (std::size_t k = 0; k < 3; ++k) {
        p[k][i] = positions[3 * i + k];
        v[k][i] = velocities[3 * i + k];
      }
    }
  }

  /// `pullAt(i, distance, inverse)` gives the strength for body i.
  template <class PullAt>
  void add(Vec3 center, PullAt pullAt) {
    for (std::size_t i = 0; i < kSize; ++i) {
      const double x = center.x - p[0][i];
      const double y = center.y - p[1][i];
      const double z = center.z - p[2][i];
      const double distance = std::sqrt(x * x + y * y + z * z);
      const double inverse = 1 / distance;
      const double pull = pullAt(i, distance, inverse) * inverse;
      const double scale = distance == 0 ? 0 : pull;
      g[0][i] += x * scale;
      g[1][i] += y * scale;
      g[2][i] += z * scale;
    }
  }

  void integrate(double h) {
    for (std::size_t k = 0; k < 3; ++k) {
      for (std::size_t i = 0; i < kSize; ++i) {
        v[k][i] += g[k][i] * h;
        p[k][i] += v[k][i] * h;
        g[k][i] = 0;
      }
    }
  }

  void store(double* positions, double* velocities) const {
    for (std::size_t i = 0; i < kSize; ++i) {
      for (std::size_t k = 0; k < 3; ++k) {
        positions[3 * i + k] = p[k][i];
        velocities[3 * i + k] = v[k][i];
      }
    }
  }

  alignas(64) double p[3][kSize];
  alignas(64) double v[3][kSize];
  alignas(64) double g[3][kSize] = {};
};

}  // namespace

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

void blockedOrbitStep(double* __restrict positions, double* __restrict velocities,
                      std::size_t count) {
  for (std::size_t at = 0; at < 3 * count; at += 3 * Block::kSize) {
    Block block(positions + at, velocities + at);
    for (int substep = 0; substep < kOrbitSubsteps; ++substep) {
      for (const Planet& planet : kPlanets) {
        block.add(planet.center, [planet](std::size_t, double distance, double inverse) {
          const double ratio = planet.radius * inverse;
          return distance <= planet.radius ? planet.strength : planet.strength * (ratio * ratio);
        });
      }
      block.integrate(kDt / kOrbitSubsteps);
    }
    block.store(positions + at, velocities + at);
  }
}

void stepUnderEveryZone(std::span<const Planet> zones, double* __restrict positions,
                        double* __restrict velocities, std::size_t count) {
  for (std::size_t at = 0; at < 3 * count; at += 3 * Block::kSize) {
    Block block(positions + at, velocities + at);
    alignas(64) double reached[Block::kSize] = {};
    for (const Planet& zone : zones) {
      block.add(zone.center, [&reached, zone](std::size_t i, double distance, double) {
        const double inRange = distance <= zone.range ? 1 : 0;
        reached[i] += inRange;
        return zone.strength * inRange;
      });
    }
    for (std::size_t i = 0; i < Block::kSize; ++i)
      block.g[1][i] = reached[i] == 0 ? kGravityY : block.g[1][i];
    block.integrate(kDt);
    block.store(positions + at, velocities + at);
  }
}

}  // namespace fieldstep::bench
