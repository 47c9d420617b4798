#include <algorithm>

#include "tests/contacts/support.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

struct Totals {
  Vec3 momentum;
  Vec3 angularMomentum;
  double energy = 0;
};

Totals totalsOf(const World& world) {
  Totals totals;
  for (const BodyHandle handle : world.bodies()) {
    const BodyDef body = world.body(handle);
    totals.momentum += body.velocity * body.mass;
    totals.angularMomentum += cross(body.position, body.velocity) * body.mass;
    totals.energy += body.mass * dot(body.velocity, body.velocity) / 2;
    if (!world.isRigid(handle)) continue;
    const Vec3 spin = world.angularVelocity(handle);
    const double moment = world.rigidBody(handle).massProperties.inertia.z.z;
    totals.angularMomentum += spin * moment;
    totals.energy += moment * dot(spin, spin) / 2;
  }
  return totals;
}

/// 125 unlike balls that swirl in toward their middle. Particles cannot take the spin that
/// friction gives, so there are none where there is friction.
World implosion(std::uint64_t seed, const ContactProperties& contact) {
  Random random(seed);
  World world({.gravity = {}, .sleep = {.enabled = false}});
  for (int i = 0; i < 125; ++i) {
    const int layer = i / 25;
    const int row = i / 5 % 5;
    const Vec3 position = Vec3{i % 5 - 2.0, row - 2.0, layer - 2.0} + random.vector(0.0625);
    addBall(world, contact.friction == 0 ? Kind(i % 2) : Kind::Sphere,
            {.position = position,
             .velocity = cross({0, 0.5, 0}, position) - position + random.vector(0.5),
             .mass = 0.5 + random.positive(4),
             .radius = 0.25 + random.positive(0.125),
             .contact = contact});
  }
  return world;
}

}  // namespace

TEST_CASE("a crowd's collisions keep its momentum and angular momentum, and add no energy") {
  const double friction = GENERATE(0.0, 0.8);
  const double restitution = GENERATE(0.0, 0.6);
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    CAPTURE(friction, restitution, seed);
    World world = implosion(seed, {.friction = friction, .restitution = restitution});
    const Totals before = totalsOf(world);
    double mostEnergy = 0;
    for (int step = 0; step < 90; ++step) {
      world.step();
      mostEnergy = std::max(mostEnergy, totalsOf(world).energy);
    }
    const Totals after = totalsOf(world);
    CHECK(after.momentum == near(before.momentum, 1e-10));
    CHECK(after.angularMomentum ==
          near(before.angularMomentum, 0.005 * length(before.angularMomentum)));
    CHECK(mostEnergy <= before.energy * (1 + 1e-12));
    CHECK(after.energy < 0.7 * before.energy);
  }
}

TEST_CASE("an elastic crowd keeps its energy") {
  World world = implosion(1, kElastic);
  const Totals before = totalsOf(world);
  const Vec3 first = world.velocity(world.bodies().front());
  world.advance(90);
  CHECK(world.velocity(world.bodies().front()) != first);
  CHECK(totalsOf(world).energy == near(before.energy, 0.05 * before.energy));
}

TEST_CASE("a head-on hit follows Newton's law of restitution") {
  const Kind kind = GENERATE(Kind::Particle, Kind::Sphere);
  const double mass = GENERATE(1.0, 3.0, 0.001, 1000.0);
  for (const double restitution : {0.0, 0.5, 1.0}) {
    // The gaps put the hit at different moments of a substep.
    for (const double gap : {0.5, 0.507, 0.513}) {
      CAPTURE(kind, mass, restitution, gap);
      const Vec3 along{0.6, 0, -0.8};
      World world(kSpace);
      const BodyHandle a =
          addBall(world, kind,
                  {.velocity = along * 4, .radius = 0.5, .contact = {.restitution = restitution}});
      const BodyHandle b = addBall(
          world, kind,
          {.position = along * (0.75 + gap), .velocity = -along, .mass = mass, .radius = 0.25});
      world.advance(20);
      const double shared = (4 - mass) / (1 + mass);
      CHECK(world.velocity(a) ==
            near(along * (shared - 5 * restitution * mass / (1 + mass)), 1e-3));
      CHECK(world.velocity(b) == near(along * (shared + 5 * restitution / (1 + mass)), 1e-3));
    }
  }
}

