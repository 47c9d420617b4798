// Casts and radius queries against one shape at a time.

#include <algorithm>

#include "tests/queries/support.h"

namespace fieldstep::test {
namespace {

void checkHit(const std::optional<CastHit>& hit, double distance, Vec3 point, Vec3 normal) {
  REQUIRE(hit);
  CHECK(std::fabs(hit->distance - distance) < 1e-9);
  CHECK(hit->point == Around{point});
  CHECK(hit->normal == Around{normal});
}

World worldOf(const Shape& shape, const Pose& pose = {}) {
  World world;
  addStatic(world, shape, pose);
  return world;
}

/// Marches along the ray by the distance to the surface, which cannot skip a hit.
std::optional<double> march(const Collider& collider, const Ray& ray, double radius) {
  for (double along = 0; along <= ray.maxDistance;) {
    const Vec3 center = ray.origin + unit(ray.direction) * along;
    const double gap = nearestPoint({&collider, 1}, center).distance - radius;
    if (gap < 1e-11) return along;
    along += gap;
  }
  return {};
}

std::vector<Shape> shapesOf(Dimension dimension, Dice& dice) {
  if (dimension == Dimension::Two) return {Circle{0.8}, Rectangle{1, 0.3}, Capsule{0.4, 0.7}};
  std::vector<Vec3> points(18);
  for (Vec3& point : points) point = dice.within(1.2);
  return {Sphere{0.8},
          Box{{1, 0.3, 0.6}},
          Capsule{0.4, 0.7},
          Plane{{1, 2, -1}},
          ConvexHull(points),
          TriangleMesh(points, {{0, 1, 2}, {2, 1, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 11}}),
          terrainOf(6, 0.4, [&](double, double) { return dice.between(-0.3, 0.3); })};
}

}  // namespace

TEST_CASE("casts match closed forms") {
  const Ray down{{0.6, 5, 0}, {0, -7, 0}};
  checkHit(worldOf(Sphere{1}).castRay(down), 4.2, {0.6, 0.8, 0}, {0.6, 0.8, 0});
  checkHit(worldOf(Circle{0.75}).castSphere(down, 0.25), 4.2, {0.45, 0.6, 0}, {0.6, 0.8, 0});
  checkHit(worldOf(Capsule{1, 2}).castRay(down), 2.2, {0.6, 2.8, 0}, {0.6, 0.8, 0});
  checkHit(worldOf(Capsule{1, 2}, {{}, rotationAboutZ(std::acos(0.0))}).castSphere(down, 0.5), 3.5,
           {0.6, 1, 0}, {0, 1, 0});
  checkHit(worldOf(Plane{{3, 4, 0}}).castRay(down), 5.45, {0.6, -0.45, 0}, {0.6, 0.8, 0});
  for (const Shape& box : {Shape{Box{{0.3, 2, 1}}}, {Rectangle{0.3, 2}}, {boxHull({0.3, 2, 1})}}) {
    const World world = worldOf(box);
    CHECK(!world.castRay(down));
    CHECK(!world.castSphere(down, 0.29));
    checkHit(world.castSphere(down, 0.5), 2.6, {0.3, 2, 0}, {0.6, 0.8, 0});
    checkHit(world.castRay({{3.3, 4, 0}, {-3, -4, 0}}), 5, {0.3, 0, 0}, {1, 0, 0});
  }

  const World slope = worldOf(terrainOf(3, 1, [](double x, double) { return -0.75 * x; }));
  checkHit(slope.castRay(down), 5.45, {0.6, -0.45, 0}, {0.6, 0.8, 0});
  checkHit(slope.castRay({{1, -2, 1}, {0, 1, 0}}), 1.25, {1, -0.75, 1}, {-0.6, -0.8, 0});
}

TEST_CASE("a cast ends at its maximum distance, and never looks behind it") {
  const World world = worldOf(Box{{1, 1, 1}});
  CHECK(world.castRay({{3, 0, 0}, {-1, 0, 0}, 2}));
  CHECK(!world.castRay({{3, 0, 0}, {-1, 0, 0}, 1.999}));
  CHECK(!world.castRay({{3, 0, 0}, {1, 0, 0}}));
  CHECK(world.castRay({{1, 3, 1}, {0, -1e-300, 0}}));  // Along an edge.
  CHECK(!worldOf(Plane{}).castRay({{0, 1, 0}, {1, 0, 0}}));
  checkHit(world.castRay({{1e6, 0, 0}, {-1, 0, 0}}), 1e6 - 1, {1, 0, 0}, {1, 0, 0});
}

TEST_CASE("a cast that starts in an overlap gives the nearest point of the surface") {
  checkHit(worldOf(Box{{1, 1, 1}}).castRay({{0.2, 0.9, 0}, {1, 0, 0}, 0}), 0, {0.2, 1, 0},
           {0, 1, 0});
  checkHit(worldOf(Sphere{1}).castSphere({{1.2, 0, 0}, {1, 0, 0}}, 0.5), 0, {1, 0, 0}, {1, 0, 0});
  checkHit(worldOf(flatTerrain(9, 0.25)).castSphere({{1.1, 0.2, 0.7}, {1, 0, 0}}, 0.6), 0,
           {1.1, 0, 0.7}, {0, 1, 0});
}

TEST_CASE("casts and radius queries agree with the nearest points of every shape") {
  Dice dice(1);
  for (const Dimension dimension : {Dimension::Three, Dimension::Two}) {
    const bool flat = dimension == Dimension::Two;
    const auto point = [&](double half) {
      const Vec3 anywhere = dice.within(half);
      return Vec3{anywhere.x, anywhere.y, flat ? 0 : anywhere.z};
    };
    for (const Shape& shape : shapesOf(dimension, dice)) {
      CAPTURE(flat, shape.index());
      const Pose frame{point(0.5), flat ? rotationAboutZ(1) : dice.rotation()};
      const Pose offset{point(0.5), flat ? rotationAboutZ(-3) : dice.rotation()};
      World world;
      world.addRigidBody({.type = BodyType::Static, .pose = frame}, {{shape, offset}});
      const Collider placed{shape,
                            {frame.position + rotate(frame.rotation, offset.position),
                             frame.rotation * offset.rotation}};
      int hits = 0;
      for (int trial = 0; trial < 200; ++trial) {
        const Vec3 origin = point(4);
        const Ray ray{origin, point(1.5) - origin, dice.between(1, 9)};
        const double radius = trial % 2 == 0 ? 0 : dice.between(0, 0.7);
        const double reach = dice.between(0, 4);
        CHECK(world.bodiesWithin(origin, reach).empty() ==
              (nearestPoint({&placed, 1}, origin).distance > reach));

        const auto hit = world.castSphere(ray, radius);
        const auto marched = march(placed, ray, radius);
        REQUIRE(hit.has_value() == marched.has_value());
        if (!hit) continue;
        ++hits;
        CHECK(std::fabs(hit->distance - *marched) < 1e-8);
        const Vec3 justBefore = origin + unit(ray.direction) * std::max(*marched - 1e-7, 0.0);
        const NearestPoint nearest = nearestPoint({&placed, 1}, justBefore);
        CHECK(hit->point == Around{nearest.point, 1e-5});
        CHECK(hit->normal == Around{nearest.normal, 1e-4});
        if (flat) CHECK((hit->point.z == 0 && hit->normal.z == 0));
      }
      CHECK((hits > 10 && hits < 190));
    }
  }
}

TEST_CASE("no ray slips between triangles, or sees the edges within a flat surface") {
  Dice dice(2);
  const Pose pose{{3, -2, 1}, dice.rotation()};
  const Vec3 normal = rotate(pose.rotation, {0, 1, 0});
  const World ground = worldOf(flatTerrain(5, 0.7), pose);
  const World hull = worldOf(boxHull({2.8, 1, 2.8}), {pose.position - normal, pose.rotation});
  for (int trial = 0; trial < 3000; ++trial) {
    const double along = dice.between(0.1, 2.7);
    const double beside = std::pow(10, dice.between(-17, -9)) * (trial % 2 == 0 ? 1 : -1);
    const Vec3 targets[] = {{1.4, 0, 0.7}, {along, 0, 1.4 + beside}, {along + beside, 0, along}};
    const Vec3 target = pose.position + rotate(pose.rotation, targets[trial % 3]);
    const Vec3 back = rotate(pose.rotation, {dice.between(-1, 1), std::pow(10, dice.between(-5, 1)),
                                             trial % 5 == 0 ? 0 : dice.between(-1, 1)});
    for (const World* world : {&ground, &hull}) {
      CAPTURE(trial, world == &hull);
      const auto hit = world->castRay({target + back, -back});
      REQUIRE(hit);
      REQUIRE(hit->point == Around{target, 1e-6});
      REQUIRE(hit->normal == Around{normal, 1e-9});
    }
  }
}

}  // namespace fieldstep::test
