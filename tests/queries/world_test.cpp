// Queries of whole worlds: what they see, in what order, and after which changes.

#include <thread>

#include "tests/queries/support.h"

namespace fieldstep::test {
namespace {

using Bodies = std::vector<BodyHandle>;

constexpr Ray kAlongX{{-10, 0, 0}, {1, 0, 0}};

double distanceOf(const std::optional<CastHit>& hit) { return hit ? hit->distance : kInf; }

bool areSame(const std::optional<CastHit>& a, const std::optional<CastHit>& b) {
  if (!a || !b) return !a && !b;
  return a->body == b->body && a->collider == b->collider && a->distance == b->distance &&
         a->point == Bits{b->point} && a->normal == Bits{b->normal};
}

/// Particles, and static, kinematic and dynamic spheres, with sizes 100 times apart.
World crowdOfSpheres(Dice& dice, std::vector<double>& radii) {
  World world;
  for (int i = 0; i < 400; ++i) {
    const double radius = radii.emplace_back(std::pow(10, dice.between(-1.8, 0.2)));
    const Vec3 position = dice.within(10);
    if (i % 5 == 0) {
      world.addBody({.position = position, .radius = radius});
    } else {
      world.addRigidBody({.type = BodyType(i % 5), .pose = {position}}, {{Sphere{radius}}});
    }
  }
  return world;
}

double distanceToSphere(const Ray& ray, Vec3 center, double radius) {
  const Vec3 offset = center - ray.origin;
  if (length(offset) <= radius) return 0;
  const double nearest = dot(offset, unit(ray.direction));
  const double squared = radius * radius - (dot(offset, offset) - nearest * nearest);
  return nearest < 0 || squared < 0 ? kInf : nearest - std::sqrt(squared);
}

}  // namespace

TEST_CASE("queries of a crowd match brute force, with a scan or a tree, in any order of rows") {
  Dice dice(3);
  std::vector<double> radii;
  World searched = crowdOfSpheres(dice, radii);
  const Bodies bodies = searched.bodies();
  Snapshot snapshot;
  searched.saveSnapshot(snapshot);
  shuffleRows(searched, 5);

  World scanned;
  int hits = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const Ray ray{dice.within(12), dice.within(1)};
    const double radius = trial % 2 == 0 ? 0 : dice.between(0, 2);
    double first = kInf;
    Bodies within;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const Vec3 center = searched.position(bodies[i]);
      first = std::min(first, distanceToSphere(ray, center, radii[i] + radius));
      if (length(center - ray.origin) <= radii[i] + 3 * radius) within.push_back(bodies[i]);
    }
    const auto hit = searched.castSphere(ray, radius);
    hits += hit ? 1 : 0;
    CHECK((hit ? std::fabs(hit->distance - first) < 1e-9 : first == kInf));
    CHECK(searched.bodiesWithin(ray.origin, 3 * radius) == within);

    scanned.restoreSnapshot(snapshot);  // So that each query is among the first.
    CHECK(areSame(scanned.castSphere(ray, radius), hit));
    CHECK(scanned.bodiesWithin(ray.origin, 3 * radius) == within);
  }
  CHECK(hits > 100);
}

TEST_CASE("a tie goes to the lower id, and then to the earlier collider") {
  World world;
  const BodyHandle gone = world.addBody();
  const Collider far{Sphere{1}, {{5, 0, 0}}};
  const BodyHandle first =
      world.addRigidBody({.type = BodyType::KinematicVelocity}, {far, {Sphere{1}}, {Sphere{1}}});
  world.removeBody(gone);
  const BodyHandle second = world.addBody({.radius = 1});
  const BodyHandle third = addStatic(world, Sphere{1});
  CHECK(world.castRay(kAlongX)->body == first);
  CHECK(world.castRay(kAlongX)->collider == 1);
  CHECK(world.castRay(kAlongX, {.ignored = first})->body == second);
  CHECK(world.bodiesWithin({}, 9) == Bodies{first, second, third});
}

TEST_CASE("queries see what collides, as their filter allows") {
  World world;
  CHECK(!world.castRay(kAlongX));
  CHECK(world.bodiesWithin({}, 1).empty());

  world.addBody();
  world.addBody({.radius = 3, .contact = {.collisionMask = 0}});
  const auto in = [](std::uint32_t groups, std::uint32_t mask, bool sensor = false) {
    return ContactProperties{.collisionGroups = groups, .collisionMask = mask, .sensor = sensor};
  };
  const BodyHandle crate = world.addRigidBody({}, {{.shape = Box{{1, 1, 1}}, .contact = in(1, 8)}});
  const BodyHandle ball = world.addRigidBody({}, {{.shape = Box{{3, 3, 3}}, .contact = in(2, 0)},
                                                  {.shape = Sphere{0.5}, .contact = in(2, 24)}});
  const BodyHandle mote = world.addBody({.radius = 2, .contact = in(4, 8, true)});
  const BodyHandle zone = world.addRigidBody({.type = BodyType::Static},
                                             {{.shape = Sphere{4}, .contact = in(4, 8, true)}});

  CHECK(world.bodiesWithin({}, 1) == Bodies{crate, ball});
  CHECK(world.bodiesWithin({}, 0, {.sensors = true}) == Bodies{crate, ball, mote, zone});
  CHECK(world.bodiesWithin({}, 1, {.collisionMask = 5}) == Bodies{crate});
  CHECK(world.bodiesWithin({}, 1, {.collisionGroups = 16}) == Bodies{ball});
  CHECK(world.bodiesWithin({}, 1, {.ignored = ball}) == Bodies{crate});
  CHECK(distanceOf(world.castRay(kAlongX)) == 9);
  CHECK(distanceOf(world.castRay(kAlongX, {.sensors = true})) == 6);
  CHECK(world.castRay(kAlongX, {.ignored = crate})->collider == 1);
}

