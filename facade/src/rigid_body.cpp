// RigidBody's life and solved state.

#include <algorithm>

#include "facade/src/commands.h"
#include "facade/src/physics_state.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/support/warn.h"

namespace fieldstep {
namespace detail {
namespace {

const Registration* currentOf(const BodyState& body) {
  return body.registrations.empty() ? nullptr : body.registrations.front();
}

Vec3 velocityOf(const BodyState& body, Vec3 (*solved)(const Registration&), Vec3 own) {
  const Registration* current = currentOf(body);
  return current == nullptr ? own : inStandardFloatMode([&] { return solved(*current); });
}

/// Writes the velocity to all of the body's worlds, or to none if one refuses it.
void writeVelocity(BodyState& body, Vec3 velocity, Vec3 (*toWorld)(const Registration&, Vec3),
                   void (World::*set)(BodyHandle, Vec3)) {
  inStandardFloatMode([&] {
    bool ignored = false;
    inAllOrNone(
        body.registrations, [&](const Registration& in) { return toWorld(in, velocity); },
        [&](Registration& in, Vec3 inWorld) {
          if (in.mode().type == BodyType::Static) {
            ignored |= velocity != Vec3{};
            return;
          }
          (in.world->kernel.*set)(in.handle, inWorld);
          noteSolverIsBehind(in);
        });
    if (ignored) warnOnce(body, BodyWarning::StaticVelocity, "is static, and takes no velocity");
  });
}

}  // namespace

void warnOnce(const BodyState& body, BodyWarning warning,
              std::initializer_list<std::string_view> problem) {
  const std::uint32_t bit = 1U << static_cast<int>(warning);
  if ((body.warningsGiven & bit) != 0) return;
  body.warningsGiven |= bit;
  try {
    const Registration* current = currentOf(body);
    std::string message =
        current != nullptr ? "body " + std::to_string(current->id) + ' ' : "a body ";
    for (const std::string_view part : problem) message += part;
    warn(message);
  } catch (const std::bad_alloc&) {
    body.warningsGiven &= ~bit;  // Do not throw: the caller may have made its change.
  }
}

void requireNotDisposed(const BodyState& body) {
  if (body.disposed) throw Error(ErrorCode::InvalidState, "this body is disposed");
}

void detach(BodyState& body) noexcept {
  inStandardFloatMode([&] {
    while (!body.registrations.empty()) unregisterBody(*body.registrations.back());
  });
  if (body.node != nullptr) std::exchange(body.node, nullptr)->body = nullptr;
}

RigidBodyDescriptor descriptorOf(const BodyState& body) {
  const BodyProperties& own = body.properties;
  return {.type = own.type,
          .mass = own.mass,
          .centerOfMass = own.centerAuthored() ? std::optional(own.center) : std::nullopt,
          .inertiaTensor = own.tensor,
          .position = body.initialPosition,
          .rotation = body.initialRotation,
          .linearVelocity = velocityOf(body, linearVelocityIn, body.linearVelocity),
          .angularVelocity = velocityOf(body, angularVelocityIn, body.angularVelocity),
          .linearDamping = own.linearDamping,
          .angularDamping = own.angularDamping,
          .gravityScale = own.gravityScale,
          .ccdMode = own.ccdMode,
          .ccdPredictionDistance = own.activePredictionDistance(),
          .space = body.space,
          .groups = own.groups};
}

}  // namespace detail

using namespace detail;

RigidBody::RigidBody(const RigidBodyDescriptor& descriptor)
    : state_(std::make_shared<BodyState>()) {
  BodyState& body = *state_;
  body.properties = inStandardFloatMode([&] { return propertiesOf(descriptor); });
  body.owner = this;
  body.space = descriptor.space;
  body.initialPosition = descriptor.position;
  body.initialRotation = descriptor.rotation;
  body.linearVelocity = descriptor.linearVelocity;
  body.angularVelocity = descriptor.angularVelocity;
}

RigidBody::RigidBody(RigidBody&& other) noexcept : state_(std::move(other.state_)) {
  if (state_) state_->owner = this;
}

RigidBody& RigidBody::operator=(RigidBody&& other) noexcept {
  RigidBody old(std::move(other));
  state_.swap(old.state_);
  if (state_) state_->owner = this;
  return *this;
}

RigidBody::~RigidBody() {
  if (!state_) return;
  detach(*state_);
  state_->owner = nullptr;
  state_->commands.clear();
  state_->listeners.removeAll();
}

const BodyState& RigidBody::read() const {
  if (!state_) throw Error(ErrorCode::InvalidState, "this body was moved from");
  return *state_;
}

BodyState& RigidBody::edit() {
  requireNotSolving(read());
  return *state_;
}

RigidBodyDescriptor RigidBody::toDescriptor() const {
  return inStandardFloatMode([&] { return descriptorOf(read()); });
}

void RigidBody::validateFor(Dimension dimension) const {
  requireNotDisposed(read());
  inStandardFloatMode([&] { checkForDimension(descriptorOf(read()), dimension); });
}

void RigidBody::dispose() {
  dropCommands(edit());
  state_->disposed = true;
  removeAllListeners();
}

bool RigidBody::disposed() const { return read().disposed; }
Node* RigidBody::host() const { return read().node != nullptr ? read().node->owner : nullptr; }
std::size_t RigidBody::registeredWorldCount() const { return read().registrations.size(); }

std::size_t RigidBody::liveSolverWorldCount() const {
  const std::vector<Registration*>& all = read().registrations;
  return std::count_if(all.begin(), all.end(),
                       [](const Registration* in) { return in->world->takesPropertyChanges; });
}

SpaceMode RigidBody::space() const { return read().space; }

void RigidBody::setSpace(SpaceMode space) {
  checkSpace(space);
  edit().space = space;
}

std::optional<Pose> RigidBody::pose() const {
  const Registration* current = currentOf(read());
  if (current == nullptr) return {};
  return inStandardFloatMode([&] { return poseIn(*current); });
}

std::optional<Vec3> RigidBody::initialPosition() const { return read().initialPosition; }
std::optional<Quat> RigidBody::initialRotation() const { return read().initialRotation; }

Vec3 RigidBody::linearVelocity() const {
  return velocityOf(read(), linearVelocityIn, read().linearVelocity);
}

Vec3 RigidBody::angularVelocity() const {
  return velocityOf(read(), angularVelocityIn, read().angularVelocity);
}

void RigidBody::setLinearVelocity(Vec3 velocity) {
  requireFinite("linearVelocity", velocity);
  if (edit().registrations.empty()) state_->linearVelocity = velocity;
  writeVelocity(*state_, velocity, linearVelocityFor, &World::setVelocity);
}

void RigidBody::setAngularVelocity(Spin velocity) {
  requireFinite<Vec3>("angularVelocity", velocity);
  if (edit().registrations.empty()) state_->angularVelocity = velocity;
  writeVelocity(*state_, velocity, angularVelocityFor, &World::setAngularVelocity);
  state_->hasStartingSpin = false;
}

bool RigidBody::sleeping() const {
  const Registration* current = currentOf(read());
  return current != nullptr ? current->mode().reportedAsleep : read().sleeping;
}

}  // namespace fieldstep
