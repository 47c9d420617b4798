#include <algorithm>

#include "fieldstep/scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

struct Example : Scene {
  Vec3 position(const char* name) const { return world.position(namedBodies.at(name).front()); }
  Vec3 velocity(const char* name) const { return world.velocity(namedBodies.at(name).front()); }
};

Example load(const char* name) { return {loadScene(sourceFile("examples/scenes") / name)}; }

Vec3 fromAxis(Vec3 point) { return {point.x, 0, point.z}; }

std::vector<BodyHandle> emitted(const Scene& scene) {
  std::vector<BodyHandle> bodies = scene.world.bodies();
  std::erase_if(bodies, [&](BodyHandle body) { return scene.world.isRigid(body); });
  return bodies;
}

/// The least and the greatest of a measure of the positions of one table's bodies.
template <class Measure>
std::pair<double, double> rangeOver(const Scene& scene, const char* name, Measure measure) {
  std::pair range{kInf, -kInf};
  for (const BodyHandle body : scene.namedBodies.at(name)) {
    const double value = measure(scene.world.position(body));
    range = {std::min(range.first, value), std::max(range.second, value)};
  }
  return range;
}

double heightOfPoint(Vec3 point) { return point.y; }

/// Runs it to its end, and returns the most by which any joint came apart.
double runAndWatchJoints(Scene& scene) {
  double widest = 0;
  for (std::uint64_t step = 0; step < scene.steps; ++step) {
    scene.world.step();
    for (const JointHandle joint : scene.joints) {
      const JointState state = scene.world.jointState(joint);
      widest = std::max(widest, length(state.pointA - state.pointB));
    }
  }
  return widest;
}

}  // namespace

TEST_CASE("the example's moon keeps its radius, and comes round in one run") {
  Example scene = load("moon.toml");
  CHECK(length(scene.velocity("moon") - scene.world.orbitVelocity({30, 0, 0}, {})) < 1e-12);
  double worst = 0;
  double leastX = 0;
  for (std::uint64_t step = 0; step < scene.steps; ++step) {
    scene.world.step();
    worst = std::max(worst, std::abs(length(scene.position("moon")) - 30));
    leastX = std::min(leastX, scene.position("moon").x);
  }
  CHECK(worst < 0.015);
  CHECK(leastX < -29.9);
  CHECK(length(scene.position("moon") - Vec3{30, 0, 0}) < 0.05);
}

TEST_CASE("the example's zone lifts the crate inside it, and no other") {
  Example scene = load("anti_gravity.toml");
  scene.world.advance(scene.steps);
  CHECK(length(scene.velocity("inside") - Vec3{0, 4, 0}) < 1e-9);
  CHECK(length(scene.position("inside") - Vec3{0, 20, 0}) < 0.01);

  // The potential is -981 / r, and the crate started at rest 25 m out.
  const double radius = length(scene.position("outside"));
  const double speed = std::sqrt(2 * 981 * (1 / radius - 1.0 / 25));
  CHECK(radius < 22);
  CHECK(length(scene.velocity("outside") - Vec3{-0.6, -0.8, 0} * speed) < 0.01);
}

TEST_CASE("the example's station throws cargo straight out from its axis") {
  Example scene = load("ring_station.toml");
  const Example start = load("ring_station.toml");
  scene.world.advance(scene.steps);
  double worst = 0;
  for (const BodyHandle body : scene.namedBodies.at("cargo")) {
    const Vec3 outward = fromAxis(start.world.position(body));
    worst = std::max(worst,
                     length(scene.world.velocity(body) - outward * (2 * 9.81 / length(outward))));
  }
  CHECK(worst < 1e-9);
  CHECK(scene.position("shuttle") == Vec3{60, 0, 0});
}

