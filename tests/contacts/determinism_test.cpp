#include <stdexcept>

#include "tests/contacts/random_contacts.h"
#include "tests/contacts/support.h"
#include "tests/support/random_scene.h"
#include "tests/support/warm_round.h"

namespace fieldstep::test {
namespace {

struct Outcome {
  std::uint64_t hash;
  std::vector<ContactEvent> events;

  friend bool operator==(const Outcome&, const Outcome&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
    return out << "hash " << outcome.hash << " with " << outcome.events.size() << " events";
  }
};

Outcome outcomeOf(const World& world) { return {world.stateHash(), eventsOf(world)}; }

Outcome play(World& world, std::uint64_t seed, int steps) {
  for (; steps > 0; --steps) {
    editAtRandom(world, seed);
    world.step();
  }
  return outcomeOf(world);
}

World copyThroughBytes(const World& world) {
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  World copy;
  copy.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
  return copy;
}

}  // namespace

TEST_CASE("contacts give the same bits and events on every ISA") {
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    const auto outcomeOn = [&](Isa isa) {
      const ScopedIsa forced(isa);
      World world = randomContactWorld(seed, 10 + seed * 7);
      return play(world, seed, 50);
    };
    const Outcome expected = outcomeOn(Isa::Scalar);
    for (const Isa isa : supportedIsas()) {
      CAPTURE(seed, isaName(isa));
      if (isa != Isa::Scalar) CHECK(outcomeOn(isa) == expected);
    }
  }
}

TEST_CASE("contacts give the same bits and events on any number of threads") {
  const Warnings quiet;
  const auto hostThreads = std::make_shared<PlainThreads>(3);
  for (std::uint64_t seed = 20; seed < 22; ++seed) {
    const auto outcomeWith = [&](const std::shared_ptr<Executor>& executor) {
      World world = randomContactWorld(seed, 8000);
      world.setExecutor(executor);
      return play(world, seed, 5);
    };
    CAPTURE(seed);
    const Outcome expected = outcomeWith(makeExecutor(1));
    CHECK(outcomeWith(makeExecutor(2)) == expected);
    CHECK(outcomeWith(hostThreads) == expected);
  }
  CHECK(hostThreads->tasksRun > 0);
}

TEST_CASE("a crowd's steps do not depend on when its neighbours were listed") {
  const auto [spread, speed] = GENERATE(std::pair(1.0, 0.125), std::pair(4.0, 2.0));
  const bool hasFloor = GENERATE(false, true);
  CAPTURE(spread, hasFloor);
  Random random(5);
  World world;
  if (hasFloor) addBin(world, 3 * spread);
  for (int i = 0; i < 600; ++i) {
    const Vec3 cell{i % 10 - 4.5, std::floor(i / 100.0) + 0.5, i / 10 % 10 - 4.5};
    addBall(world, Kind(i % 2),
            {.position = cell * (spread / 2) + random.vector(0.03125),
             .velocity = random.vector(i % 97 == 0 ? 16 : speed),
             .radius = 0.2,
             .contact = {.restitution = 0.5}});
  }
  for (int step = 0; step < 150; ++step) {
    World fresh = copyThroughBytes(world);
    fresh.step();
    world.step();
    REQUIRE(outcomeOf(fresh) == outcomeOf(world));
  }
}

TEST_CASE("a ball that touches hundreds of others gives the same bits on every ISA") {
  const auto outcomeOn = [](Isa isa) {
    const ScopedIsa forced(isa);
    World world(kSpace);
    Random random(2);
    const BodyHandle hub = addBall(world, Kind::Sphere, {.mass = 1000, .radius = 5});
    world.addGravityField({.owner = hub});
    for (int i = 0; i < 300; ++i) {
      const Vec3 out = random.vector(1);
      addBall(world, Kind(i % 2), {.position = out * (5.1 / length(out)), .radius = 0.1});
    }
    world.advance(10);
    return outcomeOf(world);
  };
  const Outcome expected = outcomeOn(Isa::Scalar);
  CHECK(expected.events.size() >= 290);
  for (const Isa isa : supportedIsas()) CHECK(outcomeOn(isa) == expected);
}

TEST_CASE("contacts give the same bits and events in any row order") {
  const Warnings quiet;
  for (std::uint64_t seed = 30; seed < 46; ++seed) {
    World plain = randomContactWorld(seed, 50);
    World shuffled = randomContactWorld(seed, 50);
    for (int round = 0; round < 20; ++round) {
      CAPTURE(seed, round);
      shuffleRows(shuffled, seed + round);
      REQUIRE(play(shuffled, seed, 3) == play(plain, seed, 3));
    }
  }
}

TEST_CASE("contacts give the same bits by advance, by single steps and in a batch") {
  const Warnings quiet;
  WorldBatch batch;
  batch.setExecutor(makeExecutor(3));
  for (std::uint64_t seed = 0; seed < 12; ++seed)
    batch.add(randomContactWorld(seed + 50, 5 + seed * 8));
  REQUIRE(batch.advance(60).empty());
  std::size_t sleepers = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    World blocked = randomContactWorld(seed + 50, 5 + seed * 8);
    World single = randomContactWorld(seed + 50, 5 + seed * 8);
    blocked.advance(60);
    for (int step = 0; step < 60; ++step) single.step();
    CHECK(outcomeOf(blocked) == outcomeOf(single));
    CHECK(outcomeOf(batch[seed]) == outcomeOf(single));
    sleepers += sleeperCount(single);
  }
  CHECK(sleepers > 12);
}

