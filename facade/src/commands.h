#pragma once

// Where a body's queued force and torque are. Call these in the standard floating-point mode.

#include "facade/src/objects.h"
#include "fields/src/body_loads.h"

namespace fieldstep::detail {

Load arenaLoadOf(const Registration& registration);
void storeInArena(const Registration& registration, const Load& load);

Load queuedLoadOf(const BodyState& body);
void queueLoad(BodyState& body, const Load& load);
/// The same, but the body keeps what its world has no memory for.
void requeueLoad(BodyState& body, const Load& load) noexcept;
void queueSleepCommand(BodyState& body, SleepCommand command);

/// Moves them from its one world's arena to the body, before it leaves or joins a world.
void reclaimLoad(BodyState& body) noexcept;
/// The reverse, afterwards, so that a state hash does not depend on when they were queued.
void settleLoad(BodyState& body) noexcept;
void dropCommands(BodyState& body) noexcept;

}  // namespace fieldstep::detail
