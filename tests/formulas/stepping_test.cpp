// A formula is a field like any other.

#include "tests/formulas/support.h"
#include "tests/support/allocations.h"

namespace fieldstep::test {
namespace {

/// One of each kind, which need more substeps at some times than at others.
World busyWorld(std::uint64_t seed, std::size_t count = 700) {
  World world(
      {.gravity = {0, -1, 0},
       .fieldSampling = seed % 5 == 4 ? FieldSampling::PerStep : FieldSampling::PerSubstep,
       .integrator = Integrator(seed % 2),
       .periodic = seed % 3 == 0 ? PeriodicBox{{-2, -2, -2}, {2, 2, 2}, Axes::XZ} : PeriodicBox{}});
  addCloud(world, count, seed);
  FieldList& fields = world.fields();
  fields.add(
      formulaField({{"-k*x^3", "sin(3*t + z)*q", "-z*mass"}, {{"k", seed % 5 == 4 ? 1 : 150}}}),
      Units::Force);
  fields.add(dragField(0.1), Units::Force);
  fields.add(volumeField(formulaField({.value = {"cos(y)", "age", "-x"},
                                       .actsAs = ActsAs::Wind,
                                       .coefficient = "2000*q^2"}),
                         {.radius = 1.5, .falloff = 0.5}),
             Units::Acceleration);
  fields.add(formulaField({.value = {0, "3 + x", 0}, .actsAs = ActsAs::Magnetic, .charge = "q"}),
             Units::Force, {.startTime = seed % 4 == 1 ? 0.11 : -kInf});
  if (seed % 4 >= 2) fields.add(thermalField(0.01, "1 + abs(q)", seed), Units::Force);
  return world;
}

TEST_CASE("formulas give the same bits whatever the ISA, threads, rows, calls and snapshots") {
  const Warnings quiet;
  const std::uint64_t seed = GENERATE(range(0, 12));
  World plain = busyWorld(seed);
  plain.setExecutor(makeExecutor(1));
  for (int step = 0; step < 30; ++step) plain.step();
  for (const Isa isa : supportedIsas()) {
    CAPTURE(seed, isaName(isa));
    const ScopedIsa forced(isa);
    World world = busyWorld(seed);
    world.setExecutor(makeExecutor(3));
    world.advance(13);
    world = throughBytes(world);
    shuffleRows(world, seed);
    world.advance(17);
    CHECK(world.stateHash() == plain.stateHash());
  }
}

TEST_CASE("borrowed arrays get a world's bits under formulas") {
  const Warnings quiet;
  const std::uint64_t seed = GENERATE(range(0, 12));
  World world = busyWorld(seed);
  struct Particle {
    Vec3 position;
    Vec3 velocity;
    double mass;
    double q;
  };
  std::vector<Particle> own;
  std::vector<std::uint32_t> lastFirst;
  for (const BodyHandle body : world.bodies()) {
    lastFirst.insert(lastFirst.begin(), static_cast<std::uint32_t>(own.size()));
    own.push_back({world.position(body), world.velocity(body), world.body(body).mass,
                   world.attribute(body, "q")});
  }
  const HostInput q{"q", {&own[0].q, sizeof(Particle)}};
  HostBodies bodies{.count = own.size(),
                    .positions = {&own[0].position.x, sizeof(Particle)},
                    .velocities = {&own[0].velocity.x, sizeof(Particle)},
                    .masses = {&own[0].mass, sizeof(Particle)}};
  ArrayStepper stepper(world);
  CHECK(refusal([&] { stepper.advance(bodies, 1); }) == Containing{"'q', which is no constant"});
  bodies.attributes = {&q, 1};
  stepper.advance(bodies, 9);
  bodies.indices = lastFirst;
  stepper.advance(bodies, 11);
  world.advance(20);
  CAPTURE(seed);
  CHECK(std::ranges::equal(own, world.positions(), {}, &Particle::position));
}

TEST_CASE("a formula steps as the built-in field that it spells out") {
  const double strength = GENERATE(0.5, 3000.0);
  const WorldSettings settings{.substeps = strength < 1 ? 4 : 512};
  const FormulaParameters wind{
      .value = {1, 2, "1 + 2"}, .actsAs = ActsAs::Wind, .coefficient = strength};
  const FormulaParameters magnet{
      .value = {1, 0, 0}, .actsAs = ActsAs::Magnetic, .charge = strength};
  const VectorGrid grid({2, 2, 2}, {-99, -99, -99}, {99, 99, 99},
                        std::vector<Vec3>(8, {0.5, 0, 0}));
  const std::pair<ForceField, ForceField> twins[] = {
      {formulaField(wind), windField({1, 2, 3}, strength)},
      {formulaField(magnet), magneticField({1, 0, 0}, strength)},
      {gridMagneticField(grid, strength, 2), magneticField({1, 0, 0}, strength)},
      {formulaField({{"-k*x", "-k*y", "-k*z"}, {{"k", strength}}}),
       ForceField(SpringParameters{{}, strength})}};
  for (const auto& [own, builtIn] : twins) {
    std::vector<Vec3> ends[2];
    for (const ForceField* field : {&own, &builtIn}) {
      World world(settings);
      world.setGroups(addCloud(world, 20)[3], 2);
      world.fields().add(volumeField(*field, {.radius = 2.5, .falloff = 1}), Units::Force,
                         {.groups = 1, .startTime = 0.05, .stopTime = 0.3});
      world.advance(25);
      ends[field == &own].assign(world.positions().begin(), world.positions().end());
    }
    CAPTURE(strength, &own - &twins[0].first);
    for (std::size_t i = 0; i < ends[0].size(); ++i) CHECK(length(ends[0][i] - ends[1][i]) < 1e-9);
  }
}

TEST_CASE("a constant changes between steps, and is in the hash and in snapshots") {
  World world(weightless(1));
  const BodyHandle body = world.addBody();
  const FieldHandle field =
      world.fields().add(formulaField({{"2*push", 0, 0}, {{"push", 1}}}), Units::Force);
  world.step();
  const std::uint64_t before = world.stateHash();
  const std::size_t allocations = allocationCount();
  world.fields().setConstant(field, "push", 5);
  CHECK(allocationCount() == allocations);
  CHECK(world.stateHash() != before);
  CHECK(refusal([&] { world.fields().setConstant(field, "posh", 1); }) ==
        Containing{"did you mean 'push'"});
  CHECK(refusal([&] { world.fields().setConstant(field, "push", kNan); }) == Containing{"finite"});
  world = throughBytes(world);
  CHECK(world.fields().formula(field).constants.at("push") == 5);
  world.step();
  CHECK(world.velocity(body).x == 12);
  world.fields().setFormula(field, {{"-12", 0, 0}});
  world.step();
  CHECK(world.velocity(body).x == 0);
}

TEST_CASE("substeps rise for a stiff formula, within the step, and fall again") {
  const double radius = GENERATE(0.0, 0.1);
  World world(kVoid);
  // It meets the wall halfway through the first step.
  const BodyHandle body =
      world.addBody({.position = {-0.05, 0, 0}, .velocity = {6, 0, 0}, .radius = radius});
  world.fields().add(formulaField({{"-1e8*max(x, 0)", 0, 0}}), Units::Force);
  world.step();
  CHECK(world.substepsTaken() >= 667);
  CHECK(std::abs(world.velocity(body).x + 6) < 0.1);
  world.advance(6600);
  CHECK(world.substepsTaken() == 4);

  world.fields().add(formulaField({{0, "-1e20*(y - 1)", 0}}), Units::Force);
  const std::uint64_t before = world.stateHash();
  CHECK(refusal([&] { world.step(); }, ErrorCode::StepTooLong) == Containing{"body 0 needs"});
  CHECK(world.stateHash() == before);
}

TEST_CASE("a formula that gives NaN is named") {
  const double radius = GENERATE(0.0, 0.01);
  World world(kVoid);
  addCloud(world, 300);
  const BodyHandle leaver =
      world.addBody({.position = {9, 0, 0}, .velocity = {6, 0, 0}, .radius = radius});
  world.fields().add(formulaField({{"0*x", 0, 0}}), Units::Force);
  const FieldHandle root = world.fields().add(
      formulaField({.value = {0, "if(x < 10.05, 0, sqrt(-x))", 0}, .name = "root"}), Units::Force);
  world.fields().add(dragField(0), Units::Force);
  CHECK(refusal([&] { world.advance(20); }, ErrorCode::NonFiniteState) ==
        Containing{"field 1, the formula 'root'"});
  const StepFailure failure = throughBytes(world).failure().value_or(StepFailure{});
  CHECK(failure.body == leaver);
  CHECK(failure.field == root);
  CHECK(failure.step == 10);
}

TEST_CASE("a formula may be NaN where it does not act") {
  World world(kVoid);
  addCloud(world, 100);
  world.fields().add(volumeField(formulaField({{"sqrt(1 - x^2)", 0, 0}}), {.radius = 0.9}),
                     Units::Force);
  CHECK_NOTHROW(world.advance(60));
}

TEST_CASE("warm steps under formulas allocate nothing") {
  const Warnings quiet;
  World world = busyWorld(GENERATE(0, 1, 2, 3));
  world.setExecutor(makeExecutor(1));
  world.advance(10);
  const std::size_t before = allocationCount();
  world.step();
  world.advance(10);
  CHECK(allocationCount() == before);
}

TEST_CASE("a wind's formula blows on cloth as a plain wind does") {
  Vec3 corners[2];
  for (const bool isFormula : {false, true}) {
    World world;
    const auto cloth = world.particles(
        world.addSoftBody(SoftShape(Cloth{5, 5}, {.drag = 1.2}), {.particleMass = 0.002}));
    for (const int held : {0, 4}) world.pin(cloth[held], world.position(cloth[held]));
    world.fields().add(isFormula
                           ? formulaField({.value = {0, 0, "8 + 0*x"}, .actsAs = ActsAs::Wind})
                           : windField({0, 0, 8}, 0),
                       Units::Force);
    world.advance(40);
    corners[isFormula] = world.position(cloth.back());
  }
  CHECK(corners[0].z > 0.3);
  CHECK(length(corners[1] - corners[0]) < 1e-9);
}

TEST_CASE("a formula of time wakes a sleeper, and heat keeps it awake") {
  World world;
  world.addRigidBody({.type = BodyType::Static}, {{Plane{}}});
  const BodyHandle ball = world.addBody({.position = {0, 0.1, 0}, .radius = 0.1});
  world.fields().add(formulaField({{0, "if(2 < t < 2.5, 20, 0)", 0}}), Units::Acceleration);
  world.advance(110);
  CHECK(world.isSleeping(ball));
  world.advance(40);
  CHECK(world.position(ball).y > 1.2);
  world.advance(200);
  REQUIRE(world.isSleeping(ball));
  world.fields().add(thermalField(1e-8, 1), Units::Force);
  world.advance(200);
  CHECK(!world.isSleeping(ball));
}

}  // namespace
}  // namespace fieldstep::test
