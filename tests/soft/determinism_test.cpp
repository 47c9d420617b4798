#include <set>
#include <stdexcept>

#include "tests/soft/measures.h"
#include "tests/support/random_scene.h"
#include "tests/support/warm_round.h"

namespace fieldstep::test {
namespace {

std::uint64_t hashAfterEdits(World& world, std::uint64_t seed, int steps) {
  for (; steps > 0; --steps) {
    editSoftAtRandom(world, seed);
    world.step();
  }
  return world.stateHash();
}

/// Large enough to be split over threads: one cloth in the wind on a sphere, or a crowd of jellies.
World largeSoftWorld(bool crowd) {
  World world;
  addStatic(world, Plane{});
  addStatic(world, Sphere{1}, {{5, -0.8, 5}});
  world.fields().add(windField({3, 1, 0}, 0.01), Units::Force);
  if (!crowd) {
    const SoftShape shape(Cloth{101, 99}, {.bendCompliance = 0.1, .drag = 1, .lift = 1});
    const SoftBodyHandle cloth = world.addSoftBody(
        shape,
        {.pose = {{0, 0.25, 0}}, .particleMass = 0.01, .selfCollision = true, .tethers = true});
    pinInPlace(world, cloth, {0, 98});
    return world;
  }
  const SoftShape shape(Block{3, 3, 3}, {.compliance = 1e-4});
  Random random(4);
  for (int i = 0; i < 403; ++i) {
    const int row = i / 20;
    world.addSoftBody(
        shape, {.pose = {{0.32 * (i % 20), 0.06, 0.32 * row}}, .velocity = random.vector(1)});
  }
  return world;
}

}  // namespace

TEST_CASE("an instance in a crowd has the bits that it has alone") {
  const SoftProperties properties{.compliance = 1e-4, .bendCompliance = 0.01, .drag = 1, .lift = 1};
  const std::vector<SoftShape> shapes{
      SoftShape(Rope{5}, properties), SoftShape(Cloth{3, 4}, properties),
      SoftShape(Block{2, 3, 3}, properties), SoftShape(octahedron(0.125), {.pressure = 1.25})};
  const auto addInstance = [](World& world, const SoftShape& shape, std::size_t index) {
    Random random(index);
    const SoftBodyHandle body = world.addSoftBody(
        shape, {.pose = {{4 * static_cast<double>(index), 0.5, 0}, randomRotation(random)},
                .velocity = {0, -2, 0},
                .angularVelocity = random.vector(4),
                .particleMass = 0.125 + random.positive(1),
                .tethers = random.oneIn(2)});
    if (random.oneIn(3)) pinInPlace(world, body, {random.below(5)});
  };
  const auto pointsAfterLanding = [&](const SoftShape& shape, std::size_t first,
                                      std::size_t count) {
    World world;
    addStatic(world, Plane{});
    for (std::size_t i = 0; i < count; ++i) addInstance(world, shape, first + i);
    world.advance(20);
    std::vector<std::vector<Vec3>> points;
    for (const SoftBodyHandle body : world.softBodies()) points.push_back(pointsOf(world, body));
    return points;
  };
  for (const SoftShape& shape : shapes) {
    std::vector<std::vector<Vec3>> alone;
    for (std::size_t count = 1; count <= 17; ++count) {
      CAPTURE(shape.form().index(), count);
      alone.push_back(pointsAfterLanding(shape, count - 1, 1)[0]);
      const bool same = pointsAfterLanding(shape, 0, count) == alone;
      CHECK(same);
    }
  }
}

TEST_CASE("soft bodies give the same bits and events on every ISA") {
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const auto outcomeOn = [&](Isa isa) {
      const ScopedIsa forced(isa);
      World world = randomSoftWorld(seed, 1 + seed);
      const std::uint64_t hash = hashAfterEdits(world, seed, 50);
      return std::pair(hash, eventsOf(world));
    };
    const auto expected = outcomeOn(Isa::Scalar);
    for (const Isa isa : supportedIsas()) {
      CAPTURE(seed, isaName(isa));
      if (isa != Isa::Scalar) CHECK(outcomeOn(isa) == expected);
    }
  }
}

