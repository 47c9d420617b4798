#include "tests/soft/measures.h"

namespace fieldstep::test {
namespace {

constexpr MassProperties kRoundMass{2, {}, diagonalMatrix(0.5, 0.5, 0.5)};

Vec3 pointOn(const World& world, BodyHandle body, Vec3 local) {
  const Pose pose = world.pose(body);
  return pose.position + rotate(pose.rotation, local);
}

}  // namespace

TEST_CASE("a pin moves at its velocity, whatever pulls on it, until it is released") {
  World world(awake(8));
  world.fields().add(windField({0, 0, 5}, 1), Units::Force);
  const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{4, 0.25}), {.linearDamping = 1});
  const BodyHandle end = world.particles(rope)[0];
  CHECK_FALSE(world.isHeld(end));
  world.pin(end, {0, 0.01, 0}, {2, 0, 0});
  CHECK(world.isHeld(end));
  world.applyForce(end, {0, 100, 0});
  world.step();
  CHECK(world.position(end) == near({2 * kDt, 0.01, 0}, 1e-12));
  world.applyImpulse(end, {0, 100, 0});
  world.advance(59);
  CHECK(world.position(end) == near({2, 0.01, 0}, 1e-12));
  CHECK(world.velocity(end) == near({2, 0, 0}, 1e-9));
  CHECK(worstStrain(world, rope) < 0.01);

  world.release(end);
  CHECK_FALSE(world.isHeld(end));
  CHECK(world.body(end).mass == 1);
  world.advance(60);
  CHECK(world.position(end).y < -1);
}

TEST_CASE("a pin that is set anew before each step follows that path") {
  World world(awake(8));
  const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{4, 0.25}));
  const BodyHandle end = world.particles(rope)[0];
  for (int step = 1; step <= 60; ++step) {
    const Vec3 point{0, 1 - std::cos(step * kDt), std::sin(step * kDt)};
    world.pin(end, point);
    world.step();
    REQUIRE(world.position(end) == near(point, 1e-12));
  }
  CHECK(worstStrain(world, rope) < 0.01);
}

TEST_CASE("a rope on a pin swings with the period of a pendulum") {
  World world(awake(32));
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{2, 1}), {.pose = {{}, rotationAboutZ(0.05 - std::acos(0))}});
  pinInPlace(world, rope, {0});
  for (int round = 0; round < 8; ++round) {
    world.advance(20);
    CHECK(pointsOf(world, rope)[1].x ==
          near(0.05 * std::cos(std::sqrt(kGravity) * world.time()), 5e-4));
  }
}

TEST_CASE("an attached particle stays at its point of a static or kinematic body") {
  const BodyType type =
      GENERATE(BodyType::Static, BodyType::KinematicVelocity, BodyType::KinematicPosition);
  CAPTURE(type);
  World world(awake(8));
  const BodyHandle holder = world.addRigidBody(
      {.type = type, .pose = {{-1, 0, 0}}, .massProperties = {.centerOfMass = {0, 0.5, 0}}});
  const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{4, 0.25}));
  const BodyHandle end = world.particles(rope)[0];
  world.attach(end, holder);
  CHECK(world.isHeld(end));
  if (type == BodyType::KinematicVelocity) {
    world.setVelocity(holder, {0, 0, 1});
    world.setAngularVelocity(holder, {0, 1, 0});
  }
  for (int step = 1; step <= 60; ++step) {
    const Pose pose{{-1, 0, step * kDt}, rotationAbout({0, 1, 0}, step * kDt)};
    if (type == BodyType::KinematicPosition) world.setKinematicTarget(holder, pose);
    if (type == BodyType::Static && step > 30) world.setPose(holder, {{-1, 0.01, 0}});
    world.step();
    REQUIRE(world.position(end) == near(pointOn(world, holder, {1, 0, 0}), 1e-6));
  }
  CHECK(worstStrain(world, rope) < 0.01);
}

TEST_CASE("an attached body hangs by the stretch that its weight gives") {
  const bool rigid = GENERATE(false, true);
  const double mass = GENERATE(0.1, 2.0, 20.0);
  CAPTURE(rigid, mass);
  World world(awake(16, {10, 0, 0}));
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{2, 1}, {.compliance = 1e-3}), {.linearDamping = 2});
  const BodyHandle load =
      addBall(world, rigid ? Kind::Sphere : Kind::Particle,
              {.position = {2, 0, 0}, .mass = mass, .linearDamping = 2, .radius = 0.1});
  pinInPlace(world, rope, {0});
  world.attach(world.particles(rope)[1], load);
  world.advance(480);
  const double stretch = 0.01 * (1 + mass);
  CHECK(world.position(load) == near({2 + stretch, 0, 0}, 0.02 * stretch));
}

TEST_CASE("a soft body and the dynamic body that it is attached to share their momentum") {
  World world(awake(32, {}));
  const BodyHandle body = world.addRigidBody({.pose = {{-0.5, 0.2, 0}},
                                              .velocity = {-1, 1, 0},
                                              .angularVelocity = {0, 1, 2},
                                              .massProperties = kRoundMass});
  const SoftBodyHandle cloth =
      world.addSoftBody(SoftShape(Cloth{3, 3, 0.25}, {.compliance = 1e-3}), {.particleMass = 0.25});
  world.attach(world.particles(cloth)[0], body);
  world.attach(world.particles(cloth)[6], body);
  const Vec3 angularMomentum = totalAngularMomentum(world);
  world.advance(60);
  CHECK(totalMomentum(world) == near({-2, 2, 0}, 1e-9));
  CHECK(totalAngularMomentum(world) == near(angularMomentum, 0.02 * length(angularMomentum)));
  CHECK(length(meanVelocityOf(world, cloth)) > 0.2);
  CHECK(pointsOf(world, cloth)[0] == near(pointOn(world, body, {0.5, -0.2, 0}), 1e-3));
}

