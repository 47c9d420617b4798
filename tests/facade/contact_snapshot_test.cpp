#include "tests/facade/contact_support.h"
#include "tests/support/allocations.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

/// Marbles that fall on one another. An early removal lets a later one take the freed slot.
struct Heap {
  explicit Heap(const PhysicsWorldOptions& options, bool removeEarly = false) : world(options) {
    solids.push_back(ground(world));
    Random random(5);
    for (int i = 1; i <= 12; ++i) {
      solids.push_back(marble(world, random.vector(0.25) + Vec3{0, 1.0 * i, 0}));
      solids.back().body.setAngularDamping(4);
      logCollisions(solids.back().body, std::to_string(i), log);
      logSleep(solids.back().body, std::to_string(i), log);
      if (i == (removeEarly ? 3 : 12)) world.removeBody(solids[3].node);
    }
  }

  /// What a caller could observe on the way to step 600.
  std::pair<Log, std::uint64_t> playOut() {
    log.clear();
    run(world, 600 - static_cast<int>(world.stepCount()));
    return {log, world.stateHash()};
  }

  Log log;
  PhysicsWorld world;
  std::deque<Solid> solids;
};

}  // namespace

TEST_CASE("a physics world saved mid-contact goes on with the same bits and events", "[native]") {
  PhysicsWorldOptions options = kEarth;
  options.contacts.iterations = 5;
  Heap original(options);
  run(original.world, 90);
  REQUIRE(std::count(original.log.begin(), original.log.end(), "1 stays 0") > 0);
  original.solids[2].body.applyForce({30, 0, 0});
  original.solids[4].body.setCcdMode(CcdMode::Swept);
  original.world.removeBody(original.solids[1].node);  // Its contacts have yet to end.
  original.solids[1].body.removeAllListeners();
  const Snapshot snapshot = saved(original.world, GENERATE(false, true));
  const auto expected = original.playOut();

  original.world.restoreSnapshot(snapshot);
  CHECK(original.playOut() == expected);

  Heap rebuilt(plain(), GENERATE(false, true));
  rebuilt.world.removeBody(rebuilt.solids[1].node);
  rebuilt.world.restoreSnapshot(snapshot);
  CHECK(rebuilt.world.contactSettings() == options.contacts);
  CHECK(rebuilt.playOut() == expected);
}

TEST_CASE("restoring gives nodes back the colliders that they had", "[native]") {
  PhysicsWorld world(kEarth);
  Solid floor = ground(world);
  const Solid resting = marble(world, {0, 0.5, 0});
  Solid ghost(world, {.type = Dynamic}, {{.shape = Sphere{1}, .contact = kMassOnly}}, {{5, 2, 0}});
  run(world, 5);
  const Snapshot snapshot = saved(world, GENERATE(false, true));
  const auto changeAndRun = [&] {
    run(world, 5);
    floor.node.removeCollider(0);
    ghost.node.addCollider({Sphere{0.5}});
    run(world, 5);
    return world.stateHash();
  };
  const std::uint64_t expected = changeAndRun();

  world.restoreSnapshot(snapshot);
  REQUIRE(floor.node.colliders().size() == 1);
  CHECK(std::holds_alternative<Box>(floor.node.colliders()[0].shape));
  REQUIRE(ghost.node.colliders().size() == 1);
  CHECK(ghost.node.colliders()[0].contact == kMassOnly);
  CHECK(changeAndRun() == expected);
}

TEST_CASE("a body removed just after a restore is named in its partner's end", "[native]") {
  PhysicsWorld source(kEarth);
  PhysicsWorld world(kEarth);
  const Solid originals[] = {ground(source), marble(source, {0, 0.5, 0})};
  Solid floor = ground(world);
  Solid guest = marble(world, {});
  run(source, 5);
  world.restoreSnapshot(saved(source));
  const RigidBody* other = nullptr;
  floor.body.on(BodyEventType::CollisionEnd,
                [&](const BodyEvent& event) { other = event.collision.other; });
  world.removeBody(guest.node);
  run(world, 1);
  CHECK(other == &guest.body);
}

TEST_CASE("another solver refuses a snapshot with the native solver's colliders", "[native]") {
  PhysicsWorld native(kEarth);
  PhysicsWorld other(kEarth, std::make_unique<ScriptedSolver>());
  const Solid floors[] = {ground(native), ground(other)};
  CHECK(refusal([&] { other.restoreSnapshot(saved(native)); }, InvalidSnapshot) ==
        Containing{"colliders"});
}

TEST_CASE("rolling a physics world back mid-contact allocates nothing once warm", "[native]") {
  PhysicsWorld world(kEarth);
  const Solid floor = ground(world);
  Solid resting = marble(world, {0, 0.5, 0});
  run(world, 5);
  Snapshot snapshot;
  const auto rollBack = [&] {
    world.saveSnapshot(snapshot);
    resting.body.setLinearDamping(1);
    run(world, 3);
    world.restoreSnapshot(snapshot);
  };
  rollBack();
  rollBack();
  const std::size_t warm = allocationCount();
  rollBack();
  const std::size_t after = allocationCount();
  CHECK(after == warm);
}

}  // namespace fieldstep::test
