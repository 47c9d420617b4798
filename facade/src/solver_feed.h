#pragma once

// Hands a step's property changes, commands and targets to the solver. Call these in the standard
// floating-point mode.

#include "facade/src/physics_state.h"

namespace fieldstep::detail {

/// Users' code may destroy a body during any visit, so each is looked at afresh.
template <class Visit>
void forEachAttended(PhysicsState& world, Visit visit) {
  for (std::size_t at = 0; at < world.attended.size(); ++at) {  // NOLINT(modernize-loop-convert)
    if (world.attended[at]->body != nullptr) visit(*world.attended[at]);
  }
}

/// The world-space target that a kinematic-position body's node gives it.
std::optional<Pose> targetOf(const Registration& in);

/// Throws for anything that the solver would refuse. Changes nothing, except to drop bad commands.
void checkFeed(PhysicsState& world);

/// Call after checkFeed. Follow it with commitFeed or undoFeed, even if it throws.
void feedSolver(PhysicsState& world);
/// After a completed step: clears the commands that it used.
void commitFeed(PhysicsState& world) noexcept;
/// After a failed step: undoes the commands, which stay queued. Property changes stay applied.
void undoFeed(PhysicsState& world) noexcept;

}  // namespace fieldstep::detail
