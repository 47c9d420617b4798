#include "tests/facade/support.h"

namespace fieldstep::test {
namespace {

constexpr Box kUnitCube{{0.5, 0.5, 0.5}};

/// The mass with which the solver moves a body, found by a push.
double feltMass(PhysicsWorld& world, RigidBody& body) {
  const double before = body.linearVelocity().x;
  body.applyImpulse({8, 0, 0});
  world.step(0.25);
  return 8 / (body.linearVelocity().x - before);
}

}  // namespace

TEST_CASE("inverse mass is zero unless the body is dynamic and NaN while its mass is unknown") {
  CHECK(RigidBody(ball(4)).inverseMass() == 0.25);
  CHECK(std::isnan(RigidBody({.type = Dynamic}).inverseMass()));
  for (const BodyType type : {Static, KinematicPosition, KinematicVelocity}) {
    CHECK(RigidBody(ball(4, type)).inverseMass() == 0);
    CHECK(RigidBody({.type = type}).inverseMass() == 0);
  }
}

TEST_CASE("setMass and setType both keep the mass rule") {
  RigidBody body(ball(2));
  for (const double mass : {0.0, -1.0, kNan, kInf}) {
    CHECK(refusal([&] { body.setMass(mass); }) == Containing{"mass"});
  }
  CHECK(body.mass() == 2.0);
  CHECK(body.pendingSolverWrites() == 0);

  body.setType(Static);
  body.setMass(0);
  CHECK(refusal([&] { body.setType(Dynamic); }) == Containing{"mass"});
  CHECK(body.type() == Static);
}

TEST_CASE("a derived mass is reported but never becomes an authored one") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor({.type = Dynamic});
  actor.node.addCollider({.shape = Box{{1, 1, 0.5}}});
  CHECK_FALSE(actor.body.mass());

  world.addBody(actor.node);
  CHECK(actor.body.mass() == 4.0);
  CHECK(actor.body.derivedMass() == 4.0);
  CHECK(actor.body.inverseMass() == 0.25);
  CHECK(feltMass(world, actor.body) == 4);
  CHECK_FALSE(actor.body.massAuthored());
  const RigidBodyDescriptor emitted = actor.body.toDescriptor();
  CHECK_FALSE(emitted.mass);
  CHECK_FALSE(emitted.centerOfMass);
  CHECK_FALSE(emitted.inertiaTensor);

  world.removeBody(actor.node);
  actor.node.addCollider({.shape = kUnitCube});
  world.addBody(actor.node);
  CHECK(actor.body.mass() == 5.0);
}

TEST_CASE("each change of colliders derives the mass again from their densities") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world, {.type = Dynamic});
  actor.node.addCollider({.shape = kUnitCube});
  CHECK(actor.body.mass() == 1.0);
  actor.node.addCollider({.shape = kUnitCube, .material = {.density = 2}});
  CHECK(actor.body.mass() == 3.0);
  actor.node.addCollider({.shape = kUnitCube, .density = 5, .material = {.density = 100}});
  CHECK(actor.body.mass() == 8.0);
  CHECK(feltMass(world, actor.body) == 8);

  actor.node.removeCollider(1);
  CHECK(actor.body.mass() == 6.0);
  CHECK(actor.node.colliders()[1].density == 5.0);
  actor.node.removeCollider(0);
  actor.node.removeCollider(0);
  CHECK_FALSE(actor.body.derivedMass());
  CHECK(std::isnan(actor.body.inverseMass()));
}

TEST_CASE("a bad collider or one of the wrong dimension is refused") {
  PhysicsWorld flat = makeWorld(plain({}, Dimension::Two));
  PhysicsWorld solid = makeWorld(plain());
  Actor actor(flat, {.type = Dynamic});
  actor.node.addCollider({.shape = Rectangle{1, 2}, .density = 3});
  CHECK(refusal([&] { actor.node.addCollider({.shape = Circle{0}}); }) == Containing{"radius"});
  CHECK(refusal([&] { actor.node.addCollider({.shape = Circle{1}, .density = -1}); }) ==
        Containing{"density"});
  refusal([&] { actor.node.addCollider({.shape = Sphere{1}}); });
  refusal([&] { actor.node.removeCollider(1); });
  refusal([&] { solid.addBody(actor.node); });
  CHECK(actor.node.colliders().size() == 1);
  CHECK(actor.body.mass() == 24.0);
}

