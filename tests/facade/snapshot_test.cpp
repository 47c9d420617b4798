#include "tests/facade/support.h"
#include "tests/support/allocations.h"

namespace fieldstep::test {
namespace {

constexpr double kDt = 1.0 / 64;

/// Four bodies with the ids 0, 2, 3 and 4. The last is far from the fields, and so can sleep.
struct Storm {
  /// An early removal lets a later body take the freed slot: the ids are the same either way.
  explicit Storm(const PhysicsWorldOptions& options, bool removeEarly = false) : world(options) {
    for (int i = 0; i < 5; ++i) {
      actors.emplace_back(world, ball(1 + i), Pose{{i < 4 ? i : 1e6, 0, 0}});
      if (i == (removeEarly ? 1 : 4)) world.removeBody(actors[1].node);
    }
    system.track(world);
    system.addField(volumeField(turbulenceField({.seed = 5, .scroll = {1, 0, 0}}), {.radius = 1e5}),
                    Units::Acceleration);
  }

  void runTo(std::uint64_t step) {
    while (world.stepCount() < step) {
      system.fixedUpdate(world.time());
      world.step(kDt);
      world.dispatchEvents();
    }
  }

  /// Takes the world to step 90, and leaves something unfinished in every part of it.
  void leadUp() {
    world.fields().add(volumeField(turbulenceField({.seed = 9, .amplitude = 4}), {.radius = 1e5}),
                       Units::Force);
    actors[4].body.setGravityScale(0);
    runTo(80);
    actors[4].body.wake();
    runTo(90);
    applyEveryLoad(actors[0].body);
    actors[2].body.setLinearDamping(0.5);
    actors[3].body.sleep();
  }

  /// Goes on to step 1000, and returns what a caller could observe on the way.
  std::vector<std::uint64_t> playOut() {
    std::vector<std::uint64_t> seen{world.stateHash()};
    actors[4].body.once(BodyEventType::Sleep,
                        [&](const BodyEvent&) { seen.push_back(world.stepCount()); });
    runTo(1000);
    actors[4].body.removeAllListeners();
    seen.insert(seen.end(), {world.stateHash(), world.checksum()});
    return seen;
  }

