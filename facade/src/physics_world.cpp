#include "fieldstep/physics_world.h"

#include <utility>

#include "facade/src/contacts.h"
#include "geometry/src/collider_checks.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep {

using namespace detail;

namespace {

/// The default solver. It steps the kernel World directly, so it has no bodies to mirror.
class KernelSolver final : public Solver {
 public:
  std::string_view name() const override { return "fieldstep"; }
  bool supportsSnapshots() const override { return true; }
  bool supportsJoints() const override { return true; }
  void addBody(const World& /*world*/, const SolverBody& /*body*/) override {}
  void removeBody(BodyHandle /*body*/) noexcept override {}
  void updateBody(const World& /*world*/, const SolverBody& /*body*/) override {}
  void step(World& world) override { world.step(); }
  void contactEvents(const World& world, std::vector<ContactEvent>& events) override {
    world.contactEvents(events);
  }
};

std::shared_ptr<PhysicsState> newState(const PhysicsWorldOptions& options,
                                       std::unique_ptr<Solver> solver) {
  checkDimension(options.dimension);
  checkGravity(options.dimension, options.gravity);
  return inStandardFloatMode(
      [&] { return std::make_shared<PhysicsState>(options, std::move(solver)); });
}

bool takesVelocity(BodyType type) {
  return type == BodyType::Dynamic || type == BodyType::KinematicVelocity;
}

void driveVelocity(PhysicsState& world, NodeState& node, Vec3 velocity,
                   Vec3 (*toWorld)(const Registration&, Vec3),
                   void (World::*set)(BodyHandle, Vec3)) {
  Registration& registration = requireHere(node, world);
  if (!takesVelocity(registration.mode().type)) {
    throw Error(ErrorCode::InvalidState,
                "only a Dynamic or KinematicVelocity body takes a velocity");
  }
  const Vec3 inWorld = inStandardFloatMode([&] { return toWorld(registration, velocity); });
  if (node.authority != TransformAuthority::Physics) {
    return warnOnce(*node.body, BodyWarning::VelocityWithoutAuthority,
                    "keeps its velocity, since its node is not under Physics authority");
  }
  (world.kernel.*set)(registration.handle, inWorld);
  noteSolverIsBehind(registration);
}

struct Velocities {
  Vec3 linear;
  Vec3 angular;
};

/// In world space.
std::optional<Velocities> inheritedVelocities(const Registration& registration, BodyType type,
                                              const ControlModeOptions& options) {
  if (options.fixedDeltaSeconds) requirePositive("fixedDeltaSeconds", *options.fixedDeltaSeconds);
  if (!options.inheritVelocityFrom) return {};
  if (!takesVelocity(type)) {
    throw ParameterError("inheritVelocityFrom", "needs a Dynamic or KinematicVelocity body");
  }
  const WorldState& store = registration.world->store;
  if (!options.fixedDeltaSeconds && store.stepCount == 0) {
    throw Error(ErrorCode::InvalidState,
                "inheritVelocityFrom needs fixedDeltaSeconds until the world has taken a step");
  }
  const double rate = 1 / options.fixedDeltaSeconds.value_or(store.settings.dt);
  const PoseTarget target = checkedTarget(*options.inheritVelocityFrom);
  return Velocities{
      linearVelocityFor(registration, (target.position - target.previousPosition) * rate),
      angularVelocityFor(registration,
                         spinBetween(target.previousRotation, target.rotation, rate))};
}

void removeEveryBody(PhysicsState& world) noexcept {
  world.disposed = true;
  world.hooks.removeAll();
  inStandardFloatMode([&] {
    if (world.busy != 0) {
      for (Registration& in : world.inOrder) {
        if (in.body != nullptr) unregisterBody(in);
      }
    }
    while (world.busy == 0 && !world.inOrder.empty()) unregisterBody(world.inOrder.back());
  });
}

}  // namespace

