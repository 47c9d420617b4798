#pragma once

// How a summed force moves one vector of bodies. The brackets are part of the result.

#include "fields/src/simd/field_pass.h"
#include "kernel/src/motion/step_job.h"
#include "layouts/src/simd/overflow_watch.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

struct StepTile : FieldTile {
  Real inverseMass[kTileVectors];
  Real gravityScale[kTileVectors];
  Real retained[kTileVectors];  ///< What damping leaves of a velocity, each time it is applied.
  Real gain[kTileVectors];      ///< See gyrationGain.
  Real priority[kTileVectors];  ///< Of the gravity so far.
  Real3 gravity[kTileVectors];  ///< With its scale.
};

enum class Scheme {
  // Semi-implicit Euler: kick, damp, drift. The first two are for a gravity that all bodies share,
  // with no -0 in it: only beside that can the sign of a sum's zero show.
  EulerOfUnitMass,
  EulerOfAnyMass,
  Euler,
  // Damp, drift, kick, drift, damp. The symmetry makes it second order.
  Leapfrog,
  LeapfrogWithDrag,  ///< The kick takes drag at its midpoint, which keeps that order.
};

/// The divisor that takes drag implicitly over that many seconds.
FIELDSTEP_INLINE Real dragDivisor(Real seconds, Real dragRate, Real inverseMass) {
  return Real(1.0) + (seconds * dragRate) * inverseMass;
}

/// The sink of a substep's last pass; see field_pass.h.
template <Scheme kScheme, class SumLayout = InLanes>
struct Integrate {
  using Layout = SumLayout;
  static constexpr bool kIsInAxes = !std::is_same_v<typename Layout::State, StateRows>;
  static constexpr bool kIsGeneral = kScheme >= Scheme::Euler;
  static constexpr bool kIsLeapfrog = kScheme >= Scheme::Leapfrog;
  static constexpr bool kNeedsRates = kScheme == Scheme::LeapfrogWithDrag;

  // A pass with other work stores its sums, and they are then integrated as a column.
  static constexpr auto loops() {
    constexpr unsigned kMass = kScheme == Scheme::EulerOfUnitMass ? 0 : kScalesByMass;
    constexpr unsigned kRates = kNeedsRates ? kSumsRates : 0;
    constexpr unsigned kSum = kResumes | kCarries | kMass;
    if constexpr (!std::is_same_v<Layout, InLanes>) {
      return std::pair(Loops<kCarries, kCarries | kMass>{}, Loops<0, kCarries, kCarries | kMass>{});
    } else if constexpr (kIsGeneral) {
      return std::pair(Loops<>{}, Loops<kRates, kSum | kRates, kSum | kSkips | kWeighs | kRates>{});
    } else {
      return std::pair(
          Loops<kCarries, kSum>{},
          Loops<0, kCarries, kResumes, kSum, kResumes | kSkips, kSum | kSkips | kWeighs>{});
    }
  }
  static constexpr auto kLoops = loops().first;
  static constexpr auto kLinearLoops = loops().second;

  FIELDSTEP_INLINE void damp(std::size_t i, Real3& velocity) const {
    if (isDamped) [[unlikely]] {
      assign(velocity, byComponent(velocity, Layout::perBody(tile->retained[i])));
    }
  }

  /// The half of a leapfrog substep that comes before its sampling.
  FIELDSTEP_INLINE void open(std::size_t i, Real3& position, Real3& velocity) const {
    damp(i, velocity);
    position += velocity * driftSeconds;
  }

  FIELDSTEP_INLINE Real3 acceleration(std::size_t i, const Real3& force, const Real3& pull,
                                      Real dragRate) const {
    Real3 sum = valueOf(force);
    if (kIsGeneral) sum += zero3();
    if (kScheme != Scheme::EulerOfUnitMass)
      assign(sum, byComponent(sum, Layout::perBody(inverseMasses[i])));
    sum += pull;
    if (kNeedsRates) assign(sum, sum / dragDivisor(driftSeconds, dragRate, inverseMasses[i]));
    return sum;
  }

  FIELDSTEP_INLINE void beginRound(bool isLast) { isEnding = isLast && ends; }

  template <bool kHasRate>
  FIELDSTEP_INLINE void take(std::size_t i, const Real3& force, Real dragRate) {
    static_assert(kHasRate == kNeedsRates);
    move(i, acceleration(i, force, kIsGeneral ? tile->gravity[i] : gravity, dragRate));
  }

  FIELDSTEP_INLINE void move(std::size_t i, const Real3& acceleration) {
    Real3 position = state.position(i);
    Real3 velocity = state.velocity(i);
    kickAndDrift(i, acceleration, position, velocity);
    put(i, position, velocity);
  }

  FIELDSTEP_INLINE void kickAndDrift(std::size_t i, const Real3& acceleration, Real3& position,
                                     Real3& velocity) const {
    velocity += acceleration * h;
    if (!kIsLeapfrog) damp(i, velocity);
    position += velocity * (kIsLeapfrog ? driftSeconds : h);
    if (kIsLeapfrog) damp(i, velocity);
  }

  /// Takes the state at the end of a substep.
  FIELDSTEP_INLINE void put(std::size_t i, Real3& position, Real3& velocity) {
    if (!isEnding) {
      if (kIsLeapfrog) open(i, position, velocity);
      return state.set(i, position, velocity);
    }
    if constexpr (kIsInAxes) Layout::show(watch, position, velocity);
    if (kIsInAxes || arenas.positions == nullptr) return state.set(i, position, velocity);
    watch.see(position);
    prefetchUpcoming(i * kLanes, kLanes);
    arenas.set(i, Layout::toMemory(position), Layout::toMemory(velocity));
  }

  FIELDSTEP_INLINE void prefetchUpcoming(std::size_t first, std::size_t rows) const {
    if (upcoming.positions == nullptr) return;
    prefetch(upcoming.positions, 3 * first, 3 * rows);
    prefetch(upcoming.velocities, 3 * first, 3 * rows);
  }

  FIELDSTEP_INLINE void finish(Integrate& original) const { original.watch.sum = watch.sum; }

  const StepTile* tile;
  Real h;
  Real driftSeconds;
  Real3 gravity;
  const Real* inverseMasses;
  bool isDamped;

  typename Layout::State state{};
  std::size_t rounds = 1;
  bool ends = false;  ///< No substep follows the last round, so leapfrog does not open one.
  bool isEnding = false;
  StateRows arenas{};  ///< If given, the end goes there, past `watch`.
  UpcomingRows upcoming{nullptr, nullptr};
  OverflowWatch watch{};
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
