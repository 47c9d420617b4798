// Standing and walking on what does not move.

#include "tests/character/walker.h"

namespace fieldstep::test {
namespace {

enum class Build { Box, Hull, Mesh };

/// A floor, and from x = 1 on another at that height.
void addStep(Walker& walker, Build build, double height) {
  if (build == Build::Mesh) {
    walker.add(ribbonOf({{-50, 0}, {1, 0}, {1, height}, {41, height}}));
    return;
  }
  walker.add(Plane{});
  const Vec3 half{20, height / 2, 5};
  walker.add(build == Build::Box ? Shape{Box{half}} : boxHull(half), {{21, height / 2, 0}});
}

}  // namespace

TEST_CASE("a character falls, lands and stands quite still") {
  Walker walker({0, 2, 0});
  const BodyHandle floor = walker.add(Plane{});
  CHECK(walker.walk({}, 30) == 30);
  CHECK(walker.sole() == Around{{0, 2 - kGravity / 8, 0}});
  CHECK(!walker.controller.ground());
  walker.walk({}, 10);
  const Vec3 landed = walker.sole();
  CHECK(landed == Around{{}});
  CHECK(walker.walk({}, 100) == 0);
  CHECK(walker.sole() == Bits{landed});
  CHECK(walker.controller.ground()->bodyId == walker.world.bodyId(floor));

  walker.walk({3, 50, -1}, 60);
  CHECK(walker.sole() == Around{{3, 0, -1}});
  walker.world.removeBody(floor);
  CHECK(!walker.controller.isGrounded());
  walker.walk({}, 60);
  CHECK(walker.sole() == Around{{3, -kGravity / 2, -1}});
}

TEST_CASE("within the slope limit it stands, and keeps its pace and the ground, up or down") {
  for (const double angle : {degrees(10), degrees(44), degrees(45)}) {
    for (const double stepHeight : {0.0, 0.3}) {
      CAPTURE(angle, stepHeight);
      Walker walker({0, 0.5, 0}, {.stepHeight = stepHeight});
      walker.add(slopeOf(angle));
      walker.walk({}, 30);
      const Vec3 start = walker.sole();
      CHECK(walker.walk({}, 100) == 0);
      CHECK(walker.sole() == Bits{start});
      CHECK(walker.controller.ground()->normal == Around{slopeOf(angle).normal});
      CHECK(walker.walk({2, 0, 1}, 60) == 0);
      CHECK(walker.sole() - start == Around{{2, 2 * std::tan(angle), 1}, kClose});
      CHECK(walker.walk({-30, 0, 0}, 60) == 0);
      CHECK(walker.sole() - start == Around{{-28, -28 * std::tan(angle), 1}, kClose});
    }
  }
}

TEST_CASE("beyond the slope limit it slides without friction, and cannot climb") {
  const double angle = degrees(31);
  const CharacterSettings settings{.slopeLimit = degrees(30)};
  const Vec3 start{0, kRadius / std::cos(angle) - kRadius, 0};
  for (const double speed : {0.0, 5.0}) {
    Walker walker(start, settings);
    walker.add(slopeOf(angle));
    CHECK(walker.walk({speed, 0, 0}, 60) == 60);
    const Vec3 downhill{-std::cos(angle), -std::sin(angle), 0};
    CHECK(walker.sole() - start == Around{downhill * (kGravity * std::sin(angle) / 2), kClose});
    CHECK(!walker.controller.jump(3));
  }

  Walker walker({-2, 0, 0}, settings);
  walker.add(Plane{});
  walker.add(slopeOf(angle));
  CHECK(walker.walk({4, 0, 1}, 120) == 0);
  CHECK(walker.sole() == Around{{-kRadius * std::tan(angle / 2), 0, 2}, kClose});
}

TEST_CASE("it stands, walks and jumps in a gully between steep slopes") {
  Walker walker({0.3, 2, 0});
  walker.add(slopeOf(degrees(60)));
  walker.add(slopeOf(degrees(-60)));
  walker.walk({}, 60);
  CHECK(walker.walk({1, 0, 2}, 60) == 0);
  CHECK(walker.sole() == Around{{0, kRadius, 2}, kClose});
  CHECK(walker.controller.jump(3));
}

TEST_CASE("it climbs a step up to the step height, and no higher, at any speed") {
  for (const Build build : {Build::Box, Build::Hull, Build::Mesh}) {
    for (const double limit : {0.15, 0.3, 0.6}) {
      for (const double speed : {0.5, 4.0, 60.0}) {
        CAPTURE(build, limit, speed);
        const int steps = static_cast<int>(120 / speed);
        Walker low({}, {.stepHeight = limit});
        addStep(low, build, limit);
        CHECK(low.walk({speed, 0, speed / 2}, steps) == 0);
        CHECK(low.sole() == Around{{2, limit, 1}, kClose});
        CHECK(low.walk({-speed, 0, 0}, steps) == 0);
        CHECK(low.sole() == Around{{0, 0, 1}, kClose});

        Walker high({}, {.stepHeight = limit});
        addStep(high, build, limit + 0.002);
        CHECK(high.walk({speed, 0, speed / 2}, steps) == 0);
        const double below = std::max(kRadius - limit - 0.002, 0.0);
        const double stop = 1 - std::sqrt(kRadius * kRadius - below * below);
        CHECK(high.sole() == Around{{stop, 0, 1}, kClose});
      }
    }
  }
}

TEST_CASE("it takes steep stairs both ways without leaving them") {
  for (const double speed : {0.5, 3.0, 20.0}) {
    CAPTURE(speed);
    Walker walker;
    walker.add(Plane{});
    for (int i = 0; i < 10; ++i) walker.addBlock({1 + 0.22 * i, 0, -5}, {9, 0.29 * (i + 1), 5});
    const int steps = static_cast<int>(240 / speed);
    CHECK(walker.walk({speed, 0, 0}, steps) == 0);
    CHECK(walker.sole() == Around{{4, 2.9, 0}, kClose});
    CHECK(walker.walk({-speed, 0, 0}, steps) == 0);
    CHECK(walker.sole() == Around{{}, kClose});
  }
}

TEST_CASE("it steps over a bevelled kerb, a log and a thin rail, but not into a low gap") {
  const std::pair<Shape, Pose> obstacles[] = {
      {ribbonOf({{1, 0}, {1.1, 0.25}, {1.5, 0.25}, {1.6, 0}}), {}},
      {Capsule{0.14, 5}, {{1.3, 0.14, 0}, rotationAbout({1, 0, 0}, degrees(90))}},
      {ribbonOf({{1.3, 0}, {1.3, 0.25}}), {}}};
  for (const auto& [shape, pose] : obstacles) {
    for (const bool roofed : {false, true}) {
      CAPTURE(shape.index(), roofed);
      Walker walker;
      walker.add(Plane{});
      walker.add(shape, pose);
      if (roofed) walker.addBlock({-5, 1.9, -5}, {5, 3, 5});
      CHECK(walker.walk({1, 0, 0}, 180) == 0);
      CHECK((roofed ? walker.sole().x < 1.1 : walker.sole() == Around{{3, 0, 0}, kClose}));
      CHECK(walker.sole().y < 0.1 + kClose);
    }
  }
}

TEST_CASE("it falls off a ledge that is more than a step high, no faster than gravity") {
  Walker walker({2, 0.5, 0});
  addStep(walker, Build::Box, 0.5);
  int airborne = 0;
  for (int step = 0; step < 90; ++step) {
    airborne += walker.walk({-2, 0, 0}, 1);
    CHECK(walker.world.velocity(walker.body).y > -std::sqrt(2 * kGravity * 0.5));
  }
  CHECK(airborne > 10);
  CHECK(std::fabs(walker.sole().y) < kClose);
}

TEST_CASE("it slides along walls, and comes to rest in corners") {
  Walker walker;
  walker.add(Plane{});
  walker.addBlock({1, 0, -9}, {2, 3, 2});
  walker.addBlock({1, 0, 2}, {2, 3, 9});
  CHECK(walker.walk({3, 0, 2}, 120) == 0);
  CHECK(walker.sole() == Around{{1 - kRadius, 0, 4}, kClose});

  for (const double half : {degrees(10), degrees(45), degrees(70)}) {
    CAPTURE(half);
    Walker cornered({-5, 0, 0.2});
    cornered.add(Plane{});
    for (const double side : {-1, 1})
      cornered.add(Plane{{-std::sin(half), 0, side * std::cos(half)}});
    cornered.walk({5, 0, 0.5}, 120);
    const Vec3 stopped = cornered.sole();
    CHECK(stopped == Around{{-kRadius / std::sin(half), 0, 0}, kClose});
    CHECK(cornered.walk({5, 0, 0.5}, 30) == 0);
    CHECK(cornered.sole() == Around{stopped, 1e-12});
    cornered.walk({-1, 0, 0}, 60);
    CHECK(cornered.sole() == Around{stopped - Vec3{1, 0, 0}});
  }
}

TEST_CASE("a sloping roof stops it, and does not press it into the floor") {
  Walker walker({-5, 0, 0});
  walker.add(Plane{});
  walker.add(Plane{{-0.6, -0.8, 0}});
  CHECK(walker.walk({3, 0, 1}, 120) == 0);
  CHECK(walker.sole() == Around{{-(kRadius + 0.8 * 1.4) / 0.6, 0, 2}, kClose});
}

TEST_CASE("nothing catches on the inner edges of a floor, a slope or a wall") {
  for (const double gradient : {0.0, 0.5}) {
    for (const Vec3 velocity : {Vec3{3, 0, 0}, {2, 0, 2}, {0.7, 0, 3}}) {
      CAPTURE(gradient, velocity);
      Walker walker({1, 1, 1}, {.stepHeight = 0});
      walker.add(terrainOf(33, 0.25, [&](double x, double) { return gradient * x; }));
      walker.add(flatTerrain(33, 0.25), {{0, 7, 4}, rotationAbout({1, 0, 0}, degrees(90))});
      walker.walk({}, 30);
      for (int step = 0; step < 110; ++step) {
        const Vec3 free = walker.sole() + (velocity + Vec3{0, velocity.x * gradient, 0}) * kDt;
        REQUIRE(walker.walk(velocity, 1) == 0);
        REQUIRE(walker.sole() == Around{{free.x, free.y, std::min(free.z, 4 - kRadius)}, 1e-5});
      }
    }
  }
}

TEST_CASE("it keeps its pace and the ground over rolling hills") {
  Walker walker({2, 1, 2});
  walker.add(
      terrainOf(41, 0.5, [](double x, double z) { return 0.5 * std::sin(x) * std::cos(z); }));
  walker.walk({}, 40);
  CHECK(walker.walk({5, 0, 4}, 180) == 0);
  CHECK(Vec3{walker.sole().x, 0, walker.sole().z} == Around{{17, 0, 14}});
}

TEST_CASE("it meets what its groups and mask allow, and no sensor") {
  Walker walker;
  walker.world.setColliders(walker.body, {{.shape = Capsule{kRadius, kHalfHeight},
                                           .offset = {{0, kRadius + kHalfHeight, 0}},
                                           .contact = {.collisionGroups = 1, .collisionMask = 2}},
                                          {.shape = Sphere{9}, .contact = {.sensor = true}}});
  walker.add(Plane{});
  double x = 0;
  for (const ContactProperties contact :
       {ContactProperties{.collisionGroups = 1}, {.collisionMask = 2}, {.sensor = true}, {}}) {
    walker.world.addRigidBody({.type = BodyType::Static, .pose = {{++x, 0, 0}}},
                              {{.shape = Plane{{-1, 0, 0}}, .contact = contact}});
  }
  walker.walk({5, 0, 0}, 60);
  CHECK(walker.sole() == Around{{4 - kRadius, 0, 0}, kClose});
}

}  // namespace fieldstep::test
