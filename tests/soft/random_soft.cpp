#include "tests/soft/random_soft.h"

#include "tests/contacts/builders.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

constexpr std::size_t kSceneryCount = 6;  // The bin and the shelf, which no edit touches.

double randomCompliance(Random& random) { return random.oneIn(3) ? 0 : random.positive(0x1p-9); }

SoftShape randomSoftShape(Random& random) {
  const auto count = [&](std::size_t most) -> std::size_t { return 2 + random.below(most - 1); };
  SoftProperties properties{.compliance = randomCompliance(random),
                            .volumeCompliance = randomCompliance(random) * 0x1p-10,
                            .drag = random.oneIn(2) ? random.positive(2) : 0,
                            .lift = random.oneIn(2) ? random.positive(1) : 0,
                            .iterations = random.oneIn(4) ? 2 : 1};
  if (random.oneIn(2)) properties.shearCompliance = randomCompliance(random);
  if (random.oneIn(2)) properties.bendCompliance = random.positive(0x1p-5);
  if (random.oneIn(4)) {
    properties.youngsModulus = 0x1p14 + random.positive(0x1p18);
    properties.density = 256;
    properties.thickness = 0x1p-5;
  }
  const std::size_t form = random.below(5);
  if (form < 2 && random.oneIn(2)) properties.tearStrain = 0x1p-7 + random.positive(0x1p-4);
  switch (form) {
    case 0: return SoftShape(Rope{count(8), 0.125}, properties);
    case 1: return SoftShape(Cloth{count(4), count(5), 0.25}, properties);
    case 2: return SoftShape(Block{2, count(3), count(3), 0.25}, properties);
    case 3: return SoftShape(FilledMesh{octahedron(0.25), 0.25}, properties);
    default: break;
  }
  if (!random.oneIn(3)) properties.pressure = 0.75 + random.positive(0.5);
  return SoftShape(octahedron(0.25), properties);
}

Vec3 placeInBin(Random& random) { return Vec3{0, 2, 0} + random.vector(1); }

void addOtherBody(World& world, Random& random) {
  const BodyDef ball{.position = placeInBin(random),
                     .velocity = random.vector(2),
                     .mass = 0.5 + random.positive(4),
                     .radius = 0.125 + random.positive(0.25)};
  if (!random.oneIn(3)) {
    addBall(world, Kind(random.below(2)), ball);
    return;
  }
  const std::vector<Slab> shapes = slabs(0.5);
  const Shape& shape = shapes[1 + random.below(shapes.size() - 1)].shape;  // Not the plane.
  const Pose pose{ball.position - Vec3{0, 1, 0}, randomRotation(random)};
  const Vec3 velocity = random.vector(0.25);
  addMoving(world, shape, pose, velocity, random.vector(0.5));
}

/// Null if there is none.
BodyHandle randomOtherBody(const World& world, Random& random) {
  std::vector<BodyHandle> others = world.bodies();
  others.erase(others.begin(), others.begin() + kSceneryCount);
  std::erase_if(others,
                [&](BodyHandle body) { return world.softBodyOf(body) != SoftBodyHandle{}; });
  return others.empty() ? BodyHandle{} : others[random.below(others.size())];
}

BodyHandle randomParticle(const World& world, SoftBodyHandle body, Random& random) {
  const std::span<const BodyHandle> particles = world.particles(body);
  return particles[random.below(particles.size())];
}

void holdAtRandom(World& world, BodyHandle particle, Random& random) {
  const BodyHandle other = randomOtherBody(world, random);
  if (other != BodyHandle{} && random.oneIn(2)) return world.attach(particle, other);
  world.pin(particle, world.position(particle), random.oneIn(2) ? random.vector(0.5) : Vec3{});
}

