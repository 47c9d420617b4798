#include "kernel/src/step/nozzle.h"

#include <numbers>

#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/queries/query_index.h"
#include "kernel/src/queries/sphere_queries.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"
#include "layouts/src/simd/elementary.h"

namespace fieldstep::detail {
namespace {

// A particle takes the spreads of a box from one stream of numbers, and the rest from a second.
constexpr std::uint64_t kNumbersOfSpreads = 6;
constexpr std::uint64_t kSecondStream = 0xD1B54A32D192ED03;
constexpr std::uint64_t kOtherNumbers = 1024;  // Far more than drawing again ever takes.

Vec3 withinSpread(UniformNumbers& numbers, Vec3 spread) {
  return {numbers.between(-spread.x, spread.x), numbers.between(-spread.y, spread.y),
          numbers.between(-spread.z, spread.z)};
}

/// As `spun`, but right however far it turns.
Quat spunSteadily(Quat rotation, Vec3 spin, double seconds) {
  const double rate = lengthOf(spin);
  const scalar::Angle half(rate * seconds / 2);
  return composed(quatOf(spin * (half.sine() / rate), half.cosine()), rotation);
}

/// When a ball that keeps its velocity through the step is half sunk in a static collider.
double secondsUntilHit(const WorldState& world, std::size_t row) {
  const BodyArena& bodies = world.bodies;
  const Vec3 start = bodies.positions()[row];
  const Vec3 velocity = bodies.velocities()[row];
  const double speed = lengthOf(velocity);
  const double core = bodies.radii()[row] / 2;
  double distance = speed * world.settings.dt;
  if (!bodies.isBall(row) || bodies.ballTraits()[row].sensor || !(distance > core))
    return kInfinity;

  const SweptBox box(start, core, velocity * world.settings.dt);
  const double limit = distance;
  QueryIndex::of(world).staticColliders().forEach(
      [&](const Bounds& bounds) { return box.reaches(bounds, 1); },
      [&](const PlacedCollider& one) {
        const ContactProperties& contact = one.collider->contact;
        if (contact.sensor || !canMeet(bodies.ballTraits()[row], contact)) return;
        if (const auto hit = castSphereAt(one.query, start, core, velocity / speed, limit))
          distance = std::min(distance, hit->distance);
      });
  return distance < limit ? distance / speed : kInfinity;
}

}  // namespace

[[gnu::noinline]] Nozzle::Carrier Nozzle::carrierOf(const WorldState& world, BodyHandle body) {
  const BodyArena& bodies = world.bodies;
  const std::size_t row = bodies.rowOf(body);
  Carrier carrier{{bodies.positions()[row]}, {}, bodies.velocities()[row], bodies.spinOf(row)};
  carrier.secondsToHit = secondsUntilHit(world, row);
  if (!bodies.isRigid(row)) return carrier;
  const std::size_t at = bodies.rigidRowOf(row);
  carrier.center.rotation = bodies.rigid().rotation(at);
  carrier.localCenter = bodies.rigid().centers[at];
  if (bodies.typeOf(row) != BodyType::KinematicPosition) return carrier;
  const Pose end = kinematicCenterAt(bodies, at, world.settings, world.settings.substeps, false);
  carrier.velocity = (end.position - carrier.center.position) / world.settings.dt;
  carrier.spin = spinBetween(carrier.center.rotation, end.rotation, 1 / world.settings.dt);
  return carrier;
}

Nozzle::Nozzle(const WorldState& world, const EmitterList::Entry& entry)
    : entry_(entry), emitter_(entry.definition), dt_(world.settings.dt) {
  if (emitter_.owner) carrier_ = carrierOf(world, emitter_.owner);
  const Vec3 velocity = emitter_.particle.velocity;
  if (emitter_.coneAngle == 0 || velocity == Vec3{}) return;
  const double halfChord = scalar::Angle(std::min(emitter_.coneAngle, std::numbers::pi) / 2).sine();
  capHeight_ = 2 * halfChord * halfChord;
  const Vec3 along = unitVector("velocity", velocity);
  const Vec3 other = std::fabs(along.x) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0};
  sideways_[0] = cross(velocity, unitVector("velocity", cross(along, other)));
  sideways_[1] = cross(along, sideways_[0]);
}

