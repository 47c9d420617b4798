// Pair forces in a step: their bits, their company, and what they refuse.

#include "tests/pairs/support.h"
#include "tests/support/allocations.h"

namespace fieldstep::test {
namespace {

/// Every kind between them, beside fields, heat, balls and an emitter.
World mixedWorld(std::uint64_t seed) {
  World world = crystal(5, {.dt = 0.02, .substeps = 2, .integrator = Integrator(seed % 2)}, 2);
  const bool wraps = seed % 4 < 2;
  WorldSettings settings = world.settings();
  if (!wraps) settings.periodic = {};
  world.setSettings(settings);
  Random random(seed);
  for (const BodyHandle body : world.bodies()) {
    world.setGroups(body, 1 + static_cast<std::uint32_t>(world.bodyId(body) % 3));
    world.setAttribute(body, "charge", random.around(1));
    world.setVelocity(body, world.velocity(body) + Vec3{9, 0, -4});
    if (seed % 3 == 0) world.setRadius(body, 0.47);
  }
  world.addPairForce({});
  world.addPairForce({.kind = PairKind::Flock,
                      .cutoff = 2,
                      .separation = 1,
                      .alignment = 2,
                      .cohesion = 1,
                      .groups = 1,
                      .otherGroups = 2});
  world.addPairForce(formulaOf("(1 - r/1.5)*(charge1*charge2 - vr + noise)", 1.5));
  if (!wraps) {
    world.addPairForce({.kind = PairKind::Coulomb, .constant = 2, .groups = 2});
    world.addEmitter({.rate = 20,
                      .lifetime = 0.3,
                      .particle = {{20, 0, 0}, {0, 40, 0}},
                      .positionSpread = {0, 0, 9}});
  }
  world.fields().add(dragField(0.1), Units::Force);
  if (seed % 5 >= 3) world.fields().add(thermalField(1, "1 + 500*(charge > 0)"), Units::Force);
  return world;
}

TEST_CASE("pair forces give the same bits whatever the ISA, threads, rows, calls and snapshots") {
  const std::uint64_t seed = GENERATE(range(0, 10));
  World plain = mixedWorld(seed);
  plain.setExecutor(makeExecutor(1));
  // Each of these steps searches afresh.
  for (int step = 0; step < 24; ++step) {
    plain = throughBytes(plain);
    plain.step();
  }
  for (const Isa isa : supportedIsas()) {
    CAPTURE(seed, isaName(isa));
    const ScopedIsa forced(isa);
    World world = mixedWorld(seed);
    world.setExecutor(makeExecutor(3));
    Snapshot early;
    world.advance(5);
    world.saveSnapshot(early);
    world.advance(2);
    world.restoreSnapshot(early);
    world.advance(6);
    shuffleRows(world, seed);
    world.advance(13);
    CHECK(world.stateHash() == plain.stateHash());
  }
}

TEST_CASE("a tree gives the same bits whatever the ISA, threads, rows and earlier steps") {
  const auto start = [kind = GENERATE(PairKind::Gravity, PairKind::Coulomb)] {
    World world(weightless(0.01));
    Random random(1);
    // On a grid, so that many coordinates are equal.
    const auto tick = [&] { return std::round(random.around(12)); };
    for (int i = 0; i < 5100; ++i)
      world.setAttribute(world.addBody({{tick(), tick(), tick()}}), "charge", i % 3 - 1);
    world.addPairForce({.kind = kind, .constant = 1, .softening = 0.5});
    return world;
  };
  World plain = start();
  plain.setExecutor(makeExecutor(1));
  plain.step();
  plain = throughBytes(plain);
  plain.step();
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    World world = start();
    world.setExecutor(makeExecutor(3));
    shuffleRows(world, 1);
    world.advance(2);
    CHECK(world.stateHash() == plain.stateHash());
  }
}

TEST_CASE("kept lists miss no pair, whatever changes between steps") {
  World world = crystal(5, weightless(0.005), 2);
  const PairForceHandle force = world.addPairForce({});
  const BodyHandle first = world.bodies().front();
  const auto reshape = [&](double stretch) {
    WorldSettings settings = world.settings();
    settings.periodic.max.x *= stretch;
    world.setSettings(settings);
  };
  const std::function<void()> changes[] = {
      [&] { world.setPairForce(force, {.cutoff = 4}); },
      [&] { world.setPairForce(force, {.cutoff = 1.5, .groups = 1}); },
      [&] { world.setGroups(world.bodies()[7], 2); },
      [&] { reshape(1.5); },
      [&] {
        world.setPosition(first, {10.5, 4, 4});
      },
      [&] { world.removeBody(world.bodies()[30]); },
      [&] {
        world.addBody({{10.5, 4, 5.1}});
      },
      [&] { world.setPairForce(force, {.groups = 1, .otherGroups = 2}); },
      [&] { world.setPairForce(force, {.enabled = false}); }};
  for (const auto& change : changes) {
    world.advance(4);
    change();
    World fresh = throughBytes(world);
    world.step();
    fresh.step();
    CHECK(world.stateHash() == fresh.stateHash());
  }
}

TEST_CASE("pair forces come after the fields, and before queued forces") {
  const Warnings warnings;
  World world({.dt = 1, .substeps = 1, .gravity = {}, .maxSubsteps = 1});
  const BodyHandle body = world.addBody({{0.5, 0, 0}});
  world.addBody();
  world.addPairForce(formulaOf("-1e17", 1));
  world.fields().add(ForceField(UniformParameters{{1e17, 0, 0}}), Units::Force);
  world.applyForce(body, {1, 0, 0});
  world.step();
  CHECK(world.velocity(body).x == 1);
}

TEST_CASE("symmetric pair forces keep the momentum, to rounding") {
  World world =
      crystal(4, {.integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog)}, 2);
  for (const BodyHandle body : world.bodies())
    world.setMass(body, 1 + static_cast<double>(world.bodyId(body) % 5));
  world.addPairForce({});
  world.addPairForce(formulaOf("mass1*mass2*(1.5 - r)*(noise - vr)", 1.5));
  const Vec3 before = momentumOf(world);
  world.advance(100);
  CHECK(length(momentumOf(world) - before) < 1e-11);
}