void addRandomSoftBody(World& world, Random& random) {
  const std::vector<SoftBodyHandle> earlier = world.softBodies();
  const SoftShape shape = !earlier.empty() && random.oneIn(2)
                              ? world.softShape(earlier[random.below(earlier.size())])
                              : randomSoftShape(random);
  SoftBodyDef definition{.pose = {placeInBin(random), randomRotation(random)},
                         .velocity = random.vector(2),
                         .angularVelocity = random.vector(2),
                         .particleMass = 0.125 + random.positive(0.5),
                         .linearDamping = random.oneIn(3) ? random.positive(2) : 0,
                         .gravityScale = random.oneIn(8) ? 0.5 : 1,
                         .contact = {.friction = random.positive(1),
                                     .collisionGroups = random.oneIn(8) ? 2 : kAllGroups,
                                     .collisionMask = random.oneIn(8) ? 1 : kAllGroups},
                         .ccd = {CcdMode(random.below(3)), random.positive(1)},
                         .selfCollision = random.oneIn(3),
                         .tethers = random.oneIn(2)};
  if (random.oneIn(4)) definition.radius = random.oneIn(2) ? 0 : random.positive(0.125);
  const SoftBodyHandle body = world.addSoftBody(shape, definition);
  if (random.oneIn(2)) holdAtRandom(world, randomParticle(world, body, random), random);
}

void editParticle(World& world, BodyHandle particle, Random& random) {
  switch (random.below(9)) {
    case 0: return world.setPosition(particle, world.position(particle) + random.vector(0.0625));
    case 1: return world.setVelocity(particle, random.vector(4));
    case 2: return world.setMass(particle, 0.125 + random.positive(1));
    case 3: return world.applyForce(particle, random.vector(16));
    case 4: return world.sleep(particle);
    case 5: return world.wake(particle);
    case 6: return holdAtRandom(world, particle, random);
    default: return world.release(particle);
  }
}

}  // namespace

TriangleMesh octahedron(double radius) {
  const double r = radius;
  return {{{r, 0, 0}, {-r, 0, 0}, {0, r, 0}, {0, -r, 0}, {0, 0, r}, {0, 0, -r}},
          {{0, 2, 4}, {2, 1, 4}, {1, 3, 4}, {3, 0, 4}, {2, 0, 5}, {1, 2, 5}, {3, 1, 5}, {0, 3, 5}}};
}

World randomSoftWorld(std::uint64_t seed, std::size_t softBodyCount) {
  Random random(seed);
  World world({.substeps = 2 + static_cast<int>(random.below(4)),
               .fieldSampling = FieldSampling(random.below(2)),
               .integrator = Integrator(random.below(2)),
               .stableDrag = random.oneIn(2),
               .sleep = {true, 0.125, 0.5, 0.125}});
  addBin(world, 2);
  addStatic(world, Box{{1, 0.5, 1}}, {{0, 19.5, 0}});
  for (std::size_t i = 0; i < softBodyCount; ++i) {
    if (i % 2 == 0) addOtherBody(world, random);
    addRandomSoftBody(world, random);
  }
  world.addSoftBody(SoftShape(Block{.spacing = 0.25}), {.pose = {{0, 20.125, 0}}, .groups = 1});

  if (random.oneIn(2)) {
    world.fields().add(turbulenceField({.amplitude = 2}), Units::Force, {.groups = 2});
  }
  if (random.oneIn(2)) {
    const ForceField wind = windField(random.vector(8), 0.125);
    world.fields().add(volumeField(wind, {.center = {0, 1, 0}, .radius = 2, .falloff = 1}),
                       Units::Force);
  }
  if (random.oneIn(3)) world.addGravityField({.range = 2, .combine = GravityCombine::Add});
  return world;
}

void editSoftAtRandom(World& world, std::uint64_t seed) {
  Random random(seed << 32 | world.stepCount());
  if (random.oneIn(2)) return;
  const std::vector<SoftBodyHandle> bodies = world.softBodies();
  if (bodies.empty() || random.oneIn(16)) return addRandomSoftBody(world, random);
  const SoftBodyHandle body = bodies[random.below(bodies.size())];
  if (random.oneIn(16)) return world.removeSoftBody(body);
  if (random.oneIn(16)) return addOtherBody(world, random);
  if (random.oneIn(32)) return world.setGravity(Vec3{0, -kGravity, 0} + random.vector(0.5));
  const BodyHandle other = randomOtherBody(world, random);
  if (other != BodyHandle{} && random.oneIn(16)) return world.removeBody(other);
  editParticle(world, randomParticle(world, body, random), random);
}

}  // namespace fieldstep::test
