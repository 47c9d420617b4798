#pragma once

// Copies a soft body's particles between the arena and its nodes.

#include "kernel/src/soft/awake_body.h"

namespace fieldstep::detail {

/// Keeps their positions and velocities, and then moves them on by that many seconds.
void saveStart(BodyArena& bodies, AwakeBody& body, double seconds);

/// From the start that was kept. The kicks are what the fused step has since added.
void readNodes(BodyArena& bodies, const AwakeBody& body, const Workers& workers);

/// Returns false if any may be non-finite.
bool writeNodes(BodyArena& bodies, const AwakeBody& body, const Workers& workers);

}  // namespace fieldstep::detail
