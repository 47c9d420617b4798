// Solids at rest, and on their way there.

#include <numbers>

#include "tests/facade/solids_support.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

const Quat kOnItsSide = turnAboutZ(std::numbers::pi / 2);

Quat anyTurn(Random& random) {
  const Vec3 axis = random.vector(1);
  return {axis.x, axis.y, axis.z, random.around(1)};
}

/// Of a body with that tensor, under kEarth's gravity.
double energyOf(const Solid& solid, const MassProperties& mass) {
  const auto [position, q] = solid.solved();
  const Vec3 velocity = solid.body.linearVelocity();
  const Vec3 spin = rotate({-q.x, -q.y, -q.z, q.w}, solid.body.angularVelocity());
  return mass.mass *
             (dot(velocity, velocity) / 2 + 10 * (position + rotate(q, mass.centerOfMass)).y) +
         dot(spin, times(mass.inertia, spin)) / 2;
}

}  // namespace

TEST_CASE("a stack of each shape sleeps at its true height on each kind of floor") {
  const double scale = GENERATE(1.0, 0.02);
  const int floorKind = GENERATE(0, 1, 2, 3);
  PhysicsWorld world = makeWorld(kEarth);
  const Solid floor(world, {.type = Static}, {floorOfKind(floorKind)});
  const double half = 0.5 * scale;
  const ConvexHull large = nut();
  std::vector<Vec3> points;
  for (const Vec3 point : large.points()) points.push_back(point * scale);
  const Box box{{half, half, half}};
  const Collider left{Capsule{half, scale}, {{0, 0, -scale}, kOnItsSide}};
  const Collider right{Capsule{half, scale}, {{0, 0, scale}, kOnItsSide}};
  const Collider deck{Box{{scale, half, 1.5 * scale}}};
  using Layers = std::vector<std::vector<Collider>>;
  const std::vector<Layers> stacks{Layers(5, {{box}}),
                                   Layers(4, {{Cylinder{half, half}}}),
                                   Layers(4, {{ConvexHull(points)}}),
                                   Layers(3, {{Sphere{half}}}),
                                   {{{box}}, {{Cylinder{half, half}}}, {{Cone{half, half}}}},
                                   {{left, right}, {deck}, {left, right}, {deck}}};
  std::deque<Solid> solids;
  std::vector<Vec3> places;
  for (std::size_t stack = 0; stack < stacks.size(); ++stack) {
    for (std::size_t level = 0; level < stacks[stack].size(); ++level) {
      const Vec3 place{(4.0 * static_cast<double>(stack) - 10) * scale,
                       half + scale * static_cast<double>(level), 0};
      places.push_back(place);
      solids.push_back(
          {world, {.type = Dynamic}, stacks[stack][level], {place + Vec3{0, place.y / 50, 0}}});
    }
  }
  run(world, 180);
  for (std::size_t i = 0; i < solids.size(); ++i) {
    INFO("floor " << floorKind << ", scale " << scale << ", body " << i << " at "
                  << solids[i].node.position());
    const bool isOnCurves = i + stacks.back().size() >= solids.size();  // Those flex more.
    CHECK(std::abs(solids[i].node.position().y - places[i].y) <
          (isOnCurves ? 0.012 : 0.003) * scale);
    CHECK(length(solids[i].node.position() - places[i]) < 0.05 * scale);
    CHECK(solids[i].body.sleeping());
  }
}

TEST_CASE("a solid that tumbles onto a floor never gains energy, and ends on its surface") {
  const int floorKind = GENERATE(0, 1, 2, 3);
  Random random(7 + floorKind);
  const std::vector<std::vector<Collider>> kinds{
      {{Box{{0.5, 0.2, 0.3}}}},
      {{Capsule{0.2, 0.4}}},
      {{Cylinder{0.4, 0.3}}},
      {{Cone{0.4, 0.5}}},
      {{nut()}},
      {{Box{{0.6, 0.1, 0.1}}}, {Cylinder{0.2, 0.3}, {{0.6, 0.1, 0}, {0.3, 0, 0, 1}}}}};
  for (const std::vector<Collider>& colliders : kinds) {
    INFO("floor " << floorKind << ", shape " << &colliders - kinds.data());
    PhysicsWorld world = makeWorld(kEarth);
    const Solid floor(world, {.type = Static}, {floorOfKind(floorKind)});
    const Solid solid(world,
                      {.type = Dynamic, .angularVelocity = random.vector(4), .angularDamping = 2},
                      colliders, {{0, 2, 0}, anyTurn(random)});
    const MassProperties mass = massPropertiesOf(colliders);
    double least = energyOf(solid, mass);
    double mostGained = 0;
    for (int step = 0; step < 1200 && !solid.body.sleeping(); ++step) {
      world.step(kTick);
      least = std::min(least, energyOf(solid, mass));
      mostGained = std::max(mostGained, energyOf(solid, mass) - least);
    }
    CHECK(mostGained < mass.mass * 10 * 0.002);  // What 2 mm of height would give.
    CHECK(solid.body.sleeping());

    // From far below, the nearest point is the lowest.
    const auto [position, q] = solid.solved();
    const Vec3 below = rotate({-q.x, -q.y, -q.z, q.w}, {0, -1e4, 0});
    CHECK(std::abs(position.y + rotate(q, nearestPoint(colliders, below).point).y) < 0.001);
  }
}

