#include "tests/contacts/random_contacts.h"

#include <cmath>

#include "tests/contacts/builders.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

constexpr std::size_t kBinParts = 5;

ContactProperties randomContact(Random& random) {
  ContactProperties contact{.friction = random.oneIn(4) ? 0 : random.positive(1),
                            .restitution = random.oneIn(3) ? random.positive(1) : 0,
                            .collisionGroups = random.oneIn(8) ? 2 : kAllGroups,
                            .collisionMask = random.oneIn(8) ? 1 : kAllGroups,
                            .sensor = random.oneIn(16)};
  if (random.oneIn(3)) contact.staticFriction = contact.friction + random.positive(1);
  if (random.oneIn(4)) contact.rollingFriction = random.positive(0.25);
  return contact;
}

Vec3 randomPlace(Random& random, double halfWidth) {
  return {random.around(1) * halfWidth, random.positive(2), random.around(1) * halfWidth};
}

BodyDef randomBall(Random& random, double halfWidth) {
  return {.position = randomPlace(random, halfWidth),
          .velocity = random.vector(random.oneIn(16) ? 64 : 2),
          .mass = 0.5 + random.positive(4),
          .linearDamping = random.oneIn(4) ? random.positive(2) : 0,
          .radius = random.oneIn(16) ? 0 : 0.125 + random.positive(0.25),
          .contact = randomContact(random),
          .ccd = {CcdMode(random.below(3)), random.positive(2)}};
}

void addRandomBall(World& world, Random& random, double halfWidth) {
  const BodyDef ball = randomBall(random, halfWidth);
  addBall(world, ball.radius == 0 ? Kind::Particle : Kind(random.below(2)), ball);
}

void addRandomCollider(World& world, Random& random, double halfWidth) {
  const std::vector<Slab> shapes = slabs(0.5);
  const Shape& shape = shapes[1 + random.below(shapes.size() - 1)].shape;  // Not the plane.
  const Pose pose{randomPlace(random, halfWidth), randomRotation(random)};
  const ContactProperties contact = randomContact(random);
  const BodyHandle body = addStatic(world, shape, pose, contact);
  if (random.oneIn(2)) return;
  world.setType(body, BodyType::KinematicVelocity);
  world.setVelocity(body, random.vector(0.5));
  world.setAngularVelocity(body, random.vector(1));
}

void editBall(World& world, BodyHandle ball, Random& random) {
  const BodyDef other = randomBall(random, 2);
  switch (random.below(9)) {
    case 0: return world.setPosition(ball, other.position);
    case 1: return world.setVelocity(ball, other.velocity);
    case 2: return world.setMass(ball, other.mass);
    case 3: return world.setCcd(ball, other.ccd);
    case 4: return world.applyForce(ball, random.vector(64));
    case 5: return world.sleep(ball);
    case 6: return world.wake(ball);
    default: break;
  }
  if (!world.isRigid(ball)) {
    world.setRadius(ball, other.radius);
    world.setContactProperties(ball, other.contact);
  } else if (random.oneIn(2)) {
    world.setColliders(ball, {{.shape = Sphere{0.125 + other.radius}, .contact = other.contact}});
  } else {
    world.setType(ball, BodyType(1 + random.below(4)));
  }
}

void editCollider(World& world, BodyHandle body, Random& random) {
  const Pose pose = world.pose(body);
  const Pose moved{pose.position + random.vector(0.125), pose.rotation};
  if (random.oneIn(2)) return world.setPose(body, moved);
  if (std::holds_alternative<Sphere>(world.colliders(body)[0].shape)) {
    return world.setType(body, BodyType::Dynamic);
  }
  world.setType(body, BodyType::KinematicPosition);
  world.setKinematicTarget(body, moved);
}

}  // namespace

World randomContactWorld(std::uint64_t seed, std::size_t ballCount) {
  Random random(seed);
  World world({.substeps = 1 + static_cast<int>(random.below(4)),
               .fieldSampling = FieldSampling(random.below(2)),
               .integrator = Integrator(random.below(2)),
               .stableDrag = random.oneIn(2),
               .sleep = {true, 0.125, 0.5, 0.125},
               .contacts = {.iterations = 1 + static_cast<int>(random.below(3))},
               .maxSubsteps = ballCount > 1000 || random.oneIn(2) ? 12 : 0});
  const double halfWidth = 0.5 + std::sqrt(static_cast<double>(ballCount)) / 4;
  addBin(world, halfWidth);
  for (std::size_t i = 0; i < ballCount; ++i) {
    if (i % 64 == 0 || i < 3) addRandomCollider(world, random, halfWidth);
    addRandomBall(world, random, halfWidth);
  }
  addStatic(world, Box{{1, 0.5, 1}}, {{0, 19.5, 0}});
  for (const double y : {20.25, 20.75, 21.25}) {
    addBall(world, Kind(random.below(2)), {.position = {0, y, 0}, .groups = 1, .radius = 0.25});
  }

  if (random.oneIn(2))
    world.fields().add(turbulenceField({.amplitude = 4}), Units::Force, {.groups = 2});
  if (random.oneIn(2)) world.fields().add(dragField(0.5), Units::Force);
  if (random.oneIn(3)) {
    world.addGravityField({.range = 2,
                           .combine = GravityCombine::Add,
                           .owner = world.bodies()[kBinParts + random.below(2)]});
  }
  if (random.oneIn(2)) {
    world.addEmitter({40, seed, 0.5, randomBall(random, 1), {0.5, 0, 0.5}, {1, 1, 1}});
  }
  return world;
}

void editAtRandom(World& world, std::uint64_t seed) {
  Random random(seed << 32 | world.stepCount());
  if (random.oneIn(2)) return;
  const std::vector<BodyHandle> bodies = world.bodies();
  const BodyHandle body = bodies[kBinParts + random.below(bodies.size() - kBinParts)];
  if (random.oneIn(8)) return world.removeBody(body);
  if (random.oneIn(8)) return addRandomBall(world, random, 1);
  if (random.oneIn(32)) return addRandomCollider(world, random, 1);
  if (random.oneIn(32)) return world.setGravity(Vec3{0, -kGravity, 0} + random.vector(0.5));
  const bool dynamic = !world.isRigid(body) || world.rigidBody(body).type == BodyType::Dynamic;
  (dynamic ? editBall : editCollider)(world, body, random);
}

}  // namespace fieldstep::test
