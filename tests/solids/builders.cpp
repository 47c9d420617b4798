#include "tests/solids/builders.h"

#include <cmath>

namespace fieldstep::test {
namespace {

ContactProperties randomSurface(Random& random) {
  return {.friction = random.positive(1),
          .restitution = random.oneIn(6) ? random.positive(1) : 0,
          .sensor = random.oneIn(25),
          .rollingFriction = random.oneIn(4) ? 0.05 : 0};
}

BodyHandle addRandomBody(World& world, Random& random, Vec3 position) {
  if (random.oneIn(8))
    return world.addBody({.position = position, .radius = 0.2, .contact = randomSurface(random)});
  std::vector<Collider> colliders;
  for (int left = random.oneIn(5) ? 2 : 1; left != 0; --left) {
    const Shape shape = randomSolid(random, random.below(kSolidKinds), 0.3);
    const Vec3 offset = colliders.empty() ? Vec3{} : random.vector(0.25);
    colliders.push_back({.shape = shape, .offset = {offset}, .contact = randomSurface(random)});
  }
  const double mass = random.oneIn(10) ? 200 : 1;
  return world.addRigidBody({.pose = {position, randomRotation(random)},
                             .velocity = random.vector(2),
                             .angularVelocity = random.vector(4),
                             .massProperties = massPropertiesOf(colliders, Dimension::Three, mass)},
                            colliders);
}

void addRandomJoint(World& world, Random& random, BodyHandle a, BodyHandle b) {
  if (a == b || !world.isRigid(a) || (b && !world.isRigid(b))) return;
  Joint joint{.kind = static_cast<JointKind>(random.below(4)), .a = a, .b = b};
  joint.anchor = world.position(a) + random.vector(0.5);
  joint.axis = random.vector(1);
  joint.collideConnected = random.oneIn(3);
  if (joint.kind == JointKind::Ball) joint.coneAngle = random.positive(1);
  if (joint.kind == JointKind::Distance) joint.minLength = 0;
  if (joint.kind == JointKind::Hinge) {
    joint.motorSpeed = random.around(2);
    joint.maxMotorTorque = random.oneIn(2) ? 4 : 0;
  }
  if (joint.kind <= JointKind::Hinge && random.oneIn(2)) joint.maxAngle = random.positive(0.5);
  world.addJoint(joint);
}

}  // namespace

Shape randomSolid(Random& random, std::uint64_t kind, double size) {
  const auto width = [&] { return size * (1 + random.positive(2)) / 3; };
  const Vec3 half{width(), width(), width()};
  switch (kind) {
    case 0: return Sphere{half.x};
    case 1: return Box{half};
    case 2: return Capsule{half.x / 2, half.y / 2};
    case 3: return Cylinder{half.x, half.y};
    case 4: return Cone{half.x, half.y};
    default: break;
  }
  std::vector<Vec3> points(kind == 5 ? 12 : 80);
  for (Vec3& point : points) {
    const Vec3 way = random.vector(1);
    point = Vec3{way.x * half.x, way.y * half.y, way.z * half.z} / std::sqrt(dot(way, way));
  }
  return ConvexHull(points);
}

BodyHandle addSolid(World& world, const Shape& shape, RigidDef body, double mass,
                    const ContactProperties& contact) {
  const std::vector<Collider> colliders{{.shape = shape, .contact = contact}};
  const bool isFlat =
      std::holds_alternative<Rectangle>(shape) || std::holds_alternative<Circle>(shape);
  body.massProperties =
      massPropertiesOf(colliders, isFlat ? Dimension::Two : Dimension::Three, mass);
  return world.addRigidBody(body, colliders);
}

double energyOf(const World& world) {
  double energy = 0;
  for (const BodyHandle handle : world.bodies()) {
    const RigidDef body = world.rigidBody(handle);
    if (body.type != BodyType::Dynamic) continue;
    const auto [x, y, z, w] = body.pose.rotation;
    const Vec3 spin = rotate({-x, -y, -z, w}, body.angularVelocity);
    const Mat3& inertia = body.massProperties.inertia;
    energy += dot(spin, inertia.x * spin.x + inertia.y * spin.y + inertia.z * spin.z) / 2 +
              body.massProperties.mass * (dot(body.velocity, body.velocity) / 2 -
                                          dot(world.settings().gravity, world.position(handle)));
  }
  return energy;
}

World randomSolidWorld(std::uint64_t seed, std::size_t count) {
  Random random(seed);
  World world({.integrator = random.oneIn(4) ? Integrator::Leapfrog : Integrator::SemiImplicitEuler,
               .sleep = {.timeThreshold = 0.1}});
  const RigidDef fixed{.type = BodyType::Static};
  std::vector<double> heights(64);
  for (double& height : heights) height = random.positive(0.25);
  world.addRigidBody(fixed, {{Plane{}},
                             {Terrain(8, 8, heights, 0.5), {{-2, 0, -2}}},
                             {.shape = Box{{1, 1, 1}}, .contact = {.sensor = true}}});
  const BodyHandle paddle = world.addRigidBody(
      {.type = BodyType::KinematicVelocity, .pose = {{1, 0.4, 1}}, .angularVelocity = {0, 1, 0}},
      {{Box{{1, 0.1, 0.1}}}});
  for (int floor = 0; floor < 8; ++floor)
    addSolid(world, cube(0.5), {.pose = {{-4, 0.25 + floor * 0.5, 0}}});

  std::size_t side = 2;
  while (3 * side * side < count) ++side;
  BodyHandle last = paddle;
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t row = index / side;
    const std::size_t layer = row / side;
    const Vec3 cell{double(index % side), double(layer) + 1, double(row % side)};
    const BodyHandle body = addRandomBody(world, random, cell * 0.7);
    if (random.oneIn(3)) addRandomJoint(world, random, body, random.oneIn(5) ? BodyHandle{} : last);
    last = body;
  }
  return world;
}

void editSolidsAtRandom(World& world, std::uint64_t seed) {
  Random random(seed * 1000 + world.stepCount());
  const std::vector<BodyHandle> bodies = world.bodies();
  const std::vector<JointHandle> joints = world.joints();
  const BodyHandle body = bodies[2 + random.below(bodies.size() - 2)];
  const bool isRigid = world.isRigid(body);
  switch (random.below(24)) {
    case 0: addRandomBody(world, random, {-4, 5, 0.1}); break;
    case 1: world.removeBody(body); break;
    case 2: world.applyImpulse(body, random.vector(4)); break;
    case 3: world.setPosition(body, world.position(body) + Vec3{0, 0.01, 0}); break;
    case 4: world.sleep(body); break;
    case 5: addRandomJoint(world, random, body, {}); break;
    case 6:
      if (!joints.empty()) world.removeJoint(joints[random.below(joints.size())]);
      break;
    case 7:
      if (isRigid)
        world.setColliders(body, {{randomSolid(random, random.below(kSolidKinds), 0.25)}});
      break;
    case 8:
      if (isRigid)
        world.setType(body,
                      world.type(body) == BodyType::Dynamic ? BodyType::Static : BodyType::Dynamic);
      break;
    default: break;
  }
}

}  // namespace fieldstep::test
