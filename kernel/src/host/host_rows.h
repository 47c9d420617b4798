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

/// Whether the kernels can work where they are on rows of that many numbers.
inline bool isPacked(const HostColumn& column, std::size_t width = 3) {
  return !column.isBinary32 && column.stride == width * sizeof(double) &&
         column.indices == nullptr &&
         reinterpret_cast<std::uintptr_t>(column.first) % alignof(double) == 0;
}

/// Fills the widest register up, with what is a valid value of anything.
inline void padToRegisters(double* numbers, std::size_t used) {
  for (; used % 8 != 0; ++used) numbers[used] = 1;
}

/// Up to kTileRows of them, in whole registers: where they lie, or else in `room`.
const double* tileOfNumbers(const HostColumn& column, std::size_t first, std::size_t count,
                            double* room);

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
