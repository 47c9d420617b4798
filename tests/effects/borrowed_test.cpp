#include <random>

#include "tests/effects/support.h"

namespace fieldstep::test {
namespace {

constexpr ContactProperties kBouncy{
    .friction = 0.3, .restitution = 0.6, .collisionGroups = 2, .collisionMask = 1};

/// A floor, and shapes of each way of being met. With `spin`, a paddle turns among them.
World level(double spin, const WorldSettings& settings = {}) {
  World world(settings);
  addStatic(world, Plane{});
  addStatic(world, Sphere{0.5}, {{1, 0.25, 0}});
  addStatic(world, Box{{0.5, 0.25, 0.5}}, {{-1, 0.25, 0}, turnAbout({1, 1, 0}, 0.4)});
  addStatic(world, Cone{0.5, 0.5}, {{0, 0.5, 1}});
  addMoving(world, Box{{0.8, 0.1, 0.05}}, {{0, 0.3, -1}}, {}, {0, spin, 0});
  world.fields().add(dragField(0.2), Units::Acceleration);
  return world;
}

struct Rain {
  explicit Rain(std::size_t count) {
    std::mt19937_64 random(5);
    const auto within = [&](double most) {
      return std::uniform_real_distribution(-most, most)(random);
    };
    for (std::size_t i = 0; i < count; ++i) {
      positions.push_back({within(1.5), 2 + within(0.5), within(1.5)});
      velocities.push_back({within(2), within(8), within(2)});
      radii.push_back(i % 50 == 0 ? 0 : 0.02 + within(0.01));
    }
  }

  HostBodies among(const World& world) {
    return {.count = positions.size(),
            .positions = positions.data(),
            .velocities = velocities.data(),
            .radii = radii.data(),
            .colliders = &world,
            .contact = kBouncy};
  }

  std::vector<Vec3> positions;
  std::vector<Vec3> velocities;
  std::vector<double> radii;
};

}  // namespace

TEST_CASE("borrowed sparks get the bits and the impulses of a world's") {
  const double spin = GENERATE(0.0, 2.0, 90.0);
  const auto integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog);
  CAPTURE(spin, integrator);
  WorldSettings settings = kRestless;
  settings.integrator = integrator;
  World world = level(spin, settings);
  Rain rain(700);
  std::vector<BodyHandle> twins;
  for (std::size_t i = 0; i < rain.positions.size(); ++i)
    twins.push_back(addSpark(world, rain.positions[i], rain.velocities[i], rain.radii[i], kBouncy));

  ArrayStepper stepper(world);
  stepper.setExecutor(makeExecutor(2));
  std::vector<Vec3> impulses(twins.size(), {7, 7, 7});
  HostBodies bodies = rain.among(world);
  bodies.impulses = impulses.data();
  for (int step = 0; step < 60; ++step) {
    stepper.step(bodies);
    world.step();
  }
  CHECK(stepper.substepsTaken() == world.substepsTaken());

  std::map<std::uint32_t, double> pushes;
  for (const ContactEvent& event : eventsOf(world))
    pushes[event.second.body.index] += event.impulse;
  REQUIRE(pushes.size() > 20);
  for (std::size_t i = 0; i < twins.size(); ++i) {
    REQUIRE(rain.positions[i] == world.position(twins[i]));
    REQUIRE(rain.velocities[i] == world.velocity(twins[i]));
    const double push = pushes[twins[i].index];
    REQUIRE(length(impulses[i]) <= push * (1 + 1e-12));
    REQUIRE((impulses[i] == Vec3{}) == (push == 0));
  }
}

TEST_CASE("borrowed sparks have the same bits in any layout, and by step or by advance") {
  const World world = level(0);
  Rain packed(600);
  Rain apart = packed;
  ArrayStepper(world).advance(packed.among(world), 40);

  std::array<std::vector<double>, 3> axes;
  for (const Vec3 position : apart.positions) {
    axes[0].push_back(position.x);
    axes[1].push_back(position.y);
    axes[2].push_back(position.z);
  }
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 599; row > 3; row -= 2) rows.push_back(row);
  HostBodies bodies = apart.among(world);
  bodies.positions = {axes[0].data(), axes[1].data(), axes[2].data()};
  bodies.indices = rows;
  ArrayStepper stepper(world);
  for (int step = 0; step < 40; ++step) stepper.step(bodies);
  for (const std::uint32_t row : rows)
    REQUIRE(Vec3{axes[0][row], axes[1][row], axes[2][row]} == packed.positions[row]);
}