Vec3 Nozzle::inSphere(UniformNumbers& numbers) const {
  const Vec3 radii = emitter_.positionSpread;
  const Vec3 isUsed{radii.x > 0 ? 1.0 : 0.0, radii.y > 0 ? 1.0 : 0.0, radii.z > 0 ? 1.0 : 0.0};
  Vec3 point;
  do {
    point = withinSpread(numbers, isUsed);
  } while (dot(point, point) > 1);
  return {point.x * radii.x, point.y * radii.y, point.z * radii.z};
}

Vec3 Nozzle::onMesh(UniformNumbers& numbers, Vec3& outward) const {
  const std::vector<double>& areas = *entry_.summedAreas;
  // The first that reaches a share above 0 has an area of its own.
  const double reached = areas.back() * (1 - numbers.between(0, 1));
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): checkEmitter has seen to it.
  const TriangleMesh& mesh = *emitter_.mesh;
  const auto [a, b, c] = mesh.triangles()[std::ranges::lower_bound(areas, reached) - areas.begin()];
  const Vec3View vertices = mesh.vertices();
  const Vec3 sides[] = {vertices[b] - vertices[a], vertices[c] - vertices[a]};
  double u = numbers.between(0, 1);
  double v = numbers.between(0, 1);
  if (u + v > 1) std::tie(u, v) = std::pair(1 - u, 1 - v);
  outward = cross(sides[0], sides[1]);
  return vertices[a] + sides[0] * u + sides[1] * v +
         outward * (emitter_.particle.radius / lengthOf(outward));
}

/// Lambert's map from a disc to a sphere's cap keeps areas.
Vec3 Nozzle::inCone(UniformNumbers& numbers) const {
  double u = 0;
  double v = 0;
  do {
    u = numbers.between(-1, 1);
    v = numbers.between(-1, 1);
  } while (u * u + v * v > 1);
  const double drop = (u * u + v * v) * capHeight_;
  return emitter_.particle.velocity * (1 - drop) +
         (sideways_[0] * u + sideways_[1] * v) * std::sqrt(capHeight_ * (2 - drop));
}

Nozzle::Particle Nozzle::draw(std::uint64_t serial, double share, bool isOfBurst) const {
  const auto spreadBy = [&](Vec3 spread, std::uint64_t skipped) {
    UniformNumbers numbers(emitter_.seed, serial * kNumbersOfSpreads + skipped);
    return spread == Vec3{} ? Vec3{} : withinSpread(numbers, spread);
  };
  UniformNumbers others(emitter_.seed ^ kSecondStream, serial * kOtherNumbers);
  const double lifetime = emitter_.maxLifetime != 0
                              ? others.between(emitter_.lifetime, emitter_.maxLifetime)
                              : emitter_.lifetime;
  Vec3 offset = emitter_.shape == EmitterShape::Sphere ? inSphere(others)
                                                       : spreadBy(emitter_.positionSpread, 0);
  Vec3 outward = offset;
  if (emitter_.shape == EmitterShape::Mesh) offset = onMesh(others, outward);

  Vec3 position = emitter_.particle.position;
  if (entry_.movedFrom && !isOfBurst) position += (*entry_.movedFrom - position) * (1 - share);
  position += offset;
  Vec3 velocity = capHeight_ != 0 ? inCone(others) : emitter_.particle.velocity;
  velocity += spreadBy(emitter_.velocitySpread, 3);
  if (emitter_.outwardSpeed != 0) {
    while (outward == Vec3{} ||
           (emitter_.positionSpread == Vec3{} && !emitter_.mesh && dot(outward, outward) > 1))
      outward = withinSpread(others, {1, 1, 1});  // From a point, any way is out.
    velocity += outward * (emitter_.outwardSpeed / lengthOf(outward));
  }
  if (!carrier_) return {position, velocity, lifetime};

  const auto& [center, localCenter, ownVelocity, spin, secondsToHit] = *carrier_;
  const double seconds = share * dt_;
  const Quat rotation =
      spin == Vec3{} ? center.rotation : spunSteadily(center.rotation, spin, seconds);
  const Vec3 arm = rotated(rotation, position - localCenter);
  return {
      center.position + ownVelocity * std::min(seconds, secondsToHit) + arm,
      rotated(rotation, velocity) + (ownVelocity + cross(spin, arm)) * emitter_.inheritedVelocity,
      lifetime};
}

}  // namespace fieldstep::detail
