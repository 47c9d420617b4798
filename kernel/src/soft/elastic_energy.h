#pragma once

#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {

/// J in all soft bodies' elements, at the stiffness with which they are stepped. Call it in the
/// standard floating-point mode.
double elasticEnergyOf(const WorldState& world);

}  // namespace fieldstep::detail
