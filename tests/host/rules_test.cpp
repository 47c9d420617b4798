#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "fieldstep/array_stepper.h"
#include "tests/support/random_gravity.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

struct Crate {
  float position[3] = {1, 2, 3};
  float velocity[3] = {4, 5, 6};
  float mass = 2;
  std::uint32_t groups = 1;

  friend bool operator==(const Crate&, const Crate&) = default;
};

HostBodies hostOf(std::vector<Crate>& crates) {
  Crate& first = crates.front();
  return {.count = crates.size(),
          .positions = {first.position, sizeof(Crate)},
          .velocities = {first.velocity, sizeof(Crate)},
          .masses = {&first.mass, sizeof(Crate)}};
}

}  // namespace

TEST_CASE("a host's body falls as the closed form says, unless it has no mass") {
  ArrayStepper stepper({.dt = 0.5, .substeps = 1, .gravity = {0, -8, 0}});
  stepper.fields().add(uniformGravityField({4, 0, 0}), Units::Force);
  std::vector<Crate> crates(2);
  crates[1].mass = 0;
  stepper.advance(hostOf(crates), 2);
  CHECK(crates[0] == Crate{{6.5, 1, 9}, {6, -3, 6}});
  CHECK(crates[1] == Crate{{5, 7, 9}, {4, 5, 6}, 0});
  CHECK(stepper.time() == 1);
}

TEST_CASE("bad arrays are refused with the cause, and nothing changes") {
  ArrayStepper stepper;
  std::vector<Crate> crates(700);
  Crate& first = crates.front();
  const auto refusalOf = [&](auto spoil) {
    HostBodies bodies = hostOf(crates);
    spoil(bodies);
    const std::vector<Crate> before = crates;
    std::string message = refusal([&] { stepper.step(bodies); });
    CHECK(crates == before);
    CHECK(stepper.time() == 0);
    return message;
  };
  const auto withIndices = [&](std::vector<std::uint32_t> rows) {
    return refusalOf([&](HostBodies& b) { b.indices = rows; });
  };
  CHECK(refusalOf([](HostBodies& b) { b.positions = {}; }) == "positions is a null pointer");
  CHECK(refusalOf([](HostBodies& b) { b.velocities = {}; }) == "velocities is a null pointer");
  CHECK(refusalOf([&](HostBodies& b) {
          b.positions = {std::as_const(first).position, 32};
        }) == Containing{"read-only"});
  CHECK(refusalOf([&](HostBodies& b) {
          b.positions = {first.position, 8};
        }) == Containing{"stride of 8 bytes"});
  CHECK(refusalOf([&](HostBodies& b) {
          b.masses = {&first.groups, 32};
        }) == Containing{"masses must be of binary64"});
  CHECK(refusalOf([&](HostBodies& b) {
          b.groupMasks = {&first.mass, 32};
        }) == Containing{"unsigned integers"});
  CHECK(refusalOf([](HostBodies& b) { b.velocities = b.positions; }) ==
        "velocities overlaps positions");
  CHECK(refusalOf([&](HostBodies& b) {
          b.masses = {&first.velocity[2], 32};
        }) == "masses overlaps velocities");
  CHECK(refusalOf([&](HostBodies& b) {
          b.masses = {&crates[1].position[1], 32};
        }) == "masses overlaps positions");
  CHECK(refusalOf([&](HostBodies& b) { b.positions = first.position; }) == Containing{"overlaps"});
  CHECK(refusalOf([](HostBodies& b) { b.count = ~std::size_t{0}; }) ==
        Containing{"would not fit in memory"});
  CHECK(refusalOf([&](HostBodies& b) {
          b.positions = {crates.back().position, -sizeof(Crate)};
        }) == Containing{"positions has a negative stride"});
  CHECK(withIndices({3, 700}) == "indices has row 700, but there are 700 rows");
  CHECK(withIndices({3, 9, 9}) == "indices has row 9 twice");
  CHECK(withIndices({69, 3, 69}) == "indices has row 69 twice");
  CHECK(refusalOf([](HostBodies& b) { b.linearDamping = -1; }) ==
        Containing{"linearDamping must be"});
  CHECK(refusalOf([](HostBodies& b) { b.gravityScale = kNan; }) ==
        Containing{"gravityScale must be finite"});
  crates[611].mass = -2;
  CHECK(withIndices({5, 611}) == Containing{"row 611 has -2"});
  CHECK(refusalOf([](HostBodies&) {}) == Containing{"row 611 has -2"});

  HostBodies bodies = hostOf(crates);
  CHECK(refusal([&] { stepper.gravityAt(bodies, bodies.positions); }) ==
        "gravities overlaps positions");
  CHECK(refusal([&] { stepper.sumForces(bodies, 0, {}); }) == "forces is a null pointer");
  CHECK(refusal([&] {
          stepper.addGravityField({.owner = {0, 1}});
        }) == Containing{"owner must be null"});
  CHECK(refusal([&] { stepper.setSettings({.dt = 0}); }) == Containing{"dt"});
}

