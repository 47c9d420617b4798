#pragma once

// Where a body's queued force and torque are. Call these in the standard floating-point mode.

#include "facade/src/objects.h"
#include "fields/src/body_loads.h"

namespace fieldstep::detail {

Load arenaLoadOf(const Registration& registration);
void storeInArena(const Registration& registration, const Load& load);

Load queuedLoadOf(const BodyState& body);
void queueLoad(BodyState& body, const Load& load);
/// Like queueLoad, but if the world is out of memory the load stays on the body.
void requeueLoad(BodyState& body, const Load& load) noexcept;
void queueSleepCommand(BodyState& body, SleepCommand command);

/// Moves the queued load from the arena to the body, before the body joins or leaves a world.
void reclaimLoad(BodyState& body) noexcept;
/// Moves the load back to the arena, so the state hash does not depend on when it was queued.
void settleLoad(BodyState& body) noexcept;
void dropCommands(BodyState& body) noexcept;

}  // namespace fieldstep::detail