TEST_CASE("each of the example's effects does what its comment says") {
  Example scene = load("effects.toml");
  const Example start = load("effects.toml");
  double lowest = kInf;
  double highest = -kInf;
  double offCircle = 0;
  for (std::uint64_t step = 0; step < scene.steps; ++step) {
    if (step == 59) CHECK(scene.velocity("debris") == Vec3{});
    scene.world.step();
    lowest = std::min(lowest, scene.position("lamp").y);
    highest = std::max(highest, scene.position("lamp").y);
    offCircle =
        std::max(offCircle, std::abs(length(scene.position("ion") - Vec3{-20, 0, 1.5}) - 1.5));
  }
  CHECK(length(scene.velocity("hail") - Vec3{0, -std::sqrt(98.1), 0}) < 1e-6);
  CHECK(std::abs(highest - 8) < 0.01);
  CHECK(std::abs(lowest - (8 - 2 * 0.981)) < 0.01);
  CHECK(offCircle < 0.01);
  CHECK(std::abs(length(scene.velocity("ion")) - 3) < 1e-11);
  CHECK(std::abs(scene.position("cork").y + 0.5) < 0.001);
  CHECK(length(scene.velocity("cork") - Vec3{0, 0, 0.5}) < 0.002);
  CHECK(length(scene.position("ball") - Vec3{40, 5, 0}) < 0.01);

  double slowest = kInf;
  for (const BodyHandle body : scene.namedBodies.at("debris")) {
    const Vec3 outward = start.world.position(body) - Vec3{20, 0, 0};
    slowest = std::min(slowest, dot(scene.world.velocity(body), outward) / length(outward));
  }
  CHECK(slowest > 10);

  // The whirl turns at 0.5 rad/s. Smoke slips outward at about 0.5^2 / 10 of its radius per second.
  double worst = 0;
  for (const BodyHandle body : scene.namedBodies.at("smoke")) {
    const Vec3 arm = fromAxis(scene.world.position(body));
    const Vec3 wind = cross({0, 0.5, 0}, arm) + Vec3{0, 0.5, 0};
    worst = std::max(worst, length(scene.world.velocity(body) - wind - arm * 0.025));
  }
  CHECK(worst < 0.02);
}

TEST_CASE("the example's sand stands in a cone once the pouring stops") {
  const Warnings warnings;
  Example scene = load("sand_pile.toml");
  World& world = scene.world;
  world.advance(scene.steps / 2);
  world.removeEmitter(scene.namedEmitters.at("spout"));
  world.advance(120);

  const std::vector<BodyHandle> grains = emitted(scene);
  REQUIRE(grains.size() == 1500);
  Vec3 mean;  // Of the distance from the axis, the height and the speed.
  double lowest = kInf;
  for (const BodyHandle grain : grains) {
    const Vec3 position = world.position(grain);
    mean += Vec3{length(fromAxis(position)), position.y, length(world.velocity(grain))} / 1500;
    lowest = std::min(lowest, position.y);
  }
  // A cone's mean height is a quarter of its height, and its mean radius half of its radius.
  const double gradient = (4 * mean.y) / (2 * mean.x);
  CHECK(gradient > 0.45);
  CHECK(gradient < 0.85);
  CHECK(mean.z < 0.005);
  CHECK(lowest > 0.024);
  CHECK(warnings.messages.empty());
}

TEST_CASE("the example's drum keeps its balls, lifts them up one side and lets them tumble") {
  const Warnings warnings;
  Example scene = load("rotating_drum.toml");
  scene.world.advance(scene.steps / 3);
  Vec3 center;
  double furthest = 0;
  double deepest = 0;
  int carried = 0;
  int tumbling = 0;
  for (const BodyHandle ball : scene.namedBodies.at("balls")) {
    const Vec3 position = scene.world.position(ball);
    const Vec3 slip = scene.world.velocity(ball) - cross({0, 0, 1}, position);
    center += position;
    furthest = std::max(furthest, std::hypot(position.x, position.y));
    deepest = std::max(deepest, std::abs(position.z));
    carried += length(slip) < 0.25 ? 1 : 0;
    tumbling += length(slip) > 1 ? 1 : 0;
  }
  CHECK(furthest < 0.97);
  CHECK(deepest < 0.27);
  const double tilt = std::atan2(center.x, -center.y);
  CHECK(tilt > 0.45);
  CHECK(tilt < 1);
  CHECK(carried > 100);  // It swings from about 130 to 320 between avalanches.
  CHECK(tumbling > 80);
  CHECK(warnings.messages.empty());
}

