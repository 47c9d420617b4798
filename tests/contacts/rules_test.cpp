#include "tests/contacts/support.h"

namespace fieldstep::test {
namespace {

TriangleMesh oneTriangle() { return {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}}; }

/// The call must be refused, with both ways out, and leave the world as it was.
void checkUnsupported(const World& world, const std::function<void()>& call) {
  const std::uint64_t hash = world.stateHash();
  const std::string message = refusal(call, ErrorCode::UnsupportedContact);
  CHECK(message == Containing{"mask 0"});
  CHECK(message == Containing{"convex hulls"});
  CHECK(world.stateHash() == hash);
}

}  // namespace

TEST_CASE("a dynamic body's plane, mesh or terrain may not meet a collider") {
  const std::vector<Collider> unsupported[] = {
      {{Plane{}}}, {{oneTriangle()}}, {{flatTerrain(2, 1)}}, {{Box{{1, 1, 1}}}, {oneTriangle()}}};
  for (const std::vector<Collider>& colliders : unsupported) {
    World floored;
    addStatic(floored, Plane{});
    checkUnsupported(floored, [&] { floored.addRigidBody({}, colliders); });

    World alone;
    alone.addRigidBody({}, colliders);
    checkUnsupported(alone, [&] { addStatic(alone, Plane{}); });
    checkUnsupported(alone, [&] { alone.addBody({.radius = 1}); });
    checkUnsupported(alone, [&] { alone.addRigidBody({}, colliders); });
    checkUnsupported(alone, [&] { alone.addEmitter({.particle = {.radius = 1}}); });
  }
}

TEST_CASE("no edit gets round the refusal, nor does a restored snapshot") {
  World world;
  addStatic(world, Plane{}, {}, {.collisionGroups = 1, .collisionMask = 1});
  const ContactProperties first{.collisionGroups = 1, .collisionMask = 1};
  const BodyHandle mesh = addStatic(world, oneTriangle(), {}, first);
  const BodyHandle ball = addBall(world, Kind::Sphere, {.radius = 1, .contact = first});
  const BodyHandle speck = world.addBody();
  const BodyHandle particle = world.addBody({.radius = 1, .contact = first});
  const EmitterHandle emitter = world.addEmitter({});
  world.addRigidBody({}, {{.shape = oneTriangle(), .contact = {.collisionGroups = 2}}});

  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  World restored;
  restored.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
  for (World* one : {&world, &restored}) {
    checkUnsupported(*one, [&] { one->setType(mesh, BodyType::Dynamic); });
    checkUnsupported(*one, [&] { one->setColliders(ball, {{oneTriangle()}}); });
    checkUnsupported(*one, [&] { one->setRadius(speck, 1); });
    checkUnsupported(*one, [&] { one->setContactProperties(particle, {}); });
    checkUnsupported(*one, [&] { one->setEmitter(emitter, {.particle = {.radius = 1}}); });
  }
}

TEST_CASE("removing the body that was in the way lifts the refusal") {
  World world;
  const BodyHandle mesh = world.addRigidBody({}, {{oneTriangle()}});
  checkUnsupported(world, [&] { addStatic(world, Plane{}); });
  world.removeBody(mesh);
  CHECK_NOTHROW(addStatic(world, Plane{}));
}

TEST_CASE("a collider with mask 0 counts for mass only") {
  World world;
  addStatic(world, Plane{});
  const std::vector<Collider> colliders{{.shape = Box{{3, 3, 3}}, .contact = {.collisionMask = 0}},
                                        {Sphere{0.5}}};
  const BodyHandle body = world.addRigidBody(
      {.pose = {{0, 1, 0}}, .massProperties = massPropertiesOf(colliders)}, colliders);
  world.advance(30);
  CHECK(world.position(body) == near({0, 0.5, 0}, 0.002));
  CHECK(eventsOf(world).at(0).second.collider == 1);
}

TEST_CASE("a bad contact value is refused by name, and changes nothing") {
  World world;
  const BodyHandle ball = world.addBody({.radius = 1});
  const BodyHandle floor = addStatic(world, Plane{});
  const std::uint64_t hash = world.stateHash();
  const std::pair<ContactProperties, const char*> cases[] = {
      {{.friction = -1}, "friction"},
      {{.friction = kNan}, "friction"},
      {{.staticFriction = 0.1}, "staticFriction"},
      {{.restitution = 1.5}, "restitution"}};
  for (const auto& one : cases) {
    const Containing name{one.second};
    CHECK(refusal([&] { world.addBody({.contact = one.first}); }) == name);
    CHECK(refusal([&] { world.setContactProperties(ball, one.first); }) == name);
    CHECK(refusal([&] { addStatic(world, Plane{}, {}, one.first); }) == name);
  }
  CHECK(refusal([&] { world.setRadius(ball, -1); }) == Containing{"radius"});
  CHECK(refusal([&] { world.setRadius(floor, 1); }) == Containing{"needs a particle"});
  CHECK(refusal([&] { world.setCcd(ball, {CcdMode::Speculative, 0}); }) == Containing{"Distance"});
  CHECK(refusal([&] { world.setSettings({.contacts = {.iterations = 0}}); }) ==
        Containing{"iterations"});
  CHECK(world.stateHash() == hash);
}

TEST_CASE("a ball that overflows is reported, and leaves the others alone") {
  World world({.dt = 1, .gravity = {}});
  addStatic(world, Box{{1, 1, 1}}, {{0, 9, 0}});
  const BodyHandle calm =
      world.addBody({.position = {-5, 0, 0}, .velocity = {0, 0, 1}, .radius = 1});
  const BodyHandle wild =
      world.addBody({.velocity = {1e308, 0, 0}, .radius = 1, .ccd = {CcdMode::Swept}});
  refusal([&] { world.advance(4); }, ErrorCode::NonFiniteState);
  const StepFailure failure = world.failure().value_or(StepFailure{});
  CHECK(failure.body == wild);
  CHECK(failure.step == 1);
  CHECK(world.position(calm) == Vec3{-5, 0, 4});
}

}  // namespace fieldstep::test
