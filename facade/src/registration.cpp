// Bodies joining and leaving worlds, and what they read there.

#include <algorithm>

#include "facade/src/commands.h"
#include "facade/src/contacts.h"
#include "geometry/src/collider_checks.h"
#include "layouts/src/checks.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

bool isFlat(const Registration& registration) {
  return registration.world->dimension == Dimension::Two;
}

/// Removes the body from the solver and the kernel. Call it inside a BusyScope.
void erase(Registration& registration) noexcept {
  PhysicsState& world = *registration.world;
  unattend(registration);
  world.solver->removeBody(registration.handle);
  world.kernel.removeBody(registration.handle);
  world.inOrder.erase(registration.place);
}

/// For a body that has left, but keeps its row until the world is idle.
void hideFromQueries(const Registration& departed) noexcept {
  try {
    if (!kernelCollidersOf(departed).empty())
      departed.world->kernel.setColliders(departed.handle, {});
  } catch (const std::bad_alloc&) {
    // The colliders stay, and a cast that hits one throws.
  }
}

RigidDef definitionOf(const Registration& joining, std::span<const Collider> kernelColliders) {
  const BodyState& body = *joining.body;
  const RigidBodyDescriptor authored = descriptorOf(body);
  checkForDimension(authored, joining.world->dimension);
  if (!authored.mass && (authored.centerOfMass || authored.inertiaTensor)) {
    throw ParameterError("mass", "must be authored too, if centerOfMass or inertiaTensor is");
  }
  if (const LocalPlane plane = joining.frame().plane();
      isFlat(joining) && (plane.normal != Vec3{0, 0, 1} || plane.origin.z != 0)) {
    throw ParameterError("localPlane",
                         "must have the normal +Z and an origin in the XY plane, for a 2d world to "
                         "take a body in it");
  }

  const Pose start =
      authored.position || authored.rotation
          ? Pose{authored.position.value_or(Vec3{}), authored.rotation.value_or(Quat{})}
          : poseOf(*body.node);
  RigidDef definition{.type = authored.type,
                      .pose = poseFor(joining, start),
                      .massProperties = solverMassOf(body.properties, body.node->colliders,
                                                     joining.world->dimension),
                      .linearDamping = authored.linearDamping,
                      .angularDamping = authored.angularDamping,
                      .gravityScale = authored.gravityScale,
                      .groups = authored.groups,
                      .ccd = ccdForKernel(body.properties, kernelColliders)};
  if (authored.type != BodyType::Static) {
    definition.velocity = linearVelocityFor(joining, authored.linearVelocity);
    // As in four.js, a descriptor's spin is about the world's axes, unless it drives the body.
    definition.angularVelocity =
        !body.hasStartingSpin || authored.type == BodyType::KinematicVelocity
            ? angularVelocityFor(joining, authored.angularVelocity)
            : Vec3(authored.angularVelocity);
  }
  return definition;
}

/// The kernel would derive a tensor in place of a zero one, which here locks the rotation. It
/// leaves a body of unknown mass alone, so such a solid takes its mass afterwards.
BodyHandle addToKernel(PhysicsState& world, RigidDef definition,
                       std::span<const Collider> colliders) {
  const auto [mass, center, tensor] = definition.massProperties;
  const Ball form = ballOf(definition.type, center, colliders, {});
  if (tensor != Mat3{} || form.traits.form != BallTraits::Form::Solid)
    return world.kernel.addRigidBody(definition, {colliders.begin(), colliders.end()});
  definition.massProperties.mass = 0;
  world.bodies.reserve(1);
  for (const double either : {0.0, mass}) world.bodies.admit<attribute::Mass>(either);
  const BodyHandle handle =
      world.kernel.addRigidBody(definition, {colliders.begin(), colliders.end()});
  world.bodies.store<attribute::Mass>(world.bodies.rowOf(handle), mass);
  return handle;
}

template <class Item>
void makeRoom(std::vector<Item>& items, std::size_t needed) {
  items.reserve(grownCapacity(items.capacity(), needed));
}

}  // namespace

BusyScope::BusyScope(PhysicsState& world, Reason reason)
    : world_(world.shared_from_this()), wasSolving_(world.solving) {
  ++world.busy;
  world.solving |= reason == Solving;
}

