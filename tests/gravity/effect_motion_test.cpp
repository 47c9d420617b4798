#include <numbers>

#include "tests/gravity/support.h"

namespace fieldstep::test {
namespace {

constexpr double kDt = 1.0 / 60;

using Entries = std::vector<std::pair<ForceField, Units>>;

struct Flight {
  std::string name;
  BodyDef end;
  double speedError = 0;  ///< The most that the speed strayed from its first value, as a fraction.
};

/// Flies a body under each scheme of a World, and last through a ForceFieldSystem.
std::vector<Flight> flyEveryWay(const Entries& entries, const BodyDef& start, int steps,
                                Vec3 gravity = {}) {
  std::vector<Flight> flights;
  const auto fly = [&](const std::string& name, const std::function<BodyDef()>& step) {
    Flight flight{name, start};
    for (int i = 0; i < steps; ++i) {
      flight.end = step();
      const double error = std::abs(length(flight.end.velocity) / length(start.velocity) - 1);
      flight.speedError = std::max(flight.speedError, error);
    }
    flights.push_back(flight);
  };
  for (const WorldSettings& settings : everyScheme({.gravity = gravity})) {
    World world(settings);
    for (const auto& [field, units] : entries) world.fields().add(field, units);
    world.addBody();  // So that bodies differ in mass.
    const BodyHandle body = world.addBody(start);
    fly(schemeName(settings), [&] {
      world.step();
      return world.body(body);
    });
  }
  PhysicsWorld world({.dimension = Dimension::Three, .gravity = gravity});
  Actor actor(world, ball(start.mass), {start.position});
  actor.body.setLinearVelocity(start.velocity);
  ForceFieldSystem system;
  system.track(world);
  for (const auto& [field, units] : entries) system.addField(field, units);
  fly("ForceFieldSystem", [&] {
    system.fixedUpdate(world.time());
    world.step(kDt);
    return BodyDef{actor.node.position(), actor.body.linearVelocity()};
  });
  return flights;
}

}  // namespace

TEST_CASE("a spring keeps its energy for a minute at the default settings") {
  const double stiffness = 4 * std::numbers::pi * std::numbers::pi;
  const double restLength = GENERATE(0.0, 3.0);
  World world({.gravity = {}});
  world.fields().add(springField({}, stiffness, restLength), Units::Force);
  const BodyHandle bob = world.addBody({.position = {restLength + 1, 0, 0}});
  double worst = 0;
  for (int step = 1; step <= 3600; ++step) {
    world.step();
    const double stretch = world.position(bob).x - restLength;
    const double speed = length(world.velocity(bob));
    worst = std::max(worst, std::abs(stretch * stretch + speed * speed / stiffness - 1));
    if (step == 30) CHECK(std::abs(stretch + 1) < 1e-3);
  }
  CHECK(worst < 0.015);
}

TEST_CASE("a gyration keeps its energy and its circle for a minute") {
  // Both ways of giving the charge turn a body of 3 kg at 1 rad/s.
  const Entries entries = GENERATE(Entries{{magneticField({0, 0, 1.5}, 2), Units::Force}},
                                   Entries{{magneticField({0, 0, -1}, -1), Units::Acceleration}});
  for (const Flight& flight : flyEveryWay(entries, {{0, 2, 0}, {2, 0, 0.5}, 3}, 3600)) {
    INFO(flight.name);
    CHECK(flight.speedError < 1e-11);
    CHECK(flight.end.velocity == Within{{2 * std::cos(60), -2 * std::sin(60), 0.5}, 0.005});
    CHECK(flight.end.position == Within{{2 * std::sin(60), 2 * std::cos(60), 30}, 0.02});
  }
}

TEST_CASE("magnetic fields keep the speed of any mass, together and through a volume's falloff") {
  const ForceField strong = magneticField({10, -20, 30}, 2);
  const ForceField fading = volumeField(strong, {.radius = 40, .falloff = 40});
  const ForceField other = magneticField({3, 1, 0});
  const Vec3 velocity{1, 2, -2};
  for (const Entries& entries : {Entries{{strong, Units::Force}}, Entries{{fading, Units::Force}},
                                 Entries{{strong, Units::Force}, {other, Units::Acceleration}},
                                 Entries{{other, Units::Force}, {fading, Units::Acceleration}}}) {
    for (const double mass : {1e-3, 1.0, 7.0, 1e3}) {
      for (const Flight& flight : flyEveryWay(entries, {{20, 0, 0}, velocity, mass}, 120)) {
        INFO(flight.name << ", " << entries.size() << " fields, mass " << mass);
        CHECK(flight.speedError < 1e-12);
        CHECK(length(flight.end.position - Vec3{20, 0, 0} - velocity * 2) > 0.01);
      }
    }
  }
}

TEST_CASE("opposite magnetic fields cancel, and a volume's weight slows the turn") {
  const ForceField field = magneticField({0, 0, 2});
  const Entries opposed{{field, Units::Force}, {magneticField({0, 0, -1}), Units::Acceleration}};
  for (const Flight& flight : flyEveryWay(opposed, {{}, {1, 0, 0}, 2}, 60)) {
    INFO(flight.name);
    CHECK(flight.end.velocity == about({1, 0, 0}));
  }
  // Halfway through the falloff the weight is a half.
  const Volume slab{VolumeShape::Box, {0, 0, 1}, 0, {100, 100, 2}, 2};
  for (const Flight& flight :
       flyEveryWay({{volumeField(field, slab), Units::Force}}, {{}, {1, 0, 0}}, 60)) {
    INFO(flight.name);
    CHECK(flight.end.velocity == Within{{std::cos(1), -std::sin(1), 0}, 1e-4});
  }
}

TEST_CASE("a ForceFieldSystem turns a velocity over its world's last dt") {
  PhysicsWorld world(plain());
  Actor actor(world, ball(2));
  actor.body.setLinearVelocity({3, 0, 0});
  ForceFieldSystem system;
  system.track(world);
  world.step(0.25);
  system.addField(magneticField({0, 0, 1.6}), Units::Force);
  system.fixedUpdate(world.time());
  world.step(0.25);
  // A Boris rotation turns by 2 * atan(rate * dt / 2).
  const double angle = 2 * std::atan(0.1);
  CHECK(actor.body.linearVelocity() == about({3 * std::cos(angle), -3 * std::sin(angle), 0}));
}

TEST_CASE("a charge drifts across a magnetic field and a force or gravity") {
  const bool byGravity = GENERATE(false, true);
  Entries entries{{magneticField({0, 0, 4}), Units::Force}};
  if (!byGravity) entries.emplace_back(uniformGravityField({0, 6, 0}), Units::Force);
  const Vec3 gravity{0, byGravity ? 3.0 : 0.0, 0};
  const Vec3 drift{1.5, 0, 0};
  for (const Flight& flight : flyEveryWay(entries, {{}, {0, 0.5, 0}, 2}, 3600, gravity)) {
    INFO(flight.name);
    CHECK(flight.end.position / 60 == Within{drift, 0.06});
  }
  for (const Integrator integrator : {Integrator::SemiImplicitEuler, Integrator::Leapfrog}) {
    World world({.gravity = gravity, .integrator = integrator});
    for (const auto& [field, units] : entries) world.fields().add(field, units);
    const BodyHandle body = world.addBody({{}, drift, 2});
    world.advance(100);
    CHECK(world.velocity(body) == about(drift));
  }
}

TEST_CASE("quadratic drag brings a falling body to its terminal speed in the wind") {
  const Warnings warnings;
  const Entries air{{quadraticDragField(0.2, {3, 0, 0}), Units::Force}};
  for (const Flight& flight : flyEveryWay(air, {{}, {0, 1, 0}, 2}, 1800, {0, -10, 0})) {
    INFO(flight.name);
    CHECK(flight.end.velocity == Within{{3, -10, 0}, 1e-9});
  }
  CHECK(warnings.messages.empty());
}

TEST_CASE("stiff quadratic drag takes a step of backward Euler") {
  const WorldSettings settings = weightless(0.1);
  const double wind = GENERATE(0.0, -10.0);
  World world(settings);
  world.fields().add(quadraticDragField(5, {wind, 0, 0}),
                     GENERATE(Units::Force, Units::Acceleration));
  const BodyHandle body = world.addBody({.velocity = {wind + 10, 0, 0}});
  world.step();
  const double throughAir = world.velocity(body).x - wind;
  CHECK(throughAir + 0.1 * 5 * throughAir * throughAir == about(10));
}

TEST_CASE("the drag of water and of a wind grid may be stiff too") {
  const VectorGrid calm({1, 1, 1}, {-9, -9, -9}, {9, 9, 9}, {Vec3{}});
  for (const ForceField& field :
       {buoyancyField({.point = {0, 9, 0}, .drag = 50}), gridWindField(calm, 50)}) {
    World world({.dt = 0.1, .substeps = 1, .gravity = {}});
    world.fields().add(field, Units::Force);
    const BodyHandle body = world.addBody({.velocity = {10, 0, 0}});
    world.step();
    CHECK(world.velocity(body) == about({10.0 / 6, 0, 0}));
  }
}

TEST_CASE("a floating body settles where its lift matches its weight and goes with the flow") {
  const ForceField water = buoyancyField(
      {.point = {0, 5, 0}, .strength = 60, .depth = 1.5, .drag = 18, .flow = {1, 0, 0}});
  for (const Flight& flight :
       flyEveryWay({{water, Units::Force}}, {{0, 7, 0}, {0, 0, 1}, 2}, 1800, {0, -10, 0})) {
    INFO(flight.name);
    CHECK(std::abs(flight.end.position.y - 4.5) < 1e-9);
    CHECK(flight.end.velocity == Within{{1, 0, 0}, 1e-9});
  }
}

TEST_CASE("an explosion gives the impulse of its force over its duration") {
  for (const WorldSettings& settings : everyScheme(weightless(1.0 / 64, 4))) {
    World world(settings);
    world.fields().add(
        explosionField({.strength = 64, .radius = 8, .time = 0.25, .duration = 0.125}),
        Units::Force);
    // Too heavy to move far while it lasts.
    const BodyHandle body = world.addBody({.position = {0, 0, 2}, .mass = 1e9});
    world.advance(64);
    INFO(schemeName(settings));
    CHECK(world.velocity(body) * 1e9 == Within{{0, 0, 6}, 1e-6});
  }
}

TEST_CASE("an explosion wakes the sleepers in its reach when it goes off") {
  const ExplosionParameters blast{.strength = 8, .radius = 4, .time = 1, .duration = 0.25};
  World world(weightless(0.25));
  if (GENERATE(false, true)) {
    world.fields().add(explosionField(blast), Units::Force);
  } else {
    world.fields().setParameters(world.fields().add(dragField(1), Units::Force), blast);
  }
  const BodyHandle close = world.addRigidBody({.pose = {{2, 0, 0}}});
  const BodyHandle distant = world.addRigidBody({.pose = {{5, 0, 0}}});
  world.sleep(close);
  world.sleep(distant);
  world.advance(4);
  CHECK(world.isSleeping(close));
  world.advance(3);
  CHECK(world.velocity(close) == about({1, 0, 0}));
  CHECK(world.isSleeping(distant));
}

TEST_CASE("an explosion in a ForceFieldSystem wakes the sleepers in its reach") {
  PhysicsWorld world(plain());
  Actor close(world, ball(), {{2, 0, 0}});
  Actor distant(world, ball(), {{5, 0, 0}});
  putToSleep(world, close.body);
  putToSleep(world, distant.body);
  const ForceField blast =
      explosionField({.strength = 8, .radius = 4, .time = 1, .duration = 0.25});
  ForceFieldSystem system;
  system.track(world);
  system.addField(GENERATE(false, true) ? blast : volumeField(blast, {.radius = 9}), Units::Force);
  while (world.time() < 1.5) {
    CHECK(close.body.sleeping() == (world.time() <= 1));
    system.fixedUpdate(world.time());
    world.step(0.25);
  }
  CHECK(close.body.linearVelocity() == about({1, 0, 0}));
  CHECK(distant.body.sleeping());
}

}  // namespace fieldstep::test
