// Checks fixed hashes on every ISA that the CPU has, with 1 and 3 threads. Given an ISA's name, it
// also checks that this is the widest, which proves that an emulated CPU is the one meant.

#include <bit>
#include <cinttypes>
#include <cstdio>
#include <fstream>

#include "fieldstep/arcade/batch.h"
#include "tests/arcade/random_cast.h"
#include "tests/contacts/random_contacts.h"
#include "tests/portability/object_scene.h"
#include "tests/soft/random_soft.h"
#include "tests/support/random_gravity.h"

namespace {

using namespace fieldstep;

struct Golden {
  std::uint64_t firstSeed;
  std::uint64_t scenes;
  std::size_t particles;
  std::size_t rigidBodies;
  std::size_t gravityFields;  // With any, also three fields for effects.
  std::uint64_t hash;
};

// A change here changes users' results. The kernel's tests check these scenes' arithmetic.
constexpr Golden kGolden[] = {{0, 60, 19, 0, 0, 0x624A8746DC1B1BB9},
                              {100, 4, 1100, 0, 0, 0xD5F73E7940F26BD9},
                              {200, 12, 3, 21, 0, 0x3BFFF80BA2652594},
                              {300, 4, 9, 4, 40, 0x3DB7C7E4BE99EFF4}};
constexpr std::uint64_t kStoredGravityHash = 0xF681FD8911BE1E17;
constexpr std::uint64_t kContactsHash = 0x050C07A76C607915;
constexpr std::uint64_t kStoredContactsHash = 0xFC8B76E0F50DF505;
constexpr std::uint64_t kSoftHash = 0x3AD81DE5F8561987;
constexpr std::uint64_t kStoredSoftHash = 0xC044C8106E972112;
constexpr std::uint64_t kObjectsHash = 0x1981D3551416C807;
constexpr std::uint64_t kArcadeHash = 0x97B1031AE361D79C;
constexpr std::uint64_t kStoredArcadeHash = 0x7F8F140C0D086E43;

std::uint64_t hashOf(const Golden& golden, std::size_t threads) {
  std::uint64_t combined = 0;
  for (std::uint64_t seed = golden.firstSeed; seed < golden.firstSeed + golden.scenes; ++seed) {
    World world = test::randomScene(seed, golden.particles).build();
    test::addRandomRigidBodies(world, seed, golden.rigidBodies);
    world.setExecutor(makeExecutor(threads));
    world.addBody({.position = {1e-160, 3e18, -0.5}, .velocity = {1e-310, 0, 0}, .mass = 3});
    test::Random random(seed);
    if (golden.gravityFields != 0) {
      test::addRandomGravityFields(world, seed, golden.gravityFields);
      for (int i = 0; i < 3; ++i)
        world.fields().add(ForceField(test::randomEffect(random)), Units::Force);
    }
    for (const BodyHandle body : world.bodies()) {
      if (world.isRigid(body)) test::disturbRigidBody(world, body, random);
    }
    world.step();
    world.advance(8);
    combined = combined * 31 + world.stateHash();
  }
  return combined;
}

/// Small worlds that are edited as they go, and one that is large enough to be split over threads.
std::uint64_t hashOfContacts(std::size_t threads) {
  std::uint64_t combined = 0;
  std::vector<ContactEvent> events;
  for (std::uint64_t seed = 0; seed < 7; ++seed) {
    const bool large = seed == 6;
    World world = test::randomContactWorld(seed, large ? 1200 : 12);
    world.setExecutor(makeExecutor(threads));
    for (int step = 0; step < (large ? 1 : 24); ++step) {
      test::editAtRandom(world, seed);
      world.step();
      world.contactEvents(events);
      for (const ContactEvent& event : events) {
        combined = combined * 31 + event.first.bodyId + (event.second.bodyId << 16) +
                   static_cast<std::uint64_t>(event.phase) +
                   std::bit_cast<std::uint64_t>(event.impulse);
      }
    }
    combined = combined * 31 + world.stateHash();
  }
  return combined;
}

/// The same for soft bodies. A crowd fills the lanes, and a cloth is split by colours.
std::uint64_t hashOfSoftBodies(std::size_t threads) {
  std::uint64_t combined = 0;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    World world = test::randomSoftWorld(seed, 3);
    world.setExecutor(makeExecutor(threads));
    for (int step = 0; step < 10; ++step) {
      test::editSoftAtRandom(world, seed);
      world.step();
    }
    combined = combined * 31 + world.stateHash();
  }
  World world;
  world.setExecutor(makeExecutor(threads));
  const SoftShape jelly(Block{2, 3, 2, 0.25}, {.compliance = 0x1p-10, .iterations = 2});
  for (int i = 0; i < 13; ++i) {
    world.addSoftBody(jelly, {.pose = {{2.0 * i, 9, 0}}, .angularVelocity = {1, 0.5 * i, 0}});
  }
  const SoftShape sheet(Cloth{64, 64, 0.125}, {.drag = 1, .lift = 1});
  const SoftBodyHandle cloth = world.addSoftBody(sheet, {.particleMass = 0x1p-6, .tethers = true});
  world.pin(world.particles(cloth)[0], {}, {0, 1, 0});
  world.step();
  return combined * 31 + world.stateHash();
}

