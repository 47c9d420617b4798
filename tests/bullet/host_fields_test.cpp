#include <random>
#include <set>

#include "tests/bullet/host_support.h"
#include "tests/support/allocations.h"

using namespace fieldstep;
using namespace fieldstep::test;

TEST_CASE("a Bullet host's body reaches its terminal speed under drag of any stiffness") {
  const double rate = GENERATE(10.0, 100.0, 1e4, 1e8);
  BulletHost host({0, -10, 0});
  host.fields.fields().add(dragField(1), Units::Force);
  btRigidBody& body = host.addBall({}, 1 / rate);
  body.setActivationState(DISABLE_DEACTIVATION);
  host.runFor(2);
  CHECK(std::abs(body.getLinearVelocity().y() + 10 / rate) < 1e-4 / rate + byPrecision(0, 1e-7));
}

TEST_CASE("a Bullet host's body keeps its swing on a spring of any stiffness") {
  const double pace = GENERATE(5.0, 500.0);
  BulletHost host;
  host.fields.fields().add(springField({}, pace * pace), Units::Force);
  const btRigidBody& body = host.addBall({1, 0, 0});
  host.runFor(10);
  const double amplitude =
      std::hypot(body.getCenterOfMassPosition().x(), body.getLinearVelocity().x() / pace);
  CHECK(std::abs(amplitude - 1) < 0.15);
}

TEST_CASE("a Bullet host's bodies take a stiff formula, and each its own thermal noise") {
  BulletHost host;
  host.fields.fields().add(
      formulaField(
          {.value = {"2 + 0*x", 0, 0}, .actsAs = ActsAs::Wind, .coefficient = 1e5, .kt = 0.3}),
      Units::Force);
  std::vector<const btRigidBody*> bodies(1500);
  for (std::size_t i = 0; i < bodies.size(); ++i)
    bodies[i] = &host.addBall({0, 0, 10.0 * static_cast<double>(i)});
  host.runFor(1);
  std::set<double> speeds;
  double drift = 0;
  double squares = 0;
  for (const btRigidBody* body : bodies) {
    const btVector3 velocity = body->getLinearVelocity();
    speeds.insert(velocity.y());
    drift += velocity.x() / 1500;
    squares += velocity.y() * velocity.y() / 1500;
  }
  CHECK(speeds.size() == bodies.size());
  CHECK(std::abs(drift - 2) < 0.05);
  CHECK(std::abs(squares - 0.3) < 0.04);
}

TEST_CASE("a Bullet host's bodies move as a World's do") {
  std::mt19937_64 random(GENERATE(1, 2, 3));
  std::uniform_real_distribution<double> number(-1, 1);
  const auto vector = [&] { return Vec3{number(random), number(random), number(random)}; };
  World world({.dt = 1.0 / 16, .substeps = 4, .gravity = vector() * 10});
  world.fields().add(dragField(0.2), Units::Acceleration);
  world.fields().add(vortexField({}, vector(), 6), Units::Force, {.groups = 1});
  world.fields().add(turbulenceField({1, 0.1, 8, vector()}), Units::Force, {.startTime = 0.1});
  for (int zone = 0; zone < 10; ++zone) {
    world.addGravityField({.range = 6, .priority = zone % 2 * 1.0, .position = vector() * 10});
  }
  world.addGravityField({.range = 9, .combine = GravityCombine::Add, .groups = 2});

  BulletHost host(world.settings().gravity, world);
  host.fields.setBodyGroups([](const btRigidBody& body) { return body.getUserIndex(); });
  std::vector<std::pair<BodyHandle, const btRigidBody*>> twins;
  for (std::uint32_t i = 0; i < 300; ++i) {
    const BodyDef def{vector() * 12, vector() * 8, 2 + number(random), 0, 1, i % 4};
    btRigidBody& body = host.makeBall(def.position, def.mass);
    body.setLinearVelocity(detail::toBullet(def.velocity));
    body.setUserIndex(static_cast<int>(def.groups));
    host.world.addRigidBody(&body, 1, 0);
    twins.emplace_back(world.addBody(def), &body);
  }
  world.advance(16);
  host.runFor(1);
  double worst = 0;
  for (const auto& [own, body] : twins)
    worst = std::max(worst, length(world.position(own) - bulletPosition(*body)));
  CHECK(worst < byPrecision(1e-11, 1e-4));
  CHECK(host.fields.time() == world.time());
}

