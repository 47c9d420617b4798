#pragma once

// Langevin's noise. Say that drag takes a share A of a velocity in a substep, and that the noise
// which goes with it has a variance Q there. Bodies then diffuse exactly as they should, whatever
// A. Under leapfrog's midpoint rule their temperature is exact too. Under backward Euler a velocity
// is the mean over its substep, and so is too cold by the variance Q / (4 + 2 A). The closing of a
// step adds that much, and the next step's first substep gives that much less.

#include "kernel/src/motion/simd/integrator.h"
#include "layouts/src/simd/noise.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// Which of a step's draws: a substep's, or that of its closing.
struct Draw {
  static constexpr int kClosing = -1;

  double stepTime = 0;
  int substep = 0;
};

class ThermalNoise {
 public:
  /// Comes before the sampling, whose columns it uses.
  void sample(const StepJob& job, double time, StepTile& tile) {
    sumPasses(*job.heat, job.heat->passesEnd, time, tile);
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      const Real inverseMass = tile.inverseMass[i];
      variance_[i] =
          (atLeast(tile.force[i].x, Real(0.0)) * inverseMass) * (inverseMass * Real(job.h));
    }
  }

  FIELDSTEP_INLINE Mask isHeated(std::size_t i) const {
    return opposite(variance_[i] == Real(0.0));
  }

  /// m/s that the draw adds to each body. `isImplicit` and `share`, which is A, are by vector.
  FIELDSTEP_FLATTEN void draw(const StepJob& job, const StepTile& tile, Draw which,
                              const Mask* isImplicit, const Real* shares) {
    const NoiseKey key{{job.noiseSeed, static_cast<std::uint64_t>(which.substep)}};
    const LaneBits time = toBits(Real(which.stepTime) + Real(0.0));
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      Real variance = variance_[i];
      if (which.substep <= 0) {
        const Real atClosing =
            onlyWhere(isImplicit[i], variance / (Real(4.0) + shares[i] * Real(2.0)));
        variance = which.substep == 0 ? variance - atClosing : atClosing;
      }
      if (allLanes(variance == Real(0.0))) {
        assign(kicks[i], zero3());
        continue;
      }
      assign(kicks[i], normalVector(key, idsOf(tile, i), time) * squareRoot(variance));
    }
  }

  Real3 kicks[kTileVectors];

 private:
  FIELDSTEP_INLINE static LaneBits idsOf(const StepTile& tile, std::size_t i) {
    if (tile.ids != nullptr && (i + 1) * kLanes <= tile.rows)
      return loadBits(tile.ids + i * kLanes);
    std::uint64_t ids[kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      ids[lane] = tile.idAt(i * kLanes + lane < tile.rows ? i * kLanes + lane : tile.rows - 1);
    return loadBits(ids);
  }

  Real variance_[kTileVectors];  // Q
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
