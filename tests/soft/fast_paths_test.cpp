// Each quick way through a step, against a world that cannot take it.

#include <stdexcept>

#include "tests/soft/measures.h"
#include "tests/support/random_gravity.h"

namespace fieldstep::test {
namespace {

/// Jellies, cloths and ropes that land apart, but for two pairs that meet and a sleeper that is
/// hit.
World scatteredCrowd(FieldSampling sampling) {
  World world({.fieldSampling = sampling});
  addStatic(world, Plane{});
  addStatic(world, Sphere{0.5}, {{6, -0.3, 0}});
  world.fields().add(vortexField({}, {0, 1, 0}, 0.01), Units::Force, {.stopTime = 0.21});
  const SoftShape shapes[] = {SoftShape(Block{3, 3, 3}, {.compliance = 1e-4}),
                              SoftShape(Cloth{9, 9}, {.iterations = 2}), SoftShape(Rope{11})};
  Random random(8);
  for (int i = 0; i < 32; ++i) {
    const Vec3 place{3.0 * i, 0.1 + random.positive(0.25), 0};
    const SoftBodyHandle body = world.addSoftBody(
        shapes[i % 3],
        {.pose = {place}, .velocity = random.vector(0.5), .particleMass = 0.25 + i % 2});
    if (i % 15 == 0) world.addBody({.position = place + Vec3{0.1, 1, 0.1}, .radius = 0.2});
    if (i != 15) continue;
    for (const BodyHandle particle : world.particles(body)) world.sleep(particle);
  }
  return world;
}

/// An impure field sees every body in each substep, so that none can take them all at once.
void forbidLoners(World& world) {
  world.fields().add(customField([](Vec3, Vec3, double) { return Vec3{}; }), Units::Force);
}

void requireSameBodiesAndEvents(const World& one, const World& other) {
  for (const BodyHandle body : one.bodies()) {
    const bool same = one.position(body) == other.position(body) &&
                      one.velocity(body) == other.velocity(body) &&
                      one.isSleeping(body) == other.isSleeping(body);
    if (!same) FAIL("body " << one.bodyId(body) << " differs");
  }
  const bool sameEvents = eventsOf(one) == eventsOf(other);
  REQUIRE(sameEvents);
}

}  // namespace

TEST_CASE("bodies that take all their substeps at once get the bits and events of the others") {
  const FieldSampling sampling = GENERATE(FieldSampling::PerSubstep, FieldSampling::PerStep);
  World atOnce = scatteredCrowd(sampling);
  World inTurn = scatteredCrowd(sampling);
  forbidLoners(inTurn);
  std::size_t events = 0;
  for (int step = 0; step < 150; ++step) {
    CAPTURE(step);
    atOnce.step();
    inTurn.step();
    requireSameBodiesAndEvents(atOnce, inTurn);
    events += eventsOf(atOnce).size();
  }
  CHECK(events > 10'000);
  CHECK(sleeperCount(atOnce) > 100);
}

TEST_CASE("far soft bodies keep their bits and events when another wakes within a step") {
  const FieldSampling sampling = GENERATE(FieldSampling::PerSubstep, FieldSampling::PerStep);
  const bool ownsGravity = GENERATE(false, true);
  CAPTURE(sampling, ownsGravity);
  const auto afterBlow = [&](bool withLoners) {
    World world({.substeps = 8, .fieldSampling = sampling});
    addStatic(world, Plane{});
    const SoftShape shape(Block{3, 3, 3}, {.compliance = 1e-4});
    const SoftBodyHandle sleeper = world.addSoftBody(shape, {.pose = {{0, 5, 0}}});
    if (ownsGravity) {
      world.addGravityField({.combine = GravityCombine::Add, .owner = world.particles(sleeper)[0]});
    }
    if (!withLoners) forbidLoners(world);
    for (const BodyHandle particle : world.particles(sleeper)) world.sleep(particle);
    world.addSoftBody(shape, {.pose = {{9, 0.05, 0}}, .velocity = {3, -1, 0}, .particleMass = 0.3});
    // It starts at rest, so nothing foresees the blow.
    world.applyForce(world.addBody({.position = {-0.4, 5, 0}, .radius = 0.1}), {6000, 0, 0});
    world.step();
    REQUIRE(sleeperCount(world) == 0);
    return world;
  };
  requireSameBodiesAndEvents(afterBlow(true), afterBlow(false));
}

TEST_CASE("bodies that take all their substeps at once keep their bits under fields and edits") {
  const Warnings quiet;
  const std::uint64_t seed = GENERATE(range(0, 4));
  const auto build = [&] {
    World world = scatteredCrowd(FieldSampling(seed % 2));
    Random random(seed);
    const auto swirl = [](Vec3 p, Vec3 v, double t) { return cross(v, {t, 0, p.y}) * 0.01; };
    world.fields().add(customField(swirl, {.pure = true}), Units::Force, {.stopTime = 0.1});
    world.fields().add(ForceField(randomEffect(random)), Units::Acceleration, {.stopTime = 0.3});
    world.addGravityField({.range = 9, .combine = GravityCombine::Add});
    addStatic(world, Sphere{0.2}, {{27, 0, 0}}, {.sensor = true});
    return world;
  };
  World atOnce = build();
  World inTurn = build();
  forbidLoners(inTurn);
  for (int step = 0; step < 30; ++step) {
    CAPTURE(seed, step);
    for (World* world : {&atOnce, &inTurn}) {
      editSoftAtRandom(*world, seed);
      world->step();
    }
    requireSameBodiesAndEvents(atOnce, inTurn);
  }
}

TEST_CASE("a body that overflows in a crowd is reported alike, however the crowd is stepped") {
  const std::size_t victim = GENERATE(3, 4, 5);
  const auto afterOverflow = [&](bool withLoners) {
    World world = scatteredCrowd(FieldSampling::PerSubstep);
    if (!withLoners) forbidLoners(world);
    const SoftBodyHandle body = world.softBodies()[victim];
    world.setMass(world.particles(body)[7], 1e-300);
    world.applyForce(world.particles(body)[7], {0, 1e300, 0});
    std::string report = refusal([&] { world.step(); }, ErrorCode::NonFiniteState);
    world.removeSoftBody(body);
    world.step();
    return std::pair(std::move(world), std::move(report));
  };
  const auto [atOnce, report] = afterOverflow(true);
  const auto [inTurn, expected] = afterOverflow(false);
  CHECK(report == expected);
  requireSameBodiesAndEvents(atOnce, inTurn);
}

TEST_CASE("a pure field that throws late in a step undoes those that took all their substeps") {
  World world = scatteredCrowd(FieldSampling::PerSubstep);
  const auto giveUp = [](Vec3 position, Vec3, double time) {
    if (time > 2.6 * kDt && position.x > 80) throw std::runtime_error("the field gave up");
    return Vec3{};
  };
  const FieldHandle field = world.fields().add(customField(giveUp, {.pure = true}), Units::Force);
  World expected = scatteredCrowd(FieldSampling::PerSubstep);
  CHECK_THROWS_AS(world.advance(5), std::runtime_error);
  world.fields().remove(field);
  world.advance(3);
  expected.advance(5);
  requireSameBodiesAndEvents(world, expected);
}

TEST_CASE("a rope or a cloth gets the same bits alone as beside copies of itself") {
  const SoftForm form = GENERATE(SoftForm(Rope{1000}), SoftForm(Rope{333}), SoftForm(Cloth{32, 32}),
                                 SoftForm(Cloth{77, 13}), SoftForm(Cloth{61, 5}));
  const int iterations = GENERATE(1, 3);
  const SoftShape shape(
      form, {.compliance = 1e-5, .bendCompliance = 0.01, .drag = 1, .iterations = iterations});
  CAPTURE(shape.points().size(), iterations);
  // Four copies are solved side by side, a body to a lane.
  const auto pointsAmong = [&](int copies, bool shuffled) {
    World world;
    addStatic(world, Plane{});
    for (int copy = 0; copy < copies; ++copy) {
      const SoftBodyHandle body = world.addSoftBody(
          shape,
          {.pose = {{200.0 * copy, 0.2, 0}}, .angularVelocity = {0.05, 0.1, 0}, .tethers = true});
      pinInPlace(world, body, {3});
    }
    if (shuffled) shuffleRows(world, 5);
    world.advance(15);
    return pointsOf(world, world.softBodies().front());
  };
  const std::vector<Vec3> expected = pointsAmong(4, true);
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    const bool same = pointsAmong(1, false) == expected && pointsAmong(1, true) == expected;
    CHECK(same);
  }
}

TEST_CASE("the rows of a soft body follow each other again once it wakes") {
  World world;
  addStatic(world, Plane{});
  const SoftShape shape(Block{}, {.compliance = 1e-4});
  for (int i = 0; i < 4; ++i) world.addSoftBody(shape, {.pose = {{2.0 * i, 0.05, 0}}});
  world.advance(120);
  REQUIRE(sleeperCount(world) == 4 * shape.points().size());

  const std::vector<SoftBodyHandle> bodies = world.softBodies();
  world.wake(world.particles(bodies[1])[5]);
  world.addBody({.position = {4.05, 0.6, 0.05}, .velocity = {0, -3, 0}, .radius = 0.1});
  world.advance(10);
  for (const SoftBodyHandle body : {bodies[1], bodies[2]}) {
    const std::span<const BodyHandle> particles = world.particles(body);
    REQUIRE_FALSE(world.isSleeping(particles[0]));
    for (std::size_t index = 0; index < particles.size(); ++index) {
      CHECK(world.rowOf(particles[index]) == world.rowOf(particles[0]) + index);
    }
  }
}

}  // namespace fieldstep::test
