#include "tests/facade/support.h"

namespace fieldstep::test {
namespace {

using Authority = TransformAuthority;

/// A blended body that its solver takes to (4, 0, 0) in a step of 1 s.
struct Blend {
  Blend() { actor.node.setTransformAuthority(Authority::Blended); }

  void step(double physics, double animation, const PoseTarget& target) {
    actor.body.setPhysicsWeight(physics);
    actor.body.setAnimationWeight(animation);
    actor.node.setPoseTarget(target);
    world.step(1);
  }

  PhysicsWorld world = makeWorld(plain());
  Actor actor{world, {.type = Dynamic, .mass = 1, .linearVelocity = {4, 0, 0}}};
};

}  // namespace

TEST_CASE("a node starts under physics authority and checks what is written to it") {
  Node node({{1, 2, 3}, {2, 2, 2, 2}});
  CHECK(node.transformAuthority() == Authority::Physics);
  CHECK(node.body() == nullptr);
  CHECK_FALSE(node.poseTarget());
  CHECK(refusal([&] { node.setPosition({kNan, 0, 0}); }) == Containing{"position"});
  CHECK(refusal([&] { node.setPose({{}, {0, 0, 0, 0}}); }) == Containing{"rotation"});
  CHECK(refusal([&] { node.setScale({kInf, 1, 1}); }) == Containing{"scale"});
  refusal([&] { node.setPoseTarget(PoseTarget{.position = {kNan, 0, 0}}); });
  CHECK(node.pose() == Pose{{1, 2, 3}, kCycleAxes});
  CHECK(node.scale() == Vec3{1, 1, 1});
}

TEST_CASE("a body starts at its node's pose only if the descriptor gives no part of one") {
  const BodyType type = GENERATE(Static, Dynamic, KinematicPosition, KinematicVelocity);
  PhysicsWorld world = makeWorld(plain());
  const Pose start{{1, 2, 3}, kCycleAxes};
  const Actor neither(world, {.type = type}, start);
  const Actor placed(world, {.type = type, .position = Vec3{4, 5, 6}}, start);
  const Actor turned(world, {.type = type, .rotation = Quat{0, 0, 1, 0}}, start);
  CHECK(neither.solved() == start);
  CHECK(placed.solved() == Pose{{4, 5, 6}});
  CHECK(turned.solved() == Pose{{}, {0, 0, 1, 0}});
  for (const Actor* actor : {&neither, &placed, &turned}) {
    CHECK(actor->node.pose() == actor->solved());
  }
}

TEST_CASE("writing a node's pose under physics authority teleports a body of any type") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world, ball(1, GENERATE(Static, Dynamic, KinematicPosition, KinematicVelocity)));
  actor.node.setPosition({1, 2, 3});
  actor.node.setRotation(kCycleAxes);
  CHECK(actor.solved() == Pose{{1, 2, 3}, kCycleAxes});
  world.step(0.25);
  CHECK(actor.solved() == Pose{{1, 2, 3}, kCycleAxes});
  CHECK(actor.node.pose() == actor.solved());
  CHECK(actor.body.linearVelocity() == Vec3{});
}

TEST_CASE("under the caller's authority a dynamic body moves on without its node and warns once") {
  const Warnings warnings;
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world, {.type = Dynamic, .mass = 1, .linearVelocity = {1, 0, 0}});
  world.step(1);
  actor.node.setTransformAuthority(GENERATE(Authority::Manual, Authority::Animation,
                                            Authority::Kinematic, Authority::Constraint,
                                            Authority::Network));
  world.step(1);
  CHECK(actor.node.position() == Vec3{1, 0, 0});
  actor.node.setPosition({0, 7, 0});
  world.step(1);
  CHECK(actor.node.position() == Vec3{0, 7, 0});
  CHECK(actor.solved().position == Vec3{3, 0, 0});
  REQUIRE(warnings.messages.size() == 1);
  CHECK(warnings.messages[0] == Containing{"authority"});

  actor.node.setTransformAuthority(Authority::Physics);
  world.step(1);
  CHECK(actor.node.position() == Vec3{4, 0, 0});
}

