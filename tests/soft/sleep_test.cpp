#include "tests/soft/measures.h"

namespace fieldstep::test {
namespace {

constexpr std::size_t kJellyParticles = 18;

/// A jelly that has gone to sleep on a table whose top is at y = 0.
struct SleepingJelly {
  World world{{.substeps = 8}};
  BodyHandle table = addStatic(world, Box{{2, 0.5, 2}}, {{0, -0.5, 0}});
  SoftBodyHandle jelly = world.addSoftBody(SoftShape(Block{2, 3, 3, 0.2}, {.compliance = 1e-4}),
                                           {.pose = {{0, 0.2, 0}}});
  BodyHandle corner = world.particles(jelly)[kJellyParticles - 1];

  SleepingJelly() {
    while (sleeperCount(world) == 0 && world.stepCount() < 300) world.step();
    REQUIRE(sleeperCount(world) == kJellyParticles);
  }
};

}  // namespace

TEST_CASE("a soft body sleeps as a whole, and then stays where it is") {
  SleepingJelly scene;
  const std::vector<Vec3> points = pointsOf(scene.world, scene.jelly);
  scene.world.advance(10);
  CHECK(sleeperCount(scene.world) == kJellyParticles);
  CHECK(pointsOf(scene.world, scene.jelly) == points);
  CHECK(topSpeed(scene.world, scene.world.bodies()) == 0);
}

TEST_CASE("a soft body wakes as a whole, and in time sleeps again") {
  SleepingJelly scene;
  World& world = scene.world;
  SECTION("by wake") { world.wake(scene.corner); }
  SECTION("by one particle's velocity") { world.setVelocity(scene.corner, {0.5, 0, 0}); }
  SECTION("by a pin") { world.pin(scene.corner, world.position(scene.corner) + Vec3{0, 0.005, 0}); }
  SECTION("by a change of gravity") { world.setGravity({0, -12, 0}); }
  SECTION("by a support that is lowered") { world.setPose(scene.table, {{0, -0.6, 0}}); }
  world.step();
  CHECK(sleeperCount(world) == 0);
  world.advance(300);
  CHECK(sleeperCount(world) == kJellyParticles);
}

TEST_CASE("a sleeping soft body falls as one when its support is removed") {
  SleepingJelly scene;
  scene.world.removeBody(scene.table);
  scene.world.advance(60);
  CHECK(meanVelocityOf(scene.world, scene.jelly) == near({0, -kGravity, 0}, 1e-9));
}

TEST_CASE("whatever hits a sleeping soft body wakes it") {
  SleepingJelly scene;
  World& world = scene.world;
  const Vec3 above{0.2, 1, 0.2};
  SECTION("a ball") { world.addBody({.position = above, .velocity = {0, -3, 0}, .radius = 0.2}); }
  SECTION("a collider") { addMoving(world, Sphere{0.2}, {above}, {0, -1.8, 0}); }
  SECTION("a soft body") {
    world.addSoftBody(SoftShape(Cloth{.spacing = 0.2}), {.pose = {above}, .velocity = {0, -3, 0}});
  }
  world.step();
  CHECK(sleeperCount(world) == kJellyParticles);
  world.advance(15);
  CHECK(sleeperCount(world) == 0);
}

TEST_CASE("a ball that sleeps on a soft body falls when that is removed") {
  SleepingJelly scene;
  World& world = scene.world;
  const BodyHandle ball = world.addBody({.position = {0.1, 0.6, 0.1}, .radius = 0.15});
  world.advance(240);
  REQUIRE(sleeperCount(world) == kJellyParticles + 1);
  REQUIRE(world.position(ball).y > 0.4);
  world.removeSoftBody(scene.jelly);
  world.advance(60);
  CHECK(world.position(ball).y == near(0.15, 0.002));
}

TEST_CASE("a hanging rope sleeps, and wakes when what holds it changes") {
  World world({.substeps = 8, .gravity = {10, 0, 0}});
  const BodyHandle hook = world.addRigidBody({.type = BodyType::KinematicVelocity});
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{4, 0.25}), {.radius = GENERATE(0.0, 0.1)});
  const BodyHandle end = world.particles(rope)[0];
  const BodyHandle load = world.addRigidBody({.pose = {{1, 0, 0}}});
  world.attach(end, hook);
  world.attach(world.particles(rope)[3], load);
  world.advance(240);
  REQUIRE(world.isSleeping(end));
  REQUIRE(world.isSleeping(load));

  SECTION("it is released") { world.release(end); }
  SECTION("the hook is removed") { world.removeBody(hook); }
  SECTION("the hook starts to move") { world.setVelocity(hook, {1, 0, 0}); }
  SECTION("the hook is put elsewhere") { world.setPose(hook, {{0.2, 0, 0}}); }
  SECTION("the hook becomes dynamic") { world.setType(hook, BodyType::Dynamic); }
  SECTION("the load is thrown") { world.setVelocity(load, {0, 5, 0}); }
  SECTION("the rope is removed") { world.removeSoftBody(rope); }
  world.advance(15);
  CHECK(sleeperCount(world) == 0);
  CHECK(length(world.position(load) - Vec3{1, 0, 0}) > 0.05);
}

