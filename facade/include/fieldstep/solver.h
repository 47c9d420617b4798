#pragma once

// The interface between a PhysicsWorld and the solver that moves its bodies.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "fieldstep/collider.h"
#include "fieldstep/rigid_body_descriptor.h"
#include "fieldstep/world.h"

namespace fieldstep {

/// What a solver cannot read of a body in the World. The span lasts for the call.
struct SolverBody {
  BodyHandle handle;
  Dimension dimension = Dimension::Three;
  std::span<const Collider> colliders{};
  CcdMode ccdMode = CcdMode::Disabled;
  std::optional<double> ccdPredictionDistance{};
  bool collidersChanged = true;  ///< False if the solver has had these colliders before.
};

/// Whichever solver it has, a PhysicsWorld keeps its bodies in a kernel World, in world space.
/// Objects and fields work on that World, which holds every change and command before each step. A
/// solver with bodies of its own mirrors them from the World, and writes its results back.
/// Colliders and CCD settings come through SolverBody alone, so that the kernel refuses none.
class Solver {
 public:
  virtual ~Solver() = default;

  virtual std::string_view name() const = 0;

  /// False if a body's authored mass, damping, gravity scale and CCD mode are fixed once it is
  /// added.
  virtual bool takesPropertyChanges() const { return true; }
  /// True if its next step depends on nothing outside the World, so that snapshots work.
  virtual bool supportsSnapshots() const { return false; }
  /// True if the solver uses the nodes' colliders unchanged, so that queries may search them.
  virtual bool supportsQueries() const { return false; }
  /// True if its step holds the World's joints, which it reads from there.
  virtual bool supportsJoints() const { return false; }

  /// Throw to refuse a new world's settings.
  virtual void checkSettings(const WorldSettings& /*settings*/) const {}
  /// Called before one of the solver's bodies takes this type and these colliders. Throw to refuse.
  virtual void checkChange(const World& /*world*/, BodyHandle /*body*/, BodyType /*type*/,
                           std::span<const Collider> /*colliders*/) const {}

  /// Throw to refuse the body.
  virtual void addBody(const World& world, const SolverBody& body) = 0;
  virtual void removeBody(BodyHandle body) noexcept = 0;
  /// Comes just before a step, in registration order, for each body whose type, pose, velocities,
  /// sleep, properties or colliders the host or an impulse may have changed.
  virtual void updateBody(const World& world, const SolverBody& body) = 0;

  /// Takes one step of `world.settings()`, under the queued forces, torques and kinematic targets.
  /// It ends in `world.step()` or `world.publishStep(...)`, and adds or removes no body.
  virtual void step(World& world) = 0;
  /// Fills the empty `events` with the last step's contact events, as World::contactEvents would.
  /// Called after each step at which a body listens for collisions.
  virtual void contactEvents(const World& /*world*/, std::vector<ContactEvent>& /*events*/) {}
};

}  // namespace fieldstep
