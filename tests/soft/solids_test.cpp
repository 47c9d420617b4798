#include <algorithm>
#include <limits>
#include <set>

#include "tests/soft/measures.h"
#include "tests/support/random_scene.h"
#include "tests/support/warm_round.h"

namespace fieldstep::test {
namespace {

const Quat kAskew = rotationAbout({1, 0.3, 0.5}, 0.6);

/// One of each kind, which reach about that far from their centres.
std::vector<std::vector<Collider>> solidsOfSize(double s) {
  const std::vector<Vec3> corners{{s, -s / 2, 0}, {-s, -s / 2, s}, {-s, -s / 2, -s}, {0, s, 0}};
  return {
      {{Box{{s, 0.7 * s, 0.8 * s}}}},
      {{Capsule{0.5 * s, 0.6 * s}}},
      {{Cylinder{0.8 * s, 0.6 * s}}},
      {{Cone{s, 0.8 * s}}},
      {{ConvexHull(corners)}},
      {{.shape = Box{{s, s / 4, s / 2}}}, {.shape = Sphere{s / 2}, .offset = {{s / 2, s / 2, 0}}}}};
}

BodyHandle addCrate(World& world, Vec3 half, Vec3 position, double mass, RigidDef body = {}) {
  body.pose.position = position;
  body.massProperties.mass = mass;
  return world.addRigidBody(body, {{Box{half}}});
}

/// A cube of 0.3 m and 1 kg, with a radius of 0.03 m. Its lowest particles lie about that point.
SoftBodyHandle addJellyAt(World& world, Vec3 bottom, double modulus = 5e3, SoftBodyDef body = {}) {
  body.pose.position = bottom - Vec3{0.15, 0, 0.15};
  body.radius = 0.03;
  return world.addSoftBody(
      SoftShape(Block{4, 4, 4, 0.1}, {.youngsModulus = modulus, .density = 1 / 0.027}), body);
}

/// Of 1 kg, level, square about the Y axis and pinned all round. Its radius is a fiftieth of its
/// width.
SoftBodyHandle addNet(World& world, std::size_t side, double compliance, double damping,
                      double width = 1) {
  const auto count = static_cast<double>(side);
  const SoftBodyHandle net = world.addSoftBody(
      SoftShape(Cloth{side, side, width / (count - 1)}, {.compliance = compliance}),
      {.pose = {{-width / 2, 0, -width / 2}},
       .particleMass = 1 / (count * count),
       .linearDamping = damping,
       .radius = width / 50});
  for (std::size_t i = 0; i < side; ++i)
    pinInPlace(world, net, {i, side * (side - 1) + i, side * i, side * i + side - 1});
  return net;
}

/// m from a solid to the nearest of many points on a soft body's triangles, or else on its links
double clearanceOf(const World& world, SoftBodyHandle soft, BodyHandle solid,
                   std::vector<Collider> colliders, int steps = 4) {
  const Pose pose = world.pose(solid);
  const Quat back{-pose.rotation.x, -pose.rotation.y, -pose.rotation.z, pose.rotation.w};
  std::vector<Vec3> points = pointsOf(world, soft);
  for (Vec3& point : points) point = rotate(back, point - pose.position);
  const SoftShape shape = world.softShape(soft);
  std::vector<Triangle> facets(shape.triangles().begin(), shape.triangles().end());
  for (const auto& [a, b] : shape.links().first(facets.empty() ? shape.links().size() : 0))
    facets.push_back({a, b, b});
  double least = std::numeric_limits<double>::infinity();
  for (const auto& [a, b, c] : facets) {
    for (int i = 0; i <= steps; ++i) {
      for (int j = 0; i + j <= steps && (j == 0 || b != c); ++j) {
        const Vec3 point = (points[a] * i + points[b] * j + points[c] * (steps - i - j)) / steps;
        least = std::min(least, nearestPoint(colliders, point).distance);
      }
    }
  }
  return least;
}

/// Whether it does within that many seconds.
bool fallsAsleep(World& world, BodyHandle body, int seconds) {
  for (int left = 60 * seconds; left != 0 && !world.isSleeping(body); --left) world.step();
  return world.isSleeping(body);
}

/// N with which soft bodies pressed on it in the last step, without friction
Vec3 softForceOn(const World& world, BodyHandle body) {
  Vec3 sum;
  for (const ContactEvent& event : eventsOf(world)) {
    const bool isFirst = event.first.body == body;
    if ((isFirst || event.second.body == body) &&
        world.softBodyOf((isFirst ? event.second : event.first).body) != SoftBodyHandle{})
      sum += event.normal * (isFirst ? -event.impulse : event.impulse);
  }
  return sum / kDt;
}

/// Soft bodies in a bin, among solids of which some have joints.
World softAmongSolids(std::uint64_t seed) {
  World world = randomSoftWorld(seed, 4);
  Random random(seed + 500);
  BodyHandle last;
  for (const std::vector<Collider>& colliders : solidsOfSize(0.25)) {
    const BodyHandle body =
        world.addRigidBody({.pose = {Vec3{0, 1.5, 0} + random.vector(1), randomRotation(random)},
                            .angularVelocity = random.vector(2),
                            .massProperties = {.mass = 0.25 + random.positive(4)}},
                           colliders);
    if (last && random.oneIn(3))
      world.addJoint({.kind = JointKind(random.below(4)), .a = body, .b = last});
    last = body;
  }
  return world;
}

std::uint64_t hashAmongSolids(World& world, std::uint64_t seed, int steps) {
  for (; steps > 0; --steps) {
    editSoftAtRandom(world, seed);
    world.step();
  }
  return world.stateHash();
}

}  // namespace

TEST_CASE("a solid that hits a jelly in space keeps momentum and angular momentum") {
  const double mass = GENERATE(0.01, 1.0, 100.0);
  for (const std::vector<Collider>& colliders : solidsOfSize(0.12)) {
    CAPTURE(mass, colliders.size(), colliders[0].shape.index());
    World world(kSpace);
    const SoftBodyHandle jelly = addJellyAt(world, {0, -0.15, 0}, 3e3);
    const BodyHandle solid = world.addRigidBody({.pose = {{-0.5, 0.08, 0.03}, kAskew},
                                                 .velocity = {3, 0, 0},
                                                 .angularVelocity = {1, 2, 3},
                                                 .massProperties = {.mass = mass}},
                                                colliders);
    const Vec3 turning = totalAngularMomentum(world);
    world.advance(30);
    CHECK(totalMomentum(world) == near({3 * mass, 0, 0}, 1e-11 * mass));
    CHECK(totalAngularMomentum(world) == near(turning, 2e-3 * length(turning)));
    // Between a dead hit and an elastic one, less what a glancing hit leaves.
    const double share = centerOf(world, jelly).x > 0 ? 1 - world.velocity(solid).x / 3 : 0;
    CHECK(share * (mass + 1) > 0.6);
    CHECK(share * (mass + 1) < 2);
  }
}

TEST_CASE("a crate comes to rest in a hammock, which bears its weight, and they sleep") {
  const auto [size, mass] =
      GENERATE(std::pair(1.0, 0.01), std::pair(1.0, 1.0), std::pair(1.0, 100.0),
               std::pair(0.01, 1.0), std::pair(100.0, 1.0));
  CAPTURE(size, mass);
  World world({.gravity = {0, -kGravity * size, 0}, .sleep = {.linearThreshold = 0.01 * size}});
  const SoftBodyHandle net = addNet(world, 7, 2e-3 / std::max(mass, 1.0), 4, size);
  const Vec3 half = Vec3{0.15, 0.1, 0.12} * size;
  const BodyHandle crate = world.addRigidBody({.pose = {Vec3{0.02, 0.15, 0.01} * size},
                                               .massProperties = {.mass = mass},
                                               .linearDamping = 4,
                                               .angularDamping = 4},
                                              {{Box{half}}});
  world.advance(120);
  CHECK(softForceOn(world, crate).y / (mass * kGravity * size) ==
        near(1, 0.15));  // Friction bears the rest.
  CHECK(clearanceOf(world, net, crate, {{Box{half}}}, 12) / size == near(0.02, 0.002));
  REQUIRE(fallsAsleep(world, crate, 20));
  CHECK(sleeperCount(world) == world.bodyCount());
}

TEST_CASE("a crate bounces on a trampoline, and not above where it began") {
  World world;
  addNet(world, 7, 2e-3, 0);
  const BodyHandle crate = addCrate(world, {0.1, 0.1, 0.1}, {0, 1.12, 0}, 10);
  while (world.velocity(crate).y <= 0 && world.time() < 1) world.step();
  CHECK(world.position(crate).y < 0);
  while (world.velocity(crate).y > 0) world.step();
  CHECK(world.position(crate).y > 0.6);
  CHECK(world.position(crate).y < 1.12);
}

TEST_CASE("no corner of a solid pokes through a coarse cloth") {
  for (const std::vector<Collider>& colliders : solidsOfSize(0.07)) {
    CAPTURE(colliders.size(), colliders[0].shape.index());
    World world;
    const SoftBodyHandle net = addNet(world, 3, 2e-3, 2);
    const BodyHandle solid = world.addRigidBody({.pose = {{0.1, 0.2, 0.13}, kAskew}}, colliders);
    for (int round = 0; round < 6; ++round) {
      world.advance(10);
      CHECK(clearanceOf(world, net, solid, colliders, 20) > 0.017);
    }
    CHECK(world.position(solid).y > -0.1);
  }
}

TEST_CASE("a crate lies level on two ropes, between their particles") {
  const double mass = GENERATE(0.01, 1.0, 100.0);
  CAPTURE(mass);
  World world;
  const SoftShape cord(Rope{4, 0.4}, {.compliance = 1e-3 / std::max(mass, 1.0)});
  for (const double z : {-0.1, 0.1}) {
    const SoftBodyHandle rope = world.addSoftBody(
        cord, {.pose = {{-0.6, 0, z}}, .particleMass = 0.25, .linearDamping = 4, .radius = 0.01});
    pinInPlace(world, rope, {0, 3});
  }
  const Vec3 half{0.1, 0.05, 0.2};
  const BodyHandle crate =
      addCrate(world, half, {0.02, 0.07, 0}, mass, {.linearDamping = 4, .angularDamping = 4});
  REQUIRE(fallsAsleep(world, crate, 20));
  CHECK(rotate(world.pose(crate).rotation, {0, 1, 0}) == near({0, 1, 0}, 0.03));
  for (const SoftBodyHandle rope : world.softBodies())
    CHECK(clearanceOf(world, rope, crate, {{Box{half}}}, 100) == near(0.01, 0.0003));
}

TEST_CASE("a fast box does not tunnel through a cloth") {
  const double speed = GENERATE(10.0, 100.0, 500.0);
  const double mass = GENERATE(0.01, 1.0);
  CAPTURE(speed, mass);
  World world(kSpace);
  addNet(world, 5, 1e-7, 0);
  const BodyHandle box = addCrate(world, {0.05, 0.035, 0.04}, {0.1, 1, 0.06}, mass,
                                  {.pose = {{}, kAskew}, .velocity = {0, -speed, 0}});
  world.advance(12);
  CHECK(world.position(box).y > 0);
  CHECK(length(world.velocity(box)) < speed);
}

TEST_CASE("a crate squeezes a jelly as its modulus says") {
  const double mass = GENERATE(1.0, 100.0);
  CAPTURE(mass);
  World world;
  addStatic(world, Plane{}, {}, kSlick);
  const double modulus = 5e3 * mass;
  const SoftBodyHandle jelly = addJellyAt(world, {0, 0.03, 0}, modulus, {.gravityScale = 0});
  const BodyHandle crate = addCrate(world, {0.2, 0.05, 0.2}, {0, 0.41, 0}, mass,
                                    {.linearDamping = 8, .angularDamping = 8});
  world.advance(90);
  const double shortening = mass * kGravity * 0.3 / (modulus * 0.09);
  CHECK((0.41 - world.position(crate).y) / shortening == near(1, 0.15));
  CHECK(world.position(crate).y - topOf(world, jelly) == near(0.08, 0.001));
}

TEST_CASE("friction holds a crate on a sloping rug, or slows it, and the rug bears any load") {
  const double angle = GENERATE(0.0, 0.3, 0.7);
  const double mass = angle == 0 ? 100 : 1;
  CAPTURE(angle);
  World world(awake(4, Vec3{std::sin(angle), -std::cos(angle), 0} * kGravity));
  addStatic(world, Plane{}, {}, {.friction = 8});
  world.addSoftBody(SoftShape(Cloth{11, 11, 0.1}, {.compliance = 1e-3}),
                    {.pose = {{-0.5, 0.02, -0.5}}, .particleMass = 0.01, .radius = 0.02});
  const BodyHandle crate = addCrate(world, {0.17, 0.03, 0.17}, {-0.25, 0.07, 0}, mass);
  world.advance(30);
  const double acceleration = std::max(kGravity * (std::sin(angle) - 0.5 * std::cos(angle)), 0.0);
  CHECK(world.velocity(crate).x == near(acceleration / 2, 0.05));
  CHECK(world.position(crate).y == near(0.07, 0.001));
}

TEST_CASE("a jelly pushes a light crate along the floor") {
  World world;
  addStatic(world, Plane{}, {}, kSlick);
  const SoftBodyHandle jelly = addJellyAt(world, {0, 0.03, 0}, 5e3, {.velocity = {2, 0, 0}});
  const BodyHandle crate = addCrate(world, {0.1, 0.1, 0.1}, {0.4, 0.1, 0}, 0.01);
  world.advance(30);
  CHECK(totalMomentum(world).x == near(2, 1e-9));
  CHECK(world.velocity(crate).x > 1.9);
  CHECK(world.velocity(crate).x < 4);
  CHECK(world.position(crate).x - centerOf(world, jelly).x > 0.27);
}

TEST_CASE("a plank supports a jelly, on the floor or on joints") {
  const double mass = GENERATE(0.01, 1.0, 100.0);
  CAPTURE(mass);
  World world;
  const BodyHandle plank = addCrate(world, {0.3, 0.05, 0.3}, {}, mass);
  const SoftBodyHandle jelly = addJellyAt(world, {0, 0.09, 0}, 5e3, {.linearDamping = 4});
  SECTION("on the floor") {
    addStatic(world, Plane{}, {{0, -0.05, 0}});
    CHECK(fallsAsleep(world, plank, 5));
    CHECK(world.isSleeping(world.particles(jelly)[0]));
  }
  SECTION("welded at one end") {
    const JointHandle weld =
        world.addJoint({.kind = JointKind::Fixed, .a = plank, .anchor = Vec3{-0.3, 0, 0}});
    world.advance(90);
    CHECK(world.jointState(weld).force.y / ((mass + 1) * kGravity) == near(1, 0.02));
    CHECK(world.jointState(weld).torque.z / ((mass + 1) * kGravity) == near(0.3, 0.01));
  }
  SECTION("on four ropes") {
    for (const Vec3 corner : {Vec3{1, 0, 1}, {1, 0, -1}, {-1, 0, 1}, {-1, 0, -1}}) {
      world.addJoint({.kind = JointKind::Distance,
                      .a = plank,
                      .anchor = corner * 0.4 + Vec3{0, 1, 0},
                      .anchorA = corner * 0.3,
                      .minLength = 0});
    }
    CHECK(fallsAsleep(world, plank, 10));
  }
  CHECK(world.position(plank) == near(Vec3{}, 0.003));
  CHECK(bottomOf(world, jelly) == near(0.08, 0.002));
}

TEST_CASE("a plank on a ledge tips under a jelly once that has the greater moment") {
  const double share = GENERATE(0.8, 1.25);
  CAPTURE(share);
  World world;
  addStatic(world, Box{{1, 0.5, 1}}, {{-1, -0.5, 0}});
  // The plank's centre is 0.2 m inside the edge, and the jelly's 0.4 m beyond it.
  const BodyHandle plank = addCrate(world, {0.9, 0.02, 0.25}, {-0.2, 0.02, 0}, 2 / share);
  addJellyAt(world, {0.4, 0.07, 0}, 2e4, {.linearDamping = 2});
  world.advance(45);
  const double dip = -rotate(world.pose(plank).rotation, {1, 0, 0}).y;
  CHECK((share > 1 ? dip > 0.1 : std::abs(dip) < 0.002));
}

TEST_CASE("a cloth drapes over a box that stands on the floor, and they sleep") {
  const double mass = GENERATE(0.1, 100.0);
  CAPTURE(mass);
  World world;
  addStatic(world, Plane{});
  const Vec3 half{0.2, 0.2, 0.2};
  const BodyHandle box =
      addCrate(world, half, {0, 0.2, 0}, mass, {.pose = {{}, rotationAbout({0, 1, 0}, 0.3)}});
  const SoftBodyHandle cloth = world.addSoftBody(
      SoftShape(Cloth{7, 7, 0.125}, {.compliance = 1e-3, .shearCompliance = 1}),
      {.pose = {{-0.375, 0.43, -0.375}}, .particleMass = 0.02, .linearDamping = 6, .radius = 0.02});
  REQUIRE(fallsAsleep(world, box, 10));
  CHECK(world.position(box) == near({0, 0.2, 0}, 0.005));
  CHECK(bottomOf(world, cloth) < 0.3);
  CHECK(clearanceOf(world, cloth, box, {{Box{half}}}, 8) == near(0.02, 0.002));
}

TEST_CASE("a heavy jelly that hits a light chain gives it no more energy than it had") {
  World world(kSpace);
  addJellyAt(world, {-0.4, -0.15, 0}, 5e3, {.velocity = {2, 0, 0}});
  std::vector<BodyHandle> links;
  for (int index = -3; index <= 3; ++index) {
    links.push_back(addCrate(world, {0.03, 0.09, 0.03}, {0, 0.2 * index, 0}, 0.01));
    if (index > -3) {
      world.addJoint({.a = links.back(),
                      .b = links[links.size() - 2],
                      .anchor = Vec3{0, 0.2 * index - 0.1, 0}});
    }
  }
  world.advance(30);
  CHECK(totalMomentum(world) == near({2, 0, 0}, 1e-9));
  CHECK(world.velocity(links[3]).x > 1);
  double energy = 0;
  for (const BodyHandle body : world.bodies())
    energy += world.body(body).mass * dot(world.velocity(body), world.velocity(body)) / 2;
  CHECK(energy < 2);
}

TEST_CASE("a link that a soft body pulls on, far from its weld, stays calm") {
  World world;
  const BodyHandle link = addCrate(world, {0.1, 0.02, 0.02}, {}, 1);
  world.addJoint({.kind = JointKind::Fixed, .a = link, .anchor = Vec3{-1, 0, 0}});
  const SoftBodyHandle jelly = addJellyAt(world, {0.25, -0.3, 0.15});
  world.attach(world.particles(jelly).front(), link);
  for (int step = 0; step < 30; ++step) {
    world.step();
    REQUIRE(world.position(link) == near(Vec3{}, 0.005));
  }
}

TEST_CASE("light welded crates on a joint hold a heavy rope, near or far, and add no energy") {
  const double arm = GENERATE(0.125, 3.0);
  World world;
  const Vec3 half{0.125, 0.125, 0.125};
  const BodyHandle inner = addCrate(world, half, {-0.25, 0, 0}, 0.01);
  const BodyHandle outer = addCrate(world, half, {}, 0.01);
  world.addJoint({.kind = JointKind::Fixed, .a = outer, .b = inner});
  world.addJoint({.a = inner, .anchor = Vec3{-0.4, 0, 0}});
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{10, 0.1}),
                        {.pose = {{arm, 0, 0}}, .velocity = {2, 1, 2}, .particleMass = 0.1});
  const BodyHandle end = world.particles(rope).front();
  world.attach(end, outer);
  for (int step = 0; step < 120; ++step) {
    world.step();
    double energy = 0;
    for (const BodyHandle body : world.bodies()) {
      energy += world.body(body).mass * (dot(world.velocity(body), world.velocity(body)) / 2 +
                                         kGravity * world.position(body).y);
    }
    REQUIRE(energy < 4.6);  // It starts with 4.5 J.
    REQUIRE(length(world.position(end) - world.position(outer)) == near(arm, 0.01));
  }
}

