#pragma once

// The state behind a PhysicsWorld. Its kernel World holds all solved state. A step visits only the
// "attended" bodies: those with changes for the solver, or a node to read or write.

#include <list>

#include "facade/src/event_queue.h"
#include "facade/src/plane_frame.h"
#include "facade/src/roster.h"
#include "fieldstep/solver.h"
#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/motion/world_gravity.h"
#include "kernel/src/persist/snapshot_data.h"

namespace fieldstep::detail {

/// One body in one world.
struct Registration {
  static constexpr std::size_t kUnattended = ~std::size_t{0};

  PhysicsState* world;
  BodyState* body;  ///< Null if the body left a busy world; erased once the world is idle.
  BodyHandle handle;
  std::uint64_t id;
  bool inPlane;
  bool solverIsBehind = false;
  bool collidersChanged = true;  ///< Since the solver last heard of the body.
  std::size_t attendedAt = kUnattended;
  std::list<Registration>::iterator place{};

  std::size_t row() const;
  const RigidMode& mode() const;
  const PlaneFrame& frame() const;
};

/// A value computed while a step is checked, and given to the solver once every check has passed.
template <class Value>
struct Checked {
  Registration* in;
  Value value;
};

/// A body's kernel state before its commands were applied, so that a failed step can undo them.
struct FedBody {
  Registration* in;
  SampledBody motion;
  Load load;
  double restTime;
  bool asleep;
};

struct PhysicsState : std::enable_shared_from_this<PhysicsState> {
  /// A null solver means the kernel.
  PhysicsState(const PhysicsWorldOptions& options, std::unique_ptr<Solver> ownSolver);

  PhysicsWorld* owner = nullptr;  ///< Null once it is destroyed.
  const Dimension dimension;
  const PlaneFrame plane;
  World kernel;
  WorldState& store;  ///< The inside of `kernel`.
  BodyArena& bodies;
  const bool isNative;  ///< The kernel is the solver, and so holds the colliders.
  const std::unique_ptr<Solver> solver;
  const bool takesPropertyChanges;

  std::list<Registration> inOrder;
  std::vector<Registration*> bySlot;    ///< Only the entries of rigid bodies are valid.
  std::vector<Registration*> attended;  ///< Has room for every body.
  std::size_t departed = 0;             ///< Registrations without a body.

  // During a step.
  std::vector<Checked<MassProperties>> newMasses;
  std::vector<Checked<Pose>> targets;
  std::vector<FedBody> fed;

  EventQueue events;
  Rosters rosters;

  Commands spareCommands;  ///< Scratch for checking a snapshot's commands.

  Listeners<PhysicsWorld&> hooks;
  bool inHook = false;
  int busy = 0;
  bool solving = false;  ///< Fields or the solver are running, so nothing may change.
  bool disposed = false;

  /// Equal only for equal sets of bodies, with equal properties.
  Stamp stamp;
  Stamp lastIssued;

  /// Null for a soft body's particle, and for a body that has left.
  Registration* presentAt(std::size_t row) const {
    Registration* in = bodies.isRigid(row) ? bySlot[bodies.handleAt(row).index] : nullptr;
    return in != nullptr && in->body != nullptr ? in : nullptr;
  }
  /// Likewise, and for a null or stale handle.
  Registration* presentAt(BodyHandle body) const {
    return bodies.contains(body) ? presentAt(bodies.rowOf(body)) : nullptr;
  }
  /// The row must be a rigid body's.
  Registration& atRow(std::size_t row) { return *bySlot[bodies.handleAt(row).index]; }
  void renewStamp() { stamp = {lastIssued.source, ++lastIssued.change}; }
  void sortAttended();
};

inline std::size_t Registration::row() const { return world->bodies.rowOf(handle); }

inline const RigidMode& Registration::mode() const {
  return world->bodies.rigid().modes[world->bodies.rigidRowOf(row())];
}

inline const PlaneFrame& Registration::frame() const {
  static constexpr PlaneFrame kWorldFrame;
  return inPlane ? world->plane : kWorldFrame;
}

/// Keeps a world alive, and its list of bodies fixed, while users' code runs. Bodies that the code
/// destroys leave the list afterwards.
class BusyScope {
 public:
  enum Reason { Visiting, Solving };

