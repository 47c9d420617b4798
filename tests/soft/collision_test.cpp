#include <algorithm>

#include "tests/soft/measures.h"

namespace fieldstep::test {
namespace {

/// Of eight particles with a radius of 0.1, whose lowest four stand at that height.
SoftBodyHandle addCube(World& world, double height, SoftBodyDef definition = {}) {
  definition.pose.position += {-0.1, height, -0.1};
  return world.addSoftBody(SoftShape(Block{.spacing = 0.2}, {.compliance = 1e-5}), definition);
}

/// Level, 1 m square about the Y axis at y = 0, and pinned all round.
SoftBodyHandle addTrampoline(World& world) {
  const SoftBodyHandle cloth =
      world.addSoftBody(SoftShape(Cloth{11, 11, 0.1}, {.compliance = 1e-4}),
                        {.pose = {{-0.5, 0, -0.5}}, .particleMass = 0.05});
  for (std::size_t i = 0; i < 11; ++i) pinInPlace(world, cloth, {i, 110 + i, 11 * i, 11 * i + 10});
  return cloth;
}

}  // namespace

TEST_CASE("a soft body lands on every shape of collider at any speed, and rests there") {
  const double speed = GENERATE(0.0, 60.0, 1000.0);
  for (const Slab& slab : slabs(0.1)) {
    CAPTURE(slab.name, speed);
    World world(awake(4));
    addStatic(world, slab.shape, {slab.offset}, {.restitution = 1});
    // So small that the smallest shapes hold it too.
    const SoftBodyHandle cloth = world.addSoftBody(
        SoftShape(Cloth{.spacing = 0.004}),
        {.pose = {{-0.002, 0.5, -0.002}}, .velocity = {0, -speed, 0}, .radius = 0.05});
    for (int step = 0; step < 60; ++step) {
      world.step();
      REQUIRE(bottomOf(world, cloth) > 0.045);
    }
    CHECK(bottomOf(world, cloth) == near(0.05, 0.002));
  }
}

TEST_CASE("a cloth drapes over a sphere, and no particle sinks in") {
  World world(awake(8));
  addStatic(world, Sphere{0.5});
  const SoftBodyHandle cloth =
      world.addSoftBody(SoftShape(Cloth{15, 15, 0.1}, {.shearCompliance = 0.1}),
                        {.pose = {{-0.7, 0.7, -0.7}}, .particleMass = 0.01, .linearDamping = 1});
  world.advance(180);
  for (const Vec3 point : pointsOf(world, cloth)) CHECK(length(point) > 0.548);
  CHECK(topOf(world, cloth) == near(0.55, 0.02));
  CHECK(bottomOf(world, cloth) < 0);
}

TEST_CASE("friction holds a soft body on a gentle slope, and slows it on a steep one") {
  const double angle = GENERATE(0.2, 0.45, 0.5, 0.7);
  const bool flat = GENERATE(false, true);
  CAPTURE(angle, flat);
  World world(awake(8, Vec3{std::sin(angle), -std::cos(angle), 0} * kGravity));
  addStatic(world, Plane{});
  const SoftBodyHandle body = world.addSoftBody(
      SoftShape(flat ? SoftForm(Cloth{4, 4, 0.2}) : Block{2, 4, 4, 0.2}), {.pose = {{0, 0.1, 0}}});
  world.advance(30);
  const double x = centerOf(world, body).x;
  const double speed = meanVelocityOf(world, body).x;
  world.advance(60);
  const double acceleration = kGravity * (std::sin(angle) - 0.5 * std::cos(angle));
  if (acceleration < 0) {
    CHECK(centerOf(world, body).x == near(x, 1e-3));
  } else {
    CHECK(meanVelocityOf(world, body).x - speed == near(acceleration, 0.03));
  }
}

TEST_CASE("a moving collider carries a soft body, and a fast one sweeps it up") {
  World world({.substeps = 8});
  SECTION("a lift that also moves sideways") {
    addMoving(world, Box{{5, 0.5, 5}}, {{0, -0.5, 0}}, {0.5, 0.25, 0});
    const SoftBodyHandle cube = addCube(world, 0.1);
    world.advance(120);
    CHECK(meanVelocityOf(world, cube) == near({0.5, 0.25, 0}, 0.005));
    CHECK(bottomOf(world, cube) == near(0.6, 0.002));
  }
  SECTION("a thin plate") {
    const BodyHandle plate = addMoving(world, Box{{5, 0.01, 5}}, {{0, -2, 0}}, {0, 200, 0});
    const SoftBodyHandle cloth = world.addSoftBody(SoftShape(Cloth{4, 4}));
    world.advance(10);
    CHECK(bottomOf(world, cloth) > world.position(plate).y);
  }
}

TEST_CASE("a cloth catches a ball") {
  const Kind kind = GENERATE(Kind::Particle, Kind::Sphere);
  const double mass = GENERATE(0.1, 3.0);
  CAPTURE(kind, mass);
  World world(awake(8));
  const SoftBodyHandle cloth = addTrampoline(world);
  const BodyHandle ball = addBall(
      world, kind, {.position = {0.03, 1, 0.02}, .mass = mass, .linearDamping = 1, .radius = 0.15});
  world.advance(420);
  CHECK(world.position(ball).y - bottomOf(world, cloth) == near(0.19, 0.03));
  CHECK(length(world.velocity(ball)) < 0.1);
  CHECK(worstStrain(world, cloth) < 0.1);
}

TEST_CASE("soft bodies and balls that collide keep their momentum, and gain no energy") {
  World world(awake(8, {}));
  const SoftBodyHandle target = addCube(world, 0);
  addCube(world, 1, {.pose = {{0.03, 0, 0.02}}, .velocity = {0, -2, 0}, .particleMass = 2});
  world.addBody({.position = {-1, 0, 0}, .velocity = {3, 0, 0}, .mass = 4, .radius = 0.3});
  world.advance(60);
  CHECK(totalMomentum(world) == near({12, -32, 0}, 1e-9));
  CHECK(meanVelocityOf(world, target).x > 0.2);
  CHECK(meanVelocityOf(world, target).y < -0.2);
  double energy = 0;
  for (const BodyHandle body : world.bodies()) {
    energy += world.body(body).mass * dot(world.velocity(body), world.velocity(body)) / 2;
  }
  CHECK(energy < 32 + 18);
}

TEST_CASE("jellies stack, and the stack sleeps") {
  World world({.substeps = 8});
  addStatic(world, Plane{});
  std::vector<SoftBodyHandle> stack;
  for (const std::size_t side : {5, 4, 3}) {
    const auto level = static_cast<double>(5 - side);
    stack.push_back(world.addSoftBody(
        SoftShape(Block{2, side, side, 0.2}, {.compliance = 1e-4}),
        {.pose = {{0.1 * level, 0.1 + 0.45 * level, 0.1 * level}}, .particleMass = 0.1}));
  }
  world.advance(300);
  for (std::size_t level = 1; level < 3; ++level) {
    CHECK(bottomOf(world, stack[level]) - topOf(world, stack[level - 1]) == near(0.2, 0.003));
  }
  CHECK(sleeperCount(world) == world.bodyCount() - 1);
}

TEST_CASE("two stacked cloths do not pass through each other") {
  const double height = GENERATE(0.15, 1.0);
  const double turn = GENERATE(0.0, 0.4);
  CAPTURE(height, turn);
  World world(awake(8));
  const SoftBodyHandle lower = addTrampoline(world);
  const SoftBodyHandle upper = world.addSoftBody(
      SoftShape(Cloth{6, 6, 0.1}),
      {.pose = {{-0.25, height, -0.15}, rotationAbout({0, 1, 0}, turn)}, .particleMass = 0.05});
  for (int round = 0; round < 20; ++round) {
    world.advance(6);
    const std::vector<Vec3> net = pointsOf(world, lower);
    for (const Vec3 point : pointsOf(world, upper)) {
      const Vec3 nearest =
          std::ranges::min(net, {}, [&](Vec3 knot) { return length(knot - point); });
      REQUIRE(point.y > nearest.y);
    }
  }
  CHECK(topOf(world, upper) < 0.15);
}

TEST_CASE("a soft body meets itself only when asked to") {
  const bool selfCollision = GENERATE(false, true);
  World world(awake(8));
  addStatic(world, Plane{});
  const SoftBodyHandle cloth =
      world.addSoftBody(SoftShape(Cloth{4, 12, 0.1}, {.shearCompliance = 0.1}),
                        {.particleMass = 0.05, .selfCollision = selfCollision});
  for (std::size_t i = 0; i < 48; ++i) {  // Folded in half.
    const std::size_t row = i / 12;
    const std::size_t column = i % 12;
    world.setPosition(world.particles(cloth)[i],
                      {0.1 * static_cast<double>(std::min(column, 11 - column)),
                       column < 6 ? 0.05 : 0.15, 0.1 * static_cast<double>(row)});
  }
  world.advance(120);
  const double height = pointsOf(world, cloth)[12 + 9].y;
  CHECK(height == (selfCollision ? near(0.135, 0.02) : near(0.05, 0.002)));
}

TEST_CASE("self-collision does not push apart particles that overlap at rest") {
  World world(awake(4, {}));
  const SoftBodyHandle cloth = world.addSoftBody(SoftShape(Cloth{5, 5, 0.1}, {.compliance = 0.01}),
                                                 {.radius = 0.12, .selfCollision = true});
  world.advance(30);
  CHECK(worstStrain(world, cloth) < 1e-9);
}

TEST_CASE("masks, sensors and a radius of 0 let a soft body through") {
  const auto heightAfter = [](const SoftBodyDef& cube, const ContactProperties& obstacle,
                              int kind) {
    World world(awake(8));
    if (kind == 0) addStatic(world, Plane{}, {}, obstacle);
    if (kind == 1) {
      world.addBody({.position = {0, -5, 0},
                     .mass = 1e6,
                     .gravityScale = 0,
                     .radius = 5,
                     .contact = obstacle});
    }
    if (kind == 2) {
      world.addSoftBody(SoftShape(Cloth{6, 6, 0.2}), {.pose = {{-0.4, -0.1, -0.4}},
                                                      .particleMass = 1e6,
                                                      .gravityScale = 0,
                                                      .contact = obstacle});
    }
    const SoftBodyHandle body = addCube(world, 0.2, cube);
    world.advance(60);
    return bottomOf(world, body);
  };
  for (const int kind : {0, 1, 2}) {
    CAPTURE(kind);
    CHECK(heightAfter({.contact = {.collisionMask = 2}}, {.collisionGroups = 6}, kind) > 0);
    CHECK(heightAfter({.contact = {.collisionMask = 1}}, {.collisionGroups = 6}, kind) < -4);
    CHECK(heightAfter({.contact = {.collisionGroups = 1}}, {.collisionMask = 6}, kind) < -4);
    CHECK(heightAfter({}, {.sensor = true}, kind) < -4);
    CHECK(heightAfter({.contact = {.sensor = true}}, {}, kind) < -4);
    CHECK(heightAfter({.radius = 0}, {}, kind) < -4);
  }
}

TEST_CASE("the events of a resting soft body add up to its weight, and a sensor notices it") {
  World world(awake(8));
  addStatic(world, Plane{});
  addStatic(world, Box{{1, 0.05, 1}}, {{0, 0.3, 0}}, {.sensor = true});
  const SoftBodyHandle cube = addCube(world, 0.1);
  world.advance(60);
  double impulse = 0;
  int sensed = 0;
  for (const ContactEvent& event : eventsOf(world)) {
    CHECK(event.phase == ContactPhase::Stay);
    CHECK(world.softBodyOf(event.second.body) == cube);
    impulse += event.impulse;
    sensed += event.sensor ? 1 : 0;
  }
  CHECK(impulse == near(8 * kGravity * kDt, 0.01));
  CHECK(sensed == 4);
}

TEST_CASE("a soft body's hit is reported with its impulse, in whichever substep it falls") {
  const double height = GENERATE(0.11, 0.15, 0.2, 0.25);
  CAPTURE(height);
  World world(awake(8, {}));
  addStatic(world, Plane{});
  addCube(world, height, {.velocity = {0, -10, 0}});
  world.step();
  double impulse = 0;
  for (const ContactEvent& event : eventsOf(world)) impulse += event.impulse;
  CHECK(impulse > 10);
  CHECK(impulse == near(totalMomentum(world).y + 80, 0.01));
}

}  // namespace fieldstep::test