TEST_CASE("a sleeping crate that is hit takes its rope along in that same step") {
  World world({.gravity = {}});
  const BodyHandle crate = addCrate(world, {0.2, 0.2, 0.2}, {}, 1);
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{5, 0.1}), {.pose = {{0.5, 0, 0}}, .particleMass = 0.02});
  const BodyHandle end = world.particles(rope).front();
  world.attach(end, crate);
  REQUIRE(fallsAsleep(world, end, 2));
  REQUIRE(world.isSleeping(crate));
  world.addBody({.position = {0, 0, -1}, .velocity = {0, 0, 20}, .mass = 5, .radius = 0.2});
  for (int step = 0; step < 6; ++step) {
    world.step();
    REQUIRE(length(world.position(end) - world.position(crate)) == near(0.5, 0.02));
  }
  CHECK(world.velocity(crate).z > 10);
}

TEST_CASE("a crate hangs from a rope that is attached inside it, and the two sleep") {
  World world;
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{6, 0.1}, {.compliance = 1e-3}),
                        {.pose = {{}, rotationAbout({0, 0, 1}, -std::acos(0.0))},
                         .particleMass = 0.05,
                         .linearDamping = 4});
  pinInPlace(world, rope, {0});
  const BodyHandle crate =
      addCrate(world, {0.1, 0.1, 0.1}, {0, -0.55, 0}, 1, {.linearDamping = 4, .angularDamping = 4});
  world.attach(world.particles(rope).back(), crate);
  REQUIRE(fallsAsleep(world, crate, 10));
  CHECK(world.position(crate) == near({0, -0.55 - 1e-3 * kGravity * (5 + 0.75), 0}, 0.002));
  CHECK(sleeperCount(world) == world.bodyCount());
}

