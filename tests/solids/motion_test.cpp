#include <array>
#include <numbers>

#include "tests/physics/accuracy.h"
#include "tests/solids/support.h"

namespace fieldstep::test {
namespace {

/// Floors whose tops are at y = 0, for a box of that width.
void addFloor(World& world, int kind, double size) {
  if (kind == 0) addStatic(world, Plane{});
  if (kind == 1) addStatic(world, flatTerrain(10, 0.7 * size), {{-2 * size, 0, -2 * size}});
  if (kind == 2) addStatic(world, flatTerrain(35, 0.2 * size), {{-2 * size, 0, -2 * size}});
  for (int tile = 0; kind == 3 && tile < 64; ++tile) {
    const int row = tile / 8;
    addStatic(world, cube(0.7 * size), {Vec3{tile % 8 - 2.0, -0.5, row - 2.0} * (0.7 * size)});
  }
}

WorldSettings onSlope(double angle) {
  return {.gravity = Vec3{std::sin(angle), -std::cos(angle), 0} * kGravity};
}

Vec3 angularMomentumOf(const World& world) {
  Vec3 sum;
  for (const BodyHandle handle : world.bodies()) {
    const RigidDef body = world.rigidBody(handle);
    const auto [x, y, z, w] = body.pose.rotation;
    const Vec3 spin = rotate({-x, -y, -z, w}, body.angularVelocity);
    const Mat3& inertia = body.massProperties.inertia;
    sum += rotate(body.pose.rotation, times(inertia, spin)) +
           cross(world.position(handle), body.velocity) * body.massProperties.mass;
  }
  return sum;
}

}  // namespace

TEST_CASE("a tower of 20 stands, and soon sleeps") {
  const Accuracy accuracy("Tower of cubes");
  const auto [isFlat, isAskew, gap] =
      GENERATE(std::tuple(false, false, 0.0), std::tuple(false, true, 0.0),
               std::tuple(false, true, 0.02), std::tuple(true, true, 0.0));
  for (const double size : kScales) {
    CAPTURE(isFlat, isAskew, gap, size);
    Random random(1);
    World world;
    addStatic(world, Box{Vec3{50, 1, 50} * size}, {{0, -size, 0}});
    BodyHandle top;
    for (int floor = 0; floor < 20; ++floor) {
      const Vec3 aside = isAskew ? random.vector(0.05) : Vec3{};
      const Pose pose{Vec3{aside.x, 0.5 + floor * (1 + gap), isFlat ? 0 : aside.z} * size,
                      rotationAbout({0, 1, 0}, isFlat ? 0 : 20 * aside.y)};
      top = addSolid(world, isFlat ? Shape(Rectangle{size / 2, size / 2}) : cube(size),
                     {.pose = pose});
    }
    CHECK(sleepsWithin(world, 2 + std::sqrt(2 * 20 * gap * size / kGravity)));
    accuracy.compare(world.position(top).y, 19.5 * size);
    if (isFlat) CHECK(world.position(top).z == 0);
  }
}

TEST_CASE("a crate carries many times its mass") {
  const Accuracy accuracy("Laden crate");
  const double mass = GENERATE(1e3, 1e5);
  const double gap = GENERATE(0.0, 0.5);
  for (const double size : kScales) {
    CAPTURE(mass, gap, size);
    World world;
    addStatic(world, Plane{});
    const BodyHandle crate = addSolid(world, cube(size), {.pose = {{0, size / 2, 0}}});
    const BodyHandle load =
        addSolid(world, cube(size), {.pose = {Vec3{0.1, 1.5 + gap, 0} * size}}, mass);
    CHECK(sleepsWithin(world, 1 + std::sqrt(2 * size * gap / kGravity)));
    accuracy.compare(world.position(crate).y, size / 2, size);
    accuracy.compare(world.position(load).y, size * 1.5, size);
  }
}

TEST_CASE("a box slides as far as its friction gives, and snags on no edge or seam") {
  const Accuracy accuracy("Sliding box");
  const int floor = GENERATE(0, 1, 2, 3);
  for (const double size : {1.0, 100.0}) {
    CAPTURE(floor, size);
    World world;
    addFloor(world, floor, size);
    const double speed = 5 * std::sqrt(size);
    const BodyHandle box =
        addSolid(world, Box{Vec3{0.5, 0.3, 0.5} * size},
                 {.pose = {{0, 0.3 * size, 0}}, .velocity = Vec3{0.8, 0, 0.6} * speed});
    CHECK(sleepsWithin(world, 2 * std::sqrt(size)));
    accuracy.compare(world.position(box).x, 0.8 * speed * speed / kGravity);
    accuracy.compare(world.position(box).z, 0.6 * speed * speed / kGravity);
  }
}

TEST_CASE("every shape glides over a mesh and over tiles without friction") {
  const int floor = GENERATE(1, 3);
  const std::pair<Shape, double> shapes[] = {
      {cube(0.6), 0.3}, {Capsule{0.3, 0}, 0.3}, {Cylinder{0.4, 0.3}, 0.3}, {Cone{0.4, 0.3}, 0.3}};
  for (const auto& [shape, height] : shapes) {
    for (const double speed : {1.0, 40.0}) {
      CAPTURE(floor, shape.index(), speed);
      World world;
      addFloor(world, floor, 1);
      const Vec3 velocity = Vec3{0.8, 0, 0.6} * speed;
      const BodyHandle body = addSolid(
          world, shape, {.pose = {{0, height - 0.0003, 0}}, .velocity = velocity}, 1, kSlick);
      world.advance(static_cast<std::uint64_t>(180 / speed));
      CHECK(world.velocity(body) == near(velocity, 0.002 * speed));
    }
  }
}

TEST_CASE("a box holds on a slope up to its friction's angle") {
  const Accuracy accuracy("Box on a slope");
  for (const double size : kScales) {
    for (const double share : {0.95, 1.05}) {
      CAPTURE(size, share);
      const double angle = std::atan(0.5 * share);
      World world(onSlope(angle));
      addStatic(world, Plane{});
      const BodyHandle box =
          addSolid(world, Box{Vec3{0.5, 0.2, 0.5} * size}, {.pose = {{0, 0.2 * size, 0}}});
      world.advance(120);
      CHECK(world.isSleeping(box) == (share < 1));
      if (share < 1) CHECK(world.position(box).x == near(0, 0.005 * size));
      if (share > 1)
        accuracy.compare(world.velocity(box).x,
                         2 * kGravity * (std::sin(angle) - 0.5 * std::cos(angle)),
                         2 * kGravity * std::sin(angle));
    }
  }
}

TEST_CASE("cylinders and capsules roll down a slope as their inertia says") {
  const Accuracy accuracy("Rolling cylinder");
  for (const double size : kScales) {
    for (const Shape& shape : {Shape(Cylinder{size / 2, size}), Shape(Capsule{size / 2, size})}) {
      CAPTURE(size, shape.index());
      World world(onSlope(0.3));
      addStatic(world, Box{Vec3{100, 1, 9} * size}, {{0, -size, 0}});
      const BodyHandle body =
          addSolid(world, shape,
                   {.pose = {{0, size / 2, 0}, rotationAbout({1, 0, 0}, std::numbers::pi / 2)}});
      const double share = world.rigidBody(body).massProperties.inertia.y.y / (size * size / 4);
      world.advance(stepsFor(2, size));
      accuracy.compare(world.velocity(body).x,
                       kGravity * std::sin(0.3) * world.time() / (1 + share));
    }
  }
}

TEST_CASE("rolling friction stops a cylinder") {
  const ContactProperties rough{.rollingFriction = 0.1};
  World world;
  addStatic(world, Plane{}, {}, rough);
  const BodyHandle drum =
      addSolid(world, Cylinder{0.5, 1},
               {.pose = {{0, 0.5, 0}, rotationAbout({1, 0, 0}, std::numbers::pi / 2)},
                .velocity = {2, 0, 0},
                .angularVelocity = {0, 0, -4}},
               1, rough);
  CHECK(sleepsWithin(world, 5));
  CHECK(world.position(drum).x == near(1.5 * 2 * 2 / (2 * 0.1 * kGravity), 0.03));
}

TEST_CASE("a box that lands flat rises by the square of its restitution") {
  const Accuracy accuracy("Bouncing box");
  const double restitution = GENERATE(0.5, 1.0);
  for (const double size : {1.0, 100.0}) {
    CAPTURE(restitution, size);
    World world;
    addStatic(world, Plane{});
    const BodyHandle box = addSolid(world, cube(size), {.pose = {{0, 2.5 * size, 0}}}, 1,
                                    {.restitution = restitution});
    while (!(world.velocity(box).y > 0)) world.step();
    while (world.velocity(box).y > 0) world.step();
    accuracy.compare(world.position(box).y - size / 2, 2 * size * restitution * restitution);
  }
}

TEST_CASE("solids that hit in space keep their momentum, and gain no energy") {
  const Accuracy accuracy("Solids in space");
  Random random(3);
  for (std::uint64_t trial = 0; trial < 147; ++trial) {
    const double size = kScales[trial % 3];
    const double mass = kScales[trial / 49];
    CAPTURE(trial);
    World world(kSpace);
    const Vec3 velocity{2 * size, 0, 0};
    const auto add = [&](std::uint64_t kind, Vec3 position, Vec3 own, double ownMass) {
      const Shape shape = randomSolid(random, kind, size / 2);
      return addSolid(world, shape,
                      {.pose = {position * size, randomRotation(random)}, .velocity = own}, ownMass,
                      {.restitution = trial % 2 == 0 ? 0 : 0.8});
    };
    const BodyHandle a = add(trial % kSolidKinds, {-2, 0.08, 0}, velocity, 1);
    const BodyHandle b = add(trial / kSolidKinds % kSolidKinds, {}, {}, mass);
    const Vec3 before = angularMomentumOf(world);
    const double energy = energyOf(world);
    world.advance(70);
    CHECK(world.velocity(b) != Vec3{});
    CHECK(world.velocity(a) + world.velocity(b) * mass == near(velocity, 1e-9 * size));
    accuracy.compare(length(angularMomentumOf(world) - before), 0, size * size);
    CHECK(energyOf(world) < energy * 1.001);
  }
}

TEST_CASE("no solid passes through a thin wall, at any speed") {
  const double speed = GENERATE(30.0, 3000.0);
  const int wall = GENERATE(0, 1, 2);
  Random random(4);
  for (std::uint64_t kind = 0; kind < kSolidKinds; ++kind) {
    CAPTURE(speed, wall, kind);
    World world(kSpace);
    const Box sheet{{0.005, 3, 3}};
    const BodyHandle obstacle =
        wall == 0 ? addStatic(world, sheet)
        : wall == 1
            ? addStatic(world, TriangleMesh({{0, -9, -9}, {0, 9, -9}, {0, 0, 9}}, {{0, 1, 2}}))
            : addSolid(world, sheet, {}, 1e4);
    const Shape shape = randomSolid(random, kind, 0.05);
    const BodyHandle shot = addSolid(world, shape,
                                     {.pose = {{-0.6, 0, 0}, randomRotation(random)},
                                      .velocity = {speed, 0, 0},
                                      .angularVelocity = random.vector(32)},
                                     0.1);
    world.advance(speed < 100 ? 3 : 1);
    CHECK(world.position(shot).x < world.position(obstacle).x);
    CHECK(world.velocity(shot).x < 0.01 * speed);
  }
}

TEST_CASE("a solid without a tensor takes its colliders', and comes to lie flat") {
  World world;
  addStatic(world, Plane{});
  const RigidDef tilted{.pose = {{0, 2, 0}, rotationAboutZ(0.5)},
                        .massProperties = {10, {0, -0.1, 0}}};
  const BodyHandle crate = world.addRigidBody(tilted, {{cube(1)}});
  CHECK(world.rigidBody(crate).massProperties.inertia.z.z == near(10.0 / 6, 1e-12));

  SECTION("unless it is given a zero one afterwards") {
    world.setMassProperties(crate, tilted.massProperties);
    CHECK(sleepsWithin(world, 3));
    CHECK(world.pose(crate).rotation == tilted.pose.rotation);
  }
  SECTION("as it is") {
    CHECK(sleepsWithin(world, 3));
    CHECK(world.pose(crate).rotation.z == near(0, 0.001));
  }
}

TEST_CASE("a floor holds a torque, and a curved one lets a crate come to rest") {
  World world;
  addStatic(world, Plane{});
  addStatic(world, Sphere{0.8}, {{5, 0, 0}});
  const BodyHandle twisted = addSolid(world, cube(1), {.pose = {{0, 0.5, 0}}});
  const BodyHandle perched = addSolid(world, cube(1), {.pose = {{5.02, 1.32, 0}}});
  for (int step = 0; step < 300; ++step) {
    world.applyTorque(twisted, {0, 1, 0});
    world.step();
  }
  CHECK(world.pose(twisted).rotation.y == near(0, 1e-4));
  CHECK(world.isSleeping(perched));
  CHECK(world.position(perched).y == near(1.3, 0.002));
}

TEST_CASE("a turntable carries a crate round, and balls and crates bear each other") {
  World world;
  addMoving(world, Cylinder{9, 1}, {{0, -1, 0}}, {}, {0, 0.5, 0});
  const BodyHandle crate =
      addSolid(world, cube(1),
               {.pose = {{2, 0.5, 0}}, .velocity = {0, 0, -1}, .angularVelocity = {0, 0.5, 0}});
  const BodyHandle bead =
      world.addBody({.position = {2, 1.1, 0}, .velocity = {0, 0, -1}, .radius = 0.1});
  world.advance(240);
  CHECK(world.position(crate) == near({2 * std::cos(2.0), 0.5, -2 * std::sin(2.0)}, 0.01));
  CHECK(world.position(bead) == near(world.position(crate) + Vec3{0, 0.6, 0}, 0.01));

  World rollers;
  addStatic(rollers, Plane{});
  for (const double x : {-0.4, 0.4}) {
    for (const double z : {-0.4, 0.4})
      addBall(rollers, Kind::Sphere, {.position = {x, 0.1, z}, .radius = 0.1});
  }
  const BodyHandle slab = addSolid(rollers, Box{{1, 0.1, 1}}, {.pose = {{0, 0.3, 0}}}, 20);
  rollers.advance(120);
  CHECK(rollers.position(slab).y == near(0.3, 0.005));
}

TEST_CASE("solids meet across the faces of periodic space") {
  World world({.gravity = {}, .periodic = {{0, 0, 0}, {9, 9, 9}}});
  const BodyHandle a = addSolid(world, cube(1), {.pose = {{7, 4, 4}}, .velocity = {2, 0, 0}});
  const BodyHandle b = addSolid(world, cube(1), {.pose = {{0.4, 4, 4}}});
  world.advance(60);
  CHECK(world.velocity(a) == near({1, 0, 0}, 0.01));
  CHECK(world.velocity(b) == near({1, 0, 0}, 0.01));
}

TEST_CASE("solids that are made inside each other part, and gain no speed") {
  Random random(5);
  World world(kSpace);
  for (std::uint64_t kind = 0; kind < kSolidKinds; ++kind) {
    const Shape shape = randomSolid(random, kind, 0.5);
    addSolid(world, shape, {.pose = {random.vector(0.0625), randomRotation(random)}});
  }
  world.advance(120);
  CHECK(world.worstOverlap() < 0.01);
  CHECK(energyOf(world) < 1e-12);
}

TEST_CASE("a short stack sleeps as soon as a tower") {
  const int height = GENERATE(range(1, 8));
  World world;
  addStatic(world, Plane{});
  for (int floor = 0; floor < height; ++floor)
    addSolid(world, cube(1), {.pose = {{0, 0.5 + floor, 0}}});
  CHECK(sleepsWithin(world, 1));
}

TEST_CASE("solids that a kinematic body crushes are not shot out") {
  const bool isJoined = GENERATE(false, true);
  const Warnings warnings;
  for (const std::uint64_t seed : {147, 272, 350}) {
    Random random(seed);
    World world({.maxSubsteps = 16});
    addStatic(world, Plane{});
    const auto anyPlace = [&] { return Pose{random.vector(1) + Vec3{0, 1, 0}}; };
    std::array<BodyHandle, 8> heap;
    for (std::size_t i = 0; i < heap.size(); ++i) {
      const Shape shape = i % 2 != 0 ? Shape(Box{{0.3, 0.2, 0.3}}) : Sphere{0.4};
      heap[i] = addSolid(world, shape, {.pose = anyPlace()}, 0.3);
    }
    for (std::size_t i = 0; isJoined && i < 4; ++i)
      world.addJoint({.kind = JointKind::Distance, .a = heap[i], .b = heap[i + 3]});
    const BodyHandle pestle = world.addRigidBody(
        {.type = BodyType::KinematicPosition, .pose = anyPlace()}, {{Capsule{0.25, 0.25}}});
    double fastest = 0;
    for (int step = 0; step < 30; ++step) {
      world.setKinematicTarget(pestle, {world.position(pestle) + random.vector(1) / 30});
      world.step();
      for (const BodyHandle body : heap) fastest = std::max(fastest, length(world.velocity(body)));
    }
    CHECK(fastest < 15);  // The pestle moves at up to 3.5 m/s.
  }
}

TEST_CASE("a heap that a press crushes is not shot out, then or when it lifts") {
  Random random(1);
  World world;
  addStatic(world, Plane{});
  std::array<BodyHandle, 48> heap;
  for (int i = 0; i < 48; ++i) {
    const int row = i / 4;
    const int layer = row / 4;
    const Vec3 place = Vec3{i % 4 - 1.5, layer + 0.6, row % 4 - 1.5} / 2;
    heap[i] = addSolid(world, randomSolid(random, 1 + i % 6, 0.25),
                       {.pose = {place, randomRotation(random)}});
  }
  const BodyHandle press = world.addRigidBody(
      {.type = BodyType::KinematicVelocity, .pose = {{0, 2.6, 0}}, .velocity = {0, -1, 0}},
      {{Box{{3, 1, 3}}}});
  for (int step = 0; step < 100; ++step) {
    if (step == 80) world.setVelocity(press, {0, 3, 0});
    world.step();
    REQUIRE(world.substepsTaken() < 1000);
    for (const BodyHandle body : heap) REQUIRE(length(world.velocity(body)) < 10);
  }
}

TEST_CASE("a coin that bounces while it lies deep asks for no more substeps") {
  World world;
  addStatic(world, Plane{});
  const BodyHandle coin =
      addSolid(world, Cylinder{0.012, 0.001}, {.pose = {{0, -0.0005, 0}}, .velocity = {0, -0.5, 0}},
               0.007, {.restitution = 0.4});
  world.step();
  CHECK(world.substepsTaken() < 20);
  CHECK(sleepsWithin(world, 2));
  CHECK(world.position(coin).y == near(0.001, 2e-5));
}

TEST_CASE("a row of elastic solids passes a blow on, as Newton's cradle does") {
  const Shape shape = GENERATE(Shape(cube(0.2)), Shape(Cylinder{0.1, 0.1}));
  const double gap = GENERATE(0.0, 0.002);
  CAPTURE(shape.index(), gap);
  World world({.gravity = {}});
  for (int i = 0; i < 5; ++i) {
    const RigidDef body = i == 0 ? RigidDef{.pose = {{-0.1, 0, 0}}, .velocity = {2, 0, 0}}
                                 : RigidDef{.pose = {{i * (0.2 + gap), 0, 0}}};
    addSolid(world, shape, body, 1, {.friction = 0, .restitution = 1});
  }
  world.advance(30);
  for (const BodyHandle body : world.bodies())
    CHECK(world.velocity(body) == near({body == world.bodies().back() ? 2.0 : 0.0, 0, 0}, 0.02));
}

TEST_CASE("a top stays up on a slick floor") {
  World world;
  addStatic(world, Plane{});
  const Vec3 up = rotate(rotationAboutZ(0.2), {0, 1, 0});
  const BodyHandle top = addSolid(
      world, Cone{0.03, 0.015},
      {.pose = {up * 0.015, rotationAboutZ(std::numbers::pi + 0.2)}, .angularVelocity = up * 150},
      0.05, kSlick);
  world.advance(120);
  CHECK(rotate(world.pose(top).rotation, {0, -1, 0}).y > std::cos(0.3));
}

TEST_CASE("a solid's inertia follows its mass") {
  World world;
  const BodyHandle crate = addSolid(world, cube(1), {});
  world.setMass(crate, 1000);
  CHECK(world.rigidBody(crate).massProperties.inertia.y == near({0, 1000.0 / 6, 0}, 1e-9));
}

}  // namespace fieldstep::test
