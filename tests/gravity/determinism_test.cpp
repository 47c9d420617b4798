#include "kernel/src/motion/world_gravity.h"
#include "kernel/src/state/world_state.h"
#include "tests/gravity/support.h"
#include "tests/support/allocations.h"

namespace fieldstep::test {
namespace {

using Hashes = std::vector<std::uint64_t>;

/// Each 16 seeds pair every scheme with moving and still owners. `neighbour` sits among the
/// effects.
World busyWorld(std::uint64_t seed, std::size_t count,
                const std::optional<ForceField>& neighbour = {}) {
  SceneRecipe scene = randomScene(seed, count);
  scene.settings = everyScheme(scene.settings)[seed / 4 % 4];
  World world = scene.build();
  world.setExecutor(makeExecutor(1));
  Random random(seed + 1000);
  for (int i = 0; i < 4; ++i) {
    FieldRecipe recipe = randomField(random);
    recipe.parameters = randomEffect(random);
    world.fields().add(recipe.field(), recipe.units, recipe.options);
    if (i == 1 && neighbour) world.fields().add(*neighbour, Units::Force);
  }
  addRandomGravityFields(world, seed, seed % 3 == 0 ? 30 : 1 + seed % 8);
  if (seed % 2 == 0) addRandomRigidBodies(world, seed, 20);
  return world;
}

/// Disturbs bodies and gravity fields, and returns the hash after each turn.
Hashes play(World& world,
            const std::function<void(World&, std::uint64_t)>& advance = &World::advance) {
  Random random(9);
  Hashes hashes;
  for (int turn = 0; turn < 3; ++turn) {
    advance(world, 1 + random.below(3));
    hashes.push_back(world.stateHash());
    for (const GravityHandle field : world.gravityFields()) {
      switch (random.below(12)) {
        case 0: world.removeGravityField(field); break;
        case 1: world.setGravityFieldEnabled(field, random.oneIn(2)); break;
        case 2: world.setGravityFieldPose(field, {random.vector(8), randomRotation(random)}); break;
        default: break;
      }
    }
    hashes.push_back(world.addGravityField({.range = 3, .position = random.vector(8)}).index);
    for (const BodyHandle body : world.bodies()) {
      if (world.bodyCount() < 1000 && random.oneIn(16)) {
        world.removeBody(body);
      } else if (world.isRigid(body) && world.rigidBody(body).type != Static) {
        disturbRigidBody(world, body, random);
      }
    }
  }
  return hashes;
}

/// A small zone on a lattice of quarters, and a point exactly on its boundary.
std::pair<GravityField, Vec3> randomZone(Random& random) {
  const auto coordinate = [&] { return 0.25 * static_cast<double>(random.below(400)) - 50; };
  const double size = random.oneIn(40) ? 50 : 0.5 * static_cast<double>(1 + random.below(8));
  const double side = random.oneIn(2) ? size : -size;
  Vec3 center{coordinate(), coordinate(), coordinate()};
  if (random.oneIn(50)) center.x += random.oneIn(2) ? 0x1p40 : -0x1p20;
  GravityField zone{.shape = static_cast<GravityShape>(random.below(5)),
                    .strength = random.around(16),
                    .falloff = random.oneIn(2) ? Constant : InverseSquare,
                    .radius = 0.25,
                    .range = size,
                    .halfExtents = {size, size, size},
                    .length = 2,
                    .priority = static_cast<double>(random.below(3)),
                    .combine = random.oneIn(2) ? Priority : Add,
                    .points = {{0, 0, -1}, {0, 0, 1}},
                    .colliders = {{Box{{1, 1, 1}}, {center}}},
                    .position = center};
  if (zone.shape == Direction) return {zone, center + Vec3{side, -side, side}};
  if (zone.shape == Axis) return {zone, center + Vec3{0, side + side / size, 0}};
  if (zone.shape == Surface) return {zone, center + Vec3{0, 0, side + side / size}};
  return {zone, center + Vec3{side, 0, 0}};
}

}  // namespace

TEST_CASE("gravity and effects reach the same bits on any ISA, row order and run of steps") {
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 32; ++seed) {
    const std::size_t count = seed % 5 == 0 ? 259 + seed : 20 + seed;
    const auto run = [&](Isa isa, const std::function<void(World&, std::uint64_t)>& advance) {
      const ScopedIsa forced(isa);
      World world = busyWorld(seed, count);
      return play(world, advance);
    };
    INFO("seed " << seed);
    const Hashes expected = run(Isa::Scalar, &World::advance);
    for (const Isa isa : supportedIsas()) {
      INFO(isaName(isa));
      if (isa != Isa::Scalar) REQUIRE(run(isa, &World::advance) == expected);
    }
    REQUIRE(run(activeIsa(), [](World& world, std::uint64_t steps) {
              for (; steps > 0; --steps) world.step();
            }) == expected);
    REQUIRE(run(activeIsa(), [](World& world, std::uint64_t steps) {
              shuffleRows(world, steps);
              world.advance(steps);
            }) == expected);
  }
}

