// Contacts must not make energy, or pass it to what they do not touch.

#include "tests/contacts/support.h"

namespace fieldstep::test {

TEST_CASE("a bouncy ball does not hit one that lies behind a wall") {
  const double speed = GENERATE(1.0, 20.0, 300.0);
  const double restitution = GENERATE(0.0, 0.5);
  CAPTURE(speed, restitution);
  World world(kSpace);
  addStatic(world, Box{{0.001, 5, 5}});
  const BodyHandle thrown = world.addBody({.position = {-0.11, 0, 0},
                                           .velocity = {speed, 0, 0},
                                           .radius = 0.1,
                                           .contact = {.restitution = restitution},
                                           .ccd = {CcdMode::Swept}});
  const BodyHandle hidden = world.addBody({.position = {0.102, 0, 0}, .radius = 0.1});
  world.advance(3);
  CHECK(world.velocity(thrown) == near({-speed * restitution, 0, 0}, 1e-3 * speed));
  CHECK(world.velocity(hidden) == near(Vec3{}, 1e-3 * speed));
}

TEST_CASE("a bullet hits the nearer of two balls, whichever was made first") {
  const bool nearFirst = GENERATE(true, false);
  World world(kSpace);
  world.addBody(
      {.velocity = {300, 0, 0}, .radius = 0.1, .contact = kElastic, .ccd = {CcdMode::Swept}});
  const auto add = [&](Vec3 place) {
    return world.addBody({.position = place, .radius = 0.1, .contact = kElastic});
  };
  const BodyHandle early = add(nearFirst ? Vec3{0.4, 0.14, 0} : Vec3{1.2, 0, 0});
  const BodyHandle late = add(nearFirst ? Vec3{1.2, 0, 0} : Vec3{0.4, 0.14, 0});
  world.step();
  const double cosine = std::sqrt(1 - 0.7 * 0.7);
  CHECK(world.velocity(nearFirst ? early : late) ==
        near(Vec3{cosine, 0.7, 0} * (300 * cosine), 1e-6));
  CHECK(world.velocity(nearFirst ? late : early) == Vec3{});
}

TEST_CASE("without restitution a heavy ball does not rebound from a stack") {
  const auto [count, mass] = GENERATE(std::pair(1, 100.0), std::pair(5, 10.0));
  World world;
  addStatic(world, Plane{});
  for (int i = 0; i < count; ++i) world.addBody({.position = {0, 0.1 + 0.2 * i, 0}, .radius = 0.1});
  const BodyHandle heavy =
      world.addBody({.position = {0, 2.1 + 0.2 * count, 0}, .mass = mass, .radius = 0.1});
  double rise = 0;
  for (int step = 0; step < 300; ++step) {
    world.step();
    rise = std::max(rise, world.velocity(heavy).y);
  }
  CHECK(rise < 0.05);
  CHECK(world.position(heavy).y == near(0.1 + 0.2 * count, 0.03));
}

TEST_CASE("without restitution a row that is struck moves off as one") {
  World world(kSpace);
  world.addBody({.position = {-0.5, 0, 0}, .velocity = {11, 0, 0}, .radius = 0.1});
  for (int i = 0; i < 10; ++i) world.addBody({.position = {0.2 * i, 0, 0}, .radius = 0.1});
  world.advance(60);
  for (const Vec3 velocity : world.velocities()) CHECK(velocity == near({1, 0, 0}, 0.01));
}

TEST_CASE("a lid does not press balls through a terrain, and they do not spring up when it goes") {
  World world;
  addStatic(world, flatTerrain(2, 1), {{-1, 0, -1}});
  std::vector<BodyHandle> balls(3);
  for (int i = 0; i < 3; ++i)
    balls[i] = world.addBody({.position = {0, 0.1 + 0.2 * i, 0}, .radius = 0.1});
  const BodyHandle lid = addMoving(world, Box{{2, 0.5, 2}}, {{0, 1.1, 0}}, {0, -0.5, 0});
  world.advance(15);
  CHECK(world.position(balls[0]).y > 0.09);
  world.removeBody(lid);
  world.step();
  CHECK(topSpeed(world, balls) < 0.2);
}

TEST_CASE("a ball that goes round a planet keeps its speed") {
  const Kind kind = GENERATE(Kind::Particle, Kind::Sphere);
  const bool dynamic = GENERATE(false, true);
  CAPTURE(kind, dynamic);
  World world(kSpace);
  if (dynamic) {
    world.addBody({.mass = 1e12, .gravityScale = 0, .radius = 2});
  } else {
    addStatic(world, Sphere{2});
  }
  world.addGravityField({});
  const bool rolls = kind == Kind::Sphere;
  const BodyHandle ball = addBall(world, kind,
                                  {.position = {0, 2.1, 0},
                                   .velocity = {2, 0, 0},
                                   .radius = 0.1,
                                   .contact = {rolls ? 0.5 : 0}});
  world.advance(120);
  const double speed = length(world.velocity(ball));
  world.advance(1800);
  CHECK(speed == near(rolls ? 10.0 / 7 : 2, 0.01));
  CHECK(length(world.velocity(ball)) == near(speed, 1e-3));
}

TEST_CASE("nothing snags on the seams of boxes that move together") {
  World world;
  for (int i = 0; i < 20; ++i)
    addMoving(world, Box{{0.25, 0.5, 1}}, {{0.5 * i, -0.5, 0}}, {0.01, 0, 0});
  const BodyHandle ball = world.addBody(
      {.position = {0, 0.1, 0}, .velocity = {8, 0, 0}, .radius = 0.1, .contact = kElastic});
  for (int step = 0; step < 60; ++step) {
    world.step();
    REQUIRE(world.velocity(ball) == near({8, 0, 0}, 1e-6));
  }
}

TEST_CASE("a rack of spheres rolls down the gentlest slope as one alone does") {
  World world;
  addStatic(world, Plane{{0.001, 1, 0}});
  std::vector<BodyHandle> balls(12);
  for (int i = 0; i < 12; ++i)
    balls[i] = addBall(world, Kind::Sphere, {.position = {0, 0.1, 0.205 * i}, .radius = 0.1});
  world.advance(600);
  CHECK(world.position(balls[5]).x == near(5.0 / 7 * kGravity * 0.001 * 100 / 2, 0.002));
}

TEST_CASE("a heap of spheres sleeps although one of them was spinning in a gap") {
  World world;
  addStatic(world, Plane{});
  std::vector<BodyHandle> balls(12);
  for (int i = 0; i < 12; ++i)
    balls[i] = addBall(world, Kind::Sphere, {.position = {0, 0.1, 0.205 * i}, .radius = 0.1});
  world.setAngularVelocity(balls[5], {0, 3, 0});
  world.advance(120);
  CHECK(sleeperCount(world) == 12);
}

TEST_CASE("a ball falls when the one under it is moved away and put to sleep") {
  World world;
  addStatic(world, Plane{});
  const BodyHandle under = world.addBody({.position = {0, 0.1, 0}, .radius = 0.1});
  const BodyHandle over = world.addBody({.position = {0, 0.3, 0}, .radius = 0.1});
  world.advance(60);
  REQUIRE(world.isSleeping(over));
  world.setPosition(under, {9, 0.1, 0});
  world.sleep(under);
  world.advance(60);
  CHECK(world.position(over).y == near(0.1, 1e-3));
}

TEST_CASE("a sensor against a wall notices a ball that bounces there within a substep") {
  World world(kSpace);
  addStatic(world, Plane{{-1, 0, 0}}, {{1, 0, 0}});
  addStatic(world, Box{{0.01, 1, 1}}, {{0.99, 0, 0}}, {.sensor = true});
  world.addBody(
      {.position = {0.7, 0, 0}, .velocity = {40, 0, 0}, .radius = 0.05, .contact = kElastic});
  world.step();
  const std::vector<ContactEvent> events = eventsOf(world);
  REQUIRE(events.size() == 2);
  CHECK(events[1].sensor);
}

TEST_CASE("crowds that ignore their like still meet each other") {
  World world({.gravity = {}, .contacts = {.maxSeparationSpeed = 0}});
  constexpr std::uint32_t kCrowds = 6;
  for (std::uint32_t i = 0; i < 3 * kCrowds; ++i) {
    const std::uint32_t own = 1U << i % kCrowds;
    world.addBody({.position = {0.01 * i, 0, 0},
                   .radius = 1,
                   .contact = {.collisionGroups = own, .collisionMask = ~own}});
  }
  world.step();
  CHECK(eventsOf(world).size() == 18 * 15 / 2);
}

}  // namespace fieldstep::test
