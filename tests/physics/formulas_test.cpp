#include <numbers>

#include "tests/physics/accuracy.h"

namespace fieldstep::test {
namespace {

/// Runge and Kutta's fourth-order method, for a position and a velocity.
template <class Acceleration>
Vec3 placeAfter(double seconds, int steps, Vec3 p, Vec3 v, Acceleration at) {
  const double h = seconds / steps;
  for (int step = 0; step < steps; ++step) {
    const Vec3 a1 = at(p, v);
    const Vec3 v2 = v + a1 * (h / 2);
    const Vec3 a2 = at(p + v * (h / 2), v2);
    const Vec3 v3 = v + a2 * (h / 2);
    const Vec3 a3 = at(p + v2 * (h / 2), v3);
    const Vec3 v4 = v + a3 * h;
    const Vec3 a4 = at(p + v3 * h, v4);
    p += (v + (v2 + v3) * 2 + v4) * (h / 6);
    v += (a1 + (a2 + a3) * 2 + a4) * (h / 6);
  }
  return p;
}

World spaceWith(Integrator integrator) { return World({.gravity = {}, .integrator = integrator}); }

auto bothIntegrators() {
  return Catch::Generators::values({Integrator::SemiImplicitEuler, Integrator::Leapfrog});
}

TEST_CASE("one formula settles every size at Stokes's speed") {
  const Accuracy accuracy("Stokes settling");
  World world({.integrator = GENERATE(bothIntegrators())});
  world.fields().add(
      formulaField(
          {.constants = {{"mu", 1e-3}}, .actsAs = ActsAs::Wind, .coefficient = "6*pi*mu*radius"}),
      Units::Force);
  for (int i = 0; i <= 30; ++i) {
    const double radius = 1e-6 * std::pow(10, i / 10.0);
    world.addBody({.position = {1.0 * i, 0, 0}, .mass = massOfBall(radius), .radius = radius});
  }
  world.advance(600);
  for (const BodyHandle body : world.bodies()) {
    const double radius = world.body(body).radius;
    accuracy.compare(world.velocity(body).y, -2 * 2500 * 9.81 * radius * radius / (9 * 1e-3));
  }
}

TEST_CASE("a magnetic mirror keeps a body's speed, and turns it back where it should") {
  const double strength = GENERATE(20.0, 200.0, 2000.0);
  World world = spaceWith(GENERATE(bothIntegrators()));
  world.fields().add(
      formulaField({{"-b*x*z", "-b*y*z", "b*(1 + z^2)"}, {{"b", strength}}, ActsAs::Magnetic}),
      Units::Force);
  const double part = std::sqrt(0.5);
  const BodyHandle body = world.addBody({{0, part / strength, 0}, {part, 0, part}});
  double furthest = 0;
  for (int step = 0; step < 1800; ++step) {
    world.step();
    furthest = std::max(furthest, std::abs(world.position(body).z));
  }
  CAPTURE(strength);
  CHECK(std::abs(length(world.velocity(body)) - 1) < 1e-11);
  Accuracy("Magnetic mirror").compare(furthest, 1);
}

TEST_CASE("charges of either sign drift at E x B") {
  const Accuracy accuracy("E × B drift");
  const double strength = 50 * GENERATE(from_range(kScales));
  World world = spaceWith(GENERATE(bothIntegrators()));
  world.fields().add(formulaField({{0, "3*b*charge", 0}, {{"b", strength}}}), Units::Force);
  world.fields().add(
      formulaField({.value = {0, 0, strength}, .actsAs = ActsAs::Magnetic, .charge = "charge"}),
      Units::Force);
  for (const double charge : {1.0, -1.0, 2.0})
    world.setAttribute(world.addBody(), "charge", charge);
  world.advance(static_cast<std::uint64_t>(60 * 2000 / strength) + 60);
  for (const Vec3 place : world.positions()) accuracy.compare(place.x / world.time(), 3);
}

TEST_CASE("bodies in a Taylor-Green flow follow an independent integrator") {
  const Accuracy accuracy("Taylor-Green flow");
  const double size = GENERATE(from_range(kScales));
  const double pace = GENERATE(from_range(kScales));
  const double grip = GENERATE(1.0, 10.0, 1000.0) * pace;
  World world = spaceWith(GENERATE(bothIntegrators()));
  world.fields().add(formulaField({{"u*sin(x/l)*cos(y/l)", "-u*cos(x/l)*sin(y/l)", 0},
                                   {{"u", size * pace}, {"l", size}},
                                   ActsAs::Wind,
                                   grip}),
                     Units::Acceleration);
  const Vec3 start = Vec3{1, 0.5, 0} * size;
  const BodyHandle body = world.addBody({start});
  world.advance(static_cast<std::uint64_t>(300 / pace));
  const Vec3 expected = placeAfter(world.time(), 20'000, start, {}, [&](Vec3 p, Vec3 v) {
    const Vec3 flow{std::sin(p.x / size) * std::cos(p.y / size),
                    -std::cos(p.x / size) * std::sin(p.y / size), 0};
    return (flow * (size * pace) - v) * grip;
  });
  CAPTURE(size, pace, grip);
  accuracy.compare(length(world.position(body) - expected), 0, 2 * std::numbers::pi * size);
}

TEST_CASE("tracers stay on their circles in an eddy") {
  const double pace = 6 * GENERATE(from_range(kScales));
  World world = spaceWith(GENERATE(bothIntegrators()));
  world.fields().add(formulaField({{"-w*y", "w*x", 0}, {{"w", pace}}, ActsAs::Wind, 1e9}),
                     Units::Force);
  const BodyHandle body = world.addBody({{1, 0, 0}});
  world.advance(static_cast<std::uint64_t>(3600 / pace));
  CAPTURE(pace);
  Accuracy("Tracers").compare(length(world.position(body)), 1);
}

TEST_CASE("an eccentric orbit comes back to its far point") {
  const double period = GENERATE(from_range(kScales));
  const Integrator integrator = GENERATE(bothIntegrators());
  const double pace = 2 * std::numbers::pi / period;
  World world = spaceWith(integrator);
  world.fields().add(
      formulaField({{"-k*x/(x^2 + y^2)^1.5", "-k*y/(x^2 + y^2)^1.5", 0}, {{"k", pace * pace}}}),
      Units::Force);
  const BodyHandle body = world.addBody({{1.9, 0, 0}, {0, pace * std::sqrt(0.1 / 1.9), 0}});
  world.advance(static_cast<std::uint64_t>(300 * period));
  double reach = 0;
  for (int step = 0; step < std::max(90 * period, 100.0); ++step) {
    world.step();
    reach = std::max(reach, length(world.position(body)));
  }
  CAPTURE(period, integrator);
  Accuracy("Eccentric orbit").compare(reach, 1.9);
}

TEST_CASE("a brief pulse gives its impulse") {
  const double seconds = GENERATE(5e-4, 2e-3, 1e-2);
  World world = spaceWith(GENERATE(bothIntegrators()));
  world.fields().add(
      formulaField({{"exp(-age/s)/s", "exp(-(t/s - 5)^2)/(s*sqrt(pi))", 0}, {{"s", seconds}}}),
      Units::Force);
  const BodyHandle body = world.addBody();
  world.advance(12);
  CAPTURE(seconds);
  Accuracy("Pulse").compare(world.velocity(body).x, 1);
  Accuracy("Pulse").compare(world.velocity(body).y, 1);
}

TEST_CASE("heated bodies spread evenly where the drag varies") {
  const double rate = GENERATE(100.0, 1e3, 1e6);
  const Integrator integrator = GENERATE(bothIntegrators());
  World world({.gravity = {}, .integrator = integrator, .periodic = {{}, {1, 1, 1}}});
  world.fields().add(formulaField({.constants = {{"c", rate}},
                                   .actsAs = ActsAs::Wind,
                                   .coefficient = "c*(1 + 0.8*sin(2*pi*x))",
                                   .kt = "0.04*c"}),
                     Units::Acceleration);
  for (int i = 0; i < 8000; ++i) world.addBody({.position = {i / 8000.0, 0, 0}, .mass = 2});
  world.advance(240);
  double lean = 0;
  for (const Vec3 place : world.positions())
    lean += std::sin(2 * std::numbers::pi * place.x) / 8000;
  CAPTURE(rate, integrator);
  Accuracy("Uneven drag").compare(lean, 0, 1);
}

TEST_CASE("a stiff formula keeps its energy") {
  const Accuracy accuracy("Quartic well");
  const double stiffness = GENERATE(1.0, 1e4, 1e8);
  World world = spaceWith(GENERATE(bothIntegrators()));
  world.fields().add(formulaField({{"-k*x^3", 0, 0}, {{"k", stiffness}}}), Units::Force);
  const BodyHandle body = world.addBody({.velocity = {std::sqrt(stiffness / 2), 0, 0}});
  double furthest = 0;
  for (int step = 0; step < 600; ++step) {
    world.step();
    furthest = std::max(furthest, std::abs(world.position(body).x));
  }
  CAPTURE(stiffness);
  accuracy.compare(furthest, 1);
}

TEST_CASE("a pull or a friction of fixed size needs no endless substeps at its centre") {
  World world = spaceWith(GENERATE(bothIntegrators()));
  const auto against = [](const std::string& v) {
    const std::string size = "/max(sqrt(" + v + "x^2 + " + v + "y^2), 1e-300)";
    return formulaField({{'-' + v + 'x' + size, '-' + v + 'y' + size, 0}});
  };
  world.fields().add(against(""), Units::Force, {.groups = 1});
  world.fields().add(against("v"), Units::Force, {.groups = 2});
  const BodyHandle pulled = world.addBody(
      {.position = {1, 0.5, 0}, .velocity = {0, 1, 0}, .linearDamping = 4, .groups = 1});
  const BodyHandle sliding = world.addBody({.velocity = {3, 4, 0}, .groups = 2});
  world.advance(1200);
  CHECK(world.substepsTaken() == 4);
  CHECK(length(world.position(pulled)) < 1e-3);
  CHECK(std::abs(length(world.position(sliding)) / 12.5 - 1) < 0.005);
}

double meanSquareOf(Vec3View vectors, double scale) {
  double sum = 0;
  for (const Vec3 one : vectors) sum += dot(one, one);
  return sum * scale / (3.0 * static_cast<double>(vectors.size()));
}

TEST_CASE("a thermal field gives its temperature, and Einstein's diffusion, at any coefficient") {
  const double rate = GENERATE(2.0, 60.0, 240.0, 1e3, 1e5, 1e8);
  const double mass = GENERATE(1e-15, 3.0);
  const Integrator integrator = GENERATE(bothIntegrators());
  constexpr double kKt = 0.3;
  World world = spaceWith(integrator);
  world.fields().add(thermalField(kKt, rate * mass, 5), Units::Force);
  const std::vector<Vec3> origins(8000);
  world.addBodies({origins}, {.mass = mass});
  world.advance(rate < 10 ? 240 : 60);
  CAPTURE(rate, mass, integrator);
  Accuracy("Temperature").compare(meanSquareOf(world.velocities(), mass), kKt);
  const double seconds = world.time() - (1.5 - 2 * std::exp(-rate * world.time())) / rate;
  Accuracy("Diffusion")
      .compare(meanSquareOf(world.positions(), 1 / (2 * seconds)), kKt / (rate * mass));
}

TEST_CASE("heated bodies in a trap spread as Boltzmann says") {
  const double rate = GENERATE(10.0, 1e3, 1e6);
  const Integrator integrator = GENERATE(bothIntegrators());
  const double stiffness = GENERATE(10.0, 55.0) * rate;
  World world = spaceWith(integrator);
  world.fields().add(thermalField(2, rate), Units::Force);
  world.fields().add(ForceField(SpringParameters{{}, stiffness}), Units::Force);
  const std::vector<Vec3> origins(8000);
  world.addBodies({origins});
  world.advance(90);
  CAPTURE(rate, stiffness, integrator);
  Accuracy("Heat in a trap").compare(meanSquareOf(world.positions(), stiffness), 2);
}

}  // namespace
}  // namespace fieldstep::test
