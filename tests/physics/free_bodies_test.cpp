#include <cmath>

#include "fieldstep/fieldstep.h"
#include "tests/physics/accuracy.h"

namespace fieldstep::test {
namespace {

/// The ways to step one body under a field.
enum class Driver { Euler, Leapfrog, PerStep, Arrays, System };

struct State {
  Vec3 position;
  Vec3 velocity;
};

struct Trial {
  ForceField field;
  double mass = 1;
  Vec3 gravity{};
  State start{};
  int steps = 120;
};

/// After each step.
std::vector<State> run(Driver driver, const Trial& trial) {
  std::vector<State> states;
  if (driver == Driver::System) {
    PhysicsWorld world({.dimension = Dimension::Three, .gravity = trial.gravity});
    ForceFieldSystem system;
    system.addField(trial.field, Units::Force);
    system.track(world);
    Node node(Pose{trial.start.position});
    RigidBody& body = node.attach(RigidBody({.type = BodyType::Dynamic, .mass = trial.mass}));
    world.addBody(node);
    body.setLinearVelocity(trial.start.velocity);
    for (int step = 0; step < trial.steps; ++step) {
      body.wake();
      system.fixedUpdate(world.time());
      world.step(kDt);
      states.push_back({node.position(), body.linearVelocity()});
    }
    return states;
  }

  WorldSettings settings{.gravity = trial.gravity};
  if (driver == Driver::Leapfrog) settings.integrator = Integrator::Leapfrog;
  if (driver == Driver::PerStep) settings.fieldSampling = FieldSampling::PerStep;
  World world(settings);
  world.fields().add(trial.field, Units::Force);
  State state = trial.start;
  const BodyHandle body = world.addBody({state.position, state.velocity, trial.mass});
  ArrayStepper stepper(world);
  for (int step = 0; step < trial.steps; ++step) {
    if (driver == Driver::Arrays) {
      stepper.step({.count = 1,
                    .positions = &state.position,
                    .velocities = &state.velocity,
                    .mass = trial.mass});
    } else {
      world.step();
      state = {world.position(body), world.velocity(body)};
    }
    states.push_back(state);
  }
  return states;
}

Driver anyDriver() {
  return GENERATE(Driver::Euler, Driver::Leapfrog, Driver::PerStep, Driver::Arrays, Driver::System);
}

constexpr Vec3 kDown{0, -kGravity, 0};

}  // namespace

TEST_CASE("a body reaches its terminal speed under drag of any stiffness, and never reverses") {
  const Accuracy accuracy("Terminal speed");
  const Driver driver = anyDriver();
  for (const double rate : {10.0, 100.0, 300.0, 1e3, 1e5, 1e8}) {
    for (const bool isQuadratic : {false, true}) {
      CAPTURE(driver, rate, isQuadratic);
      const double mass = 1 / rate;
      const double speed = kGravity / rate;
      const ForceField drag = isQuadratic ? quadraticDragField(1 / speed) : dragField(1);
      const std::vector<State> fall = run(driver, {drag, mass, kDown});
      accuracy.compare(fall.back().velocity.y, -speed);
      for (const State& state : run(driver, {drag, mass, {}, {{}, {100 * speed, 0, 0}}, 10}))
        REQUIRE(state.velocity.x >= 0);
    }
  }
}

TEST_CASE("a damped body reaches its terminal speed under either integrator") {
  const Accuracy accuracy("Terminal speed");
  const Integrator integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog);
  for (const double damping : {10.0, 50.0, 100.0, 1e3, 1e8}) {
    CAPTURE(integrator, damping);
    World world({.integrator = integrator});
    const BodyHandle body = world.addBody({.linearDamping = damping});
    world.advance(120);
    accuracy.compare(world.velocity(body).y, -kGravity / damping);
  }
}

TEST_CASE("a spring of any stiffness keeps its amplitude") {
  const Accuracy accuracy("Spring");
  const Driver driver = GENERATE(Driver::Euler, Driver::Leapfrog, Driver::Arrays, Driver::System);
  const bool isFormula = GENERATE(false, true);
  for (const double pace : {6.3, 50.0, 500.0, 5e4}) {
    CAPTURE(driver, pace, isFormula);
    double amplitude = 0;
    const double k = pace * pace / 1000;
    const Trial trial{isFormula ? formulaField({{"-k*x", 0, 0}, {{"k", k}}}) : springField({}, k),
                      0.001,
                      {},
                      {{1, 0, 0}, {}},
                      600};
    for (const State& state : run(driver, trial))
      amplitude = std::max(amplitude, std::abs(state.position.x));
    accuracy.compare(amplitude, 1);
  }
}

TEST_CASE("a charge circles at its gyroradius in a magnetic field of any strength") {
  const Accuracy accuracy("Magnetic field");
  const Driver driver = GENERATE(Driver::Euler, Driver::Leapfrog, Driver::Arrays, Driver::System);
  for (const double pace : {5.0, 50.0, 5e3, 5e4}) {
    CAPTURE(driver, pace);
    const Trial trial{magneticField({0, 0, pace}), 1, {}, {{}, {pace, 0, 0}}, 200};
    double diameter = 0;
    for (const State& state : run(driver, trial))
      diameter = std::max(diameter, std::sqrt(dot(state.position, state.position)));
    accuracy.compare(diameter, 2);
  }
}