TEST_CASE("a body that hangs by its side turns until its centre is below the rope") {
  World world(awake(16));
  const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{3, 0.5}), {.linearDamping = 3});
  const BodyHandle body = world.addRigidBody({.pose = {{1, 0, 0.5}},
                                              .massProperties = kRoundMass,
                                              .linearDamping = 3,
                                              .angularDamping = 3});
  pinInPlace(world, rope, {0});
  world.attach(world.particles(rope)[2], body);
  world.advance(480);
  CHECK(world.position(body) == near({0, -1.5, 0}, 0.005));
}

TEST_CASE("removing either side of an attachment frees the other") {
  World world(awake(8));
  const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{3, 0.5}));
  const BodyHandle end = world.particles(rope)[0];
  const BodyHandle hook = world.addRigidBody({.type = BodyType::Static});
  const BodyHandle load = world.addRigidBody({.pose = {{1, 0, 0}}, .massProperties = kRoundMass});
  world.attach(end, hook);
  world.attach(world.particles(rope)[2], load);
  world.advance(20);
  const Vec3 fall{0, -kGravity, 0};

  SECTION("the body") {
    world.removeBody(hook);
    world.addRigidBody({.type = BodyType::Static});  // In the slot that was freed.
    CHECK_FALSE(world.isHeld(end));
    const Vec3 before = totalMomentum(world);
    world.advance(60);
    CHECK(totalMomentum(world) == near(before + fall * 5, 1e-9));
  }
  SECTION("the soft body") {
    world.removeSoftBody(rope);
    CHECK_FALSE(world.hasSoftBody(rope));
    CHECK_FALSE(world.contains(end));
    CHECK(world.bodyCount() == 2);
    const Vec3 before = world.velocity(load);
    world.advance(60);
    CHECK(world.velocity(load) == near(before + fall, 1e-9));
  }
}

TEST_CASE("a pin and an attachment replace each other") {
  World world(awake(4));
  const BodyHandle end = world.particles(world.addSoftBody(SoftShape(Rope{})))[0];
  const BodyHandle lift =
      world.addRigidBody({.type = BodyType::KinematicVelocity, .velocity = {0, 1, 0}});
  world.pin(end, {}, {1, 0, 0});
  world.attach(end, lift);
  world.advance(60);
  CHECK(world.position(end) == near({0, 1, 0}, 1e-9));
  world.pin(end, {0, 1, 0});
  world.advance(30);
  world.removeBody(lift);
  world.advance(30);
  CHECK(world.position(end) == near({0, 1, 0}, 1e-9));
}

TEST_CASE("a ball on a rope comes to rest, whether it is held by its centre or its surface") {
  const double arm = GENERATE(0.0, 0.2);
  const double mass = GENERATE(0.1, 2.0);
  const double particleMass = GENERATE(0.05, 1.0);
  CAPTURE(arm, mass, particleMass);
  World world(awake(16, {10, 0, 0}));
  const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{11, 0.1}),
                                                {.particleMass = particleMass, .linearDamping = 2});
  const BodyHandle ball =
      addBall(world, Kind::Sphere,
              {.position = {1 + arm, 0, 0}, .mass = mass, .linearDamping = 2, .radius = 0.2});
  pinInPlace(world, rope, {0});
  world.attach(world.particles(rope)[10], ball);
  world.advance(300);
  CHECK(world.position(ball) == near({1 + arm, 0, 0}, 0.01));
  CHECK(topSpeed(world, world.bodies()) < 0.01);
}

TEST_CASE("a body that its rope wakes takes the fields' torque in that step") {
  World world(WorldSettings{.gravity = {}});
  const auto twist = [](Vec3, Vec3, Vec3, double) { return Vec3{3, 0, 0}; };
  world.fields().add(
      customField([](Vec3, Vec3, double) { return Vec3{}; }, {.sampleTorque = twist}),
      Units::Force);
  const BodyHandle load = world.addRigidBody({.massProperties = kRoundMass});
  const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{3}));
  world.attach(world.particles(rope)[0], load);
  world.sleep(load);
  world.step();
  CHECK(world.angularVelocity(load) == near({3 / 0.5 * world.settings().dt, 0, 0}, 1e-12));
}

TEST_CASE("a pole with a whole edge of cloth attached to it gains no speed") {
  const double mass = GENERATE(0.02, 0.5, 10.0);
  const double particleMass = GENERATE(0.01, 1.0);
  CAPTURE(mass, particleMass);
  World world(awake(8, {}));
  const BodyHandle pole = world.addRigidBody(
      {.pose = {{1, 0, -0.3}},
       .angularVelocity = {1, 3, 2},
       .massProperties = {mass, {}, diagonalMatrix(0.01 * mass, 0.02 * mass, 0.025 * mass)}});
  const SoftBodyHandle flag =
      world.addSoftBody(SoftShape(Cloth{5, 20}), {.particleMass = particleMass});
  for (const BodyHandle particle : world.particles(flag).first(20)) world.attach(particle, pole);
  world.advance(300);
  CHECK(topSpeed(world, world.bodies()) < 4);
}

}  // namespace fieldstep::test
