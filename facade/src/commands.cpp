#include "facade/src/commands.h"

#include "facade/src/physics_state.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {
namespace detail {
namespace {

/// Null unless the body is in just one world.
const Registration* soleRegistration(const BodyState& body) {
  return body.registrations.size() == 1 ? body.registrations.front() : nullptr;
}

Load sumOf(const Load& a, const Load& b) { return {a.force + b.force, a.torque + b.torque}; }

void storeInBody(BodyState& body, const Load& load) {
  if (const Registration* sole = soleRegistration(body)) storeInArena(*sole, {});
  body.commands.force = load.force;
  body.commands.torque = load.torque;
  attend(body);
}

/// Runs `queue` on a body that takes commands.
template <class Queue>
void command(BodyState& body, Queue queue) {
  requireNotDisposed(body);
  const bool isEarly = body.registrations.empty();
  if (isEarly && !body.early)
    body.early = std::make_shared<EarlyCommands>(EarlyCommands{body.commands});
  inStandardFloatMode([&] { queue(body); });
  if (isEarly) body.early->lastAt = newSerial();
}

/// Queues a command that is stored on the body, and not in an arena.
template <class Queue>
void hold(BodyState& body, Queue queue) {
  command(body, [&](BodyState&) { queue(body.commands); });
  attend(body);
}

}  // namespace

bool Commands::empty() const {
  return Load{force, torque}.isZero() && Load{impulse, angularImpulse}.isZero() &&
         pointForces.empty() && pointImpulses.empty() && !sleep;
}

void Commands::clear() {
  force = torque = impulse = angularImpulse = {};
  pointForces.clear();
  pointImpulses.clear();
  sleep.reset();
}

void storeInArena(const Registration& registration, const Load& load) {
  BodyArena& bodies = registration.world->bodies;
  const std::size_t row = registration.row();
  RigidArena& rigid = bodies.editRigid();
  if (load.torque != Vec3{}) rigid.editQueuedTorques();  // Allocate before storing the force.
  bodies.setQueuedForce(row, load.force);
  rigid.setQueuedTorque(bodies.rigidRowOf(row), load.torque);
}

Load arenaLoadOf(const Registration& registration) {
  const BodyArena& bodies = registration.world->bodies;
  const std::size_t row = registration.row();
  return {bodies.queuedForces()[row], bodies.rigid().queuedTorques[bodies.rigidRowOf(row)]};
}

Load queuedLoadOf(const BodyState& body) {
  const Load own{body.commands.force, body.commands.torque};
  const Registration* sole = soleRegistration(body);
  return sole == nullptr || !own.isZero() ? own : arenaLoadOf(*sole);
}

void queueLoad(BodyState& body, const Load& load) {
  const Load total = sumOf(queuedLoadOf(body), load);
  const Registration* sole = soleRegistration(body);
  if (sole == nullptr || !isFinite(total.force) || !isFinite(total.torque)) {
    return storeInBody(body, total);
  }
  storeInArena(*sole, total);
  body.commands.force = body.commands.torque = {};
}

void queueSleepCommand(BodyState& body, SleepCommand command) {
  hold(body, [&](Commands& commands) { commands.sleep = command; });
}

void reclaimLoad(BodyState& body) noexcept { storeInBody(body, queuedLoadOf(body)); }

void requeueLoad(BodyState& body, const Load& load) noexcept {
  try {
    queueLoad(body, load);
  } catch (const std::bad_alloc&) {
    storeInBody(body, sumOf(queuedLoadOf(body), load));  // The next step applies it anyway.
  }
}

void settleLoad(BodyState& body) noexcept {
  const Registration* sole = soleRegistration(body);
  if (sole != nullptr && !sole->world->solving) requeueLoad(body, {});
}

void dropCommands(BodyState& body) noexcept {
  storeInBody(body, {});
  body.commands.clear();
}

}  // namespace detail

using namespace detail;

void RigidBody::applyForce(Vec3 force) {
  command(edit(), [&](BodyState& body) { queueLoad(body, {.force = force}); });
}

void RigidBody::applyTorque(Vec3 torque) {
  command(edit(), [&](BodyState& body) { queueLoad(body, {.torque = torque}); });
}

void RigidBody::applyTorque(double aboutZ) {
  requireNotDisposed(read());
  requireFinite("torque", aboutZ);
  applyTorque(Spin(aboutZ));
}

void RigidBody::applyForceAtPoint(Vec3 force, Vec3 worldPoint) {
  hold(edit(), [&](Commands& commands) { commands.pointForces.push_back({force, worldPoint}); });
}

void RigidBody::applyImpulse(Vec3 impulse) {
  hold(edit(), [&](Commands& commands) { commands.impulse += impulse; });
}

void RigidBody::applyAngularImpulse(Vec3 impulse) {
  hold(edit(), [&](Commands& commands) { commands.angularImpulse += impulse; });
}

void RigidBody::applyAngularImpulse(double aboutZ) {
  requireNotDisposed(read());
  requireFinite("angular impulse", aboutZ);
  applyAngularImpulse(Spin(aboutZ));
}

void RigidBody::applyImpulseAtPoint(Vec3 impulse, Vec3 worldPoint) {
  hold(edit(), [&](Commands& commands) {
    commands.pointImpulses.push_back({impulse, worldPoint});
  });
}

void RigidBody::wake() { queueSleepCommand(edit(), SleepCommand::Wake); }
void RigidBody::sleep() { queueSleepCommand(edit(), SleepCommand::Sleep); }

RigidBodyCommands RigidBody::commands() const {
  return RigidBodyCommands(read().shared_from_this());
}

RigidBodyCommands::RigidBodyCommands(std::shared_ptr<const BodyState> body)
    : body_(std::move(body)) {}

Vec3 RigidBodyCommands::force() const {
  return inStandardFloatMode([&] { return queuedLoadOf(*body_).force; });
}

Vec3 RigidBodyCommands::torque() const {
  return inStandardFloatMode([&] { return queuedLoadOf(*body_).torque; });
}

Vec3 RigidBodyCommands::impulse() const { return body_->commands.impulse; }
Vec3 RigidBodyCommands::angularImpulse() const { return body_->commands.angularImpulse; }

std::span<const PointLoad> RigidBodyCommands::pointForces() const {
  return body_->commands.pointForces;
}

std::span<const PointLoad> RigidBodyCommands::pointImpulses() const {
  return body_->commands.pointImpulses;
}

std::optional<SleepCommand> RigidBodyCommands::sleepCommand() const {
  return body_->commands.sleep;
}

}  // namespace fieldstep
