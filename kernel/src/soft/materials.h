#pragma once

// From a soft shape's compliances or material to its masses and elements. Call these in the
// standard floating-point mode.

#include "kernel/src/state/soft_topology.h"

namespace fieldstep::detail {

/// kg, by particle. Empty unless it has a density.
std::vector<double> massesOf(const SoftMesh& mesh, const SoftProperties& properties);

/// Also gives the shape's groups their `stiffness` and `unitEnergy`. Its masses must be set.
std::vector<Element> makeElements(SoftTopology& shape);

}  // namespace fieldstep::detail
