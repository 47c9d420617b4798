#include "tests/gravity/support.h"

namespace fieldstep::test {
namespace {

constexpr Vec3 kMin{-1, 2, -4};
constexpr Vec3 kMax{2, 3, 3};

/// Linear in each coordinate, so that a trilinear blend of its samples gives it back.
Vec3 multilinear(Vec3 p) { return {1 + p.x * p.y * p.z, p.x - 2 * p.y * p.z, 3 * p.z + p.x * p.y}; }

VectorGrid sampledGrid(std::array<std::size_t, 3> counts) {
  const auto node = [](double low, double high, std::size_t index, std::size_t count) {
    if (count == 1) return low;
    return std::lerp(low, high, static_cast<double>(index) / static_cast<double>(count - 1));
  };
  std::vector<Vec3> values;
  for (std::size_t z = 0; z < counts[2]; ++z) {
    for (std::size_t y = 0; y < counts[1]; ++y) {
      for (std::size_t x = 0; x < counts[0]; ++x) {
        values.push_back(
            multilinear({node(kMin.x, kMax.x, x, counts[0]), node(kMin.y, kMax.y, y, counts[1]),
                         node(kMin.z, kMax.z, z, counts[2])}));
      }
    }
  }
  return {counts, kMin, kMax, values};
}

}  // namespace

TEST_CASE("quadratic drag grows with the square of the speed through the wind") {
  CHECK(quadraticDragField(2).sample({9, 9, 9}, {3, 0, -4}, 0) == about({-30, 0, 40}));
  CHECK(quadraticDragField(2, {4, 5, 1}).sample({}, {1, 1, 1}, 0) == about({30, 40, 0}));
  CHECK(quadraticDragField(2, {4, 5, 1}).sample({}, {4, 5, 1}, 0) == Vec3{});
}

TEST_CASE("a spring pulls toward its rest length and gives zero at its centre") {
  const Vec3 center{1, 2, 3};
  CHECK(springField(center, 2).sample({4, 6, 3}, {9, 9, 9}, 0) == about({-6, -8, 0}));
  CHECK(springField(center, 2, 2.5).sample({4, 6, 3}, {}, 0) == about({-3, -4, 0}));
  CHECK(springField(center, 2, 10).sample({4, 6, 3}, {}, 0) == about({6, 8, 0}));
  CHECK(springField(center, 2, 10).sample(center, {}, 0) == Vec3{});
  CHECK(length(springField({}, 2, 10).sample({1e-200, 0, 0}, {}, 0)) < 21);
}

TEST_CASE("a magnetic field samples as the velocity crossed with the charged field") {
  CHECK(magneticField({0, 0, 2}).sample({9, 9, 9}, {3, 0, 0}, 0) == about({0, -6, 0}));
  CHECK(magneticField({4, 5, 6}, -2).sample({}, {1, 2, 3}, 0) == about({6, -12, 6}));

  World world;
  world.fields().add(magneticField({0, 0, 2}), Units::Acceleration);
  const std::vector<Vec3> velocities{{3, 0, 0}};
  const double masses[] = {5};
  std::vector<Vec3> forces(1);
  world.fields().sumForces({velocities, velocities, masses}, 0, forces);
  CHECK(forces[0] == about({0, -30, 0}));
}

TEST_CASE("buoyancy and its drag grow from the surface down to the full depth") {
  BuoyancyParameters water{.point = {0, 0, 1},
                           .normal = {0, 0, 5},
                           .strength = 8,
                           .depth = 2,
                           .drag = 4,
                           .flow = {3, 0, 0}};
  const auto at = [&](double z) { return buoyancyField(water).sample({7, 7, z}, {1, 1, 0}, 0); };
  CHECK(at(1.5) == Vec3{});
  CHECK(at(1) == Vec3{});
  CHECK(at(0.5) == about({2, -1, 2}));
  CHECK(at(-1) == about({8, -4, 8}));
  CHECK(at(-100) == about({8, -4, 8}));
  water.depth = 0;
  CHECK(at(1.001) == Vec3{});
  CHECK(at(1) == Vec3{});
  CHECK(at(0.999) == about({8, -4, 8}));
}

TEST_CASE("an explosion fades to its radius and lasts from its time for its duration") {
  const ForceField blast = explosionField(
      {.center = {1, 0, 0}, .strength = 40, .radius = 20, .time = 2, .duration = 0.5});
  CHECK(blast.sample({4, 4, 0}, {}, 2) == about({18, 24, 0}));
  CHECK(blast.sample({4, 4, 0}, {}, 2.499) == about({18, 24, 0}));
  CHECK(blast.sample({4, 4, 0}, {}, 1.999) == Vec3{});
  CHECK(blast.sample({4, 4, 0}, {}, 2.5) == Vec3{});
  CHECK(blast.sample({21, 0, 0}, {}, 2) == about(Vec3{}));
  CHECK(blast.sample({30, 0, 0}, {}, 2) == Vec3{});
  CHECK(blast.sample({1, 0, 0}, {}, 2) == Vec3{});
  CHECK(length(blast.sample({1, 1e-200, 0}, {}, 2)) < 41);
}

TEST_CASE("a grid blends its nodes trilinearly up to its faces and corners") {
  Random random(11);
  using Counts = std::array<std::size_t, 3>;
  for (const Counts counts : {Counts{2, 2, 2}, Counts{4, 3, 8}, Counts{1, 5, 2}, Counts{3, 1, 4},
                              Counts{6, 2, 1}, Counts{1, 1, 1}}) {
    const VectorGrid grid = sampledGrid(counts);
    CHECK(grid.counts() == counts);
    CHECK(grid.min() == kMin);
    CHECK(grid.max() == kMax);
    CHECK(grid.values().size() == counts[0] * counts[1] * counts[2]);
    for (int i = 0; i < 108; ++i) {
      const auto pick = [&](double low, double high, int way) {
        return std::lerp(low, high, way % 3 == 2 ? random.positive(1) : way % 3);
      };
      const Vec3 p{pick(kMin.x, kMax.x, i), pick(kMin.y, kMax.y, i / 3),
                   pick(kMin.z, kMax.z, i / 9)};
      const Vec3 blend = multilinear({counts[0] > 1 ? p.x : kMin.x, counts[1] > 1 ? p.y : kMin.y,
                                      counts[2] > 1 ? p.z : kMin.z});
      const Vec3 velocity = random.vector(4);
      INFO(counts[0] << " x " << counts[1] << " x " << counts[2] << " at " << p);
      REQUIRE(gridField(grid, -2).sample(p, velocity, 0) == about(blend * -2));
      REQUIRE(gridWindField(grid, 3, 0.5).sample(p, velocity, 0) ==
              about((blend * 0.5 - velocity) * 3));
    }
  }
}

TEST_CASE("a grid blends within the right cell, and may be flat along an axis") {
  const ForceField peak =
      gridField(VectorGrid({4, 1, 1}, {0, 0, 0}, {6, 0, 0}, {{}, {}, {8, 0, 0}, {}}));
  CHECK(peak.sample({1, 0, 0}, {}, 0) == Vec3{});
  CHECK(peak.sample({3, 0, 0}, {}, 0) == about({4, 0, 0}));
  CHECK(peak.sample({4, 0, 0}, {}, 0) == about({8, 0, 0}));
  CHECK(peak.sample({5.5, 0, 0}, {}, 0) == about({2, 0, 0}));
}

TEST_CASE("a grid gives zero outside its box, however wild the position") {
  const VectorGrid grid = sampledGrid({4, 3, 8});
  std::vector<Vec3> points;
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    for (const double value :
         {kMin.*axis - 1e-9, kMax.*axis + 1e-9, 0x1p31, -0x1p63, 1e308, kInf, -kInf, kNan}) {
      points.push_back({0.5, 2.5, 0.5});
      points.back().*axis = value;
    }
  }
  const std::vector<Vec3> velocities(points.size(), {1, 2, 3});
  for (const ForceField& field : {gridField(grid), gridWindField(grid, 2)}) {
    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      std::vector<Vec3> out(points.size());
      field.sampleAll(&points[0].x, &velocities[0].x, points.size(), 0, &out[0].x);
      for (std::size_t i = 0; i < points.size(); ++i) {
        INFO(isaName(isa) << " at " << points[i]);
        REQUIRE(field.sample(points[i], velocities[i], 0) == Vec3{});
        REQUIRE(out[i] == Vec3{});
      }
    }
  }
}

