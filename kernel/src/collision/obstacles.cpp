#include "kernel/src/collision/obstacles.h"

#include "kernel/src/state/contact_data.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {
namespace {

bool bySlot(BodyHandle a, BodyHandle b) { return a.index < b.index; }

/// Its body's centre after that many substeps, given `before`, which is one substep earlier.
Pose centerAfter(const BodyArena& bodies, const WorldSettings& ofStep,
                 const PlacedCollider& collider, int substeps, const Pose& before) {
  const std::size_t at = bodies.rigidRowOf(bodies.rowOf(collider.body));
  return nextKinematicCenter(bodies, at, ofStep, substeps, before);
}

void placeAt(const BodyArena& bodies, PlacedCollider& collider, const Pose& center) {
  const Vec3 localCenter = bodies.rigid().centers[bodies.rigidRowOf(bodies.rowOf(collider.body))];
  collider.place({centerOfMassAt(center, -localCenter), center.rotation});
}

/// rad/s, through a step of `dt`
double spinOf(const BodyArena& bodies, BodyHandle body, double dt) {
  const RigidArena& rigid = bodies.rigid();
  const std::size_t at = bodies.rigidRowOf(bodies.rowOf(body));
  return lengthOf(rigid.modes[at].type == BodyType::KinematicVelocity
                      ? rigid.spins[at]
                      : spinBetween(rigid.rotation(at), rigid.targets[at].rotation, 1 / dt));
}

}  // namespace

bool willMove(const BodyArena& bodies, std::size_t row) {
  const RigidArena& rigid = bodies.rigid();
  const std::size_t at = bodies.rigidRowOf(row);
  if (rigid.modes[at].type == BodyType::KinematicVelocity) {
    return bodies.velocities()[row] != Vec3{} || rigid.spins[at] != Vec3{};
  }
  return rigid.modes[at].hasTarget &&
         (centerOfMassAt(rigid.targets[at], rigid.centers[at]) != bodies.positions()[row] ||
          rigid.targets[at].rotation != rigid.rotation(at));
}

double Movement::bulgeAt(Vec3 point) const {
  return lengthOf(point - center) * std::min(angle * angle, 2.0);
}

Vec3 Movement::at(Vec3 point) const { return alongSurface(point, {}); }

Vec3 Movement::alongSurface(Vec3 point, Vec3 normal) const {
  const Vec3 sideways = cross(xyzOf(rotation), point - center) * 2;
  const Vec3 inward = cross(xyzOf(rotation), sideways);
  return shift + (sideways * rotation.w + (inward - normal * dot(normal, inward)));
}

bool Obstacles::isRestless(BodyHandle body) const {
  return std::binary_search(restlessBodies_.begin(), restlessBodies_.end(), body, bySlot);
}

void Obstacles::update(const WorldData& world) {
  const BodyArena& bodies = world.bodies;
  const ColliderStore& store = world.contacts->colliders;
  static_.update(world);
  if (placesRevision_ == store.placesRevision()) return;
  placesRevision_.reset();
  kinematicBodies_.clear();
  hasSensors_ = static_.hasSensors();
  hasRestitution_ = static_.hasRestitution();
  const RigidArena& rigid = bodies.rigid();
  for (std::size_t at = rigid.awakeCount; at < rigid.movingCount; ++at) {
    const BodyHandle body = bodies.handleAt(rigid.bodyRows[at]);
    if (std::ranges::any_of(store.of(body), collides)) kinematicBodies_.push_back(body);
    for (const Collider& one : store.of(body)) {
      hasSensors_ |= collides(one) && one.contact.sensor;
      hasRestitution_ |= collides(one) && one.contact.restitution > 0;
    }
  }
  std::sort(kinematicBodies_.begin(), kinematicBodies_.end(), bySlot);
  placesRevision_ = store.placesRevision();
}

std::optional<double> Obstacles::fastestSpin(const BodyArena& bodies, double dt) const {
  std::optional<double> fastest;
  for (const BodyHandle body : kinematicBodies_) {
    if (willMove(bodies, bodies.rowOf(body)))
      fastest = std::max(fastest.value_or(0), spinOf(bodies, body, dt));
  }
  return fastest;
}

void Obstacles::placeKinematic(const WorldData& world, const WorldSettings& ofStep) {
  const BodyArena& bodies = world.bodies;
  kinematic_.clear();
  moves_.clear();
  centers_.clear();
  for (const BodyHandle body : kinematicBodies_) {
    const bool moves = willMove(bodies, bodies.rowOf(body));
    const double angle =
        moves ? spinOf(bodies, body, ofStep.dt) * (ofStep.dt / ofStep.substeps) : 0;
    for (PlacedCollider& one : kinematic_.add(bodies, world.contacts->colliders, body)) {
      moves_.push_back(moves ? std::optional(Movement{.angle = angle}) : std::nullopt);
      const Pose start = centerAfter(bodies, ofStep, one, 0, {});
      centers_.push_back(start);
      if (!moves) continue;
      Pose center;
      for (int substep = -1; substep < ofStep.substeps; ++substep) {
        center = centerAfter(bodies, ofStep, one, substep + 1, center);
        placeAt(bodies, one, center);
        one.bounds.include(placed(boundsOf(one.query), one.query.pose, 0));
      }
      placeAt(bodies, one, start);
      // Between those poses, its points follow arcs.
      const double size = lengthOf(one.bounds.max - one.bounds.min);
      const double arm = size + std::sqrt(squaredDistance(one.bounds, start.position));
      if (angle != 0) one.bounds = widened(one.bounds, arm * std::min(angle * angle / 8, 2.0));
    }
  }
  kinematic_.build();
}

void Obstacles::beginStep(const WorldData& world, const WorldSettings& ofStep) {
  const ColliderStore& store = world.contacts->colliders;
  placeKinematic(world, ofStep);

  restless_.clear();
  restlessBodies_.clear();
  const auto note = [&](const Obstacle& one) {
    if (one.movement == nullptr && !store.isDisturbed(one.collider->body)) return;
    restless_.push_back(one);
    restlessBodies_.push_back(one.collider->body);
  };
  for (std::size_t index = 0; index < kinematicCount(); ++index) note(kinematic(index));
  store.forEachDisturbed([&](BodyHandle body) {
    static_.forEachOfSlot(body.index, [&](const PlacedCollider& one) { note({&one}); });
  });
  std::sort(restlessBodies_.begin(), restlessBodies_.end(), bySlot);
}

void Obstacles::beginSubstep(const WorldData& world, int substep) {
  for (std::size_t index = 0; index < kinematicCount(); ++index) {
    if (!moves_[index]) continue;
    PlacedCollider& collider = kinematic_.all()[index];
    const Pose start = centers_[index];
    const Pose end = centers_[index] =
        centerAfter(world.bodies, world.ofStep, collider, substep + 1, start);
    placeAt(world.bodies, collider, start);
    moves_[index] = Movement{
        start.position, end.position - start.position,
        end.rotation == start.rotation ? Quat{} : composed(end.rotation, inverseOf(start.rotation)),
        moves_[index]->angle};
  }
}

}  // namespace fieldstep::detail
