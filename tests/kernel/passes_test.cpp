// The choices that the fused step makes among its loops, none of which may show in a result.

#include <cmath>

#include "kernel/src/step/step.h"
#include "tests/support/reference.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

void requireReferenceOnEveryIsa(const SceneRecipe& scene, std::uint64_t steps) {
  const Reference reference(scene);
  std::vector<BodyDef> expected = scene.bodies;
  for (BodyDef& body : expected) {
    for (std::uint64_t step = 0; step < steps; ++step) reference.step(body, step);
  }
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    World world = scene.build();
    world.advance(steps);
    for (std::size_t row = 0; row < expected.size(); ++row) {
      INFO(isaName(isa) << ", body " << row);
      REQUIRE(world.velocities()[row] == Bits{expected[row].velocity});
      REQUIRE(world.positions()[row] == Bits{expected[row].position});
    }
  }
}

/// How many of that many rows one step takes where they lie.
std::size_t rowsSteppedInPlace(const std::vector<ForceField>& fields, int substeps,
                               std::size_t rows) {
  FieldList list;
  for (const ForceField& field : fields) list.add(field, Units::Force);
  detail::FieldPlan plan(defaultArenaMemory());
  plan.update(list, {.count = rows}, 0, 1);
  std::vector<double> positions(3 * rows, 1.0);
  std::vector<double> velocities(3 * rows, 0.0);
  detail::StepJob job;
  detail::setUp(job, {.substeps = substeps}, {}, 1, plan, nullptr, {1, 0});
  job.positions = positions.data();
  job.velocities = velocities.data();
  job.mass = job.inverseMass = job.gravityScale = {nullptr, 1};
  detail::Overflow overflow;
  const std::size_t inPlace = detail::activeStepKernels().advanceRows(job, 0, rows, overflow);
  CHECK(velocities[3 * rows - 2] < 0);
  return inPlace;
}

}  // namespace

TEST_CASE("one step of a short list stays in memory order, where that saves shuffles") {
  const ForceField vortex = vortexField({}, {0, 1, 0}, 6);
  const ForceField spring = springField({}, 2);
  const ForceField wind = windField({1, 0, 0}, 0.3);
  for (const Isa isa : supportedIsas()) {
    if (isa == Isa::Scalar) continue;
    const ScopedIsa forced(isa);
    INFO(isaName(isa));
    CHECK(rowsSteppedInPlace({dragField(0.2), vortex}, 1, 1001) == 1000);
    CHECK(rowsSteppedInPlace({vortex, dragField(0.2)}, 1, 1001) == 1000);
    CHECK(rowsSteppedInPlace({spring, wind}, 4, 1001) == 1000);
    CHECK(rowsSteppedInPlace({}, 4, 1001) == 1000);
    CHECK(rowsSteppedInPlace({wind, vortex}, 4, 1001) == 0);
    CHECK(rowsSteppedInPlace({vortex, vortex}, 1, 1001) == 0);
  }
}

TEST_CASE("volumes that reach few bodies, many or none match a plain loop") {
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    SceneRecipe scene{
        {.substeps = 2, .integrator = Integrator(random.below(2)), .stableDrag = random.oneIn(3)},
        {},
        {}};
    for (std::uint64_t left = 1 + random.below(5); left > 0; --left) {
      const FieldParameters kinds[] = {
          UniformParameters{random.vector(3)}, WindParameters{random.vector(3), 0.4},
          RadialParameters{random.vector(3), 5}, SpringParameters{random.vector(3), 2, 1},
          TurbulenceParameters{.seed = 3}};
      FieldRecipe& field = scene.fields.emplace_back(FieldRecipe{
          kinds[random.below(5)], {}, random.oneIn(2) ? Units::Force : Units::Acceleration});
      const double size = std::ldexp(1, static_cast<int>(random.below(6)) - 1);
      const Vec3 center = random.vector(8);
      for (std::uint64_t levels = random.below(4); levels > 0; --levels) {
        field.volumes.push_back({VolumeShape(random.below(2)),
                                 center + random.vector(size / 4),
                                 size,
                                 {size, 2 * size, size},
                                 random.oneIn(2) ? 0 : size / 2});
      }
    }
    scene.bodies.resize(300 + random.below(20));
    for (BodyDef& body : scene.bodies) {
      body = {.position = random.vector(8), .velocity = random.vector(2)};
      if (seed % 2 == 0) body.mass = 1 + random.positive(3);
    }
    requireReferenceOnEveryIsa(scene, 1 + seed % 3);
  }
}

TEST_CASE("a sphere's edge is where its root puts it, to the last bit") {
  Random random(5);
  for (int trial = 0; trial < 200; ++trial) {
    const double radius =
        std::ldexp(1 + random.positive(1), static_cast<int>(random.below(1100)) - 560);
    const ForceField field = volumeField(uniformGravityField({1, 0, 0}), {.radius = radius});
    FieldList list;
    list.add(field, Units::Force);
    std::vector<Vec3> points;
    for (int ulps = -20; ulps <= 20; ++ulps)
      points.push_back(Vec3{0.6, 0, 0.8} * (radius * (1 + ulps * 0x1p-53)));
    std::vector<Vec3> sums(points.size());
    list.sumForces({.positions = points}, 0, sums);
    for (std::size_t i = 0; i < points.size(); ++i)
      REQUIRE(sums[i] == field.sample(points[i], {}, 0));
  }
}

TEST_CASE("a pure lambda in lanes gives what it gives one body at a time") {
  const auto formula = [](Vec3 p, Vec3 v, double time) noexcept {
    return Vec3{p.x * p.z - v.y, p.y > 0 ? time : v.x, v.z * 0.25 - p.z};
  };
  for (const std::size_t count : {1, 9, 256, 300}) {
    const auto velocitiesOf = [&](bool pure) {
      Random random(count);
      World world;
      world.fields().add(dragField(0.1), Units::Force);
      world.fields().add(customField(formula, {.pure = pure}), Units::Acceleration);
      for (std::size_t i = 0; i < count; ++i)
        world.addBody({.position = random.vector(1), .mass = 1 + random.positive(1)});
      world.advance(3);
      return std::vector(world.velocities().begin(), world.velocities().end());
    };
    const std::vector<Vec3> expected = velocitiesOf(false);
    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      CHECK(velocitiesOf(true) == expected);
    }
  }
}

}  // namespace fieldstep::test
