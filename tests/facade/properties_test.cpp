#include "tests/facade/support.h"

namespace fieldstep::test {

TEST_CASE("a setter raises its dirty bit only for a new value and a step clears it") {
  struct Write {
    std::uint32_t bit;
    void (*call)(RigidBody&);
  };
  const Write writes[] = {
      {1, [](RigidBody& body) { body.setMass(2); }},
      {1,
       [](RigidBody& body) {
         body.setCenterOfMass({1, 0, 0});
       }},
      {1, [](RigidBody& body) { body.setInertiaTensor(diagonalMatrix(2, 2, 2)); }},
      {2, [](RigidBody& body) { body.setLinearDamping(1); }},
      {2, [](RigidBody& body) { body.setAngularDamping(1); }},
      {4, [](RigidBody& body) { body.setGravityScale(0); }},
      {8, [](RigidBody& body) { body.setContinuousCollisionDetection(true); }},
      {8, [](RigidBody& body) { body.setCcdMode(CcdMode::Speculative); }},
      {0, [](RigidBody& body) { body.setAnimationWeight(1); }},
      {0, [](RigidBody& body) {
         body.setLinearVelocity({1, 0, 0});
       }}};
  const Warnings warnings;
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world);
  RigidBody loose(ball());
  for (const Write& write : writes) {
    INFO("write " << &write - writes);
    write.call(actor.body);
    CHECK(actor.body.pendingSolverWrites() == write.bit);
    world.step(0.25);
    write.call(actor.body);
    CHECK(actor.body.pendingSolverWrites() == 0);
    write.call(loose);
  }
  CHECK(loose.pendingSolverWrites() == 15);
  CHECK(warnings.messages.empty());
}

TEST_CASE("damping and gravity scale act whether authored or set later") {
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  RigidBodyDescriptor descriptor = ball();
  descriptor.linearVelocity = {8, 0, 0};
  descriptor.angularVelocity = 2;
  Actor later(world, descriptor);
  later.body.setLinearDamping(4);
  later.body.setAngularDamping(12);
  later.body.setGravityScale(-2);
  Actor authored(world, later.body.toDescriptor());
  world.step(0.25);
  for (const Actor* actor : {&later, &authored}) {
    CHECK(actor->body.linearVelocity() == Vec3{4, 2, 0});
    CHECK(actor->body.angularVelocity() == about({0, 0, 0.5}));
    CHECK(actor->node.position() == Vec3{1, 0.5, 0});
  }
}

TEST_CASE("a bad damping or gravity scale is refused by the world and not by the setter") {
  struct Write {
    const char* word;
    void (RigidBody::*set)(double);
    double value;
  };
  for (const Write& write : {Write{"linearDamping", &RigidBody::setLinearDamping, -1},
                             Write{"angularDamping", &RigidBody::setAngularDamping, kInf},
                             Write{"gravityScale", &RigidBody::setGravityScale, kNan}}) {
    PhysicsWorld world = makeWorld(plain());
    PhysicsWorld other = makeWorld(plain());
    Actor bystander(world);
    Actor actor(world);
    bystander.body.applyImpulse({4, 0, 0});
    bystander.body.setMass(2);
    (actor.body.*write.set)(write.value);
    CHECK(refusal([&] { other.addBody(actor.node); }) == Containing{write.word});
    CHECK(refusal([&] { world.step(0.25); }) == Containing{write.word});
    CHECK(world.stepCount() == 0);
    CHECK(bystander.body.linearVelocity() == Vec3{});
    CHECK(bystander.body.pendingSolverWrites() == kMassPropertiesDirty);

    (actor.body.*write.set)(1);
    world.step(0.25);
    CHECK(bystander.body.linearVelocity() == Vec3{2, 0, 0});
  }
}

TEST_CASE("the CCD switch is a view of the mode") {
  RigidBody body(ball());
  CHECK_FALSE(body.continuousCollisionDetection());
  body.setContinuousCollisionDetection(true);
  CHECK(body.ccdMode() == CcdMode::Swept);
  body.setCcdMode(CcdMode::Speculative);
  body.setContinuousCollisionDetection(true);
  CHECK(body.ccdMode() == CcdMode::Speculative);
  CHECK(body.continuousCollisionDetection());
  body.setContinuousCollisionDetection(false);
  CHECK(body.ccdMode() == CcdMode::Disabled);
}

TEST_CASE("blend weights are kept as set and normalised only on use") {
  RigidBody body(ball());
  body.setPhysicsWeight(30);
  CHECK(body.animationWeight() == 0);
  body.setAnimationWeight(10);
  for (const double weight : {-1.0, kNan, kInf}) {
    CHECK(refusal([&] { body.setPhysicsWeight(weight); }) == Containing{"physicsWeight"});
    CHECK(refusal([&] { body.setAnimationWeight(weight); }) == Containing{"animationWeight"});
  }
  CHECK(body.normalizedWeights() == BlendWeights{0.75, 0.25});
  CHECK(body.physicsWeight() == 30);
  CHECK(body.animationWeight() == 10);

  body.setPhysicsWeight(0x1.8p1023);  // The sum overflows.
  body.setAnimationWeight(0x1p1022);
  CHECK(body.normalizedWeights().physics == about(0.75));
  CHECK(body.normalizedWeights().animation == about(0.25));
}