TEST_CASE("an explosion gives its impulse, however brief and whenever it goes off") {
  const Accuracy accuracy("Explosion");
  const Driver driver = anyDriver();
  for (const double duration : {2e-5, 0.002, 0.2}) {
    for (const double time : {0.1, 0.1013, 0.1161}) {
      CAPTURE(driver, duration, time);
      const ForceField blast = explosionField(
          {.strength = 1 / duration, .radius = 1e9, .time = time, .duration = duration});
      accuracy.compare(run(driver, {blast, 1, {}, {{1, 0, 0}, {}}, 30}).back().velocity.x, 1);
    }
  }
}

TEST_CASE("an eccentric orbit keeps its energy, once the field's potential is counted") {
  const Accuracy accuracy("Orbit");
  const bool isGravityField = GENERATE(false, true);
  for (const double size : kScales) {
    CAPTURE(isGravityField, size);
    World world({.gravity = {}});
    if (isGravityField) {
      world.addGravityField(
          {.strength = 64 * size, .falloff = GravityFalloff::InverseSquare, .radius = size / 8});
    } else {
      world.fields().add(radialField({}, -size * size * size, size / 8), Units::Acceleration);
    }
    const BodyHandle moon = world.addBody({{size, 0, 0}, {0, 1.2 * size, 0}, 3});
    for (int round = 0; round < 20; ++round) {
      world.advance(60);
      const Vec3 velocity = world.velocity(moon);
      accuracy.compare(1.5 * dot(velocity, velocity) + world.potentialEnergy(moon),
                       3 * (0.72 - 1) * size * size);
    }
  }
}

TEST_CASE("a grain sinks and a ball coasts however slowly, without falling asleep") {
  const Accuracy accuracy("Slow motion");
  const Kind kind = GENERATE(Kind::Particle, Kind::Sphere);
  for (const double scale : kScales) {
    CAPTURE(kind, scale);
    const double speed = 0.002 * scale;
    World water;
    const BodyHandle grain =
        addBall(water, kind, {.linearDamping = kGravity / speed, .radius = 25e-6 * scale});
    water.advance(600);
    accuracy.compare(water.position(grain).y, -10 * speed);

    World table;
    addStatic(table, Plane{});
    const BodyHandle ball = addBall(
        table, kind,
        {.position = {0, 0.01, 0}, .velocity = {speed, 0, 0}, .radius = 0.01, .contact = kSlick});
    table.advance(600);
    accuracy.compare(table.position(ball).x, 10 * speed);
  }
}

TEST_CASE("sleep does not change what a late wind, a force or a kick does to a ball") {
  const Accuracy accuracy("Waking");
  const int cause = GENERATE(0, 1, 2);
  for (const double size : kScales) {
    CAPTURE(cause, size);
    const auto distance = [&](const WorldSettings& settings) {
      World world(settings);
      addStatic(world, Plane{});
      const double mass = massOfBall(size / 10);
      const BodyHandle ball = addBall(
          world, Kind::Sphere, {.position = {0, size / 10, 0}, .mass = mass, .radius = size / 10});
      world.fields().add(windField({cause == 0 ? 20.0 : 0, 0, 0}, mass), Units::Force,
                         {.startTime = 2.5});
      world.advance(120);
      REQUIRE(world.isSleeping(ball) == settings.sleep.enabled);
      if (cause == 1) world.applyForce(ball, {60 * mass, 0, 0});
      if (cause == 2) world.applyImpulse(ball, {mass, 0, 0});
      world.advance(120);
      return world.position(ball).x;
    };
    accuracy.compare(distance({}), distance(kRestless));
  }
}

TEST_CASE("a blast that outlasts a body's way out of it does its work on it") {
  const Accuracy accuracy("Thrown clear");
  for (const double speed : {15.0, 150.0, 15'000.0}) {
    for (const double time : {0.02, 0.0207, 0.023}) {
      CAPTURE(speed, time);
      World world(kSpace);
      world.fields().add(
          explosionField(
              {.strength = 4 * speed * speed, .radius = 1, .time = time, .duration = 2 / speed}),
          Units::Force);
      const BodyHandle body = world.addBody({.position = {0.5, 0, 0}});
      world.advance(12);
      accuracy.compare(world.velocity(body).x, speed);
    }
  }
}

TEST_CASE("a gravity field's groups meet a body's collision groups, unless it has its own") {
  World world(kSpace);
  world.addGravityField({.groups = 1});
  const auto isPulled = [&](std::uint32_t groups, std::uint32_t collisionGroups) {
    const BodyHandle body = world.addBody({.position = {0, 10, 0},
                                           .groups = groups,
                                           .radius = 0.1,
                                           .contact = {.collisionGroups = collisionGroups}});
    world.step();
    const bool moves = world.velocity(body).y < 0;
    CHECK((world.effectiveGravity(body).y < 0) == moves);
    world.removeBody(body);
    return moves;
  };
  CHECK(isPulled(kAllGroups, 3));
  CHECK_FALSE(isPulled(kAllGroups, 2));
  CHECK(isPulled(1, 2));
  CHECK_FALSE(isPulled(2, 1));
}

}  // namespace fieldstep::test
