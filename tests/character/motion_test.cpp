// Jumps, gravity that turns, things that move, and speed.

#include "tests/character/walker.h"

namespace fieldstep::test {
namespace {

/// Walks about Z until it is back at the top. Returns the steps taken.
int circle(Walker& walker, const Collider& planet, double speed) {
  walker.walk({}, 10);
  double turned = 0;
  int steps = 0;
  for (; turned < degrees(360) && steps < 2000; ++steps) {
    const Vec3 before = walker.center();
    REQUIRE(walker.walk(rotate(walker.world.pose(walker.body).rotation, {speed, 0, 0}), 1) == 0);
    const Vec3 after = walker.center();
    turned += std::atan2(-cross(before, after).z, dot(before, after));
    REQUIRE(walker.axis() == Around{walker.world.upAt(after)});
    REQUIRE(std::fabs(nearestPoint({&planet, 1}, walker.sole()).distance) < kClose);
  }
  return steps;
}

BodyHandle addMover(Walker& walker, const Shape& shape, Vec3 position, Vec3 velocity,
                    Vec3 spin = {}) {
  return walker.world.addRigidBody({.type = BodyType::KinematicVelocity,
                                    .pose = {position},
                                    .velocity = velocity,
                                    .angularVelocity = spin},
                                   {{shape}});
}

/// The least gap to the collider, at many points of the core.
double clearanceOf(const Walker& walker, const Collider& collider) {
  double least = kInf;
  for (int i = -8; i <= 8; ++i) {
    const Vec3 point = walker.center() + walker.axis() * (kHalfHeight * i / 8);
    least = std::min(least, nearestPoint({&collider, 1}, point).distance - kRadius);
  }
  return least;
}

}  // namespace

TEST_CASE("a jump follows the parabola, and a ceiling ends its rise") {
  for (const double scale : {1.0, 2.0}) {
    Walker walker;
    walker.add(Plane{});
    walker.world.setGravityScale(walker.body, scale);
    CHECK(!walker.controller.jump(5));
    walker.step();
    const double speed = kGravity * scale / 2;  // For one second in the air.
    CHECK(walker.controller.jump(speed));
    CHECK(walker.walk({2, 0, 0}, 30) == 30);
    CHECK(walker.sole() == Around{{1, speed * speed / (2 * kGravity * scale), 0}});
    CHECK(!walker.controller.jump(speed));
    CHECK(walker.walk({2, 0, 0}, 29) == 29);
    walker.walk({2, 0, 0}, 2);
    CHECK(walker.controller.isGrounded());

    walker.addBlock({-9, 2, -9}, {9, 3, 9});
    walker.controller.launch({0, 30, 0});
    walker.step();
    CHECK(std::fabs(walker.sole().y - 0.2) < kClose);
    walker.walk({}, 6);
    CHECK(std::fabs(walker.sole().y - (0.2 - kGravity * scale * 0.005)) < kClose);
  }
}

TEST_CASE("a character walks all the way round a small planet") {
  Walker walker({0, 3, 0});
  walker.add(Sphere{3});
  walker.world.addGravityField({.falloff = GravityFalloff::InverseSquare, .radius = 3});
  const double lap = degrees(360) * (3 + kRadius + kHalfHeight);
  CHECK(std::fabs(circle(walker, {Sphere{3}}, 4) - lap / 4 / kDt) < 2);
}

TEST_CASE("a character walks all the way round a cube with a surface field") {
  for (const Shape& cube : {Shape{Box{{2, 2, 2}}}, {boxHull({2, 2, 2})}, {Rectangle{2, 2}}}) {
    Walker walker({0, 2, 0});
    walker.add(cube);
    walker.world.addGravityField({.shape = GravityShape::Surface, .colliders = {{cube}}});
    const double lap = 16 + degrees(360) * (kRadius + kHalfHeight);
    CHECK(std::fabs(circle(walker, {cube}, 4) - lap / 4 / kDt) < 2);
    CHECK(walker.sole().z == 0);
  }
}

TEST_CASE("it turns over and falls to the ceiling when gravity does") {
  Walker walker;
  walker.add(Plane{});
  walker.add(Plane{{0, -1, 0}}, {{0, 4, 0}});
  walker.step();
  walker.world.setGravity({0, kGravity, 0});
  CHECK(walker.walk({}, 60) > 30);
  CHECK(walker.sole() == Around{{0, 4, 0}});
  CHECK(walker.world.pose(walker.body).rotation == Quat{0, 0, 1, 0});
  CHECK(walker.controller.isGrounded());
}

TEST_CASE("it rides a platform without lag, and jumps with its velocity") {
  for (const Vec3 velocity : {Vec3{3, 0, 1}, {0, 80, 0}, {-40, -30, 0}}) {
    CAPTURE(velocity);
    Walker walker;
    const BodyHandle platform = addMover(walker, Box{{2, 0.1, 2}}, {0, -0.1, 0}, {});
    const auto aboard = [&] { return walker.sole() - walker.world.position(platform); };
    walker.step();
    walker.world.setVelocity(platform, velocity);
    CHECK(walker.walk({1, 0, 0}, 60) == 0);
    CHECK(aboard() == Around{{1, 0.1, 0}});

    walker.controller.jump(kGravity / 2);
    walker.walk({}, 30);
    CHECK(aboard() == Around{{1, 0.1 + kGravity / 8, 0}});
    walker.walk({}, 40);
    CHECK(walker.controller.isGrounded());
    CHECK(aboard() == Around{{1, 0.1, 0}});
  }
}

TEST_CASE("it follows a platform's targets, and turns with it") {
  Walker walker({2, 0, 0});
  const BodyHandle table = walker.add(Box{{3, 0.1, 3}}, {{0, -0.1, 0}});
  walker.world.setType(table, BodyType::KinematicPosition);
  walker.step();
  for (int step = 1; step <= 100; ++step) {
    const Pose pose{{std::sin(step * 0.1), step * 0.02 - 0.1, 0},
                    rotationAbout({0, 1, 0}, step * 0.05)};
    walker.world.setKinematicTarget(table, pose);
    REQUIRE(walker.walk({}, 1) == 0);
    REQUIRE(walker.sole() == Around{pose.position + rotate(pose.rotation, {2, 0.1, 0})});
    REQUIRE(rotate(walker.world.pose(walker.body).rotation, {1, 0, 0}) ==
            Around{rotate(pose.rotation, {1, 0, 0})});
  }
}

TEST_CASE("it stands upright on a planet that flies and spins") {
  Walker walker({0, 3, 0});
  const BodyHandle planet = addMover(walker, Sphere{3}, {}, {});
  walker.world.addGravityField({.owner = planet});
  walker.step();
  walker.world.setVelocity(planet, {30, 0, 0});
  walker.world.setAngularVelocity(planet, {0, 0, 1});
  CHECK(walker.walk({}, 120) == 0);
  const Pose pose = walker.world.pose(planet);
  CHECK(walker.sole() == Around{pose.position + rotate(pose.rotation, {0, 3, 0}), 1e-6});
  CHECK(walker.axis() == Around{walker.world.upAt(walker.center())});
}

TEST_CASE("a wall holds it back on a platform, and a moving wall pushes it at any speed") {
  Walker rider;
  addMover(rider, Box{{50, 0.1, 2}}, {0, -0.1, 0}, {2, 0, 0});
  rider.addBlock({1, 0.5, -5}, {2, 3, 5});
  CHECK(rider.walk({}, 90) == 0);
  CHECK(rider.sole() == Around{{1 - kRadius, 0, 0}, kClose});

  const int solids = GENERATE(0, 5);
  for (const double speed : {2.0, 300.0}) {
    Walker walker;
    walker.add(Plane{});
    // With many solids, the wall is found without a tree.
    for (int i = 0; i < solids; ++i)
      walker.world.addRigidBody({.pose = {{3.0 * i, 1, 20}}}, {{Box{{1, 1, 1}}}});
    addMover(walker, Box{{0.01, 3, 3}}, {-1, 0, 0}, {speed, 0, 0});
    CHECK(walker.walk({-1, 0, 0}, 60) == 0);
    CHECK(walker.sole() == Around{{speed - 0.99 + kRadius, 0, 0}, kClose});
  }
}

TEST_CASE("a crusher does not force it through a thin wall") {
  Walker walker;
  walker.add(ribbonOf({{-9, 0}, {1, 0}, {1, 9}}));
  addMover(walker, Box{{0.5, 3, 3}}, {-1, 0, 0}, {1, 0, 0});
  for (int step = 0; step < 200; ++step) {
    walker.step();
    REQUIRE((walker.sole().x < 1 - kRadius + kClose && walker.sole().y > -kClose));
  }
}

TEST_CASE("two characters stop each other") {
  Walker walker;
  walker.add(Plane{});
  const BodyHandle body = walker.world.addRigidBody(
      {.type = BodyType::KinematicPosition, .pose = {{3, 0.9, 0}}}, {{Capsule{0.3, 0.6}}});
  CharacterController other(walker.world, body);
  for (int step = 0; step < 90; ++step) {
    other.move({-2, 0, 0}, kDt);
    walker.step({2, 0, 0});
  }
  CHECK(walker.world.position(body) - walker.center() == Around{{0.7, 0, 0}, kClose});
  CHECK(std::fabs(walker.sole().x - 1.15) < 2 * kDt);
}

TEST_CASE("balls that lie against a wall stop it, and are not crushed") {
  const int count = GENERATE(1, 3);
  Walker walker;
  walker.add(Plane{});
  walker.add(Plane{{-1, 0, 0}}, {{5, 0, 0}});
  for (int i = 0; i < count; ++i)
    walker.world.addBody({.position = {1.5 + 1.1 * i, 0.5, 0}, .radius = 0.5});
  for (int step = 0; step < 180; ++step) {
    walker.step({2, 0, 0});
    REQUIRE(walker.world.worstOverlap() < 0.08);
  }
  CHECK(walker.sole().x < 4.01 - kRadius);
}

TEST_CASE("it goes through no thin floor, wall or bar, however fast") {
  for (const double speed : {100.0, 1e4, 1e7}) {
    CAPTURE(speed);
    Walker walker({0, 20, 0});
    walker.add(ribbonOf({{-9, 0}, {3, 0}, {3, 9}}));
    walker.add(Capsule{0.001, 9}, {{-3, 0.7, 0}, rotationAbout({1, 0, 0}, degrees(90))});
    walker.controller.launch({0, -speed, 0});
    walker.walk({}, 15);
    CHECK(walker.sole() == Around{{}, kClose});
    walker.walk({speed, 0, 0}, 5);
    CHECK(walker.sole() == Around{{3 - kRadius, 0, 0}, kClose});
    walker.walk({-speed, 0, 0}, 5);
    CHECK(walker.sole() == Around{{-2.999 + kRadius, 0, 0}, kClose});
  }
}

TEST_CASE("it leaves an overlap in its first move, and takes no speed from that") {
  const std::pair<Shape, Pose> floors[] = {{Plane{}, {}},
                                           {Box{{5, 0.05, 5}}, {{0, -0.05, 0}}},
                                           {boxHull({5, 2, 5}), {{0, -2, 0}}},
                                           {flatTerrain(21, 0.25), {{-2.5, 0, -2.5}}}};
  for (const auto& [shape, pose] : floors) {
    for (const double depth : {0.01, 0.4, 0.6, 0.89}) {
      CAPTURE(shape.index(), depth);
      Walker walker({0, -depth, 0});
      walker.add(shape, pose);
      walker.addBlock({0.1, -9, -9}, {9, 9, 9});
      for (int step = 0; step < 3; ++step) {
        CHECK(walker.walk({}, 1) == 0);
        CHECK(Vec3{walker.sole().x, walker.sole().y} == Around{{0.1 - kRadius, 0}, kClose});
        CHECK(std::fabs(walker.sole().z) <= depth);
      }
    }
  }
}

TEST_CASE("among random rubble it never overlaps, hovers, outruns its walk or gets stuck") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Dice dice(seed);
    std::vector<Collider> rubble{
        {terrainOf(13, 1, [&](double, double) { return dice.between(-0.5, 0.5); }), {{-6, 0, -6}}}};
    for (const Vec3 side : {Vec3{4, 0, 0}, {-4, 0, 0}, {0, 0, 4}, {0, 0, -4}}) {
      rubble.push_back({Plane{-side}, {side}});
      for (const Shape& shape : {Shape{Box{{0.8, 0.2, 0.5}}},
                                 {Sphere{dice.between(0.1, 0.9)}},
                                 {Capsule{0.15, 1}},
                                 {boxHull({0.3, 0.3, 0.6})}}) {
        const Vec3 at = dice.within(4);
        rubble.push_back({shape, {{at.x, 0.5 + at.y / 5, at.z}, dice.rotation()}});
      }
    }
    Walker walker({0, 4, 0});
    walker.world.addRigidBody({.type = BodyType::Static}, rubble);
    Vec3 velocity;
    double covered = 0;
    int airborne = 0;
    for (int step = 0; step < 600; ++step) {
      CAPTURE(seed, step);
      if (step % 30 == 0) velocity = dice.within(6);
      if (step % 150 == 149) walker.controller.jump(4);
      const bool wasGrounded = walker.controller.isGrounded();
      const Vec3 before = walker.sole();
      airborne += walker.walk(velocity, 1);
      double clearance = kInf;
      for (const Collider& one : rubble) clearance = std::min(clearance, clearanceOf(walker, one));
      REQUIRE(clearance > -kClose);
      if (walker.controller.isGrounded()) REQUIRE(clearance < 0.01);
      const double run = std::hypot(walker.sole().x - before.x, walker.sole().z - before.z);
      if (wasGrounded) REQUIRE(run < 2 * std::hypot(velocity.x, velocity.z) * kDt + kClose);
      covered += run;
    }
    CHECK(covered > 15);
    CHECK(airborne < 400);
  }
}

}  // namespace fieldstep::test