TEST_CASE("gravity and effects reach the same bits on any threads and in a batch") {
  const Warnings quiet;
  const auto hostThreads = std::make_shared<PlainThreads>(5);
  WorldBatch batch;
  batch.setExecutor(hostThreads);
  Hashes expected;
  for (const std::uint64_t seed : {4, 7, 13, 14}) {
    const auto hashWith = [&](Isa isa, const std::shared_ptr<Executor>& executor) {
      const ScopedIsa forced(isa);
      World world = busyWorld(seed, 9001);
      world.setExecutor(executor);
      world.advance(3);
      return world.stateHash();
    };
    INFO("seed " << seed);
    expected.push_back(hashWith(Isa::Scalar, makeExecutor(1)));
    REQUIRE(hashWith(activeIsa(), makeExecutor(2)) == expected.back());
    REQUIRE(hashWith(activeIsa(), hostThreads) == expected.back());
    batch.add(busyWorld(seed, 9001));
  }
  CHECK(hostThreads->tasksRun > 0);
  REQUIRE(batch.advance(3).empty());
  for (std::size_t i = 0; i < batch.size(); ++i) CHECK(batch[i].stateHash() == expected[i]);
}

TEST_CASE("an impure custom neighbour changes no bit of gravity or effects, even by throwing") {
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    int callsLeft = -1;
    const auto swirl = [](Vec3 p, Vec3 v, double) { return Vec3{p.y, v.z, -p.x}; };
    const auto fickle = [&](Vec3 p, Vec3 v, double t) {
      if (callsLeft-- == 0) throw std::domain_error("from a field");
      return swirl(p, v, t);
    };
    World pure = busyWorld(seed, 270, customField(swirl, {.pure = true}));
    World impure = busyWorld(seed, 270, customField(fickle));
    callsLeft = 700;
    CHECK_THROWS_AS(impure.advance(4), std::domain_error);
    impure.advance(4 - impure.stepCount());
    pure.advance(4);
    INFO("seed " << seed);
    for (const BodyHandle body : pure.bodies()) {
      REQUIRE(impure.position(body) == Bits{pure.position(body)});
      REQUIRE(impure.velocity(body) == Bits{pure.velocity(body)});
    }
  }
}

TEST_CASE("a snapshot holds gravity fields and effects, in memory and as bytes") {
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    INFO("seed " << seed);
    World world = busyWorld(seed, 30);
    if (seed % 5 < 2) play(world);
    Snapshot snapshot;
    world.saveSnapshot(snapshot);
    const std::uint64_t saved = world.stateHash();
    const std::vector<GravityHandle> handles = world.gravityFields();
    const Hashes expected = play(world);

    World other = busyWorld(seed + 1, 3);
    other.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
    world.restoreSnapshot(snapshot);
    for (World* restored : {&world, &other}) {
      REQUIRE(restored->stateHash() == saved);
      REQUIRE(restored->gravityFields() == handles);
      REQUIRE(play(*restored) == expected);
    }
  }
}

