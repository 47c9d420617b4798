#include "tests/facade/support.h"

namespace fieldstep::test {
namespace {

constexpr ForceFieldAddOptions kWakes{.wakesSleepingBodies = true};

ForceField push(double x) { return uniformGravityField({x, 0, 0}); }

ForceField twist(double z) {
  return customField([](Vec3, Vec3, double) { return Vec3{}; },
                     {.sampleTorque = [z](Vec3, Vec3, Vec3, double) {
                       return Vec3{0, 0, z};
                     }});
}

/// A system that tracks one world.
struct Tracked {
  Tracked() { system.track(world); }

  PhysicsWorld world = makeWorld(plain());
  ForceFieldSystem system;
};

}  // namespace

TEST_CASE_METHOD(Tracked, "a field counts once per entry and removeField takes the first") {
  const Actor actor(world, ball(4));
  const ForceField twice = push(1);
  CHECK(system.addField(twice, Units::Force) == twice);
  const ForceField between = system.addField(push(16), Units::Force);
  system.addField(twice, Units::Acceleration, kWakes);
  CHECK(refusal([&] { system.addField(twice, Units{}); }) == Containing{"units"});
  system.fixedUpdate(0);
  CHECK(actor.body.commands().force() == Vec3{21, 0, 0});

  CHECK_FALSE(system.removeField(push(1)));
  CHECK(system.removeField(twice));
  const std::span<const ForceFieldEntry> entries = system.fields();
  REQUIRE(entries.size() == 2);
  CHECK(entries[0].field == between);
  CHECK_FALSE(entries[0].wakesSleepingBodies);
  CHECK(entries[1].units == Units::Acceleration);
  CHECK(entries[1].wakesSleepingBodies);
  system.fixedUpdate(0);
  CHECK(actor.body.commands().force() == Vec3{41, 0, 0});
}

TEST_CASE_METHOD(Tracked, "a world is tracked once and keeps its queued loads when untracked") {
  PhysicsWorld other = makeWorld(plain());
  const Actor actor(world);
  system.addField(push(4), Units::Force);
  CHECK(&system.track(other) == &other);
  system.track(world);
  CHECK(system.worlds() == std::vector{&world, &other});
  system.fixedUpdate(0);

  CHECK(system.untrack(world));
  CHECK_FALSE(system.untrack(world));
  system.fixedUpdate(0);
  world.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{1, 0, 0});
  system.track(world);
  CHECK(system.worlds() == std::vector{&other, &world});
}

TEST_CASE_METHOD(Tracked, "a disposed system forgets its fields and worlds and can be reused") {
  const Actor actor(world);
  system.addField(push(1), Units::Force);
  system.dispose();
  CHECK(system.fields().empty());
  CHECK(system.worlds().empty());
  CHECK_FALSE(world.disposed());

  system.initialize();
  system.track(world);
  system.fixedUpdate(0);
  CHECK(isEmpty(actor.body.commands()));
  system.addField(push(2), Units::Force);
  system.fixedUpdate(0);
  CHECK(actor.body.commands().force() == Vec3{2, 0, 0});
}

TEST_CASE_METHOD(Tracked, "units scale a force by the present mass and never a torque") {
  Actor authored(world, {.type = Dynamic, .mass = 1, .gravityScale = 0});
  Actor derived(world, {.type = Dynamic});
  authored.body.setMass(8);
  derived.node.addCollider({.shape = Box{{1, 1, 1}}});
  system.addField(push(1), Units::Force);
  system.addField(push(2), Units::Acceleration);
  system.addField(twist(3), Units::Acceleration);
  system.addField(volumeField(twist(100), {.radius = 10}), Units::Force);
  system.fixedUpdate(0);
  for (const Actor* actor : {&authored, &derived}) {
    CHECK(actor->body.commands().force() == Vec3{17, 0, 0});
    CHECK(actor->body.commands().torque() == Vec3{0, 0, 3});
    CHECK(actor->body.commands().pointForceCount() == 0);
  }
}