/// Small casts that are scanned in one run, and large ones that are sorted into grids.
std::uint64_t hashOfArcade(std::size_t threads) {
  std::vector<test::RandomCast> casts;
  arcade::Batch batch;
  batch.setExecutor(makeExecutor(threads));
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    batch.add(casts.emplace_back(seed, seed < 21 ? 1 + 3 * seed : 400).build());
  }
  std::uint64_t combined = 0;
  for (int round = 0; round < 3; ++round) {
    for (int step = 0; step < 2; ++step) combined += batch.step().size();
    for (std::size_t index = 0; index < batch.size(); ++index) {
      combined = combined * 31 + batch[index].stateHash();
      casts[index].edit(batch[index]);
    }
  }
  return combined;
}

template <class Kind = Snapshot>
Kind stored(const std::string& name) {
  std::ifstream file(FIELDSTEP_SOURCE_DIR "/tests/data/format1/" + name, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  return Kind::fromBytes(std::as_bytes(std::span(bytes)));
}

/// With `resumed`, it starts from a snapshot that was stored on x86 at step 90, with queued
/// commands and property changes, part-run sleep timers and a freed slot.
std::uint64_t hashOfObjects(bool resumed) {
  test::ObjectScene scene;
  if (resumed) scene.world.restoreSnapshot(stored("objects.snapshot"));
  scene.runUntil(250);
  return scene.world.stateHash();
}

/// Stored once on x86, at step 90, with turbulence, a queued force and freed slots. It must reach
/// the hash and the next handle of the run that was not interrupted.
bool storedSnapshotContinues() {
  World world;
  world.restoreSnapshot(stored("world.snapshot"));
  world.advance(1000 - world.stepCount());
  return world.stateHash() == 0x3293B9DC66588505 && world.addBody() == BodyHandle{17, 3};
}

/// Stored on x86, with every kind of gravity field, collider and field for effects.
std::uint64_t hashOfStoredGravity() {
  World world;
  world.restoreSnapshot(stored("gravity.snapshot"));
  world.advance(10);
  return world.stateHash();
}

/// Of a world that was stored on x86 in mid-contact, with sleepers, part-run timers and freed
/// slots. The hash is that of the run that was not interrupted, with its next handle.
std::uint64_t hashOfResumed(const std::string& name) {
  World world;
  world.restoreSnapshot(stored(name));
  world.advance(30);
  const BodyHandle next = world.addBody();
  return world.stateHash() + next.index + (std::uint64_t{next.generation} << 32);
}

/// The same for an arcade world that was stored in mid-gust, with a map, contacts, a lagging pixel
/// and freed seats.
std::uint64_t hashOfResumedArcade() {
  arcade::World world;
  world.restoreSnapshot(stored<arcade::Snapshot>("arcade.snapshot"));
  for (int step = 0; step < 200; ++step) {
    world.updateWinds();
    world.step();
  }
  const auto next = arcade::Member::builder(0, 0, 1, 1).enlist(world).value_or(arcade::kNobody);
  return world.stateHash() + next.seat + (next.generation << 32);
}

}  // namespace

int main(int argc, char** argv) {
  setWarningSink([](std::string_view) {});
  int failures = 0;
  if (argc > 1 && isaName(activeIsa()) != argv[1]) {
    std::printf("the widest ISA is not %s\n", argv[1]);
    ++failures;
  }
  for (const Isa isa : supportedIsas()) {
    setIsa(isa);
    if (!storedSnapshotContinues()) {
      std::printf("%s: the stored snapshot went WRONG\n", isaName(isa).data());
      ++failures;
    }
    const auto check = [&](const std::string& what, std::uint64_t hash, std::uint64_t expected) {
      failures += hash == expected ? 0 : 1;
      std::printf("%s, %s: 0x%016" PRIX64 " %s\n", isaName(isa).data(), what.c_str(), hash,
                  hash == expected ? "ok" : "WRONG");
    };
    check("objects", hashOfObjects(false), kObjectsHash);
    check("resumed gravity", hashOfStoredGravity(), kStoredGravityHash);
    check("resumed contacts", hashOfResumed("contacts.snapshot"), kStoredContactsHash);
    check("resumed soft bodies", hashOfResumed("soft.snapshot"), kStoredSoftHash);
    check("resumed objects", hashOfObjects(true), kObjectsHash);
    check("resumed arcade", hashOfResumedArcade(), kStoredArcadeHash);
    for (const std::size_t threads : {1, 3}) {
      check("arcade", hashOfArcade(threads), kArcadeHash);
      check("soft bodies", hashOfSoftBodies(threads), kSoftHash);
      check("contacts", hashOfContacts(threads), kContactsHash);
      for (const Golden& golden : kGolden) {
        check(std::to_string(threads) + " threads", hashOf(golden, threads), golden.hash);
      }
    }
  }
  return failures == 0 ? 0 : 1;
}
