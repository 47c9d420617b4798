#include <optional>

#include "tests/bullet/host_support.h"

using namespace fieldstep;
using namespace fieldstep::test;

TEST_CASE("a moon keeps its orbit in a Bullet host") {
  BulletHost host({0, -10, 0});
  host.fields.addGravityField(
      host.addBall({}, 0), {.falloff = GravityFalloff::InverseSquare, .radius = 10, .range = 80});
  btRigidBody& moon = host.addBall({30, 0, 0}, 7);
  const double speed = std::sqrt(9.81 * 100 / 30);
  moon.setLinearVelocity(detail::toBullet(Vec3{0, 0, -speed}));
  double worst = 0;
  for (int second = 0; second < 330; ++second) {  // Ten orbits.
    host.runFor(1);
    worst = std::max(worst, std::abs(length(bulletPosition(moon)) - 30));
  }
  CHECK(worst < 0.05);
  CHECK(bulletPosition(moon).y == 0);
  const double angle = speed / 30 * host.fields.time();
  CHECK(length(bulletPosition(moon) - Vec3{std::cos(angle), 0, -std::sin(angle)} * 30) < 0.1);
}

TEST_CASE("a priority field replaces Bullet's gravity just while it reaches a body") {
  BulletHost host({0, -8, 0});
  btRigidBody& body = host.addBall({}, 2);
  body.setLinearVelocity({0, 0, 4});
  GravityField zone = sidewaysGravity(4);
  zone.position = {0, 0, 1.5};
  zone.halfExtents = {0, 0, 1};  // The second and third substeps start inside.
  const bool adds = GENERATE(false, true);
  zone.combine = adds ? GravityCombine::Add : GravityCombine::Priority;
  host.fields.addGravityField(zone);
  body.applyCentralForce({0, 16, 0});  // It hovers, so its total force is zero.
  host.step();
  CHECK(bulletVelocity(body) == Vec3{2, adds ? 0.0 : 4.0, 4});
}

TEST_CASE("a gravity field may come and go in the middle of Bullet's step") {
  BulletHost host({0, -8, 0});
  const btRigidBody& body = host.addBall();
  btRigidBody& woken = host.addSleeper({0, 0, 5});
  GravityHandle field;
  host.afterFields = [&](int tick) {
    if (tick == 0) woken.activate();
    if (tick == 0) field = host.fields.addGravityField(sidewaysGravity(4));
    if (tick == 1) host.fields.removeGravityField(field);
  };
  host.step();
  CHECK(bulletVelocity(body) == Vec3{1, -6, 0});
  CHECK(bulletVelocity(woken) == Vec3{1, 0, 0});
  host.step();
  CHECK(bulletVelocity(body) == Vec3{1, -14, 0});
}

TEST_CASE("a body that joins Bullet's step late has no weight to take off") {
  BulletHost host({0, -10, 0});
  host.fields.addGravityField(sidewaysGravity(4));
  btRigidBody& cleared = host.addBall({0, 0, 15});
  host.step();
  btRigidBody& woken = host.addSleeper();
  btRigidBody& added = host.makeBall({0, 0, 5});
  host.afterFields = [&](int tick) {
    if (tick != 5) return;
    woken.activate();
    woken.applyCentralForce({0, -10, 0});  // Not to be taken for its weight.
    host.world.addRigidBody(&added);
    added.applyCentralForce({0, 0, 2});
    cleared.clearForces();
  };
  host.step();
  CHECK(bulletVelocity(woken) == Vec3{2, -7.5, 0});
  CHECK(bulletVelocity(added) == Vec3{2, 0, 1.5});
  CHECK(bulletVelocity(cleared) == Vec3{7, 0, 0});  // It lost the one substep.
  host.step();
  CHECK(bulletVelocity(woken) == Vec3{6, -7.5, 0});
  CHECK(bulletVelocity(added) == Vec3{6, 0, 1.5});
}

TEST_CASE("a body that a collision or a field wakes takes none of Bullet's replaced gravity") {
  BulletHost host({0, -10, 0});
  host.fields.addGravityField(sidewaysGravity(0));
  host.step();
  const btRigidBody& struck = host.addSleeper();
  const btRigidBody& blown = host.addSleeper({0, 0, 51});
  host.addBall({-3, 0, 0}).setLinearVelocity({4, 0, 0});
  host.fields.fields().add(
      explosionField({.center = {0, 0, 50}, .strength = 50, .radius = 2, .time = 1}), Units::Force);
  host.step(64, 1.0 / 64);
  CHECK(bulletVelocity(struck).x > 1);
  CHECK(bulletVelocity(blown).z > 1);
  CHECK(std::abs(bulletVelocity(struck).y) < byPrecision(1e-12, 1e-5));
  CHECK(bulletVelocity(blown).y == 0);
}