TEST_CASE("a solid and a soft body wake each other, between particles too") {
  World world;
  SECTION("a crate falls on the middle of a sleeping cloth's triangle") {
    const SoftBodyHandle net = addNet(world, 3, 2e-3, 4);
    const BodyHandle middle = world.particles(net)[4];
    REQUIRE(fallsAsleep(world, middle, 10));
    const BodyHandle crate = addCrate(world, {0.03, 0.03, 0.03}, {0.15, 0.5, 0.2}, 1);
    world.advance(10);
    CHECK(world.isSleeping(middle));
    world.advance(30);
    CHECK(!world.isSleeping(middle));
    CHECK(world.position(crate).y > -0.1);
  }
  SECTION("a rope sweeps a sleeping crate along") {
    addStatic(world, Plane{}, {}, kSlick);
    const BodyHandle crate = addCrate(world, {0.1, 0.1, 0.1}, {0, 0.1, 0}, 1);
    REQUIRE(fallsAsleep(world, crate, 5));
    world.addSoftBody(SoftShape(Rope{2, 1}), {.pose = {{-0.5, 0.1, -1}},
                                              .velocity = {0, 0, 2},
                                              .particleMass = 0.5,
                                              .gravityScale = 0,
                                              .radius = 0.01});
    world.advance(10);
    CHECK(world.isSleeping(crate));
    world.advance(30);
    CHECK(world.velocity(crate).z == near(1, 0.1));
  }
  SECTION("a jelly falls when the crate under it is removed") {
    addStatic(world, Plane{});
    const BodyHandle crate = addCrate(world, {0.3, 0.1, 0.3}, {0, 0.1, 0}, 1);
    const SoftBodyHandle jelly = addJellyAt(world, {0, 0.23, 0});
    REQUIRE(fallsAsleep(world, crate, 5));
    world.wake(crate);
    world.advance(3);
    CHECK(!world.isSleeping(world.particles(jelly)[0]));
    CHECK(bottomOf(world, jelly) == near(0.23, 0.001));
    REQUIRE(fallsAsleep(world, crate, 5));
    world.removeBody(crate);
    world.advance(60);
    CHECK(bottomOf(world, jelly) == near(0.03, 0.005));
  }
}