TEST_CASE("bad arrays for each axis, and bad targets for positions, are refused") {
  ArrayStepper stepper;
  float state[7][4]{};
  auto& [x, y, z, vx, vy, vz, spare] = state;
  const HostBodies good{4, {x, y, z}, {vx, vy, vz}};
  const auto refusalWith = [&](HostArray HostBodies::*member, const HostArray& array) {
    HostBodies bodies = good;
    bodies.*member = array;
    return refusal([&] { stepper.step(bodies); });
  };
  float* const none = nullptr;
  double wide[12];
  CHECK(refusalWith(&HostBodies::positions, {x, none, z}) == "positions (y) is a null pointer");
  CHECK(refusalWith(&HostBodies::forces, {none, spare, spare}) == "forces (x) is a null pointer");
  CHECK(refusalWith(&HostBodies::positions, {x, y, x + 3}) == "positions (z) overlaps positions");
  CHECK(refusalWith(&HostBodies::velocities, {vx, z, vz}) == "velocities (y) overlaps positions");
  CHECK(refusalWith(&HostBodies::positions, {x, y, z, 2}) == Containing{"stride of 2 bytes"});
  CHECK(refusalWith(&HostBodies::masses, {spare, spare, spare}) == Containing{"holds no vectors"});
  CHECK(refusalWith(&HostBodies::renderPositions, wide) == Containing{"must be of binary32"});
  CHECK(refusalWith(&HostBodies::renderPositions, good.positions) ==
        "renderPositions (x) overlaps positions");
  CHECK((stepper.time() == 0 && y[0] == 0));

  World world;
  CHECK_NOTHROW(world.copyPositions({}, 0));
  world.addBody();
  CHECK(refusal([&] { world.copyPositions(wide, 0); }) == "capacity is 0, but there are 1 bodies");
  CHECK(refusal([&] { world.copyPositions({}, 1); }) == "positions is a null pointer");
  CHECK(refusal([&] { world.copyPositions(world.positions().data(), 1); }) ==
        Containing{"read-only"});
  CHECK(refusal([&] { world.copyPositions(const_cast<double*>(world.velocities().data()), 1); }) ==
        "positions overlaps the world's velocities");
}

TEST_CASE("an overflow is found in each packed layout, whichever number it is in") {
  const bool perAxis = GENERATE(false, true);
  const std::size_t row = GENERATE(5, 298);
  const auto check = [&]<class Number>(Number largest, bool inVelocity) {
    constexpr std::size_t kRows = 299;
    std::vector<Number> state(6 * kRows);
    const auto array = [&](Number* x) {
      return perAxis ? HostArray(x, x + kRows, x + 2 * kRows) : HostArray(x);
    };
    const std::size_t y = perAxis ? kRows + row : 3 * row + 1;
    state[y] = inVelocity ? 0 : largest;
    state[3 * kRows + y] = largest;
    ArrayStepper stepper({.dt = 0.01, .substeps = 1, .gravity = {0, inVelocity ? 1e35 : 0, 0}});
    const HostBodies bodies{kRows, array(state.data()), array(&state[3 * kRows])};
    CHECK(refusal([&] { stepper.step(bodies); }, ErrorCode::NonFiniteState) ==
          Containing{"row " + std::to_string(row) + " was non-finite after step 0"});
  };
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    check(std::numeric_limits<double>::max(), false);
    check(std::numeric_limits<float>::max(), false);
    check(std::numeric_limits<float>::max(), true);
  }
}