TEST_CASE("a body that leaves in mid-step and returns does not confuse the others' weights") {
  BulletHost host({0, -10, 0});
  host.fields.addGravityField(sidewaysGravity(1));
  const btRigidBody& body = host.addBall();
  btRigidBody& pooled = host.addBall({0, 0, 5});
  host.afterFields = [&](int tick) {
    if (tick == 3) host.world.removeRigidBody(&pooled);
  };
  host.step();
  host.world.addRigidBody(&pooled);
  const bool cleared = GENERATE(false, true);
  if (cleared) pooled.clearForces();
  host.step();
  CHECK(bulletVelocity(body) == Vec3{2, 0, 0});
  // Having missed the clearing, it gets a second weight, as it would without fields.
  CHECK(bulletVelocity(pooled) == Vec3{1.75, cleared ? 0.0 : -10.0, 0});
}

TEST_CASE("a body bounces, is damped and rests under a field as under Bullet's own gravity") {
  const auto heights = [](bool byField) {
    BulletHost host({0, byField ? 7.0 : -20.0, 0});
    if (byField) host.fields.addGravityField({.shape = GravityShape::Direction, .strength = 20});
    host.addSlab(-1);
    host.world.getCollisionObjectArray()[0]->setRestitution(1);
    btRigidBody& ball = host.addBall({0, 3, 0}, 2);
    ball.setRestitution(0.625);
    ball.setDamping(0.25, 0);
    std::vector<double> all(100);
    for (double& height : all) {
      host.step(4, 1.0 / 64);
      height = bulletPosition(ball).y;
    }
    CHECK(!ball.isActive());
    return all;
  };
  CHECK(heights(true) == heights(false));
}

TEST_CASE("Bullet's damping acts on the force fields' impulses") {
  BulletHost host;
  btRigidBody& body = host.addBall();
  body.setDamping(1 - 1.0 / 16, 0);  // Halves the velocity in each tick.
  host.fields.fields().add(uniformGravityField({4, 0, 0}), Units::Force);
  host.step();
  CHECK(bulletVelocity(body) == Vec3{0.9375, 0, 0});
}

TEST_CASE("fields that reach nothing change no bit of a Bullet host") {
  const auto run = [](bool withFields) {
    BulletHost host({0, -10, 0});
    host.addSlab(-1);
    std::vector<btRigidBody*> balls(6);
    for (int i = 0; i < 6; ++i) balls[i] = &host.addBall({0.1 * i, 1.5 * i, 0}, 1 + i);
    if (withFields) {
      host.fields.addGravityField({.range = 1, .position = {0, 500, 0}});
      host.fields.fields().add(dragField(1), Units::Force, {.startTime = 100});
    }
    host.runFor(3);
    std::vector<Vec3> positions(balls.size());
    std::transform(balls.begin(), balls.end(), positions.begin(),
                   [](const btRigidBody* ball) { return bulletPosition(*ball); });
    return positions;
  };
  CHECK(run(true) == run(false));
}

TEST_CASE("a Bullet body sleeps on a ceiling, and wakes when its gravity changes") {
  BulletHost host({0, -10, 0});
  host.addSlab(2);
  const btRigidBody& ball = host.addBall();
  btRigidBody& anchor = host.addBall({0, 20, 0}, 0);
  const GravityHandle up = host.fields.addGravityField(anchor, {.range = 30});
  host.fields.fields().add(dragField(0.1), Units::Force);
  host.runFor(4);
  REQUIRE(!ball.isActive());
  CHECK(std::abs(bulletPosition(ball).y - 1) < 0.01);

  host.fields.addGravityField({.range = 1, .position = {9, 0, 0}});
  host.fields.setGravityFieldPose(up, {});
  host.runFor(1);
  REQUIRE(!ball.isActive());

  SECTION("by an edit") { host.fields.setGravityFieldEnabled(up, false); }
  SECTION("as the owner moves") { anchor.translate({0, 100, 0}); }
  SECTION("as the owner leaves") { host.world.removeRigidBody(&anchor); }
  host.runFor(1);
  CHECK(bulletVelocity(ball).y < -8);
}

