#pragma once

// Drag that is too stiff for an explicit step. Such a body takes a step of backward Euler, which
// reaches the right terminal speed, stops in the right distance and never reverses it. Its
// acceleration at a velocity v is modelled from one sampling as
//
//   drive + gravity - (linear + damping) * v + quadratic * |wind - v| * (wind - v)
//
// Every other body keeps the bits of the explicit step, so it makes no difference which tiles come
// this way. docs/stepping.md has the rule that tells the two apart.

#include "kernel/src/motion/simd/drag_limits.h"
#include "kernel/src/motion/simd/thermal_noise.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// a + b, or 0 where that is only what rounding leaves of two terms that cancel. Such a remainder
/// could reverse a body that has all but stopped.
FIELDSTEP_INLINE Real3 cleanSum(const Real3& a, const Real3& b) {
  const auto add = [](Real one, Real other) {
    return zeroWhere(magnitude(one + other) < magnitude(other) * Real(0x1p-48), one + other);
  };
  return {add(a.x, b.x), add(a.y, b.y), add(a.z, b.z)};
}

class StiffDrag {
 public:
  /// Comes before the sampling, whose columns it uses.
  void sampleSides(const StepJob& job, double time, StepTile& tile) {
    if (job.heat != nullptr) noise_.sample(job, time, tile);
    if (job.linearisedDrag == nullptr) return;
    sumPasses(*job.linearisedDrag, job.linearisedDrag->passesEnd, time, tile);
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      quadratic_[i] = tile.dragRate[i] * tile.inverseMass[i];
      assign(wind_[i],
             onlyWhere(quadratic_[i] > Real(0.0),
                       cleanSum(tile.force[i] * (Real(1.0) / tile.dragRate[i]), tile.velocity[i])));
    }
  }

  /// Comes after the sampling.
  FIELDSTEP_FLATTEN void fit(const StepJob& job, const StepTile& tile) {
    const WorldSettings& settings = job.settings;
    const Real interval(tile.span.length);
    const Real mild(mildDragOf(settings));
    const Real unseen(unseenSpeedOf(settings));
    const Real dampingShare(dampingStiffensDrag(settings) ? 1.0 : 0.0);
    const Real mildDamping(settings.integrator == Integrator::Leapfrog ? kMildDamping / job.h
                                                                       : __builtin_inf());
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      const Real rate = tile.dragRate[i] * tile.inverseMass[i];
      Real stiffness = rate;
      linear_[i] = atLeast(rate, Real(0.0));
      Real3 drag = tile.velocity[i] * linear_[i];
      if (job.linearisedDrag != nullptr) {
        Real3 relative = onlyWhere(quadratic_[i] > Real(0.0), wind_[i] - tile.velocity[i]);
        const Real quadraticRate = quadratic_[i] * length(relative);
        stiffness = rate + (quadraticRate + quadratic_[i] * unseen);
        linear_[i] = atLeast(rate - quadraticRate, Real(0.0));
        assign(drag, tile.velocity[i] * linear_[i] - relative * quadraticRate);
      }
      assign(drive_[i], cleanSum(tile.force[i] * tile.inverseMass[i], drag));
      isStiff_[i] = either(
          both(stiffness > Real(0.0), (stiffness + damping[i] * dampingShare) * interval > mild),
          damping[i] > mildDamping);
      // An explicit step would leave it too hot.
      if (job.heat != nullptr && !samplesHalfway(settings))
        isStiff_[i] = either(isStiff_[i], noise_.isHeated(i));
    }
  }

  /// After `fit`. Such a body begins a step with its thermal speed, but goes nowhere near so far.
  FIELDSTEP_INLINE Mask isOverdamped(std::size_t i) const {
    return both(isStiff_[i], noise_.isHeated(i));
  }

  /// After `fit`, for the substep that `integrate` will take.
  void drawNoise(const StepJob& job, const StepTile& tile, Draw which) {
    Real shares[kTileVectors];
    for (std::size_t i = 0; which.substep <= 0 && i < tile.vectors; ++i)
      shares[i] = (linear_[i] + damping[i]) * Real(job.h);
    noise_.draw(job, tile, which, isStiff_, shares);
  }

  /// After the draw of a closing.
  void addNoise(StepTile& tile) const {
    for (std::size_t i = 0; i < tile.vectors; ++i)
      assign(tile.velocity[i],
             choose(isOverdamped(i), tile.velocity[i] + noise_.kicks[i], tile.velocity[i]));
  }

  /// Takes one substep of every body, from the tile's sums.
  template <class Sink>
  FIELDSTEP_FLATTEN void integrate(const StepJob& job, const StepTile& tile, Sink& shared) const {
    Sink sink = shared;  // A copy, which no store can alias.
    sink.beginRound(true);
    const Real inverseH(1 / job.h);
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      Real3 position = valueOf(tile.position[i]);
      Real3 velocity = valueOf(tile.velocity[i]);
      Real3 pull = valueOf(tile.gravity[i]);
      if (job.heat != nullptr)
        assign(pull, choose(noise_.isHeated(i), pull + noise_.kicks[i] * inverseH, pull));
      if (!allLanes(isStiff_[i])) {
        sink.kickAndDrift(i, sink.acceleration(i, tile.force[i], pull, tile.dragRate[i]), position,
                          velocity);
      }
      if (anyLane(isStiff_[i])) {
        Real3 start = valueOf(tile.position[i]);
        Real3 before = valueOf(tile.velocity[i]);
        if (Sink::kIsLeapfrog) {  // It has had half of its damping and of its drift.
          assign(start, start - before * sink.driftSeconds);
          if (sink.isDamped) assign(before, before * (Real(1.0) / tile.retained[i]));
        }
        Real3 after =
            solve(i, before + (drive_[i] + pull) * sink.h, sink.h, job.linearisedDrag != nullptr);
        assign(velocity, choose(isStiff_[i], after, velocity));
        assign(position, choose(isStiff_[i], start + after * sink.h, position));
      }
      sink.put(i, position, velocity);
    }
    sink.finish(shared);
  }

  Real damping[kTileVectors];  ///< 1/s. The caller fills it.

 private:
  /// The velocity after the substep, given what it would be with no drag. Without quadratic drag,
  /// both ways give the same bits.
  FIELDSTEP_INLINE Real3 solve(std::size_t i, const Real3& pushed, Real h, bool isQuadratic) const {
    const Real divisor = Real(1.0) + h * (linear_[i] + damping[i]);
    if (!isQuadratic) return pushed * (Real(1.0) / divisor) + zero3();
    Real3 lag = wind_[i] * divisor - pushed;
    const Real root = squareRoot(divisor * divisor + (h * Real(4.0)) * quadratic_[i] * length(lag));
    return wind_[i] - lag * (Real(1.0) / choose(quadratic_[i] > Real(0.0),
                                                (divisor + root) * Real(0.5), divisor));
  }

  ThermalNoise noise_;
  Mask isStiff_[kTileVectors];
  Real3 drive_[kTileVectors];     // m/s^2
  Real linear_[kTileVectors];     // 1/s
  Real quadratic_[kTileVectors];  // 1/m
  Real3 wind_[kTileVectors];      // m/s
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
