// Lists of many volumes, whose passes are culled by a grid. No result may show that.

#include "kernel/src/step/step.h"
#include "tests/support/allocations.h"
#include "tests/support/random_gravity.h"
#include "tests/support/reference.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

/// Spread out, in a huddle, in far clusters, or of very mixed sizes.
Volume randomVolume(Random& random, std::uint64_t layout) {
  double size = 1 + random.positive(2);
  Vec3 center = random.vector(layout == 1 ? 2 : 16);
  if (layout == 2 && random.oneIn(2)) center.y -= 0x1p20;
  if (layout == 3) size = std::ldexp(size, static_cast<int>(random.below(12)) - 8);
  if (random.oneIn(100)) center.x += 0x1p60;
  if (random.oneIn(100)) size = 1e300;
  return {VolumeShape(random.below(2)),
          center,
          size,
          {size, random.oneIn(20) ? 1e9 : size / 2, size},
          random.oneIn(2) ? 0 : size / 2};
}

/// One in twenty has no volume.
std::vector<FieldRecipe> manyVolumes(Random& random, std::uint64_t layout, std::size_t count) {
  std::vector<FieldRecipe> recipes(count);
  for (FieldRecipe& recipe : recipes) {
    recipe = randomField(random);
    recipe.volumes.clear();
    if (random.oneIn(20)) continue;
    recipe.volumes = {randomVolume(random, layout)};
    while (random.oneIn(4)) {
      Volume outer = randomVolume(random, layout);
      outer.center = recipe.volumes[0].center + random.vector(1);
      recipe.volumes.push_back(outer);
    }
  }
  return recipes;
}

/// Some are on a volume's very edge, and some share a place.
std::vector<BodyDef> bodiesAmong(Random& random, const std::vector<FieldRecipe>& recipes) {
  std::vector<BodyDef> bodies(300 + random.below(8));
  const bool differ = random.oneIn(2);
  for (BodyDef& body : bodies) {
    body = {.position = random.vector(16), .velocity = random.vector(2)};
    if (differ) body.mass = 1 + random.positive(2);
    if (differ) body.groups = static_cast<std::uint32_t>(random.below(8));
    const std::vector<Volume>& volumes = recipes[random.below(recipes.size())].volumes;
    if (volumes.empty() || volumes[0].radius > 100 || random.oneIn(2)) continue;
    const double shares[] = {0, random.positive(1), 1 - 0x1p-50, 1};
    body.position = volumes[0].center + Vec3{volumes[0].radius * shares[random.below(4)], 0, 0};
  }
  return bodies;
}

/// Any kind, within the recipe's volumes. Only a step has heat and ids, and `stepped` samples no
/// impure field.
ForceField anyKindIn(const FieldRecipe& recipe, Random& random, bool isForSteps) {
  const Vec3 seed = random.vector(1);
  const auto lambda = [seed](Vec3 p, Vec3 v, double) noexcept { return cross(seed, v) - p * 1e-9; };
  const auto byId = [](const FieldBodies& bodies, double, double* out) {
    for (std::size_t i = 0; i < bodies.count; ++i) out[3 * i] += static_cast<double>(bodies.ids[i]);
  };
  switch (random.below(12)) {
    case 0: return recipe.confined(customField(lambda, {.pure = isForSteps || seed.x < 0}));
    case 1: return recipe.confined(formulaField({.value = {"sin(y)", "vx/8", seed.x}}));
    case 2:
      return recipe.confined(
          formulaField({.value = {1, "cos(x)", 0}, .actsAs = ActsAs::Wind, .coefficient = 0.5}));
    case 3: return isForSteps ? recipe.confined(thermalField(0.5, 0.25)) : recipe.field();
    case 4: return isForSteps ? recipe.confined(customFieldOfBodies(byId, true)) : recipe.field();
    case 5:
    case 6: return recipe.confined(quadraticDragField(random.positive(4), seed));
    case 7:
    case 8:
    case 9: return recipe.confined(ForceField(randomEffect(random)));
    default: return recipe.field();
  }
}

