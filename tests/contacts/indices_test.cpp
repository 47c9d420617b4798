// What follows a world by its changes, against what is built afresh.

#include <algorithm>
#include <set>

#include "kernel/src/collision/bounds_index.h"
#include "tests/contacts/random_contacts.h"
#include "tests/contacts/support.h"
#include "tests/support/allocations.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

/// It has the same state, but has not yet indexed anything.
World freshCopyOf(const World& world) {
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  World copy;
  copy.restoreSnapshot(snapshot);
  return copy;
}

/// The first hit of a ray, and the ids of what lies around its origin.
std::vector<double> answersOf(const World& world, const Ray& ray) {
  const CastHit hit = world.castRay(ray).value_or(CastHit{});
  std::vector<double> answers{hit.distance, static_cast<double>(hit.body.index)};
  for (const BodyHandle body : world.bodiesWithin(ray.origin, 2))
    answers.push_back(static_cast<double>(world.bodyId(body)));
  return answers;
}

Vec3 placeInYard(Random& random) {
  return {static_cast<double>(random.below(40)), 0.25, static_cast<double>(random.below(40))};
}

void addToYard(World& world, Random& random) {
  const Vec3 place = placeInYard(random);
  if (random.oneIn(3)) {
    addStatic(world, Box{{0.25, 0.25, 0.25}}, {place + Vec3{0.5, 0, 0}},
              {.sensor = random.oneIn(8)});
  } else {
    addBall(world, Kind(random.below(2)),
            {.position = place, .radius = 0.25, .contact = {.sensor = random.oneIn(64)}});
  }
}

void editYard(World& world, Random& random) {
  const BodyHandle body = world.bodyAtRow(random.below(world.bodyCount()));
  if (world.bodyId(body) == 0) return;  // The floor.
  switch (random.below(8)) {
    case 0: return world.removeBody(body);
    case 1: return addToYard(world, random);
    case 2: return world.setPosition(body, placeInYard(random));
    case 3: return world.applyImpulse(body, random.vector(2));
    case 4: return world.wake(body);
    case 5: return world.sleep(body);
    default: break;
  }
  if (!world.isRigid(body)) return world.setRadius(body, 0.125 + random.positive(0.25));
  if (random.oneIn(2)) return world.setColliders(body, {{Sphere{0.125 + random.positive(0.25)}}});
  world.setType(body, random.oneIn(2) ? BodyType::Static : BodyType::KinematicVelocity);
  if (world.type(body) != BodyType::Static) world.setVelocity(body, random.vector(0.5));
}

}  // namespace

TEST_CASE("a layered index finds what a plain set holds, as keys come and go") {
  constexpr std::uint32_t kKeys = 3000;
  Random random(1);
  detail::BoundsIndex index;
  std::set<std::uint32_t> keys;
  std::vector<detail::Bounds> bounds(kKeys);
  for (int round = 0; round < 3000; ++round) {
    const bool shrinks = round / 500 % 3 == 2;
    for (auto left = 1 + random.below(random.oneIn(50) ? 2000 : 4); left != 0; --left) {
      const auto key = static_cast<std::uint32_t>(random.below(kKeys));
      index.erase(key);
      keys.erase(key);
      if (shrinks || random.oneIn(4)) continue;
      const Vec3 center = random.vector(8);
      bounds[key] = detail::widened({center, center}, random.positive(1));
      index.insert(key, kKeys);
      keys.insert(key);
    }
    index.settle([&](std::uint32_t key) { return bounds[key]; });

    const Vec3 center = random.vector(8);
    const auto wanted = [&](const detail::Bounds& other) {
      return overlap(detail::widened({center, center}, 2), other);
    };
    std::vector<std::uint32_t> found;
    index.forEach(wanted, [&](std::uint32_t key) { found.push_back(key); });
    std::sort(found.begin(), found.end());
    std::vector<std::uint32_t> expected;
    std::copy_if(keys.begin(), keys.end(), std::back_inserter(expected),
                 [&](std::uint32_t key) { return wanted(bounds[key]); });
    REQUIRE(found == expected);
    REQUIRE(index.size() == keys.size());
  }
}

TEST_CASE("one change among many keys rebuilds few of them, on average") {
  constexpr std::uint32_t kKeys = 20'000;
  detail::BoundsIndex index;
  std::size_t built = 0;
  const auto boundsOf = [&](std::uint32_t key) {
    ++built;
    return detail::boxOf({1.0 * key, 1, 1});
  };
  for (std::uint32_t key = 0; key < kKeys; ++key) index.insert(key, kKeys);
  index.settle(boundsOf);
  for (std::uint32_t key = 0; key < kKeys / 4; ++key) {
    index.erase(key);
    index.insert(key, kKeys);
    index.settle(boundsOf);
  }
  CHECK(built < kKeys + 40 * (kKeys / 4));
}