TEST_CASE("the state hash tells apart gravity fields that differ in one value") {
  const std::vector<GravityField> fields = {
      {},
      {.shape = Axis},
      {.shape = Axis, .length = 1},
      {.shape = Axis, .rotation = kCycleAxes},
      {.shape = Direction},
      {.shape = Direction, .halfExtents = {0, 0, 1}},
      {.shape = Direction, .direction = {1, 0, 0}},
      {.shape = Path, .points = {{1, 0, 0}}},
      {.shape = Path, .points = {{2, 0, 0}}},
      {.shape = Surface, .colliders = {{Terrain(2, 2, {0, 0, 0, 1})}}},
      {.shape = Surface, .colliders = {{Terrain(2, 2, {0, 0, 0, 2})}}},
      {.shape = Surface, .colliders = {{Terrain(2, 2, {0, 0, 0, 2}), {{1, 0, 0}}}}},
      {.strength = 1},
      {.falloff = InverseSquare},
      {.falloff = InverseSquare, .radius = 2},
      {.falloff = Curve, .curve = {{1, 2}}},
      {.falloff = Curve, .curve = {{1, 3}}},
      {.range = 1},
      {.priority = 1},
      {.combine = Add},
      {.groups = 1},
      {.position = {1, 0, 0}},
      {.owner = World().addBody()},
      {.enabled = false}};
  Hashes seen;
  for (const GravityField& field : fields) {
    World world;
    world.addBody();
    world.addGravityField(field);
    INFO("field " << seen.size());
    CHECK(std::count(seen.begin(), seen.end(), world.stateHash()) == 0);
    seen.push_back(world.stateHash());
  }
}

TEST_CASE("warm steps and rollbacks under gravity fields and effects allocate nothing") {
  const Warnings quiet;
  for (const std::uint64_t seed : {0, 3, 6, 9, 15}) {
    World world = busyWorld(seed, 270);
    Snapshot snapshot;
    const auto allocationsOnceWarm = [](const auto& action) {
      action();
      action();
      const std::size_t warm = allocationCount();
      action();
      action();
      return allocationCount() - warm;
    };
    const std::size_t stepping = allocationsOnceWarm([&] { world.advance(2); });
    world.onBeforeStep([](World&) {});
    const std::size_t hooked = allocationsOnceWarm([&] { world.step(); });
    const std::size_t rollingBack = allocationsOnceWarm([&] {
      world.saveSnapshot(snapshot);
      world.step();
      world.restoreSnapshot(snapshot);
      world.step();
    });
    INFO("seed " << seed);
    CHECK(stepping == 0);
    CHECK(hooked == 0);
    CHECK(rollingBack == 0);
  }
}

