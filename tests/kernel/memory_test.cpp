#include "tests/support/allocations.h"
#include "tests/support/random_scene.h"
#include "tests/support/support.h"

namespace fieldstep::test {

TEST_CASE("a warm step allocates nothing, nor does changing a field") {
  const Warnings quiet;
  const auto executor = makeExecutor(GENERATE(1, 2));
  for (std::uint64_t seed = 700; seed < 712; ++seed) {
    WorldBatch batch;
    batch.setExecutor(executor);
    World& world = batch.add(randomScene(seed, 6000).build());
    batch.add(randomScene(seed + 50, 100).build());
    world.setExecutor(executor);
    FieldList& fields = world.fields();
    const FieldHandle wind = fields.add(volumeField(dragField(0.1), {.radius = 4}), Units::Force);
    if (seed % 3 != 0) {
      const ForceField custom =
          customField([](Vec3 p, Vec3, double) { return -p; }, {.pure = seed % 3 == 1});
      fields.add(volumeField(custom, {.radius = 5}), Units::Force);
    }
    world.removeBody(world.bodyAtRow(0));
    const auto frame = [&](int n) {
      fields.setParameters(wind, WindParameters{{double(n), 0, 0}, 0.1});
      fields.setVolume(wind, {.radius = 4.0 + n});
      fields.setEnabled(wind, n % 2 == 1);
      fields.setGroups(wind, n);
      fields.setTimeWindow(wind, 0, n);
      world.applyForce(world.bodyAtRow(n), {1, 0, 0});
      world.step();
      world.advance(3);
      return batch.advance(2).empty();
    };

    const std::size_t cold = allocationCount();
    REQUIRE(frame(0));
    const std::size_t warm = allocationCount();
    const bool finished = frame(1) && frame(2) && frame(3);
    const std::size_t after = allocationCount();
    INFO("seed " << seed);
    CHECK(finished);
    CHECK(warm > cold);
    CHECK(after == warm);
  }
}

TEST_CASE("a free particle takes 68 bytes, and 100 with its own mass, damping and gravity scale") {
  constexpr std::size_t kCount = 50000;
  const std::vector<Vec3> positions(kCount);
  std::vector<double> varied(kCount, 1);
  varied.back() = 2;
  CountingMemory memory;
  {
    World world({}, memory);
    world.addBodies({.positions = positions}, {.mass = 3});
    world.advance(2);
    CHECK(memory.bytesInUse / kCount == 68);
  }
  {
    World world({}, memory);
    world.addBodies({positions, positions, varied, varied, varied});
    world.advance(2);
    CHECK(memory.bytesInUse / kCount == 100);
  }
  {
    World world({}, memory);
    for (std::size_t count = 1; count <= kCount; ++count) {
      world.addBody();
      if (count > 100 && memory.bytesInUse > 100 * count) FAIL("too much slack at " << count);
    }
  }
  CHECK(memory.bytesInUse == 0);
}

TEST_CASE("after reserve, adding and removing allocate nothing") {
  World world;
  world.reserve(1000);
  const std::size_t before = allocationCount();
  for (int i = 0; i < 1000; ++i) world.addBody();
  for (int i = 0; i < 5000; ++i) {
    world.removeBody(world.bodyAtRow(i % 1000));
    world.addBody();
  }
  const std::size_t after = allocationCount();
  CHECK(after == before);
}

TEST_CASE("running out of memory at any point of an addition changes nothing") {
  const std::vector<Vec3> positions(100, {1, 2, 3});
  const BodyDef unlike{.mass = 2, .linearDamping = 1, .gravityScale = 0, .groups = 1};
  std::size_t allowed = 0;
  for (bool added = false; !added; ++allowed) {
    CountingMemory memory;
    World world({}, memory);
    World expected;
    world.addBody();
    expected.addBody();
    memory.allocationsLeft = allowed;
    try {
      world.addBodies({.positions = positions}, unlike);
      added = true;
    } catch (const std::bad_alloc&) {
      CHECK(world.stateHash() == expected.stateHash());
      memory.allocationsLeft = 100;
      world.addBodies({.positions = positions}, unlike);
    }
    expected.addBodies({.positions = positions}, unlike);
    world.step();
    expected.step();
    CHECK(world.stateHash() == expected.stateHash());
  }
  CHECK(allowed > 10);
}

}  // namespace fieldstep::test