TEST_CASE("a gravity field follows a Bullet body, which does not feel it") {
  BulletHost host({0, -8, 0});
  btRigidBody& first = host.addBall({0, 0, 100});
  btRigidBody& owner = host.addBall();
  const btRigidBody& probe = host.addBall({0, 0, 5});
  GravityField beam = sidewaysGravity(4);
  beam.halfExtents = {0, 0, 10};
  const GravityHandle field = host.fields.addGravityField(owner, beam);
  host.step();
  CHECK(bulletVelocity(owner) == Vec3{0, -8, 0});
  CHECK(bulletVelocity(probe) == Vec3{4, 0, 0});

  SECTION("as it turns, through an edit, and when Bullet's arrays shift") {
    host.world.removeRigidBody(&first);
    owner.setCenterOfMassTransform(btTransform(btQuaternion({0, 0, 1}, SIMD_HALF_PI)));
    beam = host.fields.gravityField(field);
    beam.strength = 2;
    host.fields.setGravityField(field, beam);
    host.step();
    CHECK(length(bulletVelocity(probe) - Vec3{4, 2, 0}) < byPrecision(1e-14, 1e-6));
    CHECK(bulletVelocity(owner) == Vec3{0, -16, 0});
  }
  SECTION("until it is let go") {
    host.fields.setGravityFieldOwner(field, nullptr);
    host.step();
    CHECK(bulletVelocity(owner) == Vec3{4, -8, 0});
  }
  SECTION("and goes with it, even if a new body takes its address") {
    host.world.removeRigidBody(&owner);
    if (GENERATE(false, true)) host.world.addRigidBody(&owner);
    host.step();
    CHECK(!host.fields.hasGravityField(field));
    CHECK(bulletVelocity(probe) == Vec3{4, -8, 0});
  }
}

TEST_CASE("neither threads nor blocks change a bit of a large Bullet host") {
  const auto threads = std::make_shared<PlainThreads>(3);
  const auto run = [](const std::shared_ptr<Executor>& executor, bool inOneBlock) {
    BulletHost host({0, -10, 0});
    host.fields.setExecutor(executor);
    if (inOneBlock) host.fields.setBodyGroups([](const btRigidBody&) { return 1; });
    host.fields.fields().add(vortexField({}, {0, 1, 0}, 6), Units::Force);
    for (int i = 0; i < 9000; ++i) {
      const btRigidBody& body = host.addBall({2.0 * (i * 37 % 101), 2.0 * (i * 13 % 97), 0});
      if (i % 200 == 0) host.fields.addGravityField(body, {.position = {0, 0, 1}});
    }
    host.step(2, 1.0 / 64);
    const btAlignedObjectArray<btRigidBody*>& bodies = host.world.getNonStaticRigidBodies();
    std::vector<Vec3> velocities(bodies.size());
    for (int i = 0; i < bodies.size(); ++i) velocities[i] = bulletVelocity(*bodies[i]);
    return velocities;
  };
  CHECK(run(threads, false) == run(makeExecutor(1), true));
  CHECK(threads->tasksRun > 1);
}

TEST_CASE("a new object does not inherit the field of one that had its address and its id") {
  BulletHost host;
  btAxisSweep3 reusesIds({-100, -100, -100}, {100, 100, 100});
  btBroadphaseInterface* const own = host.world.getBroadphase();
  host.world.setBroadphase(&reusesIds);
  btRigidBody& probe = host.addBall({0, 20, 0});
  btSphereShape shape(1);
  std::optional<btRigidBody> place;
  host.world.addRigidBody(&place.emplace(0, nullptr, &shape));
  const int id = place->getBroadphaseHandle()->getUid();
  const GravityHandle planets = host.fields.addGravityField(*place, sidewaysGravity(4));
  host.step();

  host.world.removeRigidBody(&*place);
  host.world.addRigidBody(&place.emplace(0, nullptr, &shape));
  CHECK(place->getBroadphaseHandle()->getUid() == id);
  const double strength = GENERATE(0, 1);
  if (strength != 0) host.fields.addGravityField(*place, sidewaysGravity(strength));
  host.step();
  CHECK_FALSE(host.fields.hasGravityField(planets));
  CHECK(bulletVelocity(probe) == Vec3{4 + strength, 0, 0});

  host.world.removeRigidBody(&*place);
  host.world.removeRigidBody(&probe);
  host.world.setBroadphase(own);
}
