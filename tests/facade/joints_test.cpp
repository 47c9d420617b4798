#include <numbers>

#include "tests/facade/contact_support.h"

namespace fieldstep::test {

TEST_CASE("a hinge to the world swings a body with the period of a pendulum", "[native]") {
  const Dimension dimension = GENERATE(Dimension::Two, Dimension::Three);
  PhysicsWorld world({.dimension = dimension, .gravity = {0, -10, 0}});
  Actor bob(world, ball(2), {{0, -2, 0}});
  bob.body.setLinearVelocity({0.1, 0, 0});
  bob.body.setAngularVelocity(0.05);
  const JointHandle hinge = world.addJoint(bob.node, {.kind = JointKind::Hinge, .anchor = Vec3{}});
  do {
    run(world, 1);
  } while (bob.node.position().x > 0 && world.time() < 5);

  const double halfPeriod = std::numbers::pi * std::sqrt((1 + 2 * 2 * 2) / (2.0 * 10 * 2));
  CHECK(std::abs(world.time() - halfPeriod) < 1.5 * kTick);
  CHECK(std::abs(world.jointState(hinge).force.y - 20) < 0.1);
  CHECK(world.jointBodies(hinge) == std::pair<RigidBody*, RigidBody*>(&bob.body, nullptr));
}

TEST_CASE("a chain of every kind of joint stays exactly in a 2d world's plane", "[native]") {
  PhysicsWorld world({.dimension = Dimension::Two});
  std::deque<Actor> links;
  links.emplace_back(world, ball(1, Static));
  for (const JointKind kind :
       {JointKind::Ball, JointKind::Hinge, JointKind::Fixed, JointKind::Distance}) {
    const Actor& last = links.back();
    const Actor& next = links.emplace_back(world, ball(), Pose{last.node.position() + Vec3{1, 0}});
    world.addJoint(next.node, last.node, {.kind = kind, .anchor = last.node.position()});
  }
  run(world, 60);
  CHECK(links.back().node.position().y < -1);
  for (std::size_t i = 1; i < links.size(); ++i) {
    const auto [position, rotation] = links[i].node.pose();
    CHECK(Vec3{position.z, rotation.x, rotation.y} == Vec3{});
    CHECK(std::abs(length(position - links[i - 1].node.position()) - 1) < 0.01);
  }
}

TEST_CASE("a motor can be changed, and a joint removed, and both roll back", "[native]") {
  PhysicsWorld world(plain());
  const Actor stator(world, ball(1, Static));
  const Actor rotor(world);
  const Joint idle{.kind = JointKind::Hinge};
  const JointHandle hinge = world.addJoint(rotor.node, stator.node, idle);
  const Snapshot snapshot = saved(world, GENERATE(false, true));
  Joint driven = world.joint(hinge);
  driven.motorSpeed = 2;
  driven.maxMotorTorque = 1000;
  world.setJoint(hinge, driven);
  run(world, 30);
  CHECK(std::abs(rotor.body.angularVelocity().z - 2) < 1e-3);
  CHECK(std::abs(world.jointState(hinge).angle - 1) < 0.02);
  world.removeJoint(hinge);
  CHECK_FALSE(world.hasJoint(hinge));
  refusal([&] { world.jointState(hinge); }, StaleHandle);

  world.restoreSnapshot(snapshot);
  CHECK(world.joints() == std::vector{hinge});
  CHECK(world.joint(hinge) == idle);
}

TEST_CASE("a joint goes with either body, and returns with it", "[native]") {
  PhysicsWorld world(plain());
  Actor a(world);
  Actor b(world, ball(), {{1, 0, 0}});
  const JointHandle joint = world.addJoint(a.node, b.node, {});
  const Snapshot snapshot = saved(world);
  world.removeBody(GENERATE(false, true) ? a.node : b.node);
  CHECK(world.joints().empty());
  world.restoreSnapshot(snapshot);
  CHECK(world.jointBodies(joint) == std::pair(&a.body, &b.body));
}

TEST_CASE("a joint is refused for a stranger, or out of a 2d world's plane", "[native]") {
  PhysicsWorld world(plain({}, Dimension::Two));
  const Actor a(world);
  const Actor stranger;
  const std::uint64_t before = world.stateHash();
  const auto refused = [&](const Joint& joint) {
    return refusal([&] { world.addJoint(a.node, joint); });
  };
  refusal([&] { world.addJoint(a.node, stranger.node, {}); }, InvalidState);
  refusal([&] { world.addJoint(a.node, a.node, {}); });
  CHECK(refused({.a = World().addRigidBody()}) == Containing{"null"});
  CHECK(refused({.anchor = Vec3{0, 0, 1}}) == Containing{"anchor"});
  CHECK(refused({.kind = JointKind::Distance, .anchor = Vec3{}, .anchorA = Vec3{0, 0, 1}}) ==
        Containing{"anchorA"});
  CHECK(refused({.kind = JointKind::Hinge, .axis = {1, 0, 1}}) == Containing{"axis"});
  CHECK(refused({.coneAngle = 1}) == Containing{"coneAngle"});
  CHECK(world.stateHash() == before);
}

TEST_CASE("a solver that holds no joints refuses one, and a snapshot that has one") {
  PhysicsWorld world =
      isNative() ? PhysicsWorld(plain(), std::make_unique<ScriptedSolver>()) : makeWorld(plain());
  const Actor actor(world);
  CHECK(refusal([&] { world.addJoint(actor.node, {}); }, InvalidState) == Containing{"joints"});
  if (!isNative()) return;
  PhysicsWorld native(plain());
  const Actor joined(native);
  native.addJoint(joined.node, {});
  CHECK(refusal([&] { world.restoreSnapshot(saved(native)); }, InvalidSnapshot) ==
        Containing{"joints"});
}

}  // namespace fieldstep::test
