#include "tests/soft/measures.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

constexpr Quat kHangingDown{0, 0, -1, 1};  // Turns +X to -Y.

std::vector<SoftShape> oneOfEachForm(const SoftProperties& properties) {
  SoftProperties inflated = properties;
  inflated.pressure = 1;
  return {SoftShape(Rope{6, 0.2}, properties), SoftShape(Cloth{4, 5, 0.2}, properties),
          SoftShape(Block{3, 3, 4, 0.2}, properties),
          SoftShape(rounded(octahedron(1), 0.5), inflated)};
}

}  // namespace

TEST_CASE("a link stretches by its compliance, whatever the iterations and substeps") {
  const int iterations = GENERATE(1, 10, 100);
  const int substeps = GENERATE(1, 4, 16);
  const Integrator integrator = GENERATE(Integrator::SemiImplicitEuler, Integrator::Leapfrog);
  CAPTURE(iterations, substeps, integrator);
  WorldSettings settings = awake(substeps, {0, -10, 0});
  settings.integrator = integrator;
  World world(settings);
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{2, 1}, {.compliance = 1e-3, .iterations = iterations}),
                        {.pose = {{}, kHangingDown}});
  pinInPlace(world, rope, {0});
  world.advance(900);
  CHECK(bottomOf(world, rope) == near(-1.01, 1e-5));
}

TEST_CASE("each link of a hanging rope stretches by the weight below it") {
  World world(awake(GENERATE(16, 32), {0, -10, 0}));
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{5, 1}, {.compliance = 1e-3, .iterations = GENERATE(1, 8)}),
                        {.pose = {{}, kHangingDown}, .particleMass = 2, .linearDamping = 2});
  pinInPlace(world, rope, {0});
  world.advance(480);
  CHECK(bottomOf(world, rope) == near(-4 - 0.02 * (4 + 3 + 2 + 1), 1e-3));
}

TEST_CASE("two unlike masses on a link swing at the frequency of their reduced mass") {
  World world(awake(64, {}));
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{2, 1}, {.compliance = 1.0 / 3, .damping = 0}));
  const std::vector<BodyHandle> ends = particlesOf(world, rope);
  world.setMass(ends[0], 3);
  world.setPosition(ends[1], {1.1, 0, 0});
  for (int round = 0; round < 6; ++round) {
    world.advance(30);
    const double stretch = world.position(ends[1]).x - world.position(ends[0]).x - 1;
    CHECK(stretch == near(0.1 * std::cos(2 * world.time()), 5e-4));
  }
}

TEST_CASE("a hanging chain takes the shape of the catenary") {
  World world(awake(32));
  const SoftBodyHandle chain = world.addSoftBody(SoftShape(Rope{41, 0.05}), {.linearDamping = 4});
  for (int i = 0; i <= 40; ++i) {
    world.setPosition(world.particles(chain)[i],
                      {0.04 * (i - 20), 0.03 * (std::abs(i - 20) - 20), 0});
  }
  pinInPlace(world, chain, {0, 40});
  world.advance(300);

  double a = 1;  // Of the curve that is 2 m long between points 1.6 m apart.
  for (int round = 0; round < 200; ++round) a = 0.8 / std::asinh(1 / a);
  for (const Vec3 point : pointsOf(world, chain)) {
    CHECK(point.y == near(a * (std::cosh(point.x / a) - std::cosh(0.8 / a)), 0.004));
  }
}

TEST_CASE("a linked body far from the origin keeps a speed too small to move it") {
  for (const SoftShape& shape : oneOfEachForm({.compliance = 1e-3})) {
    WorldSettings settings = awake(4, {});
    settings.dt = 4e-3;
    World world(settings);
    const SoftBodyHandle body =
        world.addSoftBody(shape, {.pose = {{1e9, 0, 0}}, .velocity = {1e-5, 0, 0}});
    world.advance(100);
    CHECK(meanVelocityOf(world, body) == near({1e-5, 0, 0}, 1e-10));
  }
  World world({.dt = 1e-3, .substeps = 1, .gravity = {}, .sleep = {.enabled = false}});
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{3, 0.5}), {.pose = {{1e9, 0, 0}}, .velocity = {1e-5, 0, 0}});
  world.advance(100);
  for (const BodyHandle particle : world.particles(rope)) {
    CHECK(world.velocity(particle) == Vec3{1e-5, 0, 0});
  }
}

