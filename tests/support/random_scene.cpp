#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

FieldParameters randomParameters(Random& random) {
  const Vec3 axes[] = {{2, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, -1, 0}, random.vector(1)};
  switch (random.below(7)) {
    case 0: return UniformParameters{random.vector(8)};
    case 1: return DragParameters{random.positive(1)};
    case 2: return WindParameters{random.vector(8), random.positive(1)};
    case 3: return RadialParameters{random.vector(4), random.around(64), random.positive(2)};
    case 4:
      return TurbulenceParameters{random.around(0x1p40), random.positive(2), random.around(8),
                                  random.vector(2)};
    default:
      return VortexParameters{random.vector(4), axes[random.below(5)], random.around(16),
                              random.positive(2)};
  }
}

}  // namespace

ForceField FieldRecipe::confined(ForceField inner) const {
  for (const Volume& volume : volumes) inner = volumeField(inner, volume);
  return inner;
}

World SceneRecipe::build() const {
  World world(settings);
  for (const FieldRecipe& recipe : fields) {
    world.fields().add(recipe.field(), recipe.units, recipe.options);
  }
  for (const BodyDef& body : bodies) world.addBody(body);
  return world;
}

FieldRecipe randomField(Random& random) {
  FieldRecipe recipe{.parameters = randomParameters(random),
                     .units = random.oneIn(2) ? Units::Force : Units::Acceleration};
  while (random.oneIn(4)) {
    recipe.volumes.push_back({.shape = random.oneIn(2) ? VolumeShape::Sphere : VolumeShape::Box,
                              .center = random.vector(2),
                              .radius = random.positive(16),
                              .extents = {random.positive(16), 7, random.positive(16)},
                              .falloff = random.oneIn(3) ? 0 : random.positive(4)});
  }
  recipe.options.enabled = !random.oneIn(12);
  if (random.oneIn(6)) recipe.options.groups = static_cast<std::uint32_t>(random.below(8));
  if (random.oneIn(8)) recipe.options.startTime = random.positive(0.0625);
  if (random.oneIn(8)) recipe.options.stopTime = 0.125;
  return recipe;
}

SceneRecipe randomScene(std::uint64_t seed, std::size_t bodyCount) {
  Random random(seed);
  SceneRecipe scene{
      .settings = {
          .dt = random.oneIn(2) ? 0.015625 : 0.02,
          .substeps = static_cast<int>(1 + random.below(4)),
          .gravity = random.vector(8),
          .fieldSampling = random.oneIn(3) ? FieldSampling::PerStep : FieldSampling::PerSubstep,
          .integrator = random.oneIn(3) ? Integrator::Leapfrog : Integrator::SemiImplicitEuler,
          .stableDrag = random.oneIn(4)}};
  for (std::uint64_t left = random.below(7); left > 0; --left) {
    scene.fields.push_back(randomField(random));
  }

  // Each attribute is at its default, or shared, or each body's own: the kernel has a path for
  // each.
  const bool plain = random.oneIn(3);
  const auto attribute = [&](double standard) {
    const std::uint64_t form = plain ? 0 : random.below(3);
    const double shared = form == 0 ? standard : 0.75;
    return [&random, form, shared] {
      return form == 2 ? 0.25 * double(1 + random.below(11)) : shared;
    };
  };
  const auto mass = attribute(1);
  const auto damping = attribute(0);
  const auto gravityScale = attribute(1);
  const bool grouped = random.oneIn(3);
  for (std::size_t i = 0; i < bodyCount; ++i) {
    scene.bodies.push_back({random.vector(8), random.vector(4), mass(), damping(), gravityScale(),
                            grouped ? static_cast<std::uint32_t>(random.below(8)) : kAllGroups});
  }
  return scene;
}

Quat randomRotation(Random& random) {
  const Vec3 axis = random.vector(1);
  return rotationAbout(axis, random.around(4));
}

Mat3 randomInertia(Random& random) {
  const auto moment = [&] { return 0.25 * double(8 + random.below(8)); };
  const Vec3 d{moment(), moment(), moment()};
  const Vec3 c = random.vector(0.5);
  switch (random.below(5)) {
    case 0: return {};
    case 1: return diagonalMatrix(d.x, d.x, d.x);
    case 2: return diagonalMatrix(d.x, 0, d.z);
    case 3: return diagonalMatrix(d.x, d.y, d.z);
    default: return {{d.x, c.z, c.y}, {c.z, d.y, c.x}, {c.y, c.x, d.z}};
  }
}

void addRandomRigidBodies(World& world, std::uint64_t seed, std::size_t count) {
  Random random(seed);
  const bool alike = random.oneIn(3);  // So that their attributes are shared.
  for (std::size_t i = 0; i < count; ++i) {
    Random traits(alike ? seed : seed + i);
    const BodyType type = random.oneIn(4) ? BodyType(1 + random.below(4)) : BodyType::Dynamic;
    const bool still = type == BodyType::Static || random.oneIn(6);
    world.addRigidBody({type,
                        {random.vector(8), randomRotation(random)},
                        still ? Vec3{} : random.vector(4),
                        still ? Vec3{} : random.vector(16),
                        {0.5 * double(traits.below(8)), traits.oneIn(2) ? Vec3{} : traits.vector(1),
                         randomInertia(traits)},
                        0.5 * double(traits.below(2)),
                        0.5 * double(traits.below(3)),
                        double(traits.below(2))});
  }
}

void disturbRigidBody(World& world, BodyHandle body, Random& random) {
  const Vec3 load = random.vector(4);
  const Vec3 point = random.vector(8);
  switch (random.below(12)) {
    case 0: return world.applyForceAtPoint(body, load, point);
    case 1: return world.applyImpulseAtPoint(body, load, point);
    case 2: return world.sleep(body);
    case 3: return world.wake(body);
    case 4: return world.setType(body, BodyType(1 + random.below(4)));
    case 5: return world.setMassProperties(body, {2, load, randomInertia(random)});
    default:
      if (world.rigidBody(body).type != BodyType::KinematicPosition) return;
      world.setKinematicTarget(body, {point, randomRotation(random)});
  }
}

}  // namespace fieldstep::test