TEST_CASE("a binary32 spark comes to rest on a mesh, near the origin or far from it") {
  for (const float height : {0.0F, 1.0F, 100.0F, 3000.0F}) {
    CAPTURE(height);
    World world;
    addStatic(world, flatTerrain(4, 1), {{-2, height, -2}});
    float position[] = {0.3F, height + 1, 0.2F};
    float velocity[] = {0.5F, -20, 0};
    float impulse[3];
    ArrayStepper(world).advance({.count = 1,
                                 .positions = position,
                                 .velocities = velocity,
                                 .mass = 2,
                                 .radius = 0.005,
                                 .colliders = &world,
                                 .contact = {.restitution = 0.3},
                                 .impulses = impulse},
                                300);
    CHECK(position[1] - height == near(0.005, 3e-4));
    CHECK(std::hypot(velocity[0], velocity[1]) < 1e-6);
    CHECK(impulse[1] == near(2 * kGravity * kDt, 1e-6));
  }
}

TEST_CASE("a stepper follows changes to its colliders, and a change of world") {
  ArrayStepper stepper;
  Vec3 position;
  Vec3 velocity;
  const auto heightOfRest = [&](const World& world) {
    position = {0, 5, 0};
    velocity = {};
    stepper.advance({.count = 1,
                     .positions = &position,
                     .velocities = &velocity,
                     .radius = 0.5,
                     .colliders = &world},
                    120);
    return position.y - 0.5;
  };
  World world;
  CHECK(heightOfRest(world) < -10);
  const BodyHandle floor = addStatic(world, Box{{1, 1, 1}});
  CHECK(heightOfRest(world) == near(1, 1e-9));
  Snapshot before;
  world.saveSnapshot(before);
  world.setPosition(floor, {0, 2, 0});
  CHECK(heightOfRest(world) == near(3, 1e-9));
  world.restoreSnapshot(before);
  CHECK(heightOfRest(world) == near(1, 1e-9));
  world = World();
  addStatic(world, Sphere{2});
  CHECK(heightOfRest(world) == near(2, 1e-9));
}

TEST_CASE("colliders that cannot serve a call are refused, and nothing moves") {
  World world = level(2);
  Rain rain(10);
  const std::vector<Vec3> before = rain.positions;
  ArrayStepper stepper(world);
  HostBodies bodies = rain.among(world);
  CHECK(refusal([&] { stepper.advance(bodies, 2); }) == Containing{"while a collider moves"});
  CHECK(refusal([&] { ArrayStepper({.dt = 0.01}).step(bodies); }) == Containing{"dt"});
  rain.radii[3] = -1;
  CHECK(refusal([&] { stepper.step(bodies); }) == Containing{"row 3"});
  bodies.radii = {};
  CHECK(refusal([&] { stepper.step(bodies); }) == Containing{"radius"});
  bodies.radius = 0.1;
  bodies.contact.restitution = 2;
  CHECK(refusal([&] { stepper.step(bodies); }) == Containing{"restitution"});
  bodies.contact = {};
  bodies.impulses = bodies.velocities;
  CHECK(refusal([&] { stepper.step(bodies); }) == Containing{"overlaps"});
  CHECK(rain.positions == before);
  CHECK(stepper.time() == 0);
}

TEST_CASE("binary32 dust stays on a mesh, however coarsely its positions are rounded") {
  for (const float height : {0.1F, 10.1F, 1000.1F, 100'000.1F}) {
    CAPTURE(height);
    World world;
    const double floor = height * (1 + 0x1p-25);
    addStatic(world, flatTerrain(2, 10), {{-10, floor, -10}});
    float position[] = {1, height + 1, 2};
    float velocity[] = {0, 0, 0};
    ArrayStepper stepper;
    stepper.advance({.count = 1,
                     .positions = position,
                     .velocities = velocity,
                     .radius = 1e-9,
                     .colliders = &world},
                    120);
    CHECK(position[1] == near(floor, (floor + 3) * 1e-6));
  }
}

}  // namespace fieldstep::test
