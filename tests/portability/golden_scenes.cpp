#include "tests/portability/golden_scenes.h"

#include <bit>
#include <fstream>

#include "fieldstep/arcade/batch.h"
#include "tests/arcade/random_cast.h"
#include "tests/contacts/random_contacts.h"
#include "tests/portability/object_scene.h"
#include "tests/soft/random_soft.h"
#include "tests/solids/builders.h"
#include "tests/support/random_gravity.h"
#include "tests/support/source_path.h"

namespace fieldstep::golden {
namespace {

struct RandomScenes {
  std::uint64_t firstSeed = 0;
  std::uint64_t count = 0;
  std::size_t particles = 0;
  std::size_t rigidBodies = 0;
  std::size_t gravityFields = 0;  // With any, also three fields for effects.
};

std::uint64_t hashOfRandom(const RandomScenes& scenes, Threads threads) {
  std::uint64_t combined = 0;
  for (std::uint64_t seed = scenes.firstSeed; seed < scenes.firstSeed + scenes.count; ++seed) {
    World world = test::randomScene(seed, scenes.particles).build();
    test::addRandomRigidBodies(world, seed, scenes.rigidBodies);
    world.setExecutor(threads);
    world.addBody({.position = {1e-160, 3e18, -0.5}, .velocity = {1e-310, 0, 0}, .mass = 3});
    test::Random random(seed);
    if (scenes.gravityFields != 0) {
      test::addRandomGravityFields(world, seed, scenes.gravityFields);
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

template <class Kind = Snapshot>
Kind stored(const std::string& name) {
  std::ifstream file(test::sourceFile("tests/data/format1") / name, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  return Kind::fromBytes(std::as_bytes(std::span(bytes)));
}

World restored(const std::string& name, Threads threads) {
  World world;
  world.setExecutor(threads);
  world.restoreSnapshot(stored(name));
  return world;
}

std::uint64_t bitsOf(BodyHandle body) {
  return body.index + (std::uint64_t{body.generation} << 32);
}

std::uint64_t hashWithNextHandle(World world, std::uint64_t steps) {
  world.advance(steps);
  const BodyHandle next = world.addBody();
  return world.stateHash() + bitsOf(next);
}

std::uint64_t hashOfObjects(Threads threads, bool resumed) {
  test::ObjectScene scene;
  scene.world.setExecutor(threads);
  if (resumed) scene.world.restoreSnapshot(stored("objects.snapshot"));
  scene.runUntil(250);
  return scene.world.stateHash();
}

/// Steps a world that `edit` changes, and mixes its events and its state into `combined`.
void playContacts(World world, void (*edit)(World&, std::uint64_t), std::uint64_t seed, int steps,
                  Threads threads, std::uint64_t& combined) {
  std::vector<ContactEvent> events;
  world.setExecutor(threads);
  for (; steps != 0; --steps) {
    edit(world, seed);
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

}  // namespace

std::uint64_t freeBodies(Threads threads) {
  return hashOfRandom({.count = 60, .particles = 19}, threads);
}

std::uint64_t manyFreeBodies(Threads threads) {
  return hashOfRandom({.firstSeed = 100, .count = 4, .particles = 1100}, threads);
}

std::uint64_t rotation(Threads threads) {
  return hashOfRandom({.firstSeed = 200, .count = 12, .particles = 3, .rigidBodies = 21}, threads);
}

std::uint64_t gravityFields(Threads threads) {
  return hashOfRandom(
      {.firstSeed = 300, .count = 4, .particles = 9, .rigidBodies = 4, .gravityFields = 40},
      threads);
}

/// Small worlds that are edited as they go, and one that is large enough to be split over threads.
std::uint64_t contacts(Threads threads) {
  std::uint64_t combined = 0;
  for (std::uint64_t seed = 0; seed < 7; ++seed) {
    const bool large = seed == 6;
    playContacts(test::randomContactWorld(seed, large ? 1200 : 12), test::editAtRandom, seed,
                 large ? 1 : 24, threads, combined);
  }
  return combined;
}

/// The same for solids and joints.
std::uint64_t solids(Threads threads) {
  std::uint64_t combined = 0;
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const bool large = seed == 2;
    playContacts(test::randomSolidWorld(seed, large ? 400 : 14), test::editSolidsAtRandom, seed,
                 large ? 1 : 20, threads, combined);
  }
  return combined;
}

/// The same for soft bodies. A crowd fills the lanes, and a cloth is split over threads.
std::uint64_t softBodies(Threads threads) {
  std::uint64_t combined = 0;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    World world = test::randomSoftWorld(seed, 3);
    world.setExecutor(threads);
    for (int step = 0; step < 10; ++step) {
      test::editSoftAtRandom(world, seed);
      world.step();
    }
    combined = combined * 31 + world.stateHash();
  }
  World world;
  world.setExecutor(threads);
  const SoftShape jelly(Block{2, 3, 2, 0.25}, {.compliance = 0x1p-10, .iterations = 2});
  for (int i = 0; i < 13; ++i) {
    world.addSoftBody(jelly, {.pose = {{2.0 * i, 9, 0}}, .angularVelocity = {1, 0.5 * i, 0}});
  }
  const SoftShape sheet(Cloth{64, 64, 0.125}, {.drag = 1, .lift = 1});
  const SoftBodyHandle cloth = world.addSoftBody(sheet, {.particleMass = 0x1p-6, .tethers = true});
  world.pin(world.particles(cloth)[0], {}, {0, 1, 0});
  const SoftProperties rubber{.youngsModulus = 0x1p16, .density = 512, .thickness = 0x1p-6};
  SoftProperties paper = rubber;
  paper.tearStrain = 0x1p-10;
  world.addSoftBody(SoftShape(FilledMesh{test::octahedron(1), 0.5}, rubber),
                    {.pose = {{0, 20, 0}}, .angularVelocity = {2, 0, 1}});
  world.addSoftBody(SoftShape(Cloth{5, 5, 0.25}, paper),
                    {.pose = {{0, 30, 0}}, .angularVelocity = {0, 8, 0}});
  world.step();
  return combined * 31 + world.stateHash();
}

/// Small casts that are scanned in one run, and large ones that are sorted into grids.
std::uint64_t arcadeWorlds(Threads threads) {
  std::vector<test::RandomCast> casts;
  arcade::Batch batch;
  batch.setExecutor(threads);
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

/// It runs round a turning planet, over and along the rocks on it and into loose balls, and jumps.
std::uint64_t character(Threads threads) {
  constexpr double kDt = 0x1p-5;
  World world({.dt = kDt, .gravity = {}});
  world.setExecutor(threads);
  test::Random random(11);
  std::vector<Collider> ground{{Sphere{3}}};
  for (int i = 0; i < 40; ++i) {
    const Shape rocks[] = {Box{{0.5, 0.75, 1}}, Capsule{0.5, 1}, Sphere{0.75}};
    ground.push_back({rocks[i % 3], {random.vector(2), test::randomRotation(random)}});
  }
  const BodyHandle planet = world.addRigidBody(
      {.type = BodyType::KinematicVelocity, .angularVelocity = {0.125, 0, 0.25}}, ground);
  world.addGravityField({.strength = 12, .radius = 3, .owner = planet});
  for (int i = 0; i < 6; ++i) world.addBody({.position = {1.0 + i, 5, 0}, .radius = 0.25});
  CharacterController walker(
      world, world.addRigidBody({.type = BodyType::KinematicPosition, .pose = {{0, 5, 0}}},
                                {{Capsule{0.375, 0.5}}}));

  std::uint64_t combined = 0;
  Vec3 heading{};
  for (int step = 0; step < 240; ++step) {
    if (step % 16 == 0) heading = random.vector(8);
    if (step % 60 == 59) walker.jump(3);
    walker.move(heading, kDt);
    world.step();
    combined = combined * 31 + world.stateHash() + (walker.isGrounded() ? 1 : 0);
  }
  return combined;
}

/// Every function and kind of formula, on free bodies and then on balls, in periodic space.
std::uint64_t formulas(Threads threads) {
  World world({.gravity = {0, -1, 0}, .periodic = {{-4, -4, -4}, {4, 4, 4}}});
  world.setExecutor(threads);
  FieldList& fields = world.fields();
  fields.add(formulaField({{"a*sin(z) + cos(y*1e9)*0.125^30", "tanh(x) - atan2(vx, q)",
                            "exp(-t)*log(5 + y)*(mass + 1)^q"},
                           {{"a", 1.5}}}),
             Units::Force);
  fields.add(formulaField({.value = {"tan(y/4)", "if(x < 0, age, floor(z))", 0},
                           .actsAs = ActsAs::Wind,
                           .coefficient = "500*q^2 + radius"}),
             Units::Acceleration);
  fields.add(formulaField(
                 {.value = {0, "sqrt(abs(x) + 1)", 1}, .actsAs = ActsAs::Magnetic, .charge = "q"}),
             Units::Force);
  fields.add(thermalField(0.25, "mass", 5), Units::Force);
  for (const double radius : {0.0, 0.375}) {
    for (int i = 0; i < 512; ++i) {
      const Vec3 place{(i & 7) - 4.0, (i >> 3 & 7) - 4.0, (i >> 6) - 4.0};
      const BodyHandle body =
          world.addBody({.position = place, .mass = 1 + (i % 5) * 0.25, .radius = radius});
      world.setAttribute(body, "q", (i % 7 - 3) * 0.25);
    }
    world.advance(10);
  }
  return world.stateHash();
}

/// Each short-range kind in periodic space, and then both long-range ones, directly and by a tree.
std::uint64_t pairForces(Threads threads) {
  const auto fill = [&](World& world, int count) {
    world.setExecutor(threads);
    for (int i = 0; i < count; ++i) {
      const Vec3 place{(i & 7) + (i % 5) / 32.0, (i >> 3 & 7) + (i % 3) / 32.0, 1.0 * (i >> 6)};
      const BodyHandle body =
          world.addBody({.position = place,
                         .velocity = {(i % 11 - 5) / 4.0, 0, (i % 13 - 6) / 4.0},
                         .mass = 1 + (i % 5) * 0.25,
                         .groups = i % 16 == 0 ? 1U : 2U});
      world.setAttribute(body, "charge", (i % 7 - 3) * 0.25);
    }
  };
  World liquid({.substeps = 1, .integrator = Integrator::Leapfrog, .periodic = {{}, {8, 8, 6}}});
  fill(liquid, 384);
  liquid.addPairForce({.sigma = 0.875});
  liquid.addPairForce(
      {.kind = PairKind::Flock, .cutoff = 2, .separation = 1, .alignment = 2, .cohesion = 3});
  liquid.addPairForce({.kind = PairKind::Formula,
                       .cutoff = 1.5,
                       .force = "charge1*charge2*exp(-r)/r - vr + noise/8",
                       .groups = 1,
                       .otherGroups = 3});
  liquid.advance(10);

  World stars({.substeps = 1});
  fill(stars, 5120);
  stars.addPairForce({.kind = PairKind::Gravity, .constant = 0.125, .softening = 0.25});
  stars.addPairForce({.kind = PairKind::Coulomb, .constant = 1, .groups = 1});
  stars.step();
  return liquid.stateHash() + stars.stateHash() +
         std::bit_cast<std::uint64_t>(liquid.pairTotals().energy);
}

std::uint64_t effects(Threads threads) {
  World world;
  world.setExecutor(threads);
  const Quat tilt{0.125, 0.25, 0, 1};
  world.addRigidBody(
      {.type = BodyType::Static},
      {{Plane{}},
       {Sphere{0.5}, {{1, 0.25, 0}}},
       {Box{{0.5, 0.25, 0.5}}, {{-1, 0.25, 0}, tilt}},
       {Terrain(3, 3, {0, 0.25, 0, 0.5, 0.125, 0, 0, 0.25, 0.5}, 0.5), {{0, 0, 0.5}}}});
  const BodyHandle paddle = world.addRigidBody(
      {.type = BodyType::KinematicVelocity, .pose = {{0, 0.5, -1}}, .angularVelocity = {0, 3, 0}},
      {{Capsule{0.125, 0.5}, {{}, {1, 0, 0, 1}}}});
  world.fields().add(dragField(0.25), Units::Acceleration);
  Emitter emitter{
      .rate = 3000,
      .lifetime = 0.5,
      .particle = {.position = {0, 1, 0},
                   .velocity = {0, -4, 0},
                   .radius = 0x1p-7,
                   .contact = {.restitution = 0.5, .collisionGroups = 2, .collisionMask = 1}},
      .positionSpread = {0.25, 0.25, 0.25},
      .shape = EmitterShape::Sphere,
      .coneAngle = 1.25,
      .burst = 500,
      .maxLifetime = 1};
  world.addEmitter(emitter);
  emitter.diesOnContact = true;
  emitter.owner = paddle;
  world.addEmitter(emitter);
  world.addSink({{.center = {0, 0, 0}, .radius = 0.25}});
  return hashWithNextHandle(std::move(world), 45);
}

std::uint64_t objects(Threads threads) { return hashOfObjects(threads, false); }

/// From step 90, with turbulence and a queued force.
std::uint64_t resumedFreeBodies(Threads threads) {
  World world = restored("world.snapshot", threads);
  world.advance(1000 - world.stepCount());
  const std::uint64_t hash = world.stateHash();
  return hash + bitsOf(world.addBody());
}

/// With every kind of gravity field, collider and field for effects.
std::uint64_t resumedGravityFields(Threads threads) {
  World world = restored("gravity.snapshot", threads);
  world.advance(10);
  return world.stateHash();
}

std::uint64_t resumedContacts(Threads threads) {
  return hashWithNextHandle(restored("contacts.snapshot", threads), 30);
}

/// With manifolds, sleepers and joints of every kind.
std::uint64_t resumedSolids(Threads threads) {
  return hashWithNextHandle(restored("solids.snapshot", threads), 5);
}

/// With attributes, ages, heat, periodic space, and substeps that are held.
std::uint64_t resumedFormulas(Threads threads) {
  return hashWithNextHandle(restored("formulas.snapshot", threads), 10);
}

/// With every kind, and substeps that are held.
std::uint64_t resumedPairForces(Threads threads) {
  return hashWithNextHandle(restored("pairs.snapshot", threads), 1);
}

/// With sparks that touch, a burst that is yet to come, and a sink.
std::uint64_t resumedEffects(Threads threads) {
  return hashWithNextHandle(restored("effects.snapshot", threads), 30);
}

std::uint64_t resumedSoftBodies(Threads threads) {
  return hashWithNextHandle(restored("soft.snapshot", threads), 30);
}

/// From step 90, with queued commands and property changes.
std::uint64_t resumedObjects(Threads threads) { return hashOfObjects(threads, true); }

/// From mid-gust, with a map, contacts and a lagging pixel.
std::uint64_t resumedArcadeWorld(Threads /*threads*/) {
  arcade::World world;
  world.restoreSnapshot(stored<arcade::Snapshot>("arcade.snapshot"));
  for (int step = 0; step < 200; ++step) {
    world.updateWinds();
    world.step();
  }
  const auto next = arcade::Member::builder(0, 0, 1, 1).enlist(world).value_or(arcade::kNobody);
  return world.stateHash() + next.seat + (next.generation << 32);
}

}  // namespace fieldstep::golden
