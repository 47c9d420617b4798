#include <cstring>

#include "tests/support/allocations.h"
#include "tests/support/random_scene.h"
#include "tests/support/resealed.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

using Bytes = std::vector<std::byte>;

Snapshot saved(const World& world) {
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  return snapshot;
}

/// Changes all that can change, and returns what a caller could observe of it.
std::vector<std::uint64_t> play(World& world, std::uint64_t seed) {
  Random random(seed);
  std::vector<std::uint64_t> seen{world.stateHash(), world.stepCount()};
  const auto anyBody = [&] { return world.bodies()[random.below(world.bodyCount())]; };
  for (int turn = 0; turn < 4; ++turn) {
    const BodyHandle body = world.addBody({.position = random.vector(4)});
    const FieldRecipe recipe = randomField(random);
    const FieldHandle field = world.fields().add(recipe.field(), recipe.units, recipe.options);
    world.advance(1 + random.below(3));
    seen.insert(seen.end(), {body.index, body.generation, world.bodyId(body), field.index,
                             field.generation, world.stateHash()});
    if (random.oneIn(4)) world.setMass(anyBody(), 3);
    if (random.oneIn(4)) world.setGroups(anyBody(), 0);
    if (random.oneIn(4)) world.setSettings({.dt = random.positive(0.03125)});
    if (random.oneIn(2)) world.applyForce(anyBody(), random.vector(8));
    if (random.oneIn(2))
      world.fields().remove(world.fields().handleAt(random.below(world.fields().size())));
    for (auto left = random.below(4); left > 0 && world.bodyCount() > 1; --left) {
      world.removeBody(anyBody());
    }
  }
  return seen;
}

ForceField push(double x, bool pure = false) {
  return customField([x](Vec3, Vec3, double) { return Vec3{x, 0, 0}; }, {.pure = pure});
}

}  // namespace

TEST_CASE("a restored world goes on as the saved one did, with the same handles and ids") {
  const Warnings quiet;
  Snapshot snapshot;  // Reused, as is the world that has a past of its own.
  World other;
  for (std::uint64_t seed = 800; seed < 900; ++seed) {
    INFO("seed " << seed);
    World world = randomScene(seed, seed % 10 * 7).build();
    if (seed % 3 != 0) play(world, seed);
    world.saveSnapshot(snapshot);
    const auto expected = play(world, seed + 1);

    world.restoreSnapshot(snapshot);
    REQUIRE(play(world, seed + 1) == expected);
    other.restoreSnapshot(snapshot);
    REQUIRE(play(other, seed + 1) == expected);
    REQUIRE(saved(other).toBytes() == saved(world).toBytes());
    World fresh;
    fresh.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
    REQUIRE(play(fresh, seed + 1) == expected);
  }
}

TEST_CASE("restoring clears a failure, and a failed world's snapshot keeps it") {
  World world(weightless(1));
  const BodyHandle body = world.addBody({.velocity = {1e308, 0, 0}});
  const Snapshot before = saved(world);
  refusal([&] { world.advance(3); }, ErrorCode::NonFiniteState);
  const Bytes failed = saved(world).toBytes();

  world.restoreSnapshot(before);
  CHECK_FALSE(world.failure());
  world.step();
  CHECK(world.position(body).x == 1e308);
  world.restoreSnapshot(Snapshot::fromBytes(failed));
  CHECK(refusal([&] { world.step(); }, ErrorCode::NonFiniteState) == Containing{"at step 1"});
}

TEST_CASE("a custom field comes from the restoring world, and its options from the snapshot") {
  World world(weightless(1));
  world.addBody();
  const auto token = std::make_shared<int>();
  const FieldHandle entry = world.fields().add(
      customField([token](Vec3, Vec3, double) { return Vec3{}; }), Units::Force, {.stopTime = 2});
  const Snapshot snapshot = saved(world);
  world.restoreSnapshot(snapshot);

  World peer;
  peer.fields().add(push(3, true), Units::Acceleration);
  peer.fields().add(push(100), Units::Force);
  peer.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
  peer.advance(5);
  CHECK(peer.velocities()[0].x == 6);

  world.fields().remove(entry);
  CHECK(token.use_count() == 1);
  world.fields().add(push(1), Units::Force);
  World builtIn;
  builtIn.fields().add(dragField(1), Units::Force);
  for (World* foreign : {&world, &builtIn}) {
    const std::uint64_t before = foreign->stateHash();
    CHECK(refusal([&] { foreign->restoreSnapshot(snapshot); }, ErrorCode::InvalidSnapshot) ==
          Containing{"custom field that was entry 0"});
    CHECK(foreign->stateHash() == before);
  }
}