TEST_CASE("after a glancing elastic hit, equal balls part at a right angle") {
  World world(kSpace);
  const BodyHandle a = world.addBody({.velocity = {2, 0, 0}, .radius = 0.5, .contact = kElastic});
  const BodyHandle b = world.addBody({.position = {2, 0.6, 0}, .radius = 0.5, .contact = kElastic});
  world.advance(60);
  CHECK(world.velocity(b) == near(Vec3{0.8, 0.6, 0} * 1.6, 0.03));
  CHECK(dot(world.velocity(a), world.velocity(b)) == near(0, 0.01));
}

TEST_CASE("a ball bounces to its height times the square of the greater restitution") {
  const Kind kind = GENERATE(Kind::Particle, Kind::Sphere);
  for (const auto& [own, floor] : {std::pair{0.8, 0.3}, {0, 0.5}, {1, 1}, {0, 0}}) {
    CAPTURE(kind, own, floor);
    World world;
    addStatic(world, Plane{}, {}, {.restitution = floor});
    const BodyHandle ball = addBall(
        world, kind, {.position = {0, 2.25, 0}, .radius = 0.25, .contact = {.restitution = own}});
    world.advance(40);  // It lands in the 39th.
    double height = 0;
    for (int step = 0; step < 45; ++step) {
      world.step();
      height = std::max(height, world.position(ball).y - 0.25);
    }
    CHECK(height == near(2 * std::pow(std::max(own, floor), 2), 0.04));
  }
}

TEST_CASE("a bouncy ball comes to rest, and an elastic one gains no height") {
  World world;
  addStatic(world, Plane{});
  const BodyHandle bouncy =
      world.addBody({.position = {0, 1, 0}, .radius = 0.25, .contact = {.restitution = 0.7}});
  const BodyHandle elastic =
      world.addBody({.position = {5, 1, 0}, .radius = 0.25, .contact = kElastic});
  double highest = 0;
  for (int step = 0; step < 1800; ++step) {
    world.step();
    highest = std::max(highest, world.position(elastic).y);
  }
  CHECK(world.isSleeping(bouncy));
  CHECK(highest < 1.05);
}

TEST_CASE("a moving bat returns a ball with twice its own speed added") {
  World world(kSpace);
  addMoving(world, Box{{0.5, 1, 1}}, {{-2, 0, 0}}, {3, 0, 0}, {}, kElastic);
  const BodyHandle ball = world.addBody({.velocity = {-2, 0, 0}, .radius = 0.25});
  world.advance(30);
  CHECK(world.velocity(ball) == near({8, 0, 0}, 1e-3));
}

TEST_CASE("coincident particles part, about a centre that stays") {
  const int count = GENERATE(2, 3, 12);
  CAPTURE(count);
  World world(kSpace);
  for (int i = 0; i < count; ++i) world.addBody({.position = {1, 2, 3}, .radius = 0.1});
  world.advance(120);
  Vec3 sum;
  for (const Vec3 position : world.positions()) sum += position;
  CHECK(sum / count == near({1, 2, 3}, count == 2 ? 1e-9 : 0.01));  // The speed limit is per ball.
  CHECK(worstOverlap(world, world.bodies()) < 0.01);
  CHECK(topSpeed(world, world.bodies()) < 0.01);
}

