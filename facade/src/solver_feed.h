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

/// Where its node sends a kinematic-position body, in world space.
std::optional<Pose> targetOf(const Registration& in);

/// Throws for whatever the solver could not take. Only a body's bad commands are dropped.
void checkFeed(PhysicsState& world);

/// Comes after checkFeed. Follow it with one of the next two, even if it throws.
void feedSolver(PhysicsState& world);
/// The step was taken, and so the commands are used up.
void commitFeed(PhysicsState& world) noexcept;
/// It was not, and so the commands wait for the next. Property changes stay with the solver.
void undoFeed(PhysicsState& world) noexcept;

}  // namespace fieldstep::detail
