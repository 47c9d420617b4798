#include <algorithm>

#include "fieldstep/scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

std::vector<Vec3> pointsOf(const World& world, SoftBodyHandle body) {
  std::vector<Vec3> points;
  for (const BodyHandle particle : world.particles(body))
    points.push_back(world.position(particle));
  return points;
}

Vec3 meanOf(std::span<const Vec3> points) {
  Vec3 sum;
  for (const Vec3 point : points) sum += point;
  return sum / static_cast<double>(points.size());
}

double enclosedVolume(const SoftShape& shape, Vec3View points) {
  double sum = 0;
  for (const auto& [a, b, c] : shape.triangles())
    sum += dot(points[a], cross(points[b], points[c]));
  return sum / 6;
}

}  // namespace

TEST_CASE("the example's flag droops in the breeze, and flies with each gust") {
  const Warnings warnings;
  Scene scene = loadScene(sourceFile("examples/scenes/flag.toml"));
  const SoftBodyHandle flag = scene.namedSoftBodies.at("flag").front();
  // Of the flag's middle from the top of the pole, over the last of three more seconds. Held out
  // flat, it would be 0.75 m downwind and 0.5 m down.
  const auto nextMeanOffset = [&] {
    scene.world.advance(120);
    Vec3 mean;
    for (int step = 0; step < 60; ++step) {
      scene.world.step();
      mean += meanOf(pointsOf(scene.world, flag)) / 60;
    }
    return mean - Vec3{0, 3, 0};
  };
  const Vec3 breeze = nextMeanOffset();
  const Vec3 firstGust = nextMeanOffset();
  const Vec3 lull = nextMeanOffset();
  const Vec3 secondGust = nextMeanOffset();
  CHECK(breeze.y < -0.8);
  CHECK(firstGust.x > 0.55);
  CHECK(firstGust.y > -0.7);
  CHECK(lull.y < -0.8);
  CHECK(secondGust.z > 0.55);
  CHECK(secondGust.y > -0.7);
  CHECK(length(pointsOf(scene.world, flag)[620] - Vec3{0, 2, 0}) < 1e-9);
  CHECK(warnings.messages.empty());
}

TEST_CASE("the example's cloth lies on its sphere, and hangs down all round it") {
  const Warnings warnings;
  Scene scene = loadScene(sourceFile("examples/scenes/drape.toml"));
  scene.world.advance(scene.steps);
  const SoftBodyHandle cloth = scene.namedSoftBodies.at("cloth").front();
  const std::vector<Vec3> points = pointsOf(scene.world, cloth);
  double nearest = kInf;
  for (const Vec3 point : points) nearest = std::min(nearest, length(point));
  CHECK(nearest > 0.52);  // The sphere's radius and a particle's make 0.525.
  CHECK(length(points[points.size() / 2] - Vec3{0, 0.525, 0}) < 0.1);

  // A corner is 1.41 m from the middle, and 0.82 m of that reaches the equator.
  for (const std::size_t corner : {0, 40, 1640, 1680}) {
    CHECK(points[corner].y < -0.4);
    CHECK(points[corner].y > -0.8);
  }
  CHECK(warnings.messages.empty());
}

TEST_CASE("the example's jellies curve round and land on their planet, and keep their volume") {
  const Warnings warnings;
  Scene scene = loadScene(sourceFile("examples/scenes/jellies.toml"));
  scene.world.advance(scene.steps);
  const std::vector<SoftBodyHandle>& jellies = scene.namedSoftBodies.at("jellies");
  REQUIRE(jellies.size() == 120);
  double nearest = kInf;
  int landed = 0;
  int underneath = 0;
  int whole = 0;
  for (const SoftBodyHandle jelly : jellies) {
    const std::vector<Vec3> points = pointsOf(scene.world, jelly);
    for (const Vec3 point : points) nearest = std::min(nearest, length(point));
    landed += length(meanOf(points)) < 4.5 ? 1 : 0;
    underneath += meanOf(points).y < 0 ? 1 : 0;
    const double volume = enclosedVolume(scene.world.softShape(jelly), points);
    whole += std::abs(volume / (0.4 * 0.4 * 0.4) - 1) < 0.1 ? 1 : 0;
  }
  CHECK(nearest > 3.08);  // The planet's radius and a particle's make 3.1.
  CHECK(landed > 110);
  CHECK(underneath > 20);
  CHECK(whole > 110);
  CHECK(warnings.messages.empty());
}

}  // namespace fieldstep::test
