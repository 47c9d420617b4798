#pragma once

#include "fieldstep/body.h"
#include "fieldstep/rotation.h"
#include "fieldstep/soft_shape.h"

namespace fieldstep {

using SoftBodyHandle = Handle<struct SoftBodyTag>;

/// A new soft body. What a BodyDef also has goes to each particle.
struct SoftBodyDef {
  Pose pose{};  ///< Of the shape's frame. The rotation is normalised.
  Vec3 velocity{};
  Vec3 angularVelocity{};   ///< rad/s, about the mean of its particles
  double particleMass = 1;  ///< kg, > 0
  double linearDamping = 0;
  double gravityScale = 1;
  std::uint32_t groups = kAllGroups;
  /// m, >= 0. By default half of the mean distance between neighbours, which leaves no gap for a
  /// like particle to pass through.
  std::optional<double> radius{};
  ContactProperties contact{};
  Ccd ccd{};
  bool selfCollision = false;
  /// Keeps each particle within its resting distance of the nearest pin, whatever the compliance.
  bool tethers = false;
};

}  // namespace fieldstep
