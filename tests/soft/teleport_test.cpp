#include "tests/soft/measures.h"
#include "tests/support/allocations.h"

namespace fieldstep::test {
namespace {

/// A cloth of 1 m by 1 m, whose first two corners are attached to a body at the origin.
struct Caped {
  explicit Caped(BodyType type = BodyType::KinematicPosition)
      : wearer(world.addRigidBody(
            {.type = type, .massProperties = {80, {0, 0.25, 0}, diagonalMatrix(9, 9, 9)}})) {
    for (const std::size_t corner : {0, 4}) world.attach(particle(corner), wearer);
  }

  BodyHandle particle(std::size_t index) const { return world.particles(cape)[index]; }
  std::vector<Vec3> points() const { return pointsOf(world, cape); }

  World world{awake(8)};
  SoftBodyHandle cape =
      world.addSoftBody(SoftShape(Cloth{5, 5, 0.25}), {.particleMass = 0.01, .linearDamping = 1});
  BodyHandle wearer;
};

Pose farAway() { return {{50, 3, -20}, rotationAbout({0, 1, 0}, 2)}; }

void checkMoved(const std::vector<Vec3>& before, const std::vector<Vec3>& after, const Pose& move) {
  for (std::size_t i = 0; i < before.size(); ++i)
    REQUIRE(after[i] == near(move.position + rotate(move.rotation, before[i]), 1e-11));
}

double topSpeedIn(const World& world) {
  double top = 0;
  for (const Vec3 velocity : world.velocities()) top = std::max(top, length(velocity));
  return top;
}

}  // namespace

TEST_CASE("a teleport moves and turns a soft body, its velocities and its pins") {
  World world(awake(8));
  const SoftShape shape(Rope{4, 0.25});
  const SoftBodyHandle rope = world.addSoftBody(shape, {.velocity = {1, 0, 0}});
  const SoftBodyHandle other = world.addSoftBody(shape, {.pose = {{0, 0, 5}}});
  world.pin(world.particles(rope)[0], {}, {1, 0, 0});
  pinInPlace(world, other, {0});
  const std::vector<Vec3> before = pointsOf(world, rope);
  const Vec3 velocity = rotate(farAway().rotation, {1, 0, 0});

  world.teleport(rope, farAway());
  checkMoved(before, pointsOf(world, rope), farAway());
  CHECK(meanVelocityOf(world, rope) == near(velocity, 1e-12));
  world.step();
  CHECK(pointsOf(world, rope)[0] == near(farAway().position + velocity * kDt, 1e-11));
  CHECK(pointsOf(world, other)[0] == near({0, 0, 5}, 1e-12));
  CHECK(topSpeedIn(world) < 2);
}

TEST_CASE("a teleport wakes a soft body, and a bad one changes nothing") {
  World world;
  const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{}));
  world.pin(world.particles(rope)[0], {1e307, 0, 0});
  for (const BodyHandle particle : world.particles(rope)) world.sleep(particle);
  const std::uint64_t hash = world.stateHash();
  for (const Pose& move : {Pose{{kNan, 0, 0}}, Pose{{}, {0, 0, 0, 0}}, Pose{{1.79e308, 0, 0}}})
    refusal([&] { world.teleport(rope, move); });
  refusal([&] { world.teleport({}, {}); }, ErrorCode::StaleHandle);
  CHECK(world.stateHash() == hash);
  world.teleport(rope, {{0, 1, 0}});
  CHECK_FALSE(world.isSleeping(world.particles(rope)[1]));
}

TEST_CASE("a cape goes along when its wearer jumps") {
  const BodyType type = GENERATE(BodyType::Static, BodyType::KinematicPosition, BodyType::Dynamic);
  CAPTURE(type);
  Caped scene(type);
  const std::vector<Vec3> before = scene.points();
  SECTION("by its pose") {
    scene.world.setPose(scene.wearer, farAway());
    checkMoved(before, scene.points(), farAway());
  }
  SECTION("by its position") {
    scene.world.setPosition(scene.wearer, scene.world.position(scene.wearer) + Vec3{0, 0, 2});
    checkMoved(before, scene.points(), {{0, 0, 2}});
  }
  SECTION("but not a second time, if it was sent ahead") {
    scene.world.teleport(scene.cape, farAway());
    scene.world.setPose(scene.wearer, farAway());
    checkMoved(before, scene.points(), farAway());
  }
  scene.world.advance(2);
  CHECK(topSpeedIn(scene.world) < 1);
}

