#include <numbers>

#include "tests/gravity/support.h"

namespace fieldstep::test {
namespace {

/// Takes one step on paper, under `gravity(position, seconds into the step)`.
void stepByHand(BodyDef& body, const WorldSettings& settings,
                const std::function<Vec3(Vec3, double)>& gravity) {
  const double h = settings.dt / settings.substeps;
  const double lead = settings.integrator == Integrator::Leapfrog ? h / 2 : 0;
  for (int k = 0; k < settings.substeps; ++k) {
    body.position += body.velocity * lead;
    body.velocity += gravity(body.position, k * h + lead) * body.gravityScale * h;
    body.position += body.velocity * (h - lead);
  }
}

/// Sleepers at x = 0, 100 and 200. Two more at 0 are of group 2 alone, and take no gravity.
struct Dormitory {
  Dormitory() {
    sleepers = {world.addRigidBody(), world.addRigidBody({.pose = {{100, 0, 0}}}),
                world.addRigidBody({.pose = {{200, 0, 0}}}), world.addRigidBody({.groups = 2}),
                world.addRigidBody({.gravityScale = 0})};
  }

  /// Puts them all to sleep, and gives a digit for each that is awake a step after `change`.
  std::string wokenBy(const std::function<void()>& change) {
    for (const BodyHandle body : sleepers) world.sleep(body);
    change();
    world.step();
    std::string woken;
    for (std::size_t i = 0; i < sleepers.size(); ++i) {
      if (!world.isSleeping(sleepers[i])) woken += std::to_string(i);
    }
    return woken;
  }