TEST_CASE("each collider of a solid meets a soft body by its own rules, and events name it") {
  World world(kSpace);
  const SoftBodyHandle jelly = addJellyAt(world, {0, -0.15, 0});
  const Box plate{{0.02, 0.3, 0.3}};
  const BodyHandle solid = world.addRigidBody(
      {.pose = {{-0.6, 0, 0}}, .velocity = {1, 0, 0}},
      {{.shape = plate, .offset = {{0.3, 0, 0}}, .contact = {.sensor = true}},
       {.shape = plate, .offset = {{0.2, 0, 0}}, .contact = {.collisionMask = 0}},
       {.shape = plate, .offset = {{-0.2, 0, 0}}},
       {.shape = plate}});
  std::set<std::pair<std::uint32_t, bool>> seen;
  for (int step = 0; step < 40; ++step) {
    world.step();
    if (step == 20) CHECK(world.velocity(solid) == Vec3{1, 0, 0});
    for (const ContactEvent& event : eventsOf(world)) {
      CHECK(world.softBodyOf(event.first.body) == jelly);
      CHECK(event.second.body == solid);
      seen.emplace(event.second.collider, event.sensor);
    }
  }
  CHECK(seen == std::set<std::pair<std::uint32_t, bool>>{{0, true}, {3, false}});
  CHECK(world.velocity(solid).x < 0.6);
}

