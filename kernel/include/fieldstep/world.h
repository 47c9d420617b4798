#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fieldstep/body.h"
#include "fieldstep/collider.h"
#include "fieldstep/contact_event.h"
#include "fieldstep/emitter.h"
#include "fieldstep/field_list.h"
#include "fieldstep/gravity_field.h"
#include "fieldstep/joint.h"
#include "fieldstep/memory.h"
#include "fieldstep/pair_force.h"
#include "fieldstep/queries.h"
#include "fieldstep/rigid_def.h"
#include "fieldstep/soft_body.h"
#include "fieldstep/unsubscribe.h"
#include "fieldstep/world_settings.h"

namespace fieldstep {

class Executor;
class HostArray;
class Snapshot;

namespace detail {
struct WorldState;
class WorldAccess;
}  // namespace detail

/// The most steps that a world can take: as many as a double counts exactly.
inline constexpr std::uint64_t kMaxSteps = std::uint64_t{1} << 53;

/// A body whose pose or velocities are no longer finite.
struct StepFailure {
  std::uint64_t step = 0;  ///< Counted from 0, as stepCount() was when that step began.
  BodyHandle body;
  std::uint64_t bodyId = 0;
  FieldHandle field{};          ///< The formula that gave it NaN or infinity, if one did.
  PairForceHandle pairForce{};  ///< Likewise.
};

/// Where another solver left a rigid body: see World::publishStep.
struct SolvedBody {
  BodyHandle body;
  Pose pose{};
  Vec3 velocity{};
  Vec3 angularVelocity{};
  bool sleeping = false;  ///< Counts only for a dynamic body, and zeroes its velocities.
};

/// Particles, rigid bodies and soft bodies under gravity, an ordered list of fields, and their
/// contacts.
///
/// A refused call throws Error and changes nothing. Several threads may read a world at once, but
/// a call that changes it must have it alone.
class World {
 public:
  /// `memory` serves the per-body arenas, and must outlive the world.
  explicit World(const WorldSettings& settings = {},
                 std::pmr::memory_resource& memory = defaultArenaMemory());
  /// Handles follow the move. A moved-from world can only be assigned to or destroyed.
  World(World&& other) noexcept;
  World& operator=(World&& other) noexcept;
  ~World();

  WorldSettings settings() const;
  /// A change of dt keeps the present time, and counts on from there. A change of gravity wakes the
  /// sleepers that it pulls, and a change of the sleep settings wakes them all. A change of the
  /// periodic box wakes them too, and starts the unwrapped positions afresh.
  void setSettings(const WorldSettings& settings);

  /// Splits large steps across threads. At first it is defaultExecutor().
  void setExecutor(std::shared_ptr<Executor> executor);

  FieldList& fields();
  const FieldList& fields() const;

  // Gravity. Each change wakes the sleepers whose gravity it changes.

  /// What bodies take where no field reaches: WorldSettings::gravity.
  void setGravity(Vec3 gravity);
  GravityHandle addGravityField(const GravityField& field);
  void removeGravityField(GravityHandle field);
  bool hasGravityField(GravityHandle field) const;
  /// In registration order.
  std::vector<GravityHandle> gravityFields() const;
  GravityField gravityField(GravityHandle field) const;
  /// These keep its place in the order.
  void setGravityField(GravityHandle field, const GravityField& definition);
  void setGravityFieldEnabled(GravityHandle field, bool enabled);
  void setGravityFieldPose(GravityHandle field, const Pose& pose);

  /// m/s^2: the bits that a substep applies there to a body in `groups`, while the fields' owners
  /// stand where they do now.
  Vec3 gravityAt(Vec3 point, std::uint32_t groups = kAllGroups) const;
  /// For many points. `gravities` is as long, and must not overlap them.
  void gravityAt(Vec3View points, MutableVec3View gravities,
                 std::uint32_t groups = kAllGroups) const;
  /// Of length 1, against gravity. Where there is none: against the world's vector, or else +Y.
  Vec3 upAt(Vec3 point, std::uint32_t groups = kAllGroups) const;
  /// The fields that count there, in registration order.
  std::vector<GravityTerm> gravityFieldsAt(Vec3 point, std::uint32_t groups = kAllGroups) const;
  /// At the body's centre of mass, with its groups, without its own fields, times its gravityScale.
  Vec3 effectiveGravity(BodyHandle body) const;
  /// For a circle through `point` about `center`, right-handed around `axis`. Zero unless gravity
  /// there pulls toward the centre.
  Vec3 orbitVelocity(Vec3 point, Vec3 center, Vec3 axis = {0, 1, 0}) const;

