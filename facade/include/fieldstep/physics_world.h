#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "fieldstep/body_queries.h"
#include "fieldstep/field_list.h"
#include "fieldstep/gravity_field.h"
#include "fieldstep/joint.h"
#include "fieldstep/node.h"
#include "fieldstep/soft_body.h"
#include "fieldstep/world_settings.h"

namespace fieldstep {

class Executor;
class Snapshot;
class Solver;

namespace detail {
struct PhysicsState;
}

/// The frame of SpaceMode::LocalPlane bodies: their Z is the normal.
struct LocalPlane {
  Vec3 origin{};
  Vec3 normal{0, 0, 1};
  /// Its part along the normal is dropped. By default +X, or +Y if +X is along the normal.
  std::optional<Vec3> xAxis{};
};

struct PhysicsWorldOptions {
  Dimension dimension{};      ///< Required.
  Vec3 gravity{0, -9.81, 0};  ///< m/s^2
  SleepSettings sleep{};
  LocalPlane localPlane{};
  int substeps = WorldSettings{}.substeps;
  Integrator integrator = WorldSettings{}.integrator;
  bool stableDrag = false;  ///< For PhysicsWorld::fields.
  ContactSettings contacts{};
  int maxSubsteps = WorldSettings{}.maxSubsteps;
};

struct ControlModeOptions {
  bool wake = true;
  /// Starts a dynamic or kinematic-velocity body with the motion of the target's last step.
  std::optional<PoseTarget> inheritVelocityFrom{};
  /// How long that step was: > 0, and by default the world's last dt.
  std::optional<double> fixedDeltaSeconds{};
};

/// Nodes' rigid bodies, stepped by a solver. A 2d world refuses whatever would leave its plane.
///
/// It can be moved, and systems that track it follow. Once it is destroyed or disposed, its bodies
/// and nodes keep their last state. A refused call throws Error and changes nothing.
class PhysicsWorld {
 public:
  /// Uses the kernel as the solver.
  explicit PhysicsWorld(const PhysicsWorldOptions& options);
  PhysicsWorld(const PhysicsWorldOptions& options, std::unique_ptr<Solver> solver);
  PhysicsWorld(PhysicsWorld&& other) noexcept;
  PhysicsWorld& operator=(PhysicsWorld&& other) noexcept;
  ~PhysicsWorld();

  /// Removes every body, last first. From then on, calls that change the world throw InvalidState.
  void dispose();
  bool disposed() const;

  Dimension dimension() const;
  /// With unit axes, and xAxis filled in.
  LocalPlane localPlane() const;
  SleepSettings sleepSettings() const;
  ContactSettings contactSettings() const;
  Vec3 gravity() const;

  /// Splits large steps across threads. At first it is defaultExecutor().
  void setExecutor(std::shared_ptr<Executor> executor);

  /// Fields of this world alone, which the kernel samples in every substep, and snapshots hold.
  /// A 2d world has none, and throws InvalidState: use a ForceFieldSystem.
  FieldList& fields();

  // Bodies. A change that would let a dynamic body collide as a plane, a mesh or a terrain throws
  // UnsupportedContact.

  RigidBody& addBody(Node& node);
  /// Returns whether the node was in this world.
  bool removeBody(Node& node);
  bool has(const Node& node) const;
  std::size_t size() const;
  /// Ids count from 0 in registration order, and only a rollback issues one again.
  std::uint64_t bodyId(const Node& node) const;

  /// Changes a body's type in place, for the solver and the RigidBody alike.
  void setBodyControlMode(Node& node, BodyType type, const ControlModeOptions& options = {});

  /// Sets the velocity of a dynamic or kinematic-velocity body, in this world alone. If the node is
  /// not under Physics authority, these calls warn and do nothing.
  void setLinearVelocity(Node& node, Vec3 velocity);
  void setAngularVelocity(Node& node, Spin velocity);

  /// Calls `visit(RigidBody&, Node&, Vec3 worldCenterOfMass)` for each awake dynamic body, in
  /// registration order. Meanwhile the world refuses to add, remove, step or restore.
  template <class Visit>
  void forEachActiveBody(Visit&& visit) {
    visitDynamicBodies(false, std::ref(visit));
  }
  /// Like forEachActiveBody, for each sleeping dynamic body.
  template <class Visit>
  void forEachSleepingDynamicBody(Visit&& visit) {
    visitDynamicBodies(true, std::ref(visit));
  }

  // Queries, in world space, of where the solver has the bodies now. In a 2d world they must lie in
  // the plane. They throw InvalidState if the solver does not support them.

  std::optional<BodyHit> castRay(const Ray& ray, const BodyFilter& filter = {}) const;
  /// Moves a sphere's centre along the ray. The radius is >= 0.
  std::optional<BodyHit> castSphere(const Ray& ray, double radius,
                                    const BodyFilter& filter = {}) const;
  /// The bodies with a collider that touches the sphere, in registration order.
  std::vector<RigidBody*> bodiesWithin(Vec3 center, double radius,
                                       const BodyFilter& filter = {}) const;

  // Joints, in world space, as on a World. They go when either body leaves. In a 2d world anchors
  // lie in the plane, and the axis is along Z.

