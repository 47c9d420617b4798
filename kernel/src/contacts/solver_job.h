#pragma once

// Plain data that the per-ISA contact solver reads. docs/contacts.md describes the method.

#include <cstddef>
#include <cstdint>

#include "fieldstep/vec3.h"
#include "kernel/src/collision/tolerances.h"
#include "kernel/src/state/periodic_space.h"

namespace fieldstep::detail {

// Each side of a contact has one cache line of each of these. A collider's side has no inverse
// mass.

struct alignas(64) Motion {
  Vec3 velocity;
  double inverseMass = 0;
  Vec3 rimVelocity;           ///< The spin times the radius.
  double rimInverseMass = 0;  ///< The radius squared, over the moment of inertia.
};

struct alignas(64) Place {
  Vec3 position;  ///< At the start of the substep.
  double radius = 0;
  Vec3 push;  ///< A move besides the velocity's, which adds no speed.
  double inverseMass = 0;
};

/// Only bounces need this.
struct alignas(64) Kick {
  Vec3 velocity;          ///< What this substep's forces added.
  double faintSpeed = 0;  ///< It does not bounce from a slower hit in any direction.
  /// The share of the substep at which it is first hit, less twice the round that found that.
  double firstHit = 2;
  double borne = 0;    ///< 1 if it seems to rest on something, which will take the kick back.
  double unused[2]{};  ///< The kernels move four numbers at a time.
};

inline constexpr std::uint32_t kLineDoubles = 8;

/// The same on every ISA, so that nothing depends on the lane count.
inline constexpr std::size_t kBatchSize = 8;

// A batch of contacts is split by who reads it, since a large pile is bound by memory.

/// Normals point from b toward a.
struct alignas(64) ContactBatch {
  std::uint32_t a[kBatchSize];  ///< The side's line, times kLineDoubles, which spares a shift.
  std::uint32_t b[kBatchSize];
  double normal[3][kBatchSize];
  double impulse[3][kBatchSize];  ///< On a in this substep, but for bounces.
  /// The speed at which the gap would just close. For `separate`, it comes in as the gap.
  double allowance[kBatchSize];
};

struct alignas(64) BatchFriction {
  double sliding[kBatchSize];
  double sticking[kBatchSize];
};

struct alignas(64) BatchBounce {
  double restitution[kBatchSize];
  double gap[kBatchSize];
  double impulse[kBatchSize];  ///< Of this substep's bounces.
  /// The most speed at which it may close after this round, or infinity if it takes no part.
  double goal[kBatchSize];
  double ofRound[kBatchSize];  ///< The part of `impulse` that this round has given.
};

/// Only rolling friction needs this.
struct alignas(64) BatchRolling {
  double arm[kBatchSize];               ///< m: the most torque for each newton of load.
  double inverseRadius[2][kBatchSize];  ///< Of a and b. A collider's is 0.
  double spin[3][kBatchSize];           ///< rad/s, of a collider
  double impulse[3][kBatchSize];        ///< N m s on a in this substep
};

/// Over all the substeps so far.
struct alignas(64) BatchTally {
  double nearest[kBatchSize];     ///< 0 or less once they have touched.
  double pressed[3][kBatchSize];  ///< The sum of the impulses along the normal.
};

/// A bit for each contact of a batch, in this substep.
struct BatchFlags {
  std::uint8_t deep = 0;      ///< Two balls began with a notable overlap.
  std::uint8_t glancing = 0;  ///< The sides are pressed together or hit, and pass by quickly.
  std::uint8_t hopping = 0;   ///< A notable bounce, after a fall of less than a step.
};

struct SolverJob {
  double h = 0;  ///< Seconds per substep.
  double substeps = 0;
  double mostPush = 0;         ///< m
  double mostPushInRadii = 0;  ///< The greater of the two holds.
  /// The share of a substep at which a velocity, after the fused step, is the true one.
  double kickedAt = 0;
  const PeriodicSpace* space = nullptr;  ///< Null unless it wraps.
  Motion* motions = nullptr;
  Place* places = nullptr;
  Kick* kicks = nullptr;
  const std::uint32_t* engaged = nullptr;  ///< SolverBodies::engaged
  ContactBatch* batches = nullptr;
  std::size_t batchCount = 0;
  const BatchFriction* frictions = nullptr;
  std::size_t frictionStride = 0;    ///< 0 if all batches share one.
  BatchBounce* bounces = nullptr;    ///< Null if nothing can bounce.
  BatchRolling* rollings = nullptr;  ///< Null if nothing has rolling friction.
  BatchTally* tallies = nullptr;
  BatchFlags* flags = nullptr;
  int round = 0;  ///< Of bounces.
  /// Counted atomically: the hits that `chooseHits` finds, or the contacts that `bounce` changes.
  std::size_t* changes = nullptr;
};

/// `job` is a SolverJob. No two contacts of these batches share a ball, but for the scalar kernels.
using ContactPass = void (*)(const void* job, std::size_t begin, std::size_t end);

/// The entry points of simd/contact_kernels.cpp, in the order of their use.
struct ContactKernels {
  ContactPass measureAndSeparate;  ///< For two balls.
  ContactPass separate;            ///< For contacts whose normal and gap are given.
  ContactPass findFirstHits;
  ContactPass chooseHits;
  ContactPass bounce;
  ContactPass warmStart;
  ContactPass warmStartRolling;
  ContactPass resistRolling;
  ContactPass relax;
  ContactPass relaxAndRecord;
  ContactPass finishGlancingHits;
};

}  // namespace fieldstep::detail
