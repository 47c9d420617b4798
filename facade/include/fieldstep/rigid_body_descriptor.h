#pragma once

#include <optional>

#include "fieldstep/rigid_def.h"

namespace fieldstep {

/// The mode that `continuousCollisionDetection = true` selects.
inline constexpr CcdMode kDefaultEnabledCcdMode = CcdMode::Swept;

/// The frame of a body's pose and velocities. A PhysicsWorld takes only the first two.
enum class SpaceMode { World, LocalPlane, Screen, Viewport, Camera, Billboard };

/// An angular velocity in rad/s: a vector, or one number about +Z.
struct Spin : Vec3 {
  constexpr Spin() = default;
  constexpr Spin(double aboutZ) : Vec3{0, 0, aboutZ} {}
  constexpr Spin(double aboutX, double aboutY, double aboutZ) : Vec3{aboutX, aboutY, aboutZ} {}
  constexpr Spin(Vec3 vector) : Vec3(vector) {}
};

/// What was authored of a body. Numbers must be finite.
struct RigidBodyDescriptor {
  BodyType type{};  ///< Required.

  // What is absent here derives from the colliders. A centre or a tensor needs a mass as well. With
  // a tensor but no centre, the centre is the origin. A tensor of zero locks the rotation.
  std::optional<double> mass{};         ///< kg; > 0 if dynamic, and otherwise >= 0
  std::optional<Vec3> centerOfMass{};   ///< m, in the body's frame
  std::optional<Mat3> inertiaTensor{};  ///< kg m^2 about that centre; a 2d world reads only ZZ

  // If both are absent, the body starts at its node's pose.
  std::optional<Vec3> position{};
  std::optional<Quat> rotation{};  ///< Not checked until a world takes the body.

  Vec3 linearVelocity{};  ///< m/s, of the centre of mass
  Spin angularVelocity{};
  double linearDamping = 0;   ///< 1/s, >= 0
  double angularDamping = 0;  ///< 1/s, >= 0
  double gravityScale = 1;

  CcdMode ccdMode = CcdMode::Disabled;
  /// True selects kDefaultEnabledCcdMode if no mode is given. False with a mode is an error.
  std::optional<bool> continuousCollisionDetection{};
  std::optional<double> ccdPredictionDistance{};  ///< m, > 0; only with CcdMode::Speculative

  SpaceMode space = SpaceMode::World;
  std::uint32_t groups = kAllGroups;  ///< Tested against the masks of the world's own fields.

  friend bool operator==(const RigidBodyDescriptor&, const RigidBodyDescriptor&) = default;
};

}  // namespace fieldstep
