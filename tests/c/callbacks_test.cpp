#include <thread>

#include "tests/c/twins.h"

using namespace fieldstep;
using namespace fieldstep::test;

namespace {

Vec3 swirlAt(Vec3 position, Vec3 velocity, double time) {
  return cross(position, {0, 1, time}) - velocity * 0.5;
}

/// The user data of a custom field.
struct Swirl {
  std::function<std::int32_t()> onCall = [] { return 0; };
  int destroyed = 0;

  fieldstep_custom_field_def def(bool one, bool all) {
    auto made = prepared(fieldstep_custom_field_def_init);
    made.user = this;
    made.destroy = [](void* user) { ++static_cast<Swirl*>(user)->destroyed; };
    if (one) made.sample = sample;
    if (all) made.sample_all = sampleAll;
    return made;
  }

  static std::int32_t sample(void* user, const fieldstep_vec3* position,
                             const fieldstep_vec3* velocity, double time, fieldstep_vec3* value) {
    *value = inC(swirlAt(inCpp(*position), inCpp(*velocity), time));
    return static_cast<Swirl*>(user)->onCall();
  }

  static std::int32_t sampleAll(void* user, const double* positions, const double* velocities,
                                std::size_t count, double time, double* values) {
    detail::addSamples(swirlAt, {positions, count}, {velocities, count}, time, {values, count});
    return static_cast<Swirl*>(user)->onCall();
  }
};

/// Leaves the field to the lists alone.
void addSwirl(Twins& twins, const fieldstep_custom_field_def& def,
              CustomFieldOptions options = {}) {
  options.pure = def.pure != 0;
  twins.cpp.fields().add(customField(swirlAt, options), Units::Force);
  const auto field = resultOf<fieldstep_field>(fieldstep_field_create_custom, &def);
  ok(fieldstep_field_list_add(twins.fields, field, FIELDSTEP_UNITS_FORCE, nullptr, nullptr));
  ok(fieldstep_field_destroy(field));
}

}  // namespace

TEST_CASE("a custom field gives the bits of C++ through either callback, pure or not") {
  const int callbacks = GENERATE(1, 2, 3);
  Swirl swirl;
  auto def = swirl.def((callbacks & 1) != 0, (callbacks & 2) != 0);
  def.pure = GENERATE(0, 1);
  def.sample_torque = [](void*, const fieldstep_vec3* position, const fieldstep_vec3* velocity,
                         const fieldstep_vec3* spin, double time, fieldstep_vec3* torque) {
    *torque = {position->x, velocity->y, spin->z * time};
    return 0;
  };
  {
    Twins twins(randomScene(7, 30));
    twins.add(RigidDef{.angularVelocity = {1, 2, 3},
                       .massProperties = {.inertia = diagonalMatrix(1, 2, 2)}});
    addSwirl(twins, def, {.sampleTorque = [](Vec3 p, Vec3 v, Vec3 spin, double time) {
               return Vec3{p.x, v.y, spin.z * time};
             }});
    twins.advance(5);
    CHECK(swirl.destroyed == 0);
  }
  CHECK(swirl.destroyed == 1);

  const auto field = resultOf<fieldstep_field>(fieldstep_field_create_custom, &def);
  for (const Vec3 point : {Vec3{1, 2, 3}, Vec3{-0.0, 0, 0}}) {
    CHECK(inCpp(resultOf<fieldstep_vec3>(fieldstep_field_sample, field, inC(point),
                                         fieldstep_vec3{}, 0.5)) == Bits{swirlAt(point, {}, 0.5)});
  }
  ok(fieldstep_field_destroy(field));
}

TEST_CASE("a callback that fails leaves the world at a whole step") {
  const bool all = GENERATE(false, true);
  Swirl swirl;
  auto def = swirl.def(!all, all);
  def.pure = GENERATE(0, 1);
  def.may_fail = 1;
  Twins twins(randomScene(8, 2));
  addSwirl(twins, def);
  int callsLeft = 9;
  swirl.onCall = [&] { return --callsLeft == 0 ? 42 : 0; };
  CHECK(refused(fieldstep_world_advance(twins.c, 50), FIELDSTEP_CALLBACK_FAILED) ==
        Containing{"returned 42"});
  twins.cpp.advance(resultOf<std::uint64_t>(fieldstep_world_step_count, twins.c));
  twins.advance(2);
}

TEST_CASE("a failure that was not announced counts as NaN") {
  const bool all = GENERATE(false, true);
  Swirl swirl{[] { return 1; }};
  Twins twins;
  twins.add(BodyDef{});
  addSwirl(twins, swirl.def(!all, all));
  refused(fieldstep_world_advance(twins.c, 1), FIELDSTEP_NON_FINITE_STATE);
}