TEST_CASE("an authored mass overrides the density and scales the derived inertia") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor({.type = Dynamic, .mass = 12});
  actor.node.addCollider({.shape = kUnitCube, .density = 1000});
  world.addBody(actor.node);
  CHECK(actor.body.derivedMass() == about(12));

  actor.body.applyAngularImpulse(6);  // A cube's moment is m * side^2 / 6.
  world.step(0.25);
  CHECK(actor.body.angularVelocity() == about({0, 0, 3}));
  CHECK_FALSE(actor.body.inertiaTensor());
}

TEST_CASE("the centre of mass follows the colliders unless it is pinned") {
  const bool pinned = GENERATE(false, true);
  PhysicsWorld world = makeWorld(plain());
  Actor actor({.type = Dynamic, .mass = 1});
  actor.node.addCollider({.shape = kUnitCube, .offset = {{4, 0, 0}}, .density = 3});
  actor.node.addCollider({.shape = kUnitCube});
  if (pinned) actor.body.markCenterOfMassAuthored();
  world.addBody(actor.node);
  CHECK(visitedCenter(world) == about({pinned ? 0.0 : 3.0, 0, 0}));
  CHECK(actor.body.centerOfMass() == Vec3{});
  CHECK(actor.body.centerOfMassAuthored() == pinned);
}

TEST_CASE("a centre counts as authored if it is off the origin or was ever named") {
  RigidBody body(ball());
  body.setCenterOfMass({0, 1, 0});
  CHECK(body.centerOfMassAuthored());
  CHECK(body.toDescriptor().centerOfMass == Vec3{0, 1, 0});
  body.setCenterOfMass({-0.0, -0.0, -0.0});
  CHECK_FALSE(body.centerOfMassAuthored());
  CHECK_FALSE(body.toDescriptor().centerOfMass);
  body.markCenterOfMassAuthored();
  CHECK(body.toDescriptor().centerOfMass == Vec3{});

  RigidBody named({.type = Dynamic, .mass = 1, .centerOfMass = Vec3{1, 0, 0}});
  named.setCenterOfMass({});
  CHECK(named.centerOfMassAuthored());
}

TEST_CASE("a world refuses a centre or a tensor that comes without a mass") {
  PhysicsWorld world = makeWorld(plain());
  Actor centred({.type = Dynamic, .centerOfMass = Vec3{}});
  Actor spread({.type = Dynamic, .inertiaTensor = kUnitTensor});
  for (Actor* actor : {&centred, &spread}) {
    actor->node.addCollider({.shape = kUnitCube, .contact = {.collisionMask = 0}});
    CHECK(refusal([&] { world.addBody(actor->node); }) == Containing{"mass"});
    CHECK_FALSE(actor->body.derivedMass());
    actor->body.setMass(1);
    CHECK_NOTHROW(world.addBody(actor->node));
  }
}

TEST_CASE("a new mass and centre and tensor reach the solver at the next step") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world, ball(2), {{1, 0, 0}});
  actor.body.setMass(4);
  actor.body.setCenterOfMass({0, 2, 0});
  actor.body.setInertiaTensor(diagonalMatrix(8, 8, 8));
  world.step(0.25);
  CHECK(actor.node.position() == Vec3{1, 0, 0});
  CHECK(visitedCenter(world) == Vec3{1, 2, 0});
  CHECK(actor.body.derivedMass() == 4.0);

  actor.body.setMass(16);
  actor.body.applyAngularImpulse(4);
  CHECK(feltMass(world, actor.body) == 16);
  CHECK(actor.body.angularVelocity() == about({0, 0, 0.5}));
}

TEST_CASE("clearing the mass warns once and leaves the solver with the one it has") {
  const Warnings warnings;
  RigidBody loose({.type = Dynamic, .mass = 2});
  loose.setMass(std::nullopt);
  CHECK_FALSE(loose.mass());
  CHECK(warnings.messages.empty());

  PhysicsWorld world = makeWorld(plain());
  Actor actor(world, {.type = Dynamic, .mass = 2});
  actor.body.setMass(std::nullopt);
  CHECK(actor.body.pendingSolverWrites() == 0);
  CHECK_FALSE(actor.body.massAuthored());
  CHECK(actor.body.mass() == 2.0);
  CHECK(feltMass(world, actor.body) == 2);

  actor.body.setMass(2);  // Equal to the derived mass, but there was no authored one.
  CHECK(actor.body.pendingSolverWrites() == kMassPropertiesDirty);
  actor.body.setMass(std::nullopt);
  REQUIRE(warnings.messages.size() == 1);
  CHECK(warnings.messages[0] == Containing{"mass"});
}