TEST_CASE("a Bullet host's awake dynamic bodies are one batch, whoever comes and goes") {
  BulletHost host;
  std::vector<std::size_t> batches;
  const auto sampleAll = [&](const double*, const double*, std::size_t count, double, double* out) {
    batches.push_back(count);
    for (std::size_t row = 0; row < count; ++row) out[3 * row] += 4;
  };
  const auto sample = [](Vec3, Vec3, double) { return Vec3{4, 0, 0}; };
  host.fields.fields().add(customField(sample, {.sampleAll = sampleAll}), Units::Force);
  host.step(1);

  btRigidBody& leaver = host.addBall();
  const btRigidBody& stayer = host.addBall({0, 5, 0}, 2);
  btRigidBody& newcomer = host.makeBall({0, 10, 0});
  host.addBall({0, 15, 0}, 0);
  host.addSleeper({0, 20, 0});
  host.addBall({0, 25, 0}).setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
  host.addBall({0, 30, 0}).forceActivationState(DISABLE_SIMULATION);
  host.afterFields = [&](int tick) {
    if (tick == 1) host.world.addRigidBody(&newcomer);
    if (tick == 2) host.world.removeRigidBody(&leaver);
  };
  host.step();
  CHECK(batches == std::vector<std::size_t>{2, 3, 2, 2});
  CHECK(bulletVelocity(leaver).x == 2);
  CHECK(bulletVelocity(stayer).x == 2);
  CHECK(bulletVelocity(newcomer).x == 3);
}

TEST_CASE("fields heed a Bullet body's factors, and custom ones turn it") {
  BulletHost host({0, -10, 0});
  btRigidBody& body = host.addBall({}, 10);  // Its inertia is 1 kg m^2.
  body.setLinearFactor({0.5, 0.5, 0});
  body.setAngularFactor({0, 1, 0});
  const auto torque = [](Vec3, Vec3, Vec3 spin, double) { return Vec3{1, 2 - spin.y, 1}; };
  const auto force = [](Vec3, Vec3, double) { return Vec3{0, 4, 4}; };
  host.fields.fields().add(customField(force, {.sampleTorque = torque}), Units::Acceleration);
  host.fields.addGravityField(sidewaysGravity(2));
  host.step(2);
  CHECK(length(bulletVelocity(body) - Vec3{0.5, 1, 0}) < byPrecision(1e-14, 1e-6));
  CHECK(length(detail::fromBullet(body.getAngularVelocity()) - Vec3{0, 0.875, 0}) <
        byPrecision(1e-7, 1e-6));
}

TEST_CASE("an explosion wakes the Bullet bodies that it reaches, when it goes off") {
  BulletHost host;
  const btRigidBody& reached = host.addSleeper({2, 0, 0});
  const btRigidBody& beyond = host.addSleeper({9, 0, 0});
  btRigidBody& exempt = host.addSleeper({0, 2, 0});
  host.fields.setBodyGroups([&](const btRigidBody& body) { return &body == &exempt ? 0 : 1; });
  host.fields.fields().add(
      explosionField({.strength = 16, .radius = 4, .time = 1.5, .duration = 0.25}), Units::Force);
  host.step();
  CHECK(!reached.isActive());
  host.step();
  CHECK(bulletVelocity(reached) == Vec3{2, 0, 0});
  CHECK(!beyond.isActive());
  CHECK(!exempt.isActive());
}

