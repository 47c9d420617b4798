#pragma once

#include "kernel/src/collision/obstacles.h"
#include "kernel/src/state/periodic_space.h"
#include "kernel/src/step/substeps.h"

namespace fieldstep::detail {

/// Throws UnsupportedContact, and names what cannot wrap in the world's periodic space. Call these
/// in the standard floating-point mode, and this one after the obstacles have begun their step.
void checkWraps(const WorldData& world, const Obstacles& obstacles);
/// The part of that which is about colliders, for balls of up to that radius.
void checkCollidersWrap(const Obstacles& obstacles, const PeriodicSpace& space, double radius);

/// A ball meets only the nearest image of another, so it must not go far in a substep.
SubstepNeed needToWrap(const WorldData& world);

}  // namespace fieldstep::detail
