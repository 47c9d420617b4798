#pragma once

// What World's members share when they change a body. Call these in the standard floating-point
// mode.

#include "fields/src/body_loads.h"
#include "kernel/src/motion/field_watch.h"
#include "kernel/src/motion/world_gravity.h"
#include "kernel/src/state/sleep.h"
#include "kernel/src/state/world_state.h"

namespace fieldstep::detail {

/// Throws ParameterError.
void refuseSoftParticle(const BodyArena& bodies, BodyHandle body, const char* action);

/// Call it when a body has been moved other than by a step.
void noteTeleport(WorldState& world, BodyHandle body);

/// Wakes a sleeper that has been given a load, but not behind the façade.
inline void wakeForLoad(WorldState& world, BodyHandle body, const Load& load) {
  if (!load.isZero() && !world.isBehindFacade && world.bodies.isAsleep(world.bodies.rowOf(body)))
    wake(world.bodies, body);
}

/// Runs `change`, and then wakes the body if that changed the gravity which it takes.
template <class Change>
void wakingIfGravityChanges(WorldState& world, BodyHandle body, Change change) {
  const std::size_t row = world.bodies.rowOf(body);
  if (row < world.bodies.awakeCount()) return change();
  forgetFieldTotals(world);
  const std::optional<Vec3> before = effectiveGravityIfKnown(world, row);
  change();
  if (!before || effectiveGravityIfKnown(world, row) != before) wake(world.bodies, body);
}

/// Runs `change`, which moves the body, and wakes those whom it or its fields disturb.
template <class Change>
void movingBody(WorldState& world, BodyHandle body, Change change) {
  if (world.gravityFields.isOwner(body)) {
    wakingDisturbed(world, change);
  } else {
    change();
  }
  noteTeleport(world, body);
}

}  // namespace fieldstep::detail
