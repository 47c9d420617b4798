// RigidBody's authored properties, with their dirty bits and warnings.

#include <algorithm>
#include <limits>
#include <utility>

#include "facade/src/physics_state.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {
namespace detail {
namespace {

bool isSimulated(const BodyState& body) {
  return !body.registrations.empty() && body.properties.type == BodyType::Dynamic;
}

void markDirty(BodyState& body, std::uint32_t bit, BodyWarning warning, const char* name) {
  body.properties.dirty |= bit;
  notePropertyChange(body);
  if (!isSimulated(body)) return;
  for (const Registration* registration : body.registrations) {
    if (registration->world->takesPropertyChanges) continue;
    return warnOnce(body, warning,
                    {"has a new ", name, " that will not reach the solver \"",
                     registration->world->solver->name(),
                     "\", which takes no property changes. Remove the body and add it again"});
  }
}

template <class Value>
void setProperty(BodyState& body, Value BodyProperties::*member, Value value, std::uint32_t bit,
                 BodyWarning warning, const char* name) {
  inStandardFloatMode([&] {
    if (body.properties.*member == value) return;
    body.properties.*member = value;
    markDirty(body, bit, warning, name);
  });
}

void markMassDirty(BodyState& body) {
  if (body.properties.mass) {
    return markDirty(body, kMassPropertiesDirty, BodyWarning::Mass, "mass, centre or inertia");
  }
  warnOnce(body, BodyWarning::DistributionWithoutMass,
           "has no authored mass, so its centerOfMass and inertiaTensor reach no solver. Set one");
}

template <class Value>
void setDistribution(BodyState& body, Value BodyProperties::*member, const Value& value) {
  inStandardFloatMode([&] {
    if (body.properties.*member == value) return;
    BodyProperties next = body.properties;
    next.*member = value;
    checkDistribution(next);
    for (const Registration* in : body.registrations) checkDistribution(next, in->world->dimension);
    body.properties = next;
    notePropertyChange(body);
    // Outside a world, do not warn of a missing mass: the caller may set it next.
    if (next.mass || !body.registrations.empty()) markMassDirty(body);
  });
}

void setWeight(double& weight, const char* name, double value) {
  inStandardFloatMode([&] { requireNonNegative(name, value); });
  weight = value;
}

}  // namespace

BlendWeights normalizedWeightsOf(const BodyState& body) {
  auto [physics, animation] = body.weights;
  if (physics + animation == 0) {
    warnOnce(body, BodyWarning::ZeroWeights,
             "has a physicsWeight and an animationWeight of 0, and is taken as fully physical");
    return {};
  }
  if (!isFinite(physics + animation)) {
    const double larger = std::max(physics, animation);
    physics /= larger;
    animation /= larger;
  }
  return {physics / (physics + animation), animation / (physics + animation)};
}

}  // namespace detail

using namespace detail;

std::uint32_t RigidBody::pendingSolverWrites() const { return read().properties.dirty; }

BodyType RigidBody::type() const { return read().properties.type; }

void RigidBody::setType(BodyType type) {
  BodyState& body = edit();
  inStandardFloatMode([&] { checkMassFor(type, body.properties.mass); });
  if (std::exchange(body.properties.type, type) == type || body.registrations.empty()) return;
  notePropertyChange(body);
  warnOnce(body, BodyWarning::Type,
           "has a new type, but its solver keeps the old one. Use setBodyControlMode on the world");
}

std::uint32_t RigidBody::groups() const { return read().properties.groups; }

void RigidBody::setGroups(std::uint32_t groups) {
  BodyState& body = edit();
  for (Registration* in : body.registrations) in->world->bodies.admit<attribute::Groups>(groups);
  for (Registration* in : body.registrations) {
    in->world->kernel.setGroups(in->handle, groups);
    noteSolverIsBehind(*in);
  }
  body.properties.groups = groups;
  notePropertyChange(body);
}