TEST_CASE("a soft body in free flight keeps its momentum, and nearly its angular momentum") {
  for (const SoftShape& shape : oneOfEachForm({.compliance = 1e-3, .bendCompliance = 0.01})) {
    CAPTURE(shape.form().index());
    World world(awake(32, {}));
    const SoftBodyHandle body = world.addSoftBody(shape, {.angularVelocity = {1, 2, -1}});
    Random random(1);
    for (const BodyHandle particle : world.particles(body)) {
      world.setMass(particle, 0.5 + random.positive(2));
      world.applyImpulse(particle, random.vector(0.25));
    }
    const Vec3 momentum = totalMomentum(world);
    const Vec3 angularMomentum = totalAngularMomentum(world);
    world.advance(60);
    CHECK(totalMomentum(world) == near(momentum, 1e-10));
    CHECK(totalAngularMomentum(world) == near(angularMomentum, 0.01 * length(angularMomentum)));
  }
}

TEST_CASE("links whose ends coincide, and cells without volume, stay finite") {
  const double apart = GENERATE(0.0, 1e-200, 1e-160);
  const double compliance = GENERATE(0.0, 1e-3);
  for (const SoftShape& shape : oneOfEachForm({.compliance = compliance, .drag = 1, .lift = 1})) {
    CAPTURE(apart, compliance, shape.form().index());
    World world(awake(4, {}));
    const SoftBodyHandle body = world.addSoftBody(shape);
    Random random(3);
    for (const BodyHandle particle : world.particles(body)) {
      world.setPosition(particle, random.vector(1) * apart);
    }
    CHECK_NOTHROW(world.advance(10));
  }

  World world(awake(4, {}));
  const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{2, 1}, {.compliance = compliance}));
  world.setPosition(world.particles(rope)[1], {apart, 0, 0});
  world.step();
  world.applyImpulse(world.particles(rope)[1], {0, 1e-3, 0});
  world.advance(300);
  CHECK(worstStrain(world, rope) < 0.01);
  CHECK(totalMomentum(world) == near({0, 1e-3, 0}, 1e-9));
}

TEST_CASE("a block of slack links keeps its volume under its own weight") {
  const auto volumeWith = [](double volumeCompliance) {
    World world(awake(16));
    addStatic(world, Plane{});
    const SoftBodyHandle block = world.addSoftBody(
        SoftShape(Block{3, 4, 4, 0.5}, {.compliance = 3e-3, .volumeCompliance = volumeCompliance}),
        {.pose = {{0, 0.25, 0}}, .linearDamping = 2});
    world.advance(120);
    return volumeOf(world, block) / 2.25;
  };
  CHECK(volumeWith(0) == near(1, 0.002));
  CHECK(volumeWith(kInf) < 0.98);
}

TEST_CASE("a closed mesh takes the volume that its pressure asks for") {
  const double pressure = GENERATE(0.9, 1.0, 2.0);
  const SoftShape shape(rounded(octahedron(1), 0.5), {.compliance = 0.01, .pressure = pressure});
  World world(awake(16));
  addStatic(world, Plane{});
  const SoftBodyHandle ball =
      world.addSoftBody(shape, {.pose = {{0, 1.5, 0}}, .particleMass = 0.1, .radius = 0.05});
  world.advance(120);
  CHECK(bottomOf(world, ball) < 0.3);
  CHECK(volumeOf(world, ball) / enclosedVolume(shape.points(), shape.triangles()) ==
        near(pressure, 0.01));
}

TEST_CASE("pressure balances the links by its compliance, whatever the iterations and substeps") {
  // An octahedron of radius r has 12 edges of length r sqrt(2), and a volume of 4 r^3 / 3. Its
  // energy is least where 24 (r - 1) / compliance = 4 r^2 (goal - volume) / volumeCompliance.
  constexpr double kRadius = 1.1;
  const double shortfall = 4 * (2 - kRadius * kRadius * kRadius) / 3;
  const double volumeCompliance = 4 * kRadius * kRadius * shortfall * 0.01 / (24 * (kRadius - 1));
  World world(awake(GENERATE(8, 32), {}));
  const SoftBodyHandle body =
      world.addSoftBody(SoftShape(octahedron(1), {.compliance = 0.01,
                                                  .volumeCompliance = volumeCompliance,
                                                  .pressure = 2,
                                                  .iterations = GENERATE(1, 10)}),
                        {.linearDamping = 8});
  world.advance(180);
  for (const Vec3 point : pointsOf(world, body)) CHECK(length(point) == near(kRadius, 1e-3));
}

