#pragma once

// What is authored of a body, and its rules. Call these in the standard floating-point mode.

#include <span>

#include "fieldstep/collider.h"
#include "fieldstep/rigid_body_descriptor.h"
#include "layouts/src/ball.h"

namespace fieldstep::detail {

/// The part of a body that can change while it is in a world, and that a snapshot holds.
struct BodyProperties {
  BodyType type{};
  std::optional<double> mass;
  std::optional<double> derivedMass;
  Vec3 center;
  bool centerPinned = false;
  std::optional<Mat3> tensor;
  double linearDamping = 0;
  double angularDamping = 0;
  double gravityScale = 1;
  CcdMode ccdMode = CcdMode::Disabled;
  std::optional<double> ccdPredictionDistance;
  std::uint32_t groups = kAllGroups;
  std::uint32_t dirty = 0;

  std::optional<double> knownMass() const { return mass ? mass : derivedMass; }
  bool centerAuthored() const { return centerPinned || center != Vec3{}; }
  std::optional<double> activePredictionDistance() const {
    return ccdMode == CcdMode::Speculative ? ccdPredictionDistance : std::nullopt;
  }
};

// All that follow throw ParameterError.

/// Checks the rules that hold in any dimension.
BodyProperties propertiesOf(const RigidBodyDescriptor& descriptor);
void checkForDimension(const RigidBodyDescriptor& descriptor, Dimension dimension);

void checkMassFor(BodyType type, std::optional<double> mass);
void checkSpace(SpaceMode space);
void checkDampingAndGravity(const BodyProperties& properties);
/// Checks the centre of mass and the inertia tensor.
void checkDistribution(const BodyProperties& properties);
void checkDistribution(const BodyProperties& properties, Dimension dimension);

/// What a solver is given. Without an authored mass, all of it derives from the colliders.
MassProperties solverMassOf(const BodyProperties& properties, std::span<const Collider> colliders,
                            Dimension dimension);

}  // namespace fieldstep::detail
