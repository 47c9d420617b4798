// A character among dynamic bodies.

#include "tests/character/walker.h"
#include "tests/support/allocations.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

constexpr CharacterSettings kPerson;
constexpr Box kCrate{{0.5, 0.5, 0.5}};

BodyHandle addDynamic(Walker& walker, const Shape& shape, double mass, Vec3 position,
                      Vec3 velocity = {}, double friction = 0.5) {
  const std::vector<Collider> colliders{{.shape = shape, .contact = {.friction = friction}}};
  return walker.world.addRigidBody(
      {.pose = {position},
       .velocity = velocity,
       .massProperties = massPropertiesOf(colliders, Dimension::Three, mass)},
      colliders);
}

}  // namespace

TEST_CASE("it pushes a light body along at its own pace") {
  const double mass = GENERATE(0.02, 1.0, 20.0);
  const double speed = GENERATE(0.05, 2.0);
  const Shape shape = GENERATE(Shape(Sphere{0.5}), Shape(kCrate));
  CAPTURE(mass, speed, shape.index());
  Walker walker;
  walker.add(Plane{});
  const BodyHandle body = addDynamic(walker, shape, mass, {0.93, 0.5, 0});
  for (int step = 0; step < 120; ++step) {
    REQUIRE(walker.walk({speed, 0, 0}, 1) == 0);
    REQUIRE(length(walker.world.velocity(body)) < speed + 0.2);
    REQUIRE(walker.world.position(body).x - walker.sole().x > 0.9);
  }
  CHECK(walker.sole() == Around{{2 * speed, 0, 0}, 0.05 * speed});
  CHECK(walker.world.position(body) == Around{{walker.sole().x + 0.9, 0.5, 0}, 0.15});
}

TEST_CASE("a heavy body takes the acceleration that the character's strength gives it") {
  const Shape shape = GENERATE(Shape(Sphere{0.5}), Shape(kCrate));
  const double strength = GENERATE(0.0, 500.0, 1500.0);
  Walker walker({}, {.strength = strength});
  walker.add(Plane{});
  const BodyHandle body = addDynamic(walker, shape, 1000, {0.91, 0.5, 0}, {}, 0);
  walker.walk({3, 0, 0}, 60);
  CHECK(walker.world.velocity(body) == Around{{strength / 1000, 0, 0}, 0.03});
}

TEST_CASE("it lands on a crate on a rising lift as on a still one") {
  const double speed = GENERATE(0.0, 1.0, 5.0);
  const double mass = GENERATE(20.0, 200.0);
  CAPTURE(speed, mass);
  Walker walker({0, 1.11, 0});
  const BodyHandle lift =
      walker.world.addRigidBody({.type = BodyType::KinematicVelocity}, {{Box{{2, 0.1, 2}}}});
  const BodyHandle crate = addDynamic(walker, kCrate, mass, {0, 0.6, 0});
  for (int step = 0; step < 300; ++step) {
    walker.world.setVelocity(lift, {0, std::min(speed, step / 30.0), 0});
    if (step == 200) REQUIRE(walker.controller.jump(4));
    walker.step();
    REQUIRE(walker.sole().y - walker.world.position(crate).y > 0.499);
  }
  CHECK(walker.controller.isGrounded());
  CHECK(walker.world.position(crate) - walker.world.position(lift) == Around{{0, 0.6, 0}, 0.002});
}

TEST_CASE("placed inside a heap, it leaves without flinging it") {
  Walker walker({0.1, 0, 0.05});
  walker.add(Plane{});
  std::array<BodyHandle, 27> heap;
  for (int i = 0; i < 27; ++i) {
    const int row = i / 3;
    const int layer = row / 3;
    heap[i] = addDynamic(walker, Box{{0.25, 0.25, 0.25}}, 20,
                         Vec3{i % 3 - 1.0, layer + 0.5, row % 3 - 1.0} / 2);
  }
  for (int step = 0; step < 60; ++step) {
    walker.step();
    for (const BodyHandle crate : heap) REQUIRE(length(walker.world.velocity(crate)) < 8);
  }
}

