// Each case shows one of Bullet's traps, and that BulletFields keeps out of it.

#include "fieldstep/bullet_solver.h"
#include "tests/bullet/host_support.h"

using namespace fieldstep;
using namespace fieldstep::test;

TEST_CASE("trap: forces pile up over substeps, and impulses do not") {
  BulletHost naive;
  btRigidBody& pushed = naive.addBall();
  naive.afterFields = [&](int) { pushed.applyCentralForce({1, 0, 0}); };
  naive.step();
  CHECK(bulletVelocity(pushed) == Vec3{2.5, 0, 0});

  BulletHost host;
  const btRigidBody& body = host.addBall();
  host.fields.fields().add(uniformGravityField({1, 0, 0}), Units::Force);
  host.step();
  CHECK(bulletVelocity(body) == Vec3{1, 0, 0});
}

TEST_CASE("trap: clearing forces in a pre-tick erases gravity and the host's forces") {
  const bool clears = GENERATE(false, true);
  BulletHost host({0, -10, 0});
  btRigidBody& body = host.addBall();
  host.fields.fields().add(uniformGravityField({1, 0, 0}), Units::Force);
  if (clears) host.afterFields = [&](int) { host.world.clearForces(); };
  body.applyCentralForce({0, 0, 3});
  host.step();
  CHECK(bulletVelocity(body) == (clears ? Vec3{1, 0, 0} : Vec3{1, -10, 3}));
}

TEST_CASE("trap: a body's gravity that is set in a pre-tick waits for the next step") {
  BulletHost host({0, -10, 0});
  btRigidBody& body = host.addBall();
  host.afterFields = [&](int) { body.setGravity({0, -2, 0}); };
  SECTION("in Bullet") {
    host.step();
    CHECK(bulletVelocity(body) == Vec3{0, -10, 0});
    host.step();
    CHECK(bulletVelocity(body) == Vec3{0, -12, 0});
  }
  SECTION("a field acts at once, and replaces the gravity that the body was given") {
    const GravityHandle field = host.fields.addGravityField(sidewaysGravity(4));
    host.fields.setGravityFieldEnabled(field, false);
    host.afterFields = [&](int) {
      body.setGravity({0, -2, 0});
      host.fields.setGravityFieldEnabled(field, true);
    };
    host.step();
    CHECK(bulletVelocity(body) == Vec3{3, -2.5, 0});
  }
}

TEST_CASE("trap: forces are cleared even when no substep ran") {
  BulletHost host;
  btRigidBody& body = host.addBall();
  host.fields.fields().add(uniformGravityField({4, 0, 0}), Units::Force);
  body.applyCentralForce({0, 8, 0});
  host.world.stepSimulation(0.125, 4, 0.25);
  CHECK(host.fields.time() == 0);
  host.world.stepSimulation(0.125, 4, 0.25);
  CHECK(bulletVelocity(body) == Vec3{1, 0, 0});
  CHECK(host.fields.time() == 0.25);
}

TEST_CASE("trap: time beyond maxSubSteps is dropped, so field time goes by ticks") {
  BulletHost host;
  host.addBall();
  std::vector<double> times;
  host.fields.fields().add(customField([&](Vec3, Vec3, double time) {
                             times.push_back(time);
                             return Vec3{};
                           }),
                           Units::Force);
  host.world.stepSimulation(10, 2, 0.25);
  host.world.stepSimulation(0.125, 0);
  host.fields.setTime(7);
  host.step(2);
  CHECK(times == std::vector<double>{0, 0.25, 0.5, 7, 7.25});

  host.fields.setTime(0);
  for (int tick = 0; tick < 10; ++tick) host.world.stepSimulation(btScalar{1} / 10, 0);
  CHECK(host.fields.time() ==
        byPrecision(1, 10 * double{0.1F}));  // A running sum would fall short.
}

TEST_CASE("trap: a sleeper wakes with the world's old gravity") {
  const bool replaced = GENERATE(false, true);
  BulletHost host({0, -10, 0});
  if (replaced) host.fields.addGravityField(sidewaysGravity(1));
  host.step();
  btRigidBody& sleeper = host.addSleeper();
  const btRigidBody& awake = host.addBall({0, 0, 5});
  host.world.setGravity({0, -2, 0});
  sleeper.activate();
  host.step();
  CHECK(bulletVelocity(sleeper) == (replaced ? Vec3{1, 0, 0} : Vec3{0, -10, 0}));
  CHECK(bulletVelocity(awake) == (replaced ? Vec3{1, 0, 0} : Vec3{0, -2, 0}));
}

TEST_CASE("trap: a body's own gravity needs its flag, which does not zero it") {
  const bool hasField = GENERATE(false, true);
  BulletHost host({0, -10, 0});
  if (hasField) host.fields.addGravityField(sidewaysGravity(1));
  btRigidBody& unflagged = host.makeBall({});
  btRigidBody& flagged = host.makeBall({0, 0, 5});
  flagged.setFlags(BT_DISABLE_WORLD_GRAVITY);
  for (btRigidBody* body : {&unflagged, &flagged}) {
    body->setGravity({0, 3, 0});
    host.world.addRigidBody(body);
  }
  CHECK(unflagged.getGravity().y() == -10);
  btRigidBody& flaggedLate = host.addBall({0, 0, 10});
  flaggedLate.setFlags(BT_DISABLE_WORLD_GRAVITY);
  host.world.setGravity({0, -2, 0});

  host.step();
  const double x = hasField ? 1 : 0;
  CHECK(bulletVelocity(unflagged) == Vec3{x, hasField ? 0.0 : -2.0, 0});
  CHECK(bulletVelocity(flagged) == Vec3{x, 3, 0});
  CHECK(bulletVelocity(flaggedLate) == Vec3{x, -10, 0});
}