PhysicsState::PhysicsState(const PhysicsWorldOptions& options, std::unique_ptr<Solver> ownSolver)
    : dimension(options.dimension),
      plane(options.localPlane),
      kernel({.substeps = options.substeps,
              .gravity = options.gravity,
              .integrator = options.integrator,
              .stableDrag = options.stableDrag,
              .sleep = options.sleep,
              .contacts = options.contacts,
              .maxSubsteps = options.maxSubsteps}),
      store(WorldAccess::edit(kernel)),
      bodies(store.bodies),
      isNative(!ownSolver),
      solver(isNative ? std::make_unique<KernelSolver>() : std::move(ownSolver)),
      takesPropertyChanges(solver->takesPropertyChanges()),
      lastIssued{newSerial()} {
  store.isBehindFacade = true;
  solver->checkSettings(store.settings);
  renewStamp();
}

PhysicsWorld::PhysicsWorld(const PhysicsWorldOptions& options)
    : state_(newState(options, nullptr)) {
  state_->owner = this;
}

PhysicsWorld::PhysicsWorld(const PhysicsWorldOptions& options, std::unique_ptr<Solver> solver) {
  if (!solver) throw ParameterError("solver", "is a null pointer");
  state_ = newState(options, std::move(solver));
  state_->owner = this;
}

PhysicsWorld::PhysicsWorld(PhysicsWorld&& other) noexcept : state_(std::move(other.state_)) {
  if (state_) state_->owner = this;
}

PhysicsWorld& PhysicsWorld::operator=(PhysicsWorld&& other) noexcept {
  PhysicsWorld old(std::move(other));
  state_.swap(old.state_);
  if (state_) state_->owner = this;
  return *this;
}

PhysicsWorld::~PhysicsWorld() {
  if (!state_) return;
  removeEveryBody(*state_);
  state_->owner = nullptr;
}

const PhysicsState& PhysicsWorld::read() const {
  if (!state_) throw Error(ErrorCode::InvalidState, "this world was moved from");
  return *state_;
}

PhysicsState& PhysicsWorld::edit() {
  if (read().disposed) throw Error(ErrorCode::InvalidState, "this world is disposed");
  requireNotSolving(*state_);
  return *state_;
}

void PhysicsWorld::dispose() {
  requireIdle(read());
  removeEveryBody(*state_);
}

bool PhysicsWorld::disposed() const { return read().disposed; }
Dimension PhysicsWorld::dimension() const { return read().dimension; }
LocalPlane PhysicsWorld::localPlane() const { return read().plane.plane(); }
SleepSettings PhysicsWorld::sleepSettings() const { return read().store.settings.sleep; }
ContactSettings PhysicsWorld::contactSettings() const { return read().store.settings.contacts; }
Vec3 PhysicsWorld::gravity() const { return read().store.settings.gravity; }

void PhysicsWorld::setExecutor(std::shared_ptr<Executor> executor) {
  edit().kernel.setExecutor(std::move(executor));
}

FieldList& PhysicsWorld::fields() {
  if (edit().dimension == Dimension::Two) {
    throw Error(ErrorCode::InvalidState,
                "a 2d world has no fields of its own: track it with a ForceFieldSystem");
  }
  return state_->kernel.fields();
}

RigidBody& PhysicsWorld::addBody(Node& node) {
  PhysicsState& world = edit();
  requireIdle(world);
  if (has(node)) throw Error(ErrorCode::InvalidState, "the node is in this world already");
  BodyState* body = FacadeAccess::edit(node).body;
  if (body == nullptr)
    throw Error(ErrorCode::InvalidSceneGraph, "the node has no RigidBody attached");
  if (body->space != SpaceMode::World && body->space != SpaceMode::LocalPlane) {
    throw Error(ErrorCode::InvalidSceneGraph,
                "a body's space must be World or LocalPlane: the others are for presentation");
  }
  requireNotDisposed(*body);
  inStandardFloatMode([&] { registerBody(world, *body); });
  return *body->owner;
}

