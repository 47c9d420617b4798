#pragma once

// Checks of the arrays that a host passes in. They throw ParameterError; call them in the standard
// floating-point mode.

#include <vector>

#include "fieldstep/host_bodies.h"
#include "kernel/src/host/host_job.h"

namespace fieldstep::detail {

inline std::size_t hostRowOf(const HostColumn& column, std::size_t picked) {
  return column.indices != nullptr ? column.indices[picked] : picked;
}

/// Whether the column is packed doubles, `width` to a row, which the kernels can use in place.
inline bool isPacked(const HostColumn& column, std::size_t width = 3) {
  return !column.isBinary32 && column.stride == width * sizeof(double) &&
         column.indices == nullptr && column.y == nullptr &&
         reinterpret_cast<std::uintptr_t>(column.first) % alignof(double) == 0;
}

/// A number for each picked row, or one for all.
struct HostAttribute {
  HostColumn column;
  double shared = 0;

  bool varies() const { return column.first != nullptr; }
};

/// Checked HostBodies. If the host gave no velocities, they are zeros.
struct HostRows : HostState {
  std::size_t count = 0;  ///< The number of picked rows.
  HostColumn forces;
  HostAttribute mass;
  HostAttribute linearDamping;
  HostAttribute gravityScale;
  HostAttribute radius;
  HostColumn groupMasks;
  std::uint32_t groups = kAllGroups;
  const HostBodies* given = nullptr;  ///< For its attributes, which are checked if they are read.
  HostColumn output;
  HostColumn impulses;
  bool mayHaveMassless = false;
  double lightestMass = 0;  ///< A bound, as are the next three.
  double heaviestMass = 0;
  double greatestDamping = 0;
  double greatestRadius = 0;
};

enum class HostCall { Step, SumForces, GravityAt };

/// Copies the picked rows of one of the attributes, which must be finite.
void readInput(const HostRows& rows, const HostInput& input, double* values);

/// Copies all the positions to `target`, which must overlap neither them nor the velocities.
void copyPositionsOf(const HostBodies& bodies, const HostArray& target);

/// Checks only the arrays that `call` uses. A step has no `output`.
HostRows checkedRows(const HostBodies& bodies, HostCall call, const HostArray& output,
                     std::vector<std::uint64_t>& scratch);

}  // namespace fieldstep::detail
