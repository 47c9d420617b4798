#include <stdexcept>

#include "tests/effects/support.h"
#include "tests/support/allocations.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

struct Story {
  std::uint64_t hash = 0;
  std::vector<ContactEvent> contacts;
  std::vector<BirthEvent> births;
  std::vector<DeathEvent> deaths;

  friend bool operator==(const Story&, const Story&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Story& story) {
    return out << "hash " << story.hash << " with " << story.contacts.size() << " contacts, "
               << story.births.size() << " births and " << story.deaths.size() << " deaths";
  }
};

Story tell(World& world, int steps) {
  Story story;
  const auto append = [](auto& all, const auto& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  for (; steps > 0; --steps) {
    world.step();
    append(story.contacts, eventsOf(world));
    append(story.births, birthsOf(world));
    append(story.deaths, deathsOf(world));
  }
  story.hash = world.stateHash();
  return story;
}

/// A yard of every shape, with sparks of several kinds, smoke, and perhaps a few true balls.
World randomEffects(std::uint64_t seed, double rate) {
  Random random(seed);
  World world({.integrator = seed % 2 == 0 ? Integrator::SemiImplicitEuler : Integrator::Leapfrog});
  addBin(world, 2);
  for (const Slab& slab : slabs(0.3)) {
    if (std::holds_alternative<Plane>(slab.shape) || random.below(2) == 0) continue;
    const Pose pose{random.vector(1.5), turnAbout(random.vector(1), random.positive(0.5))};
    const ContactProperties contact{.restitution = random.positive(0.25),
                                    .sensor = random.below(6) == 0};
    random.below(4) == 0
        ? addMoving(world, slab.shape, pose, random.vector(0.2), random.vector(0.5), contact)
        : addStatic(world, slab.shape, pose, contact);
  }
  world.fields().add(dragField(seed % 5 == 0 ? 500 : 0.2), Units::Acceleration);
  const BodyHandle carrier = world.addBody({.position = {0, 2, 0},
                                            .velocity = random.vector(1),
                                            .radius = 0.1,
                                            .contact = {.collisionGroups = 4, .collisionMask = 5}});
  if (seed % 3 == 0) world.removeBody(carrier);
  for (int kind = 0; kind < 4; ++kind) {
    world.addEmitter({.rate = rate / 4,
                      .seed = seed + kind,
                      .lifetime = kind == 3 ? kInf : 0.3,
                      .particle = {.position = {0, 1, 0},
                                   .velocity = {0, -3, 0},
                                   .mass = 0.5 + kind,
                                   .radius = kind == 0 ? 0 : 0.01 * kind,
                                   .contact = sparking({.friction = 0.3 * kind,
                                                        .restitution = kind == 2 ? 0.6 : 0})},
                      .positionSpread = {0.3, 0.3, 0.3},
                      .shape = kind % 2 == 0 ? EmitterShape::Sphere : EmitterShape::Box,
                      .coneAngle = 1,
                      .burst = random.below(20),
                      .startTime = random.around(0.125),
                      .maxLifetime = kind == 3 ? 0 : 1.5,
                      .diesOnContact = kind == 1,
                      .owner = kind == 2 && world.contains(carrier) ? carrier : BodyHandle{}});
  }
  world.addSink({{.shape = VolumeShape::Sphere, .center = {1, 0, 1}, .radius = 0.5}});
  return world;
}

}  // namespace

TEST_CASE("effects give the same bits and events on every ISA") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const auto storyOn = [&](Isa isa) {
      const ScopedIsa forced(isa);
      World world = randomEffects(seed, 300);
      return tell(world, 90);
    };
    const Story expected = storyOn(Isa::Scalar);
    CHECK(!expected.deaths.empty());
    for (const Isa isa : supportedIsas()) {
      CAPTURE(seed, isaName(isa));
      if (isa != Isa::Scalar) CHECK(storyOn(isa) == expected);
    }
  }
}

TEST_CASE("effects give the same bits and events on any number of threads") {
  const auto hostThreads = std::make_shared<PlainThreads>(3);
  const auto storyWith = [&](const std::shared_ptr<Executor>& executor) {
    World world = randomEffects(22, 60'000);
    world.setExecutor(executor);
    return tell(world, 25);
  };
  const Story expected = storyWith(makeExecutor(1));
  CHECK(storyWith(makeExecutor(2)) == expected);
  CHECK(storyWith(hostThreads) == expected);
  CHECK(hostThreads->tasksRun > 0);
}

TEST_CASE("effects give the same bits and events in any row order") {
  for (std::uint64_t seed = 30; seed < 42; ++seed) {
    World plain = randomEffects(seed, 600);
    World shuffled = randomEffects(seed, 600);
    const auto withoutHandles = [](Story story) {
      for (ContactEvent& event : story.contacts) event.first.body = event.second.body = {};
      for (BirthEvent& event : story.births) event.body = {};
      for (DeathEvent& event : story.deaths) event.body = {};
      return story;
    };
    for (int round = 0; round < 15; ++round) {
      CAPTURE(seed, round);
      shuffleRows(shuffled, seed + round);
      REQUIRE(withoutHandles(tell(shuffled, 6)) == withoutHandles(tell(plain, 6)));
    }
  }
}

TEST_CASE("effects go on from a snapshot with the same bits and events") {
  std::size_t sleepers = 0;
  for (std::uint64_t seed = 50; seed < 62; ++seed) {
    World world = randomEffects(seed, 200);
    Snapshot snapshot;
    for (int round = 0; round < 8; ++round) {
      CAPTURE(seed, round);
      if (round == 5) world.sleep(world.bodyAtRow(0));
      world.saveSnapshot(snapshot);
      World copy;
      copy.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
      REQUIRE(copy.stateHash() == world.stateHash());
      const Story expected = tell(world, 13);
      REQUIRE(tell(copy, 13) == expected);
      world.restoreSnapshot(snapshot);
      REQUIRE(tell(world, 13) == expected);
    }
    sleepers += sleeperCount(world);
  }
  CHECK(sleepers > 20);
}

TEST_CASE("a step that throws leaves no newborn behind") {
  World world = randomEffects(1, 600);
  World twin = randomEffects(1, 600);
  bool throws = false;
  world.fields().add(customField([&](Vec3, Vec3, double) {
                       return throws ? throw std::runtime_error("no") : Vec3{};
                     }),
                     Units::Force);
  twin.fields().add(customField([](Vec3, Vec3, double) { return Vec3{}; }), Units::Force);
  world.advance(40);
  const std::uint64_t hash = world.stateHash();
  throws = true;
  CHECK_THROWS_AS(world.step(), std::runtime_error);
  CHECK(world.stateHash() == hash);
  throws = false;
  world.advance(20);
  twin.advance(60);
  CHECK(world.stateHash() == twin.stateHash());
}

TEST_CASE("a steady fountain of sparks allocates nothing") {
  World world;
  addStatic(world, Plane{});
  addStatic(world, Sphere{0.3});
  world.addEmitter({.rate = 6000,
                    .lifetime = 1,
                    .particle = {.position = {0, 1, 0},
                                 .radius = 0.01,
                                 .contact = sparking({.restitution = 0.3})},
                    .velocitySpread = {1, 1, 1},
                    .maxLifetime = 1.2});
  world.advance(600);
  const std::size_t before = allocationCount();
  world.advance(100);
  CHECK(allocationCount() == before);
}

}  // namespace fieldstep::test