TEST_CASE("queries follow every change to a world") {
  World world(weightless(0.5));
  const auto distance = [&] {
    const double scanned = distanceOf(world.castRay(kAlongX));
    for (int again = 0; again < 50; ++again) world.castRay(kAlongX);
    CHECK(distanceOf(world.castRay(kAlongX)) == scanned);
    return scanned;
  };
  const BodyHandle wall = addStatic(world, Box{{1, 1, 1}}, {{20, 0, 0}});
  CHECK(distance() == 29);
  Snapshot snapshot;
  world.saveSnapshot(snapshot);
  world.setPosition(wall, {18, 0, 0});
  CHECK(distance() == 27);
  world.setColliders(wall, {{Box{{2, 2, 2}}}});
  CHECK(distance() == 26);
  world.setType(wall, BodyType::KinematicVelocity);
  world.setVelocity(wall, {-2, 0, 0});
  CHECK(distance() == 26);
  world.step();
  CHECK(distance() == 25);

  const BodyHandle ball = world.addBody({.velocity = {2, 0, 0}, .radius = 1});
  CHECK(distance() == 9);
  std::vector<double> seenByHook;
  const Unsubscribe stop = world.onBeforeStep([&](World&) { seenByHook.push_back(distance()); });
  world.advance(3);
  CHECK(seenByHook == std::vector<double>{9, 10, 11});
  CHECK(distance() == 12);
  world.setRadius(ball, 2);
  CHECK(distance() == 11);
  world.removeBody(ball);
  CHECK(distance() == 22);
  world.removeBody(wall);
  CHECK(distance() == kInf);
  world.restoreSnapshot(snapshot);
  CHECK(distance() == 29);
}

TEST_CASE("several threads may query at once") {
  Dice dice(4);
  std::vector<double> radii;
  const World world = crowdOfSpheres(dice, radii);
  std::vector<Ray> rays(200);
  for (Ray& ray : rays) ray = {dice.within(12), dice.within(1)};

  std::vector<std::optional<CastHit>> hits(rays.size());
  std::vector<std::thread> threads;
  for (std::size_t first = 0; first < 4; ++first) {
    threads.emplace_back([&, first] {
      for (std::size_t i = first; i < rays.size(); i += 4) hits[i] = world.castSphere(rays[i], 0.5);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (std::size_t i = 0; i < rays.size(); ++i)
    CHECK(areSame(hits[i], world.castSphere(rays[i], 0.5)));
}

TEST_CASE("a field cannot query its world in mid-step") {
  World world;
  world.addBody({.radius = 1});
  const auto peek = [&](Vec3, Vec3, double) { return world.castRay(kAlongX)->normal; };
  world.fields().add(customField(peek), Units::Acceleration);
  CHECK(refusal([&] { world.step(); }, ErrorCode::InvalidState) ==
        Containing{"while it is stepping"});
}

TEST_CASE("queries pass over bodies that have turned non-finite") {
  World world(weightless(10));
  const BodyHandle wall = addStatic(world, Sphere{1});
  world.addBody({.position = {5, 0, 0}, .velocity = {1e308, 0, 0}, .radius = 1});
  world.addRigidBody(
      {.type = BodyType::KinematicVelocity, .pose = {{0, 5, 0}}, .velocity = {0, 1e308, 0}},
      {{Box{{1, 1, 1}}}});
  refusal([&] { world.step(); }, ErrorCode::NonFiniteState);
  for (int query = 0; query < 50; ++query) CHECK(world.bodiesWithin({}, 1e100) == Bodies{wall});
}

TEST_CASE("queries refuse bad arguments by name") {
  const World world;
  const Vec3 x{1, 0, 0};
  CHECK(refusal([&] { world.castRay({{kNan, 0, 0}, x}); }) == Containing{"origin must be finite"});
  CHECK(refusal([&] { world.castRay({{1e200, 0, 0}, x}); }) == Containing{"origin must be within"});
  CHECK(refusal([&] { world.castRay({}); }) == Containing{"direction"});
  CHECK(refusal([&] { world.castRay({{}, {kInf, 0, 0}}); }) == Containing{"direction"});
  CHECK(refusal([&] { world.castRay({{}, x, -1}); }) == Containing{"maxDistance must be >= 0"});
  CHECK(refusal([&] { world.castRay({{}, x, kNan}); }) == Containing{"maxDistance"});
  CHECK(refusal([&] { world.bodiesWithin({0, kInf, 0}, 1); }) == Containing{"center"});
  for (const double radius : {-1.0, kNan, kInf, 1e200}) {
    CHECK(refusal([&] { world.castSphere({{}, x}, radius); }) == Containing{"radius"});
    CHECK(refusal([&] { world.bodiesWithin({}, radius); }) == Containing{"radius"});
  }
}

}  // namespace fieldstep::test
