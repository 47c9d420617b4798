#include "facade/src/character/dynamic_body.h"

#include "kernel/src/motion/rigid_step.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// As a share of the character's mass.
constexpr double kLightMass = 0.1;

}  // namespace

std::optional<DynamicBody> DynamicBody::of(const BodyArena& bodies, BodyHandle body) {
  if (!bodies.contains(body) || bodies.typeOf(bodies.rowOf(body)) != BodyType::Dynamic) return {};
  return DynamicBody(bodies, bodies.rowOf(body));
}

Vec3 DynamicBody::velocityAt(Vec3 point) const {
  const SampledBody motion = sampledBodyAt(bodies_, row_);
  return motion.velocity + cross(motion.angularVelocity, point - center());
}

double DynamicBody::mobilityAt(Vec3 point, Vec3 direction) const {
  if (!bodies_.isRigid(row_)) return inverseMass();
  const Vec3 moment = cross(point - center(), direction);
  return inverseMass() + dot(moment, spinGain(bodies_.rigid(), bodies_.rigidRowOf(row_), moment));
}

bool DynamicBody::isLightFor(const CharacterSettings& character) const {
  return inverseMass() * character.mass * kLightMass > 1;
}

bool DynamicBody::overpowers(const CharacterSettings& character, Vec3 point, double dt) const {
  const Vec3 velocity = velocityAt(bodies_.isBall(row_) ? center() : point);
  return inverseMass() * character.mass < 1 &&
         lengthOf(velocity) > inverseMass() * character.strength * dt;
}

void apply(const Push& push, BodyArena& bodies) {
  if (push.wakes) wake(bodies, push.body);
  const std::size_t row = bodies.rowOf(push.body);
  if (bodies.isAsleep(row)) return;
  bodies.velocities().set(row,
                          bodies.velocities()[row] + push.impulse * bodies.inverseMasses()[row]);
  bodies.setQueuedForce(row, bodies.queuedForces()[row] + push.force);
  if (!bodies.isRigid(row)) return;
  RigidArena& rigid = bodies.editRigid();
  const std::size_t at = bodies.rigidRowOf(row);
  const Vec3 arm = push.point - bodies.positions()[row];
  rigid.spins[at] += spinGain(rigid, at, cross(arm, push.impulse));
  rigid.setQueuedTorque(at, rigid.queuedTorques[at] + cross(arm, push.force));
}

}  // namespace fieldstep::detail
