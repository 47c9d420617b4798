#include <algorithm>

#include "tests/contacts/support.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

/// Two towers of three balls, each on a box of its own, and all asleep.
struct Towers {
  explicit Towers(Kind kind) {
    support = addStatic(world, Box{{2, 0.5, 2}}, {{0, -0.5, 0}});
    addStatic(world, Box{{2, 0.5, 2}}, {{20, -0.5, 0}});
    for (const double y : {0.5, 1.5, 2.5}) {
      tower.push_back(addBall(world, kind, {.position = {0, y, 0}, .groups = 1, .radius = 0.5}));
      addBall(world, kind, {.position = {20, y, 0}, .groups = 2, .radius = 0.5});
    }
    world.advance(90);
    REQUIRE(sleeperCount(world) == 6);
  }

  double topHeight() const { return world.position(tower.back()).y; }

  /// The first tower woke as one, and the second did not.
  void checkOnlyOneWoke() const {
    for (const BodyHandle ball : tower)
      CHECK_FALSE((world.contains(ball) && world.isSleeping(ball)));
    CHECK(sleeperCount(world) == 3);
  }

  World world;
  BodyHandle support;
  std::vector<BodyHandle> tower;
};

}  // namespace

TEST_CASE("a pile 20 deep comes to rest, with no overlap above 5% of a diameter") {
  const Kind kind = GENERATE(Kind::Particle, Kind::Sphere);
  CAPTURE(kind);
  World world;
  addBin(world, 2.75);
  Random random(1);
  std::vector<BodyHandle> balls;
  for (int i = 0; i < 5 * 5 * 23; ++i) {
    const int layer = i / 25;
    const int row = i / 5 % 5;
    const Vec3 place = Vec3{i % 5 - 2.0, layer + 0.5, row - 2.0} * 1.05 + random.vector(0x1p-6);
    balls.push_back(addBall(world, kind, {.position = place, .radius = 0.5}));
  }
  world.advance(900);

  double top = 0;
  double intoBin = 0;
  for (const BodyHandle ball : balls) {
    const Vec3 p = world.position(ball);
    top = std::max(top, p.y + 0.5);
    intoBin = std::max({intoBin, 0.5 - p.y, std::abs(p.x) - 2.25, std::abs(p.z) - 2.25});
  }
  CHECK(top > 19);
  CHECK(worstOverlap(world, balls) < 0.05);
  CHECK(intoBin < 0.05);
  CHECK(topSpeed(world, balls) < 0.01);
  CHECK(sleeperCount(world) == balls.size());
}

TEST_CASE("a column of 20 stands still, and each contact bears the weight above it") {
  World world(kRestless);
  addStatic(world, Plane{});
  std::vector<BodyHandle> balls;
  balls.reserve(20);
  for (int i = 0; i < 20; ++i)
    balls.push_back(world.addBody({.position = {0, i + 0.5, 0}, .radius = 0.5}));
  world.advance(300);
  CHECK(worstOverlap(world, balls) < 0.05);
  CHECK(topSpeed(world, balls) < 0.01);
  const std::vector<ContactEvent> events = eventsOf(world);
  REQUIRE(events.size() == 20);
  for (int i = 0; i < 20; ++i) CHECK(events[i].impulse == near((20 - i) * kGravity * kDt, 0.01));
}

