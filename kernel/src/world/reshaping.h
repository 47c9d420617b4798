#pragma once

// World::setMassProperties and World::setColliders in two parts, for a caller that must change
// several things or none. Call these in the standard floating-point mode.

#include <optional>

#include "kernel/src/state/collider_store.h"

namespace fieldstep::detail {

struct WorldState;

// These check and allocate, and change nothing that a result depends on.

void admitMass(WorldState& world, BodyHandle body, const MassProperties& properties);
ColliderStore::List admitColliders(WorldState& world, std::vector<Collider> colliders);

/// It cannot fail once the colliders, the mass and the ball that they make are admitted.
void storeColliders(WorldState& world, BodyHandle body, const ColliderStore::List& colliders,
                    const std::optional<MassProperties>& mass);

}  // namespace fieldstep::detail