TEST_CASE("a kinematic-position body goes to its node's pose at each step") {
  const Warnings warnings;
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  Actor lift(world, ball(1, KinematicPosition));
  Actor wall(world, ball(1, Static));
  const Pose target{{1, 2, 3}, kCycleAxes};
  for (Actor* actor : {&lift, &wall}) {
    actor->node.setTransformAuthority(Authority::Animation);
    actor->node.setPose(target);
  }
  CHECK(lift.solved() == Pose{});
  world.step(0.25);
  CHECK(lift.solved() == target);
  world.step(0.25);
  CHECK(lift.solved() == target);
  CHECK(lift.body.linearVelocity() == Vec3{});
  CHECK(wall.solved() == Pose{});
  CHECK(warnings.messages.empty());
}

TEST_CASE("a kinematic-velocity body keeps its velocity and leaves its node where it was") {
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  const Actor belt(world, {.type = KinematicVelocity, .mass = 1, .linearVelocity = {4, 0, 0}});
  world.step(0.25);
  world.step(0.25);
  CHECK(belt.body.linearVelocity() == Vec3{4, 0, 0});
  CHECK(belt.solved().position == Vec3{2, 0, 0});
  CHECK(belt.node.position() == Vec3{});
}

TEST_CASE("setBodyControlMode changes the type in place and without a warning") {
  const Warnings warnings;
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  Actor actor(world);
  const Actor other(world);
  world.step(0.25);
  world.setBodyControlMode(actor.node, Static);
  world.step(0.25);
  CHECK(actor.body.type() == Static);
  CHECK(actor.body.linearVelocity() == Vec3{});
  CHECK(actor.node.position() == Vec3{0, -0.5, 0});
  CHECK(activeNodes(world) == Nodes{&other.node});

  world.setBodyControlMode(actor.node, Dynamic);
  world.step(0.25);
  CHECK(actor.node.position() == Vec3{0, -1, 0});
  CHECK(world.bodyId(actor.node) == 0);
  CHECK(activeNodes(world) == Nodes{&actor.node, &other.node});
  CHECK(warnings.messages.empty());
}

TEST_CASE("a refused change of control mode leaves the body as it was") {
  PhysicsWorld world = makeWorld(plain());
  Actor outsider;
  Actor weightless(world, {.type = Static, .mass = 0});
  Actor bare(world, {.type = Static});
  const std::uint64_t before = world.stateHash();
  refusal([&] { world.setBodyControlMode(outsider.node, Static); }, InvalidState);
  CHECK(refusal([&] { world.setBodyControlMode(weightless.node, Dynamic); }) == Containing{"mass"});
  refusal([&] { world.setBodyControlMode(bare.node, Dynamic); }, InvalidState);

  const auto inherit = [&](BodyType type, std::optional<double> dt) {
    world.setBodyControlMode(bare.node, type, {true, PoseTarget{}, dt});
  };
  refusal([&] { inherit(Static, 1); });
  refusal([&] { inherit(KinematicPosition, 1); });
  refusal([&] { inherit(KinematicVelocity, std::nullopt); }, InvalidState);
  for (const double dt : {0.0, -1.0, kNan, kInf}) {
    CHECK(refusal([&] { inherit(KinematicVelocity, dt); }) == Containing{"fixedDeltaSeconds"});
  }
  CHECK(world.stateHash() == before);
  CHECK(bare.body.type() == Static);

  bare.node.addCollider({.shape = Box{{1, 1, 1}}});
  world.setBodyControlMode(bare.node, Dynamic);
  CHECK(bare.body.inverseMass() == 0.125);
}