BusyScope::~BusyScope() {
  PhysicsState& world = *world_;
  world.solving = true;
  while (world.busy == 1 && world.departed != 0) {
    for (auto next = world.inOrder.begin(); next != world.inOrder.end();) {
      Registration& registration = *next++;
      if (registration.body != nullptr) continue;
      --world.departed;
      erase(registration);
    }
  }
  --world.busy;
  world.solving = wasSolving_;
}

void refuseForSolver(const PhysicsState& world, const char* feature) {
  throw Error(ErrorCode::InvalidState, "the solver \"" + std::string(world.solver->name()) +
                                           "\" does not support " + feature);
}

void requireNotSolving(const PhysicsState& world) {
  if (!world.solving) return;
  throw Error(ErrorCode::InvalidState,
              "a world and its bodies cannot change while it is stepping or being sampled");
}

void requireNotSolving(const BodyState& body) {
  for (const Registration* registration : body.registrations)
    requireNotSolving(*registration->world);
}

void requireIdle(const PhysicsState& world) {
  requireNotSolving(world);
  if (world.busy == 0) return;
  throw Error(ErrorCode::InvalidState,
              "a world cannot add, remove, step or restore while its bodies are being visited");
}

void registerBody(PhysicsState& world, BodyState& body) {
  std::list<Registration> joining{{&world, &body, {}, 0, body.space == SpaceMode::LocalPlane}};
  Registration& registration = joining.front();
  const CollidersForKernel chosen(world, body.node->colliders);
  const std::span<const Collider> colliders = chosen.all();
  const RigidDef definition = definitionOf(registration, colliders);
  body.registrations.reserve(body.registrations.size() + 1);
  makeRoom(world.attended, world.inOrder.size() + 1);
  makeRoom(world.bySlot, world.bodies.slotCount() + 1);
  world.events.makeRoom(world.inOrder.size() + 1);
  // Reserve for the queued load, which moves into an arena whenever the body is in just one world.
  if (!body.registrations.empty() || !queuedLoadOf(body).isZero()) world.bodies.admitLoads();
  for (const Registration* other : body.registrations) other->world->bodies.admitLoads();
  std::optional<Arrival> arrival = world.rosters.admit(body);

  registration.handle = addToKernel(world, definition, colliders);
  registration.id = world.kernel.bodyId(registration.handle);
  try {
    const BusyScope solving(world, BusyScope::Solving);
    world.solver->addBody(world.kernel, solverBodyOf(registration));
  } catch (...) {
    world.bodies.undoAdd(registration.handle);
    throw;
  }

  // Nothing below can fail.
  world.rosters.noteArrival(std::move(arrival));
  registration.collidersChanged = false;
  reclaimLoad(body);
  if (body.registrations.empty()) {
    world.bodies.editRigid().setReportedAsleep(world.bodies.rigidRowOf(registration.row()),
                                               body.sleeping);
    if (body.node->authority == TransformAuthority::Physics) body.node->pose = poseIn(registration);
  }
  world.bySlot.resize(std::max<std::size_t>(world.bySlot.size(), registration.handle.index + 1));
  world.bySlot[registration.handle.index] = &registration;
  registration.place = joining.begin();
  world.inOrder.splice(world.inOrder.end(), joining);
  body.registrations.push_back(&registration);
  body.hasStartingSpin = false;
  body.early.reset();
  world.events.noteListener(registration);
  noteSolverMass(body, definition.massProperties.mass);
  settleLoad(body);
}

void keepSolvedState(const Registration& registration) noexcept {
  BodyState& body = *registration.body;
  freezePose(*body.node);
  body.linearVelocity = linearVelocityIn(registration);
  body.angularVelocity = angularVelocityIn(registration);
  body.sleeping = registration.mode().reportedAsleep;
}

void unregisterBody(Registration& registration) noexcept {
  PhysicsState& world = *registration.world;
  BodyState& body = *registration.body;
  keepSolvedState(registration);
  reclaimLoad(body);

  world.rosters.noteDeparture();
  world.events.noteLeaving(registration);
  std::erase(body.registrations, &registration);
  registration.body = nullptr;
  settleLoad(body);
  world.renewStamp();
  if (world.busy != 0) {
    ++world.departed;
    if (!world.solving) hideFromQueries(registration);
  } else {
    const BusyScope holding(world, BusyScope::Solving);
    erase(registration);
  }
}

Registration* registrationOf(const NodeState& node, const PhysicsState& world) {
  if (node.body == nullptr) return nullptr;
  for (Registration* registration : node.body->registrations) {
    if (registration->world == &world) return registration;
  }
  return nullptr;
}