TEST_CASE("a snapshot from any step goes on to the same bits, in its own world or a new one") {
  const Warnings quiet;
  for (std::uint64_t seed = 70; seed < 94; ++seed) {
    Random random(seed);
    World world = randomContactWorld(seed, 4 + random.below(50));
    Snapshot snapshot;
    for (int round = 0; round < 4; ++round) {
      play(world, seed, static_cast<int>(random.below(20)));
      editAtRandom(world,
                   seed + 1000);  // So that the snapshot holds an edit that no step has seen.
      CAPTURE(seed, world.stepCount());
      World copy = copyThroughBytes(world);
      REQUIRE(copy.stateHash() == world.stateHash());
      world.saveSnapshot(snapshot);
      const int steps = 1 + static_cast<int>(random.below(15));
      const Outcome expected = play(world, seed, steps);
      REQUIRE(play(copy, seed, steps) == expected);

      play(world, seed + 2000, 3);
      world.restoreSnapshot(snapshot);
      REQUIRE(play(world, seed, steps) == expected);
    }
  }
}

TEST_CASE("a snapshot holds contacts, a queued force, a sleep timer, turbulence and a free slot") {
  World world;
  addBin(world, 1);
  world.fields().add(turbulenceField({.amplitude = 8}), Units::Force, {.groups = 2});
  Random random(15);
  std::vector<BodyHandle> balls;
  balls.reserve(30);
  for (int i = 0; i < 30; ++i) {
    balls.push_back(
        addBall(world, Kind(i % 2),
                {.position = Vec3{0, 1 + 0.2 * i, 0} + random.vector(0.5), .radius = 0.25}));
  }
  addStatic(world, Box{{1, 0.5, 1}}, {{0, 19.5, 0}});
  world.advance(70);
  const BodyHandle drowsy = world.addBody({.position = {0, 20.25, 0}, .groups = 1, .radius = 0.25});
  world.advance(20);
  world.removeBody(balls[3]);
  world.applyForce(balls[0], {30, 0, 0});
  REQUIRE(eventsOf(world).size() > 20);
  REQUIRE_FALSE(world.isSleeping(drowsy));

  World copy = copyThroughBytes(world);
  for (World* one : {&world, &copy}) one->advance(20);
  CHECK(copy.isSleeping(drowsy));
  for (World* one : {&world, &copy}) one->advance(890);
  CHECK(outcomeOf(copy) == outcomeOf(world));
  CHECK(copy.addBody() == world.addBody());
}

TEST_CASE("a custom field that throws leaves contacts at a whole step") {
  const Warnings quiet;
  const bool pure = GENERATE(false, true);
  for (std::uint64_t seed = 100; seed < 112; ++seed) {
    CAPTURE(pure, seed);
    const auto build = [&](const double& failAfter) {
      World world = randomContactWorld(seed, 40);
      const auto sample = [&failAfter](Vec3, Vec3 velocity, double time) {
        if (time > failAfter) throw std::runtime_error("the field gave up");
        return velocity * -0.125;
      };
      world.fields().add(customField(sample, {.pure = pure}), Units::Force);
      return world;
    };
    double failAfter = (static_cast<double>(seed - 90) + 0.4) * kDt;
    World world = build(failAfter);
    World expected = build(kInf);
    CHECK_THROWS_AS(world.advance(40), std::runtime_error);
    expected.advance(world.stepCount());
    CHECK(world.stateHash() == expected.stateHash());
    failAfter = kInf;
    CHECK(play(world, seed, 10) == play(expected, seed, 10));
  }
}

TEST_CASE("a warm step with contacts allocates nothing, as balls sleep, wake, come and go") {
  World world;
  world.setExecutor(makeExecutor(GENERATE(1, 2)));
  addBin(world, 40);
  addStatic(world, flatTerrain(8, 1), {{-4, 30, -4}});
  addMoving(world, Box{{1, 0.5, 1}}, {{0, 9, 0}}, {}, {0, 1, 0});
  world.addBody({.position = {0.5, 9.75, 0}, .radius = 0.25});
  world.addEmitter({.rate = 10,
                    .lifetime = 0.5,
                    .particle = {.position = {0, 30.3, 0}, .velocity = {4, 0, 0}, .radius = 0.1}});
  std::vector<BodyHandle> towers;
  for (int i = 0; i < 900; ++i) {
    const int row = i / 30;
    const Vec3 place{2.0 * (i % 30) - 30, 0.5, 2.0 * row - 30};
    towers.push_back(addBall(world, Kind(i % 2), {.position = place, .radius = 0.5}));
    world.addBody({.position = place + Vec3{0, 1, 0}, .radius = 0.5});
  }
  std::vector<ContactEvent> events;
  events.reserve(4000);
  const auto sleepAndWake = [&] {
    for (int step = 0; step < 60; ++step) {
      world.step();
      world.contactEvents(events);
    }
    const bool slept = world.isSleeping(towers[0]);
    for (const BodyHandle ball : towers) world.wake(ball);
    return slept;
  };
  checkWarmRoundAllocatesNothing(sleepAndWake);
}

}  // namespace fieldstep::test