TEST_CASE("sampleAll of each effect adds the bits of sample on every ISA and inside volumes") {
  constexpr std::size_t kCounts[] = {1, 2, 3, 5, 7, 8, 9, 15, 17, 33, 259};
  Random random(12);
  for (std::size_t trial = 0; trial < 154; ++trial) {
    FieldRecipe recipe = randomField(random);
    recipe.parameters = randomEffect(random);
    if (trial % 3 == 0) recipe.volumes.push_back({.radius = 9, .falloff = 4});
    const ForceField field = recipe.field();
    const std::size_t count = kCounts[trial % std::size(kCounts)];
    const double time = random.positive(0.125);
    std::vector<Vec3> positions(count);
    std::vector<Vec3> velocities(count);
    std::vector<Vec3> before(count + 1, kAmbient);
    std::vector<Vec3> expected = before;
    for (std::size_t i = 0; i < count; ++i) {
      positions[i] = random.vector(i % 2 == 0 ? 2 : 8);
      velocities[i] = random.oneIn(8) ? Vec3{} : random.vector(4);
      before[i] = random.oneIn(2) ? Vec3{-0.0, 0, -0.0} : random.vector(1);
      expected[i] = before[i] + field.sample(positions[i], velocities[i], time);
    }
    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      std::vector<Vec3> out = before;
      field.sampleAll(&positions[0].x, &velocities[0].x, count, time, &out[0].x);
      INFO("trial " << trial << ", kind " << recipe.parameters.index() << ", " << isaName(isa));
      for (std::size_t i = 0; i <= count; ++i) REQUIRE(out[i] == Bits{expected[i]});
    }
  }
}