struct Columns {
  explicit Columns(const std::vector<BodyDef>& bodies) {
    for (const BodyDef& body : bodies) {
      positions.push_back(body.position);
      velocities.push_back(body.velocity);
      masses.push_back(body.mass);
      inverseMasses.push_back(1 / body.mass);
      groups.push_back(body.groups);
    }
  }

  std::vector<Vec3> positions;
  std::vector<Vec3> velocities;
  std::vector<double> masses;
  std::vector<double> inverseMasses;
  std::vector<std::uint32_t> groups;
};

/// Two steps of the kernel, with the plan's zones or without any.
Columns stepped(const detail::FieldPlan& plan, const WorldSettings& settings, Columns bodies,
                bool culls) {
  detail::StepJob job;
  detail::setUp(job, settings, {}, 2, plan, nullptr, {1, 0});
  detail::FieldProgram drag = *job.linearisedDrag;
  detail::FieldProgram heat = job.heat != nullptr ? *job.heat : detail::FieldProgram{};
  if (!culls) job.program.zones = drag.zones = heat.zones = nullptr;
  job.linearisedDrag = &drag;
  if (job.heat != nullptr) job.heat = &heat;
  job.positions = &bodies.positions[0].x;
  job.velocities = &bodies.velocities[0].x;
  job.groups = bodies.groups.data();
  job.mass = {bodies.masses.data()};
  job.inverseMass = {bodies.inverseMasses.data()};
  job.gravityScale = {nullptr, 1};
  detail::Overflow overflow;
  detail::activeStepKernels().advanceRows(job, 0, bodies.positions.size(), overflow);
  return bodies;
}

}  // namespace

TEST_CASE("many volumes of every kind sum to what each gives alone") {
  const std::uint64_t seed = GENERATE(range(0, 16));
  Random random(seed);
  const std::vector<FieldRecipe> recipes = manyVolumes(random, seed % 4, seed < 8 ? 60 : 1200);
  Columns bodies(bodiesAmong(random, recipes));
  bodies.positions[3] = {1e300, -1e18, 0};
  if (seed % 3 == 0) bodies.positions.back().y = kNan;

  FieldList list;
  std::vector<Vec3> expected(bodies.positions.size());
  for (const FieldRecipe& recipe : recipes) {
    const ForceField field = anyKindIn(recipe, random, false);
    list.add(field, recipe.units, {.groups = recipe.options.groups});
    for (std::size_t row = 0; row < expected.size(); ++row) {
      if ((bodies.groups[row] & recipe.options.groups) == 0) continue;
      expected[row] += field.sample(bodies.positions[row], bodies.velocities[row], 0) *
                       (recipe.units == Units::Force ? 1 : bodies.masses[row]);
    }
  }
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    std::vector<Vec3> sums(expected.size());
    list.sumForces({.positions = bodies.positions,
                    .velocities = bodies.velocities,
                    .masses = bodies.masses,
                    .groups = bodies.groups},
                   0, sums);
    for (std::size_t row = 0; row < sums.size(); ++row) {
      INFO("seed " << seed << ", " << isaName(isa) << ", body " << row);
      REQUIRE(sums[row] == Bits{expected[row]});
    }
  }
}

TEST_CASE("a volume holds a place with a NaN, among many volumes as among few") {
  FieldList list;
  const ForceField pushes[] = {uniformGravityField({1, 0, 0}), customField([](Vec3, Vec3, double) {
                                 return Vec3{1, 0, 0};
                               })};
  for (int i = 0; i < 100; ++i)
    list.add(volumeField(pushes[i % 2], {.center = {4.0 * i, 0, 0}, .radius = 1}), Units::Force);
  const std::vector<Vec3> places{{kNan, 0, 0}, {40, 0, 0}};
  std::vector<Vec3> sums(2);
  list.sumForces({.positions = places}, 0, sums);
  CHECK(sums == std::vector<Vec3>{{100, 0, 0}, {1, 0, 0}});
}