TEST_CASE_METHOD(Tracked, "a system sums in entry order for any number of bodies on every ISA") {
  for (const double x : {1e16, 1.0, -1e16, 1.0}) system.addField(push(x), Units::Force);
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    std::deque<Actor> actors;
    while (actors.size() < 17) {
      actors.emplace_back(world);
      system.fixedUpdate(0);
      for (const Actor& actor : actors) REQUIRE(actor.body.commands().force() == Vec3{1, 0, 0});
      world.step(0.25);
    }
  }
}

TEST_CASE_METHOD(Tracked, "the total is added to a queued load in one piece") {
  Actor actor(world);
  for (const ForceField& field : {push(1), push(1), twist(1), twist(1)}) {
    system.addField(field, Units::Force);
  }
  actor.body.applyForce({1e16, 0, 0});  // Adding 1 to it alone would be lost.
  actor.body.applyTorque(1e16);
  system.fixedUpdate(0);
  CHECK(actor.body.commands().force().x == 1e16 + 2);
  CHECK(actor.body.commands().torque().z == 1e16 + 2);
}

TEST_CASE_METHOD(Tracked, "a field sees the centre of mass and the solved velocity and the time") {
  Actor actor(world, {.type = Dynamic, .mass = 1, .centerOfMass = Vec3{1, 0, 0}},
              {{10, 0, 0}, kCycleAxes});
  actor.body.applyImpulse({0, 0, 4});
  world.step(0.25);
  actor.body.applyImpulse({100, 0, 0});
  system.addField(customField([](Vec3 p, Vec3, double) { return p; },
                              {.sampleTorque = [](Vec3, Vec3 v, Vec3, double t) { return v * t; }}),
                  Units::Force);
  system.fixedUpdate(7);
  CHECK(actor.body.commands().force() == about({10, 1, 1}));
  CHECK(actor.body.commands().torque() == Vec3{0, 0, 28});
}

TEST_CASE_METHOD(Tracked, "sampleAll gets each world's awake dynamic bodies once and in order") {
  PhysicsWorld other = makeWorld(plain());
  system.track(other);
  std::deque<Actor> actors;
  for (const BodyType type :
       {Dynamic, Static, Dynamic, KinematicPosition, Dynamic, KinematicVelocity, Dynamic}) {
    actors.emplace_back(world, ball(1, type), Pose{{double(actors.size()), 0, 0}});
  }
  actors.emplace_back(other, ball(), Pose{{7, 0, 0}});
  putToSleep(world, actors[0].body);

  std::vector<std::vector<double>> calls;
  const auto batch = [&](const double* p, const double*, std::size_t count, double, double* out) {
    std::vector<double>& xs = calls.emplace_back(count);
    for (std::size_t i = 0; i < count; ++i) {
      xs[i] = p[3 * i];
      out[3 * i] += 1;
    }
  };
  system.addField(customField(
                      [](Vec3, Vec3, double) {
                        return Vec3{1, 0, 0};
                      },
                      {.sampleAll = batch}),
                  Units::Force);
  system.fixedUpdate(0);
  CHECK(calls == std::vector<std::vector<double>>{{2, 4, 6}, {7}});
  for (const std::size_t i : {0, 1, 3, 5}) CHECK(isEmpty(actors[i].body.commands()));
  for (const std::size_t i : {2, 4, 6, 7}) CHECK(actors[i].body.commands().force().x == 1);
}

TEST_CASE_METHOD(Tracked, "an unknown mass skips acceleration entries with one warning per node") {
  const Warnings warnings;
  const Actor first(world, {.type = Dynamic});
  const Actor second(world, {.type = Dynamic});
  const Actor weighed(world);
  system.addField(push(1), Units::Force);
  system.fixedUpdate(0);
  CHECK(warnings.messages.empty());

  system.addField(push(16), Units::Acceleration);
  system.fixedUpdate(0);
  system.fixedUpdate(0);
  CHECK(first.body.commands().force() == Vec3{3, 0, 0});
  CHECK(weighed.body.commands().force() == Vec3{35, 0, 0});
  REQUIRE(warnings.messages.size() == 2);
  CHECK(warnings.messages[0] == Containing{"mass"});

  system.dispose();
  system.track(world);
  system.addField(push(16), Units::Acceleration);
  system.fixedUpdate(0);
  CHECK(warnings.messages.size() == 4);
}

