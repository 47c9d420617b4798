#include "tests/facade/support.h"
#include "tests/support/allocations.h"

namespace fieldstep::test {
namespace {

PhysicsWorldOptions withSubsteps(int substeps) {
  PhysicsWorldOptions options = plain();
  options.substeps = substeps;
  return options;
}

}  // namespace

TEST_CASE("the command view is live and shows sums and point loads in order") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor;
  RigidBody& body = actor.body;
  const RigidBodyCommands commands = body.commands();
  if (GENERATE(false, true)) world.addBody(actor.node);
  applyEveryLoad(body);
  body.applyForce({0, 1, 0});
  body.applyTorque({1, 0, 1});
  body.applyImpulse({0, 1, 1});
  body.applyAngularImpulse({0, 1, 1});
  body.applyForceAtPoint({7, 0, 0}, {0, 0, 2});

  CHECK(commands.force() == Vec3{1, 1, 0});
  CHECK(commands.torque() == Vec3{1, 0, 3});
  CHECK(commands.impulse() == Vec3{0, 4, 1});
  CHECK(commands.angularImpulse() == Vec3{0, 1, 5});
  REQUIRE(commands.pointForceCount() == 2);
  CHECK(commands.pointForces()[0] == PointLoad{{5, 0, 0}, {0, 1, 0}});
  CHECK(commands.pointForces()[1] == PointLoad{{7, 0, 0}, {0, 0, 2}});
  REQUIRE(commands.pointImpulseCount() == 1);
  CHECK(commands.pointImpulses()[0] == PointLoad{{0, 6, 0}, {1, 0, 0}});
  CHECK_FALSE(commands.sleepCommand());
  CHECK(body.linearVelocity() == Vec3{});

  if (!world.has(actor.node)) world.addBody(actor.node);
  world.step(0.25);
  CHECK(isEmpty(commands));
  CHECK(body.linearVelocity() == Vec3{13 * 0.25, 10 + 0.25, 1});
}

TEST_CASE("the later of wake and sleep stands") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world);
  actor.body.wake();
  actor.body.sleep();
  CHECK(actor.body.commands().sleepCommand() == SleepCommand::Sleep);
  actor.body.wake();
  CHECK(actor.body.commands().sleepCommand() == SleepCommand::Wake);
  world.step(0.25);
  CHECK_FALSE(actor.body.sleeping());
  CHECK(isEmpty(actor.body.commands()));
}

TEST_CASE("a body's force acts through every substep of one step and its impulse once") {
  const int substeps = GENERATE(1, 4, 16);
  PhysicsWorld world = makeWorld(withSubsteps(substeps));
  Actor actor(world, ball(2));
  actor.body.applyForce({8, 0, 0});
  actor.body.applyImpulse({0, 2, 0});
  world.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{1, 1, 0});
  CHECK(actor.node.position() == Vec3{0.125 + 0.125 / substeps, 0.25, 0});
  world.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{1, 1, 0});
  actor.body.applyImpulse({2, 0, 0});
  world.step(0.25);
  world.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{2, 1, 0});
}

TEST_CASE("a body's torque acts through every substep of one step and its angular impulse once") {
  PhysicsWorld world = makeWorld(withSubsteps(GENERATE(1, 4, 16)));
  // Turned so that its own Y axis, with moment 2, lies along the world's Z.
  Actor actor(world, {.type = Dynamic,
                      .mass = 1,
                      .inertiaTensor = diagonalMatrix(3, 2, 4),
                      .rotation = kCycleAxes});
  actor.body.applyTorque(8);
  world.step(0.25);
  CHECK(actor.body.angularVelocity() == about({0, 0, 1}));
  actor.body.applyAngularImpulse(2);
  world.step(0.25);
  world.step(0.25);
  CHECK(actor.body.angularVelocity() == about({0, 0, 2}));
  CHECK(actor.body.linearVelocity() == Vec3{});
}

TEST_CASE("a point load's lever is measured from the centre of mass in world space") {
  PhysicsWorld world = makeWorld(plain());
  RigidBodyDescriptor descriptor = ball(2);
  descriptor.centerOfMass = Vec3{1, 0, 0};
  const Pose start{{10, 0, 0}, kCycleAxes};  // The centre is at (10, 1, 0).
  Actor forced(world, descriptor, start);
  Actor struck(world, descriptor, start);
  Actor centred(world, descriptor, start);
  forced.body.applyForceAtPoint({8, 0, 0}, {10, 1.5, 0});
  struck.body.applyImpulseAtPoint({2, 0, 0}, {10, 1.5, 0});
  centred.body.applyForce({8, 0, 0});
  world.step(0.25);
  for (const Actor* actor : {&forced, &struck, &centred}) {
    CHECK(actor->body.linearVelocity() == Vec3{1, 0, 0});
    CHECK(actor->body.angularVelocity() == about({0, 0, actor == &centred ? 0.0 : -1.0}));
  }
}

TEST_CASE("a step drops the loads of a body that is not dynamic") {
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  Actor actor(world, ball(1, GENERATE(Static, KinematicPosition, KinematicVelocity)));
  applyEveryLoad(actor.body);
  world.step(0.25);
  CHECK(isEmpty(actor.body.commands()));
  CHECK(actor.solved() == Pose{});

  world.setBodyControlMode(actor.node, Dynamic);
  world.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{0, -2, 0});
  CHECK(actor.body.angularVelocity() == Vec3{});
}