  /// The joint's own `a` and `b` must be null. Throws InvalidState if the solver holds no joints.
  JointHandle addJoint(const Node& a, const Node& b, const Joint& joint);
  /// Holds the node's body to the world.
  JointHandle addJoint(const Node& a, const Joint& joint);
  void removeJoint(JointHandle joint);
  bool hasJoint(JointHandle joint) const;
  /// In registration order.
  std::vector<JointHandle> joints() const;
  /// As it was given.
  Joint joint(JointHandle joint) const;
  /// Its a and b. The second is null for the world.
  std::pair<RigidBody*, RigidBody*> jointBodies(JointHandle joint) const;
  /// Only its limits, its motor and collideConnected may change.
  void setJoint(JointHandle joint, const Joint& definition);
  JointState jointState(JointHandle joint) const;

  // Soft bodies, in world space, as on a World. They have no node, but each particle takes an id.

  /// Throws InvalidState in a 2d world, or if the solver is not the kernel.
  SoftBodyHandle addSoftBody(const SoftShape& shape, const SoftBodyDef& body = {});
  void removeSoftBody(SoftBodyHandle body);
  bool hasSoftBody(SoftBodyHandle body) const;
  /// Replaces `vertices` with those of SoftShape::surfaceTriangles, where they are now: a
  /// FilledMesh's own, and otherwise the particles.
  void softSurface(SoftBodyHandle body, std::vector<Vec3>& vertices) const;

  // Gravity, in world space, as on a World. In a 2d world a field must lie in the plane.

  void setGravity(Vec3 gravity);
  /// A field that stands still. Its `owner` must be null.
  GravityHandle addGravityField(const GravityField& field);
  /// A field that the node's body carries, and does not feel, while the node is in this world. A
  /// Surface field uses the node's current colliders. setGravityField keeps owner and colliders.
  GravityHandle addGravityField(const Node& owner, const GravityField& field);
  void removeGravityField(GravityHandle field);
  bool hasGravityField(GravityHandle field) const;
  /// In registration order.
  std::vector<GravityHandle> gravityFields() const;
  GravityField gravityField(GravityHandle field) const;
  /// These setters keep the field's place in the registration order.
  void setGravityField(GravityHandle field, const GravityField& definition);
  void setGravityFieldEnabled(GravityHandle field, bool enabled);
  void setGravityFieldPose(GravityHandle field, const Pose& pose);

  /// The gravity in m/s^2, bit for bit, that a substep applies at `point` to a body in `groups`,
  /// with the fields' owners at their current poses.
  Vec3 gravityAt(Vec3 point, std::uint32_t groups = kAllGroups) const;
  /// Gravity at many points. `gravities` must be as long as `points`, and not overlap it.
  void gravityAt(Vec3View points, MutableVec3View gravities,
                 std::uint32_t groups = kAllGroups) const;
  /// Of length 1, against gravity. Where there is none: against the world's vector, or else +Y.
  Vec3 upAt(Vec3 point, std::uint32_t groups = kAllGroups) const;
  /// The fields that contribute at `point`, in registration order.
  std::vector<GravityTerm> gravityFieldsAt(Vec3 point, std::uint32_t groups = kAllGroups) const;
  /// At the body's centre of mass, with its groups, without its own fields, times its gravityScale.
  Vec3 effectiveGravity(const Node& node) const;
  /// The velocity of a circular orbit through `point` about `center`, right-handed around `axis`.
  /// Zero unless gravity pulls toward the centre. The default axis is +Y, or +Z in a 2d world.
  Vec3 orbitVelocity(Vec3 point, Vec3 center) const;
  Vec3 orbitVelocity(Vec3 point, Vec3 center, Vec3 axis) const;

  // Stepping

  /// Calls `hook` at the start of each step, before commands are taken. It may change the world,
  /// but not step it. Hooks run in the order of registration.
  Unsubscribe onBeforeStep(std::function<void(PhysicsWorld&)> hook);

  /// Takes each body's property changes and commands, solves `dt` seconds, and queues events.
  ///
  /// If a body has a command that is not finite, or leaves a 2d world's plane, its commands are
  /// dropped and the call throws before anything moves. Other bodies keep theirs, as they do if a
  /// custom field throws. Overflow is as for World::advance.
  void step(double dt);
  /// Delivers the queued events in order, also to bodies that were removed since. If a listener
  /// throws, the later events stay queued.
  ///
  /// A step's collision events come first, ordered as by World::contactEvents, each for the body
  /// with the lower id and then for the other. Its sleep and wake events follow, by id.
  void dispatchEvents();

  std::uint64_t stepCount() const;
  /// Seconds, at the start of the next step.
  double time() const;

  /// 32-bit FNV-1a of every pose and velocity, rounded to 1e-6. Throws OutOfRange for a value that
  /// is not finite, or beyond 2^53 - 1 millionths.
  std::uint32_t checksum() const;
  /// As World::stateHash, with the queued commands and property changes.
  std::uint64_t stateHash() const;

  /// Copies the solved state, commands, bodies' properties, contacts, settings and time. It leaves
  /// out nodes, listeners, queued events, systems and the code of custom fields.
  void saveSnapshot(Snapshot& snapshot) const;
  /// If this world saved the snapshot, and its solver is the kernel: bodies that were added since
  /// leave as they came, and those that were removed return, which they and their nodes must have
  /// lived to do. A snapshot from bytes or from another world needs the same dimension, local plane
  /// and body ids. A node gets back its saved colliders. If none of those could collide, it keeps
  /// its current ones of collisionMask 0.
  void restoreSnapshot(const Snapshot& snapshot);

 private:
  friend class detail::FacadeAccess;

  const detail::PhysicsState& read() const;
  detail::PhysicsState& edit();
  void visitDynamicBodies(bool sleeping, const std::function<void(RigidBody&, Node&, Vec3)>& visit);

  std::shared_ptr<detail::PhysicsState> state_;
};

}  // namespace fieldstep
