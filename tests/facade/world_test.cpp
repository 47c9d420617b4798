#include "tests/facade/support.h"

namespace fieldstep::test {
namespace {

std::uint32_t fnv1a(std::initializer_list<std::int64_t> numbers) {
  std::uint32_t hash = 2166136261;
  for (const std::int64_t number : numbers) {
    for (int shift = 0; shift < 64; shift += 8) {
      hash = (hash ^ static_cast<std::uint8_t>(number >> shift)) * 16777619;
    }
  }
  return hash;
}

}  // namespace

TEST_CASE("a physics world needs a dimension and has defaults for the rest") {
  PhysicsWorld world = makeWorld({.dimension = Dimension::Three});
  CHECK(world.dimension() == Dimension::Three);
  CHECK(world.gravity() == Vec3{0, -9.81, 0});
  CHECK(world.sleepSettings() == SleepSettings{true, 0.01, 0.01, 0.5});
  CHECK(world.size() == 0);
  CHECK(world.time() == 0);

  const auto refused = [](const PhysicsWorldOptions& options) {
    return refusal([&] { makeWorld(options); });
  };
  constexpr Dimension kThree = Dimension::Three;
  CHECK(refused({}) == Containing{"dimension"});
  CHECK(refused(plain({kNan, 0, 0})) == Containing{"gravity"});
  CHECK(refused({.dimension = kThree, .substeps = 0}) == Containing{"substeps"});
  CHECK(refused({.dimension = kThree, .sleep = {.linearThreshold = -1}}) == Containing{"linear"});
  CHECK(refused({.dimension = kThree, .sleep = {.angularThreshold = -1}}) == Containing{"angular"});
  CHECK(refused({.dimension = kThree, .sleep = {.timeThreshold = kNan}}) == Containing{"time"});
  CHECK(refusal([&] { world.setGravity({0, kInf, 0}); }) == Containing{"gravity"});
}

TEST_CASE("addBody makes its checks in order and a refusal changes nothing") {
  PhysicsWorld world = makeWorld(plain({}, Dimension::Two));
  Actor resident(world);
  const std::uint64_t before = world.stateHash();

  resident.body.setSpace(SpaceMode::Screen);
  refusal([&] { world.addBody(resident.node); }, InvalidState);
  resident.body.setSpace(SpaceMode::World);
  Node bare;
  refusal([&] { world.addBody(bare); }, InvalidSceneGraph);
  Actor actor({.type = Dynamic, .linearVelocity = {0, 0, 1}});
  for (const SpaceMode space :
       {SpaceMode::Screen, SpaceMode::Viewport, SpaceMode::Camera, SpaceMode::Billboard}) {
    actor.body.setSpace(space);
    CHECK(refusal([&] { world.addBody(actor.node); }, InvalidSceneGraph) == Containing{"space"});
  }
  actor.body.setSpace(SpaceMode::World);
  refusal([&] { world.addBody(actor.node); });
  CHECK(world.stateHash() == before);
  CHECK_FALSE(world.has(actor.node));
  CHECK(actor.body.registeredWorldCount() == 0);

  actor.body.setLinearVelocity({});
  CHECK(&world.addBody(actor.node) == &actor.body);
  CHECK(world.bodyId(actor.node) == 1);
  world.dispose();
  refusal([&] { world.addBody(bare); }, InvalidState);
}

TEST_CASE("removal keeps the others' order and a body that returns goes last under a new id") {
  PhysicsWorld world = makeWorld(plain());
  Actor a(world);
  Actor b(world);
  Actor c(world);
  CHECK(world.removeBody(a.node));
  CHECK_FALSE(world.removeBody(a.node));
  CHECK(world.size() == 2);
  CHECK(activeNodes(world) == Nodes{&b.node, &c.node});
  refusal([&] { world.bodyId(a.node); }, InvalidState);

  world.addBody(a.node);
  CHECK(activeNodes(world) == Nodes{&b.node, &c.node, &a.node});
  CHECK(world.bodyId(c.node) == 2);
  CHECK(world.bodyId(a.node) == 3);
}

TEST_CASE("a removed body keeps its last state and goes on from it when it returns") {
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  Actor actor(world);
  world.step(0.25);
  world.removeBody(actor.node);
  world.step(0.25);
  CHECK_FALSE(actor.body.pose());
  CHECK(actor.node.position() == Vec3{0, -0.5, 0});
  CHECK(actor.body.linearVelocity() == Vec3{0, -2, 0});
  world.addBody(actor.node);
  world.step(0.25);
  CHECK(actor.node.position() == Vec3{0, -1.5, 0});
}

TEST_CASE("the visitors split the dynamic bodies by sleep and give world centres of mass") {
  PhysicsWorld world = makeWorld(plain());
  RigidBodyDescriptor offCentre = ball();
  offCentre.centerOfMass = Vec3{1, 2, 3};
  Actor a(world);
  const Actor wall(world, ball(1, Static));
  Actor b(world);
  const Actor lift(world, ball(1, KinematicPosition));
  Actor c(world);
  const Actor belt(world, ball(1, KinematicVelocity));
  Actor d(world, offCentre, {{10, 20, 30}, kCycleAxes});
  putToSleep(world, c.body);
  putToSleep(world, a.body);
  CHECK(activeNodes(world) == Nodes{&b.node, &d.node});
  CHECK(sleepingNodes(world) == Nodes{&a.node, &c.node});
  CHECK(visitedCenter(world) == about({13, 21, 32}));

  world.forEachActiveBody([](RigidBody& body, Node& node, Vec3) {
    CHECK(body.host() == &node);
    body.applyImpulse({1, 0, 0});
  });
  world.forEachSleepingDynamicBody([](RigidBody& body, Node&, Vec3) { body.wake(); });
  world.step(0.25);
  CHECK(d.body.linearVelocity() == Vec3{1, 0, 0});
  CHECK(activeNodes(world) == Nodes{&a.node, &b.node, &c.node, &d.node});
}

TEST_CASE("during a visit the world refuses to add or remove or step or restore") {
  PhysicsWorld world = makeWorld(plain());
  Actor resident(world);
  Actor outsider;
  Snapshot snapshot;
  if (isNative()) world.saveSnapshot(snapshot);
  const auto meddle = [&](RigidBody&, Node& node, Vec3) {
    CHECK(activeNodes(world).size() == 1);  // A nested visit must not lift the ban as it ends.
    refusal([&] { world.addBody(outsider.node); }, InvalidState);
    refusal([&] { world.removeBody(node); }, InvalidState);
    refusal([&] { world.step(0.25); }, InvalidState);
    refusal([&] { world.restoreSnapshot(snapshot); }, InvalidState);
    throw std::domain_error("visitor");
  };
  CHECK_THROWS_AS(world.forEachActiveBody(meddle), std::domain_error);
  CHECK(world.removeBody(resident.node));
}

TEST_CASE("the clock adds up steps of any length and a bad dt changes nothing") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world);
  actor.body.applyImpulse({1, 0, 0});
  for (const double dt : {0.0, -0.25, kNan, kInf}) {
    CHECK(refusal([&] { world.step(dt); }) == Containing{"dt"});
  }
  CHECK(actor.body.commands().impulse() == Vec3{1, 0, 0});
  for (const double dt : {0.25, 0.25, 1.0, 0.125}) world.step(dt);
  CHECK(world.stepCount() == 4);
  CHECK(world.time() == 1.625);
  CHECK(actor.node.position() == Vec3{1.625, 0, 0});
}