  // Pair forces, which are summed after the fields, in registration order. The bodies that one acts
  // on do not sleep. While there is one, `advance` takes single steps, which sample in each
  // substep.

  PairForceHandle addPairForce(const PairForce& force);
  void removePairForce(PairForceHandle force);
  bool hasPairForce(PairForceHandle force) const;
  std::vector<PairForceHandle> pairForces() const;
  /// It lasts until that force changes, or a snapshot is restored.
  const PairForce& pairForce(PairForceHandle force) const;
  /// It keeps its place in the order. A change of a formula's constants parses nothing anew.
  void setPairForce(PairForceHandle force, const PairForce& definition);

  /// Writes the newtons that they now give each row.
  void netPairForces(MutableVec3View forces) const;
  PairTotals pairTotals() const;
  /// Replaces `neighbours` with those that are nearer than `cutoff`, among the dynamic bodies in
  /// any of `groups`. It looks across the faces of periodic space.
  void neighbours(double cutoff, Neighbours& neighbours, std::uint32_t groups = kAllGroups) const;

  // Stepping

  /// Calls `hook` before each step, on the thread that asked for it. It may change the world, but
  /// not step it. Hooks run in the order of registration; one that is added meanwhile waits for the
  /// next step. While there is one, `advance` takes single steps.
  Unsubscribe onBeforeStep(std::function<void(World&)> hook);

  /// Takes `steps` steps, with the bits of as many calls of step(), and usually much faster.
  ///
  /// If a body turns non-finite, every body still takes every step; the call then throws
  /// NonFiniteState, as do later ones until each such body is mended or removed, or a snapshot
  /// restored. If a custom field or a hook throws, or a step is too long for some body
  /// (StepTooLong), the world is left at a whole step, which stepCount() gives.
  void advance(std::uint64_t steps);
  void step() { advance(1); }
  /// As `advance`, but returns within about a second once a signal handler or another thread sets
  /// `stop`. A long step that is under way is undone, with its hooks' changes to the world. Returns
  /// how many steps it took.
  std::uint64_t advanceUntil(std::uint64_t steps, const std::atomic<bool>& stop);

  /// Counts a step that another solver took: stores its results, drops the queued loads and
  /// targets, and moves the clock on. Bodies that are not listed stay as they are.
  void publishStep(std::span<const SolvedBody> results);

  std::uint64_t stepCount() const;
  /// How many substeps the last step took, or 0 before the first.
  int substepsTaken() const;
  /// Seconds, at the start of the next step.
  double time() const;
  /// Bodies keep their ages.
  void setTime(double time);

  /// The earliest step at which a body turned non-finite, and the first such body. Once that one is
  /// mended or removed: the first that is still non-finite, with the last step taken.
  std::optional<StepFailure> failure() const;

  /// Covers every value that the next step depends on, but not the code of custom fields. Equal on
  /// every platform, ISA and thread count.
  std::uint64_t stateHash() const;

  /// Copies all that the next step depends on, but not hooks or the code of custom fields.
  void saveSnapshot(Snapshot& snapshot) const;
  /// Overwrites the bodies, fields, settings and time, undoing bodies' additions and removals.
  /// Handles from before the save are valid again; drop later ones, which will be issued anew. The
  /// world must still have each of the snapshot's custom fields, under the same handle.
  void restoreSnapshot(const Snapshot& snapshot);

  // Adding and removing bodies

  /// Makes room for `bodyCount` bodies in all.
  void reserve(std::size_t bodyCount);

