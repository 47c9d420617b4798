#include "tests/soft/measures.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

constexpr double kPlateArea = 0.5;

/// Level, with its normal along +Y.
SoftShape plate(const SoftProperties& properties) {
  return SoftShape(TriangleMesh({{0, 0, 0}, {0, 0, 1}, {1, 0, 0}}, {{0, 1, 2}}), properties);
}

/// Newtons, on a plate that is too heavy to give way.
Vec3 forceOfAir(const SoftProperties& properties, const Pose& pose,
                const std::vector<ForceField>& winds, const FieldOptions& options = {}) {
  World world(awake(4, {}));
  for (const ForceField& wind : winds) world.fields().add(wind, Units::Force, options);
  world.addSoftBody(plate(properties), {.pose = pose, .particleMass = 1e6, .groups = 1});
  world.step();
  return totalMomentum(world) / kDt;
}

}  // namespace

TEST_CASE("under leapfrog a soft body on a spring keeps its swing") {
  World world({.gravity = {}, .integrator = Integrator::Leapfrog, .sleep = {.enabled = false}});
  world.fields().add(springField({}, 40), Units::Acceleration);
  world.addSoftBody(SoftShape(Rope{}), {.pose = {{-0.05, 1, 0}}});
  world.advance(540);
  double amplitude = 0;
  for (int step = 0; step < 60; ++step) {
    world.step();
    amplitude = std::max(amplitude, world.positions()[0].y);
  }
  CHECK(amplitude == near(1.0, 0.005));
}

TEST_CASE("particles without links take force and gravity fields as any body does") {
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    SceneRecipe recipe = randomScene(seed, 1);
    recipe.settings.sleep.enabled = false;
    recipe.settings.integrator = Integrator::SemiImplicitEuler;
    const BodyDef like = recipe.bodies[0];
    recipe.bodies.clear();
    World soft = recipe.build();
    World loose = recipe.build();
    const SoftBodyHandle cloth = soft.addSoftBody(SoftShape(Cloth{3, 3, 0.5}, {.compliance = kInf}),
                                                  {.pose = {like.position},
                                                   .velocity = like.velocity,
                                                   .particleMass = like.mass,
                                                   .linearDamping = like.linearDamping,
                                                   .gravityScale = like.gravityScale,
                                                   .groups = like.groups,
                                                   .radius = 0});
    for (const BodyHandle particle : soft.particles(cloth)) loose.addBody(soft.body(particle));
    for (World* world : {&soft, &loose}) {
      world->addGravityField({.range = 4, .combine = GravityCombine::Add});
      world->applyForce(world->bodies()[4], {1, 2, 3});
      world->advance(5);
    }
    for (std::size_t i = 0; i < 9; ++i) {
      CHECK(soft.position(soft.bodies()[i]) == near(loose.position(loose.bodies()[i]), 1e-9));
      CHECK(soft.velocity(soft.bodies()[i]) == near(loose.velocity(loose.bodies()[i]), 1e-9));
    }
  }
}

TEST_CASE("under a spring and drag a jelly's centre moves as one body does") {
  World world(awake(8));
  world.fields().add(springField({1, 2, 3}, 5), Units::Force);
  world.fields().add(dragField(0.5), Units::Force);
  const SoftBodyHandle jelly = world.addSoftBody(SoftShape(Block{3, 3, 3}, {.compliance = 1e-3}),
                                                 {.angularVelocity = {1, 0, 2}, .particleMass = 2});
  const BodyHandle body = world.addBody({.position = centerOf(world, jelly), .mass = 2});
  world.advance(120);
  CHECK(centerOf(world, jelly) == near(world.position(body), 1e-9));
}

TEST_CASE("a jelly comes to rest on the far side of a small planet") {
  World world({.substeps = 8});
  world.addGravityField({.owner = addStatic(world, Sphere{3})});
  const SoftBodyHandle jelly = world.addSoftBody(
      SoftShape(Block{2, 2, 2, 0.4}, {.compliance = 1e-4}), {.pose = {{-0.2, -4, -0.2}}});
  world.advance(240);
  CHECK(topOf(world, jelly) == near(-std::sqrt(3.2 * 3.2 - 0.08), 0.005));
  CHECK(sleeperCount(world) == 8);
}