  BusyScope(PhysicsState& world, Reason reason);
  ~BusyScope();
  BusyScope(const BusyScope&) = delete;
  BusyScope& operator=(const BusyScope&) = delete;

 private:
  std::shared_ptr<PhysicsState> world_;
  bool wasSolving_;
};

/// Each throws InvalidState for an object that was moved from.
class FacadeAccess {
 public:
  static BodyState& edit(RigidBody& body) { return body.edit(); }
  static NodeState& edit(Node& node) { return node.edit(); }
  static const NodeState& read(const Node& node) { return node.read(); }
  static PhysicsState& inside(const PhysicsWorld& world) {
    world.read();
    return *world.state_;
  }
};

inline std::span<Registration* const> registrationsOf(const NodeState& node) {
  if (node.body == nullptr) return {};
  return node.body->registrations;
}

/// Calls `apply(registration, prepare(registration))` for each in order, but only once every
/// `prepare` has returned. The results wait on the stack, so nothing is allocated.
template <class Prepare, class Apply>
void inAllOrNone(std::span<Registration* const> all, Prepare prepare, Apply apply) {
  if (all.empty()) return;
  const auto prepared = prepare(*all.back());
  inAllOrNone(all.first(all.size() - 1), prepare, apply);
  apply(*all.back(), prepared);
}

// These throw InvalidState.
[[noreturn]] void refuseForSolver(const PhysicsState& world, const char* feature);
void requireNotSolving(const PhysicsState& world);
void requireNotSolving(const BodyState& body);
void requireIdle(const PhysicsState& world);

// Call the rest in the standard floating-point mode.

void registerBody(PhysicsState& world, BodyState& body);
void unregisterBody(Registration& registration) noexcept;
/// Copies to the body and its node what they are to show once they have left that world.
void keepSolvedState(const Registration& registration) noexcept;
/// Null if the node's body is not in that world.
Registration* registrationOf(const NodeState& node, const PhysicsState& world);
/// Like registrationOf, but throws InvalidState in place of returning null.
Registration& requireHere(const NodeState& node, const PhysicsState& world);
/// Makes this the registration whose state the body and its node show.
void bringToFront(Registration& registration) noexcept;

void attend(Registration& registration) noexcept;
void attend(BodyState& body) noexcept;
void unattend(Registration& registration) noexcept;
void noteSolverIsBehind(Registration& registration) noexcept;
void notePropertyChange(BodyState& body) noexcept;

SolverBody solverBodyOf(const Registration& registration);
void noteSolverMass(BodyState& body, double mass) noexcept;
void setSolverMass(Registration& registration, const MassProperties& mass);

// A registration's solved state, in the body's space.
Pose poseIn(const Registration& registration);
Vec3 linearVelocityIn(const Registration& registration);
Vec3 angularVelocityIn(const Registration& registration);

// From the body's space to the world's. They throw ParameterError if the world cannot take that.
Pose poseFor(const Registration& registration, const Pose& pose);
Vec3 linearVelocityFor(const Registration& registration, Vec3 velocity);
Vec3 angularVelocityFor(const Registration& registration, Vec3 velocity);

/// The pose that the node shows: the solver's, or the node's own.
Pose poseOf(const NodeState& node);
/// Call it before a change after which the node may no longer show its solver's pose.
inline void freezePose(NodeState& node) { node.pose = poseOf(node); }

/// Throws ParameterError.
void checkGravity(Dimension dimension, Vec3 gravity);
/// The Surface gravity fields that the body owns, which use its node's colliders.
std::vector<GravityHandle> surfaceFieldsOf(const Registration& owner);

void stepWorld(PhysicsState& world, double dt);

}  // namespace fieldstep::detail