  /// A particle, which does not rotate.
  BodyHandle addBody(const BodyDef& body = {});
  /// The colliders leave the mass alone. A sphere needs inertia to roll: see massPropertiesOf. Any
  /// other dynamic body that collides, and has no tensor, takes its colliders' at its own mass, and
  /// their centre unless it has one. To lock its rotation, set a zero tensor afterwards.
  BodyHandle addRigidBody(const RigidDef& body = {}, std::vector<Collider> colliders = {});
  /// Adds all or none. `shared` fills in for the empty arrays; its position is not used.
  /// `handles`, if given, gets one for each body.
  void addBodies(const BodyArrays& bodies, const BodyDef& shared = {},
                 std::span<BodyHandle> handles = {});

  void removeBody(BodyHandle body);
  /// Removes all or none.
  void removeBodies(std::span<const BodyHandle> bodies);

  std::size_t bodyCount() const;
  bool contains(BodyHandle body) const;
  /// Every body, in registration order.
  std::vector<BodyHandle> bodies() const;

  // One body of either kind. A rigid body's position is that of its centre of mass. Writing a
  // position or a velocity wakes a sleeper, and so does changing the gravity that it takes.

  /// Its place in registration order: ids count from 0 and are never reused.
  std::uint64_t bodyId(BodyHandle body) const;
  /// Its present state and attributes.
  BodyDef body(BodyHandle body) const;
  Vec3 position(BodyHandle body) const;
  Vec3 velocity(BodyHandle body) const;
  /// Where it would be if periodic space had not wrapped it since its position was last set.
  Vec3 unwrappedPosition(BodyHandle body) const;
  /// s since it was added
  double age(BodyHandle body) const;
  /// The age at which its emitter will remove it, or else infinity.
  double lifetime(BodyHandle body) const;

  /// J, in gravity and in the uniform, radial, spring and buoyancy fields that act now and have no
  /// volume. docs/stepping.md says where each is 0.
  double potentialEnergy(BodyHandle body) const;

  void setPosition(BodyHandle body, Vec3 position);
  void setVelocity(BodyHandle body, Vec3 velocity);
  /// A solid's inertia changes in proportion. That of any other body stays.
  void setMass(BodyHandle body, double mass);
  void setLinearDamping(BodyHandle body, double linearDamping);
  void setGravityScale(BodyHandle body, double gravityScale);
  void setGroups(BodyHandle body, std::uint32_t groups);
  void setCcd(BodyHandle body, const Ccd& ccd);

  bool isRigid(BodyHandle body) const;
  /// A particle is dynamic.
  BodyType type(BodyHandle body) const;
  bool isSleeping(BodyHandle body) const;
  /// Both act at once, and only on a dynamic rigid body or a particle that collides. Sleeping
  /// zeroes its velocities. Waking wakes the sleepers that it touches, at the next step.
  void wake(BodyHandle body);
  void sleep(BodyHandle body);

  // Attributes: numbers of your own, which formulas read by name. Every body has each of the
  // world's, as 0 until it is set. A name is as in a formula, and each value is finite.

  /// In the order in which they were first given. They last until the world next changes.
  std::span<const std::string> attributeNames() const;
  double attribute(BodyHandle body, std::string_view name) const;
  void setAttribute(BodyHandle body, std::string_view name, double value);
  /// For many bodies, all or none. `values` is as long as `bodies`. With none, it only makes the
  /// name known.
  void attributes(std::span<const BodyHandle> bodies, std::string_view name,
                  std::span<double> values) const;
  void setAttributes(std::span<const BodyHandle> bodies, std::string_view name,
                     std::span<const double> values);
  /// What an emitter gives the particles that it makes from now on.
  double attribute(EmitterHandle emitter, std::string_view name) const;
  void setAttribute(EmitterHandle emitter, std::string_view name, double value);

  // Loads, in world space. They move only a dynamic body, and wake it unless they are zero.

  /// Queues newtons that act through every substep of the next step only. Calls add up.
  void applyForce(BodyHandle body, Vec3 force);
  Vec3 queuedForce(BodyHandle body) const;
  /// Changes the velocity at once, by newton-seconds.
  void applyImpulse(BodyHandle body, Vec3 impulse);

