#pragma once

// Checks of what a host lends. They throw ParameterError; call them in the standard floating-point
// mode.

#include <vector>

#include "fieldstep/host_bodies.h"
#include "kernel/src/host/host_job.h"

namespace fieldstep::detail {

inline std::size_t hostRowOf(const HostColumn& column, std::size_t picked) {
  return column.indices != nullptr ? column.indices[picked] : picked;
}

/// A number for each picked row, or one for all.
struct HostAttribute {
  HostColumn column;
  double shared = 0;

  bool varies() const { return column.first != nullptr; }
};

/// Checked HostBodies.
struct HostRows {
  std::size_t count = 0;  ///< Of those that are picked.
  HostColumn positions;
  HostColumn velocities;  ///< Zeros, if the host gave none.
  HostColumn forces;
  HostAttribute mass;
  HostAttribute linearDamping;
  HostAttribute gravityScale;
  HostColumn groupMasks;
  std::uint32_t groups = kAllGroups;
  HostColumn output;
  bool mayHaveMassless = false;
};

enum class HostCall { Step, SumForces, GravityAt };

/// Looks only at what that call uses. A step has no `output`.
HostRows checkedRows(const HostBodies& bodies, HostCall call, const HostArray& output,
                     std::vector<std::uint64_t>& scratch);

}  // namespace fieldstep::detail
