#include <algorithm>
#include <numbers>

#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

WorldSettings with(Integrator integrator, WorldSettings settings) {
  settings.integrator = integrator;
  return settings;
}

/// The power of dt with which the error after one second falls.
double orderOf(const std::function<double(int steps)>& errorAfter) {
  return std::log2(errorAfter(100) / errorAfter(200));
}

ForceField spring(double stiffness) {
  return customField([=](Vec3 p, Vec3, double) { return p * -stiffness; }, {.pure = true});
}

}  // namespace

TEST_CASE("free fall follows the discrete parabola, and under leapfrog the exact one") {
  const WorldSettings settings{.dt = 0.25, .substeps = 4, .gravity = {0, -8, 0}};
  const BodyDef thrown{.velocity = {3, 0, 0}, .mass = 4, .gravityScale = 0.5};
  World euler(settings);
  World leapfrog(with(Integrator::Leapfrog, settings));
  for (World* world : {&euler, &leapfrog}) {
    world->addBody(thrown);
    world->advance(8);
    CHECK(world->time() == 2);
    CHECK(world->velocities()[0] == Vec3{3, -8, 0});
  }
  CHECK(euler.positions()[0] == Vec3{6, -4 * 2 * (2 + 0.0625) / 2, 0});
  CHECK(leapfrog.positions()[0] == Vec3{6, -8, 0});
}

TEST_CASE("damping divides velocity by 1 + h * damping in each substep") {
  World world(weightless(1, 4));
  world.addBody({.velocity = {16, 0, 0}, .linearDamping = 4});
  world.step();
  CHECK(world.velocities()[0].x == 1);
}

TEST_CASE("a falling body reaches its terminal velocity relative to the wind") {
  World world({.gravity = {0, -10, 0}});
  world.fields().add(windField({3, 0, 0}, 4), Units::Force);
  world.addBody({.mass = 2});
  world.advance(1200);
  CHECK(length(world.velocities()[0] - Vec3{3, -5, 0}) < 1e-9);
}

TEST_CASE("a queued force acts through all of one step's substeps, and no longer") {
  World world(weightless(0.25, GENERATE(1, 4, 16)));
  const BodyHandle other = world.addBody();
  const BodyHandle body = world.addBody({.mass = 2});
  world.applyForce(body, {5, 0, 0});
  world.applyForce(body, {3, 0, 0});
  world.advance(GENERATE(1, 2));
  CHECK(world.velocity(body).x == 1);
  world.step();
  CHECK(world.velocity(body).x == 1);
  CHECK(world.velocity(other) == Vec3{});
}

TEST_CASE("a timed field acts in just the substeps within its window") {
  World world(weightless(1, 4));
  world.fields().add(uniformGravityField({1, 0, 0}), Units::Force,
                     {.startTime = 0.5, .stopTime = 2.25});
  world.addBody();
  world.advance(5);
  CHECK(world.velocities()[0].x == 1.75);
}

TEST_CASE("Euler is first order and leapfrog second") {
  const auto [integrator, order] =
      GENERATE(std::pair(Integrator::SemiImplicitEuler, 1), std::pair(Integrator::Leapfrog, 2));
  const auto worldFor = [integrator = integrator](int steps, Vec3 gravity = {}) {
    return World(with(integrator, {.dt = 1.0 / steps, .substeps = 2, .gravity = gravity}));
  };

  const auto circularOrbit = [&](int steps) {
    World world = worldFor(steps);
    world.fields().add(radialField({}, -1), Units::Acceleration);
    world.addBody({.position = {1, 0, 0}, .velocity = {0, 1, 0}});
    world.advance(steps);
    return length(world.positions()[0] - Vec3{std::cos(1.0), std::sin(1.0), 0});
  };
  const auto fallWithDragAndDamping = [&](int steps) {
    World world = worldFor(steps, {0, -6, 0});
    world.fields().add(dragField(4), Units::Force);
    world.addBody({.velocity = {3, 0, 0}, .mass = 2, .linearDamping = 1});
    world.advance(steps);
    const double spent = 1 - std::exp(-3.0);
    return length(world.positions()[0] - Vec3{spent, -2 * (1 - spent / 3), 0});
  };
  const auto forceThatGrowsWithTime = [&](int steps) {
    World world = worldFor(steps);
    world.fields().add(customField([](Vec3, Vec3, double t) {
                         return Vec3{12 * t * t, 0, 0};
                       }),
                       Units::Force);
    world.addBody();
    world.advance(steps);
    return std::abs(world.velocities()[0].x - 4);
  };
  CHECK(std::abs(orderOf(circularOrbit) - order) < 0.05);
  CHECK(std::abs(orderOf(fallWithDragAndDamping) - order) < 0.05);
  CHECK(std::abs(orderOf(forceThatGrowsWithTime) - order) < 0.05);
}