TEST_CASE("among hundreds of zones gravity is the ordered sum of what each gives alone") {
  const std::uint64_t seed = GENERATE(range(0, 8));
  Random random(seed);
  std::vector<GravityField> fields;
  std::vector<World> solos;
  std::vector<Vec3> points;
  for (int i = 0; i < 300; ++i) {
    auto [zone, edge] = randomZone(random);
    if (i % 3 == 2) zone.rotation = randomRotation(random);
    if (i % 60 == 7) {
      zone.range = 0;
      zone.halfExtents.z = 0;
      zone.priority = -1;
      if (seed == 0) zone.combine = Add;
    }
    const bool allAlike =
        seed >= 2;  // Points that differ only in numbers take a path of their own.
    if (allAlike) {
      zone.shape = Point;
      zone.range = zone.halfExtents.x;
      zone.falloff = static_cast<GravityFalloff>(seed % 3);
      zone.combine = seed % 2 == 0 ? Add : Priority;
      edge = zone.position + Vec3{0, zone.range, 0};
    }
    fields.push_back(zone);
    solos.emplace_back(weightless(1)).addGravityField(zone);
    if (i % 3 != 2) REQUIRE(solos.back().gravityFieldsAt(edge).size() == 1);
    points.insert(points.end(), {edge, zone.position + random.vector(4), random.vector(64)});
  }
  points.push_back({1e15, -1e15, 0});

  std::vector<Vec3> expected;
  for (const Vec3 point : points) {
    double top = -kInf;
    Vec3 sum = kAmbient;
    for (const GravityCombine combine : {Priority, Add}) {
      for (std::size_t i = 0; i < fields.size(); ++i) {
        if (fields[i].combine != combine || solos[i].gravityFieldsAt(point).empty()) continue;
        if (combine == Priority && fields[i].priority > top) {
          top = fields[i].priority;
          sum = {};
        }
        if (combine == Add || fields[i].priority == top) sum += solos[i].gravityAt(point);
      }
    }
    expected.push_back(sum);
  }

  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    World world({.dt = 1, .substeps = 1, .gravity = kAmbient});
    for (const GravityField& field : fields) world.addGravityField(field);
    std::vector<Vec3> batched(points.size());
    world.gravityAt(points, batched);
    world.addBodies({.positions = points});
    world.step();
    const detail::GravityRun& run = *detail::WorldAccess::edit(world).gravity->plan.program().begin;
    REQUIRE((run.points != nullptr) == (seed >= 2));
    for (std::size_t i = 0; i < points.size(); ++i) {
      INFO("seed " << seed << ", " << isaName(isa) << " at " << points[i]);
      REQUIRE(world.gravityAt(points[i]) == Bits{expected[i]});
      REQUIRE(batched[i] == Bits{expected[i]});
      REQUIRE(world.velocities()[i] == Bits{expected[i]});
    }
  }
}

TEST_CASE("a zone that is moved or carried acts in its new place among many others") {
  World world({.dt = 1, .substeps = 2, .gravity = {}});
  for (int i = 0; i < 200; ++i) world.addGravityField({.range = 1, .position = {4.0 * i, 50, 0}});
  const GravityHandle moved = world.addGravityField({.strength = 2, .range = 2});
  const BodyHandle carrier =
      world.addRigidBody({.type = KinematicVelocity, .velocity = {0, 0, 900}});
  world.addGravityField({.strength = 6, .range = 2, .owner = carrier});
  const BodyHandle waiting = world.addBody({.position = {1, 0, 450}});
  world.step();
  CHECK(world.velocity(waiting) == about({-3, 0, 0}));
  CHECK(world.gravityAt({0, 1, 900}) == about({0, -6, 0}));
  world.setGravityFieldPose(moved, {{-700, 0, 0}});
  CHECK(world.gravityAt({-700, 1, 0}) == about({0, -2, 0}));
  CHECK(world.gravityAt({0, 1, 0}) == Vec3{});
}

TEST_CASE("the batch query takes any count, and a point that is not finite spoils no other") {
  World world;
  addRandomGravityFields(world, 0, 60);
  Random random(10);
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    for (const std::size_t count : {0, 1, 3, 9, 17, 261}) {
      std::vector<Vec3> points(count);
      for (Vec3& point : points) point = random.vector(8);
      const double wild[] = {kNan, kInf, -1e300};
      for (std::size_t i = 1; i < count; i += 5) points[i].y = wild[i % 3];
      std::vector<Vec3> found(count + 1, kAmbient);
      world.gravityAt(points, MutableVec3View{&found[0].x, count}, 6);
      CHECK(found.back() == kAmbient);
      for (std::size_t i = 0; i < count; ++i) {
        if (i % 5 != 1) REQUIRE(found[i] == Bits{world.gravityAt(points[i], 6)});
      }
    }
  }
}

}  // namespace fieldstep::test
