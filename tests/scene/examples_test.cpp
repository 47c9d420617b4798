#include <algorithm>

#include "fieldstep/scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

struct Example : Scene {
  Vec3 position(const char* name) const { return world.position(namedBodies.at(name).front()); }
  Vec3 velocity(const char* name) const { return world.velocity(namedBodies.at(name).front()); }
};

Example load(const char* name) {
  const Warnings quiet;
  return {loadScene(sourceFile("examples/scenes") / name)};
}

Vec3 fromAxis(Vec3 point) { return {point.x, 0, point.z}; }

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

}  // namespace fieldstep::test