TEST_CASE("an effect with a bad parameter is refused by name and changes nothing") {
  World world;
  const FieldHandle entry = world.fields().add(springField({}, 1), Units::Force);
  const std::uint64_t before = world.stateHash();
  const auto checkRefused = [&](const std::string& name, const FieldParameters& parameters) {
    CHECK(refusal([&] { ForceField(parameters).sample({}, {}, 0); }) == Containing{name});
    CHECK(refusal([&] { world.fields().setParameters(entry, parameters); }) == Containing{name});
    CHECK(world.stateHash() == before);
  };
  const Vec3 bad{0, kNan, 0};
  const VectorGrid grid = sampledGrid({2, 2, 2});
  checkRefused("coefficient", QuadraticDragParameters{.coefficient = kInf});
  checkRefused("wind", QuadraticDragParameters{.wind = bad});
  checkRefused("center", SpringParameters{.center = bad});
  checkRefused("stiffness", SpringParameters{.stiffness = kNan});
  checkRefused("restLength", SpringParameters{.restLength = -1});
  checkRefused("field", MagneticParameters{.field = bad});
  checkRefused("charge", MagneticParameters{.charge = kInf});
  checkRefused("point", BuoyancyParameters{.point = bad});
  checkRefused("normal", BuoyancyParameters{.normal = {}});
  checkRefused("strength", BuoyancyParameters{.strength = kNan});
  checkRefused("depth", BuoyancyParameters{.depth = -1});
  checkRefused("drag", BuoyancyParameters{.drag = kInf});
  checkRefused("flow", BuoyancyParameters{.flow = bad});
  checkRefused("center", ExplosionParameters{.center = bad});
  checkRefused("strength", ExplosionParameters{.strength = kInf});
  checkRefused("radius", ExplosionParameters{.radius = 0});
  checkRefused("time", ExplosionParameters{.time = kNan});
  checkRefused("duration", ExplosionParameters{.duration = 0});
  checkRefused("grid", GridParameters{});
  checkRefused("scale", GridParameters{grid, kNan});
  checkRefused("grid", GridWindParameters{});
  checkRefused("coefficient", GridWindParameters{grid, kInf});
  checkRefused("scale", GridWindParameters{grid, 1, kNan});
}

TEST_CASE("a malformed vector grid is refused by name") {
  const auto refused = [](std::array<std::size_t, 3> counts, Vec3 min, Vec3 max,
                          const std::vector<Vec3>& values) {
    return refusal([&] { gridField(VectorGrid(counts, min, max, values)); });
  };
  const std::vector<Vec3> two(2);
  CHECK(refused({2, 0, 1}, kMin, kMax, {}) == Containing{"counts"});
  CHECK(refused({3, 1, 1}, kMin, kMax, two) == Containing{"values"});
  CHECK(refused({2, 1, 1}, kMin, kMax, {{}, {kNan, 0, 0}}) == Containing{"values"});
  CHECK(refused({2, 1, 1}, {-kInf, 0, 0}, kMax, two) == Containing{"min"});
  CHECK(refused({2, 1, 1}, {}, {0, 1, 1}, two) == Containing{"max"});
  CHECK(refused({2, 1, 1}, {}, {1, -1, 1}, two) == Containing{"max"});
  refused({(std::size_t{1} << 63) + 1, 2, 1}, kMin, kMax, two);  // The product wraps round to 2.
}

}  // namespace fieldstep::test
