#pragma once

// Plain data that the per-ISA solver of links and tetrahedra reads.

#include <cstddef>
#include <cstdint>

namespace fieldstep::detail {

/// The same on every ISA, so that nothing depends on the lane count.
inline constexpr std::size_t kSoftLanes = 8;

/// A node is a particle's x, y and z, and its inverse mass. After the last there is a spare one.
inline constexpr std::uint32_t kNodeDoubles = 4;
/// Of kSoftLanes nodes that lie side by side.
inline constexpr std::size_t kWideNodeDoubles = kNodeDoubles * kSoftLanes;

/// Constraints that share no particle. Spare lanes have the spare node at every end.
template <std::size_t kEnds>
struct alignas(64) ConstraintBatch {
  std::uint32_t ends[kEnds][kSoftLanes];  ///< Nodes, times kNodeDoubles.
  double rest[kSoftLanes];                ///< A length, or six times a volume.

  static constexpr ConstraintBatch spare(std::uint32_t node) {
    ConstraintBatch batch{};
    for (auto& lanes : batch.ends) {
      for (std::uint32_t& end : lanes) end = node;
    }
    return batch;
  }
};

using LinkBatch = ConstraintBatch<2>;
using TetrahedronBatch = ConstraintBatch<4>;

/// The same link in each strip of a folded body.
struct StripLink {
  std::uint32_t ends[2];    ///< Nodes, times kNodeDoubles and kSoftLanes.
  double rest[kSoftLanes];  ///< NaN for a strip that lacks it.
};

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
