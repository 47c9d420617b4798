// Separations and manifolds, against nearestPoint, which shares no code with them.

#include "geometry/src/manifold.h"

#include "tests/solids/builders.h"
#include "tests/support/support.h"

namespace fieldstep::test {
namespace {

using detail::Convex;
using detail::Manifold;
using detail::PlacedConvex;
using detail::Separation;

struct Standing {
  Standing(Shape shape, const Pose& pose)
      : collider{std::move(shape), pose}, convex(Convex::of(collider.shape)) {}

  PlacedConvex placed() const {
    return {&convex, collider.offset.position, detail::axesOf(collider.offset.rotation)};
  }
  double distanceTo(Vec3 point) const { return nearestPoint({&collider, 1}, point).distance; }

  Collider collider;
  Convex convex;
};

/// Half of them are square to the axes, where ties are.
Standing randomStanding(Random& random, double size, Vec3 position) {
  const Quat rotation = random.oneIn(2) ? randomRotation(random) : Quat{};
  return {randomSolid(random, random.below(kSolidKinds), size), {position, rotation}};
}

Manifold manifoldBetween(const Standing& a, const Standing& b, Vec3 move = {}) {
  return manifoldOf(a.placed(), b.placed(), {.move = move, .margin = 0.05, .slop = 0.0005});
}

}  // namespace

TEST_CASE("the nearest points of two solids lie on both, with a plane between them") {
  Random random(1);
  for (int trial = 0; trial < 6000; ++trial) {
    const double size = std::pow(100.0, trial % 3 - 1);
    const Standing b = randomStanding(random, size * (trial % 5 == 0 ? 30 : 1), {});
    const Vec3 way = random.vector(1);
    const Standing a =
        randomStanding(random, size, way * ((b.convex.outerRadius + 2 * size) / length(way)));
    const auto [normal, distance, onA] = separationOf(a.placed(), b.placed());
    CAPTURE(trial, a.collider.shape.index(), b.collider.shape.index());
    CHECK(std::abs(a.distanceTo(onA)) < 1e-3 * size);
    CHECK(std::abs(b.distanceTo(onA) - distance) < 1e-3 * size);
    CHECK(std::abs(gapAlong(a.placed(), b.placed(), normal) - distance) < 1e-4 * size);
  }
}

TEST_CASE("an overlap is no deeper than the push that made it, and its points lie on both") {
  Random random(2);
  for (int trial = 0; trial < 12000; ++trial) {
    const Standing b = randomStanding(random, trial % 5 == 0 ? 30 : 1, {});
    const Vec3 way = random.vector(1);
    Standing a = randomStanding(random, 1, way * ((b.convex.outerRadius + 2) / length(way)));
    const Separation apart = separationOf(a.placed(), b.placed());
    const double size = std::min(a.convex.innerRadius, b.convex.innerRadius);
    const double push = size * std::array{0.0, 0.001, 0.02}[trial % 3];
    a.collider.offset.position -= apart.normal * (apart.distance + push);
    CAPTURE(trial, push, a.collider.shape.index(), b.collider.shape.index());

    const Separation found = separationOf(a.placed(), b.placed());
    CHECK(found.distance > -push - 5e-3 * size);
    CHECK(std::abs(gapAlong(a.placed(), b.placed(), found.normal) - found.distance) < 1e-3 * size);

    const Manifold manifold = manifoldBetween(a, b);
    REQUIRE(manifold.count != 0);
    CHECK(std::abs(manifold.distance - found.distance) < 0.002);
    for (const Manifold::Point& point : manifold.points()) {
      if (point.gap > manifold.distance + 0.002) continue;  // A steep side's may lie inside.
      CHECK(std::abs(a.distanceTo(a.collider.offset.position + point.onA)) < 0.003);
      CHECK(std::abs(b.distanceTo(a.collider.offset.position + manifold.onB(point))) < 0.003);
    }
  }
}

TEST_CASE("a face rests on four points, a side on two, and a tip on one") {
  const Quat onSide = rotationAboutZ(std::acos(0.0));
  const Quat upturned = rotationAboutZ(std::acos(-1.0));
  std::vector<Vec3> prism;
  for (int corner = 0; corner < 100; ++corner) {
    const int side = corner / 2;
    prism.push_back(rotate(rotationAbout({0, 1, 0}, side / 8.0), {0.5, corner % 2 - 0.5, 0}));
  }
  const std::tuple<Shape, Quat, std::size_t> cases[] = {
      {Box{{0.3, 0.5, 0.4}}, {}, 4}, {Cylinder{0.3, 0.5}, {}, 4},   {Cone{0.3, 0.5}, {}, 4},
      {ConvexHull(prism), {}, 4},    {Cylinder{0.5, 1}, onSide, 2}, {Capsule{0.5, 1}, onSide, 2},
      {Rectangle{0.3, 0.5}, {}, 2},  {Cone{0.3, 0.5}, upturned, 1}, {Sphere{0.5}, {}, 1}};
  for (const auto& [shape, rotation, count] : cases) {
    for (const Standing& floor : {Standing(Plane{}, {}), Standing(Box{{9, 1, 9}}, {{0, -1, 0}}),
                                  Standing(Cylinder{9, 1}, {{0, -1, 0}})}) {
      CAPTURE(shape.index(), floor.collider.shape.index());
      const Manifold manifold = manifoldBetween({shape, {{1, 0.4999, 0}, rotation}}, floor);
      CHECK(manifold.count == count);
      CHECK(manifold.normal.y > 1 - 1e-12);
      for (const Manifold::Point& point : manifold.points())
        CHECK(std::abs(point.gap + 0.0001) < 1e-9);
    }
  }
}

TEST_CASE("a manifold is in the way of a move only if the other shape is") {
  const Standing post(Box{{0.5, 0.5, 0.5}}, {});
  for (const double clearance : {0.01, -0.01}) {
    const Vec3 move{6, 0, 0};
    const Manifold manifold =
        manifoldBetween({Box{{0.5, 0.5, 0.5}}, {{-3, 1 + clearance, 0}}}, post, move);
    REQUIRE(manifold.count != 0);
    const double gapAtEnd = manifold.distance + dot(manifold.normal, move);
    CHECK((gapAtEnd < 0) == (clearance < 0));
  }
}

}  // namespace fieldstep::test