Registration& requireHere(const NodeState& node, const PhysicsState& world) {
  Registration* registration = registrationOf(node, world);
  if (registration == nullptr)
    throw Error(ErrorCode::InvalidState, "the node is not in this world");
  return *registration;
}

void bringToFront(Registration& registration) noexcept {
  std::vector<Registration*>& all = registration.body->registrations;
  if (all.front() == &registration) return;
  freezePose(*registration.body->node);
  const auto found = std::find(all.begin(), all.end(), &registration);
  std::rotate(all.begin(), found, found + 1);
}

void PhysicsState::sortAttended() {
  const auto byId = [](const Registration* a, const Registration* b) { return a->id < b->id; };
  if (std::is_sorted(attended.begin(), attended.end(), byId)) return;
  std::sort(attended.begin(), attended.end(), byId);
  for (std::size_t at = 0; at < attended.size(); ++at) attended[at]->attendedAt = at;
}

void attend(Registration& registration) noexcept {
  if (registration.attendedAt != Registration::kUnattended) return;
  registration.attendedAt = registration.world->attended.size();
  registration.world->attended.push_back(&registration);
}

void attend(BodyState& body) noexcept {
  for (Registration* registration : body.registrations) attend(*registration);
}

void unattend(Registration& registration) noexcept {
  const std::size_t at = registration.attendedAt;
  if (at == Registration::kUnattended) return;
  std::vector<Registration*>& attended = registration.world->attended;
  attended[at] = attended.back();
  attended[at]->attendedAt = at;
  attended.pop_back();
  registration.attendedAt = Registration::kUnattended;
}

void noteSolverIsBehind(Registration& registration) noexcept {
  registration.solverIsBehind = true;
  attend(registration);
}

void notePropertyChange(BodyState& body) noexcept {
  for (Registration* registration : body.registrations) registration->world->renewStamp();
  attend(body);
}

SolverBody solverBodyOf(const Registration& registration) {
  const BodyState& body = *registration.body;
  return {registration.handle,
          registration.world->dimension,
          body.node->colliders,
          body.properties.ccdMode,
          body.properties.activePredictionDistance(),
          registration.collidersChanged};
}

void noteSolverMass(BodyState& body, double mass) noexcept {
  body.properties.derivedMass = mass > 0 ? std::optional(mass) : std::nullopt;
  notePropertyChange(body);
}

void setSolverMass(Registration& registration, const MassProperties& mass) {
  registration.world->kernel.setMassProperties(registration.handle, mass);
  noteSolverIsBehind(registration);
  noteSolverMass(*registration.body, mass.mass);
}

Pose poseIn(const Registration& registration) {
  return registration.frame().fromWorld(poseAt(registration.world->bodies, registration.row()));
}

Vec3 linearVelocityIn(const Registration& registration) {
  return registration.frame().vectorFromWorld(
      registration.world->kernel.velocity(registration.handle));
}

Vec3 angularVelocityIn(const Registration& registration) {
  return registration.frame().vectorFromWorld(
      registration.world->kernel.angularVelocity(registration.handle));
}

Pose poseFor(const Registration& registration, const Pose& pose) {
  const Pose inWorld = checkedPose(registration.frame().toWorld(checkedPose(pose)));
  if (isFlat(registration)) {
    requireInPlane("position", inWorld.position);
    requireAboutZ("rotation", inWorld.rotation);
  }
  return inWorld;
}

Vec3 linearVelocityFor(const Registration& registration, Vec3 velocity) {
  const Vec3 inWorld = registration.frame().vectorToWorld(velocity);
  requireFinite("linearVelocity", inWorld);
  if (isFlat(registration)) requireInPlane("linearVelocity", inWorld);
  return inWorld;
}

Vec3 angularVelocityFor(const Registration& registration, Vec3 velocity) {
  const Vec3 inWorld = registration.frame().vectorToWorld(velocity);
  requireFinite("angularVelocity", inWorld);
  if (isFlat(registration)) requireAboutZ("angularVelocity", inWorld);
  return inWorld;
}

Pose poseOf(const NodeState& node) {
  if (node.authority != TransformAuthority::Physics || node.body == nullptr ||
      node.body->registrations.empty()) {
    return node.pose;
  }
  // As in four.js, the node of a KinematicVelocity body does not follow the solver's pose.
  const Registration& current = *node.body->registrations.front();
  return current.mode().type == BodyType::KinematicVelocity ? node.pose : poseIn(current);
}

}  // namespace fieldstep::detail
