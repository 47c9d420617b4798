// Joints under loads far beyond their own bodies' weight, and wheels.

#include <numbers>

#include "tests/physics/accuracy.h"
#include "tests/solids/support.h"

namespace fieldstep::test {
namespace {

constexpr int kPlanks = 20;
constexpr double kMassOfPlank = 5;

/// Planks on hinges between two points of the world, in an arc whose ends have that slope.
std::vector<JointHandle> addBridge(World& world, double slope, double size) {
  std::vector<JointHandle> hinges(kPlanks + 1);
  BodyHandle last;
  Vec3 end;
  for (int plank = 0; plank < kPlanks; ++plank) {
    const Quat tilt = rotationAboutZ(slope * (2.0 * plank / (kPlanks - 1) - 1));
    const Vec3 span = rotate(tilt, {size / 2, 0, 0});
    const BodyHandle body = addSolid(world, Box{Vec3{0.23, 0.025, 0.6} * size},
                                     {.pose = {end + span / 2, tilt}}, kMassOfPlank);
    hinges[plank] = world.addJoint({JointKind::Hinge, body, std::exchange(last, body), end});
    end += span;
  }
  hinges.back() = world.addJoint({JointKind::Hinge, last, {}, end});
  return hinges;
}

}  // namespace

TEST_CASE("a bridge of light planks bears a heavy crate, with no more substeps") {
  const Accuracy accuracy("Plank bridge");
  const auto [load, slope, size] =
      GENERATE(std::tuple(50.0, 0.0, 1.0), std::tuple(500.0, 0.0, 1.0),
               std::tuple(5000.0, 0.35, 1.0), std::tuple(500.0, 0.35, 0.1));
  CAPTURE(load, slope, size);
  World world;
  const std::vector<JointHandle> hinges = addBridge(world, slope, size);
  const Vec3 middle = world.jointState(hinges[kPlanks / 2]).pointA;
  addSolid(world, cube(0.8 * size), {.pose = {middle + Vec3{0.05, 0.45, 0.05} * size}}, load);

  constexpr int kSteps = 240;
  double borne = 0;
  for (int step = -60; step < kSteps; ++step) {
    world.step();
    REQUIRE(world.substepsTaken() <= 2 * world.settings().substeps);
    for (const JointHandle hinge : hinges) REQUIRE(gapOf(world, hinge) < 0.01 * size);
    for (const JointHandle end : {hinges.front(), hinges.back()})
      borne += step >= 0 ? world.jointState(end).force.y / kSteps : 0;
  }
  accuracy.compare(borne, (load + kPlanks * kMassOfPlank) * kGravity);
}

TEST_CASE("joints under a heap, or a heavy bob, gain no energy when substeps are capped") {
  const Warnings warnings;
  World world({.maxSubsteps = 4});
  SECTION("a heap on a bridge") {
    Random random(1);
    addBridge(world, 0.35, 1);
    for (int i = 0; i < 40; ++i) {
      const int row = i / 10;
      const Vec3 place{3 + i % 10 * 0.45, row < 2 ? 0 : 0.5, row % 2 * 0.45 - 0.225};
      addSolid(world, randomSolid(random, 1 + i % 6, 0.2), {.pose = {place}}, 50);
    }
  }
  SECTION("beads on a string") {
    BodyHandle last;
    for (int bead = 0; bead < 20; ++bead) {
      const BodyHandle body = addSolid(world, Sphere{0.03}, {.pose = {{0.2 * (bead + 1), 0, 0}}},
                                       bead == 19 ? 1000 : 1);
      world.addJoint(
          {JointKind::Distance, body, std::exchange(last, body), Vec3{0.2 * bead, 0, 0}});
    }
  }
  const double start = energyOf(world);
  for (int step = 0; step < 120; ++step) {
    world.step();
    REQUIRE(energyOf(world) < start + 100);  // The load falls by some 10,000 J.
  }
}

TEST_CASE("a crane stays on its hinge while its rope is wound in") {
  const double load = GENERATE(100.0, 1000.0, 2000.0, 1e4, 1e5);
  const double speed = GENERATE(0.2, 2.0);
  CAPTURE(load, speed);
  World world;
  addStatic(world, Plane{});
  const BodyHandle jib = addSolid(world, Box{{5, 0.2, 0.2}}, {.pose = {{5, 10, 0}}}, 500);
  const BodyHandle crate = addSolid(world, cube(1), {.pose = {{10, 0.5, 0}}}, load);
  const JointHandle hinge = world.addJoint(
      {.kind = JointKind::Hinge, .a = jib, .anchor = Vec3{0, 10, 0}, .axis = {0, 1, 0}});
  Joint rope{JointKind::Distance, crate, jib, Vec3{10, 10, 0}, Vec3{10, 1, 0}};
  rope.minLength = 0;
  const JointHandle handle = world.addJoint(rope);
  for (int step = 1; step <= 120; ++step) {
    rope = world.joint(handle);
    rope.maxLength = 9 - speed * step / 60;
    world.setJoint(handle, rope);
    world.step();
    REQUIRE(gapOf(world, hinge) < 0.02);
  }
  CHECK(world.position(crate) == near({10, 0.5 + 2 * speed, 0}, 0.1));
}

TEST_CASE("a wheel rolls over inner edges and seams as over a plane") {
  const auto [shape, radius] = GENERATE(std::pair(Shape(Cylinder{0.4, 0.12}), 0.4),
                                        std::pair(Shape(Cylinder{0.3, 0.45}), 0.3),
                                        std::pair(Shape(Capsule{0.3, 0.3}), 0.3));
  const double speed = GENERATE(10.0, 30.0);
  const bool isTiled = GENERATE(false, true);
  CAPTURE(shape.index(), radius, speed, isTiled);
  World world;
  if (!isTiled) addStatic(world, Terrain(70, 5, std::vector<double>(350), 1), {{-2, 0, -2.3}});
  for (int tile = 0; isTiled && tile < 33; ++tile)
    addStatic(world, Box{{1, 0.5, 5}}, {{2.0 * tile, -0.5, 0}});
  const BodyHandle wheel =
      addSolid(world, shape,
               {.pose = {{0, radius, 0}, rotationAbout({1, 0, 0}, std::numbers::pi / 2)},
                .velocity = {speed, 0, 0},
                .angularVelocity = {0, 0, -speed / radius}});
  while (world.time() * speed < 60) {
    world.step();
    REQUIRE(world.velocity(wheel).y < 0.005);
  }
  CHECK(world.velocity(wheel) == near({speed, 0, 0}, 0.001 * speed));
}

}  // namespace fieldstep::test