TEST_CASE("a callback may read its world and destroy it, but nobody may change it") {
  Swirl swirl;
  Twins twins;
  twins.add(BodyDef{});
  addSwirl(twins, swirl.def(true, false));
  const auto batch = resultOf<fieldstep_batch>(fieldstep_batch_create);
  const bool inBatch = GENERATE(false, true);
  if (inBatch) ok(fieldstep_batch_add(batch, twins.c));

  std::vector<fieldstep_status> statuses;
  int destroyedMeanwhile = 0;
  swirl.onCall = [&] {
    destroyedMeanwhile += swirl.destroyed;
    if (!statuses.empty()) return 0;
    double time = 0;
    statuses.push_back(fieldstep_world_get_time(twins.c, &time));
    statuses.push_back(fieldstep_world_set_time(twins.c, 1));
    statuses.push_back(fieldstep_world_advance(twins.c, 1));
    std::thread([&] { statuses.push_back(fieldstep_world_get_time(twins.c, &time)); }).join();
    std::thread([&] { statuses.push_back(fieldstep_batch_destroy(batch)); }).join();
    statuses.push_back(fieldstep_world_destroy(twins.c));
    statuses.push_back(fieldstep_world_get_time(twins.c, &time));
    return 0;
  };
  ok(inBatch ? fieldstep_batch_advance(batch, 3) : fieldstep_world_advance(twins.c, 3));
  CHECK(statuses == std::vector<fieldstep_status>{FIELDSTEP_OK, FIELDSTEP_INVALID_STATE,
                                                  FIELDSTEP_INVALID_STATE, FIELDSTEP_INVALID_STATE,
                                                  FIELDSTEP_OK, FIELDSTEP_OK,
                                                  FIELDSTEP_STALE_HANDLE});
  CHECK(destroyedMeanwhile == 0);
  CHECK(swirl.destroyed == 1);
}

TEST_CASE("a refused call leaves user data with its owner") {
  Swirl swirl;
  fieldstep_field field;
  CHECK(refused(fieldstep_field_create_custom(at(swirl.def(false, false)), &field)) ==
        Containing{"needs sample, sample_all or"});
  refused(fieldstep_field_create_custom(at(swirl.def(true, true)), nullptr));
  const fieldstep_executor_def def{sizeof def, 0, nullptr, &swirl, swirl.def(true, true).destroy};
  fieldstep_executor executor;
  CHECK(refused(fieldstep_executor_create(&def, &executor)) == Containing{"thread_count must be"});
  CHECK(swirl.destroyed == 0);
}

TEST_CASE("a host's executor runs a world's tasks, and lasts as long as the world needs it") {
  auto pool = std::make_shared<PlainThreads>(3);
  using Pool = decltype(pool);
  auto def = prepared(fieldstep_executor_def_init);
  def.thread_count = 3;
  def.user = new Pool(pool);
  def.destroy = [](void* user) { delete static_cast<Pool*>(user); };
  def.run = [](void* user, std::size_t count, fieldstep_task task, void* context) {
    std::function<void(std::size_t)> call = [=](std::size_t index) { task(context, index); };
    (*static_cast<Pool*>(user))
        ->run(
            count,
            [](void* it, std::size_t index) noexcept {
              (*static_cast<decltype(call)*>(it))(index);
            },
            &call);
  };
  {
    Twins twins(randomScene(9, 20000));
    const auto executor = resultOf<fieldstep_executor>(fieldstep_executor_create, &def);
    ok(fieldstep_world_set_executor(twins.c, executor));
    ok(fieldstep_executor_destroy(executor));
    twins.advance(20);
    CHECK(pool->tasksRun > 1);
    CHECK(pool.use_count() == 2);
  }
  CHECK(pool.use_count() == 1);
}

TEST_CASE("warnings reach the host's sink") {
  std::vector<std::string> messages;
  const Warnings expected;
  Twins twins({.maxSubsteps = 4});
  twins.add(BodyDef{});
  twins.add(FieldRecipe{SpringParameters{.stiffness = 1e4}});
  ok(fieldstep_set_warning_sink(
      [](void* user, const char* text) {
        static_cast<decltype(messages)*>(user)->emplace_back(text);
      },
      &messages));
  twins.advance(1);
  ok(fieldstep_set_warning_sink(nullptr, nullptr));
  CHECK(messages.size() == 1);
  CHECK(messages == expected.messages);
}
