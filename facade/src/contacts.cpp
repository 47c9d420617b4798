#include "facade/src/contacts.h"

#include <algorithm>

#include "kernel/src/contacts/contact_rules.h"
#include "kernel/src/world/reshaping.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

bool mayMeetAnything(std::span<const Collider> colliders) {
  return std::any_of(colliders.begin(), colliders.end(), collides);
}

/// What one world is to get when a node's colliders change.
struct Handover {
  MassProperties mass;
  std::optional<ColliderStore::List> colliders;  ///< Absent if the kernel has and gets none.
  std::vector<GravityEntry> surfaceFields;
};

/// Does every check and allocation that can fail, so that handOver cannot.
Handover prepareHandover(const Registration& in, std::span<const Collider> colliders) {
  WorldState& store = in.world->store;
  Handover handover{solverMassOf(in.body->properties, colliders, in.world->dimension), {}, {}};
  const std::vector<GravityHandle> surfaceFields = surfaceFieldsOf(in);
  if (colliders.empty() && !surfaceFields.empty()) {
    throw ParameterError("colliders", "must keep one while the node has a Surface gravity field");
  }
  admitForm(in, in.mode().type, handover.mass, colliders);
  const CollidersForKernel chosen(*in.world, colliders);
  const std::span<const Collider> forKernel = chosen.all();
  if (!forKernel.empty() || !kernelCollidersOf(in).empty()) {
    handover.colliders = admitColliders(store, {forKernel.begin(), forKernel.end()});
  }
  for (const GravityHandle handle : surfaceFields) {
    GravityField field = store.gravityFields.at(handle).field();
    field.colliders.assign(colliders.begin(), colliders.end());
    handover.surfaceFields.push_back(store.gravityFields.admitChange(handle, field));
  }
  return handover;
}

void handOver(Registration& in, std::span<const Collider> colliders, const Handover& handover) {
  World& kernel = in.world->kernel;
  WorldState& store = WorldAccess::edit(kernel);
  const BodyProperties& properties = in.body->properties;
  if (handover.colliders) {
    storeColliders(store, in.handle, *handover.colliders, handover.mass);
    kernel.setCcd(in.handle, ccdForKernel(properties, kernelCollidersOf(in)));
    noteSolverMass(*in.body, handover.mass.mass);
  } else if (in.world->takesPropertyChanges || !properties.mass) {
    setSolverMass(in, handover.mass);
  }
  for (const GravityEntry& field : handover.surfaceFields) {
    wakingDisturbed(store, [&] { store.gravityFields.store(field); });
  }
  if (mayMeetAnything(colliders) || mayMeetAnything(in.body->node->colliders))
    kernel.wake(in.handle);
  in.collidersChanged = true;
  noteSolverIsBehind(in);
}

}  // namespace

CollidersForKernel::CollidersForKernel(const PhysicsState& world,
                                       std::span<const Collider> colliders) {
  const std::uint32_t groups = collisionGroupsOf(colliders);
  const bool isInSomeGroups = groups != 0 && groups != kAllGroups;
  if (world.isNative) {
    if (isInSomeGroups || mayMeetAnything(colliders)) own_ = colliders;
  } else if (isInSomeGroups) {
    standIn_ = {.shape = Sphere{1}, .contact = {.collisionGroups = groups, .collisionMask = 0}};
  }
}

Ccd ccdForKernel(const BodyProperties& properties, std::span<const Collider> kernelColliders) {
  if (kernelColliders.empty()) return {};
  return {properties.ccdMode,
          properties.activePredictionDistance().value_or(Ccd{}.predictionDistance)};
}

std::span<const Collider> kernelCollidersOf(const Registration& in) {
  return collidersOf(in.world->store, in.handle);
}

void admitForm(const Registration& in, BodyType type, const MassProperties& mass,
               std::span<const Collider> nodeColliders) {
  in.world->solver->checkChange(in.world->kernel, in.handle, type, nodeColliders);
  const CollidersForKernel chosen(*in.world, nodeColliders);
  const std::span<const Collider> colliders = chosen.all();
  admitRigid(in.world->store, in.handle, type, mass.centerOfMass, colliders, {});
  admitMass(in.world->store, in.handle, mass);
  BodyArena& bodies = in.world->bodies;
  for (const Ccd ccd :
       {bodies.ballTraits()[in.row()].ccd(), ccdForKernel(in.body->properties, colliders)}) {
    bodies.admitBall(ballOf(type, mass.centerOfMass, colliders, ccd));
  }
}

void replaceColliders(NodeState& node, std::vector<Collider> colliders) {
  inAllOrNone(
      registrationsOf(node), [&](const Registration& in) { return prepareHandover(in, colliders); },
      [&](Registration& in, const Handover& handover) { handOver(in, colliders, handover); });
  if (colliders.empty() && node.body != nullptr) node.body->properties.derivedMass.reset();
  node.colliders = std::move(colliders);
}

}  // namespace fieldstep::detail