TEST_CASE("friction decides which crate is too heavy") {
  const double limit = kPerson.strength / (0.5 * kGravity);
  const double mass = GENERATE_COPY(0.8 * limit, 1.2 * limit, 1000.0, 1e5);
  CAPTURE(mass);
  Walker walker;
  walker.add(Plane{});
  const BodyHandle crate = addDynamic(walker, kCrate, mass, {1.5, 0.5, 0});
  CHECK(walker.walk({2, 0, 0}, 120) == 0);
  const double moved = walker.world.position(crate).x - 1.5;
  CHECK((mass < limit ? moved > 1 : moved < 0.05));
  CHECK(std::fabs(walker.sole().x - moved - 0.6) < 0.05);
}

TEST_CASE("a light body between it and a wall or a tonne stops it, and is not crushed") {
  const Shape shape = GENERATE(Shape(Sphere{0.5}), Shape(kCrate));
  const double mass = GENERATE(0.02, 5.0);
  const bool isWall = GENERATE(false, true);
  CAPTURE(shape.index(), mass, isWall);
  Walker walker;
  walker.add(Plane{});
  const BodyHandle stop =
      isWall ? walker.add(kCrate, {{3, 0.5, 0}}) : addDynamic(walker, kCrate, 1000, {3, 0.5, 0});
  const BodyHandle light = addDynamic(walker, shape, mass, {1.2, 0.5, 0});
  walker.walk({2, 0, 0}, 90);
  CHECK(walker.sole() == Around{{1.1, 0, 0}, 0.02});
  CHECK(walker.world.position(light) == Around{{2, 0.5, 0}, 0.02});
  CHECK(walker.world.position(stop) == Around{{3, 0.5, 0}, 0.01});
}

TEST_CASE("it pushes a crate through a row of bodies that are a thousand times lighter") {
  const Shape shape = GENERATE(Shape(Sphere{0.5}), Shape(kCrate));
  Walker walker;
  walker.add(Plane{});
  for (const double x : {1.0, 2.0}) addDynamic(walker, shape, 0.02, {x, 0.5, 0}, {}, 0.1);
  const BodyHandle crate = addDynamic(walker, kCrate, 20, {3, 0.5, 0});
  walker.walk({1, 0, 0}, 60);
  CHECK(walker.sole() == Around{{1, 0, 0}, 0.1});
  CHECK(walker.world.position(crate) == Around{{3.9, 0.5, 0}, 0.1});
}

TEST_CASE("it lands and stands on a crate of any mass, which stays put and goes to sleep") {
  const double mass = GENERATE(0.02, 1.0, 5.0, 20.0, 1e4);
  CAPTURE(mass);
  Walker walker({0.2, 3, 0.1});
  walker.add(Plane{});
  const BodyHandle crate = addDynamic(walker, kCrate, mass, {0, 0.5, 0});
  for (int step = 0; step < 240; ++step) {
    walker.step();
    REQUIRE(walker.world.position(crate) == Around{{0, 0.5, 0}, 0.02});
  }
  CHECK(walker.sole() == Around{{0.2, 1, 0.1}, 0.02});
  CHECK(walker.controller.ground().value().bodyId == walker.world.bodyId(crate));
  CHECK(walker.world.isSleeping(crate));

  REQUIRE(walker.controller.jump(3));
  walker.step();
  CHECK(std::fabs(walker.world.velocity(walker.body).y - (3 - kGravity * kDt / 2)) < 1e-3);
}

TEST_CASE("what it stands on bears its weight") {
  const double mass = GENERATE(5.0, 500.0);
  Walker walker({0, 0.11, 0}, {.mass = 90});
  const BodyHandle board = addDynamic(walker, Box{{1, 0.1, 1}}, mass, {});
  const JointHandle scales = walker.world.addJoint({.kind = JointKind::Fixed, .a = board});
  walker.walk({}, 180);
  CHECK(std::fabs(walker.world.jointState(scales).force.y / kGravity - mass - 90) < 1.5);
}

TEST_CASE("a see-saw tips toward the heavier of the character and a crate") {
  const double mass = GENERATE(50.0, 100.0);
  CAPTURE(mass);
  Walker walker({-1.5, 0.555, 0});
  walker.add(Plane{});
  const BodyHandle plank = addDynamic(walker, Box{{2, 0.05, 0.5}}, 20, {0, 0.5, 0});
  const JointHandle pivot = walker.world.addJoint({.kind = JointKind::Hinge, .a = plank});
  addDynamic(walker, Box{{0.25, 0.25, 0.25}}, mass, {1.5, 0.8, 0});
  CHECK(walker.walk({}, 240) == 0);
  const double tipped = std::asin(0.45 / 2) * (mass < kPerson.mass ? 1 : -1);
  CHECK(std::fabs(walker.world.jointState(pivot).angle - tipped) < 0.01);
  CHECK(std::fabs(walker.sole().y - (0.56 - 1.5 * std::sin(tipped))) < 0.05);
}