TEST_CASE_METHOD(Tracked, "a sleeper takes only the flagged entries in the step that wakes it") {
  Actor actor(world);
  putToSleep(world, actor.body);
  system.addField(push(16), Units::Force);
  system.addField(push(4), Units::Force, kWakes);
  actor.body.sleep();
  system.fixedUpdate(0);
  CHECK(actor.body.commands().sleepCommand() == SleepCommand::Wake);
  CHECK(actor.body.sleeping());
  world.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{1, 0, 0});

  system.fixedUpdate(0.25);
  CHECK_FALSE(actor.body.commands().sleepCommand());
  world.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{6, 0, 0});
}

TEST_CASE_METHOD(Tracked, "flagged entries wake a sleeper only if a total is not zero") {
  Actor actor(world);
  putToSleep(world, actor.body);
  for (const ForceField& field : {push(1), push(-1), twist(2), twist(-2)}) {
    system.addField(field, Units::Force, kWakes);
  }
  system.fixedUpdate(0);
  CHECK(isEmpty(actor.body.commands()));
  system.addField(twist(4), Units::Force, kWakes);
  system.fixedUpdate(0);
  world.step(0.25);
  CHECK(actor.body.angularVelocity() == about({0, 0, 1}));
}

TEST_CASE_METHOD(Tracked, "a sleeper whose velocity was written takes every entry at once") {
  Actor actor(world);
  putToSleep(world, actor.body);
  system.addField(dragField(2), Units::Force);
  actor.body.setLinearVelocity({3, 0, 0});
  system.fixedUpdate(0);
  CHECK(actor.body.commands().force() == Vec3{-6, 0, 0});
}

TEST_CASE_METHOD(Tracked, "if a custom field throws then nothing is queued in any world") {
  PhysicsWorld other = makeWorld(plain());
  system.track(other);
  const Actor awake(world);
  Actor sleeper(world);
  const Actor culprit(other, ball(), {{1, 0, 0}});
  putToSleep(world, sleeper.body);
  system.addField(push(1), Units::Force, kWakes);
  const auto picky = [](Vec3 p, Vec3, double) {
    if (p.x == 1) throw std::domain_error("field");
    return p;
  };
  const ForceField field =
      system.addField(customField(picky, {.pure = GENERATE(false, true)}), Units::Force);
  CHECK_THROWS_AS(system.fixedUpdate(0), std::domain_error);
  CHECK(isEmpty(awake.body.commands()));
  CHECK(isEmpty(sleeper.body.commands()));
  CHECK(isEmpty(culprit.body.commands()));

  system.removeField(field);
  system.fixedUpdate(0);
  CHECK(awake.body.commands().force() == Vec3{1, 0, 0});
}

TEST_CASE_METHOD(Tracked, "a custom field cannot change the system or the world that it samples") {
  Actor actor(world);
  Actor outsider;
  const auto meddle = [&](Vec3, Vec3, double) {
    refusal([&] { system.addField(push(1), Units::Force); }, InvalidState);
    refusal([&] { system.removeField(system.fields()[0].field); }, InvalidState);
    refusal([&] { system.untrack(world); }, InvalidState);
    refusal([&] { system.fixedUpdate(0); }, InvalidState);
    refusal([&] { world.addBody(outsider.node); }, InvalidState);
    refusal([&] { world.removeBody(actor.node); }, InvalidState);
    refusal([&] { world.step(0.25); }, InvalidState);
    return Vec3{2, 0, 0};
  };
  system.addField(customField(meddle), Units::Force);
  system.fixedUpdate(0);
  CHECK(actor.body.commands().force() == Vec3{2, 0, 0});
}

}  // namespace fieldstep::test