TEST_CASE("a box that is made inside a jelly comes out") {
  World world(kSpace);
  const SoftBodyHandle jelly = addJellyAt(world, {});
  const Vec3 half{0.04, 0.04, 0.04};
  const BodyHandle box = addCrate(world, half, {0.05, 0.18, 0}, 1, {.pose = {{}, kAskew}});
  world.advance(60);
  CHECK(length(world.position(box) - centerOf(world, jelly)) > 0.22);
}

TEST_CASE("a rectangle rests on a rope in its plane") {
  World world;
  const SoftBodyHandle rope =
      world.addSoftBody(SoftShape(Rope{4, 0.4}, {.compliance = 1e-3}),
                        {.pose = {{-0.6, 0, 0}}, .linearDamping = 4, .radius = 0.01});
  pinInPlace(world, rope, {0, 3});
  const BodyHandle crate = world.addRigidBody({.pose = {{0, 0.1, 0}}}, {{Rectangle{0.1, 0.05}}});
  REQUIRE(fallsAsleep(world, crate, 10));
  CHECK(world.position(crate) == near({0, bottomOf(world, rope) + 0.06, 0}, 0.001));
  CHECK(world.position(crate).z == 0);
}

TEST_CASE("soft bodies among solids give the same bits on any ISA, threads and row order") {
  const Warnings quiet;
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    CAPTURE(seed);
    World plain = softAmongSolids(seed);
    const std::uint64_t expected = hashAmongSolids(plain, seed, 45);
    for (const Isa isa : supportedIsas()) {
      const ScopedIsa forced(isa);
      World world = softAmongSolids(seed);
      world.setExecutor(std::make_shared<PlainThreads>(3));
      for (int round = 0; round < 3; ++round) {
        shuffleRows(world, seed + round);
        hashAmongSolids(world, seed, 15);
      }
      CHECK(world.stateHash() == expected);
      CHECK(eventsOf(world) == eventsOf(plain));
    }
  }
}

