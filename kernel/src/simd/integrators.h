#pragma once

// How a summed force moves one vector of bodies. The brackets are part of the result.

#include "fields/src/simd/gravity_tile.h"
#include "kernel/src/simd/damping.h"
#include "kernel/src/simd/sampling_time.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

struct StepTile : FieldTile {
  Real inverseMass[kTileVectors];
  Real gravityScale[kTileVectors];
  Real retained[kTileVectors];     ///< What damping leaves of a velocity, each time it is applied.
  Real dragDivisor[kTileVectors];  ///< 1 + seconds * drag rate * inverse mass.
  UpcomingRows upcoming;
  Real3 gravity[kTileVectors];  ///< Only if there are gravity fields.
};

/// Where the drag divisor applies.
enum class DragMode {
  Explicit,  ///< Nowhere.
  Stable,    ///< To the fields' acceleration, over the time between samplings.
  Midpoint,  ///< To all acceleration, over half a substep: this keeps leapfrog second order.
};

FIELDSTEP_INLINE DragMode dragModeOf(const StepJob& job) {
  if (!job.hasDrag) return DragMode::Explicit;
  if (job.settings.stableDrag) return DragMode::Stable;
  return samplesHalfway(job.settings) ? DragMode::Midpoint : DragMode::Explicit;
}

/// The commonest bodies: of mass 1, undamped, and with one gravity scale.
inline bool arePlain(const StepJob& job) {
  const auto allAre = [](const Attribute& attribute, double value) {
    return attribute.perRow == nullptr && attribute.shared == value;
  };
  return allAre(job.mass, 1) && allAre(job.inverseMass, 1) && allAre(job.linearDamping, 0) &&
         job.gravityScale.perRow == nullptr;
}

/// Semi-implicit Euler for plain bodies, all under the same gravity. It leaves out only
/// multiplications by 1.
struct PlainEuler {
  static constexpr bool kUsesAttributes = false;
  Real3 gravity;
  Real h;

  static bool suits(const StepJob& job) {
    return job.settings.integrator == Integrator::SemiImplicitEuler && arePlain(job) &&
           dragModeOf(job) == DragMode::Explicit && job.gravity == nullptr &&
           job.program.gyration == 0;
  }

  explicit PlainEuler(const StepJob& job)
      : gravity(spread(job.settings.gravity) * Real(job.gravityScale.shared)), h(job.h) {}

  FIELDSTEP_INLINE void finish(const StepTile& tile, std::size_t i, Real3& position,
                               Real3& velocity) const {
    assign(velocity, tile.velocity[i] + (tile.force[i] + gravity) * h);
    assign(position, tile.position[i] + velocity * h);
  }
};

/// What the general integrators share.
struct Accelerator {
  static constexpr bool kUsesAttributes = true;
  Vec3 gravity;
  Real h;
  DragMode dragMode;
  bool gravityVaries;

  explicit Accelerator(const StepJob& job)
      : gravity(job.settings.gravity),
        h(job.h),
        dragMode(dragModeOf(job)),
        gravityVaries(job.gravity != nullptr) {}

  FIELDSTEP_INLINE Real3 gravityOn(const StepTile& tile, std::size_t i) const {
    if (gravityVaries) return tile.gravity[i] * tile.gravityScale[i];
    return spread(gravity) * tile.gravityScale[i];
  }

  FIELDSTEP_INLINE Real3 acceleration(const StepTile& tile, std::size_t i) const {
    Real3 fromFields = tile.force[i] * tile.inverseMass[i];
    if (dragMode == DragMode::Stable) assign(fromFields, fromFields / tile.dragDivisor[i]);
    return fromFields + gravityOn(tile, i);
  }
};

struct Euler : Accelerator {
  explicit Euler(const StepJob& job) : Accelerator(job) {}

  FIELDSTEP_INLINE Real retained(Real linearDamping) const {
    return retainedByEuler(h, linearDamping);
  }

  FIELDSTEP_INLINE void finish(const StepTile& tile, std::size_t i, Real3& position,
                               Real3& velocity) const {
    assign(velocity, (tile.velocity[i] + acceleration(tile, i) * h) * tile.retained[i]);
    assign(position, tile.position[i] + velocity * h);
  }
};

/// Damp, drift, kick, drift, damp. The symmetry makes it second order.
struct Leapfrog : Accelerator {
  Real halfH;

  explicit Leapfrog(const StepJob& job) : Accelerator(job), halfH(job.h * 0.5) {}

  FIELDSTEP_INLINE Real retained(Real linearDamping) const {
    return retainedByLeapfrog(halfH, linearDamping);
  }

  void begin(StepTile& tile) const {
    for (std::size_t i = 0; i < tile.vectors; ++i) {
      assign(tile.velocity[i], tile.velocity[i] * tile.retained[i]);
      tile.position[i] += tile.velocity[i] * halfH;
    }
  }

  FIELDSTEP_INLINE void finish(const StepTile& tile, std::size_t i, Real3& position,
                               Real3& velocity) const {
    Real3 total = acceleration(tile, i);
    if (dragMode == DragMode::Midpoint) assign(total, total / tile.dragDivisor[i]);
    const Real3 kicked = tile.velocity[i] + total * h;
    assign(position, tile.position[i] + kicked * halfH);
    assign(velocity, kicked * tile.retained[i]);
  }
};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
