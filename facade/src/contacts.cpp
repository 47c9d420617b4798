#include "facade/src/contacts.h"

#include <algorithm>

#include "kernel/src/contacts/contact_rules.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

/// Cylinders and cones count, so that the kernel can warn that bodies pass through them.
bool mayMeetAnything(std::span<const Collider> colliders) {
  return std::any_of(colliders.begin(), colliders.end(),
                     [](const Collider& collider) { return meetsAnything(collider.contact); });
}

void handOver(Registration& in, std::span<const Collider> colliders, const MassProperties& mass) {
  World& kernel = in.world->kernel;
  const BodyProperties& properties = in.body->properties;
  const std::span<const Collider> forKernel = collidersForKernel(*in.world, colliders);
  if (!forKernel.empty() || !kernelCollidersOf(in).empty()) {
    kernel.setColliders(in.handle, {forKernel.begin(), forKernel.end()}, mass);
    kernel.setCcd(in.handle, ccdForKernel(properties, forKernel));
    noteSolverMass(*in.body, mass.mass);
  } else if (in.world->takesPropertyChanges || !properties.mass) {
    setSolverMass(in, mass);
  }
  for (const GravityHandle handle : surfaceFieldsOf(in)) {
    GravityField field = kernel.gravityField(handle);
    field.colliders.assign(colliders.begin(), colliders.end());
    kernel.setGravityField(handle, field);
  }
  if (mayMeetAnything(colliders) || mayMeetAnything(in.body->node->colliders))
    kernel.wake(in.handle);
  in.collidersChanged = true;
  noteSolverIsBehind(in);
}

}  // namespace

std::span<const Collider> collidersForKernel(const PhysicsState& world,
                                             std::span<const Collider> colliders) {
  if (world.isNative && mayMeetAnything(colliders)) return colliders;
  return {};
}

Ccd ccdForKernel(const BodyProperties& properties, std::span<const Collider> kernelColliders) {
  if (kernelColliders.empty()) return {};
  return {properties.ccdMode,
          properties.activePredictionDistance().value_or(Ccd{}.predictionDistance)};
}

std::span<const Collider> kernelCollidersOf(const Registration& in) {
  return collidersOf(in.world->store, in.handle);
}

void checkContacts(const Registration& in, BodyType type, Vec3 centerOfMass,
                   std::span<const Collider> nodeColliders) {
  in.world->solver->checkChange(in.world->kernel, in.handle, type, nodeColliders);
  admitRigid(in.world->store, in.handle, type, centerOfMass,
             collidersForKernel(*in.world, nodeColliders), {});
}

void replaceColliders(NodeState& node, std::vector<Collider> colliders) {
  const auto checkedMass = [&](const Registration& in) {
    const MassProperties mass = solverMassOf(node.body->properties, colliders, in.world->dimension);
    if (colliders.empty() && !surfaceFieldsOf(in).empty()) {
      throw ParameterError("colliders", "must keep one while the node has a Surface gravity field");
    }
    checkContacts(in, in.mode().type, mass.centerOfMass, colliders);
    return mass;
  };
  inAllOrNone(registrationsOf(node), checkedMass,
              [&](Registration& in, const MassProperties& mass) { handOver(in, colliders, mass); });
  if (colliders.empty() && node.body != nullptr) node.body->properties.derivedMass.reset();
  node.colliders = std::move(colliders);
}

}  // namespace fieldstep::detail