TEST_CASE("a large cloth and a crowd give the same bits on any number of threads, and any ISA") {
  const bool crowd = GENERATE(false, true);
  CAPTURE(crowd);
  const auto hashWith = [&](const std::shared_ptr<Executor>& executor) {
    World world = largeSoftWorld(crowd);
    world.setExecutor(executor);
    world.advance(4);
    return world.stateHash();
  };
  const std::uint64_t expected = hashWith(makeExecutor(1));
  const auto hostThreads = std::make_shared<PlainThreads>(3);
  CHECK(hashWith(hostThreads) == expected);
  CHECK(hostThreads->tasksRun > 0);
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    CHECK(hashWith(makeExecutor(2)) == expected);
  }
}

TEST_CASE("a fan whose hub has hundreds of links gives the same bits on every ISA") {
  std::vector<Vec3> vertices{{0, 0.5, 0}};
  std::vector<Triangle> triangles;
  for (std::uint32_t i = 0; i < 300; ++i) {
    vertices.push_back(rotate(rotationAbout({0, 1, 0}, 0.02 * i), {1, 0, 0}));
    if (i > 0) triangles.push_back({0, i, i + 1});
  }
  const SoftShape fan(TriangleMesh(vertices, triangles), {.drag = 1});
  const auto hashOn = [&](Isa isa) {
    const ScopedIsa forced(isa);
    World world;
    const SoftBodyHandle body = world.addSoftBody(fan, {.angularVelocity = {0, 1, 0}});
    pinInPlace(world, body, {0});
    world.advance(10);
    CHECK(bottomOf(world, body) > -0.14);
    CHECK(length(pointsOf(world, body).back() - vertices[0]) == near(std::sqrt(1.25), 0.01));
    return world.stateHash();
  };
  const std::uint64_t expected = hashOn(Isa::Scalar);
  for (const Isa isa : supportedIsas()) CHECK(hashOn(isa) == expected);
}

TEST_CASE("soft bodies give the same bits in any row order") {
  const Warnings quiet;
  for (std::uint64_t seed = 30; seed < 42; ++seed) {
    World plain = randomSoftWorld(seed, 6);
    World shuffled = randomSoftWorld(seed, 6);
    for (int round = 0; round < 15; ++round) {
      CAPTURE(seed, round);
      shuffleRows(shuffled, seed + round);
      REQUIRE(hashAfterEdits(shuffled, seed, 3) == hashAfterEdits(plain, seed, 3));
    }
  }
}

TEST_CASE("soft bodies give the same bits by advance, by single steps and in a batch") {
  const Warnings quiet;
  WorldBatch batch;
  batch.setExecutor(makeExecutor(3));
  for (std::uint64_t seed = 0; seed < 10; ++seed) batch.add(randomSoftWorld(seed + 50, seed));
  REQUIRE(batch.advance(60).empty());
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    World blocked = randomSoftWorld(seed + 50, seed);
    World single = randomSoftWorld(seed + 50, seed);
    blocked.advance(60);
    for (int step = 0; step < 60; ++step) single.step();
    CHECK(blocked.stateHash() == single.stateHash());
    CHECK(batch[seed].stateHash() == single.stateHash());
    CHECK(sleeperCount(single) > 0);
  }
}

TEST_CASE("a snapshot of soft bodies goes on to the same bits, in its own world or a new one") {
  const Warnings quiet;
  for (std::uint64_t seed = 70; seed < 94; ++seed) {
    Random random(seed);
    World world = randomSoftWorld(seed, 1 + random.below(8));
    Snapshot snapshot;
    for (int round = 0; round < 4; ++round) {
      hashAfterEdits(world, seed, static_cast<int>(random.below(20)));
      editSoftAtRandom(world, seed + 1000);  // An edit that no step has seen.
      CAPTURE(seed, world.stepCount());
      world.saveSnapshot(snapshot);
      World copy;
      copy.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
      REQUIRE(copy.stateHash() == world.stateHash());
      const int steps = 1 + static_cast<int>(random.below(15));
      const std::uint64_t expected = hashAfterEdits(world, seed, steps);
      REQUIRE(hashAfterEdits(copy, seed, steps) == expected);
      REQUIRE(copy.softBodies() == world.softBodies());
      REQUIRE(eventsOf(copy) == eventsOf(world));

      hashAfterEdits(world, seed + 2000, 8);
      world.restoreSnapshot(snapshot);
      REQUIRE(hashAfterEdits(world, seed, steps) == expected);
    }
  }
}

