#include <deque>
#include <thread>

#include "tests/c/twins.h"

using namespace fieldstep;
using namespace fieldstep::test;

TEST_CASE("a batch steps its worlds to their own bits, and reports each failure") {
  std::deque<Twins> worlds;
  const auto batch = resultOf<fieldstep_batch>(fieldstep_batch_create);
  auto threads = prepared(fieldstep_executor_def_init);
  threads.thread_count = 3;
  ok(fieldstep_batch_set_executor(
      batch, resultOf<fieldstep_executor>(fieldstep_executor_create, &threads)));
  for (std::uint64_t seed = 0; seed < 9; ++seed) {
    ok(fieldstep_batch_add(batch, worlds.emplace_back(randomScene(seed, 20)).c));
  }
  CHECK(resultOf<std::size_t>(fieldstep_batch_size, batch) == 9);

  const BodyDef runaway{.position = {1.79e308, 0, 0}, .velocity = {1.7e308, 0, 0}};
  const BodyHandle doomed = worlds[2].add(runaway);
  worlds[6].add(runaway);
  CHECK(refused(fieldstep_batch_advance(batch, 4), FIELDSTEP_NON_FINITE_STATE) ==
        Containing{"2 of 9 worlds failed; world 2: "});
  for (std::size_t index = 0; index < worlds.size(); ++index) {
    fieldstep_status status = -1;
    const std::string message =
        resultOf<const char*>(fieldstep_batch_world_status, batch, index, &status);
    if (index == 2 || index == 6) {
      CHECK(status == FIELDSTEP_NON_FINITE_STATE);
      CHECK(message == refusal([&] { worlds[index].cpp.advance(4); }, ErrorCode::NonFiniteState));
    } else {
      CHECK((status == FIELDSTEP_OK && message.empty()));
      worlds[index].cpp.advance(4);
      worlds[index].advance(1);
    }
  }

  fieldstep_body body;
  CHECK(resultOf<std::uint64_t>(fieldstep_world_failure, worlds[2].c, &body) ==
        worlds[2].cpp.failure().value_or(StepFailure{.step = 99}).step);
  CHECK(inCpp(body) == doomed);
  ok(fieldstep_world_remove_bodies(worlds[2].c, &body, 1));
  resultOf<std::uint64_t>(fieldstep_world_failure, worlds[2].c, &body);
  CHECK(body.generation == 0);
  CHECK(refused(fieldstep_batch_advance(batch, 1), FIELDSTEP_NON_FINITE_STATE) ==
        Containing{"1 of 9 worlds failed; world 6: "});
  ok(fieldstep_batch_destroy(batch));
}

TEST_CASE("a world is in one batch at a time, and outlives it") {
  Twins kept(randomScene(1, 10));
  const auto first = resultOf<fieldstep_batch>(fieldstep_batch_create);
  const auto second = resultOf<fieldstep_batch>(fieldstep_batch_create);
  ok(fieldstep_batch_add(first, Twins(randomScene(2, 10)).c));  // Whose id ends here.
  ok(fieldstep_batch_add(first, kept.c));
  for (const fieldstep_batch batch : {first, second}) {
    CHECK(refused(fieldstep_batch_add(batch, kept.c), FIELDSTEP_INVALID_STATE) ==
          "the world is already in a batch");
  }
  ok(fieldstep_batch_advance(first, 2));
  ok(fieldstep_batch_destroy(first));
  kept.cpp.advance(2);
  kept.advance(1);

  ok(fieldstep_batch_add(second, kept.c));
  ok(fieldstep_batch_advance(second, 3));
  ok(fieldstep_batch_destroy(second));
  kept.cpp.advance(3);
  kept.advance(1);
}

TEST_CASE("a batch lets go of its executor, though its worlds live on") {
  Twins kept(randomScene(1, 10));
  int destroyed = 0;
  auto def = prepared(fieldstep_executor_def_init);
  def.user = &destroyed;
  def.destroy = [](void* user) { ++*static_cast<int*>(user); };
  const auto executor = resultOf<fieldstep_executor>(fieldstep_executor_create, &def);
  const auto batch = resultOf<fieldstep_batch>(fieldstep_batch_create);
  ok(fieldstep_batch_add(batch, kept.c));
  ok(fieldstep_batch_set_executor(batch, executor));
  ok(fieldstep_executor_destroy(executor));
  CHECK(destroyed == 0);
  ok(fieldstep_batch_destroy(batch));
  CHECK(destroyed == 1);
  kept.advance(1);
}

TEST_CASE("threads that race over one world get errors, and lose no step") {
  Twins twins(randomScene(3, 50));
  const auto batch = resultOf<fieldstep_batch>(fieldstep_batch_create);
  ok(fieldstep_batch_add(batch, twins.c));
  const fieldstep_settings settings = prepared(fieldstep_settings_init);
  std::atomic<int> surprises = 0;
  const auto takeSteps = [&](bool throughBatch) {
    for (int taken = 0; taken < 300;) {
      const fieldstep_status status =
          throughBatch ? fieldstep_batch_advance(batch, 1) : fieldstep_world_advance(twins.c, 1);
      taken += status != FIELDSTEP_INVALID_STATE;
      surprises += status != FIELDSTEP_INVALID_STATE && status != FIELDSTEP_OK;
      fieldstep_world passing{};
      surprises += fieldstep_world_create(&settings, nullptr, &passing) != FIELDSTEP_OK;
      surprises += fieldstep_world_destroy(passing) != FIELDSTEP_OK;
      surprises += fieldstep_world_destroy(passing) != FIELDSTEP_STALE_HANDLE;
    }
  };
  std::thread threads[]{std::thread(takeSteps, true), std::thread(takeSteps, false),
                        std::thread(takeSteps, false)};
  for (std::thread& thread : threads) thread.join();
  CHECK(surprises == 0);
  twins.cpp.advance(900);
  twins.requireEqual();
  ok(fieldstep_batch_destroy(batch));
}

TEST_CASE("each thread has its own last error") {
  refused(fieldstep_world_advance({}, 1), FIELDSTEP_STALE_HANDLE);
  std::string atFirst = "unset";
  std::thread([&] {
    atFirst = fieldstep_last_error();
    fieldstep_batch_create(nullptr);
  }).join();
  CHECK(atFirst.empty());
  CHECK(std::string(fieldstep_last_error()) == "the world id is null");
}
