// What a world refuses and reports of solids.

#include <stdexcept>

#include "tests/facade/solids_support.h"

namespace fieldstep::test {

TEST_CASE("no call gives a dynamic body a plane, a mesh or a terrain to collide with") {
  Collider hollow = floorOfKind(GENERATE(1, 2, 3));
  PhysicsWorld world = makeWorld(kEarth);
  Solid fixed(world, {.type = Static, .mass = 1}, {hollow});
  Solid crate = loose(world, {kCrate}, {{0, 0.5, 0}});
  Actor joining;
  joining.node.addCollider(hollow);
  const std::uint64_t before = world.stateHash();
  const auto refuses = [&](const std::function<void()>& call) {
    refusal(call, UnsupportedContact);
    CHECK(world.stateHash() == before);
  };
  refuses([&] { world.addBody(joining.node); });
  refuses([&] { crate.node.addCollider(hollow); });
  refuses([&] { world.setBodyControlMode(fixed.node, Dynamic); });
  CHECK(crate.node.colliders().size() == 1);

  hollow.contact = kMassOnly;
  crate.node.addCollider(hollow);
  run(world, 30);
  CHECK(std::abs(crate.node.position().y - 0.5) < 0.001);
}

TEST_CASE("a field that throws in a late substep leaves bodies, sleep and events as they were") {
  PhysicsWorld world = makeWorld(kEarth);
  Solid floor = ground(world);
  Solid sleeper = loose(world, {kCrate}, {{0, 0.5, 0}});
  run(world, 60);
  REQUIRE(sleeper.body.sleeping());
  const Solid hammer = loose(world, {kCrate}, {{-1.01, 0.5, 0}}, {5, 0, 0});
  Log log;
  logCollisions(sleeper.body, "sleeper", log);
  const auto failLate = [from = world.time() + 0.7 * kTick](Vec3, Vec3, double time) {
    return time < from ? Vec3{} : throw std::runtime_error("no");
  };
  const FieldHandle field = world.fields().add(customField(failLate), Units::Force);
  const std::uint64_t before = world.stateHash();
  CHECK_THROWS_AS(world.step(kTick), std::runtime_error);
  CHECK(world.stateHash() == before);

  world.fields().remove(field);
  run(world, 1);
  CHECK(log == Log{"sleeper stays 0", "sleeper starts 2"});
  CHECK(std::abs(sleeper.body.linearVelocity().x - 2.5) < 0.2);
}

TEST_CASE("a box that turns non-finite is named, and spoils no other") {
  PhysicsWorld world = makeWorld(kEarth);
  const Solid floor = ground(world);
  const Solid lower = loose(world, {kCrate}, {{0, 0.5, 0}});
  Solid upper = loose(world, {kCrate}, {{0, 1.5, 0}});
  run(world, 2);
  const auto spoil = [](Vec3 at, Vec3, double) { return Vec3{at.y > 1 ? kNan : 0, 0, 0}; };
  world.fields().add(customField(spoil), Units::Force);
  CHECK(refusal([&] { world.step(kTick); }, NonFiniteState) ==
        Containing{"body 2 became non-finite at step 2"});
  refusal([&] { world.step(kTick); }, NonFiniteState);
  world.removeBody(upper.node);
  run(world, 60);
  CHECK(length(lower.node.position() - Vec3{0, 0.5, 0}) < 0.001);
}

TEST_CASE("a tower sleeps as one, and falls when its lowest box is taken away") {
  PhysicsWorld world = makeWorld(kEarth);
  const Solid floor = ground(world);
  std::deque<Solid> tower;
  for (int i = 0; i < 4; ++i) tower.push_back(loose(world, {kCrate}, {{0, 0.5 + i, 0}}));
  for (int step = 0; step < 120 && sleepingNodes(world).empty(); ++step) world.step(kTick);
  REQUIRE(sleepingNodes(world).size() == 4);
  const int way = GENERATE(0, 1, 2);
  if (way == 0) world.removeBody(tower[0].node);
  if (way == 1) tower[0].node.setPosition({5, 0.5, 0});
  if (way == 2) tower[0].node.removeCollider(0);
  run(world, 6);
  CHECK(length(tower[3].body.linearVelocity() - Vec3{0, -1, 0}) < 0.01);
}

TEST_CASE("each leg of a compound reports its own share of the weight") {
  PhysicsWorld world = makeWorld(kEarth);
  Solid floor(world, {.type = Static}, {floorOfKind(GENERATE(0, 1, 2, 3))});
  const Sphere foot{0.2};
  const Solid stool(world, {.type = Dynamic, .mass = 6, .inertiaTensor = kUnitTensor},
                    {{Box{{2, 0.1, 1}}, {{0, 1, 0}}}, {foot, {{-1, 0, 0}}}, {foot, {{2, 0, 0}}}},
                    {{0.1, 0.2, 0.2}});
  run(world, 10);
  std::vector<Collision> seen;
  floor.body.on(BodyEventType::CollisionStay,
                [&](const BodyEvent& event) { seen.push_back(event.collision); });
  run(world, 1);
  REQUIRE(seen.size() == 2);
  for (const std::size_t leg : {0, 1}) {
    CHECK(seen[leg].otherCollider == leg + 1);
    CHECK(length(seen[leg].normal - Vec3{0, 1, 0}) < 1e-9);
    CHECK(length(seen[leg].point - Vec3{leg == 0 ? -0.9 : 2.1, 0, 0.2}) < 0.001);
    CHECK(std::abs(seen[leg].impulse - (leg == 0 ? 40 : 20) * kTick) < 0.001);
  }
}

TEST_CASE("masks and sensors act for each collider of a compound") {
  PhysicsWorld world = makeWorld(kEarth);
  Solid shelves(world, {.type = Static},
                {{.shape = Cone{1, 0.2}, .offset = {{0, 4, 0}}, .contact = {.sensor = true}},
                 {.shape = kCrate, .offset = {{0, 2, 0}}, .contact = {.collisionGroups = 2}},
                 {.shape = Plane{}, .contact = {.collisionGroups = 1}}});
  std::vector<std::pair<std::size_t, bool>> met;
  shelves.body.on(BodyEventType::CollisionStart, [&](const BodyEvent& event) {
    met.emplace_back(event.collision.collider, event.collision.sensor);
  });
  const Solid crate = loose(world, {.shape = kCrate, .contact = {.collisionMask = 1}}, {{0, 6, 0}});
  run(world, 120);
  CHECK(met == decltype(met){{0, true}, {2, false}});
  CHECK(std::abs(crate.node.position().y - 0.5) < 0.001);
}

TEST_CASE("queries find a solid as soon as it is there") {
  PhysicsWorld world = makeWorld(kEarth);
  Solid drum = loose(world, {Cylinder{1, 2}}, {{5, 0, 0}});
  drum.node.addCollider({Cone{1, 1}, {{0, 3, 0}}});
  const BodyHit side = world.castRay({.direction = {1, 0, 0}}).value();
  CHECK(side.body == &drum.body);
  CHECK(side.distance == about(4));
  const BodyHit tip = world.castSphere({.origin = {5, 9, 0}, .direction = {0, -1, 0}}, 1).value();
  CHECK(tip.collider == 1);
  CHECK(tip.distance == about(4));
  CHECK(world.bodiesWithin({}, 4.1).size() == 1);
  CHECK(world.bodiesWithin({}, 3.9).empty());
}

TEST_CASE("a gravity field's groups meet a crate's collision groups") {
  const PhysicsWorldOptions space{.dimension = Dimension::Three, .gravity = Vec3{}};
  PhysicsWorld world = makeWorld(space);
  world.addGravityField({.groups = 1});
  const auto crateIn = [](std::uint32_t groups) {
    return Collider{.shape = kCrate, .contact = {.collisionGroups = groups, .collisionMask = 0}};
  };
  Solid crate = loose(world, crateIn(2), {{0, 10, 0}});
  run(world, 1);
  CHECK(crate.body.linearVelocity().y == 0);
  crate.node.addCollider(crateIn(1));
  run(world, 1);
  CHECK(crate.body.linearVelocity().y < 0);
}

}  // namespace fieldstep::test