TEST_CASE("it falls with free ground as fast as gravity, and crushes nothing on landing") {
  const double mass = GENERATE(1.0, 200.0);
  CAPTURE(mass);
  Walker walker({0, 6.005, 0});
  walker.add(Plane{});
  const BodyHandle crate = addDynamic(walker, kCrate, mass, {0, 5.5, 0});
  walker.walk({}, 45);
  CHECK(walker.world.velocity(crate) == Around{{0, -kGravity * 0.75, 0}, 0.2});
  for (int step = 0; step < 60; ++step) {
    walker.step();
    REQUIRE(walker.world.position(crate).y > 0.48);
    REQUIRE(walker.sole().y > walker.world.position(crate).y + 0.5);
  }
  CHECK(walker.sole() == Around{{0, 1, 0}, 0.02});
}

TEST_CASE("it rides a sliding crate, and walks on it") {
  const double speed = GENERATE(1.0, 30.0);
  Walker walker({0, 1.006, 0});
  walker.add(Plane{});
  const BodyHandle crate = addDynamic(walker, Box{{2, 0.5, 2}}, 100, {0, 0.5, 0}, {speed, 0, 0}, 0);
  walker.walk({}, 2);
  const Vec3 start = walker.sole() - walker.world.position(crate);
  CHECK(walker.walk({0, 0, 1}, 60) == 0);
  CHECK(walker.sole() - walker.world.position(crate) == Around{start + Vec3{0, 0, 1}, 0.01});
  CHECK(walker.world.velocity(crate) == Around{{speed, 0, 0}, 0.01});
}

TEST_CASE("it steps onto a pallet, and kicks a ball of the same height") {
  Walker walker;
  walker.add(Plane{});
  const BodyHandle pallet = addDynamic(walker, Box{{0.6, 0.1, 0.6}}, 15, {1.5, 0.1, 0});
  const BodyHandle ball = addDynamic(walker, Sphere{0.11}, 0.4, {3.5, 0.11, 0});
  walker.walk({2, 0, 0}, 45);
  CHECK(walker.sole() == Around{{1.5, 0.2, 0}, 0.02});
  walker.walk({2, 0, 0}, 90);
  CHECK(walker.sole() == Around{{4.5, 0, 0}, 0.03});
  CHECK(walker.world.position(pallet) == Around{{1.5, 0.1, 0}, 0.02});
  CHECK(walker.world.position(ball).x > 4.8);
  CHECK(length(walker.world.velocity(ball)) < 2.3);
}

TEST_CASE("a tonne shoves it back until its strength has stopped that, and a pebble bounces off") {
  const double mass = GENERATE(0.02, 1000.0);
  const Shape shape = GENERATE(Shape(Sphere{0.5}), Shape(kCrate));
  CAPTURE(mass, shape.index());
  Walker walker;
  walker.add(Plane{});
  const BodyHandle body = addDynamic(walker, shape, mass, {-1, 0.5, 0}, {1, 0, 0}, 0);
  CHECK(walker.walk({}, 150) == 0);
  const double braking = mass / (2 * kPerson.strength);  // m v^2 / 2 F
  CHECK(walker.sole() == Around{{braking, 0, 0}, 0.03});
  CHECK(walker.world.velocity(body) == Around{{}, 0.05});
}

TEST_CASE("in flight it shares its momentum with what it hits") {
  const double mass = GENERATE(0.02, 70.0, 1000.0);
  Walker walker;
  walker.world.setGravity({});
  const BodyHandle ball = addDynamic(walker, Sphere{0.5}, mass, {2, 0.9, 0});
  walker.controller.launch({4, 0, 0});
  walker.walk({}, 60);
  const Vec3 together{4 * kPerson.mass / (kPerson.mass + mass), 0, 0};
  CHECK(walker.world.velocity(ball) == Around{together, 1e-3});
  CHECK(walker.world.velocity(walker.body) == Around{together, 1e-3});
}