TEST_CASE("a soft body stays awake in slow flight, and on a pin that creeps") {
  World world({.gravity = {-0.05, 0, 0}, .sleep = {.linearThreshold = 0.05}});
  const SoftBodyHandle flying = world.addSoftBody(SoftShape(Block{}), {.velocity = {0.2, 0, 0}});
  const SoftBodyHandle towed =
      world.addSoftBody(SoftShape(Rope{}), {.pose = {{0, 5, 0}}, .gravityScale = 0});
  world.pin(world.particles(towed)[1], {0.1, 5, 0}, {0.001, 0, 0});
  world.advance(480);
  CHECK(meanVelocityOf(world, flying) == near({-0.2, 0, 0}, 1e-9));
  CHECK(pointsOf(world, towed)[1] == near({0.108, 5, 0}, 1e-9));
}

TEST_CASE("a soft jelly sleeps soon after its wobble has fallen under the threshold") {
  World world({.substeps = 10});
  addStatic(world, Plane{});
  world.addSoftBody(SoftShape(Block{5, 5, 5}, {.compliance = 1e-3}),
                    {.pose = {{0, 0.2, 0}}, .particleMass = 0.1});
  int slowSteps = 0;
  while (sleeperCount(world) == 0 && slowSteps < 120 && world.stepCount() < 900) {
    world.step();
    slowSteps = topSpeed(world, world.bodies()) < 0.01 ? slowSteps + 1 : 0;
  }
  CHECK(sleeperCount(world) == 125);
}

TEST_CASE("a rope that lies against the ball that it is attached to sleeps") {
  World world({.substeps = 8});
  addStatic(world, Plane{});
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{11, 0.1}), {.pose = {{0.2, 0.2, 0}}, .particleMass = 0.05});
  world.attach(world.particles(rope)[0],
               addBall(world, Kind::Sphere, {.position = {0, 0.2, 0}, .mass = 2, .radius = 0.2}));
  world.advance(1200);  // The ball rocks on the rope at first.
  CHECK(sleeperCount(world) == 12);
}

TEST_CASE("a faint pull keeps moving cloth that lies on ice") {
  World world({.gravity = {0.005, -kGravity, 0}});
  addStatic(world, Plane{}, {}, kSlick);
  const SoftBodyHandle cloth = world.addSoftBody(SoftShape(Cloth{}), {.pose = {{0, 0.05, 0}}});
  world.advance(600);
  CHECK(meanVelocityOf(world, cloth) == near({0.05, 0, 0}, 1e-6));
}

TEST_CASE("a wind that acts only on triangles wakes a flag") {
  World world({.substeps = 8});
  const SoftBodyHandle flag =
      world.addSoftBody(SoftShape(Cloth{4, 4}, {.drag = 1}),
                        {.pose = {{}, {1, 0, 0, 1}}, .particleMass = 0.01, .linearDamping = 1});
  pinInPlace(world, flag, {0, 1, 2, 3});
  world.advance(280);
  REQUIRE(sleeperCount(world) == 16);
  world.fields().add(windField({0, 0, 10}, 0), Units::Force,
                     {.wakesSleepingBodies = GENERATE(false, true)});
  world.advance(10);
  CHECK(meanVelocityOf(world, flag).z > 0);
}

}  // namespace fieldstep::test
