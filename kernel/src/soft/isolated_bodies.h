#pragma once

#include "kernel/src/motion/step_job.h"
#include "kernel/src/soft/group_solver.h"
#include "kernel/src/soft/soft_colliding.h"

namespace fieldstep::detail {

/// Small soft bodies that meet only fields and motionless colliders in a step. Each group of them
/// runs all its substeps while it is in cache, with the same bits as in the usual order.
class IsolatedBodies {
 public:
  explicit IsolatedBodies(std::pmr::memory_resource& memory) : groups_(memory), rows_(memory) {}

  /// Marks the isolated bodies in the roster. `roles` are those of SolverBodies::enlist.
  void choose(SoftRoster& roster, std::span<const std::uint8_t> roles);
  /// `job` is the fused step, with pure fields and gravity that does not move.
  Overflow step(const StepJob& job, const PatchCollider::Scene& scene, SoftColliding& colliding,
                const Workers& workers);

  /// The isolated bodies' rows, in ascending order.
  std::span<const RowRange> rows() const { return rows_; }

 private:
  struct Scratch {
    GroupSolver links;
    PatchCollider collider;
    Overflow earliest;
  };

  static void step(StepJob job, const PatchCollider::Scene& scene, SoftGroup group,
                   SoftColliding& colliding, const Workers& alone, Scratch& scratch);

  SoftGroups groups_;
  Column<RowRange> rows_;
  PerRun<Scratch> scratch_{8};
};

}  // namespace fieldstep::detail