TEST_CASE("trap: an impulse wakes no sleeper, and is lost") {
  const bool wakes = GENERATE(false, true);
  BulletHost host;
  btRigidBody& body = host.addSleeper();
  host.fields.fields().add(uniformGravityField({1, 0, 0}), Units::Force,
                           {.wakesSleepingBodies = wakes});
  if (!wakes) body.applyCentralImpulse({0, 5, 0});
  host.step();
  CHECK(body.isActive() == wakes);
  CHECK(bulletVelocity(body) == Vec3{wakes ? 1.0 : 0.0, 0, 0});
}

TEST_CASE("trap: a slow body falls asleep in flight, unless its field wakes sleepers") {
  const bool wakes = GENERATE(false, true);
  BulletHost host;
  const btRigidBody& body = host.addBall();
  host.fields.fields().add(uniformGravityField({0.125, 0, 0}), Units::Force,
                           {.wakesSleepingBodies = wakes});
  host.step(8);
  CHECK(bulletVelocity(body) == Vec3{0.25, 0, 0});
  host.step(16);
  CHECK(body.isActive() == wakes);
  CHECK(bulletVelocity(body) == Vec3{wakes ? 0.75 : 0.0, 0, 0});
}

TEST_CASE("trap: the tick callbacks share one user pointer, and all three stay the host's") {
  BulletHost host;
  btRigidBody& body = host.addBall();
  body.setUserPointer(&host);
  body.setUserIndex(7);
  struct Game {
    BulletFields* fields = nullptr;
    std::string calls;
  } game;
  const auto before = [](btDynamicsWorld* world, btScalar timeStep) {
    Game& own = *static_cast<Game*>(world->getWorldUserInfo());
    if (own.fields != nullptr) own.fields->apply(timeStep);
    own.calls += '(';
  };
  const auto after = [](btDynamicsWorld* world, btScalar) {
    static_cast<Game*>(world->getWorldUserInfo())->calls += ')';
  };
  host.world.setInternalTickCallback(before, nullptr, true);
  host.world.setInternalTickCallback(after, &game, false);  // This pointer now serves both.
  {
    BulletFields fields(host.world);
    game.fields = &fields;
    fields.addGravityField(sidewaysGravity(2));
    host.step(2);
    game.fields = nullptr;
  }
  host.step(1);
  CHECK(game.calls == "()()()");
  CHECK(bulletVelocity(body) == Vec3{1, 0, 0});
  CHECK(body.getUserPointer() == &host);
  CHECK(body.getUserIndex() == 7);
}

TEST_CASE("trap: an action comes a substep late") {
  struct Push final : btActionInterface {
    void updateAction(btCollisionWorld* /*world*/, btScalar timeStep) override {
      body->applyCentralImpulse({timeStep, 0, 0});
    }
    void debugDraw(btIDebugDraw* /*drawer*/) override {}
    btRigidBody* body = nullptr;
  } push;
  BulletHost late;
  push.body = &late.addBall();
  late.world.addAction(&push);
  late.step();
  CHECK(bulletPosition(*push.body).x == 0.375);

  BulletHost host;
  const btRigidBody& body = host.addBall();
  host.fields.fields().add(uniformGravityField({1, 0, 0}), Units::Force);
  host.step();
  CHECK(bulletPosition(body).x == 0.625);
}

TEST_CASE("trap: motion states are interpolated, so fields read the centre of mass") {
  btDefaultMotionState drawn(btTransform::getIdentity(),
                             btTransform(btQuaternion::getIdentity(), {0, 3, 0}));
  BulletHost host;
  btRigidBody& body = host.addBall();
  body.setMotionState(&drawn);
  body.setLinearVelocity({4, 0, 0});
  const Vec3 start = bulletPosition(body);
  Vec3 sampled;
  host.fields.fields().add(customField([&](Vec3 position, Vec3, double) {
                             sampled = position;
                             return Vec3{};
                           }),
                           Units::Force);
  host.world.stepSimulation(0.375, 4, 0.25);
  CHECK(detail::fromBullet(drawn.m_graphicsWorldTrans.getOrigin()) == Vec3{0.5, 0, 0});
  host.world.stepSimulation(0.125, 4, 0.25);
  CHECK(sampled == start + Vec3{1, 0, 0});
}

// The package's test sees that a host or a Bullet of the other precision is refused.
TEST_CASE("trap: the linked Bullet must have the precision of its headers") {
  BulletHost host({0, -0.1, 0});
  const btRigidBody& body = host.addBall({}, 3);
  CHECK(body.getInvMass() == btScalar{1} / 3);
  CHECK(body.getGravity().y() == detail::toBullet(-0.1));
#if !defined(BT_USE_DOUBLE_PRECISION)
  CHECK(refusal(makeBulletSolver, ErrorCode::InvalidState) == Containing{"double precision"});
#endif
}