TEST_CASE("an orbit keeps its radius for 100 turns") {
  World world(with(GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog),
                   weightless(1.0 / 60, GENERATE(1, 4))));
  world.fields().add(radialField({}, -981), Units::Acceleration);
  world.addBody({.position = {30, 0, 0}, .velocity = {0, 0, 5.71839}});
  double worst = 0;
  while (world.time() < 100 * 2 * std::numbers::pi * 30 / 5.71839) {
    world.advance(10);
    worst = std::max(worst, std::abs(length(world.positions()[0]) - 30));
  }
  CHECK(worst < 0.05);
}

TEST_CASE("a spring keeps its energy when sampled per substep, and gains when sampled per step") {
  const double stiffness = 4 * std::numbers::pi * std::numbers::pi;
  const auto gainOverTenSeconds = [&](FieldSampling sampling) {
    World world({.gravity = {}, .fieldSampling = sampling});
    world.fields().add(spring(stiffness), Units::Force);
    world.addBody({.position = {1, 0, 0}});
    world.advance(600);
    const Vec3 p = world.positions()[0];
    const Vec3 v = world.velocities()[0];
    return dot(p, p) + dot(v, v) / stiffness;
  };
  CHECK(std::abs(gainOverTenSeconds(FieldSampling::PerSubstep) - 1) < 0.02);
  CHECK(std::abs(gainOverTenSeconds(FieldSampling::PerStep) - 12) < 0.5);
}

TEST_CASE(
    "stiff drag takes a step of backward Euler, and so does mild drag if it is to be stable") {
  WorldSettings settings = weightless(0.1);
  settings.stableDrag = GENERATE(false, true);
  const double coefficient = GENERATE(2, 50);
  World world(settings);
  world.fields().add(GENERATE(false, true) ? dragField(coefficient) : windField({}, coefficient),
                     GENERATE(Units::Force, Units::Acceleration));
  world.addBody({.velocity = {10, 0, 0}});
  world.step();
  const double expected =
      coefficient == 2 && !settings.stableDrag ? 8 : 10 / (1 + coefficient / 10);
  CHECK(std::abs(world.velocities()[0].x - expected) < 1e-12);
}

TEST_CASE("drag never reverses or speeds up a body") {
  World world({.dt = 0.1,
               .substeps = GENERATE(1, 4),
               .gravity = {},
               .fieldSampling = GENERATE(FieldSampling::PerSubstep, FieldSampling::PerStep),
               .integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog),
               .stableDrag = GENERATE(false, true)});
  world.fields().add(dragField(GENERATE(50, 1e6)), Units::Force);
  world.fields().add(volumeField(dragField(900), {.radius = 50, .falloff = 90}),
                     Units::Acceleration);
  world.addBody({.velocity = {10, 0, 0}, .mass = 0.5, .linearDamping = GENERATE(0.0, 20.0)});
  for (double before = 10; world.stepCount() < 5; before = world.velocities()[0].x) {
    world.step();
    CHECK(world.velocities()[0].x >= 0);
    CHECK(world.velocities()[0].x < before);
  }
}

TEST_CASE("far from the origin, a move too small to register keeps its velocity") {
  World world(
      with(GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog), weightless(4e-3, 4)));
  world.addBody({.position = {1e9, 0, 0}, .velocity = {1e-5, 0, 0}});
  world.advance(100);
  CHECK(world.positions()[0].x == 1e9);
  CHECK(world.velocities()[0].x == 1e-5);
}

}  // namespace fieldstep::test
