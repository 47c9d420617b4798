#pragma once

// Plain data that the per-ISA solver of manifolds reads. docs/contacts.md describes the method.

#include "kernel/src/contacts/solid_lines.h"

namespace fieldstep::detail {

inline constexpr std::size_t kManifoldPoints = 4;

/// Faces that give way by more would make a tower sway.
inline constexpr GiveLimit kMostGiveInStack{0.004, 2.5, 2e-7};

/// What the narrow phase has found. Only the start of a substep reads it.
struct alignas(64) ManifoldShapes {
  struct Point {
    BatchVectors arm;  ///< From a's centre of mass.
    BatchNumbers gap;  ///< m, less what the sides' Travel adds. Infinite if there is no point.
  };

  BatchVectors offset;  ///< From b's centre of mass to a's, where they meet.
  BatchNumbers size;    ///< m, of the smaller side
  BatchNumbers restitution;
  BatchNumbers isTower;   ///< 1 where a face lies on something, and neither side has joints.
  BatchNumbers isNarrow;  ///< 1 where that is a thin patch, as on a flattened curve.
  Point points[kManifoldPoints];
};

/// A direction in which an impulse may turn both sides. Levers are in the terms of their rims.
struct RowLevers {
  BatchVectors a;
  BatchVectors b;
};

/// What each iteration reads. Impulses are on a, in this substep.
struct alignas(64) ManifoldRows {
  struct Point {
    RowLevers levers;
    BatchNumbers mass;
    BatchNumbers allowance;  ///< The most speed at which it may close; negative in a bounce.
    BatchNumbers impulse;
  };

  BatchVectors normal;
  BatchVectors tangent;  ///< The other is the normal's cross product with this.

  // Friction acts along both tangents at the middle of the points, and about the normal at their
  // radius. One limit holds for all three.
  RowLevers friction[3];
  BatchVectors frictionImpulse;
  BatchVectors stickingMass;  ///< Of each alone.
  BatchNumbers stickingMix;   ///< Between the two tangents.
  BatchNumbers slidingMass;   ///< No more than in any direction.
  BatchNumbers sliding;
  BatchNumbers sticking;

  Point points[kManifoldPoints];
};

/// Only rolling friction needs this.
struct alignas(64) ManifoldRolling {
  BatchNumbers arm;      ///< m: the most torque for each newton of load
  BatchVectors impulse;  ///< N m s on a
};

struct alignas(64) ManifoldTally {
  // Since it was last read.
  BatchNumbers nearest;  ///< 0 or less once they have touched.
  BatchNumbers pressed;  ///< The sum of the impulses along the normal.

  // In this substep.
  BatchNumbers leastGap;  ///< As a share of the size.
  BatchNumbers mostGive;  ///< m
  BatchNumbers bounced;   ///< 1 if it has.
  /// As a share of the size: how early it has bounced, or twice how deep that may throw a corner.
  BatchNumbers straying;
  BatchNumbers lacks[kManifoldPoints];  ///< m by which each point is to be pushed out
};

/// A batch's most points, and a bit for each of its manifolds in this substep.
struct ManifoldFlags {
  std::uint8_t points = 0;
  std::uint8_t deep = 0;  ///< It began with a notable overlap.
  std::uint8_t bouncing = 0;
  std::uint8_t strained = 0;  ///< The iterations cannot be trusted with its load.
};

struct ManifoldJob {
  SolidLines lines;
  const std::uint32_t* order = nullptr;
  const BatchSides* sides = nullptr;
  const ManifoldShapes* shapes = nullptr;
  ManifoldRows* rows = nullptr;
  ManifoldRolling* rollings = nullptr;
  ManifoldTally* tallies = nullptr;
  ManifoldFlags* flags = nullptr;
};

/// The entry points of simd/manifold_kernels.cpp, in the order of their use. `job` is a
/// ManifoldJob.
struct ManifoldKernels {
  ContactPass prepare;
  ContactPass passOnBounces;
  ContactPass warmStart;
  ContactPass warmStartRolling;
  ContactPass resistRolling;
  ContactPass relax;
  ContactPass relaxAndRecord;
};

}  // namespace fieldstep::detail
