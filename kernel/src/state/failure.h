#pragma once

#include <optional>

#include "kernel/src/state/overflow.h"
#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {

bool isFiniteRow(const BodyArena& bodies, std::size_t row);

/// For a job of one step.
void reportIfNonFinite(const BodyArena& bodies, std::size_t row, Overflow& earliest);

/// What World::failure returns.
std::optional<StepFailure> currentFailure(const WorldState& world);

/// Notes a job's overflow, unless an earlier one stands. Call it before the clock moves on.
void recordFailure(WorldState& world, const Overflow& overflow);

/// Throws NonFiniteState if a body is non-finite, and otherwise forgets any mended failure.
void throwIfFailed(WorldState& world);

/// For a message about a body whose `state` is not finite. `culprit` is as in an Overflow.
std::string causeOfOverflow(const FieldEntries& fields, std::size_t culprit, const char* state);
std::string causeOf(const StepFailure& failure, const WorldData& world);

}  // namespace fieldstep::detail