TEST_CASE("a body can inherit the motion of a pose target's last step") {
  const BodyType type = GENERATE(Dynamic, KinematicVelocity);
  const double sign = GENERATE(1.0, -1.0);
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world, ball(1, KinematicPosition));
  world.step(0.25);

  // Half a turn about X, and then 0.5 rad about the world's Z.
  PoseTarget target{.position = {1, 1, 1}, .rotation = {1, 0, 0, 0}};
  target.capturePrevious();
  target.position = {2, 3, 1};
  target.rotation = {sign * std::cos(0.25), sign * std::sin(0.25), 0, 0};
  world.setBodyControlMode(actor.node, type, {.inheritVelocityFrom = target});
  CHECK(actor.body.linearVelocity() == Vec3{4, 8, 0});
  CHECK(actor.body.angularVelocity() == about({0, 0, 2}));
  world.step(0.25);
  CHECK(actor.solved().position == Vec3{1, 2, 0});

  target.previousRotation = target.rotation;
  world.setBodyControlMode(actor.node, type,
                           {.inheritVelocityFrom = target, .fixedDeltaSeconds = 2});
  CHECK(actor.body.linearVelocity() == Vec3{0.5, 1, 0});
  CHECK(actor.body.angularVelocity() == about({0, 0, 0}));
}

TEST_CASE_METHOD(Blend, "a blended node lies between solver and target by the shortest arc") {
  const Quat turn = turnAboutZ(2);
  const double sign = GENERATE(1.0, -1.0);
  step(3, 1, {{8, 4, 0}, {0, 0, sign * turn.z, sign * turn.w}, {5, 1, 3}});
  CHECK(actor.node.position() == Vec3{5, 1, 0});
  CHECK(actor.node.scale() == Vec3{2, 1, 1.5});
  CHECK(gap(actor.node.rotation(), turnAboutZ(0.5)) < 1e-12);
  world.step(1);
  CHECK(actor.solved() == Pose{{8, 0, 0}});
  CHECK(actor.node.position() == Vec3{8, 1, 0});
}

TEST_CASE_METHOD(Blend, "rotations that are nearly equal blend along the chord") {
  const Quat turn = turnAboutZ(0.06);
  step(3, 1, {.rotation = turn});
  const double angle = 2 * std::atan2(0.25 * turn.z, 0.75 + 0.25 * turn.w);
  CHECK(gap(actor.node.rotation(), turnAboutZ(angle)) < 1e-12);
}

TEST_CASE_METHOD(Blend, "a weight of zero copies the other side of a blend exactly") {
  const PoseTarget target{{0.1, 1e-20, 0.3}, kCycleAxes, {1e-20, 0.7, 3}};
  step(0, 5, target);
  CHECK(actor.node.pose() == Pose{target.position, kCycleAxes});
  CHECK(actor.node.scale() == target.scale);
  step(5, 0, target);
  CHECK(actor.node.pose() == Pose{{8, 0, 0}});
  CHECK(actor.node.scale() == Vec3{1, 1, 1});
}

TEST_CASE_METHOD(Blend, "a blended node without a target stops the step before anything moves") {
  actor.body.applyImpulse({1, 0, 0});
  CHECK(refusal([&] { world.step(1); }, InvalidSceneGraph) == Containing{"PoseTarget"});
  CHECK(actor.solved() == Pose{});
  step(1, 0, {});
  CHECK(actor.node.position() == Vec3{5, 0, 0});
}

TEST_CASE_METHOD(Blend, "a blended kinematic-position body is sent the whole target") {
  world.setBodyControlMode(actor.node, KinematicPosition);
  step(3, 1, {.position = {8, 4, 0}});
  CHECK(actor.solved().position == Vec3{8, 4, 0});
  CHECK(actor.node.position() == Vec3{8, 4, 0});
}

TEST_CASE_METHOD(Blend, "a static body's node is blended too") {
  world.setBodyControlMode(actor.node, Static);
  step(3, 1, {.position = {8, 4, 0}});
  CHECK(actor.solved().position == Vec3{});
  CHECK(actor.node.position() == Vec3{2, 1, 0});
}

}  // namespace fieldstep::test