TEST_CASE("a sleeping island stays just where it is, until something disturbs it") {
  const Kind kind = GENERATE(Kind::Particle, Kind::Sphere);
  CAPTURE(kind);
  Towers scene(kind);
  World& world = scene.world;
  const double height = scene.topHeight();
  CHECK(height == near(2.5, 0.02));

  SECTION("a load of zero, a very faint field and a passing ball do not") {
    world.fields().add(uniformGravityField({1e-3, 0, 0}), Units::Acceleration, {.groups = 1});
    world.applyForce(scene.tower[2], {});
    world.addBody({.position = {-2, 2, 1.1},
                   .velocity = {4, 0, 0},
                   .gravityScale = 0,
                   .groups = 4,
                   .radius = 0.25});
    world.advance(60);
    CHECK(sleeperCount(world) == 6);
    CHECK(scene.topHeight() == height);
    CHECK(topSpeed(world, scene.tower) == 0);
  }
  SECTION("a hit does, and passes on its momentum") {
    const BodyHandle shot = world.addBody({.position = {-1.52, height, 0},
                                           .velocity = {6, 0, 0},
                                           .gravityScale = 0,
                                           .radius = 0.5,
                                           .contact = kElastic});
    world.advance(6);
    scene.checkOnlyOneWoke();
    CHECK(world.velocity(shot).x == near(0, 0.05));
    CHECK(world.velocity(scene.tower[2]).x == near(6, 0.2));
  }
  SECTION("waking one ball does") {
    world.wake(scene.tower[0]);
    world.step();
    scene.checkOnlyOneWoke();
    CHECK(topSpeed(world, scene.tower) < 0.01);
    world.advance(60);
    CHECK(sleeperCount(world) == 6);
  }
  SECTION("losing its support does") {
    SECTION("removed") { world.removeBody(scene.support); }
    SECTION("moved") { world.setPose(scene.support, {{0, -50, 0}}); }
    SECTION("masked") {
      world.setColliders(scene.support,
                         {{.shape = Box{{2, 0.5, 2}}, .contact = {.collisionMask = 0}}});
    }
    SECTION("sinking") {
      world.setType(scene.support, BodyType::KinematicVelocity);
      world.setVelocity(scene.support, {0, -20, 0});
    }
    SECTION("the lowest ball removed") { world.removeBody(scene.tower[0]); }
    SECTION("the lowest ball moved") { world.setPosition(scene.tower[0], {0, -50, 0}); }
    world.advance(15);
    scene.checkOnlyOneWoke();
    CHECK(world.velocity(scene.tower[2]).y == near(-kGravity / 4, 0.2));
  }
  SECTION("a collider that comes to it does") {
    SECTION("moving") { addMoving(world, Sphere{0.5}, {{-1.2, 2.5, 0}}, {2, 0, 0}); }
    SECTION("added") { addStatic(world, Sphere{0.5}, {{-0.7, 2.5, 0}}); }
    SECTION("put there") {
      world.setPose(addStatic(world, Sphere{0.5}, {{-9, 0, 0}}), {{-0.7, 2.5, 0}});
    }
    world.advance(15);
    scene.checkOnlyOneWoke();
    CHECK(world.position(scene.tower[2]).x > 0.25);
  }
  SECTION("a new field does") {
    world.fields().add(uniformGravityField({0, 2 * kGravity, 0}), Units::Acceleration,
                       {.groups = 1, .wakesSleepingBodies = GENERATE(false, true)});
    world.advance(15);
    scene.checkOnlyOneWoke();
    CHECK(world.velocity(scene.tower[2]).y == near(kGravity / 4, 0.2));
  }
  SECTION("a change of its gravity does") {
    SECTION("a new field") {
      world.addGravityField(
          {.shape = GravityShape::Direction, .strength = 4, .direction = {0, 1, 0}, .groups = 1});
    }
    SECTION("the world's") { world.setGravity({0, 4, 0}); }
    world.advance(15);
    CHECK(world.velocity(scene.tower[0]).y == near(1, 0.15));
    CHECK(world.velocity(scene.tower[2]).y == near(1, 0.15));
  }
}

TEST_CASE("an island sleeps only when all of it is at rest") {
  World world;
  addStatic(world, Plane{});
  const BodyHandle low = world.addBody({.position = {0, 0.5, 0}, .radius = 0.5});
  const BodyHandle top =
      addBall(world, Kind::Sphere, {.position = {0, 1.5, 0}, .radius = 0.5, .contact = kSlick});
  world.setAngularVelocity(top, {0, 5, 0});
  world.advance(120);
  CHECK_FALSE(world.isSleeping(low));
  world.setAngularVelocity(top, {});
  world.advance(45);
  CHECK(sleeperCount(world) == 2);
}

TEST_CASE("a ball does not sleep in flight, or where sleep is off") {
  World flight({.gravity = {0, -0.005, 0}});
  const BodyHandle ball = flight.addBody({.velocity = {0, 0.02, 0}, .radius = 0.5});
  flight.advance(480);
  CHECK(flight.velocity(ball) == near({0, -0.02, 0}, 1e-9));

  World restless(kRestless);
  addStatic(restless, Plane{});
  restless.addBody({.position = {0, 0.5, 0}, .radius = 0.5});
  restless.advance(120);
  CHECK(sleeperCount(restless) == 0);
}

}  // namespace fieldstep::test