TEST_CASE("worlds and borrowed arrays match a plain loop while many volumes move") {
  const Warnings quiet;
  const std::uint64_t seed = GENERATE(range(0, 12));
  Random random(seed);
  SceneRecipe scene{randomScene(seed, 0).settings, manyVolumes(random, seed % 4, 200), {}};
  scene.settings.maxSubsteps = scene.settings.substeps;
  for (FieldRecipe& recipe : scene.fields) recipe.options = {.groups = recipe.options.groups};
  scene.bodies = bodiesAmong(random, scene.fields);

  const ScopedIsa forced(supportedIsas()[seed % supportedIsas().size()]);
  World world = scene.build();
  ArrayStepper stepper(world);
  Columns borrowed(scene.bodies);
  for (std::uint64_t step = 0; step < 3; ++step) {
    const Reference reference(scene);
    world.step();
    stepper.step({.count = scene.bodies.size(),
                  .positions = borrowed.positions.data(),
                  .velocities = borrowed.velocities.data(),
                  .masses = borrowed.masses.data(),
                  .groupMasks = borrowed.groups.data()});
    for (std::size_t row = 0; row < scene.bodies.size(); ++row) {
      INFO("seed " << seed << ", step " << step << ", body " << row);
      reference.step(scene.bodies[row], step);
      REQUIRE(world.velocities()[row] == Bits{scene.bodies[row].velocity});
      REQUIRE(borrowed.velocities[row] == Bits{scene.bodies[row].velocity});
    }
    for (std::size_t at = step; at < scene.fields.size(); at += 2) {
      if (scene.fields[at].volumes.empty()) continue;
      Volume& volume = scene.fields[at].volumes[0];
      volume.center += random.vector(4);
      for (FieldList* list : {&world.fields(), &stepper.fields()})
        list->setVolume(list->handleAt(at), volume);
    }
  }
}

TEST_CASE("each of many impure fields sees just its own bodies, once and in their order") {
  const Warnings quiet;
  const std::uint64_t seed = GENERATE(range(0, 8));
  Random random(seed);
  SceneRecipe scene{randomScene(seed, 0).settings, {}, {}};
  scene.settings.maxSubsteps = scene.settings.substeps;
  if (seed % 2 == 0) scene.settings.periodic = {{-16, -16, -16}, {16, 16, 16}};
  const std::vector<FieldRecipe> recipes = manyVolumes(random, seed % 4, 300);
  scene.bodies = bodiesAmong(random, recipes);

  std::size_t calls = 0;
  std::size_t disorders = 0;
  const auto velocitiesWith = [&](bool pure) {
    World world = scene.build();
    world.setExecutor(makeExecutor(1));
    for (const FieldRecipe& recipe : recipes) {
      const auto sample = [&, pure](const FieldBodies& bodies, double, double* out) {
        calls += pure ? 0 : 1;
        disorders += pure || std::is_sorted(bodies.ids, bodies.ids + bodies.count) ? 0 : 1;
        for (std::size_t i = 0; i < bodies.count; ++i)
          out[3 * i + 1] += static_cast<double>(bodies.ids[i]) - bodies.velocities[3 * i];
      };
      world.fields().add(recipe.confined(customFieldOfBodies(sample, pure)), recipe.units,
                         recipe.options);
    }
    if (seed == 7) world.fields().add(thermalField(1, 1000), Units::Force);
    shuffleRows(world, seed);
    world.advance(3);
    return std::vector(world.velocities().begin(), world.velocities().end());
  };
  CHECK(velocitiesWith(false) == velocitiesWith(true));
  CHECK(calls <= recipes.size() * 3 * scene.settings.substeps);
  CHECK(disorders == 0);
}

