#include <stdexcept>
#include <thread>

#include "tests/support/random_scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {

TEST_CASE("each world of a batch matches its solo run, while others fail") {
  const Warnings quiet;
  const std::shared_ptr<Executor> executor =
      GENERATE(makeExecutor(1), makeExecutor(2), makeExecutor(8),
               std::shared_ptr<Executor>(std::make_shared<PlainThreads>(3)));
  const auto build = [](std::size_t index) {
    World world = randomScene(600 + index, index == 11 ? 40000 : index * 13).build();
    if (index == 7)
      world.addBody({.position = {1.79e308, 0, 0}, .velocity = {1e308, 0, 0}, .groups = 0});
    if (index == 30) {
      const auto broken = [](Vec3, Vec3, double) -> Vec3 { throw std::runtime_error("broken"); };
      world.fields().add(customField(broken, {.pure = true}), Units::Force);
    }
    return world;
  };
  WorldBatch batch;
  batch.setExecutor(executor);
  for (std::size_t index = 0; index < 40; ++index) batch.add(build(index));

  const std::vector<WorldError> errors = batch.advance(12);
  REQUIRE(errors.size() == 2);
  CHECK(errors[0].world == 7);
  CHECK(errors[0].message == Containing{"body 91 became non-finite at step 0"});
  CHECK(batch[7].failure().value().bodyId == 91);
  CHECK(errors[1].world == 30);
  CHECK_THROWS_AS(std::rethrow_exception(errors[1].exception), std::runtime_error);

  for (std::size_t index = 0; index < batch.size(); ++index) {
    World alone = build(index);
    if (index == 7 || index == 30) {
      CHECK_THROWS(alone.advance(12));
    } else {
      alone.advance(12);
    }
    INFO("world " << index);
    CHECK(batch[index].stateHash() == alone.stateHash());
  }
}

TEST_CASE("one large world in a batch is split across threads") {
  const auto threads = std::make_shared<PlainThreads>(2);
  WorldBatch batch;
  batch.setExecutor(threads);
  const std::vector<Vec3> positions(100000);
  batch.add(World()).addBodies({.positions = positions});
  CHECK(batch.advance(8).empty());
  CHECK(threads->tasksRun > 2);
}

TEST_CASE("an impure field that many worlds share stays on the calling thread, in world order") {
  std::vector<double> seen;
  bool elsewhere = false;
  const ForceField shared =
      customField([&, caller = std::this_thread::get_id()](Vec3 p, Vec3, double) {
        elsewhere |= std::this_thread::get_id() != caller;
        seen.push_back(p.x);
        return Vec3{};
      });
  WorldBatch batch;
  batch.setExecutor(std::make_shared<PlainThreads>(4));
  for (int i = 0; i < 5; ++i) {
    World& world = batch.add(World(weightless(1)));
    world.fields().add(shared, Units::Force);
    world.addBody({.position = {double(i), 0, 0}});
  }
  CHECK(batch.advance(2).empty());
  CHECK_FALSE(elsewhere);
  CHECK(seen == std::vector<double>{0, 0, 1, 1, 2, 2, 3, 3, 4, 4});
}

TEST_CASE("a batch and an executor refuse bad arguments") {
  WorldBatch batch;
  CHECK(batch.advance(1).empty());
  CHECK(refusal([&] { batch[0]; }) == Containing{"index"});
  CHECK(refusal([&] { batch.setExecutor(nullptr); }) == Containing{"null"});
  CHECK(refusal([] { makeExecutor(0); }) == Containing{"threads"});
  CHECK(refusal([] { makeExecutor(kMaxThreads + 1); }) == Containing{"threads"});
}

}  // namespace fieldstep::test