TEST_CASE("soft bodies among solids go on to the same bits after a rollback") {
  const Warnings quiet;
  for (std::uint64_t seed = 10; seed < 14; ++seed) {
    World world = softAmongSolids(seed);
    Snapshot snapshot;
    for (int round = 0; round < 8; ++round) {
      CAPTURE(seed, round);
      editSoftAtRandom(world, seed + 1000);
      world.saveSnapshot(snapshot);
      World copy;
      copy.restoreSnapshot(Snapshot::fromBytes(snapshot.toBytes()));
      hashAmongSolids(world, seed + 2000, 3);
      world.restoreSnapshot(snapshot);
      REQUIRE(hashAmongSolids(world, seed, 8) == hashAmongSolids(copy, seed, 8));
    }
  }
}

TEST_CASE("a warm step with soft bodies and solids allocates nothing") {
  World world;
  addStatic(world, Plane{});
  const BodyHandle crate = addCrate(world, {0.3, 0.1, 0.3}, {0, 0.1, 0}, 1);
  addJellyAt(world, {0, 0.23, 0}, 5e3, {.linearDamping = 8});
  addCrate(world, {0.1, 0.02, 0.1}, {0, 0.58, 0}, 0.1);
  const auto sleepAndWake = [&] {
    const bool slept = fallsAsleep(world, crate, 5);
    world.advance(2);
    world.wake(crate);
    return slept;
  };
  checkWarmRoundAllocatesNothing(sleepAndWake);
}

}  // namespace fieldstep::test
