#pragma once

// Plain data that the per-ISA rotation reads.

#include "fields/src/field_op.h"
#include "fieldstep/world_settings.h"
#include "kernel/src/threads/abandon.h"

namespace fieldstep::detail {

/// A vector for each row, or one for all.
struct Vec3Attribute {
  const Vec3* perRow = nullptr;
  Vec3 shared;
};

/// One step for rows of a RigidArena.
struct RotationJob {
  double h = 0;  ///< Seconds per substep.
  int substeps = 0;
  Integrator integrator = Integrator::SemiImplicitEuler;

  Vec3* rotationXyz = nullptr;
  double* rotationW = nullptr;
  Vec3* spins = nullptr;
  const Vec3* torques = nullptr;  ///< Null for none.
  Vec3Attribute moments;
  Vec3Attribute inverseMoments;
  Vec3Attribute axesXyz;
  Attribute axesW;
  Attribute damping;
  AbandonFlag abandon;
};

/// The entry points of simd/rotation_kernels.cpp.
struct RotationKernels {
  /// Returns whether it may have left a row non-finite.
  bool (*rotateRows)(const RotationJob& job, std::size_t begin, std::size_t end);
};

}  // namespace fieldstep::detail
