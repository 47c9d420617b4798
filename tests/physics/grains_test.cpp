#include <cmath>
#include <numbers>

#include "tests/physics/accuracy.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

BodyHandle addGrain(World& world, Kind kind, Vec3 inDiameters, double diameter,
                    const ContactProperties& contact = {}) {
  return addBall(world, kind,
                 {.position = inDiameters * diameter,
                  .mass = massOfBall(diameter / 2),
                  .radius = diameter / 2,
                  .contact = contact});
}

/// Advances by a time that is given in units of sqrt(diameter / g).
void advanceScaled(World& world, double diameter, double time) {
  world.advance(static_cast<std::uint64_t>(std::ceil(time * std::sqrt(diameter / kGravity) / kDt)));
}

/// A cylinder with a flat floor, and a round hole in that.
TriangleMesh silo(double radius, double holeRadius, double height) {
  constexpr std::uint32_t kSides = 32;
  std::vector<Vec3> points;
  std::vector<std::array<std::uint32_t, 3>> faces;
  for (std::uint32_t side = 0; side < kSides; ++side) {
    const double angle = side * 2 * std::numbers::pi / kSides;
    const Vec3 out{std::cos(angle), 0, std::sin(angle)};
    points.insert(points.end(),
                  {out * holeRadius, out * radius, out * radius + Vec3{0, height, 0}});
    const std::uint32_t a = 3 * side;
    const std::uint32_t b = 3 * ((side + 1) % kSides);
    faces.insert(faces.end(),
                 {{a, a + 1, b}, {b, a + 1, b + 1}, {a + 1, a + 2, b + 1}, {b + 1, a + 2, b + 2}});
  }
  return {points, faces};
}

}  // namespace

TEST_CASE("a poured bed packs alike at every size") {
  const Accuracy packing("Poured bed");
  const Accuracy overlap("Overlap in a bed");
  const double diameter = GENERATE(0.001, 0.02, 1.0);
  CAPTURE(diameter);
  for (const Kind kind : {Kind::Sphere, Kind::Particle}) {
    CAPTURE(kind);
    World world;
    addBin(world, 5 * diameter);
    Random random(1);
    std::vector<BodyHandle> grains;
    for (int layer = 0; layer < 20; ++layer) {
      for (int x = -3; x <= 3; ++x) {
        for (int z = -3; z <= 3; ++z) {
          const Vec3 place = Vec3{1.0 * x, layer + 0.5, 1.0 * z} * 1.4 + random.vector(0.125);
          grains.push_back(addGrain(world, kind, place, diameter));
        }
      }
    }
    advanceScaled(world, diameter, 40);
    double height = 0;
    for (const BodyHandle grain : grains) height += 2 * world.position(grain).y / diameter;
    const auto count = static_cast<double>(grains.size());
    const double fraction = count * std::numbers::pi / 6 / (100 * height / count);
    if (kind == Kind::Sphere) packing.compare(fraction, 0.555);
    overlap.compare(worstOverlap(world, grains), 0, diameter);
    CHECK(world.worstOverlap() >= worstOverlap(world, grains) / diameter - 1e-9);
  }
}

TEST_CASE("a hopper pours by Beverloo's law at every size") {
  const Accuracy accuracy("Hopper");
  const double diameter = GENERATE(0.003, 0.3);
  CAPTURE(diameter);
  constexpr double kHole = 6;
  World world;
  addStatic(world, silo(7 * diameter, kHole / 2 * diameter, 100 * diameter));
  Random random(1);
  std::vector<BodyHandle> grains;
  for (int layer = 0; layer < 22; ++layer) {
    for (int x = -6; x <= 6; ++x) {
      for (int z = -6; z <= 6; ++z) {
        const Vec3 place = Vec3{1.0 * x, layer + 0.6, 1.0 * z} * 1.1 + random.vector(0.03125);
        if (std::hypot(place.x, place.z) < 6.4)
          grains.push_back(addGrain(world, Kind::Sphere, place, diameter));
      }
    }
  }
  const auto pourFor = [&](double time) {
    const double start = world.time();
    std::size_t poured = 0;
    while (world.time() - start < time * std::sqrt(diameter / kGravity)) {
      world.step();
      poured += std::erase_if(grains, [&](BodyHandle grain) {
        const bool isOut = world.position(grain).y < -diameter;
        if (isOut) world.removeBody(grain);
        return isOut;
      });
    }
    return static_cast<double>(poured) * std::numbers::pi / 6 * std::pow(diameter, 3) /
           (world.time() - start);
  };
  pourFor(12);
  accuracy.compare(pourFor(40),
                   0.58 * 0.56 * std::sqrt(kGravity) * std::pow((kHole - 1.4) * diameter, 2.5));
}

TEST_CASE("rolling friction gives a heap the slope of sand") {
  const Accuracy accuracy("Heap");
  const double diameter = GENERATE(0.003, 0.3);
  CAPTURE(diameter);
  const ContactProperties sand{.rollingFriction = 0.09};
  World world;
  addStatic(world, Plane{}, {}, sand);
  Random random(1);
  double top = 0;  // In diameters.
  std::vector<BodyHandle> grains;
  for (int round = 0; round < 130; ++round) {
    for (const double x : {-1.2, 0.0, 1.2}) {
      for (const double z : {-1.2, 0.0, 1.2}) {
        const Vec3 place = Vec3{x, top + 1.3, z} + random.vector(0.0625);
        grains.push_back(addGrain(world, Kind::Sphere, place, diameter, sand));
      }
    }
    advanceScaled(world, diameter, 2.5);
    top = 0;
    for (const BodyHandle grain : grains) top = std::max(top, world.position(grain).y / diameter);
  }
  advanceScaled(world, diameter, 20);

  // A cone's centre of mass is a quarter of the way up, and its mean distance from the axis is
  // half of its radius.
  double heights = 0;
  double distances = 0;
  for (const BodyHandle grain : grains) {
    heights += world.position(grain).y;
    distances += std::hypot(world.position(grain).x, world.position(grain).z);
  }
  accuracy.compare(std::atan(2 * heights / distances) * 180 / std::numbers::pi, 32.5);
}

TEST_CASE("a bed that a piston has crushed takes no more substeps than can help") {
  constexpr double kRadius = 0.01;
  World world;
  addStatic(world, Plane{});
  for (const Vec3 normal : {Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 0, 1}, Vec3{0, 0, -1}})
    addStatic(world, Plane{normal}, {normal * (-6 * kRadius)});
  Random random(1);
  for (int layer = 0; layer < 12; ++layer) {
    for (int i = 0; i < 25; ++i) {
      const int row = i / 5;
      const Vec3 site{i % 5 - 2 + random.around(0.0625), 0.5 + layer,
                      row - 2 + random.around(0.0625)};
      addBall(world, Kind::Sphere, {.position = site * (2.3 * kRadius), .radius = kRadius});
    }
  }
  world.advance(200);
  double top = 0;
  for (const Vec3 position : world.positions()) top = std::max(top, position.y + kRadius);
  const BodyHandle piston = addMoving(world, Plane{{0, -1, 0}}, {{0, top, 0}}, {0, -top / 4, 0});
  for (int step = 0; step < 180; ++step) {
    if (step == 60) world.setVelocity(piston, {});
    world.step();
    REQUIRE(world.substepsTaken() < 5000);
  }
}

}  // namespace fieldstep::test