  World world;
  std::vector<BodyHandle> sleepers;
};

}  // namespace

TEST_CASE("every substep applies the very bits of gravityAt where the body then stands") {
  for (const WorldSettings& settings : everyScheme({.dt = 0.25, .gravity = kAmbient})) {
    for (const Isa isa : supportedIsas()) {
      INFO(schemeName(settings) << ", " << isaName(isa));
      const ScopedIsa forced(isa);
      World world(settings);
      addRandomGravityFields(world, 3, 30);
      Random random(5);
      std::vector<std::pair<BodyHandle, BodyDef>> bodies;
      for (int i = 0; i < 67; ++i) {
        BodyDef body{.position = random.vector(8),
                     .velocity = random.vector(4),
                     .mass = 3,
                     .gravityScale = i % 3 == 0 ? 0.5 : 1,
                     .groups = i % 4 == 0 ? 2 : kAllGroups};
        const BodyHandle handle = world.addBody(body);
        stepByHand(body, settings, [&](Vec3 p, double) { return world.gravityAt(p, body.groups); });
        bodies.emplace_back(handle, body);
      }
      world.step();
      for (const auto& [handle, body] : bodies) {
        REQUIRE(world.velocity(handle) == Bits{body.velocity});
        REQUIRE(world.position(handle) == Bits{body.position});
      }
    }
  }
}

TEST_CASE("gravityAt has the bits of the next substep while owners move") {
  World world({.dt = 0.125, .substeps = 1});
  addRandomGravityFields(world, 1, 30);
  const BodyHandle probe = world.addBody();
  Random random(6);
  for (int step = 0; step < 40; ++step) {
    world.setPosition(probe, random.vector(8));
    world.setVelocity(probe, {});
    const Vec3 gravity = world.gravityAt(world.position(probe));
    REQUIRE(world.effectiveGravity(probe) == gravity);
    world.step();
    REQUIRE(world.velocity(probe) == Bits{gravity * 0.125});
  }
}

TEST_CASE("a field follows each kind of owner through the substeps") {
  const int kind = GENERATE(0, 1, 2, 3, 4, 5, 6);
  const BodyType types[] = {Dynamic, Dynamic, KinematicVelocity, KinematicPosition,
                            Static,  Dynamic, KinematicVelocity};
  const Vec3 velocity = types[kind] == Static ? Vec3{} : Vec3{8, 0, -4};
  const double spin = kind >= 5 ? 1 : 0;
  const Vec3 center = kind == 0 ? Vec3{} : Vec3{0, 1, 0};
  const Vec3 offset{3, 0, 0};
  for (const WorldSettings& settings : everyScheme(weightless(1.0 / 64, 4))) {
    INFO("owner " << kind << ", " << schemeName(settings));
    World world(settings);
    const BodyHandle owner =
        kind == 0
            ? world.addBody({.velocity = velocity})
            : world.addRigidBody({.type = types[kind],
                                  .velocity = types[kind] == KinematicPosition ? Vec3{} : velocity,
                                  .angularVelocity = {0, 0, spin},
                                  .massProperties = {1, center, kUnitTensor}});
    world.addGravityField({.strength = 10, .position = offset, .owner = owner});
    BodyDef expected{.position = {7, 0, 3}};
    const BodyHandle probe = world.addBody(expected);
    for (int step = 0; step < 16; ++step) {
      stepByHand(expected, settings, [&](Vec3 p, double since) {
        const double t = world.time() + since;
        return unit(toWorld({center + velocity * t, turnAboutZ(spin * t)}, offset - center) - p) *
               10;
      });
      if (types[kind] == KinematicPosition) {
        world.setKinematicTarget(owner, {velocity * (world.time() + settings.dt)});
      }
      world.step();
    }
    CHECK(world.velocity(probe) == Within{expected.velocity, spin == 0 ? 1e-12 : 1e-5});
    CHECK(world.position(owner) == about(center + velocity * 0.25));
  }
}

TEST_CASE("an owner feels every field but its own, and takes its own with it when removed") {
  World world({.dt = 1, .gravity = kAmbient});
  const BodyHandle bystander = world.addBody();
  const BodyHandle owner =
      world.addRigidBody({.pose = {{}, kCycleAxes}, .massProperties = {.centerOfMass = {5, 0, 0}}});
  GravityField carried = everywhere({4, 0, 0}, 1);
  carried.owner = owner;
  const GravityHandle first = world.addGravityField(carried);
  const GravityHandle fixed = world.addGravityField({.strength = 2});
  const GravityHandle second = world.addGravityField(carried);
  CHECK(world.gravityField(first).owner == owner);
  CHECK(world.effectiveGravity(bystander) == about({0, 8, 0}));
  CHECK(world.effectiveGravity(owner) == about({0, -2, 0}));

  world.removeBody(bystander);  // Moves the owner's row.
  world.step();
  CHECK(world.velocity(owner) == about({0, -2, 0}));
  world.setGravityFieldEnabled(fixed, false);
  CHECK(world.effectiveGravity(owner) == kAmbient);

  if (GENERATE(false, true)) {
    world.removeBody(owner);
  } else {
    world.removeBodies({&owner, 1});
  }
  CHECK_FALSE(world.hasGravityField(second));
  CHECK(world.gravityFields() == std::vector{fixed});
  CHECK(world.effectiveGravity(world.addBody()) == kAmbient);
}

TEST_CASE("a moon keeps its radius for a hundred orbits") {
  World world({.substeps = GENERATE(1, 4)});
  world.addGravityField(planet());
  const Vec3 start{30, 0, 0};
  const BodyHandle moon = world.addBody({start, world.orbitVelocity(start, {})});
  CHECK(world.velocity(moon) == Within{{0, 0, -5.71839}, 1e-5});
  double worst = 0;
  while (world.time() < 100 * 2 * std::numbers::pi * 30 / 5.71839) {
    world.advance(97);
    worst = std::max(worst, std::abs(length(world.position(moon)) - 30));
  }
  CHECK(worst < 0.05);
}

TEST_CASE("a slingshot bends by the angle of its hyperbola") {
  const BodyDef start{.position = {-4000, 20, 0}, .velocity = {12, 0, 0}};
  const double mu = 981;
  const double energy = dot(start.velocity, start.velocity) / 2 - mu / length(start.position);
  const double momentum = length(cross(start.position, start.velocity));
  const double eccentricity = std::sqrt(1 + 2 * energy * momentum * momentum / (mu * mu));
  for (const WorldSettings& settings : everyScheme({})) {
    World world(settings);
    world.addGravityField(planet(0));
    const BodyHandle craft = world.addBody(start);
    world.advance(40000);
    const Vec3 velocity = world.velocity(craft);
    INFO(schemeName(settings));
    CHECK(std::abs(std::atan2(-velocity.y, velocity.x) - 2 * std::asin(1 / eccentricity)) < 1e-4);
    CHECK(std::abs(length(velocity) - 12) < 0.01);
  }
}

TEST_CASE("two bodies in different tiles orbit each other and keep their momentum") {
  for (const WorldSettings& settings : everyScheme({})) {
    World world(settings);
    const BodyHandle light = world.addBody({{7.5, 0, 0}, {0, 1.5, 0}, 1});
    for (int i = 0; i < 300; ++i) world.addBody({.position = {0, 0, 1000.0 + i}});
    const BodyHandle heavy = world.addBody({{-2.5, 0, 0}, {0, -0.5, 0}, 3});
    REQUIRE(world.rowOf(heavy) - world.rowOf(light) > 256);
    world.addGravityField({.strength = 10, .falloff = InverseSquare, .owner = light});
    world.addGravityField({.strength = 30, .falloff = InverseSquare, .owner = heavy});
    INFO(schemeName(settings));
    for (int leg = 0; leg < 10; ++leg) {
      world.advance(190);
      const double angle = 0.2 * world.time();
      REQUIRE(world.position(light) - world.position(heavy) ==
              Within{Vec3{std::cos(angle), std::sin(angle), 0} * 10, 0.03});
      REQUIRE(world.velocity(light) + world.velocity(heavy) * 3 == about(Vec3{}));
    }
  }
}

TEST_CASE("a crate dropped anywhere around a planet falls straight toward it") {
  World world;
  world.addGravityField(planet());
  Random random(7);
  std::vector<std::pair<BodyHandle, Vec3>> crates;
  for (int i = 0; i < 20; ++i) {
    const Vec3 up = unit(random.vector(1));
    crates.emplace_back(world.addRigidBody({.pose = {up * 20}}), up);
  }
  // A fall from twice the radius takes (1/2 + pi/4) * sqrt(r^3 / (2 mu)), which is 2.596 s.
  world.advance(156);
  for (const auto& [crate, up] : crates) {
    CHECK(world.position(crate) == Within{up * 10, 0.1});
    CHECK(unit(world.position(crate)) == about(up));
  }
}

TEST_CASE("a sleeper woken by a new world vector falls by that vector") {
  World world({.dt = 0.25, .gravity = {0, -10, 0}});
  const BodyHandle body = world.addRigidBody();
  world.sleep(body);
  world.step();
  REQUIRE(world.isSleeping(body));
  world.setGravity({0, 4, 0});
  CHECK_FALSE(world.isSleeping(body));
  world.step();
  CHECK(world.velocity(body) == Vec3{0, 1, 0});
}

TEST_CASE("a change wakes exactly the sleepers whose gravity it alters") {
  Dormitory dorm;
  World& world = dorm.world;
  GravityField well{.range = 10, .groups = 1, .position = {0, 5, 0}};
  GravityHandle handle;
  CHECK(dorm.wokenBy([&] { world.setGravity(world.settings().gravity); }).empty());
  CHECK(dorm.wokenBy([&] { handle = world.addGravityField(well); }) == "0");
  CHECK(dorm.wokenBy([&] { world.setGravity(kAmbient); }) == "123");
  CHECK(dorm.wokenBy([&] { world.setSettings({}); }) == "123");

  const auto edit = [&] { world.setGravityField(handle, well); };
  well.range = 20;
  CHECK(dorm.wokenBy(edit).empty());
  well.strength = 3;
  CHECK(dorm.wokenBy(edit) == "0");
  CHECK(dorm.wokenBy([&] { world.addGravityField({.range = 9, .priority = -1, .groups = 1}); })
            .empty());
  CHECK(dorm.wokenBy([&] { world.setGravityFieldPose(handle, {{100, 5, 0}}); }) == "01");
  CHECK(dorm.wokenBy([&] { world.setGravityFieldEnabled(handle, true); }).empty());
  CHECK(dorm.wokenBy([&] { world.setGravityFieldEnabled(handle, false); }) == "1");
  CHECK(dorm.wokenBy([&] { world.setGravityFieldEnabled(handle, true); }) == "1");
  CHECK(dorm.wokenBy([&] { world.removeGravityField(handle); }) == "1");
  CHECK(dorm.wokenBy([&] { world.setGroups(dorm.sleepers[3], 4); }).empty());
  CHECK(dorm.wokenBy([&] { world.setGroups(dorm.sleepers[3], 1); }) == "3");
  CHECK(dorm.wokenBy([&] { world.addGravityField({.range = 9, .owner = dorm.sleepers[2]}); })
            .empty());
}

TEST_CASE("an owner that is teleported, turned or removed wakes the sleepers that it affects") {
  Dormitory dorm;
  World& world = dorm.world;
  const BodyHandle owner = world.addRigidBody({.type = Static, .pose = {{0, 500, 0}}});
  world.addGravityField({.range = 10, .groups = 1, .position = {50, 0, 0}, .owner = owner});
  CHECK(dorm.wokenBy([&] { world.setPosition(owner, {0, 400, 0}); }).empty());
  CHECK(dorm.wokenBy([&] { world.setPosition(owner, {150, 5, 0}); }) == "2");
  CHECK(dorm.wokenBy([] {}).empty());
  CHECK(dorm.wokenBy([&] { world.setPose(owner, {{150, 5, 0}, {0, 0, 1, 0}}); }) == "12");
  CHECK(dorm.wokenBy([&] { world.removeBody(owner); }) == "1");
}

TEST_CASE("a moving owner wakes a sleeper when its field arrives") {
  Dormitory dorm;
  World& world = dorm.world;
  const Vec3 start{70, 5, 0};
  const Vec3 velocity{60, 0, 0};
  const BodyHandle owner =
      GENERATE(false, true)
          ? world.addBody({.position = start, .velocity = velocity, .gravityScale = 0})
          : world.addRigidBody({KinematicVelocity, {start}, velocity});
  world.addGravityField({.range = 10, .owner = owner});
  GravityField unchanging = everywhere({0, 0, 1}, 0, Add);
  unchanging.owner = owner;
  world.addGravityField(unchanging);
  CHECK(dorm.wokenBy([&] { world.advance(18); }).empty());
  CHECK(dorm.wokenBy([&] { world.advance(6); }) == "1");
  CHECK(world.velocity(dorm.sleepers[1]).x < 0);
}

}  // namespace fieldstep::test