bool PhysicsWorld::removeBody(Node& node) {
  requireIdle(read());
  Registration* registration = registrationOf(FacadeAccess::edit(node), *state_);
  if (registration == nullptr) return false;
  inStandardFloatMode([&] { unregisterBody(*registration); });
  return true;
}

bool PhysicsWorld::has(const Node& node) const {
  return registrationOf(FacadeAccess::read(node), read()) != nullptr;
}

std::size_t PhysicsWorld::size() const { return read().inOrder.size() - read().departed; }

std::uint64_t PhysicsWorld::bodyId(const Node& node) const {
  return requireHere(FacadeAccess::read(node), read()).id;
}

void PhysicsWorld::setBodyControlMode(Node& node, BodyType type,
                                      const ControlModeOptions& options) {
  World& kernel = edit().kernel;
  Registration& registration = requireHere(FacadeAccess::edit(node), *state_);
  BodyState& body = *registration.body;
  inStandardFloatMode([&] {
    checkMassFor(type, body.properties.mass);
    if (type == BodyType::Dynamic && registration.mode().type != type &&
        !body.properties.knownMass() && body.node->colliders.empty()) {
      throw Error(ErrorCode::InvalidState, "a body needs a mass or a collider to become Dynamic");
    }
    const std::optional<Velocities> inherited = inheritedVelocities(registration, type, options);
    state_->solver->checkChange(kernel, registration.handle, type, body.node->colliders);

    if (type == BodyType::Dynamic &&
        !body.properties.knownMass()) {  // Perhaps a cleared mass of 0.
      const MassProperties mass = solverMassOf(body.properties, body.node->colliders, dimension());
      admitForm(registration, type, mass, body.node->colliders);
      setSolverMass(registration, mass);
    }
    freezePose(*body.node);
    kernel.setType(registration.handle, type);
    if (options.wake) kernel.wake(registration.handle);
    if (inherited) {
      kernel.setVelocity(registration.handle, inherited->linear);
      kernel.setAngularVelocity(registration.handle, inherited->angular);
    }
    body.properties.type = type;
    notePropertyChange(body);
    noteSolverIsBehind(registration);
  });
}

void PhysicsWorld::setLinearVelocity(Node& node, Vec3 velocity) {
  driveVelocity(edit(), FacadeAccess::edit(node), velocity, linearVelocityFor, &World::setVelocity);
}

void PhysicsWorld::setAngularVelocity(Node& node, Spin velocity) {
  driveVelocity(edit(), FacadeAccess::edit(node), velocity, angularVelocityFor,
                &World::setAngularVelocity);
}

void PhysicsWorld::visitDynamicBodies(bool sleeping,
                                      const std::function<void(RigidBody&, Node&, Vec3)>& visit) {
  PhysicsState& world = FacadeAccess::inside(*this);
  const BusyScope visiting(world, BusyScope::Visiting);
  for (const Registration& in : world.inOrder) {
    if (in.body == nullptr || in.mode().type != BodyType::Dynamic || in.mode().asleep != sleeping)
      continue;
    visit(*in.body->owner, *in.body->node->owner, world.bodies.positions()[in.row()]);
  }
}

Unsubscribe PhysicsWorld::onBeforeStep(std::function<void(PhysicsWorld&)> hook) {
  return edit().hooks.add(state_, "hook",
                          std::make_shared<Listeners<PhysicsWorld&>::Function>(std::move(hook)));
}

void PhysicsWorld::step(double dt) {
  requireIdle(edit());
  inStandardFloatMode([&] { stepWorld(*state_, dt); });
}

void PhysicsWorld::dispatchEvents() {
  requireNotSolving(read());
  const std::shared_ptr<PhysicsState> world = state_;  // A listener may destroy this object.
  world->events.dispatch();
}

std::uint64_t PhysicsWorld::stepCount() const { return read().kernel.stepCount(); }
double PhysicsWorld::time() const { return read().kernel.time(); }

}  // namespace fieldstep
