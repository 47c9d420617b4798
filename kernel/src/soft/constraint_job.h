#pragma once

// Plain data that the per-ISA solver of links and tetrahedra reads.

#include "kernel/src/state/soft_constraints.h"

namespace fieldstep::detail {

/// One colour of a shape, on one body or on kSoftLanes bodies. Either way a body gets the same
/// bits.
struct ConstraintJob {
  const void* batches = nullptr;
  /// Of one body, node after node. Of several, or of strips, each number of a node is kSoftLanes
  /// numbers.
  double* nodes = nullptr;
  double softness = 0;  ///< The compliance, in the units of `rest`, over h^2.
  /// m^4. A flattened tetrahedron has little leverage, and would otherwise fling its corners away.
  double leastLeverage = 0;
  /// One for each lane of each batch, and each body. Null if there is only one iteration.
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
  ConstraintPass linksOfSeams;   ///< A lane is a link, among nodes that lie side by side.
};

}  // namespace fieldstep::detail
