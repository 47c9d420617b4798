#include "facade/src/character/dynamic_body.h"

#include "geometry/src/shape_query.h"
#include "kernel/src/motion/rigid_step.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// As a share of the character's mass.
constexpr double kLightMass = 0.1;

}  // namespace

std::optional<DynamicBody> DynamicBody::of(const WorldData& world, BodyHandle body) {
  const BodyArena& bodies = world.bodies;
  if (!bodies.contains(body) || bodies.typeOf(bodies.rowOf(body)) != BodyType::Dynamic) return {};
  return DynamicBody(world, bodies.rowOf(body));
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

double DynamicBody::size() const {
  if (bodies_.isBall(row_)) return bodies_.radii()[row_];
  const Pose frame = poseAt(bodies_, row_);
  double size = 0;
  for (const Collider& collider : collidersOf(world_, bodies_.handleAt(row_))) {
    if (!collides(collider) || collider.contact.sensor) continue;
    const ShapeQuery shape = shapeQueryOf(collider, frame);
    const auto [min, max] = boundsOf(shape);
    // A rectangle has no end along Z.
    const double depth =
        std::holds_alternative<Rectangle>(collider.shape) ? 0 : std::max(max.z, -min.z);
    const double reach = std::max({max.x, -min.x, max.y, -min.y, depth});
    size = std::max(size, lengthOf(shape.pose.position - center()) + reach);
  }
  return size;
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
