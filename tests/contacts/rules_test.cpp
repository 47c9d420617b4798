#include "tests/contacts/support.h"

namespace fieldstep::test {
namespace {

/// The call must be refused, with both ways out, and leave the world as it was.
void checkUnsupported(const World& world, const std::function<void()>& call) {
  const std::uint64_t hash = world.stateHash();
  const std::string message = refusal(call, ErrorCode::UnsupportedContact);
  CHECK(message == Containing{"mask 0"});
  CHECK(message == Containing{"Bullet"});
  CHECK(world.stateHash() == hash);
}

}  // namespace

TEST_CASE("a dynamic body that is not one centred sphere may not meet a collider") {
  const std::vector<Collider> unsupported[] = {
      {{Box{{1, 1, 1}}}},
      {{Capsule{1, 1}}},
      {{ConvexHull({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}})}},
      {{Sphere{1}, {{0.1, 0, 0}}}},
      {{Sphere{1}}, {Sphere{2}}}};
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
  const BodyHandle box = addStatic(world, Box{{1, 1, 1}}, {}, first);
  const BodyHandle ball = addBall(world, Kind::Sphere, {.radius = 1, .contact = first});
  const BodyHandle speck = world.addBody();
  const BodyHandle particle = world.addBody({.radius = 1, .contact = first});
  const EmitterHandle emitter = world.addEmitter({});
  world.addRigidBody({}, {{.shape = Box{{1, 1, 1}}, .contact = {.collisionGroups = 2}}});

  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  World restored;
  restored.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
  for (World* one : {&world, &restored}) {
    checkUnsupported(*one, [&] { one->setType(box, BodyType::Dynamic); });
    checkUnsupported(*one, [&] { one->setColliders(ball, {{Capsule{1, 1}}}); });
    checkUnsupported(*one, [&] { one->setMassProperties(ball, {.centerOfMass = {0.5, 0, 0}}); });
    checkUnsupported(*one, [&] { one->setRadius(speck, 1); });
    checkUnsupported(*one, [&] { one->setContactProperties(particle, {}); });
    checkUnsupported(*one, [&] { one->setEmitter(emitter, {.particle = {.radius = 1}}); });
  }
}

TEST_CASE("removing the body that was in the way lifts the refusal") {
  World world;
  const BodyHandle box = world.addRigidBody({}, {{Box{{1, 1, 1}}}});
  checkUnsupported(world, [&] { addStatic(world, Plane{}); });
  world.removeBody(box);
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

TEST_CASE("a cylinder or a cone gives a dynamic body mass only, after one warning") {
  const Warnings warnings;
  World world;
  addStatic(world, Plane{}, {{0, -1, 0}});
  const BodyHandle drum = world.addRigidBody({}, {{Cylinder{1, 1}}});
  world.addRigidBody({}, {{Cone{1, 1}}});
  world.addBody({.position = {0, 4, 0}, .radius = 0.5});
  world.advance(60);
  CHECK(world.velocity(drum) == near({0, -kGravity, 0}, 1e-9));
  REQUIRE(warnings.messages.size() == 1);
  CHECK(warnings.messages[0] == Containing{"mass only"});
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