TEST_CASE("an overlap at creation is undone no faster than the limit, and leaves no speed") {
  const double limit = GENERATE(3.0, 0.5);
  const bool fixed = GENERATE(false, true);
  const double restitution = GENERATE(0.0, 1.0);
  CAPTURE(limit, fixed, restitution);
  World world(limit == 3 ? kSpace
                         : WorldSettings{.gravity = {}, .contacts = {.maxSeparationSpeed = limit}});
  const BodyHandle a = fixed ? addStatic(world, Sphere{1}) : world.addBody({.radius = 1});
  const BodyHandle b = world.addBody(
      {.position = {0.5, 0, 0}, .radius = 1, .contact = {.restitution = restitution}});
  double distance = 0.5;
  double fastest = 0;
  for (int step = 0; step < 300; ++step) {
    world.step();
    const double now = length(world.position(b) - world.position(a));
    fastest = std::max(fastest, (now - distance) / kDt);
    distance = now;
  }
  CHECK(fastest <= limit * (1 + 1e-9));
  CHECK(fastest > limit / 2);
  CHECK(distance == near(2, 0.02));
  CHECK(topSpeed(world, {a, b}) < 1e-6);
}

TEST_CASE("balls a hundred times apart in size all meet") {
  // Grains fly at a large ball from every side, and at each other in pairs further out.
  World world(kSpace);
  Random random(3);
  const BodyHandle large = world.addBody({.mass = 1e9, .radius = 5, .contact = kElastic});
  std::vector<std::pair<BodyHandle, Vec3>> grains;
  const auto addGrain = [&](Vec3 position, Vec3 velocity) {
    grains.emplace_back(
        world.addBody(
            {.position = position, .velocity = velocity, .radius = 0.05, .contact = kElastic}),
        velocity);
  };
  for (int i = 0; i < 60; ++i) {
    const Vec3 out = rotate(rotationAbout({0, 1, 0}, 2.4 * i),
                            rotate(rotationAboutZ(std::asin((i - 29.5) / 30)), {1, 0, 0}));
    const double gap = 0.1 + random.positive(0.5);
    addGrain(out * (5 + gap), out * -2);
    addGrain(out * (20 + gap), out * -2);
    addGrain(out * (20 - gap), out * 2);
  }
  world.advance(30);
  for (const auto& [grain, velocity] : grains)
    CHECK(world.velocity(grain) == near(-velocity, 1e-3));
  CHECK(length(world.velocity(large)) < 1e-6);
}

TEST_CASE("balls meet however far they are from the origin and from each other") {
  World world(kSpace);
  std::vector<BodyHandle> struck;
  for (const Vec3 place : {Vec3{}, {1e7, -3e8, 5}, {-1e11, 1e11, 1e11}, {0, 1e200, -1e300}}) {
    world.addBody({.position = place, .velocity = {2, 0, 0}, .radius = 0.5, .contact = kElastic});
    struck.push_back(world.addBody({.position = place + Vec3{1.5, 0, 0}, .radius = 0.5}));
  }
  world.advance(30);
  for (const BodyHandle ball : struck) {
    CAPTURE(world.position(ball));
    CHECK(world.velocity(ball) == near({2, 0, 0}, 0.01));
  }
}

TEST_CASE("a contact far from the origin keeps a velocity too small to move the body") {
  const Kind kind = GENERATE(Kind::Particle, Kind::Sphere);
  World world({.dt = 4e-3, .sleep = {.enabled = false}});
  addStatic(world, Plane{}, {}, kSlick);
  const BodyHandle low =
      addBall(world, kind, {.position = {1e9, 0.5, 0}, .velocity = {1e-5, 0, 0}, .radius = 0.5});
  const BodyHandle high =
      addBall(world, kind, {.position = {1e9, 1.5, 0}, .velocity = {1e-5, 0, 0}, .radius = 0.5});
  world.advance(250);
  CHECK(world.position(high).y == near(1.5, 0.01));
  CHECK(world.velocity(low).x == near(1e-5, 1e-15));
  CHECK(world.velocity(high).x == near(1e-5, 1e-15));
}

}  // namespace fieldstep::test