TEST_CASE("balls and a rope that attract each other gather, and stay awake while others sleep") {
  World world;
  world.addRigidBody({.type = BodyType::Static}, {{Plane{}}});
  const BodyDef ball{.groups = 1, .radius = 0.1, .contact = {.friction = 0}};
  BodyDef def = ball;
  def.position = {-1, 0.1, 0};
  const BodyHandle left = world.addBody(def);
  def.position = {1, 0.1, 0};
  const BodyHandle right = world.addBody(def);
  def.position = {0, 0.1, 0.5};
  def.groups = 2;
  const BodyHandle bystander = world.addBody(def);
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{.count = 5, .spacing = 0.1}),
                        {.pose = {{0, 0.05, -3}}, .groups = 4, .contact = {.friction = 0}});
  world.advance(300);
  REQUIRE(world.isSleeping(left));

  world.addPairForce(
      {.kind = PairKind::Formula, .cutoff = 9, .force = "-mass1", .groups = 1, .otherGroups = 5});
  for (const BodyHandle body : {left, right}) world.setLinearDamping(body, 2);
  world.setMass(right, 1);
  world.advance(600);
  CHECK(length(world.position(left) - world.position(right)) < 0.5);
  CHECK(world.worstOverlap() < 0.02);
  CHECK(world.position(world.particles(rope)[0]).z > -2.5);
  CHECK_FALSE(world.isSleeping(left));
  CHECK(world.isSleeping(bystander));
}

TEST_CASE("a warm step with pair forces allocates nothing") {
  World world = crystal(5, {}, 1);
  world.setExecutor(makeExecutor(1));
  world.addPairForce({});
  world.addPairForce(formulaOf("0.1*charge1 - vr", 1.2));
  world.setAttribute(world.bodies()[0], "charge", 1);
  world.advance(200);
  const std::size_t before = allocationCount();
  world.advance(50);
  CHECK(allocationCount() == before);
}

TEST_CASE("a step that runs out of memory leaves the bodies as they were") {
  World expected = crystal(3, weightless(0.005, 2), 2);
  expected.addPairForce({});
  const World start = throughBytes(expected);
  expected.step();
  bool hasFailed = true;
  for (std::size_t granted = 0; hasFailed; ++granted) {
    World world = throughBytes(start);
    world.setExecutor(makeExecutor(1));
    try {
      const HeapLimit limit(granted, true);
      world.step();
      hasFailed = false;
    } catch (const std::bad_alloc&) {
      REQUIRE(world.stateHash() == start.stateHash());
      world.step();
    }
    REQUIRE(world.stateHash() == expected.stateHash());
  }
}

