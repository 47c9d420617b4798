#include "tests/arcade/support.h"

namespace fieldstep::arcade {

TEST_CASE("a batch's worlds reach the bits that they would alone, on any number of threads") {
  std::vector<World> worlds;
  std::vector<std::uint64_t> expected;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    World alone =
        worlds.emplace_back(RandomCast(seed, seed % 40 == 0 ? 300 : 1 + seed % 23).build());
    alone.step();
    expected.push_back(play(alone, seed));
  }
  const auto hostThreads = std::make_shared<test::PlainThreads>(3);
  for (const std::shared_ptr<Executor>& executor :
       {makeExecutor(1), makeExecutor(2), makeExecutor(8),
        std::shared_ptr<Executor>(hostThreads)}) {
    // These share their maps with `worlds`, and edit them on the threads.
    Batch batch;
    for (const World& world : worlds) batch.add(world);
    batch.setExecutor(executor);
    CHECK(batch.step().empty());
    std::vector<std::uint64_t> hashes(batch.size());
    const auto playOne = [&](World& world, std::size_t index) {
      hashes[index] = play(world, index);
    };
    CHECK(batch.forEach(playOne).empty());
    CHECK(hashes == expected);
  }
  CHECK(hostThreads->tasksRun > 1);
}

TEST_CASE("copies of one prototype edit their shared map side by side") {
  World prototype(1);
  prototype.setTile(0, 0, 9);
  Batch batch(250, prototype);
  batch.setExecutor(makeExecutor(8));
  const auto mark = [](World& world, std::size_t index) {
    world.setTile(1, 0, static_cast<int>(index));
  };
  CHECK(batch.forEach(mark).empty());
  for (int index = 0; index < 250; ++index) {
    REQUIRE((batch[index].tile(0, 0) == 9 && batch[index].tile(1, 0) == index));
  }
  CHECK(prototype.tile(1, 0) == 0);
}

TEST_CASE("worlds that fail are reported in order, and do not stop the others") {
  World prototype = World(1).withForces(Gravity());
  const MemberId id = seat(prototype, squareAt(0, 0)).id();
  for (const std::size_t threads : {1, 8}) {
    Batch batch(300, prototype);
    batch.setExecutor(makeExecutor(threads));
    const std::vector<std::size_t> failing{0, 1, 150, 299};
    for (const std::size_t index : failing) {
      batch[index].addForce(Scripted([](Subject&) { throw std::runtime_error("no luck"); }));
    }
    std::vector<std::size_t> reported;
    for (const WorldError& error : batch.step()) {
      reported.push_back(error.world);
      CHECK(error.message == Containing{"no luck"});
      CHECK_THROWS_AS(std::rethrow_exception(error.exception), std::runtime_error);
    }
    std::vector<std::size_t> unmoved;
    for (std::size_t index = 0; index < batch.size(); ++index) {
      if (batch[index].member(id).velocity().dy == 0) unmoved.push_back(index);
    }
    CHECK(reported == failing);
    CHECK(unmoved == failing);
  }
}

TEST_CASE("a batch refuses bad arguments, and changes while it is at work") {
  Batch batch(1, World(1));
  CHECK(refusal([&] { batch[1]; }) == Containing{"index"});
  CHECK(refusal([&] { std::as_const(batch)[1]; }) == Containing{"index"});
  CHECK(refusal([&] { batch.setExecutor(nullptr); }) == Containing{"executor"});
  CHECK(refusal([&] { static_cast<void>(batch.forEach({})); }) == Containing{"action"});
  const std::function<void()> changes[] = {[&] { static_cast<void>(batch.step()); },
                                           [&] { batch.add(World(1)); },
                                           [&] { batch.setExecutor(makeExecutor(1)); }};
  for (const auto& change : changes) {
    const auto errors = batch.forEach([&](World&, std::size_t) { change(); });
    REQUIRE(errors.size() == 1);
    CHECK(errors[0].message == Containing{"stepping"});
  }
  CHECK(batch.size() == 1);
  CHECK(batch.step().empty());
}

}  // namespace fieldstep::arcade