TEST_CASE("a physics world that overflows stops until the body is removed") {
  PhysicsWorld world = makeWorld(plain());
  Actor runaway(world, {.type = Dynamic, .mass = 1, .linearVelocity = {1e308, 0, 0}});
  const Actor other(world, {.type = Dynamic, .mass = 1, .linearVelocity = {1, 0, 0}});
  refusal([&] { world.step(4); }, NonFiniteState);
  refusal([&] { world.step(4); }, NonFiniteState);
  refusal([&] { world.checksum(); }, OutOfRange);
  CHECK(other.node.position() == Vec3{4, 0, 0});
  world.removeBody(runaway.node);
  world.step(4);
  CHECK(other.node.position() == Vec3{8, 0, 0});
}

TEST_CASE("the world's velocity setters need a body that they can move and physics authority") {
  const Warnings warnings;
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world, ball(1, GENERATE(Dynamic, KinematicVelocity)));
  world.setLinearVelocity(actor.node, {1, 2, 3});
  world.setAngularVelocity(actor.node, 4);
  refusal([&] { world.setLinearVelocity(actor.node, {kNan, 0, 0}); });
  CHECK(warnings.messages.empty());
  actor.node.setTransformAuthority(TransformAuthority::Manual);
  world.setLinearVelocity(actor.node, {});
  world.setAngularVelocity(actor.node, 0);
  CHECK_FALSE(warnings.messages.empty());
  CHECK(actor.body.linearVelocity() == Vec3{1, 2, 3});
  CHECK(actor.body.angularVelocity() == Vec3{0, 0, 4});

  Actor wall(world, ball(1, Static));
  Actor lift(world, ball(1, KinematicPosition));
  Actor outsider;
  for (Node* node : {&wall.node, &lift.node, &outsider.node}) {
    refusal([&] { world.setLinearVelocity(*node, {1, 0, 0}); }, InvalidState);
    refusal([&] { world.setAngularVelocity(*node, 1); }, InvalidState);
  }
}

