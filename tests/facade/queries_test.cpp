#include "tests/facade/contact_support.h"

namespace fieldstep::test {
namespace {

using Bodies = std::vector<RigidBody*>;

constexpr Ray kAlongX{.direction = {2, 0, 0}};

RigidBody* bodyOf(const std::optional<BodyHit>& hit) { return hit ? hit->body : nullptr; }

}  // namespace

TEST_CASE("casts give the body, the node's collider and the place in world space") {
  PhysicsWorldOptions options = plain();
  options.localPlane.origin = {5, 0, 0};
  PhysicsWorld world = makeWorld(options);
  const Solid wall(world, {.type = Static, .space = SpaceMode::LocalPlane},
                   {{.shape = Sphere{3}, .contact = kMassOnly}, {Box{{1, 9, 9}}}});
  const double radius = GENERATE(0.0, 0.5);
  const BodyHit hit =
      (radius == 0 ? world.castRay(kAlongX) : world.castSphere(kAlongX, radius)).value();
  CHECK(hit.body == &wall.body);
  CHECK(hit.collider == 1);
  CHECK(std::abs(hit.distance - (4 - radius)) < 1e-9);
  CHECK(length(hit.point - Vec3{4, 0, 0}) < 1e-9);
  CHECK(hit.normal == about({-1, 0, 0}));
  CHECK_FALSE(world.castRay({.direction = {1, 0, 0}, .maxDistance = 3}));
}

TEST_CASE("a filter picks bodies by groups, mask, sensor flag and identity") {
  PhysicsWorld world = makeWorld(plain());
  Solid sensor = marble(world, {2, 0, 0}, {}, {.sensor = true});
  Solid near = marble(world, {4, 0, 0}, {}, {.collisionGroups = 1, .collisionMask = 4});
  Solid far = marble(world, {6, 0, 0});
  const RigidBody stranger(ball());
  const Actor outsider;
  const auto check = [&](const BodyFilter& filter, const Bodies& expected) {
    CHECK(world.bodiesWithin({}, 9, filter) == expected);
    CHECK(bodyOf(world.castRay(kAlongX, filter)) == expected.front());
    CHECK(bodyOf(world.castSphere(kAlongX, 0.25, filter)) == expected.front());
  };
  check({}, {&near.body, &far.body});
  check({.sensors = true}, {&sensor.body, &near.body, &far.body});
  check({.collisionMask = 2}, {&far.body});
  check({.collisionGroups = 2}, {&far.body});
  check({.ignored = &near.body}, {&far.body});
  check({.ignored = &stranger}, {&near.body, &far.body});
  check({.ignored = &outsider.body}, {&near.body, &far.body});
}

TEST_CASE("queries follow steps, teleports and changes of colliders") {
  PhysicsWorld world = makeWorld(plain());
  Solid mover = marble(world, {2, 0, 0}, {4, 0, 0});
  const auto distance = [&] { return world.castRay(kAlongX).value().distance; };
  CHECK(distance() == about(1.5));
  world.step(0.25);
  CHECK(distance() == about(2.5));
  mover.node.setPosition({8, 0, 0});
  CHECK(distance() == about(7.5));
  mover.node.removeCollider(0);
  CHECK_FALSE(world.castRay(kAlongX));
}

TEST_CASE("queries pass through a body that a visitor destroyed") {
  PhysicsWorld world = makeWorld(plain());
  std::optional<Solid> near = marble(world, {2, 0, 0});
  Solid far = marble(world, {4, 0, 0});
  int visits = 0;
  world.forEachActiveBody([&](RigidBody&, Node&, Vec3) {
    near.reset();
    CHECK(bodyOf(world.castRay(kAlongX)) == &far.body);
    CHECK(world.bodiesWithin({}, 9) == Bodies{&far.body});
    ++visits;
  });
  CHECK(visits == 2);
}

TEST_CASE("a system's field may cast, but not at a body that it destroyed") {
  PhysicsWorld world = makeWorld(plain());
  std::optional<Solid> floor = ground(world);
  const Actor hovercraft(world, ball(), {{0, 2, 0}});
  ForceFieldSystem system;
  system.track(world);
  const auto cushion = [&](Vec3 position, Vec3, double time) {
    if (time > 0) floor.reset();
    const std::optional<BodyHit> hit = world.castRay({position, {0, -1, 0}});
    return Vec3{0, hit ? 8 / hit->distance : -1, 0};
  };
  system.addField(customField(cushion), Units::Force);
  system.fixedUpdate(0);
  CHECK(hovercraft.body.commands().force() == about({0, 4, 0}));
  if (isNative()) {
    CHECK(refusal([&] { system.fixedUpdate(1); }, InvalidState) == Containing{"destroyed"});
  } else {  // The kernel has no collider of it to hit.
    system.fixedUpdate(1);
    CHECK(hovercraft.body.commands().force() == about({0, 4 - 1, 0}));
  }
}

TEST_CASE("a 2d world answers queries in its plane and refuses the rest") {
  PhysicsWorld world = makeWorld(plain({}, Dimension::Two));
  const Solid floor = ground(world);
  Solid disc = marble(world, {3, 2, 0});
  const BodyHit hit = world.castSphere({{0, 2, 0}, {0, -1, 0}}, 0.5).value();
  CHECK(hit.body == &floor.body);
  CHECK(hit.point == about({0, 0, 0}));
  CHECK(world.castRay({{0, 2, 0}, {1, 0, 0}}).value().distance == about(2.5));
  CHECK(world.bodiesWithin({2, 2, 0}, 1) == Bodies{&disc.body});
  CHECK(refusal([&] { world.castRay({{0, 0, 1}, {1, 0, 0}}); }) == Containing{"origin"});
  CHECK(refusal([&] { world.castSphere({{}, {0, 0, 1}}, 1); }) == Containing{"direction"});
  CHECK(refusal([&] { world.bodiesWithin({0, 0, 1}, 1); }) == Containing{"center"});
}

TEST_CASE("a world with another solver refuses queries", "[native]") {
  PhysicsWorld world(plain(), std::make_unique<ScriptedSolver>());
  const Solid floor = ground(world);
  CHECK(refusal([&] { world.castRay(kAlongX); }, InvalidState) == Containing{"scripted"});
  refusal([&] { world.castSphere(kAlongX, 1); }, InvalidState);
  refusal([&] { world.bodiesWithin({}, 1); }, InvalidState);
}

}  // namespace fieldstep::test
