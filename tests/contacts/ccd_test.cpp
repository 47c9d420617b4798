#include <algorithm>
#include <numbers>

#include "tests/contacts/support.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

/// Fires a ball of radius 0.05 along X at an equal one, and gives the speed that the other takes.
double speedPassedOn(double speed, const Ccd& own, const Ccd& other, double distance,
                     double aside = 0) {
  World world(weightless(kDt));
  world.addBody({.velocity = {speed, 0, 0}, .radius = 0.05, .contact = kElastic, .ccd = own});
  const BodyHandle target =
      world.addBody({.position = {distance, aside, 0}, .radius = 0.05, .ccd = other});
  world.advance(10);
  return world.velocity(target).x;
}

}  // namespace

TEST_CASE("no ball passes through a thin wall of any shape, in any CCD mode") {
  const CcdMode mode = GENERATE(CcdMode::Disabled, CcdMode::Speculative, CcdMode::Swept);
  const int substeps = GENERATE(1, 4);
  const Quat facingBack = rotationAboutZ(std::numbers::pi / 2);
  for (const Slab& slab : slabs(0.1)) {
    for (const double speed : {60.0, 6000.0}) {
      for (const Kind kind : {Kind::Particle, Kind::Sphere}) {
        CAPTURE(mode, substeps, slab.name, speed, kind);
        World world(weightless(kDt, substeps));
        addStatic(world, slab.shape,
                  {Vec3{0.45, 0, 0} + rotate(facingBack, slab.offset), facingBack});
        const BodyHandle ball =
            addBall(world, kind, {.velocity = {speed, 0, 0}, .radius = 0.05, .ccd = {mode}});
        world.step();
        CHECK(world.position(ball).x <= 0.4 + 1e-9);
        world.advance(5);
        CHECK(world.position(ball).x == near(0.4, 1e-3));
        CHECK(length(world.velocity(ball)) < 1e-3);
      }
    }
  }
}

TEST_CASE("a fast ball bounces off a wall with its restitution") {
  for (const Slab& slab : slabs(0.1)) {
    CAPTURE(slab.name);
    World world(kSpace);
    addStatic(world, slab.shape, {slab.offset}, {.restitution = 0.5});
    const BodyHandle ball =
        world.addBody({.position = {0, 0.45, 0}, .velocity = {0, -600, 0}, .radius = 0.05});
    world.advance(2);
    CHECK(world.velocity(ball) == near({0, 300, 0}, 0.01));
  }
}

TEST_CASE("a thin sheet stops a ball that a force or a blow speeds up within the step") {
  const bool struck = GENERATE(false, true);
  CAPTURE(struck);
  World world(kSpace);
  addStatic(world, flatTerrain(2, 4), {{-3, 0, -2}});
  const BodyHandle ball =
      world.addBody({.position = {0, 0.3, 0}, .radius = 0.05, .contact = kElastic});
  world.step();
  BodyHandle hammer;
  if (struck) {
    hammer = world.addBody({.position = {0, 0.5, 0}, .velocity = {0, -200, 0}, .radius = 0.05});
  } else {
    world.applyForce(ball, {0, -1e5, 0});
  }
  world.advance(5);
  CHECK(world.position(ball).y > 0.04);
  CHECK((struck ? world.velocity(hammer).y > 199
                : length(world.velocity(ball)) < 1.1 * std::sqrt(2 * 1e5 * 0.25)));
}

TEST_CASE("a heavy ball does not press a light one through a thin sheet") {
  World world;
  addStatic(world, flatTerrain(2, 4), {{-3, 0, -2}});
  const BodyHandle light = world.addBody({.position = {0, 0.05, 0}, .radius = 0.05});
  world.addBody({.position = {0, 2, 0}, .velocity = {0, -10, 0}, .mass = 1000, .radius = 0.5});
  world.advance(120);
  CHECK(world.position(light).y > 0);
}

TEST_CASE("a fast collider does not pass through a ball") {
  for (const Slab& slab : slabs(0.1)) {
    CAPTURE(slab.name);
    World world(kSpace);
    addMoving(world, slab.shape, {slab.offset}, {0, 120, 0});
    const BodyHandle ball = world.addBody({.position = {0, 0.8, 0}, .radius = 0.05});
    world.advance(3);
    CHECK(world.position(ball) == near({0, 6.05, 0}, 0.01));
    CHECK(world.velocity(ball) == near({0, 120, 0}, 0.01));
  }
}

TEST_CASE("a fast blade hits a ball that its tip sweeps past within a substep") {
  World world(kSpace);
  addMoving(world, Box{{5, 0.01, 1}}, {}, {}, {0, 0, 20});
  const BodyHandle ball =
      world.addBody({.position = {4, 0.85, 0}, .radius = 0.05, .contact = kSlick});
  world.advance(2);
  // From the hit on, it slides out along the blade as a bead does on a turning rod.
  const double reach = std::hypot(4, 0.85);
  const double turn = 20 * 2 * kDt - std::asin(0.85 / reach) + 0.06 / reach;
  CHECK(length(world.velocity(ball)) == near(20 * reach * std::sqrt(std::cosh(2 * turn)), 5));
}

TEST_CASE("fast balls never leave a closed mesh") {
  const TriangleMesh octahedron(
      {{2, 0, 0}, {-2, 0, 0}, {0, 2, 0}, {0, -2, 0}, {0, 0, 2}, {0, 0, -2}},
      {{0, 2, 4}, {2, 1, 4}, {1, 3, 4}, {3, 0, 4}, {2, 0, 5}, {1, 2, 5}, {3, 1, 5}, {0, 3, 5}});
  const double speed = GENERATE(16.0, 256.0);
  const double restitution = GENERATE(0.0, 1.0);
  CAPTURE(speed, restitution);
  World world;
  addStatic(world, octahedron, {}, {.friction = 0, .restitution = restitution});
  Random random(6);
  for (int i = 0; i < 100; ++i) {
    world.addBody(
        {.position = random.vector(0.5), .velocity = random.vector(speed), .radius = 0.03});
  }
  double furthest = 0;
  for (int step = 0; step < 60; ++step) {
    world.step();
    for (const Vec3 p : world.positions()) {
      furthest = std::max(furthest, std::abs(p.x) + std::abs(p.y) + std::abs(p.z));
    }
  }
  CHECK(furthest == near(1.95, 0.05));
}

TEST_CASE("a ball hits another at any speed, and misses one beside its path") {
  const Ccd ccd = GENERATE(Ccd{}, Ccd{CcdMode::Speculative, 0.1}, Ccd{CcdMode::Swept});
  for (const double speed : {6.0, 60.0, 6000.0}) {
    CAPTURE(ccd.mode, speed);
    const double distance = speed < 10 ? 0.33 : 2.5;
    CHECK(speedPassedOn(speed, ccd, {}, distance) == near(speed, 1e-6));
    CHECK(speedPassedOn(speed, ccd, ccd, distance) == near(speed, 1e-6));
    CHECK(speedPassedOn(speed, ccd, ccd, distance, 0.06) == near(speed * 0.64, speed * 0.02));
    CHECK(speedPassedOn(speed, ccd, ccd, distance, 0.11) == 0);
  }
}

}  // namespace fieldstep::test
