#pragma once

// Plain data that the per-ISA solver of links and tetrahedra reads.

#include "kernel/src/state/soft_constraints.h"

namespace fieldstep::detail {

/// One colour of a shape's constraints, for one body or kSoftLanes bodies, with the same bits.
struct ConstraintJob {
  const void* batches = nullptr;
  /// For one body, node after node. For several bodies or strips, interleaved: each component of a
  /// node is kSoftLanes numbers, one per lane.
  double* nodes = nullptr;
  double softness = 0;  ///< The compliance, in the units of `rest`, over h^2.
  /// m^4: a floor on a tetrahedron's squared volume gradient. A flattened one has almost none, and
  /// would otherwise fling its corners away.
  double leastLeverage = 0;
  /// XPBD's Lagrange multipliers, per constraint and body. Null if a substep makes only one pass.
  double* multipliers = nullptr;
};

/// `job` is a ConstraintJob, and the range is of its batches.
using ConstraintPass = void (*)(const void* job, std::size_t begin, std::size_t end);

/// The entry points of simd/soft_kernels.cpp.
struct SoftKernels {
  ConstraintPass linksOfOne;  ///< A lane is a constraint.
  ConstraintPass tetrahedraOfOne;
  ConstraintPass linksOfSeveral;  ///< A lane is a body.
  ConstraintPass tetrahedraOfSeveral;
  ConstraintPass linksOfStrips;  ///< A lane is a strip, and a batch a StripLink.
  ConstraintPass linksOfSeams;   ///< A lane is a link between interleaved nodes.
};

}  // namespace fieldstep::detail