TEST_CASE("a kinematic target never takes a cape along at once") {
  Caped scene;
  const std::vector<Vec3> before = scene.points();
  scene.world.setKinematicTarget(scene.wearer, farAway());
  CHECK(scene.points() == before);
}

TEST_CASE("a jump is a move of over half of the soft body's size, at any scale") {
  const double size = GENERATE(1e-4, 1.0, 1e4);
  for (const double share : {0.49, 0.51}) {
    World world;
    const SoftBodyHandle rope = world.addSoftBody(SoftShape(Rope{3, size / 2}));
    const BodyHandle hook = world.addBody();
    world.attach(world.particles(rope)[0], hook);
    world.setPosition(hook, {0, share * size, 0});
    CHECK(pointsOf(world, rope)[2].y == (share > 0.5 ? share * size : 0));
  }
}

TEST_CASE("a wearer that is posed in each frame tows its cape, and allocates nothing") {
  Caped scene;
  scene.world.advance(60);
  for (int frame = 1; frame <= 120; ++frame) {
    const std::vector<Vec3> before = scene.points();
    const std::size_t allocations = allocationCount();
    scene.world.setPose(scene.wearer, {{0, 0, -0.05 * frame}});
    const std::size_t allocated = allocationCount() - allocations;
    REQUIRE(allocated == 0);
    REQUIRE(scene.points() == before);
    scene.world.step();
  }
  CHECK(centerOf(scene.world, scene.cape).z > -6);
}

TEST_CASE("a long move is no jump if the cape is flying that fast") {
  Caped scene;
  for (const BodyHandle particle : scene.world.particles(scene.cape))
    scene.world.setVelocity(particle, {2 / kDt, 0, 0});
  const std::vector<Vec3> before = scene.points();
  scene.world.setPose(scene.wearer, {{2, 0, 0}});
  CHECK(scene.points() == before);
}

TEST_CASE("what hangs from a cape jumps too, unless something holds it back") {
  Caped scene;
  World& world = scene.world;
  const BodyHandle bell = world.addRigidBody({.pose = {{0, 0, 1}},
                                              .angularVelocity = {1, 0, 0},
                                              .massProperties = {1, {}, diagonalMatrix(1, 1, 1)}});
  const SoftBodyHandle tassel = world.addSoftBody(SoftShape(Rope{}), {.pose = {{0, -0.1, 1}}});
  for (const BodyHandle held : {scene.particle(20), scene.particle(21), world.particles(tassel)[0]})
    world.attach(held, bell);
  const std::vector<Vec3> cape = scene.points();
  const std::vector<Vec3> before = pointsOf(world, tassel);

  SECTION("free") {
    world.setPose(scene.wearer, farAway());
    checkMoved(cape, scene.points(), farAway());
    checkMoved(before, pointsOf(world, tassel), farAway());
    checkMoved({{0, 0, 1}}, {world.position(bell)}, farAway());
    const Vec3 axis = rotate(farAway().rotation, {1, 0, 0});
    CHECK(rotate(world.pose(bell).rotation, {1, 0, 0}) == near(axis, 1e-12));
    CHECK(world.angularVelocity(bell) == near(axis, 1e-12));
  }
  SECTION("pinned") {
    pinInPlace(world, tassel, {1});
    world.setPose(scene.wearer, farAway());
    CHECK(scene.points() == cape);
    CHECK(pointsOf(world, tassel) == before);
  }
  SECTION("the bell jumps alone, since the wearer stays") {
    world.setPose(bell, farAway());
    CHECK(scene.points() == cape);
    CHECK(pointsOf(world, tassel)[0].x > 40);
  }
}

TEST_CASE("a cloth between two holders goes along when the second has made the same jump") {
  Caped scene;
  const BodyHandle second = scene.world.addRigidBody({.type = BodyType::Static});
  scene.world.attach(scene.particle(24), second);
  const std::vector<Vec3> before = scene.points();
  scene.world.setPose(scene.wearer, farAway());
  CHECK(scene.points() == before);
  scene.world.setPose(second, farAway());
  checkMoved(before, scene.points(), farAway());
}

}  // namespace fieldstep::test