TEST_CASE("a field that throws leaves Bullet's step whole") {
  const bool inTorque = GENERATE(false, true);
  const Warnings warnings;
  BulletHost host({0, -10, 0});
  const btRigidBody& first = host.addBall();
  const btRigidBody& last = host.addBall({0, 0, 5});
  const auto fail = [](bool armed, Vec3 position, double time) {
    if (armed && position.z == 5 && (time == 0.25 || time == 0.5))
      throw std::runtime_error("at " + std::to_string(time));
    return Vec3{};
  };
  host.fields.fields().add(uniformGravityField({0, 4, 0}), Units::Force);
  host.fields.fields().add(
      customField(
          [&](Vec3 p, Vec3, double t) { return fail(!inTorque, p, t); },
          {.sampleTorque = [&](Vec3 p, Vec3, Vec3, double t) { return fail(inTorque, p, t); }}),
      Units::Force);
  host.fields.addGravityField(sidewaysGravity(1));

  CHECK_THROWS_WITH(host.step(), "at 0.250000");
  CHECK(host.fields.time() == 1);
  CHECK(bulletVelocity(first) == Vec3{1, 2, 0});
  CHECK(bulletVelocity(last) == Vec3{1, 2, 0});
  REQUIRE(warnings.messages.size() == 1);
  CHECK(warnings.messages[0] == Containing{"at 0.25"});
  host.step();
  CHECK(bulletVelocity(last) == Vec3{2, 6, 0});
}

TEST_CASE("BulletFields refuses what would spoil it or the host") {
  const Warnings warnings;
  BulletHost host;
  const btRigidBody& sound = host.addBall();
  const btRigidBody& other = host.addBall({0, 0, 5});
  const auto addField = [&](auto sample) {
    host.fields.fields().add(customField(sample), Units::Force);
  };
  SECTION("an impulse that is not finite") {
    const double bad = GENERATE(as<double>(), kNan, byPrecision(kInf, 1e40));
    addField([=](Vec3 p, Vec3, double) { return Vec3{p.z == 5 ? bad : 1, 0, 0}; });
    CHECK(refusal([&] { host.step(); }, ErrorCode::NonFiniteState) == Containing{"object 1 "});
    CHECK(bulletVelocity(sound) == Vec3{1, 0, 0});
    CHECK(bulletVelocity(other) == Vec3{});
  }
  SECTION("a bad time step") {
    host.fields.apply(GENERATE(0.0, -1.0, kNan, kInf));
    CHECK(refusal([&] { host.fields.rethrowFailure(); }) == Containing{"timeStep"});
    CHECK(host.fields.time() == 0);
  }
  SECTION("a change from inside a field") {
    const int change = GENERATE(0, 1, 2);
    addField([&](Vec3, Vec3, double) {
      if (change == 0) host.fields.addGravityField({});
      if (change == 1) host.fields.fields().add(dragField(1), Units::Force);
      if (change == 2) host.fields.apply(1);
      return Vec3{};
    });
    refusal([&] { host.step(); }, ErrorCode::InvalidState);
    CHECK(host.fields.time() == 1);
    CHECK(host.fields.fields().size() == 1);
    CHECK(host.fields.gravityFields().empty());
  }
  SECTION("a foreign owner") {
    BulletHost elsewhere;
    for (const btRigidBody* owner : {&host.makeBall({}), &elsewhere.addBall()}) {
      CHECK(refusal([&] { host.fields.addGravityField(*owner, {}); }) ==
            Containing{"owner is not in this Bullet world"});
    }
    CHECK(refusal([&] { host.fields.addGravityField({.owner = {0, 1}}); }) == Containing{"owner"});
    CHECK(refusal([&] { host.fields.addGravityField(sound, {.range = -1}); }) ==
          Containing{"range"});
    host.step();
    CHECK(host.fields.gravityFields().empty());
  }
}

TEST_CASE("a warm substep of a Bullet host allocates nothing") {
  BulletHost host({0, -10, 0});
  btRigidBody& planet = host.addBall({0, 0, -20});
  const btRigidBody* last = nullptr;
  for (int i = 0; i < 300; ++i) last = &host.addBall({2.0 * i, 0, 0});
  const auto still = [](auto...) { return Vec3{}; };
  host.fields.setBodyGroups([](const btRigidBody&) { return 1; });
  host.fields.fields().add(customField(still, {.sampleTorque = still}), Units::Force);
  host.fields.fields().add(dragField(0.1), Units::Force, {.wakesSleepingBodies = true});
  host.fields.addGravityField(planet, {});
  const GravityHandle moved = host.fields.addGravityField({.combine = GravityCombine::Add});
  host.step();

  const std::size_t before = allocationCount();
  last->setActivationState(ISLAND_SLEEPING);
  host.fields.setGravityFieldPose(moved, {{1, 2, 3}});
  host.step();
  host.step();
  const std::size_t after = allocationCount();
  CHECK(after == before);
  CHECK(last->isActive());
}
