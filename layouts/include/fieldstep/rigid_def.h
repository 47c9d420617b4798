#pragma once

#include "fieldstep/body.h"
#include "fieldstep/rotation.h"

namespace fieldstep {

enum class BodyType {
  Static = 1,         ///< Never moves.
  Dynamic,            ///< Moved by gravity, fields and loads.
  KinematicPosition,  ///< Goes to the pose that it is given for each step.
  KinematicVelocity,  ///< Keeps the velocities that it is given.
};

struct MassProperties {
  /// kg, >= 0. With 0 the mass is unknown: the body takes no force, impulse or gravity.
  double mass = 1;
  Vec3 centerOfMass{};  ///< m, in the body's frame
  /// kg m^2 about the centre of mass, in the body's frame; symmetric and positive semi-definite.
  /// Nothing changes the spin about a principal axis whose moment is 0.
  Mat3 inertia{};

  friend constexpr bool operator==(const MassProperties&, const MassProperties&) = default;
};

/// A new body that rotates, and may sleep. Every number must be finite.
struct RigidDef {
  BodyType type = BodyType::Dynamic;
  Pose pose{};             ///< Of the body's frame. The rotation is normalised.
  Vec3 velocity{};         ///< m/s, of the centre of mass
  Vec3 angularVelocity{};  ///< rad/s, about the world's axes
  MassProperties massProperties{};
  double linearDamping = 0;   ///< 1/s, >= 0
  double angularDamping = 0;  ///< 1/s, >= 0
  double gravityScale = 1;
  std::uint32_t groups = kAllGroups;
  Ccd ccd{};
};

}  // namespace fieldstep