TEST_CASE("commands stay with a body that moves to another world") {
  PhysicsWorld first = makeWorld(plain());
  PhysicsWorld second = makeWorld(plain());
  Actor actor(first);
  applyEveryLoad(actor.body);
  first.removeBody(actor.node);
  const Actor heir(first);
  first.step(0.25);
  CHECK(heir.body.linearVelocity() == Vec3{});
  CHECK(actor.body.commands().force() == Vec3{1, 0, 0});

  second.addBody(actor.node);
  second.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{1.5, 9, 0});
  CHECK(actor.body.angularVelocity() == about({0, 0, (2 - 5) * 0.25 + 4 + 6}));
}

TEST_CASE("a scalar turn that is not finite is refused at the call") {
  const double x = GENERATE(kNan, kInf);
  RigidBody body(ball());
  refusal([&] { body.applyTorque(x); });
  refusal([&] { body.applyAngularImpulse(x); });
  CHECK(isEmpty(body.commands()));
}

TEST_CASE("a vector that is not finite is queued and then stops the step before anything moves") {
  const Vec3 bad{0, GENERATE(as<double>{}, kNan, -kInf), 0};
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  Actor bystander(world);
  Actor actor(world);
  RigidBody& body = actor.body;
  bystander.body.applyImpulse({1, 0, 0});
  bystander.body.applyForce({4, 0, 0});
  const std::uint64_t before = world.stateHash();

  const std::function<void()> calls[] = {[&] { body.applyForce(bad); },
                                         [&] { body.applyTorque(bad); },
                                         [&] { body.applyImpulse(bad); },
                                         [&] { body.applyAngularImpulse(bad); },
                                         [&] { body.applyForceAtPoint(bad, {}); },
                                         [&] {
                                           body.applyForceAtPoint({1, 0, 0}, bad);
                                         },
                                         [&] { body.applyImpulseAtPoint(bad, {}); },
                                         [&] {
                                           body.applyImpulseAtPoint({1, 0, 0}, bad);
                                         }};
  for (const auto& call : calls) {
    INFO("call " << &call - calls);
    applyEveryLoad(body);
    body.sleep();
    call();
    CHECK(refusal([&] { world.step(0.25); }) == Containing{"finite"});
    CHECK(isEmpty(body.commands()));
    CHECK(world.stateHash() == before);
  }
  world.step(0.25);
  CHECK(bystander.body.linearVelocity() == Vec3{2, -2, 0});
  CHECK(body.linearVelocity() == Vec3{0, -2, 0});
}

TEST_CASE("one refused step drops every bad body's commands and names the first by id") {
  PhysicsWorld world = makeWorld(plain());
  std::deque<Actor> actors;
  for (int i = 0; i < 60; ++i) actors.emplace_back(world);
  world.removeBody(actors[0].node);
  actors[59].body.applyForce({kNan, 0, 0});
  actors[37].body.applyImpulse({kInf, 0, 0});
  actors[40].body.applyImpulse({1, 0, 0});

  const std::string message = refusal([&] { world.step(0.25); });
  CHECK(message == Containing{"37"});
  CHECK(message.find("59") == std::string::npos);
  CHECK(isEmpty(actors[37].body.commands()));
  CHECK(isEmpty(actors[59].body.commands()));
  world.step(0.25);
  CHECK(actors[40].body.linearVelocity() == Vec3{1, 0, 0});
}

TEST_CASE("a warm frame of fields and commands and events allocates nothing on the native solver") {
  const auto executor = makeExecutor(GENERATE(1, 2));
  const bool pure = GENERATE(false, true);
  PhysicsWorld world = makeWorld({.dimension = Dimension::Three});
  world.setExecutor(executor);
  ForceFieldSystem system;
  system.setExecutor(executor);
  system.track(world);
  system.addField(dragField(0.5), Units::Acceleration);
  system.addField(volumeField(dragField(1), {.radius = 4}), Units::Force, {true});
  system.addField(
      customField([](Vec3 p, Vec3, double) { return -p; },
                  {.pure = pure, .sampleTorque = [](Vec3, Vec3, Vec3 w, double) { return -w; }}),
      Units::Force);
  std::deque<Actor> actors;
  for (int i = 0; i < 300; ++i) actors.emplace_back(world, ball(), Pose{{double(i), 0, 0}});
  int events = 0;
  const BodyListener count = [&](const BodyEvent&) { ++events; };
  actors[1].body.on(BodyEventType::Sleep, count);
  actors[1].body.on(BodyEventType::Wake, count);
  actors[2].node.setTransformAuthority(TransformAuthority::Blended);
  actors[2].node.setPoseTarget(PoseTarget{});

  std::size_t visits = 0;
  const auto frame = [&](int n) {
    system.fixedUpdate(world.time());
    applyEveryLoad(actors[0].body);
    n % 2 == 0 ? actors[1].body.sleep() : actors[1].body.wake();
    actors[3].body.setLinearDamping(n + 1);
    world.step(1.0 / 64);
    world.dispatchEvents();
    world.forEachActiveBody([&](RigidBody&, Node&, Vec3) { ++visits; });
  };
  for (int n = 0; n < 4; ++n) frame(n);
  const std::size_t warm = allocationCount();
  for (int n = 4; n < 12; ++n) frame(n);
  const std::size_t after = allocationCount();
  if (isNative()) CHECK(after == warm);
  CHECK(events == 12);
  CHECK(visits == 12 * 300 - 6);
}

}  // namespace fieldstep::test
