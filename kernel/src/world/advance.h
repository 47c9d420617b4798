#pragma once

// World::advance, in its forms. Call these in the standard floating-point mode.

#include "kernel/src/step/world_step.h"

namespace fieldstep::detail {

/// What a batch gives its worlds in place of their own executor, or else null.
using BatchExecutor = const std::shared_ptr<Executor>*;

/// Throws unless the world can take that many steps now.
void checkReadyFor(WorldState& world, std::uint64_t steps);

void advanceWorld(World& world, std::uint64_t steps, BatchExecutor batch = nullptr);
std::uint64_t advanceWorldUntil(World& world, std::uint64_t steps, const std::atomic<bool>& stop,
                                BatchExecutor batch = nullptr);
StopStride strideOf(const WorldState& world);

/// One step with another engine's contacts, for a world that has only rigid bodies, and no
/// colliders or hooks of its own.
void stepWithContacts(WorldState& world, ContactResolver& contacts);

}  // namespace fieldstep::detail
