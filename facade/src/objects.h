#pragma once

// The state behind a RigidBody and a Node. Both ends of a link point to each other, and whichever
// is destroyed first clears the link.

#include <memory>
#include <string>
#include <vector>

#include "facade/src/body_properties.h"
#include "fieldstep/node.h"
#include "kernel/src/state/listeners.h"
#include "layouts/src/support/serial.h"

namespace fieldstep::detail {

struct BodyState;
struct Registration;

struct Commands {
  // While the body is in exactly one world, finite force and torque live in that world's arena.
  Vec3 force;
  Vec3 torque;

  Vec3 impulse;
  Vec3 angularImpulse;
  std::vector<PointLoad> pointForces;
  std::vector<PointLoad> pointImpulses;
  std::optional<SleepCommand> sleep;

  bool empty() const;
  /// Keeps the vectors' capacity.
  void clear();
};

/// Kept once a body takes a command while it is in no world, so that a rollback can take that back.
struct EarlyCommands {
  Commands before;         ///< What it had left its last world with.
  std::uint64_t lastAt{};  ///< A serial, of the latest such command.
};

/// An event on its way to a body's listeners.
struct Delivery {
  BodyEventType type;
  std::weak_ptr<BodyState> other{};  ///< Fills in `collision.other` afresh for each listener.
  Collision collision{};
};

enum class BodyWarning {
  Type,
  Mass,
  ClearedMass,
  DistributionWithoutMass,
  LinearDamping,
  AngularDamping,
  GravityScale,
  Ccd,
  ZeroWeights,
  NodeStaysPut,
  StaticVelocity,
  VelocityWithoutAuthority,
};

struct BodyState : std::enable_shared_from_this<BodyState> {
  /// Reads go to the first registration, which is that of the last world to step.
  std::vector<Registration*> registrations;
  RigidBody* owner = nullptr;  ///< Null once it is destroyed.
  NodeState* node = nullptr;
  bool disposed = false;

  Commands commands;
  std::shared_ptr<EarlyCommands> early;
  BodyProperties properties;
  SpaceMode space = SpaceMode::World;
  BlendWeights weights;
  std::optional<Vec3> initialPosition;
  std::optional<Quat> initialRotation;

  // The velocities and sleep state while the body is in no world.
  Vec3 linearVelocity;
  Vec3 angularVelocity;
  bool hasStartingSpin = true;  ///< `angularVelocity` is still the descriptor's.
  bool sleeping = false;

  Listeners<const BodyEvent&> listeners;
  std::vector<Delivery> waiting;    ///< Events held until the current delivery of their type ends.
  std::uint32_t typesUnderWay = 0;  ///< A bit for each type that is being delivered.
  mutable std::uint32_t warningsGiven = 0;
};

struct NodeState {
  Node* owner = nullptr;
  const std::uint64_t serial = newSerial();
  BodyState* body = nullptr;
  std::unique_ptr<RigidBody> keptBody;

  TransformAuthority authority = TransformAuthority::Physics;
  Pose pose;  ///< Out of date while the node shows the solver's pose.
  Vec3 scale{1, 1, 1};
  std::optional<PoseTarget> target;
  std::vector<Collider> colliders;

  std::vector<std::uint64_t> warnedBySystems;  ///< Systems that warned of its unknown mass.
};

/// Warns with the body's name and `problem`, once per body and kind. If out of memory, the warning
/// is skipped until its next occasion.
void warnOnce(const BodyState& body, BodyWarning warning,
              std::initializer_list<std::string_view> problem);
inline void warnOnce(const BodyState& body, BodyWarning warning, std::string_view problem) {
  warnOnce(body, warning, std::initializer_list<std::string_view>{problem});
}

/// Throws InvalidState.
void requireNotDisposed(const BodyState& body);

/// The caller keeps the state alive until this returns.
void deliver(BodyState& body, Delivery delivery);

/// Takes the body out of its worlds, and off its node.
void detach(BodyState& body) noexcept;

RigidBodyDescriptor descriptorOf(const BodyState& body);
BlendWeights normalizedWeightsOf(const BodyState& body);

/// Returns the target with its rotations normalised. Throws ParameterError.
PoseTarget checkedTarget(const PoseTarget& target);

}  // namespace fieldstep::detail
