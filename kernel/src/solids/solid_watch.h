#pragma once

#include "kernel/src/collision/obstacles.h"
#include "kernel/src/contacts/overlap_watch.h"
#include "kernel/src/contacts/sag_watch.h"
#include "kernel/src/joints/joint_batches.h"
#include "kernel/src/solids/manifold_batches.h"

namespace fieldstep::detail {

/// Tells the watches what a substep has shown of solids and joints, by which the step's substeps
/// are chosen. It comes after the substep has been written, and before they measure the balls.
struct SolidWatch {
  const BodyArena& bodies;
  const SolidBodies& solids;
  OverlapWatch& overlaps;
  SagWatch& sags;
  bool isFirst;  ///< Of the substeps.

  // More substeps would lessen an overlap or a joint's error only if a load has made it.
  void see(const ManifoldBatches& manifolds) const;
  void see(const JointBatches& joints) const;
  /// `hasManifold` is by member.
  void seePaths(std::span<const std::uint8_t> hasManifold, const Obstacles& obstacles) const;
};

}  // namespace fieldstep::detail
