#include "tests/facade/support.h"

namespace fieldstep::test {
namespace {

constexpr double kDt = 0.125;

PhysicsWorld drowsy(const SleepSettings& sleep = {}, Vec3 gravity = {}) {
  return makeWorld({.dimension = Dimension::Three, .gravity = gravity, .sleep = sleep});
}

/// 0 if it is still awake after 40.
int stepsToSleep(PhysicsWorld& world, const RigidBody& body) {
  for (int steps = 1; steps <= 40; ++steps) {
    world.step(kDt);
    if (body.sleeping()) return steps;
  }
  return 0;
}

}  // namespace

TEST_CASE("a slow body sleeps in the step in which its timer reaches the threshold") {
  PhysicsWorld world = drowsy();
  Actor actor(world);
  actor.body.setLinearVelocity({0x1p-8, 0, 0});
  actor.body.setAngularVelocity(0x1p-8);
  CHECK(stepsToSleep(world, actor.body) == 4);
  CHECK(actor.body.linearVelocity() == Vec3{});
  CHECK(actor.body.angularVelocity() == Vec3{});
  world.step(kDt);
  CHECK(actor.node.position() == Vec3{0x1p-9, 0, 0});
}

TEST_CASE("both speeds must be within their own thresholds") {
  const auto stepsWith = [](Vec3 velocity, double spin) {
    PhysicsWorld world =
        drowsy({.linearThreshold = 0.5, .angularThreshold = 2, .timeThreshold = 0.3});
    const Actor actor(
        world, {.type = Dynamic, .mass = 1, .linearVelocity = velocity, .angularVelocity = spin});
    return stepsToSleep(world, actor.body);
  };
  CHECK(stepsWith({0.5, 0, 0}, 2) == 3);
  CHECK(stepsWith({0.4, 0.4, 0}, 0) == 0);
  CHECK(stepsWith({}, -2.01) == 0);
}

TEST_CASE("a fast step or a wake command starts the timer again") {
  PhysicsWorld world = drowsy();
  Actor actor(world);
  for (int i = 0; i < 3; ++i) world.step(kDt);
  actor.body.applyImpulse({1, 0, 0});
  world.step(kDt);
  actor.body.setLinearVelocity({});
  CHECK(stepsToSleep(world, actor.body) == 4);
  actor.body.wake();
  CHECK(stepsToSleep(world, actor.body) == 4);
}

TEST_CASE("a slow body stays awake while it gathers speed or slows down fast") {
  PhysicsWorld creeping = drowsy({}, {0, -1e-6, 0});
  const Actor falling(creeping);
  CHECK(stepsToSleep(creeping, falling.body) == 0);

  // It must lose at most 1e-4 m/s in a second. These lose about 5e-5 and 5e-4.
  for (const double damping : {0.01, 0.1}) {
    PhysicsWorld world = drowsy();
    const Actor actor(
        world,
        {.type = Dynamic, .mass = 1, .linearVelocity = {0.005, 0, 0}, .linearDamping = damping});
    CHECK(stepsToSleep(world, actor.body) == (damping < 0.05 ? 4 : 0));
  }
}

TEST_CASE("a body does not fall asleep at the top of its flight") {
  const int source = GENERATE(0, 1, 2);
  const Vec3 pull{0, -0.05, 0};
  PhysicsWorld world = drowsy({.linearThreshold = 0.05}, source == 0 ? pull : Vec3{});
  ForceFieldSystem system;
  system.track(world);
  if (source == 1) system.addField(uniformGravityField(pull), Units::Acceleration);
  if (source == 2) world.fields().add(uniformGravityField(pull), Units::Acceleration);
  const Actor actor(world, {.type = Dynamic, .mass = 2, .linearVelocity = {0, 0.2, 0}});
  while (world.time() < 8) {
    system.fixedUpdate(world.time());
    world.step(1.0 / 64);
  }
  CHECK(actor.body.linearVelocity() == about({0, -0.2, 0}));
}

TEST_CASE("with sleeping disabled only the command puts a body to sleep") {
  PhysicsWorld world = drowsy({.enabled = false});
  Actor actor(world);
  CHECK(stepsToSleep(world, actor.body) == 0);
  actor.body.setLinearVelocity({4, 0, 0});
  applyEveryLoad(actor.body);
  actor.body.sleep();
  CHECK_FALSE(actor.body.sleeping());
  CHECK(stepsToSleep(world, actor.body) == 1);
  CHECK(actor.body.linearVelocity() == Vec3{});
  CHECK(actor.node.pose() == Pose{});
}

TEST_CASE("only a dynamic body sleeps") {
  PhysicsWorld world = drowsy();
  Actor actor(world, ball(1, GENERATE(Static, KinematicPosition, KinematicVelocity)));
  actor.body.sleep();
  CHECK(stepsToSleep(world, actor.body) == 0);
}

TEST_CASE("loads do not wake a sleeper and are not saved for later") {
  PhysicsWorld world = drowsy();
  Actor actor(world);
  putToSleep(world, actor.body);
  applyEveryLoad(actor.body);
  world.step(0.25);
  CHECK(actor.body.sleeping());
  CHECK(isEmpty(actor.body.commands()));
  actor.body.wake();
  CHECK(actor.body.sleeping());
  world.step(0.25);
  CHECK_FALSE(actor.body.sleeping());
  CHECK(actor.node.pose() == Pose{});
}

TEST_CASE("loads that come with a wake command act in that step") {
  PhysicsWorld world = drowsy();
  Actor actor(world);
  putToSleep(world, actor.body);
  applyEveryLoad(actor.body);
  actor.body.wake();
  world.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{1.5, 9, 0});
  CHECK(actor.body.angularVelocity() == about({0, 0, 9.25}));
}

