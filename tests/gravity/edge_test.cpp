#include "tests/gravity/support.h"

namespace fieldstep::test {

TEST_CASE("a zone that arrives as a body falls asleep wakes it") {
  World world(weightless(1.0 / 60, 4));
  const BodyHandle body = world.addRigidBody();
  const double arrival = GENERATE(28.9, 29.9, 30.9);
  const BodyHandle carrier = world.addRigidBody(
      {.type = KinematicVelocity, .pose = {{-10 - arrival / 60, 0, 0}}, .velocity = {1, 0, 0}});
  world.addGravityField({.shape = Direction, .halfExtents = {10, 1000, 10}, .owner = carrier});
  world.advance(90);
  CHECK(world.position(body).y < -4);
}

TEST_CASE("another solver wakes a sleeper by moving a resting owner to it") {
  World world(weightless(1));
  const BodyHandle sleeper = world.addRigidBody();
  const BodyHandle owner = world.addRigidBody({.type = Static, .pose = {{50, 0, 0}}});
  world.addGravityField({.range = 5, .owner = owner});
  world.sleep(sleeper);
  const SolvedBody moved{owner, {{2, 0, 0}}};
  world.publishStep({&moved, 1});
  CHECK_FALSE(world.isSleeping(sleeper));
}

TEST_CASE("a hook may replace its world and the steps go on in the new one") {
  World world;
  world.addBody();
  world.onBeforeStep([](World& own) { own = World(); });
  world.advance(3);
  CHECK(world.bodyCount() == 0);
  CHECK(world.stepCount() == 3);
}

TEST_CASE("rounding does not decide a tie between slanted segments or triangles") {
  for (int i = 0; i < 7 * 7 * 7; ++i) {
    const int heightIndex = i / 7 % 7;
    const int depthIndex = i / 49;
    const double width = 1 + i % 7;
    const double height = 1 + heightIndex;
    const double y = 1 + depthIndex;
    World world(weightless(1));
    const GravityHandle field = world.addGravityField(
        {.shape = Path, .points = {{-width, height, 0}, {0, 0, 0}, {width, height, 0}}});
    REQUIRE(world.gravityAt({0, y, 0}).x < 0);
    const Terrain valley(3, 2, {height, 0, height, height, 0, height}, width);
    world.setGravityField(field, {.shape = Surface, .colliders = {{valley}}});
    REQUIRE(world.gravityAt({width, y, 0.25}).x < 0);
  }
}

TEST_CASE("a turned box includes its faces") {
  World world(weightless(1));
  world.addGravityField({.shape = Direction, .halfExtents = {5, 5, 5}, .rotation = {0, 1, 0, 1}});
  for (int y = -5; y <= 5; ++y) {
    for (int z = -5; z <= 5; ++z) {
      REQUIRE(world.gravityAt({5, 1.0 * y, 1.0 * z}).y < -9);
      REQUIRE(world.gravityAt({5 + 1e-12, 1.0 * y, 1.0 * z}).y == 0);
    }
  }
}

}  // namespace fieldstep::test