TEST_CASE("two zero weights mean all physics with one warning in a body's life") {
  const Warnings warnings;
  RigidBody body(ball());
  body.setPhysicsWeight(0);
  CHECK(warnings.messages.empty());
  CHECK(body.normalizedWeights() == BlendWeights{1, 0});
  body.setAnimationWeight(2);
  CHECK(body.normalizedWeights() == BlendWeights{0, 1});
  body.setAnimationWeight(0);
  CHECK(body.normalizedWeights() == BlendWeights{1, 0});
  CHECK(warnings.messages.size() == 1);

  RigidBody other(ball());
  other.setPhysicsWeight(0);
  other.normalizedWeights();
  CHECK(warnings.messages.size() == 2);
}

TEST_CASE("setType on a registered body warns once and leaves the solver's type") {
  const Warnings warnings;
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  Actor actor(ball(1, Static));
  actor.body.setType(Dynamic);
  world.addBody(actor.node);
  actor.body.setType(Dynamic);
  CHECK(warnings.messages.empty());

  actor.body.setType(KinematicVelocity);
  actor.body.setType(Static);
  REQUIRE(warnings.messages.size() == 1);
  CHECK(warnings.messages[0] == Containing{"setBodyControlMode"});
  CHECK(actor.body.type() == Static);
  world.step(0.25);
  CHECK(actor.solved().position == Vec3{0, -0.5, 0});
  CHECK(activeNodes(world) == Nodes{&actor.node});

  Actor wall(world, ball(1, Static));
  wall.body.setType(Dynamic);
  CHECK(warnings.messages.size() == 2);
  CHECK(activeNodes(world) == Nodes{&actor.node});
}

TEST_CASE("a velocity written on a registered body shows at once and moves it") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world, ball(1, GENERATE(Dynamic, KinematicVelocity)));
  actor.body.setLinearVelocity({4, 0, 0});
  actor.body.setAngularVelocity(2);
  refusal([&] { actor.body.setLinearVelocity({kNan, 0, 0}); });
  refusal([&] { actor.body.setAngularVelocity(kInf); });
  CHECK(actor.body.linearVelocity() == Vec3{4, 0, 0});
  CHECK(actor.body.angularVelocity() == Vec3{0, 0, 2});
  world.step(0.25);
  CHECK(actor.solved().position == Vec3{1, 0, 0});
  CHECK(gap(actor.solved().rotation, turnAboutZ(0.5)) < 0.01);
}

TEST_CASE("a velocity written on a registered static body warns once and stays zero") {
  const Warnings warnings;
  PhysicsWorld world = makeWorld(plain());
  Actor wall(world, ball(1, Static));
  wall.body.setLinearVelocity({1, 0, 0});
  wall.body.setLinearVelocity({2, 0, 0});
  CHECK(warnings.messages.size() == 1);
  wall.body.setAngularVelocity(3);
  CHECK(wall.body.linearVelocity() == Vec3{});
  CHECK(wall.body.angularVelocity() == Vec3{});
  world.step(0.25);
  CHECK(wall.solved() == Pose{});
}

TEST_CASE("a disposed body drops its listeners and commands and refuses new commands") {
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  PhysicsWorld other = makeWorld(plain());
  Actor actor(world);
  RigidBody& body = actor.body;
  Log log;
  logSleep(body, "it", log);
  applyEveryLoad(body);
  body.sleep();
  body.dispose();
  body.dispose();
  CHECK(body.disposed());
  CHECK(body.listenerCountAll() == 0);

  const std::function<void()> calls[] = {[&] {
                                           body.applyForce({1, 0, 0});
                                         },
                                         [&] {
                                           body.applyForceAtPoint({1, 0, 0}, {});
                                         },
                                         [&] {
                                           body.applyTorque({1, 0, 0});
                                         },
                                         [&] { body.applyTorque(1); },
                                         [&] {
                                           body.applyImpulse({1, 0, 0});
                                         },
                                         [&] {
                                           body.applyImpulseAtPoint({1, 0, 0}, {});
                                         },
                                         [&] {
                                           body.applyAngularImpulse({1, 0, 0});
                                         },
                                         [&] { body.applyAngularImpulse(1); },
                                         [&] { body.wake(); },
                                         [&] { body.sleep(); },
                                         [&] { body.validateFor(Dimension::Three); },
                                         [&] { other.addBody(actor.node); }};
  for (const auto& call : calls) CHECK(refusal(call, InvalidState) == Containing{"disposed"});
  CHECK(isEmpty(body.commands()));

  body.setGravityScale(2);
  world.step(0.25);
  CHECK(world.has(actor.node));
  CHECK(body.linearVelocity() == Vec3{0, -4, 0});
  CHECK(body.angularVelocity() == Vec3{});
}

}  // namespace fieldstep::test