TEST_CASE("the state hash tells apart soft bodies whose particles are alike") {
  const auto hashOf = [](const SoftProperties& properties, const SoftBodyDef& definition = {},
                         std::optional<Vec3> pinVelocity = {}) {
    World world;
    const SoftBodyHandle body = world.addSoftBody(SoftShape(octahedron(1), properties), definition);
    if (pinVelocity) world.pin(world.particles(body)[0], {1, 0, 0}, *pinVelocity);
    return world.stateHash();
  };
  const std::vector<std::uint64_t> hashes{hashOf({}),
                                          hashOf({.compliance = 1}),
                                          hashOf({.bendCompliance = 1}),
                                          hashOf({.pressure = 1}),
                                          hashOf({.volumeCompliance = 1, .pressure = 1}),
                                          hashOf({.drag = 1}),
                                          hashOf({.lift = 1}),
                                          hashOf({.drag = 1, .airDensity = 2}),
                                          hashOf({.iterations = 2}),
                                          hashOf({}, {.selfCollision = true}),
                                          hashOf({}, {.tethers = true}),
                                          hashOf({}, {}, Vec3{}),
                                          hashOf({}, {}, Vec3{1, 0, 0})};
  CHECK(std::set(hashes.begin(), hashes.end()).size() == hashes.size());
}

TEST_CASE("a custom field that throws leaves soft bodies at a whole step") {
  const Warnings quiet;
  const bool pure = GENERATE(false, true);
  for (std::uint64_t seed = 100; seed < 112; ++seed) {
    CAPTURE(pure, seed);
    World world = randomSoftWorld(seed, 5);
    World expected = randomSoftWorld(seed, 5);
    bool failing = true;
    const double failAfter = (static_cast<double>(seed - 97) + 0.4) * kDt;
    const auto sample = [&](Vec3, Vec3 velocity, double time) {
      if (failing && time > failAfter) throw std::runtime_error("the field gave up");
      return velocity * -0.125;
    };
    for (World* one : {&world, &expected}) {
      one->fields().add(customField(sample, {.pure = pure}), Units::Force);
    }
    CHECK_THROWS_AS(world.advance(40), std::runtime_error);
    failing = false;
    expected.advance(world.stepCount());
    CHECK(world.stateHash() == expected.stateHash());
    CHECK(hashAfterEdits(world, seed, 10) == hashAfterEdits(expected, seed, 10));
  }
}

TEST_CASE(
    "a warm step with soft bodies allocates nothing, as they sleep and wake and a pin moves") {
  World world;
  world.setExecutor(makeExecutor(GENERATE(1, 2)));
  addStatic(world, Plane{});
  world.fields().add(windField({0, 0, 3}, 0), Units::Force);
  const SoftShape jelly(Block{}, {.compliance = 1e-4});
  for (int i = 0; i < 40; ++i) world.addSoftBody(jelly, {.pose = {{0.5 * i, 0.05, 0}}});
  const std::vector<BodyHandle> sleepers = world.bodies();
  const SoftBodyHandle flag = world.addSoftBody(SoftShape(Cloth{8, 8}, {.drag = 1, .lift = 1}),
                                                {.pose = {{0, 5, 0}}, .tethers = true});
  const BodyHandle corner = world.particles(flag)[0];
  world.attach(world.particles(flag)[63], world.addRigidBody({.pose = {{1, 5, 1}}}));
  const auto sleepAndWake = [&] {
    for (int step = 0; step < 60; ++step) {
      world.pin(corner, {0.1 * world.time(), 5, 0});
      world.step();
    }
    const bool slept = world.isSleeping(sleepers.back());
    for (const BodyHandle particle : sleepers) world.wake(particle);
    return slept;
  };
  checkWarmRoundAllocatesNothing(sleepAndWake);
}

}  // namespace fieldstep::test