TEST_CASE("each parameter of a pair force is in the hash and in snapshots") {
  World world;
  const std::uint64_t without = world.stateHash();
  std::vector<std::uint64_t> hashes{without};
  using enum PairKind;
  for (const PairForce& force :
       std::vector<PairForce>{{},
                              {.epsilon = 2},
                              {.sigma = 2},
                              {.cutoff = 2},
                              {.shifted = true},
                              {.groups = 1},
                              {.otherGroups = 1},
                              {.enabled = false},
                              {Gravity},
                              {Coulomb},
                              gravityOf(0),
                              {.kind = Gravity, .softening = 1},
                              {.kind = Gravity, .openingAngle = 0},
                              {.kind = Flock, .cutoff = 1},
                              {.kind = Flock, .cutoff = 1, .separation = 1},
                              {.kind = Flock, .cutoff = 1, .alignment = 1},
                              {.kind = Flock, .cutoff = 1, .cohesion = 1},
                              formulaOf("r", 1),
                              formulaOf("-r", 1),
                              {.kind = Formula, .cutoff = 1, .force = "r", .constants = {{"k", 1}}},
                              {.kind = Formula, .cutoff = 1, .force = "r", .seed = 1}}) {
    const PairForceHandle handle = world.addPairForce(force);
    CHECK(throughBytes(world).pairForce(handle) == force);
    CHECK(std::ranges::count(hashes, world.stateHash()) == 0);
    hashes.push_back(world.stateHash());
    world.removePairForce(handle);
    CHECK_FALSE(world.hasPairForce(handle));
  }
  CHECK(world.stateHash() == without);
}

TEST_CASE("a bad pair force is refused by name, and changes nothing") {
  World world({.periodic = {{}, {4, 4, 4}, Axes::X}});
  const PairForceHandle kept = world.addPairForce({.cutoff = 2});
  const std::uint64_t hash = world.stateHash();
  using enum PairKind;
  const auto [force, message] = GENERATE(table<PairForce, std::string>(
      {{{.kind = PairKind(5)}, "kind must be"},
       {{.epsilon = -1}, "epsilon"},
       {{.sigma = kNan}, "sigma"},
       {{.softening = 1}, "softening is not for a pair force of the kind 'lennard_jones'"},
       {{.cutoff = 0}, "must be twice the cutoff of 2.5 m"},
       {{Gravity}, "'gravity' in periodic space"},
       {{Coulomb}, "'coulomb' in periodic space"},
       {{.kind = Gravity, .openingAngle = 2}, "openingAngle"},
       {{Flock}, "cutoff"},
       {formulaOf("exp(-r", 1), "a '(' that is never closed at character 4"},
       {formulaOf("mass*r", 1), "write mass1 or mass2"},
       {formulaOf("age1", 1), "'age1', which is no constant"},
       {{.kind = Formula, .cutoff = 1, .force = "r", .constants = {{"vr", 1}}},
        "cannot use 'vr'"}}));
  const PairForce bad = force;
  CHECK(refusal([&] { world.addPairForce(bad); }) == Containing{message});
  CHECK(refusal([&] { world.setPairForce(kept, bad); }) == Containing{message});
  CHECK(refusal([&] {
          world.setSettings({.periodic = {{}, {3, 3, 3}}});
        }) == Containing{"twice the cutoff"});
  CHECK(world.stateHash() == hash);
}

TEST_CASE("a step names what a pair force lacks, or cannot follow") {
  World world(kVoid);
  world.addBody();
  const BodyHandle second = world.addBody({{0.01, 0, 0}});
  const PairForceHandle force = world.addPairForce({PairKind::Coulomb});
  CHECK(refusal([&] { world.step(); }) == Containing{"no attribute 'charge'"});
  world.setAttribute(second, "charge", 1);
  world.setPairForce(force, formulaOf("chrage1", 1));
  CHECK(refusal([&] { world.pairTotals(); }) == Containing{"did you mean 'charge1'"});

  world.setPairForce(force, {});
  const std::uint64_t hash = world.stateHash();
  CHECK(refusal([&] { world.step(); }, ErrorCode::StepTooLong) == Containing{"are too close"});
  CHECK(world.stateHash() == hash);

  world.setPairForce(force, formulaOf("sqrt(-charge1)", 1));
  CHECK(
      refusal([&] { world.step(); }, ErrorCode::NonFiniteState) ==
      Containing{"body 1 became non-finite at step 0: pair force 0, the formula 'sqrt(-charge1)'"});
  CHECK(throughBytes(world).failure().value_or(StepFailure{}).pairForce == force);
  CHECK(world.position(world.bodies()[0]) == Vec3{});
}

}  // namespace
}  // namespace fieldstep::test