TEST_CASE("arrays that share a buffer but no byte are taken") {
  constexpr std::size_t kRows = 5;
  constexpr std::size_t kVector = sizeof(Vec3);
  struct Slices {
    std::size_t velocitiesAt;  // In doubles.
    std::size_t positionStride;
    std::size_t velocityStride;
  };
  // Columns of a table, halves, every second row, and two strides that interleave.
  const Slices slices =
      GENERATE(Slices{3, 7 * sizeof(double), 7 * sizeof(double)}, Slices{3 * kRows, 0, 0},
               Slices{3, 2 * kVector, 2 * kVector}, Slices{3, 2 * kVector, 4 * kVector});
  std::vector<double> buffer(12 * kRows, 1);
  ArrayStepper stepper({.dt = 1, .substeps = 1, .gravity = {}});
  stepper.step({kRows,
                {buffer.data(), slices.positionStride},
                {&buffer[slices.velocitiesAt], slices.velocityStride}});
  CHECK(std::count(buffer.begin(), buffer.end(), 2.0) == 3 * kRows);
}

TEST_CASE("fields are added to the bodies' own forces, however their stride is given") {
  ArrayStepper stepper;
  stepper.fields().add(uniformGravityField({4, 0, 0}), Units::Force);
  const std::vector<Vec3> positions(2);
  std::vector<Vec3> forces(2, {1, 2, 3});
  stepper.sumForces({.count = 2, .positions = positions.data(), .forces = forces.data()}, 0,
                    {forces.data(), sizeof(Vec3)});
  CHECK(forces == std::vector<Vec3>(2, {5, 2, 3}));
}

TEST_CASE("a non-finite body among a host's harms no other, whatever the fields") {
  const Warnings quiet;
  const std::vector<Isa> isas = supportedIsas();
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const ScopedIsa forced(isas[seed % isas.size()]);
    World world = randomScene(seed, 0).build();
    addRandomGravityFields(world, seed, 30);
    Random random(seed);
    for (int i = 0; i < 4; ++i) world.fields().add(ForceField(randomEffect(random)), Units::Force);
    // Each ends where its allocation does, so that a sanitizer sees any access beyond.
    std::vector<Vec3> sound(2 + random.below(40));
    for (Vec3& position : sound) position = random.vector(4);
    std::vector<Vec3> spoiled = sound;
    spoiled[0].y = seed % 2 == 0 ? kNan : std::numeric_limits<double>::infinity();
    const auto resultsOf = [&](std::vector<Vec3> positions) {
      std::vector<Vec3> velocities(positions.size());
      std::vector<Vec3> forces(positions.size());
      HostBodies bodies{positions.size(), positions.data(), velocities.data()};
      ArrayStepper stepper(world);
      stepper.gravityAt(bodies, forces.data());
      bodies.forces = forces.data();
      stepper.sumForces(bodies, 0, forces.data());
      if (std::isfinite(positions[0].y)) {
        stepper.advance(bodies, 2);
      } else {
        CHECK(refusal([&] { stepper.advance(bodies, 2); }, ErrorCode::NonFiniteState) ==
              Containing{"row 0 was non-finite after step 0"});
      }
      positions.erase(positions.begin());
      return positions;
    };
    CHECK(resultsOf(spoiled) == resultsOf(sound));
  }
}

TEST_CASE("an empty index list steps no body, and neither do no rows") {
  ArrayStepper stepper({.dt = 0.5});
  std::vector<Crate> crates(3);
  HostBodies bodies = hostOf(crates);
  const std::vector<std::uint32_t> none;
  bodies.indices = none;
  stepper.step(bodies);
  stepper.step({});
  CHECK(crates == std::vector<Crate>(3));
  CHECK(stepper.time() == 1);
}