TEST_CASE("wading through rubble it shoots nothing away or into the floor, and rolls back") {
  const int seed = GENERATE(1, 2, 3);
  CAPTURE(seed);
  Random random(seed);
  Walker walker({0, 2, 0});
  walker.add(Plane{});
  std::vector<BodyHandle> rubble;
  rubble.reserve(24);
  for (int i = 0; i < 24; ++i) {
    const double size = 0.03 + random.positive(0.17);
    const Shape shapes[] = {Sphere{size}, Box{{size, size, size}}};
    const int row = i / 5;
    const Vec3 place{0.5 * (i % 5) - 1, size, 0.5 * row - 1};
    rubble.push_back(addDynamic(walker, shapes[i % 2], 0.02 * (1 << random.below(12)), place));
  }
  Snapshot snapshot;
  Vec3 heading;
  for (int step = 0; step < 240; ++step) {
    if (step % 20 == 0) heading = random.vector(2) - walker.sole();
    if (step % 8 == 0) {
      walker.world.saveSnapshot(snapshot);
      walker.walk(heading, 2);
      const std::uint64_t expected = walker.world.stateHash();
      if (seed % 2 == 0) snapshot = Snapshot::fromBytes(snapshot.toBytes());
      walker.world.restoreSnapshot(snapshot);
      walker.walk(heading, 2);
      REQUIRE(walker.world.stateHash() == expected);
    }
    walker.step(heading);
    for (const BodyHandle body : rubble) {
      CAPTURE(step, walker.world.bodyId(body));
      REQUIRE(walker.world.position(body).y > 0.025);
      REQUIRE(length(walker.world.velocity(body)) < 7);  // It lands at 6 m/s.
    }
  }
}

TEST_CASE("it keeps its pace through a bed of marbles, and sends none much faster than itself") {
  const double mass = GENERATE(0.02, 3.0);
  Walker walker;
  walker.add(Plane{});
  std::vector<BodyHandle> marbles;
  marbles.reserve(100);
  for (int i = 0; i < 100; ++i) {
    const int row = i / 10;
    const Vec3 place{0.5 + 0.09 * row, 0.04, 0.09 * (i % 10) - 0.42};
    marbles.push_back(addDynamic(walker, Sphere{0.04}, mass, place));
  }
  double fastest = 0;
  for (int step = 0; step < 60; ++step) {
    walker.step({2, 0, 0});
    for (const BodyHandle marble : marbles)
      fastest = std::max(fastest, length(walker.world.velocity(marble)));
  }
  CHECK(walker.sole().x > 1.8);
  CHECK(fastest < 3);
}

TEST_CASE("in a 2d PhysicsWorld it wakes and pushes a crate, and climbs a slab") {
  PhysicsWorld world({.dimension = Dimension::Two});
  const auto add = [&](const RigidBodyDescriptor& body, Vec3 position, const Shape& shape) {
    Node node({position});
    node.addCollider({shape});
    node.attach(RigidBody(body));
    world.addBody(node);
    return node;
  };
  const Node floor = add({.type = BodyType::Static}, {0, -1, 0}, Rectangle{50, 1});
  const Node slab =
      add({.type = BodyType::Dynamic, .mass = 50}, {1.5, 0.1, 0}, Rectangle{0.5, 0.1});
  const Node crate = add({.type = BodyType::Dynamic, .mass = 5}, {4, 0.5, 0}, Rectangle{0.5, 0.5});
  Node player = add({.type = BodyType::KinematicPosition}, {0, 0.9, 0}, Capsule{0.4, 0.5});
  CharacterController controller(world, player);
  std::size_t warm = 0;
  for (int step = 0; step < 240; ++step) {
    if (step == 60) REQUIRE(crate.body()->sleeping());
    if (step == 200) warm = allocationCount();
    controller.move({step < 60 ? 0.0 : 2.0, 0, 0}, kDt);
    world.step(kDt);
  }
  const std::size_t after = allocationCount();
  CHECK(after == warm);
  CHECK(player.position() == Around{{6, 0.9, 0}, 0.05});
  CHECK(crate.position() == Around{{6.9, 0.5, 0}, 0.06});
  CHECK(slab.position() == Around{{1.5, 0.1, 0}, 0.01});
  CHECK((crate.position().z == 0 && slab.position().z == 0));
}

}  // namespace fieldstep::test
