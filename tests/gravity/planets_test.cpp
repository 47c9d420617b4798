// Planets that reach every body have a loop of their own. A range that no body comes near changes
// no result, but sends the same world through the general one.

#include "fieldstep/array_stepper.h"
#include "tests/gravity/support.h"

namespace fieldstep::test {
namespace {

World amongPlanets(std::uint64_t seed, double range) {
  Random random(seed);
  World world(
      {.dt = 0.03125,
       .substeps = 1 + static_cast<int>(random.below(3)),
       .gravity = random.oneIn(2) ? kAmbient : Vec3{-0.0, -0.0, -0.0},
       .fieldSampling = random.oneIn(4) ? FieldSampling::PerStep : FieldSampling::PerSubstep});
  for (std::uint64_t left = random.below(3); left != 0; --left) {
    const FieldParameters choices[] = {DragParameters{0.25}, WindParameters{random.vector(4), 0.5},
                                       VortexParameters{.strength = 2}};
    world.fields().add(ForceField(choices[random.below(3)]),
                       random.oneIn(2) ? Units::Force : Units::Acceleration);
  }

  const double scales[] = {1, 1, 0, -0.5};
  const BodyDef shared{.linearDamping = random.oneIn(4) ? 0.5 : 0,
                       .gravityScale = scales[random.below(4)],
                       .groups = 1};
  const bool attributesVary = random.oneIn(3);
  const std::size_t count = random.oneIn(3) ? 250 + random.below(300) : 1 + random.below(60);
  std::vector<BodyHandle> bodies;
  for (std::size_t i = 0; i < count; ++i) {
    BodyDef body = shared;
    body.position = random.vector(8);
    body.velocity = random.oneIn(4) ? Vec3{-0.0, -0.0, -0.0} : random.vector(2);
    if (attributesVary) body.mass = 0.5 + random.positive(4);
    if (attributesVary) body.gravityScale = scales[random.below(4)];
    bodies.push_back(world.addBody(body));
  }

  for (std::uint64_t left = 1 + random.below(seed % 8 == 0 ? 30 : 5); left != 0; --left) {
    const BodyHandle some = bodies[random.below(count)];
    GravityField field{.strength = random.around(16),
                       .falloff = random.oneIn(4) ? Constant : InverseSquare,
                       .radius = random.positive(4),
                       .range = range,
                       .priority = static_cast<double>(random.below(2)),
                       .combine = random.oneIn(2) ? Priority : Add,
                       .groups = random.oneIn(6) ? 2U : 3U,
                       .position = random.oneIn(10) ? world.position(some) : random.vector(8)};
    if (random.oneIn(30)) field.owner = some;
    world.addGravityField(field);
  }
  return world;
}

}  // namespace

TEST_CASE("planets without a range move bodies as they do with one that is out of reach") {
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    World expected = amongPlanets(seed, 0x1p40);
    expected.advance(1 + seed % 3);
    for (const Isa isa : supportedIsas()) {
      INFO("seed " << seed << " on " << isaName(isa));
      const ScopedIsa forced(isa);
      World world = amongPlanets(seed, 0);
      world.advance(1 + seed % 3);
      for (const BodyHandle body : world.bodies()) {
        REQUIRE(world.position(body) == Bits{expected.position(body)});
        REQUIRE(world.velocity(body) == Bits{expected.velocity(body)});
      }
    }
  }
}

TEST_CASE("a planet pulls neither a host's massless bodies nor one at its centre") {
  ArrayStepper stepper({.dt = 1, .substeps = 1, .gravity = kAmbient});
  stepper.addGravityField({.strength = 8, .falloff = InverseSquare, .radius = 2});
  constexpr std::size_t kCount = 64;
  std::vector<double> positions(3 * kCount);
  std::vector<double> velocities(3 * kCount);
  std::vector<double> masses(kCount);
  for (std::size_t row = 0; row < kCount; ++row) {
    positions[3 * row] = row % 3 == 0 ? 0 : 4;
    masses[row] = row % 3 == 1 ? 0 : 2;
  }
  stepper.step({.count = kCount,
                .positions = positions.data(),
                .velocities = velocities.data(),
                .masses = masses.data()});
  for (std::size_t row = 0; row < kCount; ++row)
    CHECK(Vec3View(velocities.data(), kCount)[row] == Bits{{row % 3 == 2 ? -2.0 : 0.0, 0, 0}});
}

}  // namespace fieldstep::test
