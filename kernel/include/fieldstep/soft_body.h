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
  Vec3 angularVelocity{};   ///< rad/s, about its centre of mass
  double particleMass = 1;  ///< kg, > 0, unless the shape has a density
  double linearDamping = 0;
  double gravityScale = 1;
  std::uint32_t groups = kAllGroups;
  /// m, >= 0: how far its surface stands off from its particles, links and triangles. By default
  /// half of their spacing or its thickness, whichever is more; with a FilledMesh, a tenth of the
  /// spacing.
  std::optional<double> radius{};
  ContactProperties contact{};
  Ccd ccd{};
  bool selfCollision = false;
  /// Keeps each particle within its resting distance of the nearest pin, whatever the compliance.
  bool tethers = false;
};

/// A link that broke in the last step.
struct TearEvent {
  SoftBodyHandle body;
  std::uint32_t link = 0;  ///< Its index in SoftShape::links.
  BodyHandle a;            ///< Its two particles.
  BodyHandle b;
};

}  // namespace fieldstep