TEST_CASE("mass properties are queued only for a body with an authored mass") {
  const Warnings warnings;
  RigidBody weighed(ball());
  weighed.markMassPropertiesChanged();
  weighed.markMassPropertiesChanged();
  CHECK(weighed.pendingSolverWrites() == kMassPropertiesDirty);
  CHECK(warnings.messages.empty());

  PhysicsWorld world = makeWorld(plain());
  Actor actor(world, {.type = Dynamic});
  actor.body.markMassPropertiesChanged();
  actor.body.markMassPropertiesChanged();
  CHECK(warnings.messages.size() == 1);
  actor.body.setCenterOfMass({1, 0, 0});
  actor.body.setInertiaTensor(kUnitTensor);
  CHECK(actor.body.pendingSolverWrites() == 0);
}

TEST_CASE("a body of unknown mass keeps its velocity under loads and gravity") {
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  Actor actor(world, {.type = Dynamic, .linearVelocity = {4, 0, 0}});
  applyEveryLoad(actor.body);
  world.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{4, 0, 0});
  CHECK(actor.body.angularVelocity() == Vec3{});
  CHECK(actor.node.position() == Vec3{1, 0, 0});
}

TEST_CASE("torque does nothing to a body without inertia") {
  PhysicsWorld world = makeWorld(plain());
  Actor bare(world, {.type = Dynamic, .mass = 1});
  Actor centred(world, {.type = Dynamic, .mass = 1, .centerOfMass = Vec3{1, 0, 0}});
  Actor locked({.type = Dynamic, .mass = 1, .inertiaTensor = Mat3{}});
  locked.node.addCollider({.shape = kUnitCube, .offset = {{2, 0, 0}}});
  world.addBody(locked.node);
  CHECK(visitedCenter(world) == Vec3{});
  for (Actor* actor : {&bare, &centred, &locked}) {
    actor->body.applyTorque({1, 2, 3});
    actor->body.applyAngularImpulse({1, 2, 3});
    world.step(0.25);
    CHECK(actor->body.angularVelocity() == Vec3{});
  }
}

TEST_CASE("a centre without a tensor takes the colliders' inertia about that centre") {
  const Dimension dimension = GENERATE(Dimension::Two, Dimension::Three);
  const bool isSetLater = GENERATE(false, true);
  PhysicsWorld world = makeWorld(plain({}, dimension));
  Actor actor({.type = Dynamic, .mass = 12});
  Collider collider{kUnitCube, {{1, 0, 0}}};
  if (dimension == Dimension::Two) collider.shape = Rectangle{0.5, 0.5};
  actor.node.addCollider(collider);
  if (isSetLater) world.addBody(actor.node);
  actor.body.setCenterOfMass({1, -0.25, 0});
  if (!isSetLater) world.addBody(actor.node);

  actor.body.applyAngularImpulse(2 + 12 * 0.25 * 0.25);  // m side^2 / 6 + m d^2
  world.step(0.25);
  CHECK(actor.body.angularVelocity() == about({0, 0, 1}));
  CHECK(visitedCenter(world) == about({1, -0.25, 0}));
  CHECK_FALSE(actor.body.inertiaTensor());
}

TEST_CASE("a tensor that is not diagonal is used as it is") {
  PhysicsWorld world = makeWorld(plain());
  Actor actor(world,
              {.type = Dynamic, .mass = 1, .inertiaTensor = Mat3{{2, 1, 0}, {1, 2, 0}, {0, 0, 2}}});
  actor.body.applyAngularImpulse({3, 3, 0});  // Along the principal axis whose moment is 3.
  world.step(0.25);
  CHECK(actor.body.angularVelocity() == about({1, 1, 0}));
}

TEST_CASE("a body whose mass of 0 was cleared derives one when it becomes dynamic") {
  PhysicsWorld world = makeWorld(plain({0, -8, 0}));
  Actor actor({.type = KinematicPosition, .mass = 0});
  actor.node.addCollider({Box{{1, 1, 1}}});
  world.addBody(actor.node);
  actor.body.setMass({});
  world.setBodyControlMode(actor.node, Dynamic);
  world.step(0.25);
  CHECK(actor.body.mass() == 8);
  CHECK(actor.body.linearVelocity().y == -2);
}

}  // namespace fieldstep::test
