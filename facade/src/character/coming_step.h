#pragma once

// Use these in the standard floating-point mode.

#include "fieldstep/body.h"
#include "fieldstep/rotation.h"

namespace fieldstep::detail {

struct PhysicsState;
struct WorldState;

/// How a body's frame moves in one step.
struct Travel {
  Pose from;
  Pose to;

  bool isStill() const { return from == to; }
  /// The rotation over the step, about the world's axes.
  Quat rotation() const;
  /// The displacement of the point on the body that starts at `point`.
  Vec3 shiftOf(Vec3 point) const;
};

/// The step that a world is about to take, as a character sees it.
struct ComingStep {
  const WorldState& world;
  const PhysicsState* objects;  ///< Null for a kernel World.
  double dt;

  /// A body's motion in this step. A dynamic body is taken to keep its velocities.
  Travel travelOf(BodyHandle body) const;
};

/// World::gravityAt and World::upAt, with the body's groups.
Vec3 gravityFor(const WorldState& world, BodyHandle body, Vec3 point);
Vec3 upFor(const WorldState& world, BodyHandle body, Vec3 point);

}  // namespace fieldstep::detail