TEST_CASE("cloth that is rigid in stretch, shear and bend gains no energy") {
  const int substeps = GENERATE(1, 4, 10);
  const double bendCompliance = GENERATE(0.0, kInf);
  CAPTURE(substeps, bendCompliance);
  World world(awake(substeps));
  const SoftBodyHandle cloth =
      world.addSoftBody(SoftShape(Cloth{20, 20, 0.1}, {.bendCompliance = bendCompliance}));
  pinInPlace(world, cloth, {0, 19});
  for (int round = 0; round < 20; ++round) {
    world.advance(20);
    double energy = 0;
    for (const BodyHandle particle : world.particles(cloth)) {
      const Vec3 velocity = world.velocity(particle);
      energy += dot(velocity, velocity) / 2 + kGravity * world.position(particle).y;
    }
    REQUIRE(energy < 0.02 * 400 * kGravity);  // Of a fall by 1 m. Stiffening adds a little.
  }
  CHECK(bottomOf(world, cloth) > -3);
}

TEST_CASE("the stiffer a strip is in bending, the less it droops") {
  const auto droopWith = [](double bendCompliance) {
    World world(awake(32));
    const SoftBodyHandle strip =
        world.addSoftBody(SoftShape(Cloth{5, 2, 0.2}, {.bendCompliance = bendCompliance}),
                          {.particleMass = 0.01, .linearDamping = 4});
    pinInPlace(world, strip, {0, 1, 2, 3});
    world.advance(180);
    return -bottomOf(world, strip);
  };
  CHECK(droopWith(kInf) == near(0.6, 0.01));
  CHECK(droopWith(0.01) < 0.5);
  CHECK(droopWith(0) < droopWith(0.01) / 2);
}

TEST_CASE("tethers keep slack cloth within reach of its pins, and let it come closer") {
  const auto bottomWith = [](bool tethers, Vec3 gravity) {
    World world(awake(8, gravity));
    const SoftBodyHandle cloth =
        world.addSoftBody(SoftShape(Cloth{11, 3, 0.1}, {.compliance = 1e-3}),
                          {.pose = {{}, {1, 0, 0, 1}}, .linearDamping = 4, .tethers = tethers});
    pinInPlace(world, cloth, {0, 1, 2});
    world.advance(gravity.y < 0 ? 180 : 10);
    return bottomOf(world, cloth);
  };
  CHECK(bottomWith(false, {0, -10, 0}) < -1.2);
  CHECK(bottomWith(true, {0, -10, 0}) == near(-1, 0.005));
  CHECK(bottomWith(true, {0, 10, 0}) > -0.95);
}

TEST_CASE("tethers follow the pins as they come and go") {
  World world(awake(8));
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{11, 0.1}, {.compliance = 1e-3}),
                        {.pose = {{}, kHangingDown}, .linearDamping = 4, .tethers = true});
  pinInPlace(world, rope, {0, 5});
  world.advance(60);
  CHECK(bottomOf(world, rope) == near(-1, 0.005));
  world.release(world.particles(rope)[5]);
  world.pin(world.particles(rope)[0], {}, {0, 0.5, 0});
  world.advance(60);
  CHECK(bottomOf(world, rope) == near(-0.5, 0.005));
  world.release(world.particles(rope)[0]);
  world.advance(60);
  CHECK(topOf(world, rope) < -1);
}

TEST_CASE("a mesh that is blown up against stiff links does not thrash") {
  const double compliance = GENERATE(0.0, 1e-3);
  const double pressure = GENERATE(1.5, 3.0);
  CAPTURE(compliance, pressure);
  World world(awake(8, {}));
  world.addSoftBody(
      SoftShape(rounded(octahedron(1), 0.5), {.compliance = compliance, .pressure = pressure}),
      {.particleMass = 0.01, .linearDamping = 1});
  world.advance(300);
  CHECK(topSpeed(world, world.bodies()) < 0.5);
}

TEST_CASE("a closed mesh with rigid links comes to rest") {
  const int substeps = GENERATE(4, 32);
  const double pressure = GENERATE(0.0, 1.0);
  CAPTURE(substeps, pressure);
  World world(awake(substeps, {}));
  const SoftShape shape(rounded(rounded(rounded(octahedron(1), 0.5), 0.5), 0.5),
                        {.pressure = pressure});
  const SoftBodyHandle ball = world.addSoftBody(shape, {.linearDamping = 2});
  Random random(1);
  for (const BodyHandle particle : world.particles(ball))
    world.setVelocity(particle, random.vector(0.015625));
  world.advance(180);
  CHECK(topSpeed(world, world.bodies()) < 1e-3);
}

}  // namespace fieldstep::test