TEST_CASE("an empty snapshot, and saving or restoring within a step, are refused") {
  World world;
  Snapshot snapshot;
  CHECK(refusal([&] { world.restoreSnapshot(snapshot); }, ErrorCode::InvalidSnapshot) ==
        Containing{"empty"});
  CHECK(refusal([&] { snapshot.toBytes(); }, ErrorCode::InvalidSnapshot) == Containing{"empty"});

  world.addBody();
  world.saveSnapshot(snapshot);
  const bool saves = GENERATE(false, true);
  const auto meddle = [&](Vec3, Vec3, double) {
    saves ? world.saveSnapshot(snapshot) : world.restoreSnapshot(snapshot);
    return Vec3{};
  };
  world.fields().add(customField(meddle), Units::Force);
  CHECK(refusal([&] { world.step(); }, ErrorCode::InvalidState) == Containing{"stepping"});
}

TEST_CASE("every cut and every flipped byte is refused") {
  const Warnings quiet;
  World world = randomScene(3, 4).build();
  play(world, 3);
  const Bytes bytes = saved(world).toBytes();
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    refusal([&] { Snapshot::fromBytes(std::span(bytes).first(at)); }, ErrorCode::InvalidSnapshot);
    Bytes flipped = bytes;
    flipped[at] ^= std::byte(1 << at % 8);
    CHECK(refusal([&] { Snapshot::fromBytes(flipped); }, ErrorCode::InvalidSnapshot) ==
          Containing{at < 8 ? "not a fieldstep snapshot" : "checksum"});
  }

  Bytes newer = bytes;
  newer[8] = std::byte{2};
  CHECK(refusal([&] { Snapshot::fromBytes(resealed(newer)); }, ErrorCode::InvalidSnapshot) ==
        Containing{"format 2"});
  Bytes longer = bytes;
  longer.resize(bytes.size() + 12);
  CHECK(refusal([&] { Snapshot::fromBytes(resealed(longer)); }, ErrorCode::InvalidSnapshot) ==
        Containing{"section"});
}

TEST_CASE("altered bytes with a right checksum are refused, or make a sound world") {
  const Warnings quiet;
  World original = randomScene(11, 6).build();
  play(original, 4);
  const Bytes bytes = saved(original).toBytes();
  std::size_t refused = 0;
  std::size_t accepted = 0;
  for (std::size_t at = 8; at < bytes.size() - 8; ++at) {
    for (const int value : {0, 1, 2, 0x7F, 0xFF}) {
      Bytes altered = bytes;
      altered[at] = std::byte(value);
      World world;
      try {
        world.restoreSnapshot(Snapshot::fromBytes(resealed(altered)));
      } catch (const Error& error) {
        REQUIRE(error.code() == ErrorCode::InvalidSnapshot);
        ++refused;
        continue;
      }
      ++accepted;
      INFO("byte " << at << " = " << value);
      for (int i = 0; i < 6; ++i) world.addBody();
      for (std::size_t row = 0; row < world.bodyCount(); ++row) {
        REQUIRE(world.rowOf(world.bodyAtRow(row)) == row);
        REQUIRE(world.body(world.bodyAtRow(row)).mass > 0);
      }
      world.removeBodies(world.bodies());
      while (world.fields().size() > 0) world.fields().remove(world.fields().handleAt(0));
    }
  }
  CHECK(refused > 500);
  CHECK(accepted > 500);
}