std::optional<double> RigidBody::mass() const { return read().properties.knownMass(); }
bool RigidBody::massAuthored() const { return read().properties.mass.has_value(); }
std::optional<double> RigidBody::derivedMass() const { return read().properties.derivedMass; }

void RigidBody::setMass(std::optional<double> mass) {
  BodyState& body = edit();
  inStandardFloatMode([&] {
    checkMassFor(body.properties.type, mass);
    if (std::exchange(body.properties.mass, mass) == mass) return;
    if (mass) return markMassDirty(body);
    notePropertyChange(body);
    if (!isSimulated(body)) return;
    warnOnce(
        body, BodyWarning::ClearedMass,
        "had its mass cleared, but its solver keeps the old one. Remove the body and add it again");
  });
}

double RigidBody::inverseMass() const {
  if (type() != BodyType::Dynamic) return 0;
  return inStandardFloatMode(
      [&] { return 1 / mass().value_or(std::numeric_limits<double>::quiet_NaN()); });
}

Vec3 RigidBody::centerOfMass() const { return read().properties.center; }
void RigidBody::setCenterOfMass(Vec3 center) {
  setDistribution(edit(), &BodyProperties::center, center);
}

bool RigidBody::centerOfMassAuthored() const {
  return inStandardFloatMode([&] { return read().properties.centerAuthored(); });
}

void RigidBody::markCenterOfMassAuthored() {
  edit().properties.centerPinned = true;
  notePropertyChange(*state_);
}

std::optional<Mat3> RigidBody::inertiaTensor() const { return read().properties.tensor; }

void RigidBody::setInertiaTensor(const std::optional<Mat3>& tensor) {
  setDistribution(edit(), &BodyProperties::tensor, tensor);
}

void RigidBody::markMassPropertiesChanged() { markMassDirty(edit()); }

double RigidBody::linearDamping() const { return read().properties.linearDamping; }
double RigidBody::angularDamping() const { return read().properties.angularDamping; }
double RigidBody::gravityScale() const { return read().properties.gravityScale; }

void RigidBody::setLinearDamping(double damping) {
  setProperty(edit(), &BodyProperties::linearDamping, damping, kDampingDirty,
              BodyWarning::LinearDamping, "linearDamping");
}

void RigidBody::setAngularDamping(double damping) {
  setProperty(edit(), &BodyProperties::angularDamping, damping, kDampingDirty,
              BodyWarning::AngularDamping, "angularDamping");
}

void RigidBody::setGravityScale(double scale) {
  setProperty(edit(), &BodyProperties::gravityScale, scale, kGravityScaleDirty,
              BodyWarning::GravityScale, "gravityScale");
}

CcdMode RigidBody::ccdMode() const { return read().properties.ccdMode; }
bool RigidBody::continuousCollisionDetection() const { return ccdMode() != CcdMode::Disabled; }

void RigidBody::setCcdMode(CcdMode mode) {
  checkCcdMode(mode);
  setProperty(edit(), &BodyProperties::ccdMode, mode, kCcdDirty, BodyWarning::Ccd, "ccdMode");
}

void RigidBody::setContinuousCollisionDetection(bool enabled) {
  if (enabled == continuousCollisionDetection()) return;
  setCcdMode(enabled ? kDefaultEnabledCcdMode : CcdMode::Disabled);
}

std::optional<double> RigidBody::ccdPredictionDistance() const {
  return read().properties.ccdPredictionDistance;
}

double RigidBody::physicsWeight() const { return read().weights.physics; }
double RigidBody::animationWeight() const { return read().weights.animation; }

void RigidBody::setPhysicsWeight(double weight) {
  setWeight(edit().weights.physics, "physicsWeight", weight);
}

void RigidBody::setAnimationWeight(double weight) {
  setWeight(edit().weights.animation, "animationWeight", weight);
}

BlendWeights RigidBody::normalizedWeights() const {
  return inStandardFloatMode([&] { return normalizedWeightsOf(read()); });
}

}  // namespace fieldstep
