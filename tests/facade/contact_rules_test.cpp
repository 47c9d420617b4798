#include "tests/facade/contact_support.h"

namespace fieldstep::test {
namespace {

const Box kCube{{0.5, 0.5, 0.5}};

Collider sheet(const ContactProperties& contact = {}) {
  return {.shape = TriangleMesh({{0, 0, 0}, {1, 0, 0}, {0, 0, 1}}, {{0, 1, 2}}),
          .contact = contact};
}

void checkUnsupported(const std::function<void()>& call) {
  const std::string message = refusal(call, UnsupportedContact);
  CHECK(message == Containing{"mask 0"});
  CHECK(message == Containing{"mesh"});
}

}  // namespace

TEST_CASE("a dynamic mesh and a floor are refused together in either order", "[native]") {
  PhysicsWorld world(kEarth);
  Actor floor({.type = Static});
  Actor crate({.type = Dynamic});
  floor.node.addCollider({kCube});
  crate.node.addCollider({.shape = kCube, .density = 3});
  crate.node.addCollider(sheet());
  const bool crateFirst = GENERATE(false, true);
  Actor& second = crateFirst ? floor : crate;
  world.addBody((crateFirst ? crate : floor).node);
  const std::uint64_t before = world.stateHash();

  checkUnsupported([&] { world.addBody(second.node); });
  CHECK(world.stateHash() == before);
  CHECK(second.body.registeredWorldCount() == 0);
  CHECK_FALSE(second.body.derivedMass());

  crate.node.removeCollider(1);
  crate.node.addCollider(sheet(kMassOnly));
  world.addBody(second.node);
  CHECK(world.bodyId(second.node) == 1);
  CHECK(crate.body.mass() == 3.0);
}

TEST_CASE("a crate above a floor lands and sleeps") {
  PhysicsWorld world = makeWorld(kEarth);
  const Solid floor = ground(world);
  Actor crate({.type = Dynamic}, {{0, 1, 0}});
  crate.node.addCollider({kCube});
  world.addBody(crate.node);
  run(world, 90);
  CHECK(length(crate.node.position() - Vec3{0, 0.5, 0}) < 0.01);
  CHECK(crate.body.sleeping());
}

TEST_CASE("a change of colliders that one of two worlds refuses reaches neither", "[native]") {
  PhysicsWorld empty(kEarth);
  PhysicsWorld floored(kEarth);
  const Solid floor = ground(floored);
  const bool emptyFirst = GENERATE(false, true);
  Solid shared(emptyFirst ? empty : floored, {.type = Dynamic}, {{Sphere{0.5}}}, {{0, 3, 0}});
  (emptyFirst ? floored : empty).addBody(shared.node);
  const GravityHandle pull = empty.addGravityField(shared.node, {.shape = GravityShape::Surface});
  const auto state = [&] {
    return std::tuple(empty.stateHash(), floored.stateHash(), shared.body.mass(),
                      shared.node.colliders().size(), empty.gravityField(pull).colliders.size());
  };
  const auto before = state();

  checkUnsupported([&] { shared.node.addCollider(sheet()); });
  CHECK(state() == before);
  shared.node.addCollider({kCube});
  CHECK(shared.node.colliders().size() == 2);
}

TEST_CASE("a mesh that could meet a collider cannot become dynamic", "[native]") {
  PhysicsWorld world(kEarth);
  const Solid floor = ground(world);
  Solid crate(world, {.type = KinematicVelocity, .mass = GENERATE(0.0, 1.0)}, {{kCube}, sheet()});
  if (crate.body.mass() == 0.0) crate.body.setMass({});
  const std::uint64_t before = world.stateHash();
  const std::optional<double> mass = crate.body.mass();

  checkUnsupported([&] { world.setBodyControlMode(crate.node, Dynamic); });
  CHECK(crate.body.type() == KinematicVelocity);
  CHECK(crate.body.mass() == mass);
  CHECK(world.stateHash() == before);
}

TEST_CASE("a ball whose centre of mass is moved off its centre rolls over onto that side") {
  PhysicsWorld world = makeWorld(kEarth);
  const Solid floor = ground(world);
  Solid loaded = marble(world, {0, 0.5, 0});
  run(world, GENERATE(0, 60));
  loaded.body.setAngularDamping(8);
  loaded.body.setCenterOfMass({0.25, 0, 0});
  run(world, 300);
  CHECK(length(rotate(loaded.node.rotation(), {1, 0, 0}) - Vec3{0, -1, 0}) < 0.02);
}

TEST_CASE("another solver is refused no collider", "[native]") {
  PhysicsWorld world(kEarth, std::make_unique<ScriptedSolver>());
  Solid floor = ground(world);
  Solid crate(world, {.type = Dynamic, .mass = 1}, {{kCube}});
  crate.node.addCollider(sheet());
  crate.body.setCenterOfMass({1, 0, 0});
  world.setBodyControlMode(floor.node, Dynamic);
  world.step(kTick);
  CHECK(visitedCenter(world) == Vec3{1, 0, 0});
}

TEST_CASE("colliders for mass only and their CCD leave no trace in the hash", "[native]") {
  const Warnings warnings;
  PhysicsWorld bare(kEarth);
  PhysicsWorld dressed(kEarth);
  RigidBodyDescriptor swept = ball();
  swept.ccdMode = CcdMode::Swept;
  const Actor first(bare);
  Solid second(dressed, swept, {{.shape = Cone{1, 1}, .contact = kMassOnly}});
  CHECK(dressed.stateHash() == bare.stateHash());
  second.node.addCollider({Sphere{1}});
  CHECK(dressed.stateHash() != bare.stateHash());
  second.node.removeCollider(1);
  CHECK(dressed.stateHash() == bare.stateHash());
  CHECK(warnings.messages.empty());
}

TEST_CASE("a ball comes to rest on a static cylinder") {
  const Warnings warnings;
  PhysicsWorld world = makeWorld(kEarth);
  const Solid pillar(world, {.type = Static}, {{Cylinder{1, 1}}});
  const Solid falling = marble(world, {0, 3, 0});
  run(world, 120);
  CHECK(std::abs(falling.node.position().y - 1.5) < 0.01);
  CHECK(warnings.messages.empty());
}

TEST_CASE("a world keeps its contact settings and refuses bad ones") {
  PhysicsWorldOptions options = kEarth;
  options.contacts = {.iterations = 7, .maxSeparationSpeed = 1};
  CHECK(makeWorld(options).contactSettings() == options.contacts);
  options.contacts.iterations = 0;
  CHECK(refusal([&] { makeWorld(options); }) == Containing{"iterations"});
}

}  // namespace fieldstep::test