TEST_CASE("a box rests on a fixed collider of each solid shape") {
  const std::vector<Collider> plinths{{Sphere{2}, {{0, -2, 0}}},
                                      {Capsule{1, 2}, {{0, -1, 0}, kOnItsSide}},
                                      {Cylinder{2, 1}, {{0, -1, 0}}},
                                      {Cone{2, 1}, {{0, -1, 0}, {1, 0, 0, 0}}},
                                      {nut(), {{0, -0.5, 0}}}};
  const BodyType type = GENERATE(Static, KinematicVelocity);
  for (const Collider& plinth : plinths) {
    INFO("shape " << plinth.shape.index());
    PhysicsWorld world = makeWorld(kEarth);
    const Solid base(world, {.type = type}, {plinth});
    const Solid crate = loose(world, {kCrate}, {{0, 0.6, 0}});
    run(world, 90);
    CHECK(length(crate.node.position() - Vec3{0, 0.5, 0}) < 0.003);
    CHECK(crate.body.sleeping());
  }
}

TEST_CASE("a heap of mixed solids settles in a bowl of terrain") {
  PhysicsWorld world = makeWorld(kEarth);
  std::vector<double> heights;
  const auto heightAt = [](double x, double z) { return 0.15 * (x * x + z * z); };
  for (int z = -8; z <= 8; ++z) {
    for (int x = -8; x <= 8; ++x) heights.push_back(heightAt(x, z));
  }
  const Solid bowl(world, {.type = Static}, {{Terrain(17, 17, heights), {{-8, 0, -8}}}});
  const Shape shapes[] = {kCrate,         Sphere{0.4}, Capsule{0.3, 0.3}, Cylinder{0.4, 0.4},
                          Cone{0.5, 0.5}, nut()};
  Random random(5);
  std::deque<Solid> solids;
  for (int i = 0; i < 24; ++i) {
    solids.push_back(
        {world,
         {.type = Dynamic, .angularDamping = 1},
         {{shapes[i % 6]}},
         {random.vector(0.25) + Vec3{(i & 1) * 2.0 - 1, 2.0 + 2 * (i >> 2), (i & 2) - 1.0},
          anyTurn(random)}});
  }
  run(world, 900);
  for (const Solid& solid : solids) {
    const Vec3 at = solid.node.position();
    CHECK(at.y > heightAt(at.x, at.z));
    CHECK(solid.body.sleeping());
  }
}

TEST_CASE("flat shapes tumble and stack exactly in their plane") {
  PhysicsWorld world = makeWorld({.dimension = Dimension::Two});
  const Solid floor = ground(world);
  std::deque<Solid> tower;
  for (int i = 0; i < 5; ++i)
    tower.push_back(loose(world, {Rectangle{0.5, 0.25}}, {{0.02 * i, 0.3 + 0.55 * i, 0}}));
  const Solid plank = loose(world, {Rectangle{1, 0.1}}, {{5, 2, 0}, turnAboutZ(1)});
  const Solid hill(world, {.type = Static}, {{Circle{2}}}, {{-10, 0, 0}});
  const Solid lid = loose(world, {Rectangle{0.5, 0.25}}, {{-9.9, 2.3, 0}});
  const Solid pill = loose(world, {Capsule{0.2, 0.5}}, {{10, 2, 0}, turnAboutZ(0.5)});
  run(world, 300);
  const auto check = [](const Solid& solid, double height) {
    const auto [position, rotation] = solid.solved();
    CHECK(Vec3{position.z, rotation.x, rotation.y} == Vec3{});
    CHECK(std::abs(position.y - height) < 0.002);
    CHECK(solid.body.sleeping());
  };
  for (int i = 0; i < 5; ++i) check(tower[i], 0.25 + 0.5 * i);
  check(plank, 0.1);
  check(pill, 0.2);
  CHECK(std::abs(lid.node.position().y - 2.25) < 0.005);
  CHECK(lid.body.sleeping());
}

TEST_CASE("crates dropped all round a small planet each come to rest on its surface") {
  const double radius = GENERATE(3.0, 20.0);
  PhysicsWorld world = makeWorld({.dimension = Dimension::Three, .gravity = {}});
  const Solid planet(world, {.type = Static}, {{Sphere{radius}}}, {{1, 2, 3}});
  world.addGravityField(planet.node, {.falloff = GravityFalloff::InverseSquare, .radius = radius});
  Random random(11);
  std::deque<Solid> crates;
  for (int i = 0; i < 27; ++i) {
    const Vec3 way{i % 3 - 1.0, i / 3 % 3 - 1.0, std::floor(i / 9.0) - 1};
    if (way == Vec3{}) continue;
    crates.push_back(
        loose(world, {Box{{0.2, 0.2, 0.2}}},
              {planet.node.position() + way * ((radius + 1.5) / length(way)), anyTurn(random)}));
  }
  run(world, 600);
  for (const Solid& crate : crates) {
    CHECK(std::abs(length(crate.node.position() - planet.node.position()) - radius - 0.2) < 0.002);
    CHECK(crate.body.sleeping());
  }
}

}  // namespace fieldstep::test
