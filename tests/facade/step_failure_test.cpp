#include <stdexcept>

#include "tests/facade/support.h"

namespace fieldstep::test {

TEST_CASE("an impulse that overflows leaves every other command queued and nothing moved") {
  PhysicsWorld world = makeWorld(plain());
  Actor pushed(world);
  Actor led(world, ball(1, KinematicPosition));
  Actor bad(world, {.type = Dynamic, .mass = 1, .inertiaTensor = diagonalMatrix(1e-3, 1e-3, 1e-3)});
  led.node.setTransformAuthority(TransformAuthority::Kinematic);
  led.node.setPosition({5, 0, 0});
  pushed.body.applyImpulse({1, 0, 0});
  pushed.body.applyForceAtPoint({0, 4, 0}, {1, 0, 0});
  const std::uint64_t before = world.stateHash();

  bad.body.applyImpulse({7, 0, 0});
  bad.body.applyAngularImpulse(1e308);
  CHECK(refusal([&] { world.step(0.5); }) == Containing{"body 2"});
  CHECK(world.stateHash() == before);

  led.node.setTransformAuthority(TransformAuthority::Physics);
  world.step(0.5);
  CHECK(pushed.body.linearVelocity() == Vec3{1, 2, 0});
  CHECK(bad.body.linearVelocity() == Vec3{});
  CHECK(led.solved().position == Vec3{});
}

TEST_CASE("a step that a field interrupts keeps its commands for the next") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world);
  putToSleep(world, actor.body);
  const auto fail = [](Vec3, Vec3, double) -> Vec3 { throw std::runtime_error("no"); };
  const FieldHandle field = world.fields().add(customField(fail), Units::Force);
  actor.body.wake();
  actor.body.applyImpulse({1, 0, 0});
  actor.body.applyForce({0, 2, 0});
  const std::uint64_t before = world.stateHash();
  CHECK_THROWS_AS(world.step(0.5), std::runtime_error);
  CHECK(world.stateHash() == before);

  world.fields().remove(field);
  world.step(0.5);
  CHECK(actor.body.linearVelocity() == Vec3{1, 1, 0});
}

}  // namespace fieldstep::test
