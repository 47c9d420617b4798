#pragma once

// A soft shape's links and tetrahedra, laid out for the lanes that solve them.

#include <cstddef>
#include <cstdint>

namespace fieldstep::detail {

/// The same on every ISA, so that nothing depends on the lane count.
inline constexpr std::size_t kSoftLanes = 8;

/// A node is a particle's x, y and z, and its inverse mass. One spare node follows the last.
inline constexpr std::uint32_t kNodeDoubles = 4;
/// The doubles in kSoftLanes interleaved nodes.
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

}  // namespace fieldstep::detail