TEST_CASE("a plate falls through still air at its terminal speed") {
  const double drag = GENERATE(1.0, 2.5);
  const double airDensity = GENERATE(1.2, 1000.0);
  CAPTURE(drag, airDensity);
  World world(awake(32));
  const SoftBodyHandle body = world.addSoftBody(
      plate({.drag = drag, .lift = 1, .airDensity = airDensity}), {.particleMass = 0.5});
  world.advance(300);
  const double speed = std::sqrt(2 * 1.5 * kGravity / (airDensity * drag * kPlateArea));
  CHECK(meanVelocityOf(world, body) == near({0, -speed, 0}, 0.01 + 0.005 * speed));
}

TEST_CASE("drag is along the wind, and lift across it, away from the face that the wind strikes") {
  const std::vector<ForceField> wind{windField({10, 0, 0}, 0)};
  const double headOn = 0.5 * 1.2 * 100 * kPlateArea;
  const auto tilted = [](double angle) { return Pose{{}, rotationAboutZ(angle)}; };
  const double upright = std::acos(0);
  for (const double angle : {upright, -upright}) {
    CHECK(forceOfAir({.drag = 1, .lift = 1}, tilted(angle), wind) == near({headOn, 0, 0}, 0.01));
  }
  CHECK(forceOfAir({.drag = 1, .lift = 1}, {}, wind) == near(Vec3{}, 1e-9));
  CHECK(forceOfAir({}, tilted(upright), wind) == near(Vec3{}, 1e-9));

  // The wind meets the underside of a plate whose upwind edge is raised.
  const Vec3 lift = forceOfAir({.lift = 1}, tilted(-0.5), wind);
  CHECK(lift.y > 0.1 * headOn);
  CHECK(lift == near({0, lift.y, 0}, 0.01));
  CHECK(forceOfAir({.lift = 1}, tilted(0.5), wind) == near(-lift, 0.01));
  CHECK(forceOfAir({.lift = 1}, tilted(2 * upright - 0.5), wind) == near(lift, 0.01));
  const Vec3 drag = forceOfAir({.drag = 1}, tilted(0.5), wind);
  CHECK(drag == near({headOn * std::sin(0.5), 0, 0}, 0.01));
}

TEST_CASE("the air moves at the sum of the winds that reach a triangle") {
  const auto pushOf = [](const std::vector<ForceField>& winds, Vec3 place = {},
                         const FieldOptions& options = {}) {
    return forceOfAir({.drag = 1}, {place}, winds, options).y / (0.5 * 1.2 * kPlateArea);
  };
  const ForceField updraught = windField({0, 3, 0}, 0);
  CHECK(pushOf({updraught}) == near(9, 0.01));
  CHECK(pushOf({updraught, quadraticDragField(0, {0, 1, 0})}) == near(16, 0.01));

  const ForceField confined = volumeField(updraught, {.radius = 5});
  CHECK(pushOf({confined}) == near(9, 0.01));
  CHECK(pushOf({confined}, {10, 0, 0}) == 0);

  CHECK(pushOf({updraught}, {}, {.enabled = false}) == 0);
  CHECK(pushOf({updraught}, {}, {.groups = 2}) == 0);
  CHECK(pushOf({updraught}, {}, {.startTime = 1}) == 0);
}

TEST_CASE("a gale carries the lightest cloth along, and no faster than itself") {
  World world(awake(GENERATE(1, 4), {}));
  world.fields().add(windField({20, 40, 0}, 0), Units::Force);
  const SoftBodyHandle cloth = world.addSoftBody(
      SoftShape(Cloth{6, 6}, {.drag = 1, .lift = GENERATE(0.0, 1.0)}), {.particleMass = 1e-6});
  for (int step = 0; step < 60; ++step) {
    world.step();
    for (const BodyHandle particle : world.particles(cloth)) {
      REQUIRE(length(world.velocity(particle) - Vec3{20, 40, 0}) < 50);
    }
  }
  CHECK(meanVelocityOf(world, cloth).y > 20);
}

}  // namespace fieldstep::test
