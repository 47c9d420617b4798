#include "tests/facade/contact_support.h"

namespace fieldstep::test {
namespace {

SoftShape smallJelly() {
  return SoftShape(Block{3, 3, 3, 0.2}, {.youngsModulus = 1e5, .density = 1000});
}

std::vector<Vec3> surfaceOf(const PhysicsWorld& world, SoftBodyHandle body) {
  std::vector<Vec3> vertices;
  world.softSurface(body, vertices);
  return vertices;
}

}  // namespace

TEST_CASE("a soft body lands among nodes, which hear of it and find it", "[native]") {
  PhysicsWorld world(kEarth);
  {
    const Actor gone(world);  // A particle takes its slot.
  }
  const SoftBodyHandle jelly = world.addSoftBody(smallJelly(), {.pose = {{0, 0.5, 0}}});
  Solid floor = ground(world);
  std::optional<Collision> landing;
  floor.body.once(BodyEventType::CollisionStart,
                  [&](const BodyEvent& event) { landing = event.collision; });
  run(world, 60);

  REQUIRE(landing);
  CHECK(landing->other == nullptr);
  CHECK(world.size() == 1);
  CHECK(world.bodyId(floor.node) == 1 + 27);
  const Vec3 top = surfaceOf(world, jelly).back();
  CHECK(std::abs(top.y - 0.5) < 0.03);
  const auto hit = world.castRay({.origin = top + Vec3{0, 1, 0}, .direction = {0, -1, 0}});
  REQUIRE(hit);
  CHECK((hit->softBody == jelly && hit->body == nullptr));
  CHECK(world.bodiesWithin({}, 5) == std::vector{&floor.body});
}

TEST_CASE("a system's fields push a soft body, and wake it", "[native]") {
  PhysicsWorld world({.dimension = Dimension::Three, .gravity = {}});
  const SoftBodyHandle jelly = world.addSoftBody(smallJelly());
  const Actor actor(world);
  const std::vector<Vec3> start = surfaceOf(world, jelly);
  run(world, 60);
  REQUIRE(actor.body.sleeping());

  ForceFieldSystem system;
  system.track(world);
  const auto twist = [](Vec3, Vec3, Vec3, double) { return Vec3{0, 0, 1}; };
  system.addField(customField(
                      [](Vec3, Vec3, double) {
                        return Vec3{2, 0, 0};
                      },
                      {.sampleTorque = twist}),
                  Units::Acceleration, {.wakesSleepingBodies = true});
  for (int step = 0; step < 60; ++step) {
    system.fixedUpdate(world.time());
    world.step(kTick);
  }
  CHECK(length(surfaceOf(world, jelly)[13] - start[13] - Vec3{1, 0, 0}) < 0.02);
  CHECK(std::abs(actor.node.position().x - 1) < 0.02);
}

TEST_CASE("soft bodies roll back, in memory and as bytes", "[native]") {
  PhysicsWorld world(kEarth);
  const Solid floor = ground(world);
  const SoftBodyHandle jelly = world.addSoftBody(smallJelly(), {.pose = {{0, 0.35, 0}}});
  Solid load = marble(world, {0.2, 1.4, 0.2});
  run(world, 10);
  const Snapshot snapshot = saved(world, GENERATE(false, true));
  run(world, 10);
  const std::uint64_t expected = world.stateHash();
  world.removeSoftBody(jelly);
  CHECK_FALSE(world.hasSoftBody(jelly));
  load.body.setLinearDamping(1);
  run(world, 1);

  world.restoreSnapshot(snapshot);
  run(world, 10);
  CHECK(world.hasSoftBody(jelly));
  CHECK(world.stateHash() == expected);
}

TEST_CASE("a 2d world and another solver refuse a soft body") {
  PhysicsWorld world = makeWorld(plain({}, isNative() ? Dimension::Two : Dimension::Three));
  CHECK(refusal([&] { world.addSoftBody(smallJelly()); }, InvalidState) == Containing{"soft bod"});
}

}  // namespace fieldstep::test
