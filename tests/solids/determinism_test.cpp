#include "tests/solids/support.h"
#include "tests/support/allocations.h"

namespace fieldstep::test {
namespace {

/// The state's hash, mixed with each step's events.
std::uint64_t playSolids(World& world, std::uint64_t seed, int steps) {
  std::uint64_t mixed = 0;
  for (; steps != 0; --steps) {
    editSolidsAtRandom(world, seed);
    world.step();
    for (const ContactEvent& event : eventsOf(world)) {
      mixed = mixed * 31 + event.second.bodyId + static_cast<std::uint64_t>(event.phase) +
              std::bit_cast<std::uint64_t>(event.impulse + event.point.x);
    }
  }
  return mixed + world.stateHash();
}

}  // namespace

TEST_CASE("solids and joints give the same bits and events on every ISA, in any order of rows") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const auto outcomeOn = [&](Isa isa) {
      const ScopedIsa forced(isa);
      World world = randomSolidWorld(seed, 10 + seed * 5);
      return playSolids(world, seed, 50);
    };
    const std::uint64_t expected = outcomeOn(Isa::Scalar);
    for (const Isa isa : supportedIsas()) {
      CAPTURE(seed, isaName(isa));
      if (isa != Isa::Scalar) CHECK(outcomeOn(isa) == expected);
    }
    World shuffled = randomSolidWorld(seed, 10 + seed * 5);
    shuffleRows(shuffled, seed);
    CHECK(playSolids(shuffled, seed, 50) == expected);
  }
}

TEST_CASE("solids and joints give the same bits and events on any number of threads") {
  const auto hostThreads = std::make_shared<PlainThreads>(3);
  const auto outcomeWith = [](const std::shared_ptr<Executor>& executor) {
    World world = randomSolidWorld(20, 2500);
    world.setExecutor(executor);
    return playSolids(world, 20, 8);
  };
  const std::uint64_t expected = outcomeWith(makeExecutor(1));
  CHECK(outcomeWith(makeExecutor(2)) == expected);
  CHECK(outcomeWith(hostThreads) == expected);
  CHECK(hostThreads->tasksRun > 0);
}

TEST_CASE("solids and joints go on with the same bits after a rollback, and from bytes") {
  for (std::uint64_t seed = 30; seed < 37; ++seed) {
    World world = randomSolidWorld(seed, seed == 36 ? 300 : 30);
    for (int round = 0; round < 8; ++round) {
      CAPTURE(seed, round);
      Snapshot snapshot;
      world.saveSnapshot(snapshot);
      World copy;
      copy.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
      REQUIRE(copy.stateHash() == world.stateHash());
      const std::uint64_t expected = playSolids(world, seed, 8);
      REQUIRE(playSolids(copy, seed, 8) == expected);
      world.restoreSnapshot(snapshot);
      REQUIRE(playSolids(world, seed, 8) == expected);
    }
  }
}

TEST_CASE("a table with more legs than there are colours stands, with the same bits on every ISA") {
  std::optional<std::uint64_t> expected;
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    World world;
    addStatic(world, Plane{});
    const BodyHandle top = addSolid(world, Box{{9, 0.25, 9}}, {.pose = {{0, 1.25, 0}}}, 100);
    for (int leg = 0; leg < 81; ++leg) {
      const int row = leg / 9;
      addSolid(world, cube(1), {.pose = {{2.0 * (leg % 9 - 4), 0.5, 2.0 * (row - 4)}}});
    }
    world.advance(20);
    CHECK(eventsOf(world).size() == 162);
    CHECK(world.position(top) == near({0, 1.25, 0}, 0.002));
    CHECK(expected.value_or(world.stateHash()) == world.stateHash());
    expected = world.stateHash();
  }
}

TEST_CASE("a warm step of solids and joints allocates nothing") {
  World world = randomSolidWorld(40, 60);
  world.setExecutor(makeExecutor(1));
  Snapshot start;
  world.saveSnapshot(start);
  for (int round = 0; round < 3; ++round) {
    world.restoreSnapshot(start);
    world.advance(2);
    const std::size_t before = allocationCount();
    world.advance(59);
    if (round == 2) CHECK(allocationCount() == before);
  }
}

}  // namespace fieldstep::test