TEST_CASE("the example's fountain rises away from its planet, and its drops land and dry up") {
  const Warnings warnings;
  Example scene = load("fountain.toml");
  scene.world.advance(scene.steps);
  std::vector<double> heights;
  for (const BodyHandle drop : emitted(scene)) {
    heights.push_back(length(scene.world.position(drop)) - 10);
  }
  REQUIRE(heights.size() == 1800);  // 6 s at 300 a second
  CHECK(*std::min_element(heights.begin(), heights.end()) > 0.036);
  // The oldest second's drops have landed.
  CHECK(std::count_if(heights.begin(), heights.begin() + 300, [](double h) { return h < 0.2; }) >
        280);

  // The potential is -981 / r, so at 8 m/s from 10.5 m a drop turns back 6 m up, after 1.6 s.
  // Many hit falling drops on the way, so this takes the upper quartile of those of that age.
  const auto ofThatAge = heights.end() - 520;
  std::sort(ofThatAge, ofThatAge + 80);
  CHECK(std::abs(ofThatAge[60] - 6) < 0.6);
  CHECK(warnings.messages.empty());
}

TEST_CASE("the example's sparks stay out of the floor, and die in all three ways") {
  Example scene = load("sparks.toml");
  std::size_t byCause[3]{};
  std::vector<DeathEvent> deaths;
  for (int step = 0; step < 300; ++step) {
    scene.world.step();
    scene.world.deathEvents(deaths);
    for (const DeathEvent& death : deaths) ++byCause[static_cast<int>(death.cause)];
  }
  CHECK(*std::ranges::min_element(byCause) > 1000);
  CHECK(std::ranges::all_of(
      emitted(scene), [&](BodyHandle spark) { return scene.world.position(spark).y > 0.0039; }));
}

TEST_CASE("the example's wall stands until the volley knocks it down") {
  const Warnings warnings;
  Example scene = load("wall.toml");
  scene.world.advance(20);
  CHECK(std::abs(rangeOver(scene, "odd courses", heightOfPoint).second - 2.375) < 0.005);
  scene.world.advance(scene.steps - 20);
  CHECK(rangeOver(scene, "odd courses", heightOfPoint).second < 1.5);
  CHECK(rangeOver(scene, "odd courses", heightOfPoint).first > 0.12);
  CHECK(rangeOver(scene, "capsules", heightOfPoint).first > 0.125);
  CHECK(warnings.messages.empty());
}

TEST_CASE("the example's chain holds its ball, which fells the tower, and its motor turns") {
  const Warnings warnings;
  Example scene = load("chain.toml");
  CHECK(runAndWatchJoints(scene) < 0.02);
  CHECK(rangeOver(scene, "tower", heightOfPoint).second < 1);
  CHECK(std::abs(scene.world.jointState(scene.namedJoints.at("motor")).angle - 1.5 * 7) < 0.3);
  CHECK(warnings.messages.empty());
}

TEST_CASE("the example's planet gathers all but its moon and the barrel in its zone") {
  const Warnings warnings;
  Example scene = load("planet.toml");
  CHECK(runAndWatchJoints(scene) < 0.03);
  const auto altitudeOf = [](Vec3 point) { return length(point) - 4; };
  for (const char* name : {"crates", "torso", "head", "forearms", "shins"}) {
    INFO(name);
    CHECK(rangeOver(scene, name, altitudeOf).first > 0.04);
    CHECK(rangeOver(scene, name, altitudeOf).second < 1);
  }
  for (const BodyHandle particle : scene.world.particles(scene.namedSoftBodies.at("jelly")[0]))
    CHECK(std::abs(altitudeOf(scene.world.position(particle)) - 0.7) < 0.7);
  CHECK(std::abs(length(scene.position("moon")) - 7.5) < 0.02);
  CHECK(altitudeOf(scene.position("barrel")) > 0.55);
  CHECK(warnings.messages.empty());
}

}  // namespace fieldstep::test
