#include "tests/facade/contact_support.h"
#include "tests/support/allocations.h"

namespace fieldstep::test {
namespace {

using enum BodyEventType;

/// Three bodies under a solver that reports what the test says.
struct Stage {
  Stage() : Stage(std::make_unique<ScriptedSolver>()) {}
  explicit Stage(std::unique_ptr<ScriptedSolver> own)
      : solver(*own), world(plain(), std::move(own)) {
    for (std::optional<Actor>& actor : actors) actor.emplace(world);
  }

  RigidBody& body(std::size_t id) { return actors.at(id).value().body; }
  ContactEvent contact(ContactPhase phase, std::uint64_t first, std::uint64_t second) const {
    return {phase, {solver.handles[first], first}, {solver.handles[second], second}};
  }
  void step(std::vector<ContactEvent> script) {
    solver.script = std::move(script);
    world.step(kTick);
  }

  ScriptedSolver& solver;
  PhysicsWorld world;
  std::array<std::optional<Actor>, 3> actors;
};

void record(RigidBody& body, BodyEventType type, std::vector<Collision>& seen) {
  body.on(type, [&seen](const BodyEvent& event) { seen.push_back(event.collision); });
}

}  // namespace

TEST_CASE("each body sees a solver's contact from its own side", "[native]") {
  Stage stage;
  std::vector<Collision> seen;
  record(stage.body(2), CollisionStart, seen);
  record(stage.body(1), CollisionStart, seen);
  const std::vector<BodyHandle>& handles = stage.solver.handles;
  stage.step({{ContactPhase::Start,
               {handles[1], 1, 4},
               {handles[2], 2, 5},
               true,
               {1, 2, 3},
               {0, 1, 0},
               7}});
  CHECK(seen.empty());
  stage.world.dispatchEvents();
  CHECK(seen == std::vector<Collision>{{&stage.body(2), 2, 4, 5, true, {1, 2, 3}, {0, 1, 0}, 7},
                                       {&stage.body(1), 1, 5, 4, true, {1, 2, 3}, {0, -1, 0}, 7}});
}

TEST_CASE("a solver is asked for contacts only while some body listens for them", "[native]") {
  Stage stage;
  const BodyListener ignore = [](const BodyEvent&) {};
  const auto isAsked = [&] {
    stage.solver.timesAsked = 0;
    stage.step({});
    return stage.solver.timesAsked != 0;
  };
  stage.body(0).on(Sleep, ignore);
  CHECK_FALSE(isAsked());
  const Unsubscribe first = stage.body(1).on(CollisionEnd, ignore);
  const Unsubscribe second = stage.body(2).once(CollisionStay, ignore);
  second();
  CHECK(isAsked());
  first();
  CHECK_FALSE(isAsked());

  std::optional<Actor> late(std::in_place);
  late->body.on(CollisionStart, ignore);
  stage.world.addBody(late->node);
  CHECK(isAsked());
  late.reset();
  CHECK_FALSE(isAsked());
}

TEST_CASE("the other body is looked up afresh for each listener", "[native]") {
  Stage stage;
  std::optional<RigidBody> moved;
  std::vector<Collision> seen;
  stage.body(0).on(CollisionStart, [&](const BodyEvent& event) {
    moved.emplace(std::move(*event.collision.other));
  });
  stage.body(0).on(CollisionStart, [&](const BodyEvent& event) {
    CHECK(event.collision.other == &*moved);
    moved.reset();
  });
  record(stage.body(0), CollisionStart, seen);
  record(stage.body(1), CollisionStart, seen);
  stage.step({stage.contact(ContactPhase::Start, 0, 1)});
  stage.world.dispatchEvents();
  CHECK(seen == std::vector<Collision>{{.other = nullptr, .otherId = 1}});
}

TEST_CASE("collisions that are dispatched from a listener wait their turn with their own data",
          "[native]") {
  Stage stage;
  Log log;
  stage.body(0).once(CollisionStart, [&](const BodyEvent&) {
    stage.step({stage.contact(ContactPhase::Start, 0, 1)});
    stage.world.dispatchEvents();
  });
  logCollisions(stage.body(0), "a", log);
  stage.step({stage.contact(ContactPhase::Start, 0, 1), stage.contact(ContactPhase::Start, 0, 2),
              stage.contact(ContactPhase::End, 0, 2)});
  stage.world.dispatchEvents();
  CHECK(log == Log{"a ends 2", "a starts 1", "a starts 2", "a starts 1"});
}

TEST_CASE("collisions after the one whose listener throws stay queued", "[native]") {
  Stage stage;
  Log log;
  logCollisions(stage.body(0), "a", log);
  logCollisions(stage.body(1), "b", log);
  stage.body(0).once(CollisionStay, [](const BodyEvent&) { throw std::domain_error("listener"); });
  stage.step({stage.contact(ContactPhase::Stay, 0, 1), stage.contact(ContactPhase::Stay, 0, 2)});
  CHECK_THROWS_AS(stage.world.dispatchEvents(), std::domain_error);
  CHECK(log == Log{"a stays 1"});
  stage.world.dispatchEvents();
  CHECK(log == Log{"a stays 1", "b stays 0", "a stays 2"});
}

TEST_CASE("a step's collisions come by pair and before its sleep events") {
  PhysicsWorld world = makeWorld(kEarth);
  Actor dozer(world);
  Solid left = marble(world, {-2, 0.5, 0});
  Solid floor = ground(world);
  Solid right = marble(world, {2, 0.5, 0});
  Log log;
  logCollisions(right.body, "right", log);
  logCollisions(floor.body, "floor", log);
  logCollisions(left.body, "left", log);
  logSleep(dozer.body, "dozer", log);
  dozer.body.sleep();
  world.step(kTick);
  left.node.setPosition({-2, 9, 0});
  run(world, 1);
  CHECK(log == Log{"left starts 2", "floor starts 1", "floor starts 3", "right starts 2",
                   "dozer sleeps", "left ends 2", "floor ends 1", "floor stays 3",
                   "right stays 2"});
}

TEST_CASE("a resting ball reports its colliders, its lowest point and its weight") {
  PhysicsWorld world = makeWorld(kEarth);
  const Collider ballast{.shape = Sphere{0.1}, .contact = kMassOnly};
  Solid floor(world, {.type = Static}, {ballast, ballast, {Box{{9, 1, 9}}, {{0, -1, 0}}}});
  Solid resting(world, {.type = Dynamic, .mass = 3}, {ballast, {Sphere{0.5}}}, {{2, 0.5, 1}});
  run(world, 20);
  std::vector<Collision> seen;
  record(resting.body, CollisionStay, seen);
  run(world, 1);
  REQUIRE(seen.size() == 1);
  CHECK(seen[0].other == &floor.body);
  CHECK(seen[0].collider == 1);
  CHECK(seen[0].otherCollider == 2);
  CHECK_FALSE(seen[0].sensor);
  CHECK(seen[0].normal == about({0, -1, 0}));
  CHECK(length(seen[0].point - Vec3{2, 0, 1}) < 0.01);
  CHECK(std::abs(seen[0].impulse - 3 * 10 * kTick) < 0.005);
}

TEST_CASE("a sensor that is taken from a sleeper and put back reports both") {
  PhysicsWorld world = makeWorld(kEarth);
  const Solid floor = ground(world);
  Solid zone(world, {.type = Static}, {{.shape = Box{{2, 2, 2}}, .contact = {.sensor = true}}},
             {{0, 2.2, 0}});
  const Solid sleeper = marble(world, {0, 0.5, 0});
  run(world, 90);
  REQUIRE(sleeper.body.sleeping());
  Log log;
  logCollisions(zone.body, "zone", log);
  zone.node.setPosition({20, 2.2, 0});
  run(world, 3);
  CHECK(log == Log{"zone ends 2"});
  run(world, 90);
  log.clear();
  zone.node.setPosition({0, 2.2, 0});
  run(world, 1);
  CHECK(log == Log{"zone starts 2"});
}

TEST_CASE("a sensor reports a ball's way through it and does not slow it") {
  PhysicsWorld world = makeWorld(plain());
  Solid gate(world, {.type = Static}, {{.shape = Sphere{1}, .contact = {.sensor = true}}});
  const Solid runner = marble(world, {-3, 0, 0}, {6, 0, 0});
  std::vector<double> crossings;
  for (const BodyEventType type : {CollisionStart, CollisionEnd}) {
    gate.body.on(type, [&](const BodyEvent& event) {
      CHECK(event.collision.sensor);
      CHECK(event.collision.impulse == 0);
      crossings.push_back(runner.node.position().x);
    });
  }
  run(world, 60);
  REQUIRE(crossings.size() == 2);
  CHECK(std::abs(crossings[0] + 1.5) < 0.25);
  CHECK(std::abs(crossings[1] - 1.5) < 0.25);
  CHECK(runner.body.linearVelocity() == Vec3{6, 0, 0});
}

TEST_CASE("a removal ends a contact for both bodies, and a destruction for the survivor") {
  PhysicsWorld world = makeWorld(kEarth);
  Solid floor = ground(world);
  std::optional<Solid> guest = marble(world, {0, 0.5, 0});
  run(world, GENERATE(3, 90));  // Awake, and asleep.
  std::vector<Collision> seen;
  record(floor.body, CollisionEnd, seen);
  record(guest->body, CollisionEnd, seen);
  std::vector<Collision> expected{{.otherId = 1}};
  const int way = GENERATE(0, 1, 2);
  if (way == 0) {
    world.removeBody(guest->node);
    expected = {{&guest->body, 1}, {&floor.body, 0}};
  } else if (way == 1) {
    guest.reset();
  } else {
    const auto destroy = [&](RigidBody&, Node&, Vec3) { guest.reset(); };
    world.forEachActiveBody(destroy);
    world.forEachSleepingDynamicBody(destroy);
  }
  const Solid heir = marble(world, {9, 9, 9});  // It takes the freed slot.
  run(world, 3);
  CHECK(seen == expected);
}

TEST_CASE("a listener may remove and add again the body that it hit") {
  PhysicsWorld world = makeWorld(kEarth);
  Solid floor = ground(world);
  Solid guest = marble(world, {0, 0.5, 0});
  Log log;
  floor.body.once(CollisionStart, [&](const BodyEvent& event) {
    Node& node = *event.collision.other->host();
    world.removeBody(node);
    world.addBody(node);
  });
  logCollisions(floor.body, "floor", log);
  logCollisions(guest.body, "guest", log);
  run(world, 2);
  CHECK(log == Log{"floor starts 1", "guest starts 0", "floor ends 1", "guest ends 0",
                   "floor starts 2", "guest starts 0"});
}

TEST_CASE("an island sleeps as one and in silence, and wakes as one when it is hit") {
  PhysicsWorld world = makeWorld(kEarth);
  const Solid floor = ground(world);
  Solid lower = marble(world, {0, 0.5, 0});
  Solid upper = marble(world, {0, 1.5, 0});
  Solid apart = marble(world, {5, 0.5, 0});
  std::vector<std::uint64_t> sleepSteps;
  for (Solid* solid : {&lower, &upper}) {
    solid->body.on(Sleep, [&](const BodyEvent&) { sleepSteps.push_back(world.stepCount()); });
  }
  run(world, 120);
  REQUIRE(sleepSteps.size() == 2);
  CHECK(sleepSteps[0] == sleepSteps[1]);

  Log log;
  logCollisions(lower.body, "lower", log);
  run(world, 5);
  CHECK(log.empty());
  lower.body.removeAllListeners();
  logSleep(lower.body, "lower", log);
  logSleep(upper.body, "upper", log);
  logSleep(apart.body, "apart", log);
  const Solid hammer = marble(world, {0, 3, 0}, {0, -3, 0});
  run(world, 15);
  CHECK(log == Log{"lower wakes", "upper wakes"});
}

TEST_CASE("stepping and dispatching collisions allocate nothing once the native solver is warm") {
  PhysicsWorld world = makeWorld(plain({0, -10, 0}));
  Solid floor = ground(world);
  const Solid resting = marble(world, {0, 0.5, 0});
  int stays = 0;
  floor.body.on(CollisionStay, [&](const BodyEvent&) { ++stays; });
  run(world, 5);
  const std::size_t warm = allocationCount();
  run(world, 5);
  const std::size_t after = allocationCount();
  if (isNative()) CHECK(after == warm);
  CHECK(stays == 9);
}

}  // namespace fieldstep::test