  PhysicsWorld world;
  ForceFieldSystem system;
  std::deque<Actor> actors;
};

constexpr PhysicsWorldOptions kStormOptions{.dimension = Dimension::Three, .gravity = {0, -1, 0}};

}  // namespace

TEST_CASE("a physics world restored from bytes goes on bit for bit as the saved one did",
          "[native]") {
  Storm original(kStormOptions);
  original.leadUp();
  const std::vector<std::byte> bytes = saved(original.world).toBytes();
  const std::vector<std::uint64_t> expected = original.playOut();
  REQUIRE(expected.size() == 4);
  CHECK(expected[1] == 80 + 32);  // The sleep timer had run for 10 of its 32 steps.

  // It has other settings, and none of the world's own fields.
  Storm rebuilt(plain({5, 0, 0}), GENERATE(false, true));
  rebuilt.world.restoreSnapshot(Snapshot::fromBytes(bytes));
  CHECK(rebuilt.world.time() == 90 * kDt);
  CHECK(rebuilt.world.gravity() == Vec3{0, -1, 0});
  CHECK(rebuilt.world.sleepSettings() == SleepSettings{});
  CHECK(rebuilt.playOut() == expected);
  for (const std::size_t i : {0, 2, 3, 4}) {
    CHECK(rebuilt.actors[i].node.pose() == original.actors[i].node.pose());
    CHECK(rebuilt.actors[i].body.sleeping() == original.actors[i].body.sleeping());
  }
  const Actor next(rebuilt.world);
  CHECK(rebuilt.world.bodyId(next.node) == 5);
}

TEST_CASE("a physics world can go back to one snapshot again and again", "[native]") {
  Storm storm(kStormOptions);
  storm.leadUp();
  const Snapshot snapshot = saved(storm.world);
  const std::vector<std::uint64_t> expected = storm.playOut();
  for (int i = 0; i < 2; ++i) {
    applyEveryLoad(storm.actors[2].body);
    storm.world.restoreSnapshot(snapshot);
    CHECK(saved(storm.world).toBytes() == snapshot.toBytes());
    CHECK(storm.playOut() == expected);
  }
}

TEST_CASE("a snapshot between a system's update and the step keeps a stiff spring", "[native]") {
  PhysicsWorld world(plain());
  const Actor actor(world, ball());
  ForceFieldSystem system;
  system.addField(springField({1, 0, 0}, 1e6), Units::Force);
  system.track(world);
  system.fixedUpdate(0);
  const std::vector<std::byte> bytes = saved(world).toBytes();
  world.step(kDt);
  const Pose expected = actor.node.pose();
  CHECK(std::abs(expected.position.x - 1) < 1.01);
  world.restoreSnapshot(Snapshot::fromBytes(bytes));
  world.step(kDt);
  CHECK(actor.node.pose() == expected);
}

TEST_CASE("restoring rolls back a body's properties and commands but not its listeners",
          "[native]") {
  PhysicsWorld world(plain({0, -8, 0}));
  Actor actor(world, ball(2));
  RigidBody& body = actor.body;
  body.setGravityScale(0.5);
  body.applyForce({8, 0, 0});
  body.applyImpulseAtPoint({0, 0, 2}, {});
  const RigidBodyDescriptor before = body.toDescriptor();
  const Snapshot snapshot = saved(world);

  body.setMass(7);
  body.setCenterOfMass({1, 0, 0});
  body.setInertiaTensor(diagonalMatrix(3, 3, 3));
  body.setLinearDamping(1);
  body.setAngularDamping(1);
  body.setGravityScale(9);
  body.setCcdMode(CcdMode::Swept);
  if (GENERATE(false, true)) world.step(0.25);
  world.setBodyControlMode(actor.node, Static);
  applyEveryLoad(body);
  body.sleep();
  body.on(BodyEventType::Wake, [](const BodyEvent&) {});

  world.restoreSnapshot(snapshot);
  CHECK(body.toDescriptor() == before);
  CHECK(body.derivedMass() == 2.0);
  CHECK(body.pendingSolverWrites() == kGravityScaleDirty);
  CHECK(body.commands().force() == Vec3{8, 0, 0});
  CHECK(body.commands().pointImpulseCount() == 1);
  CHECK(body.listenerCountAll() == 1);
  world.step(0.25);
  CHECK(body.linearVelocity() == Vec3{1, -1, 1});
  CHECK(actor.node.pose() == Pose{{0.25, -0.25, 0.25}});
}

TEST_CASE("a sleeper is restored asleep and without an event", "[native]") {
  PhysicsWorld world(plain({0, -8, 0}));
  Actor actor(world);
  putToSleep(world, actor.body);
  const Snapshot snapshot = saved(world);
  actor.body.wake();
  world.step(0.25);
  world.dispatchEvents();
  Log log;
  logSleep(actor.body, "it", log);

  world.restoreSnapshot(snapshot);
  world.step(0.25);
  world.dispatchEvents();
  CHECK(actor.body.sleeping());
  CHECK(actor.node.position() == Vec3{});
  CHECK(log.empty());
}

TEST_CASE("bytes with other body ids are refused by the first id that differs", "[native]") {
  PhysicsWorld world(plain());
  std::deque<Actor> actors;
  for (int i = 0; i < 30; ++i) actors.emplace_back(world);
  const Snapshot snapshot = saved(world, true);
  const int change = GENERATE(0, 1, 2);
  if (change == 0) actors.emplace_back(world);
  if (change != 0) world.removeBody(actors[17].node);
  if (change == 2) world.addBody(actors[17].node);
  actors[0].body.applyForce({1, 0, 0});
  const std::uint64_t before = world.stateHash();

  CHECK(refusal([&] { world.restoreSnapshot(snapshot); }, InvalidSnapshot) ==
        Containing{change == 0 ? "30" : "17"});
  CHECK(world.stateHash() == before);
}

TEST_CASE("a snapshot of another kind of world is refused with the world untouched", "[native]") {
  const auto snapshotOf = [](const PhysicsWorldOptions& options) {
    PhysicsWorld source(options);
    const Actor actor(source);
    return saved(source);
  };
  PhysicsWorldOptions shifted = plain();
  shifted.localPlane.origin = {1, 0, 0};
  World kernel;
  kernel.addRigidBody();
  Snapshot ofKernel;
  kernel.saveSnapshot(ofKernel);

  PhysicsWorld world(plain({0, -8, 0}));
  const Actor actor(world);
  world.step(0.25);
  const std::uint64_t before = world.stateHash();
  const auto refused = [&](const Snapshot& snapshot) {
    return refusal([&] { world.restoreSnapshot(snapshot); }, InvalidSnapshot);
  };
  CHECK(refused(snapshotOf(plain({}, Dimension::Two))) == Containing{"dimension"});
  CHECK(refused(snapshotOf(shifted)) == Containing{"plane"});
  refused(Snapshot());
  refused(ofKernel);
  refused(Snapshot::fromBytes(ofKernel.toBytes()));
  CHECK(world.stateHash() == before);

  Snapshot reused = saved(world);
  const std::uint64_t kernelBefore = kernel.stateHash();
  refusal([&] { kernel.restoreSnapshot(reused); }, InvalidSnapshot);
  CHECK(kernel.stateHash() == kernelBefore);
  kernel.saveSnapshot(reused);
  CHECK_NOTHROW(kernel.restoreSnapshot(reused));
  refused(reused);
}

TEST_CASE("a physics world's snapshot with a changed byte or cut short is refused", "[native]") {
  Storm storm(kStormOptions);
  storm.leadUp();
  const std::vector<std::byte> bytes = saved(storm.world).toBytes();
  for (std::size_t i = 0; i < bytes.size(); i += 7) {
    INFO("byte " << i);
    std::vector<std::byte> damaged = bytes;
    damaged[i] ^= std::byte{0x10};
    refusal([&] { Snapshot::fromBytes(damaged); }, InvalidSnapshot);
    refusal([&] { Snapshot::fromBytes({bytes.data(), i}); }, InvalidSnapshot);
  }
}

TEST_CASE("saving and restoring a physics world allocate nothing once warm", "[native]") {
  Storm storm(kStormOptions);
  storm.leadUp();
  Snapshot snapshot;
  const auto rollBack = [&] {
    storm.world.saveSnapshot(snapshot);
    storm.runTo(93);
    storm.world.restoreSnapshot(snapshot);
  };
  rollBack();
  rollBack();
  const std::size_t warm = allocationCount();
  for (int i = 0; i < 3; ++i) rollBack();
  const std::size_t after = allocationCount();
  CHECK(after == warm);
  CHECK(storm.world.stepCount() == 90);
}

TEST_CASE("a node comes back with a body that is restored to kinematic-velocity", "[native]") {
  PhysicsWorld world(plain({0, -8, 0}));
  Actor actor(world, ball(1, KinematicVelocity));
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  world.setBodyControlMode(actor.node, Dynamic);
  world.step(1);
  world.restoreSnapshot(snapshot);
  CHECK(actor.node.position() == Vec3{});
}

}  // namespace fieldstep::test