TEST_CASE("an edited yard of sleepers steps and answers as a fresh copy of it does") {
  const Warnings quiet;
  Random random(GENERATE(1, 2));
  World world({.sleep = {true, 0.125, 0.5, 0.0625}, .maxSubsteps = 8});
  addStatic(world, Plane{});
  for (int i = 0; i < 1200; ++i) addToYard(world, random);
  world.advance(40);
  REQUIRE(sleeperCount(world) > 500);

  Snapshot earlier;
  for (int step = 0; step < 250; ++step) {
    CAPTURE(step);
    if (step % 100 == 50) world.saveSnapshot(earlier);
    if (step % 100 == 60) world.restoreSnapshot(earlier);
    for (auto left = random.below(4); left != 0; --left) {
      for (int edit = random.oneIn(100) ? 400 : 1; edit != 0; --edit) editYard(world, random);
      const Ray ray{placeInYard(random) + Vec3{0, 0.125, 0.5}, {random.around(1), 0, 1}};
      const std::vector<double> expected = answersOf(freshCopyOf(world), ray);
      // So many that trees take over from scans.
      for (int query = random.oneIn(3) ? 20 : 1; query != 0; --query)
        REQUIRE(answersOf(world, ray) == expected);
    }
    World fresh = freshCopyOf(world);
    world.step();
    fresh.step();
    REQUIRE(world.stateHash() == fresh.stateHash());
    REQUIRE(eventsOf(world) == eventsOf(fresh));
    REQUIRE(std::ranges::equal(world.positions(), fresh.positions()));  // The rows, too.
  }
}

TEST_CASE("queries follow a world of every kind of collider through its steps and edits") {
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Random random(seed);
    World world = randomContactWorld(seed, 100);
    for (int step = 0; step < 60; ++step) {
      step % 2 == 0 ? world.step() : editAtRandom(world, seed);
      const Ray ray{random.vector(2) + Vec3{0, 2.5, 0}, random.vector(1)};
      const std::vector<double> expected = answersOf(freshCopyOf(world), ray);
      CAPTURE(seed, step);
      for (int query = 0; query < 18; ++query) REQUIRE(answersOf(world, ray) == expected);
    }
  }
}

TEST_CASE("a soft body among many colliders does not depend on the order they were indexed in") {
  World world;
  std::vector<BodyHandle> tiles;
  for (int i = 0; i < 100; ++i) {
    const int row = i / 10;
    tiles.push_back(addStatic(world, Sphere{0.125}, {{0.125 * (i % 10), -0.2, 0.125 * row - 0.5}}));
  }
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{.count = 11, .spacing = 0.1},
                                  {.youngsModulus = 1e6, .density = 1000, .thickness = 0.1}));
  Random random(1);
  for (int step = 0; step < 40; ++step) {
    const BodyHandle tile = tiles[random.below(tiles.size())];
    world.setPose(tile, world.pose(tile));
    World fresh = freshCopyOf(world);
    world.step();
    fresh.step();
    REQUIRE(world.stateHash() == fresh.stateHash());
  }
  CHECK(world.position(world.particles(rope)[5]).y > -0.2);
}

TEST_CASE("thousands of balls on one spot part in little memory, and few substeps") {
  constexpr std::size_t kCount = 2000;
  const double radius = GENERATE(0.001, 0.1);
  const std::size_t before = heapBytesInUse();
  World world(kSpace);
  for (std::size_t i = 0; i < kCount; ++i) world.addBody({.radius = radius});
  for (int step = 0; step < 120; ++step) {
    world.step();
    REQUIRE(world.substepsTaken() == 4);
  }
  CHECK(heapBytesInUse() - before < kCount * 10'000);
  CHECK(worstOverlap(world, world.bodies()) < 0.05 * radius);
  CHECK(topSpeed(world, world.bodies()) == 0);
}

TEST_CASE("a clump in the corner of a bin parts, and stays in the bin") {
  World world;
  addBin(world, 2);
  std::vector<BodyHandle> balls(1000);
  for (BodyHandle& ball : balls) ball = world.addBody({.position = {1.9, 0.1, 1.9}, .radius = 0.1});
  world.advance(400);
  CHECK(worstOverlap(world, balls) < 0.01);
  for (const BodyHandle ball : balls) {
    const Vec3 place = world.position(ball);
    REQUIRE(std::max({std::abs(place.x), std::abs(place.z), 2 - place.y}) < 1.905);
  }
}

TEST_CASE("a clump of balls on one spot still meets a ball that is thrown at it") {
  World world({.gravity = {}, .contacts = {.maxSeparationSpeed = 0}});
  for (int i = 0; i < 2000; ++i) world.addBody({.position = {0, 10.0 + i, 0}, .radius = 0.1});
  std::vector<BodyHandle> clump(30);
  for (BodyHandle& ball : clump) ball = world.addBody({.radius = 0.1});
  const BodyHandle boulder =
      world.addBody({.position = {-2, 0, 0}, .velocity = {10, 0, 0}, .mass = 1000, .radius = 1});
  world.advance(12);
  for (const BodyHandle ball : clump)
    CHECK(length(world.position(ball) - world.position(boulder)) > 1.05);
}

}  // namespace fieldstep::test
