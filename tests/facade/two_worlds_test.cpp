#include "tests/facade/support.h"

namespace fieldstep::test {
namespace {

/// One body, which falls along Y in one world and along Z in the other.
struct TwoWorlds {
  TwoWorlds() { second.addBody(node); }

  PhysicsWorld first = makeWorld(plain({0, -8, 0}));
  PhysicsWorld second = makeWorld(plain({0, 0, 4}));
  Actor actor{first};
  RigidBody& body = actor.body;
  Node& node = actor.node;
};

}  // namespace

TEST_CASE_METHOD(TwoWorlds, "each world keeps its own state of a body and the last to step shows") {
  CHECK(body.registeredWorldCount() == 2);
  CHECK(body.liveSolverWorldCount() == 2);
  first.step(0.25);
  CHECK(node.position() == Vec3{0, -0.5, 0});
  second.step(0.25);
  CHECK(node.position() == Vec3{0, 0, 0.25});
  CHECK(body.linearVelocity() == Vec3{0, 0, 1});
  first.step(0.25);
  CHECK(actor.solved().position == Vec3{0, -1.5, 0});
  CHECK(body.linearVelocity() == Vec3{0, -4, 0});
  CHECK(visitedCenter(second) == Vec3{0, 0, 0.25});
}

TEST_CASE_METHOD(TwoWorlds, "commands and property changes go to the first world to step") {
  body.applyForce({4, 0, 0});
  body.applyImpulse({2, 0, 0});
  body.setGravityScale(2);
  const bool firstLeads = GENERATE(false, true);
  (firstLeads ? first : second).step(0.25);
  CHECK(body.linearVelocity() == (firstLeads ? Vec3{3, -4, 0} : Vec3{3, 0, 2}));
  CHECK(isEmpty(body.commands()));
  CHECK(body.pendingSolverWrites() == 0);
  (firstLeads ? second : first).step(0.25);
  CHECK(body.linearVelocity() == (firstLeads ? Vec3{0, 0, 1} : Vec3{0, -2, 0}));
}

TEST_CASE("a force queued in one world goes to a second that is joined later and steps first") {
  PhysicsWorld first = makeWorld(plain());
  PhysicsWorld second = makeWorld(plain());
  Actor actor(first);
  actor.body.applyForce({4, 0, 0});
  second.addBody(actor.node);
  CHECK(actor.body.commands().force() == Vec3{4, 0, 0});
  second.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{1, 0, 0});
  first.step(0.25);
  CHECK(actor.body.linearVelocity() == Vec3{});
}

TEST_CASE_METHOD(TwoWorlds, "a body's own writes reach both worlds and a world's only itself") {
  node.setPosition({10, 0, 0});
  body.setLinearVelocity({4, 0, 0});
  second.setAngularVelocity(node, 2);
  first.step(0.25);
  CHECK(node.position() == Vec3{11, -0.5, 0});
  CHECK(body.angularVelocity() == Vec3{});
  first.setLinearVelocity(node, {100, 0, 0});
  second.step(0.25);
  CHECK(node.position() == Vec3{11, 0, 0.25});
  CHECK(body.angularVelocity() == about({0, 0, 2}));
}

TEST_CASE_METHOD(TwoWorlds, "a body that leaves one of two worlds goes on in the other") {
  first.step(0.25);
  second.step(0.25);
  body.applyForce({4, 0, 0});
  const bool staysInFirst = GENERATE(false, true);
  PhysicsWorld& kept = staysInFirst ? first : second;
  CHECK((staysInFirst ? second : first).removeBody(node));
  CHECK(body.registeredWorldCount() == 1);
  CHECK(body.commands().force() == Vec3{4, 0, 0});
  kept.step(0.25);
  CHECK(node.position() == (staysInFirst ? Vec3{0.25, -1.5, 0} : Vec3{0.25, 0, 0.75}));
}

TEST_CASE_METHOD(TwoWorlds, "a body may sleep in one world and not in the other") {
  putToSleep(first, body);
  second.step(0.25);
  CHECK_FALSE(body.sleeping());
  CHECK(body.linearVelocity() == Vec3{0, 0, 1});
  first.step(0.25);
  CHECK(body.sleeping());
  CHECK(node.position() == Vec3{});
}

TEST_CASE("worlds that share a body roll back in either order", "[native]") {
  PhysicsWorld a(plain({0, -8, 0}));
  PhysicsWorld b(plain({4, 0, 0}));
  Actor actor(a);
  b.addBody(actor.node);
  ForceFieldSystem system;
  system.addField(dragField(1), Units::Force);
  system.track(a);
  const auto frame = [&] {
    system.fixedUpdate(0);
    a.step(0.25);
    b.step(0.25);
    return a.stateHash();
  };
  frame();
  Snapshot ofA;
  Snapshot ofB;
  a.saveSnapshot(ofA);
  b.saveSnapshot(ofB);
  const std::uint64_t expected = frame();
  a.step(0.25);
  b.restoreSnapshot(ofB);
  a.restoreSnapshot(ofA);
  CHECK(frame() == expected);
}

TEST_CASE("a restored force follows a body that has joined a second world since", "[native]") {
  PhysicsWorld a(plain());
  PhysicsWorld b(plain());
  Actor actor(a);
  actor.body.applyForce({1, 0, 0});
  Snapshot snapshot;
  a.saveSnapshot(snapshot);
  b.addBody(actor.node);
  a.restoreSnapshot(snapshot);
  actor.body.applyForce({2, 0, 0});
  b.removeBody(actor.node);
  CHECK(actor.body.commands().force() == Vec3{3, 0, 0});
}

}  // namespace fieldstep::test
