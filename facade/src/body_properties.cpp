#include "facade/src/body_properties.h"

#include "geometry/src/collider_checks.h"
#include "layouts/src/checks.h"
#include "layouts/src/inertia.h"

namespace fieldstep::detail {
namespace {

CcdMode ccdModeOf(const RigidBodyDescriptor& descriptor) {
  checkCcdMode(descriptor.ccdMode);
  const bool hasMode = descriptor.ccdMode != CcdMode::Disabled;
  const bool enabled = descriptor.continuousCollisionDetection.value_or(hasMode);
  if (hasMode && !enabled) {
    throw ParameterError("continuousCollisionDetection", "is false, but ccdMode selects a method");
  }
  if (descriptor.ccdPredictionDistance) {
    requirePositive("ccdPredictionDistance", *descriptor.ccdPredictionDistance);
    if (descriptor.ccdMode != CcdMode::Speculative) {
      throw ParameterError("ccdPredictionDistance", "needs ccdMode to be Speculative");
    }
  }
  return enabled && !hasMode ? kDefaultEnabledCcdMode : descriptor.ccdMode;
}

/// The tensor about another point, by the parallel-axis theorem.
Mat3 inertiaAbout(const MassProperties& solid, Vec3 point) {
  const Vec3 arm = point - solid.centerOfMass;
  Mat3 tensor = solid.inertia;
  for (const Vec3 axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}})
    tensor = plusOuterProduct(tensor, cross(axis, arm), solid.mass);
  return tensor;
}

}  // namespace

void checkMassFor(BodyType type, std::optional<double> mass) {
  checkBodyType(type);
  if (!mass) return;
  if (type != BodyType::Dynamic) requireNonNegative("mass", *mass);
  if (type == BodyType::Dynamic || *mass != 0) checkMass(*mass);
}

void checkSpace(SpaceMode space) {
  checkEnum("space", space, SpaceMode::Billboard, "one of the values of SpaceMode");
}

void checkDampingAndGravity(const BodyProperties& properties) {
  requireNonNegative("linearDamping", properties.linearDamping);
  requireNonNegative("angularDamping", properties.angularDamping);
  requireFinite("gravityScale", properties.gravityScale);
}

void checkDistribution(const BodyProperties& properties) {
  requireFinite("centerOfMass", properties.center);
  if (properties.tensor) checkDiagonal("inertiaTensor", *properties.tensor);
}

void checkDistribution(const BodyProperties& properties, Dimension dimension) {
  if (dimension == Dimension::Two) {
    requireInPlane("centerOfMass", properties.center);
  } else if (properties.tensor) {
    principalInertiaOf("inertiaTensor", *properties.tensor);
  }
}

BodyProperties propertiesOf(const RigidBodyDescriptor& descriptor) {
  checkMassFor(descriptor.type, descriptor.mass);
  const BodyProperties properties{.type = descriptor.type,
                                  .mass = descriptor.mass,
                                  .center = descriptor.centerOfMass.value_or(Vec3{}),
                                  .centerPinned = descriptor.centerOfMass.has_value(),
                                  .tensor = descriptor.inertiaTensor,
                                  .linearDamping = descriptor.linearDamping,
                                  .angularDamping = descriptor.angularDamping,
                                  .gravityScale = descriptor.gravityScale,
                                  .ccdMode = ccdModeOf(descriptor),
                                  .ccdPredictionDistance = descriptor.ccdPredictionDistance,
                                  .groups = descriptor.groups};
  checkDistribution(properties);
  checkDampingAndGravity(properties);
  requireFinite("position", descriptor.position.value_or(Vec3{}));
  requireFinite("linearVelocity", descriptor.linearVelocity);
  requireFinite<Vec3>("angularVelocity", descriptor.angularVelocity);
  checkSpace(descriptor.space);
  return properties;
}

void checkForDimension(const RigidBodyDescriptor& descriptor, Dimension dimension) {
  checkDimension(dimension);
  checkDistribution(propertiesOf(descriptor), dimension);
  if (dimension != Dimension::Two) return;
  requireInPlane("position", descriptor.position.value_or(Vec3{}));
  requireAboutZ("rotation", descriptor.rotation.value_or(Quat{}));
  requireInPlane("linearVelocity", descriptor.linearVelocity);
  requireAboutZ("angularVelocity", descriptor.angularVelocity);
}

MassProperties solverMassOf(const BodyProperties& properties, std::span<const Collider> colliders,
                            Dimension dimension) {
  MassProperties result = massPropertiesOf(colliders, dimension, properties.mass);
  if (properties.mass && properties.tensor) {
    result = {*properties.mass, properties.center, *properties.tensor};
  } else if (properties.mass && properties.centerAuthored()) {
    const bool hasExtent = result.inertia != Mat3{};
    result = {*properties.mass, properties.center,
              hasExtent ? inertiaAbout(result, properties.center) : Mat3{}};
    checkDiagonal("the inertia about centerOfMass", result.inertia);
  }
  if (dimension == Dimension::Two) {
    // A 2d body never rotates about X or Y, and equal moments take the kernel's fastest path.
    const double moment = result.inertia.z.z;
    result.inertia = diagonalMatrix(moment, moment, moment);
  }
  return result;
}

}  // namespace fieldstep::detail
