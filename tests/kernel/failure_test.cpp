#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

/// With dt = 1 it passes the largest double during step `step`.
BodyDef overflowingAt(int step) {
  return {.position = {0x1p1020 * (15 - step), 0, 0}, .velocity = {0x1p1020, 0, 0}};
}

}  // namespace

TEST_CASE("the earliest step and its first body are reported, however the work is split") {
  const std::size_t threads = GENERATE(1, 2, 8);
  const bool impure = GENERATE(false, true);
  const Integrator integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog);
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    World world({.dt = 1, .substeps = 2, .gravity = {}, .integrator = integrator});
    world.setExecutor(makeExecutor(threads));
    if (impure)
      world.fields().add(customField([](Vec3, Vec3, double) { return Vec3{}; }), Units::Force);
    for (int id = 0; id < 9001; ++id) {
      world.addBody(id == 5                                  ? overflowingAt(7)
                    : id == 4000 || id == 4001 || id == 9000 ? overflowingAt(4)
                                                             : BodyDef{.velocity = {0, 1, 0}});
    }
    shuffleRows(world, threads);
    world.advance(2);
    CHECK_FALSE(world.failure());

    CHECK(refusal([&] { world.advance(10); }, ErrorCode::NonFiniteState) ==
          Containing{"body 4000 became non-finite at step 4"});
    const StepFailure failure = world.failure().value();
    CHECK(failure.step == 4);
    CHECK(failure.bodyId == 4000);
    CHECK(failure.body == world.bodies()[4000]);
    CHECK(world.stepCount() == 12);
    CHECK(world.position(world.bodies()[3999]) == Vec3{0, 12, 0});
  }
}

TEST_CASE("a single step reports an overflow in any lane") {
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    for (const int count : {32, 37}) {
      for (int culprit = 0; culprit < count; ++culprit) {
        World world(weightless(1));
        for (int id = 0; id < count; ++id)
          world.addBody(id == culprit ? overflowingAt(1) : BodyDef{});
        world.step();
        refusal([&] { world.step(); }, ErrorCode::NonFiniteState);
        REQUIRE(world.failure().value().bodyId == std::uint64_t(culprit));
        REQUIRE(world.failure().value().step == 1);
      }
    }
  }
}

TEST_CASE("huge finite positions are no failure") {
  World world(weightless(1));
  for (int i = 0; i < 48; ++i)
    world.addBody({.position = {1.7e308, 1.7e308, 0}, .velocity = {0, 0, 1}});
  world.step();
  world.advance(4);
  CHECK(world.positions()[47] == Vec3{1.7e308, 1.7e308, 5});
}

TEST_CASE("a failed world refuses to step until every such body is mended or removed") {
  World world(weightless(1));
  const BodyHandle late = world.addBody(overflowingAt(2));
  const BodyHandle early = world.addBody(overflowingAt(0));
  refusal([&] { world.advance(4); }, ErrorCode::NonFiniteState);

  const std::uint64_t failed = world.stateHash();
  CHECK(refusal([&] { world.step(); }, ErrorCode::NonFiniteState) == Containing{"body 1 "});
  CHECK(world.stateHash() == failed);

  world.removeBody(early);
  CHECK(world.failure().value().body == late);
  CHECK(refusal([&] { world.step(); }, ErrorCode::NonFiniteState) ==
        Containing{"body 0 became non-finite at or before step 3"});

  world.setPosition(late, {});
  CHECK_FALSE(world.failure());
  world.step();
  CHECK(world.stepCount() == 5);
}

TEST_CASE("a NaN from a custom field is reported") {
  World world(weightless(1));
  const auto sample = [](Vec3 p, Vec3, double t) {
    return Vec3{0, p.x == 1 && t == 3 ? kNan : 0, 0};
  };
  world.fields().add(customField(sample, {.pure = GENERATE(false, true)}), Units::Force);
  world.addBody();
  world.addBody({.position = {1, 0, 0}});
  CHECK(refusal([&] { world.advance(6); }, ErrorCode::NonFiniteState) ==
        Containing{"body 1 became non-finite at step 3"});
}

}  // namespace fieldstep::test