  // One rigid body. These refuse a particle.

  /// Its present state and attributes.
  RigidDef rigidBody(BodyHandle body) const;
  Pose pose(BodyHandle body) const;
  Vec3 angularVelocity(BodyHandle body) const;

  /// A body that becomes static stops, and a static one refuses any velocity but zero.
  void setType(BodyHandle body, BodyType type);
  void setPose(BodyHandle body, const Pose& pose);
  void setAngularVelocity(BodyHandle body, Vec3 angularVelocity);
  /// Keeps the pose and the velocities.
  void setMassProperties(BodyHandle body, const MassProperties& properties);
  void setAngularDamping(BodyHandle body, double angularDamping);

  /// Where the next step takes a KinematicPosition body. Without a target it stands still.
  void setKinematicTarget(BodyHandle body, const Pose& target);
  std::optional<Pose> kinematicTarget(BodyHandle body) const;

  /// Newton-metres, queued as a force is.
  void applyTorque(BodyHandle body, Vec3 torque);
  Vec3 queuedTorque(BodyHandle body) const;
  /// Changes the spin at once, by newton-metre-seconds.
  void applyAngularImpulse(BodyHandle body, Vec3 impulse);
  /// The lever arm is measured now, from the centre of mass.
  void applyForceAtPoint(BodyHandle body, Vec3 force, Vec3 worldPoint);
  void applyImpulseAtPoint(BodyHandle body, Vec3 impulse, Vec3 worldPoint);

  // Contacts. A particle collides if it has a radius, and a rigid body by its colliders. A call
  // that would let a dynamic body's plane, mesh or terrain meet something throws
  // UnsupportedContact. Colliders with a mask of 0 meet nothing.

  /// Of a particle, which wakes.
  void setRadius(BodyHandle body, double radius);
  void setContactProperties(BodyHandle body, const ContactProperties& contact);

  /// Of a rigid body. The span lasts until they change.
  std::span<const Collider> colliders(BodyHandle body) const;
  /// Wakes the body and what it touches. `mass`, if given, changes in the same call.
  void setColliders(BodyHandle body, std::vector<Collider> colliders,
                    const std::optional<MassProperties>& mass = {});

  /// Replaces `events` with those of the last step, by the first body's id, then the second's, and
  /// then their colliders. Restoring a snapshot leaves none.
  void contactEvents(std::vector<ContactEvent>& events) const;

  /// The deepest that a body now lies in another that it touched in the last step, as a share of
  /// the smaller ball's diameter or solid's least width.
  double worstOverlap() const;

  std::optional<CastHit> castRay(const Ray& ray, const QueryFilter& filter = {}) const;
  /// Moves a sphere's centre along the ray. The radius is >= 0.
  std::optional<CastHit> castSphere(const Ray& ray, double radius,
                                    const QueryFilter& filter = {}) const;
  /// Those with a collider, or a radius, that touches the sphere, in registration order.
  std::vector<BodyHandle> bodiesWithin(Vec3 center, double radius,
                                       const QueryFilter& filter = {}) const;

  // Joints. Adding, changing or removing one wakes its bodies, and removing a body removes its
  // joints.

  JointHandle addJoint(const Joint& joint);
  void removeJoint(JointHandle joint);
  bool hasJoint(JointHandle joint) const;
  /// In registration order.
  std::vector<JointHandle> joints() const;
  /// As it was given: its anchors and axis do not follow the bodies.
  Joint joint(JointHandle joint) const;
  /// Only its limits, its motor and collideConnected may change.
  void setJoint(JointHandle joint, const Joint& definition);
  JointState jointState(JointHandle joint) const;

  // Emitters and sinks. While there is one, `advance` takes single steps.

  EmitterHandle addEmitter(const Emitter& emitter);
  /// Its particles stay, for good. To let them run out, set its rate to 0 instead.
  void removeEmitter(EmitterHandle emitter);
  bool hasEmitter(EmitterHandle emitter) const;
  Emitter emitter(EmitterHandle emitter) const;
  /// Particles that it has made keep their lifetime. If it is running, it moves steadily to its new
  /// position over the next step.
  void setEmitter(EmitterHandle emitter, const Emitter& definition);