TEST_CASE("altered bytes of soft bodies are refused, or make a world that steps") {
  const Warnings quiet;
  World original;
  const BodyHandle floor = original.addRigidBody({.type = BodyType::Static}, {{.shape = Plane{}}});
  const TriangleMesh tetrahedron({{0, 0, 0}, {0.2, 0, 0}, {0, 0.2, 0}, {0, 0, 0.2}},
                                 {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}});
  const SoftShape shapes[] = {SoftShape(Rope{3}), SoftShape(Cloth{2, 2}, {.drag = 1}),
                              SoftShape(Block{2, 2, 2}), SoftShape(tetrahedron, {.pressure = 1})};
  for (int i = 0; i < 4; ++i) {
    const SoftBodyHandle body =
        original.addSoftBody(shapes[i], {.pose = {{1.0 * i, 0.05, 0}}, .tethers = true});
    if (i == 0) original.attach(original.particles(body)[0], floor);
    if (i == 1) original.pin(original.particles(body)[1], {1, 0.1, 0}, {0, 1, 0});
  }
  original.advance(2);
  const Bytes bytes = saved(original).toBytes();
  std::size_t refused = 0;
  std::size_t stepped = 0;
  for (std::size_t at = 8; at < bytes.size() - 8; ++at) {
    for (const int value : {0, 1, 0xFF}) {
      INFO("byte " << at << " = " << value);
      Bytes altered = bytes;
      if (std::exchange(altered[at], std::byte(value)) == std::byte(value)) continue;
      World world;
      try {
        world.restoreSnapshot(Snapshot::fromBytes(resealed(altered)));
        const auto isQuick = [&](SoftBodyHandle one) {
          return world.softShape(one).properties().iterations < 300;
        };
        const std::vector<SoftBodyHandle> soft = world.softBodies();
        const WorldSettings settings = world.settings();
        if (settings.substeps > 300 || settings.contacts.iterations > 300 ||
            !std::all_of(soft.begin(), soft.end(), isQuick))
          continue;
        world.step();
        ++stepped;
        for (const SoftBodyHandle body : soft) world.removeSoftBody(body);
        REQUIRE(world.bodyCount() == 1);
      } catch (const Error& error) {
        refused += error.code() == ErrorCode::InvalidSnapshot ? 1 : 0;
        REQUIRE((error.code() == ErrorCode::InvalidSnapshot ||
                 error.code() == ErrorCode::NonFiniteState ||
                 error.code() == ErrorCode::StepTooLong));
      }
    }
  }
  CHECK(refused > 500);
  CHECK(stepped > 500);
}

TEST_CASE("a warm rollback allocates nothing") {
  const Warnings quiet;
  World world = randomScene(12, 500).build();
  world.fields().add(volumeField(push(1), {.radius = 3}), Units::Force);
  Snapshot snapshot;
  const auto rollBack = [&] {
    world.saveSnapshot(snapshot);
    world.applyForce(world.bodyAtRow(1), {1, 0, 0});
    world.removeBody(world.bodyAtRow(0));
    world.advance(2);
    world.restoreSnapshot(snapshot);
    world.step();
  };
  rollBack();
  rollBack();
  const std::size_t warm = allocationCount();
  for (int i = 0; i < 5; ++i) rollBack();
  const std::size_t after = allocationCount();
  CHECK(after == warm);
}

TEST_CASE("running out of memory while restoring leaves the world as it was") {
  const Warnings quiet;
  World large = randomScene(13, 200).build();
  play(large, 13);
  const Snapshot snapshot = saved(large);
  std::size_t allowed = 0;
  for (bool restored = false; !restored; ++allowed) {
    CountingMemory memory;
    World world({}, memory);
    world.addBody({.mass = 2});
    const std::uint64_t before = world.stateHash();
    memory.allocationsLeft = allowed;
    try {
      world.restoreSnapshot(snapshot);
      restored = true;
    } catch (const std::bad_alloc&) {
      CHECK(world.stateHash() == before);
      memory.allocationsLeft = 100;
      world.restoreSnapshot(snapshot);
    }
    CHECK(world.stateHash() == large.stateHash());
  }
  CHECK(allowed > 5);
}

}  // namespace fieldstep::test
