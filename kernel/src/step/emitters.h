#pragma once

// Bodies that come and go. Call these in the standard floating-point mode.

#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {

/// The end of a step: removes the particles whose time is up, and adds those that are due.
void runEmitters(WorldState& world);

/// Removes the bodies, with their colliders, pins and gravity fields.
void removeBodies(WorldState& world, std::span<const BodyHandle> bodies);

}  // namespace fieldstep::detail
