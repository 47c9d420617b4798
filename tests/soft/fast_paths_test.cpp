// Each quick way through a step, against a world that cannot take it.

#include "tests/soft/measures.h"
#include "tests/support/random_scene.h"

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

}  // namespace

TEST_CASE("bodies that take all their substeps at once get the bits and events of the others") {
  const FieldSampling sampling = GENERATE(FieldSampling::PerSubstep, FieldSampling::PerStep);
  World atOnce = scatteredCrowd(sampling);
  World inTurn = scatteredCrowd(sampling);
  // An impure field sees every body in each substep.
  inTurn.fields().add(customField([](Vec3, Vec3, double) { return Vec3{}; }), Units::Force);
  std::size_t events = 0;
  for (int step = 0; step < 150; ++step) {
    CAPTURE(step);
    atOnce.step();
    inTurn.step();
    for (const SoftBodyHandle body : atOnce.softBodies()) {
      const bool same = pointsOf(atOnce, body) == pointsOf(inTurn, body);
      REQUIRE(same);
    }
    REQUIRE(eventsOf(atOnce) == eventsOf(inTurn));
    REQUIRE(sleeperCount(atOnce) == sleeperCount(inTurn));
    events += eventsOf(atOnce).size();
  }
  CHECK(events > 10'000);
  CHECK(sleeperCount(atOnce) > 100);
}

TEST_CASE("a rope or a cloth that is folded into strips gets the bits of one that is not") {
  const SoftForm form = GENERATE(SoftForm(Rope{1000}), SoftForm(Rope{333}), SoftForm(Cloth{32, 32}),
                                 SoftForm(Cloth{77, 13}), SoftForm(Cloth{61, 5}));
  const int iterations = GENERATE(1, 3);
  const SoftShape shape(
      form, {.compliance = 1e-5, .bendCompliance = 0.01, .drag = 1, .iterations = iterations});
  CAPTURE(shape.points().size(), iterations);
  // Four copies are solved side by side instead.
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
