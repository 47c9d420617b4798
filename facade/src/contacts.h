#pragma once

// What the kernel is told of bodies' colliders. Call these in the standard floating-point mode.

#include "facade/src/physics_state.h"

namespace fieldstep::detail {

/// All of a node's colliders, so that their indices agree, or none: if they are for mass only, or
/// the world has another solver.
std::span<const Collider> collidersForKernel(const PhysicsState& world,
                                             std::span<const Collider> colliders);
/// The default for a body that has no colliders there, which then takes no room for it.
Ccd ccdForKernel(const BodyProperties& properties, std::span<const Collider> kernelColliders);

std::span<const Collider> kernelCollidersOf(const Registration& in);

/// Throws UnsupportedContact if the kernel would refuse the body in that form.
void checkContacts(const Registration& in, BodyType type, Vec3 centerOfMass,
                   std::span<const Collider> nodeColliders);
/// The same, and makes room for that form, so that the kernel can take it without fail.
void admitForm(const Registration& in, BodyType type, const MassProperties& mass,
               std::span<const Collider> nodeColliders);

/// Gives each of the body's worlds the colliders, and the mass that follows from them, or none.
void replaceColliders(NodeState& node, std::vector<Collider> colliders);

}  // namespace fieldstep::detail