  /// Adding or changing one wakes the sleepers in it.
  SinkHandle addSink(const Sink& sink);
  void removeSink(SinkHandle sink);
  bool hasSink(SinkHandle sink) const;
  Sink sink(SinkHandle sink) const;
  void setSink(SinkHandle sink, const Sink& definition);

  /// These replace `events` with those of the last step, by id. Restoring a snapshot leaves none.
  void birthEvents(std::vector<BirthEvent>& events) const;
  void deathEvents(std::vector<DeathEvent>& events) const;

  // Soft bodies. Their particles are bodies, which the calls above read and push. They cannot be
  // removed, or given a radius or contact properties, one by one. They sleep together, and all wake
  // at the next step if one does.

  SoftBodyHandle addSoftBody(const SoftShape& shape, const SoftBodyDef& body = {});
  void removeSoftBody(SoftBodyHandle body);
  bool hasSoftBody(SoftBodyHandle body) const;
  /// In registration order.
  std::vector<SoftBodyHandle> softBodies() const;
  SoftShape softShape(SoftBodyHandle body) const;
  /// In the order of the shape's points. The span lasts until it is removed, or a snapshot
  /// restored.
  std::span<const BodyHandle> particles(SoftBodyHandle body) const;
  /// Null unless it is a particle of one.
  SoftBodyHandle softBodyOf(BodyHandle body) const;
  /// Indices in its shape's links, in ascending order. The span lasts until the world next changes.
  std::span<const std::uint32_t> tornLinks(SoftBodyHandle body) const;
  /// Replaces `events` with the last step's, by body and link.
  void tearEvents(std::vector<TearEvent>& events) const;
  /// Replaces `vertices` with those of SoftShape::surfaceTriangles, where they are now: a
  /// FilledMesh's own, and otherwise the particles.
  void softSurface(SoftBodyHandle body, std::vector<Vec3>& vertices) const;
  /// The greatest |length / rest - 1| among all links but those that are torn or against bending.
  double worstStrain() const;
  /// J that all soft bodies hold in their strain.
  double elasticEnergy() const;

  /// Rotates its particles and its pins about the world's origin, with their velocities, and then
  /// shifts them. It wakes. Bodies that it is attached to stay where they are.
  void teleport(SoftBodyHandle body, const Pose& move);

  // These take a particle of a soft body, and replace whatever held it.

  /// The next step takes it to `point + velocity * dt`, and later ones on at that velocity.
  void pin(BodyHandle particle, Vec3 point, Vec3 velocity = {});
  /// Holds it at the point of `body` where it is now, until either is removed. It pulls on a
  /// dynamic body, which must not be a soft body's particle. If setPose or setPosition makes that
  /// body jump, by over half of the soft body's size, the soft body and what hangs from it go too.
  void attach(BodyHandle particle, BodyHandle body);
  void release(BodyHandle particle);
  bool isHeld(BodyHandle particle) const;

  // The arenas themselves, without a copy. Adding, removing, reserving or restoring ends a view's
  // life. Awake dynamic bodies come first; rows move only when a body is added behind one that is
  // not, is removed, changes type, sleeps or wakes.

  Vec3View positions() const;
  Vec3View velocities() const;
  /// These write one for each row.
  void unwrappedPositions(MutableVec3View positions) const;
  void ages(std::span<double> ages) const;
  void lifetimes(std::span<double> lifetimes) const;
  /// Writes positions() to a host's array of any layout, such as a renderer's binary32 vertices.
  /// `capacity` is its number of rows, at least bodyCount().
  void copyPositions(const HostArray& positions, std::size_t capacity) const;
  std::size_t rowOf(BodyHandle body) const;
  BodyHandle bodyAtRow(std::size_t row) const;

 private:
  friend class detail::WorldAccess;

  const detail::WorldState& read() const;
  detail::WorldState& edit();

  std::shared_ptr<detail::WorldState> state_;
};

}  // namespace fieldstep
