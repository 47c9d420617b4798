#include "tests/support/random_gravity.h"

// Several draws share an expression only inside braces, which fix their order.

namespace fieldstep::test {
namespace {

/// From 0.25 to `most` / 4.
double quarters(Random& random, std::uint64_t most) {
  return 0.25 * static_cast<double>(1 + random.below(most));
}

std::vector<Vec3> vectors(Random& random, std::size_t count, double scale) {
  std::vector<Vec3> result(count);
  for (Vec3& vector : result) vector = random.vector(scale);
  return result;
}

/// Some triangles name a vertex twice, and so have no area.
TriangleMesh randomMesh(Random& random) {
  constexpr std::size_t kVertices = 16;
  std::vector<Triangle> triangles(1 + random.below(24));
  for (Triangle& triangle : triangles) {
    for (std::uint32_t& index : triangle) {
      index = static_cast<std::uint32_t>(random.below(kVertices));
    }
  }
  return {vectors(random, kVertices, 4), triangles};
}

Terrain randomTerrain(Random& random) {
  const std::size_t columns = 2 + random.below(5);
  const std::size_t rows = 2 + random.below(5);
  std::vector<double> heights(columns * rows);
  for (double& height : heights) height = random.around(1);
  return {columns, rows, heights, quarters(random, 8)};
}

Shape randomShape(Random& random, std::size_t kind) {
  const Vec3 size{quarters(random, 12), quarters(random, 12), quarters(random, 12)};
  switch (kind % 11) {
    case 0: return Sphere{size.x};
    case 1: return Box{size};
    case 2: return Capsule{size.x, size.y};
    case 3: return Cylinder{size.x, size.y};
    case 4: return Cone{size.x, size.y};
    case 5: return Circle{size.x};
    case 6: return Rectangle{size.x, size.y};
    case 7: return Plane{random.vector(2)};
    case 8: return ConvexHull(vectors(random, 10, 4));
    case 9: return randomMesh(random);
    default: return randomTerrain(random);
  }
}

Pose randomPose(Random& random, double scale) {
  return {random.vector(scale), random.oneIn(3) ? Quat{} : randomRotation(random)};
}

BodyHandle addOwner(World& world, Random& random, std::size_t kind, bool mayMove) {
  const Pose pose = randomPose(random, 4);
  const Vec3 velocity = random.vector(4);
  const Vec3 spin = random.vector(4);
  const MassProperties lopsided{2, random.vector(1), randomInertia(random)};
  if (kind == 0) return world.addRigidBody({BodyType::Static, pose, {}, {}, lopsided});
  if (!mayMove) return {};
  switch (kind) {
    case 1: return world.addBody({pose.position, velocity});
    case 2: return world.addRigidBody({BodyType::Dynamic, pose, velocity});
    case 3: return world.addRigidBody({BodyType::Dynamic, pose, velocity, spin, lopsided});
    case 4: return world.addRigidBody({BodyType::KinematicVelocity, pose, velocity, spin});
    case 5: {
      const BodyHandle owner = world.addRigidBody({BodyType::KinematicPosition, pose});
      world.setKinematicTarget(owner, randomPose(random, 4));
      return owner;
    }
    default: return {};
  }
}

GravityField randomGravityField(Random& random, GravityShape shape, GravityFalloff falloff) {
  const auto sizeOrZero = [&] { return random.oneIn(4) ? 0 : quarters(random, 32); };
  GravityField field{.shape = shape,
                     .strength = random.around(16),
                     .falloff = falloff,
                     .radius = quarters(random, 12),
                     .range = sizeOrZero(),
                     .halfExtents = {sizeOrZero(), sizeOrZero(), sizeOrZero()},
                     .direction = random.oneIn(3) ? Vec3{0, -1, 0} : random.vector(2),
                     .length = sizeOrZero()};
  // A field that reaches everywhere must not hide all the others.
  field.priority = field.range == 0 ? -1 : static_cast<double>(random.below(3)) - 1;
  if (random.oneIn(3)) field.combine = GravityCombine::Add;
  if (random.oneIn(6)) field.groups = static_cast<std::uint32_t>(random.below(8));
  field.enabled = !random.oneIn(16);
  const Pose pose = randomPose(random, 8);
  field.position = pose.position;
  field.rotation = pose.rotation;
  if (falloff == GravityFalloff::Curve) {
    double distance = 0;
    for (std::uint64_t left = 1 + random.below(5); left > 0; --left) {
      distance += quarters(random, 12);
      field.curve.push_back({distance, random.around(2)});
    }
  }
  if (shape == GravityShape::Path) {
    const std::size_t points = random.oneIn(3) ? 80 : 1 + random.below(5);
    field.points = vectors(random, points, 4);
  }
  return field;
}

VectorGrid randomGrid(Random& random) {
  const auto count = [&] { return static_cast<std::size_t>(1 + random.below(4)); };
  const std::array<std::size_t, 3> counts{count(), count(), count()};
  const Vec3 below{quarters(random, 40), quarters(random, 40), quarters(random, 40)};
  const Vec3 above{quarters(random, 40), quarters(random, 40), quarters(random, 40)};
  return {counts, -below, above, vectors(random, counts[0] * counts[1] * counts[2], 4)};
}

}  // namespace

void addRandomGravityFields(World& world, std::uint64_t seed, std::size_t count) {
  Random random(seed);
  const std::size_t first = random.below(140);
  std::size_t colliderKind = random.below(11);
  for (std::size_t i = first; i < first + count; ++i) {
    GravityField field = randomGravityField(random, static_cast<GravityShape>(i % 5),
                                            static_cast<GravityFalloff>(i % 4));
    if (field.shape == GravityShape::Surface) {
      for (std::size_t left = 1 + i % 3; left > 0; --left) {
        field.colliders.push_back({randomShape(random, colliderKind++), randomPose(random, 4)});
      }
    }
    field.owner = addOwner(world, random, i % 7, seed % 4 != 3);
    world.addGravityField(field);
  }
}

FieldParameters randomEffect(Random& random) {
  switch (random.below(7)) {
    case 0:
      return QuadraticDragParameters{random.positive(0.0625),
                                     random.oneIn(2) ? Vec3{} : random.vector(4)};
    case 1:
      return SpringParameters{random.vector(4), random.positive(8),
                              random.oneIn(2) ? 0 : random.positive(4)};
    case 2: return MagneticParameters{random.vector(4), random.around(2)};
    case 3:
      return BuoyancyParameters{
          random.vector(4),    random.oneIn(2) ? Vec3{0, 1, 0} : random.vector(2),
          random.positive(32), random.oneIn(4) ? 0 : quarters(random, 16),
          random.positive(1),  random.vector(2)};
    case 4:
      return ExplosionParameters{random.vector(4), random.around(64), quarters(random, 64),
                                 random.positive(0.0625), random.positive(0.25)};
    case 5: return GridParameters{randomGrid(random), random.around(2)};
    default: return GridWindParameters{randomGrid(random), random.positive(1), random.around(2)};
  }
}

}  // namespace fieldstep::test
