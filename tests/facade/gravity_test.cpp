// Gravity fields on a PhysicsWorld.

#include "tests/gravity/support.h"

namespace fieldstep::test {

TEST_CASE("a moon that a hook sets going circles a planet's node") {
  PhysicsWorld world = makeWorld({.dimension = Dimension::Three});
  const Vec3 center{5, 6, 7};
  const Actor home(world, ball(1, Static), {center});
  Actor moon(world, ball(), {center + Vec3{30, 0, 0}});
  world.addGravityField(home.node, planet());
  Unsubscribe off;
  off = world.onBeforeStep([&](PhysicsWorld& stepped) {
    off();
    stepped.setLinearVelocity(moon.node, stepped.orbitVelocity(moon.node.position(), center));
  });
  for (int i = 0; i < 989; ++i) world.step(1.0 / 60);
  CHECK(moon.node.position() == Within{center - Vec3{30, 0, 0}, 0.1});
  CHECK(world.upAt(moon.node.position()) == Within{{-1, 0, 0}, 0.01});
}

TEST_CASE("a PhysicsWorld answers gravity queries and steps as a World does") {
  World kernel({.gravity = kAmbient});
  PhysicsWorld world = makeWorld({.dimension = Dimension::Three});
  world.setGravity(kAmbient);
  CHECK(world.gravity() == kAmbient);
  World source;
  addRandomGravityFields(source, 2, 30);
  for (const GravityHandle handle : source.gravityFields()) {
    GravityField field = source.gravityField(handle);
    field.owner = {};
    kernel.addGravityField(field);
    world.addGravityField(field);
  }
  const auto edit = [](auto& edited) {
    const std::vector<GravityHandle> handles = edited.gravityFields();
    edited.removeGravityField(handles[0]);
    edited.setGravityField(handles[1], everywhere({1, 0, 0}, 0, Add));
    edited.setGravityFieldPose(handles[1], {{}, kCycleAxes});
    edited.setGravityFieldEnabled(handles[2], false);
  };
  edit(kernel);
  edit(world);
  Random random(8);
  std::deque<Actor> actors;
  for (int i = 0; i < 20; ++i) {
    const Vec3 p = random.vector(8);
    Vec3 batched;
    world.gravityAt(Vec3View{&p.x, 1}, MutableVec3View{&batched.x, 1}, 2);
    CHECK(batched == Bits{kernel.gravityAt(p, 2)});
    CHECK(world.gravityAt(p, 2) == Bits{batched});
    CHECK(world.upAt(p, 2) == Bits{kernel.upAt(p, 2)});
    CHECK(world.gravityFieldsAt(p, 2).size() == kernel.gravityFieldsAt(p, 2).size());
    CHECK(world.orbitVelocity(p, {}, {1, 0, 0}) == Bits{kernel.orbitVelocity(p, {}, {1, 0, 0})});
    actors.emplace_back(world, RigidBodyDescriptor{.type = Dynamic, .mass = 1, .gravityScale = 2},
                        Pose{p});
    const BodyHandle twin = kernel.addBody({.position = p, .gravityScale = 2});
    CHECK(world.effectiveGravity(actors.back().node) == Bits{kernel.effectiveGravity(twin)});
  }
  kernel.advance(5);
  for (int i = 0; i < 5; ++i) world.step(1.0 / 60);
  for (std::size_t i = 0; i < actors.size(); ++i) {
    CHECK(actors[i].node.position() == Bits{kernel.positions()[i]});
  }
}

TEST_CASE("a node carries its field without feeling it for as long as it is in the world") {
  PhysicsWorld world = makeWorld(plain());
  std::optional<Actor> owner(std::in_place, world);
  Actor sleeper(world, ball(), {{0, 100, 0}});
  const GravityHandle handle = world.addGravityField(owner->node, {});
  world.setGravityField(handle, {.strength = 4, .range = 10, .position = {1, 0, 0}});
  owner->body.setLinearVelocity({0, 0, 8});
  putToSleep(world, sleeper.body);
  CHECK(owner->body.linearVelocity() == Vec3{0, 0, 8});
  CHECK(world.effectiveGravity(owner->node) == Vec3{});
  CHECK(world.gravityAt({1, 3, 2}) == about({0, -4, 0}));

  Log log;
  logSleep(sleeper.body, "sleeper", log);
  world.dispatchEvents();
  log.clear();
  owner->node.setPose({{5, 99, 0}, kCycleAxes});
  world.step(0.25);
  world.dispatchEvents();
  CHECK(sleeper.body.linearVelocity() == about({1, 0, 0}));
  CHECK(log == Log{"sleeper wakes"});

  if (GENERATE(false, true)) {
    world.removeBody(owner->node);
  } else {
    owner.reset();
  }
  CHECK_FALSE(world.hasGravityField(handle));
  CHECK(world.effectiveGravity(sleeper.node) == Vec3{});
}

TEST_CASE("a surface field follows its node's colliders and keeps the last of them") {
  PhysicsWorld world = makeWorld(plain());
  Actor ground(world, ball(1, Static), {{0, 10, 0}});
  const GravityField surface{.shape = Surface, .strength = 2};
  CHECK(refusal([&] { world.addGravityField(ground.node, surface); }) == Containing{"collider"});
  ground.node.addCollider({Sphere{1}});
  const GravityHandle handle = world.addGravityField(ground.node, surface);
  const Vec3 probe{6, 10, 0};
  CHECK(world.gravityAt(probe) == about({-2, 0, 0}));
  ground.node.addCollider({Box{{1, 1, 1}}, {{6, 3, 0}}});
  CHECK(world.gravityAt(probe) == about({0, 2, 0}));
  world.setGravityField(handle, {.shape = Surface, .strength = 3});
  CHECK(world.gravityAt(probe) == about({0, 3, 0}));
  ground.node.removeCollider(1);
  CHECK(world.gravityAt(probe) == about({-3, 0, 0}));

  const std::uint64_t before = world.stateHash();
  refusal([&] { ground.node.removeCollider(0); });
  CHECK(ground.node.colliders().size() == 1);
  CHECK(world.stateHash() == before);
  world.removeGravityField(handle);
  ground.node.removeCollider(0);
  CHECK(ground.node.colliders().empty());
}

TEST_CASE("a 2d world takes only gravity that lies in its plane") {
  PhysicsWorld world = makeWorld(plain({}, Dimension::Two));
  const Actor actor(world, ball(), {{3, 4, 0}});
  const GravityHandle handle = world.addGravityField({.strength = 20, .rotation = turnAboutZ(1)});
  const std::uint64_t before = world.stateHash();
  const auto checkRefused = [&](const std::string& name, const GravityField& field) {
    CHECK(refusal([&] { world.addGravityField(field); }) == Containing{name});
    CHECK(refusal([&] { world.addGravityField(actor.node, field); }) == Containing{name});
    CHECK(refusal([&] { world.setGravityField(handle, field); }) == Containing{name});
  };
  checkRefused("position", {.position = {0, 0, 1}});
  checkRefused("rotation", {.shape = Direction, .rotation = kCycleAxes});
  checkRefused("direction", everywhere({0, 1, 1}));
  checkRefused("points", {.shape = Path, .points = {{0, 0, 0}, {1, 0, 1}}});
  refusal([&] {
    world.addGravityField({.shape = Surface, .colliders = {{Circle{1}, {{0, 0, 1}}}}});
  });
  refusal([&] { world.setGravityFieldPose(handle, {{0, 0, 1}}); });
  refusal([&] { world.setGravity({0, 0, 1}); });
  CHECK(world.stateHash() == before);
  world.step(0.25);
  CHECK(actor.body.linearVelocity() == about({-3, -4, 0}));
  CHECK(actor.node.position().z == 0);
}

TEST_CASE("a PhysicsWorld refuses foreign owners, stale fields and changes once disposed") {
  PhysicsWorld world = makeWorld(plain());
  const Actor member(world);
  const Actor stranger;
  const std::uint64_t before = world.stateHash();
  CHECK(refusal([&] { world.addGravityField({.owner = {0, 1}}); }) == Containing{"owner"});
  CHECK_THROWS_AS(world.addGravityField(stranger.node, {}), Error);
  CHECK_THROWS_AS(world.effectiveGravity(stranger.node), Error);
  refusal([&] { world.removeGravityField({}); }, StaleHandle);
  CHECK(world.stateHash() == before);
  world.dispose();
  refusal([&] { world.addGravityField({}); }, InvalidState);
  refusal([&] { world.setGravity({}); }, InvalidState);
}

TEST_CASE("a PhysicsWorld's snapshot brings back its gravity fields and their owners", "[native]") {
  PhysicsWorld world(plain(kAmbient));
  Actor ground(world, ball(), {{0, -5, 0}});
  const Actor crate(world, ball(), {{1, 2, 3}});
  ground.node.addCollider({Box{{2, 1, 2}}});
  const GravityHandle carried = world.addGravityField(ground.node, {.shape = Surface});
  const GravityHandle fixed = world.addGravityField(everywhere({1, 0, 0}, 0, Add));
  const auto hashAfterSteps = [&] {
    for (int i = 0; i < 4; ++i) world.step(0.125);
    return world.stateHash();
  };
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  if (GENERATE(false, true)) snapshot = Snapshot::fromBytes(snapshot.toBytes());
  const std::uint64_t expected = hashAfterSteps();

  world.removeGravityField(carried);
  world.setGravityFieldEnabled(fixed, false);
  world.addGravityField(crate.node, planet());
  world.setGravity({});
  world.restoreSnapshot(snapshot);
  CHECK(world.gravity() == kAmbient);
  CHECK(world.gravityFields() == std::vector{carried, fixed});
  CHECK(hashAfterSteps() == expected);

  ground.node.addCollider({Sphere{1}});
  CHECK(world.gravityField(carried).colliders.size() == 2);
  world.removeBody(ground.node);
  CHECK(world.gravityFields() == std::vector{fixed});
}

}  // namespace fieldstep::test
