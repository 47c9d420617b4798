#pragma once

#include <cstdint>
#include <string_view>

#include "fieldstep/collider.h"
#include "fieldstep/rigid_body_commands.h"
#include "fieldstep/rigid_body_descriptor.h"
#include "fieldstep/rigid_body_events.h"

namespace fieldstep {

class Node;

namespace detail {
class FacadeAccess;
}

// The bits of RigidBody::pendingSolverWrites.
inline constexpr std::uint32_t kMassPropertiesDirty = 1;
inline constexpr std::uint32_t kDampingDirty = 2;
inline constexpr std::uint32_t kGravityScaleDirty = 4;
inline constexpr std::uint32_t kCcdDirty = 8;

/// How much of a blended node's pose comes from the solver, and how much from its PoseTarget.
struct BlendWeights {
  double physics = 1;
  double animation = 0;

  friend constexpr bool operator==(const BlendWeights&, const BlendWeights&) = default;
};

/// A simulated body. Attach it to a Node, and add the node to a PhysicsWorld.
///
/// If the body is moved, its node and worlds follow. Destroying it removes it from them. Each
/// warning is given once per body.
class RigidBody {
 public:
  static constexpr std::string_view kTypeName = "rigid-body";

  explicit RigidBody(const RigidBodyDescriptor& descriptor);
  RigidBody(RigidBody&& other) noexcept;
  RigidBody& operator=(RigidBody&& other) noexcept;
  ~RigidBody();

  /// What was authored, with the present velocities. Derived mass properties are left out.
  RigidBodyDescriptor toDescriptor() const;
  /// Throws InvalidArgument unless the body's present values suit a world of that dimension.
  void validateFor(Dimension dimension) const;

  /// Drops every listener and command. From then on commands, validateFor and addBody throw
  /// InvalidState. The body stays in its worlds.
  void dispose();
  bool disposed() const;

  /// The node that it is attached to, or null.
  Node* host() const;
  std::size_t registeredWorldCount() const;
  /// How many of those worlds have a solver that takes property changes.
  std::size_t liveSolverWorldCount() const;
  /// The k...Dirty bits of the changes that the next step will hand to its solver.
  std::uint32_t pendingSolverWrites() const;

  BodyType type() const;
  /// Changes this object alone, and warns if it is in a world: see
  /// PhysicsWorld::setBodyControlMode.
  void setType(BodyType type);

  SpaceMode space() const;
  /// Takes effect the next time that the body is added to a world.
  void setSpace(SpaceMode space);

  /// A world's field acts on the body if the field's mask shares a bit. Changes apply at once.
  std::uint32_t groups() const;
  void setGroups(std::uint32_t groups);

  // Solved state, in the body's space. With two worlds it is that of the last one to step.

  /// The solver's pose, whatever the node shows. Absent while the body is in no world.
  std::optional<Pose> pose() const;
  std::optional<Vec3> initialPosition() const;
  std::optional<Quat> initialRotation() const;

  /// A written velocity is visible at once, in every world, and wakes the body.
  Vec3 linearVelocity() const;
  void setLinearVelocity(Vec3 velocity);
  Vec3 angularVelocity() const;
  void setAngularVelocity(Spin velocity);

  /// Whether the last step reported the body asleep.
  bool sleeping() const;

  // Mass. A change reaches the solver at the next step.

  /// The authored mass, or else the derived one.
  std::optional<double> mass() const;
  /// Clearing the mass leaves a solver with the one that it has, and warns of that.
  void setMass(std::optional<double> mass);
  bool massAuthored() const;
  /// The solver's mass, if that is positive.
  std::optional<double> derivedMass() const;
  /// 0 unless the body is dynamic; NaN if it is, and its mass is unknown.
  double inverseMass() const;

  Vec3 centerOfMass() const;
  void setCenterOfMass(Vec3 center);
  /// Whether the centre is off the origin, was in the descriptor, or was marked.
  bool centerOfMassAuthored() const;
  /// Marks the centre as authored for good, even if it is at the origin.
  void markCenterOfMassAuthored();

  std::optional<Mat3> inertiaTensor() const;
  void setInertiaTensor(const std::optional<Mat3>& tensor);

  /// Queues the mass, centre and tensor for the solver. Without an authored mass it only warns.
  void markMassPropertiesChanged();

  // Damping and gravity scale are not checked until a world takes them, in addBody or step.

  double linearDamping() const;
  void setLinearDamping(double damping);
  double angularDamping() const;
  void setAngularDamping(double damping);
  double gravityScale() const;
  void setGravityScale(double scale);

  CcdMode ccdMode() const;
  void setCcdMode(CcdMode mode);
  bool continuousCollisionDetection() const;
  /// True keeps any mode that is set, and otherwise selects kDefaultEnabledCcdMode.
  void setContinuousCollisionDetection(bool enabled);
  std::optional<double> ccdPredictionDistance() const;

  // Blending. Each weight is finite and >= 0; only their ratio counts.

  double physicsWeight() const;
  void setPhysicsWeight(double weight);
  double animationWeight() const;
  void setAnimationWeight(double weight);
  /// Fractions that sum to 1. If both weights are 0: all physics, with a warning.
  BlendWeights normalizedWeights() const;

  // Commands, in world space, for the next step. A force or torque acts throughout the step, and an
  // impulse once, at its start. None wakes the body. A scalar torque or angular impulse is about
  // +Z, and must be finite; a non-finite vector makes the step throw.

  void applyForce(Vec3 force);
  void applyForceAtPoint(Vec3 force, Vec3 worldPoint);
  void applyTorque(Vec3 torque);
  void applyTorque(double aboutZ);
  void applyImpulse(Vec3 impulse);
  void applyImpulseAtPoint(Vec3 impulse, Vec3 worldPoint);
  void applyAngularImpulse(Vec3 impulse);
  void applyAngularImpulse(double aboutZ);
  void wake();
  void sleep();
  RigidBodyCommands commands() const;

  // Events. Listeners run in the order of registration. One added during a delivery misses it, and
  // one removed is skipped at once. A listener's exception ends the delivery, and propagates.
  // A step queues collision events only for a body that has a collision listener by then.

  Unsubscribe on(BodyEventType type, const BodyListener& listener);
  /// The listener is removed just before it runs.
  Unsubscribe once(BodyEventType type, const BodyListener& listener);
  /// Removes the listener's earliest registration for that type, if there is one.
  void off(BodyEventType type, const BodyListener& listener);
  void removeAllListeners();
  void removeAllListeners(BodyEventType type);
  std::size_t listenerCount(BodyEventType type) const;
  std::size_t listenerCountAll() const;
  /// Calls the listeners for `type`, after any delivery of that type in progress. Other types nest.
  void emit(BodyEventType type);

 private:
  friend class detail::FacadeAccess;

  const detail::BodyState& read() const;
  detail::BodyState& edit();

  std::shared_ptr<detail::BodyState> state_;
};

}  // namespace fieldstep
