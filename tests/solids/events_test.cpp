// Events, sensors and sleep.

#include "tests/solids/support.h"

namespace fieldstep::test {
namespace {

/// Those of that many steps, but for the ones that stay.
std::vector<ContactEvent> changesIn(World& world, int steps) {
  std::vector<ContactEvent> all;
  for (; steps != 0; --steps) {
    world.step();
    std::ranges::copy_if(eventsOf(world), std::back_inserter(all), [](const ContactEvent& event) {
      return event.phase != ContactPhase::Stay;
    });
  }
  return all;
}

}  // namespace

TEST_CASE("a solid's events give its impulse, its point and its collider") {
  World world;
  const BodyHandle floor = addStatic(world, flatTerrain(8, 0.3), {{-1, 0, -1}});
  const std::vector<Collider> parts{{cube(0.5), {{0, 0.75, 0}}}, {cube(1)}};
  const BodyHandle crate =
      world.addRigidBody({.pose = {{0, 0.6, 0}}, .massProperties = {3}}, parts);
  const BodyHandle lid = addSolid(world, cube(0.2), {.pose = {{0.1, 1.7, 0}}}, 2);
  const std::vector<ContactEvent> starts = changesIn(world, 25);
  REQUIRE(starts.size() == 2);

  const std::vector<ContactEvent> events = eventsOf(world);
  REQUIRE(events.size() == 2);
  CHECK(events[0].first.body == floor);
  CHECK(events[0].second.body == crate);
  CHECK(events[0].second.collider == 1);
  CHECK(events[0].impulse == near(5 * kGravity * kDt, 0.001));
  CHECK(events[0].normal == near({0, 1, 0}, 1e-6));
  CHECK(events[0].point == near({0.04, 0, 0}, 0.005));
  CHECK(events[1].first.collider == 0);
  CHECK(events[1].second.body == lid);
  CHECK(events[1].impulse == near(2 * kGravity * kDt, 0.001));
  CHECK(events[1].point == near({0.1, 1.5, 0}, 0.005));

  CHECK(changesIn(world, 60).empty());
  CHECK(world.isSleeping(lid));
  world.setVelocity(lid, {0, 3, 0});
  const std::vector<ContactEvent> ends = changesIn(world, 5);
  REQUIRE(ends.size() == 1);
  CHECK(ends[0].phase == ContactPhase::End);
}

TEST_CASE("a sensor notices a solid at any speed, awake or asleep, and stops nothing") {
  const ContactProperties sensor{.sensor = true};
  const double speed = GENERATE(3.0, 3000.0);
  const int kind = GENERATE(0, 1, 2, 3, 4);
  CAPTURE(speed, kind);
  World world(kSpace);
  const RigidDef moving{.pose = {{-2, 0, 0}}, .velocity = {speed, 0, 0}};
  const BodyHandle mover = kind == 3
                               ? addMoving(world, cube(1), moving.pose, moving.velocity, {}, sensor)
                           : kind == 4 ? addSolid(world, Sphere{0.5}, moving, 1, sensor)
                                       : addSolid(world, cube(1), moving);
  const BodyHandle other =
      kind == 0 ? addStatic(world, cube(1), {}, sensor)
                : addSolid(world, cube(1), {}, 1, kind < 3 ? sensor : ContactProperties{});
  if (kind >= 2) world.sleep(other);
  const std::vector<ContactEvent> events = changesIn(world, 80);
  REQUIRE(events.size() == 2);
  CHECK(events[0].sensor);
  CHECK(events[0].phase == ContactPhase::Start);
  CHECK(events[1].phase == ContactPhase::End);
  CHECK(world.velocity(mover) == moving.velocity);
}

TEST_CASE("a sleeping stack wakes as one for whatever disturbs it, and for nothing else") {
  World world;
  const BodyHandle floor = addStatic(world, Box{{9, 1, 9}}, {{0, -1, 0}});
  std::vector<BodyHandle> stack(4);
  for (std::size_t at = 0; at < stack.size(); ++at)
    stack[at] = addSolid(world, cube(1), {.pose = {{0, 0.5 + double(at), 0}}});
  const BodyHandle bystander = addSolid(world, cube(1), {.pose = {{0, 0.5, 1.2}}});
  REQUIRE(sleepsWithin(world, 3));
  const Vec3 top = world.position(stack[3]);

  SECTION("a ball") {
    world.addBody({.position = {-0.7, 0.5, 0}, .velocity = {9, 0, 0}, .radius = 0.1});
  }
  SECTION("a solid") {
    addSolid(world, cube(0.2), {.pose = {{-0.7, 0.5, 0}}, .velocity = {9, 0, 0}});
  }
  SECTION("a moving collider") { addMoving(world, cube(0.2), {{-0.7, 0.5, 0}}, {9, 0, 0}); }
  SECTION("the loss of a crate") { world.removeBody(stack[0]); }
  SECTION("a call, after which it stands as it did") {
    world.wake(stack[0]);
    world.advance(10);
    CHECK(world.position(stack[3]) == near(top, 2e-4));
  }
  world.step();
  CHECK_FALSE(world.isSleeping(stack[3]));
  CHECK(world.isSleeping(bystander));

  world.removeBody(floor);
  world.step();
  CHECK_FALSE(world.isSleeping(bystander));
}

TEST_CASE("a solid that is moved or reshaped does not keep its old manifold") {
  World world(kRestless);
  addStatic(world, Plane{});
  const BodyHandle base = addSolid(world, cube(1), {.pose = {{0, 0.5, 0}}});
  const BodyHandle top = addSolid(world, cube(1), {.pose = {{0, 1.5, 0}}});
  world.advance(30);
  world.setColliders(top, {{Box{{0.5, 0.49, 0.5}}}});
  world.advance(30);
  CHECK(world.position(top).y == near(1.49, 0.002));
  world.setPosition(base, {1.01, 0.5, 0});
  world.advance(60);
  CHECK(world.position(top).y == near(0.49, 0.002));
}

TEST_CASE("a particle that meets only solids is no spark, and pushes them") {
  World world(kSpace);
  const BodyHandle crate = addSolid(world, cube(1), {}, 3, {.collisionGroups = 1});
  world.addBody({.position = {-2, 0, 0},
                 .velocity = {4, 0, 0},
                 .radius = 0.1,
                 .contact = {.collisionGroups = 2, .collisionMask = 1}});
  world.advance(60);
  CHECK(world.velocity(crate) == near({1, 0, 0}, 1e-6));
}

TEST_CASE("a solid that overflows is reported, and leaves the others alone") {
  World world({.dt = 1, .gravity = {}});
  addStatic(world, cube(2), {{0, 9, 0}});
  const BodyHandle calm = addSolid(world, cube(1), {.pose = {{-5, 0, 0}}, .velocity = {0, 0, 1}});
  const BodyHandle wild = addSolid(world, cube(1), {.velocity = {1e308, 0, 0}});
  refusal([&] { world.advance(4); }, ErrorCode::NonFiniteState);
  CHECK(world.failure().value_or(StepFailure{}).body == wild);
  CHECK(world.position(calm) == Vec3{-5, 0, 4});
}

}  // namespace fieldstep::test
