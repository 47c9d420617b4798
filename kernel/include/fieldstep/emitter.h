#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "fieldstep/body.h"
#include "fieldstep/field_parameters.h"
#include "fieldstep/shapes.h"

namespace fieldstep {

using EmitterHandle = Handle<struct EmitterTag>;
using SinkHandle = Handle<struct SinkTag>;

/// Where an emitter's particles start, about the position of its `particle`.
enum class EmitterShape {
  Box,     ///< Anywhere in a box, whose half extents are the `positionSpread`.
  Sphere,  ///< Anywhere in a sphere, disc or ellipsoid, whose radii are the `positionSpread`.
  Mesh,    ///< Anywhere on the `mesh`, and their radius in front of it.
};

/// A source of particles. Each is born at its own moment within a step, and moves for the rest of
/// it. After t seconds of running, it has made floor(rate * t) in all, and its burst.
struct Emitter {
  double rate = 0;         ///< Particles per second, >= 0
  std::uint64_t seed = 0;  ///< Decides the scatter.
  /// s, > 0. A particle is removed at the end of the step in which it comes to this age.
  double lifetime = std::numeric_limits<double>::infinity();
  BodyDef particle{};

  Vec3 positionSpread{};  ///< m, each >= 0. See EmitterShape.
  Vec3 velocitySpread{};  ///< m/s, each >= 0. A uniform amount within this is added on each axis.

  EmitterShape shape = EmitterShape::Box;
  std::optional<TriangleMesh> mesh{};  ///< For that shape alone.
  /// rad, from 0 to pi. The particle's velocity is turned to any direction within this of its own.
  double coneAngle = 0;
  double outwardSpeed = 0;  ///< m/s, added along a mesh's normal, or away from the centre.

  /// How many to make at once, as soon as it has started. The step that does so sets this to 0.
  std::uint64_t burst = 0;
  /// s of the world's time, between which it runs.
  double startTime = -std::numeric_limits<double>::infinity();
  double stopTime = std::numeric_limits<double>::infinity();

  /// s. Unless it is 0, each particle has a uniform lifetime from `lifetime` to this.
  double maxLifetime = 0;
  /// A particle is removed after the step in which it touches anything but a sensor.
  bool diesOnContact = false;

  /// Optional. Places and velocities are then in this body's frame, until it is removed. After that
  /// the emitter makes nothing.
  BodyHandle owner{};
  double inheritedVelocity = 1;  ///< The share of the owner's velocity that a particle takes.
};

/// It removes the dynamic bodies whose centres enter it, however fast. Soft bodies pass through.
struct Sink {
  Volume volume{};                    ///< It has no falloff.
  std::uint32_t groups = kAllGroups;  ///< It takes only bodies that are in one of these.
};

/// A particle that an emitter has made.
struct BirthEvent {
  BodyHandle body;  ///< Stale if it has died in the same step.
  std::uint64_t bodyId = 0;
  EmitterHandle emitter;
  double time = 0;  ///< s. The position and velocity are those of that moment.
  Vec3 position{};
  Vec3 velocity{};

  friend bool operator==(const BirthEvent&, const BirthEvent&) = default;
};

/// Of several in one step, the first in this order counts.
enum class DeathCause { Contact, Sink, Lifetime };

/// A body that a step has removed.
struct DeathEvent {
  BodyHandle body;  ///< It is stale.
  std::uint64_t bodyId = 0;
  EmitterHandle emitter;  ///< Null unless one made it.
  DeathCause cause = DeathCause::Lifetime;
  Vec3 position{};  ///< At the end of the step, or where it touched a collider.
  Vec3 velocity{};  ///< At the end of the step.

  friend bool operator==(const DeathEvent&, const DeathEvent&) = default;
};

}  // namespace fieldstep