TEST_CASE("the checksum rounds to millionths with ties upward") {
  PhysicsWorld world = makeWorld(plain());
  CHECK(world.checksum() == 2166136261U);
  const Actor actor(world, {.type = Dynamic,
                            .position = Vec3{1, -2.5, -5e-7},
                            .linearVelocity = {2.5e-6, -2.5e-6, 5000},
                            .angularVelocity = 0.25});
  CHECK(world.checksum() == 0xA8652552);
}

TEST_CASE("the checksum covers the frames of bodies of every type in id order") {
  PhysicsWorld world = makeWorld(plain());
  Actor gone(world);
  const Actor wall(world, {.type = Static}, {{1e-6, 2e-6, -3e-6}, kCycleAxes});
  const Actor mover(world, {.type = Dynamic,
                            .mass = 1,
                            .centerOfMass = Vec3{1, 0, 0},
                            .linearVelocity = {4e-6, 0, 9e9},
                            .angularVelocity = {5e-6, 6e-6, 7e-6}});
  world.removeBody(gone.node);
  constexpr std::int64_t kHalf = 500'000;
  constexpr std::int64_t kHuge = 9'000'000'000'000'000;
  CHECK(world.checksum() ==
        fnv1a({1, 2, -3, kHalf, kHalf, kHalf, kHalf,     0, 0, 0,     0, 0, 0,
               0, 0, 0,  0,     0,     0,     2 * kHalf, 4, 0, kHuge, 5, 6, 7}));

  const Actor distant(world, ball(), {{GENERATE(9.1e9, -9.1e9), 0, 0}});
  refusal([&] { world.checksum(); }, OutOfRange);
}

TEST_CASE("a physics world's state hash sees what the checksum misses") {
  void (*const changes[])(RigidBody&) = {[](RigidBody&) {},
                                         [](RigidBody& body) {
                                           body.setLinearVelocity({1e-9, 0, 0});
                                         },
                                         [](RigidBody& body) {
                                           body.applyForce({1, 0, 0});
                                         },
                                         [](RigidBody& body) {
                                           body.applyTorque({1, 0, 0});
                                         },
                                         [](RigidBody& body) {
                                           body.applyImpulse({1, 0, 0});
                                         },
                                         [](RigidBody& body) {
                                           body.applyAngularImpulse({1, 0, 0});
                                         },
                                         [](RigidBody& body) {
                                           body.applyForceAtPoint({1, 0, 0}, {0, 1, 0});
                                         },
                                         [](RigidBody& body) {
                                           body.applyImpulseAtPoint({1, 0, 0}, {0, 1, 0});
                                         },
                                         [](RigidBody& body) { body.sleep(); },
                                         [](RigidBody& body) { body.setMass(2); },
                                         [](RigidBody& body) { body.setMass(3); },
                                         [](RigidBody& body) { body.setLinearDamping(2); },
                                         [](RigidBody& body) { body.setGravityScale(2); }};
  const auto hashAfter = [](void (*change)(RigidBody&)) {
    PhysicsWorld world = makeWorld(plain());
    Actor actor(world);
    const std::uint32_t checksum = world.checksum();
    change(actor.body);
    CHECK(world.checksum() == checksum);
    return world.stateHash();
  };
  std::vector<std::uint64_t> seen;
  for (const auto change : changes) {
    INFO("change " << seen.size());
    const std::uint64_t hash = hashAfter(change);
    CHECK(hashAfter(change) == hash);
    CHECK(std::count(seen.begin(), seen.end(), hash) == 0);
    seen.push_back(hash);
  }
}

TEST_CASE("a disposed world lets its bodies go and refuses changes") {
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  Actor actor(world);
  world.step(0.25);
  world.dispose();
  world.dispose();
  CHECK(world.disposed());
  CHECK(world.size() == 0);
  CHECK(actor.body.registeredWorldCount() == 0);
  CHECK_FALSE(actor.body.disposed());
  CHECK(actor.node.position() == Vec3{0, -0.5, 0});
  CHECK(refusal([&] { world.step(0.25); }, InvalidState) == Containing{"disposed"});
  refusal([&] { world.addBody(actor.node); }, InvalidState);
  refusal([&] { world.setGravity({}); }, InvalidState);
}

}  // namespace fieldstep::test
