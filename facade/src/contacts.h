#pragma once

// What the kernel is told of bodies' colliders. Call these in the standard floating-point mode.

#include "facade/src/physics_state.h"

namespace fieldstep::detail {

/// The colliders that the kernel gets: all of a node's, so that indices agree, or none if they are
/// for mass only. Under another solver it gets none either. But gravity fields go by collision
/// groups, so a node that is not in all of them then gives one collider that meets nothing.
class CollidersForKernel {
 public:
  CollidersForKernel(const PhysicsState& world, std::span<const Collider> colliders);
  std::span<const Collider> all() const { return standIn_ ? std::span(&*standIn_, 1) : own_; }

 private:
  std::span<const Collider> own_;
  std::optional<Collider> standIn_;
};

/// The body's CCD settings, or the default, which needs no storage, if the kernel has no colliders.
Ccd ccdForKernel(const BodyProperties& properties, std::span<const Collider> kernelColliders);

std::span<const Collider> kernelCollidersOf(const Registration& in);

/// Throws UnsupportedContact if the solver refuses this type and these colliders for the body.
/// Otherwise reserves memory, so that the kernel's change cannot fail.
void admitForm(const Registration& in, BodyType type, const MassProperties& mass,
               std::span<const Collider> nodeColliders);

/// Gives the colliders, and the mass derived from them, to all of the body's worlds or to none.
void replaceColliders(NodeState& node, std::vector<Collider> colliders);

}  // namespace fieldstep::detail
