#include "tests/facade/support.h"

namespace fieldstep::test {
namespace {

PhysicsWorld worldWith(const LocalPlane& plane, Vec3 gravity = {}) {
  PhysicsWorldOptions options = plain(gravity);
  options.localPlane = plane;
  return makeWorld(options);
}

/// Its (u, v, w) is the world's (1 + w, 2 + u, 3 + v).
constexpr LocalPlane kWall{.origin = {1, 2, 3}, .normal = {2, 0, 0}};

RigidBodyDescriptor onPlane(BodyType type = Dynamic) {
  RigidBodyDescriptor descriptor = ball(1, type);
  descriptor.space = SpaceMode::LocalPlane;
  return descriptor;
}

}  // namespace

TEST_CASE("a body in a 2d world moves in the plane and turns about Z") {
  PhysicsWorld world = makeWorld(plain({0, -8, 0}, Dimension::Two));
  Actor actor({.type = Dynamic}, {{1, 0, 0}, turnAboutZ(1)});
  actor.node.addCollider({.shape = Rectangle{0.5, 0.5}, .density = 6});  // Its moment is 1.
  world.addBody(actor.node);
  actor.body.applyImpulseAtPoint({6, 0, 0}, {1, -0.5, 0});
  actor.body.applyTorque(-4);
  for (int i = 0; i < 4; ++i) world.step(0.25);
  CHECK(actor.node.position() == about({2, -5, 0}));
  CHECK(actor.body.angularVelocity() == about({0, 0, 2}));
  CHECK(actor.node.position().z == 0);
  CHECK(actor.node.rotation().x == 0);
  CHECK(actor.node.rotation().y == 0);
}

TEST_CASE("a 2d world refuses every write that would leave its plane") {
  CHECK(refusal([] { makeWorld(plain({0, 0, 1}, Dimension::Two)); }) == Containing{"gravity"});
  PhysicsWorld world = makeWorld(plain({}, Dimension::Two));
  Actor actor(world);
  Actor raised(ball(), {{0, 0, 1}});
  Actor tilted(ball(), {{}, kCycleAxes});
  const std::uint64_t before = world.stateHash();
  refusal([&] { world.addBody(raised.node); });
  refusal([&] { world.addBody(tilted.node); });
  refusal([&] { world.setGravity({0, 0, 1}); });
  refusal([&] { world.setLinearVelocity(actor.node, {0, 0, 1}); });
  refusal([&] { world.setAngularVelocity(actor.node, {0, 1, 0}); });
  refusal([&] { actor.body.setLinearVelocity({0, 0, 1}); });
  refusal([&] { actor.body.setAngularVelocity({1, 0, 0}); });
  refusal([&] { actor.node.setPosition({0, 0, 1}); });
  refusal([&] { actor.node.setRotation(kCycleAxes); });
  refusal([&] { world.fields(); }, InvalidState);
  CHECK(world.stateHash() == before);
  CHECK(actor.node.pose() == Pose{});
}

TEST_CASE("a load out of the plane stops a 2d step and is dropped") {
  PhysicsWorld world = makeWorld(plain({}, Dimension::Two));
  Actor actor(world);
  RigidBody& body = actor.body;
  ForceFieldSystem system;
  system.track(world);
  system.addField(uniformGravityField({0, 0, 1}), Units::Force);
  const std::function<void()> calls[] = {[&] {
                                           body.applyForce({0, 0, 1});
                                         },
                                         [&] {
                                           body.applyImpulse({0, 0, 1});
                                         },
                                         [&] {
                                           body.applyTorque({1, 0, 0});
                                         },
                                         [&] {
                                           body.applyAngularImpulse({0, 1, 0});
                                         },
                                         [&] {
                                           body.applyForceAtPoint({0, 0, 1}, {});
                                         },
                                         [&] {
                                           body.applyImpulseAtPoint({1, 0, 0}, {0, 0, 1});
                                         },
                                         [&] { system.fixedUpdate(0); }};
  for (const auto& call : calls) {
    INFO("call " << &call - calls);
    call();
    refusal([&] { world.step(0.25); });
    CHECK(isEmpty(body.commands()));
  }
  world.step(0.25);
  CHECK(world.stepCount() == 1);
  CHECK(actor.node.pose() == Pose{});
}

TEST_CASE("a 2d world never takes a kinematic target or a centre out of its plane") {
  PhysicsWorld world = makeWorld(plain({}, Dimension::Two));
  Actor actor(world, ball(1, KinematicPosition));
  actor.node.setTransformAuthority(TransformAuthority::Kinematic);
  const bool target = GENERATE(false, true);
  refusal([&] {
    target ? actor.node.setPosition({0, 0, 1}) : actor.body.setCenterOfMass({0, 0, 1});
    world.step(0.25);
  });
  CHECK(world.stepCount() == 0);
  CHECK(actor.solved() == Pose{});
}

TEST_CASE("a local plane gets unit axes at right angles") {
  const LocalPlane standard = makeWorld(plain()).localPlane();
  CHECK(standard.normal == Vec3{0, 0, 1});
  CHECK(standard.xAxis == Vec3{1, 0, 0});

  const LocalPlane wall = worldWith(kWall).localPlane();
  CHECK(wall.origin == Vec3{1, 2, 3});
  CHECK(wall.normal == Vec3{1, 0, 0});
  CHECK(wall.xAxis == Vec3{0, 1, 0});

  const LocalPlane slope = worldWith({.normal = {3, 4, 0}}).localPlane();
  CHECK(slope.normal == about({0.6, 0.8, 0}));
  CHECK(slope.xAxis == about({0.8, -0.6, 0}));
  CHECK(worldWith({.xAxis = Vec3{3, 4, 9}}).localPlane().xAxis == about({0.6, 0.8, 0}));
}

TEST_CASE("a local plane without a direction is refused") {
  for (const Vec3 bad : {Vec3{}, Vec3{kNan, 0, 1}, Vec3{0, kInf, 0}}) {
    CHECK(refusal([&] { worldWith({.normal = bad}); }) == Containing{"normal"});
    CHECK(refusal([&] { worldWith({.xAxis = bad}); }) == Containing{"xAxis"});
  }
  CHECK(refusal([] { worldWith({.xAxis = Vec3{0, 0, -2}}); }) == Containing{"xAxis"});
  CHECK(refusal([] { worldWith({.origin = {kNan, 0, 0}}); }) == Containing{"origin"});
}

TEST_CASE("a local-plane body shows plane coordinates and takes commands in world space") {
  PhysicsWorld world = worldWith(kWall, {0, 0, -8});
  RigidBodyDescriptor descriptor = onPlane();
  descriptor.linearVelocity = {4, 0, 0};
  Actor actor(world, descriptor, {{10, 20, 30}});
  CHECK(visitedCenter(world) == about({31, 12, 23}));

  actor.body.applyImpulse({1, 0, 0});
  actor.body.applyAngularImpulse({2, 0, 0});
  world.step(0.25);
  CHECK(actor.body.linearVelocity() == about({4, -2, 1}));
  CHECK(actor.body.angularVelocity() == about({0, 0, 2}));
  CHECK(actor.node.position() == about({11, 19.5, 30.25}));
  CHECK(gap(actor.node.rotation(), turnAboutZ(0.5)) < 0.01);
  CHECK(actor.solved() == actor.node.pose());
  CHECK(visitedCenter(world) == about({31.25, 13, 22.5}));
}

TEST_CASE("writes to a local-plane body are in plane coordinates and fields see world ones") {
  PhysicsWorld world = worldWith(kWall);
  RigidBodyDescriptor descriptor = onPlane();
  descriptor.centerOfMass = Vec3{1, 0, 0};
  Actor actor(world, descriptor);
  actor.node.setPose({{10, 0, 0}, turnAboutZ(std::acos(0))});
  actor.body.setLinearVelocity({1, 2, 3});
  actor.body.setAngularVelocity(4);

  std::vector<Vec3> seen;
  const auto record = [&](Vec3 p, Vec3 v, Vec3 w, double) {
    seen = {p, v, w};
    return Vec3{};
  };
  ForceFieldSystem system;
  system.track(world);
  system.addField(customField([](Vec3, Vec3 v, double) { return v; }, {.sampleTorque = record}),
                  Units::Force);
  system.fixedUpdate(0);
  REQUIRE(seen.size() == 3);
  CHECK(seen[0] == about({1, 12, 4}));
  CHECK(seen[1] == about({3, 1, 2}));
  CHECK(seen[2] == about({4, 0, 0}));
  CHECK(actor.body.commands().force() == about({3, 1, 2}));
}

TEST_CASE("a local-plane descriptor's angular velocity is about the world's axes") {
  PhysicsWorld world = worldWith(kWall);
  RigidBodyDescriptor descriptor = onPlane();
  descriptor.position = Vec3{10, 0, 0};
  descriptor.angularVelocity = {2, 0, 0};
  const Actor actor(world, descriptor);
  world.step(0.25);
  CHECK(visitedCenter(world) == about({1, 12, 3}));
  CHECK(actor.body.angularVelocity() == about({0, 0, 2}));
}

TEST_CASE("a kinematic target on a local plane is in plane coordinates") {
  PhysicsWorld world = worldWith(kWall);
  Actor lift(world, onPlane(KinematicPosition));
  lift.node.setTransformAuthority(TransformAuthority::Kinematic);
  lift.node.setPose({{10, 20, 0}, turnAboutZ(1)});
  world.step(0.25);
  CHECK(gap(lift.solved().rotation, turnAboutZ(1)) < 1e-12);
  world.setBodyControlMode(lift.node, Dynamic);
  CHECK(visitedCenter(world) == about({1, 12, 23}));
}

TEST_CASE("a change of space counts from the next registration") {
  PhysicsWorld world = worldWith(kWall);
  Actor actor(world, ball(), {{10, 0, 0}});
  actor.body.setSpace(SpaceMode::LocalPlane);
  world.step(0.25);
  CHECK(actor.node.position() == Vec3{10, 0, 0});
  CHECK(visitedCenter(world) == Vec3{10, 0, 0});
  world.removeBody(actor.node);
  world.addBody(actor.node);
  CHECK(visitedCenter(world) == about({1, 12, 3}));
}

TEST_CASE("a local-plane body keeps its spin when it is removed and added again") {
  PhysicsWorldOptions options = plain();
  options.localPlane.normal = {0, 1, 0};
  PhysicsWorld world = makeWorld(options);
  Actor actor(world,
              {.type = Dynamic, .mass = 1, .angularVelocity = 3, .space = SpaceMode::LocalPlane});
  const Vec3 spin = actor.body.angularVelocity();
  world.removeBody(actor.node);
  world.addBody(actor.node);
  CHECK(actor.body.angularVelocity() == spin);
}

}  // namespace fieldstep::test