TEST_CASE("culling changes no bit of a step with stiff drag, heat, windows or periodic space") {
  const std::uint64_t seed = GENERATE(range(0, 16));
  Random random(seed);
  WorldSettings settings = randomScene(seed, 0).settings;
  if (seed % 3 == 0) settings.periodic = {{-8, -8, -8}, {8, 8, 8}};
  if (seed % 5 == 0) settings.gravity = {-0.0, 0, -0.0};
  const std::vector<FieldRecipe> recipes = manyVolumes(random, seed % 4, 500);
  FieldList list;
  for (const FieldRecipe& recipe : recipes) {
    if (!recipe.volumes.empty() || seed % 2 == 0)
      list.add(anyKindIn(recipe, random, seed >= 8), recipe.units, recipe.options);
  }
  Columns bodies(bodiesAmong(random, recipes));
  for (std::size_t row = 0; row < bodies.velocities.size(); row += 3)
    bodies.velocities[row] = {-0.0, 0, -0.0};

  detail::FieldPlan plan(defaultArenaMemory());
  const detail::BodySummary summary{.count = bodies.positions.size(),
                                    .unitMass = false,
                                    .groupsVary = true,
                                    .mayHaveUngrouped = true};
  plan.update(list, detail::forStepping(summary, settings), 0, 2 * settings.dt);
  REQUIRE(plan.program().zones != nullptr);
  if (seed == 9) REQUIRE(plan.linearisedDrag()->zones != nullptr);
  if (seed == 8) REQUIRE(plan.heat()->zones != nullptr);

  const Columns expected = stepped(plan, settings, bodies, false);
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    const Columns culled = stepped(plan, settings, bodies, true);
    for (std::size_t row = 0; row < culled.positions.size(); ++row) {
      INFO("seed " << seed << ", " << isaName(isa) << ", body " << row);
      REQUIRE(culled.velocities[row] == Bits{expected.velocities[row]});
      REQUIRE(culled.positions[row] == Bits{expected.positions[row]});
    }
  }
}

TEST_CASE("a grid stays selective among far clusters, outliers and mixed sizes") {
  Random random(1);
  const auto candidatesAmong = [&](auto volumeAt) {
    FieldList list;
    for (int i = 0; i < 1000; ++i) list.add(volumeField(dragField(1), volumeAt(i)), Units::Force);
    detail::FieldPlan plan(defaultArenaMemory());
    plan.update(list, {.count = 100'000}, 0, 0);
    const detail::ZoneTable* table = plan.program().zones;
    REQUIRE(table != nullptr);
    std::uint32_t longest = 0;
    for (std::uint32_t cell = 0; cell < table->emptyCell; ++cell)
      longest = std::max(longest, table->starts[cell + 1] - table->starts[cell]);
    return longest + table->count - table->listedCount;
  };
  const auto ball = [&](double radius, Vec3 shift = {}) {
    return Volume{.center = random.vector(64) + shift, .radius = radius};
  };
  CHECK(candidatesAmong([&](int) { return ball(2); }) < 12);
  CHECK(candidatesAmong([&](int i) { return ball(2, {i % 2 * 1e5, 0, 0}); }) < 12);
  CHECK(candidatesAmong([&](int i) { return ball(2, {i == 7 ? -1e30 : 0, 0, 0}); }) < 12);
  CHECK(candidatesAmong([&](int i) { return ball(i % 10 == 0 ? 4 : 0.001); }) < 20);
  CHECK(candidatesAmong([&](int i) { return ball(i % 100 == 5 ? 1e4 : 2, {i % 2 * 1e5}); }) < 24);
}

TEST_CASE("warm steps allocate nothing while many volumes move, grow and come into their windows") {
  Random random(2);
  World world(weightless(0.125));
  world.setExecutor(makeExecutor(1));
  for (int i = 0; i < 300; ++i) {
    world.addBody({.position = random.vector(16)});
    world.fields().add(
        volumeField(windField({1, 0, 0}, 0.001), {.center = random.vector(16), .radius = 1}),
        Units::Force, {.startTime = i < 3 ? 0.0 : 0.5});
  }
  world.step();
  world.step();
  const std::size_t warm = allocationCount();
  for (int step = 0; step < 8; ++step) {
    for (std::size_t at = 0; at < 300; ++at) {
      world.fields().setVolume(world.fields().handleAt(at),
                               {.center = random.vector(16), .radius = std::ldexp(1, step - 4)});
    }
    world.step();
  }
  CHECK(allocationCount() == warm);
}

}  // namespace fieldstep::test