TEST_CASE("a body that overflows binary32 is reported, once all have taken every step") {
  const bool throughCopy = GENERATE(false, true);
  ArrayStepper stepper({.dt = 1, .substeps = 1, .gravity = {}});
  if (throughCopy)
    stepper.fields().add(customField([](Vec3, Vec3, double) { return Vec3{}; }), Units::Force);
  std::vector<Crate> crates(900);
  crates[300].velocity[0] = 0.9e38F;
  crates[800].velocity[1] = -1.5e38F;
  const std::vector<std::uint32_t> rows{1, 300, 800};
  HostBodies bodies = hostOf(crates);
  if (GENERATE(false, true)) bodies.indices = rows;
  const std::uint64_t steps = GENERATE(3, 6);
  CHECK(refusal([&] { stepper.advance(bodies, steps); }, ErrorCode::NonFiniteState) ==
        Containing{"row 800 was non-finite after step 2"});
  CHECK(crates[1].position[0] == static_cast<float>(1 + 4 * steps));
  CHECK(stepper.time() == static_cast<double>(steps));
}

TEST_CASE("a field that throws leaves a host's arrays at a whole step") {
  const bool pure = GENERATE(false, true);
  ArrayStepper stepper({.dt = 1, .gravity = {}});
  const auto giveUp = [](Vec3 position, Vec3, double time) {
    if (time > 2.3 && position.y > 100) throw std::runtime_error("the field gave up");
    return Vec3{};
  };
  stepper.fields().add(customField(giveUp, {.pure = pure}), Units::Force);
  std::vector<Vec3> positions(1000);
  std::vector<Vec3> velocities(1000, {1, 0, 0});
  positions[900].y = 200;
  const HostBodies bodies{1000, positions.data(), velocities.data()};
  CHECK_THROWS_AS(stepper.advance(bodies, 5), std::runtime_error);
  CHECK(stepper.time() == (pure ? 0 : 2));
  CHECK(positions.front().x == stepper.time());
  CHECK(positions.back().x == stepper.time());

  std::vector<Vec3> forces(1000, {7, 7, 7});
  CHECK_THROWS_AS(stepper.sumForces(bodies, 3, forces.data()), std::runtime_error);
  CHECK(forces.front() == Vec3{7, 7, 7});
}

TEST_CASE("a field cannot use the stepper that calls it") {
  ArrayStepper stepper;
  std::vector<Crate> crates(1);
  stepper.fields().add(customField([&](Vec3, Vec3, double) {
                         stepper.step(hostOf(crates));
                         return Vec3{};
                       }),
                       Units::Force);
  refusal([&] { stepper.step(hostOf(crates)); }, ErrorCode::InvalidState);
  stepper.fields().remove(stepper.fields().handleAt(0));
  stepper.step(hostOf(crates));
  CHECK(stepper.time() > 0);
}

TEST_CASE("a stepper keeps a world's gravity fields where their owners stand") {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    World world;
    addRandomGravityFields(world, seed, 30);
    ArrayStepper stepper(world);
    REQUIRE(stepper.gravityFields() == world.gravityFields());
    Random random(seed);
    for (int i = 0; i < 200; ++i) {
      const Vec3 point = random.vector(8);
      Vec3 gravity;
      stepper.gravityAt({1, &point}, &gravity);
      REQUIRE(length(gravity - world.gravityAt(point)) < 1e-9);
    }
  }
}

TEST_CASE("a stepper's gravity fields can be moved, switched and removed") {
  ArrayStepper stepper({.gravity = {0, 0, 1}});
  const auto atOrigin = [&] {
    const Vec3 origin;
    Vec3 gravity;
    stepper.gravityAt({1, &origin}, &gravity);
    return gravity;
  };
  const GravityHandle planet = stepper.addGravityField({.strength = 2, .position = {4, 0, 0}});
  CHECK(atOrigin() == Vec3{2, 0, 0});
  stepper.setGravityFieldPose(planet, {{0, -4, 0}});
  CHECK(atOrigin() == Vec3{0, -2, 0});
  GravityField stronger = stepper.gravityField(planet);
  stronger.strength = 8;
  stepper.setGravityField(planet, stronger);
  CHECK(atOrigin() == Vec3{0, -8, 0});
  stepper.setGravityFieldEnabled(planet, false);
  CHECK(atOrigin() == Vec3{0, 0, 1});
  stepper.removeGravityField(planet);
  CHECK_FALSE(stepper.hasGravityField(planet));
  refusal([&] { stepper.gravityField(planet); }, ErrorCode::StaleHandle);
}

}  // namespace fieldstep::test