TEST_CASE("a change of gravity wakes the sleepers that it pulls and they take the new value") {
  PhysicsWorld world = drowsy({}, {0, -10, 0});
  Actor pulled(world);
  Actor floating(world, {.type = Dynamic, .mass = 1, .gravityScale = 0});
  floating.body.sleep();
  putToSleep(world, pulled.body);
  world.setGravity({0, -10, 0});
  world.step(0.25);
  CHECK(pulled.body.sleeping());

  world.setGravity({0, 4, 0});
  if (GENERATE(false, true)) pulled.body.wake();
  world.step(0.25);
  CHECK(world.gravity() == Vec3{0, 4, 0});
  CHECK(pulled.body.linearVelocity() == Vec3{0, 1, 0});
  CHECK(floating.body.sleeping());

  floating.body.setGravityScale(2);
  world.step(0.25);
  CHECK(floating.body.linearVelocity() == Vec3{0, 2, 0});
}

TEST_CASE("a write wakes the solver's body at once and the flag and event follow the step") {
  PhysicsWorld world = drowsy();
  Actor actor(world);
  Log log;
  logSleep(actor.body, "it", log);
  const std::function<void()> writes[] = {[&] {
                                            actor.node.setPosition({1, 0, 0});
                                          },
                                          [&] { actor.node.setRotation(kCycleAxes); },
                                          [&] {
                                            actor.body.setLinearVelocity({1, 0, 0});
                                          },
                                          [&] { actor.body.setAngularVelocity(1); },
                                          [&] {
                                            world.setLinearVelocity(actor.node, {1, 0, 0});
                                          },
                                          [&] { world.setAngularVelocity(actor.node, 1); }};
  for (const auto& write : writes) {
    INFO("write " << &write - writes);
    log.clear();
    putToSleep(world, actor.body);
    write();
    world.dispatchEvents();
    CHECK(activeNodes(world) == Nodes{&actor.node});
    CHECK(sleepingNodes(world).empty());
    CHECK(actor.body.sleeping());
    CHECK(log == Log{"it sleeps"});
    world.step(kDt);
    world.dispatchEvents();
    CHECK_FALSE(actor.body.sleeping());
    CHECK(log == Log{"it sleeps", "it wakes"});
  }
}

TEST_CASE("a change of control mode wakes the body unless told not to") {
  const bool wake = GENERATE(false, true);
  PhysicsWorld world = drowsy();
  Actor actor(world);
  putToSleep(world, actor.body);
  world.setBodyControlMode(actor.node, Dynamic, {.wake = wake});
  world.step(kDt);
  CHECK(actor.body.sleeping() == !wake);
}

TEST_CASE("only a change between two steps' ends makes a sleep or wake event") {
  PhysicsWorld world = drowsy();
  Actor actor(world);
  Log log;
  logSleep(actor.body, "it", log);
  actor.body.wake();
  CHECK(stepsToSleep(world, actor.body) == 4);
  putToSleep(world, actor.body);
  actor.body.setLinearVelocity({1, 0, 0});
  putToSleep(world, actor.body);
  world.dispatchEvents();
  CHECK(log == Log{"it sleeps"});
}

}  // namespace fieldstep::test
