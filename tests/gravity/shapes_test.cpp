#include <numbers>

#include "tests/gravity/support.h"

namespace fieldstep::test {
namespace {

using Points = std::vector<Vec3>;
/// Signed, from a point in a shape's own frame to its surface.
using Distance = std::function<double(Vec3)>;

NearestPoint nearestOn(const Shape& shape, Vec3 point) {
  const Collider colliders[] = {{shape}};
  return nearestPoint(colliders, point);
}

double toSegment(Vec3 a, Vec3 b, Vec3 p) { return length(p - nearestOnSegment(a, b, p)); }

double toTriangle(Vec3 a, Vec3 b, Vec3 c, Vec3 p) {
  const double toEdges = std::min({toSegment(a, b, p), toSegment(b, c, p), toSegment(c, a, p)});
  const Vec3 n = cross(b - a, c - a);
  if (dot(n, n) == 0) return toEdges;
  const double u = dot(cross(p - a, c - a), n) / dot(n, n);
  const double v = dot(cross(b - a, p - a), n) / dot(n, n);
  if (u < 0 || v < 0 || u + v > 1) return toEdges;
  return std::min(toEdges, length(a + (b - a) * u + (c - a) * v - p));
}

/// Each three corners make a triangle.
Distance toTriangles(const Points& corners) {
  return [corners](Vec3 p) {
    double least = kInf;
    for (std::size_t i = 0; i < corners.size(); i += 3) {
      least = std::min(least, toTriangle(corners[i], corners[i + 1], corners[i + 2], p));
    }
    return least;
  };
}

TriangleMesh meshOf(const Points& corners) {
  std::vector<Triangle> triangles;
  for (std::uint32_t i = 0; i < corners.size(); i += 3) triangles.push_back({i, i + 1, i + 2});
  return {corners, triangles};
}

/// The faces are all the triangles that have no point in front of them.
Distance toHull(const Points& points) {
  Points faces;
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = i + 1; j < points.size(); ++j) {
      for (std::size_t k = i + 1; k < points.size(); ++k) {
        const Vec3 n = cross(points[j] - points[i], points[k] - points[i]);
        const auto behind = [&](Vec3 p) { return dot(p - points[i], n) <= 1e-12; };
        if (length(n) > 1e-9 && std::all_of(points.begin(), points.end(), behind)) {
          faces.insert(faces.end(), {points[i], points[j], points[k]});
        }
      }
    }
  }
  return [faces, toFaces = toTriangles(faces)](Vec3 p) {
    for (std::size_t i = 0; i < faces.size(); i += 3) {
      const Vec3 n = cross(faces[i + 1] - faces[i], faces[i + 2] - faces[i]);
      if (dot(p - faces[i], n) > 0) return toFaces(p);
    }
    return -toFaces(p);
  };
}

/// A convex outline in the XY plane, from bottom to top, swept around Y.
Distance toRevolved(const Points& outline) {
  return [outline](Vec3 p) {
    const Vec3 flat{std::hypot(p.x, p.z), p.y, 0};
    double least = kInf;
    bool inside = true;
    for (std::size_t i = 1; i < outline.size(); ++i) {
      least = std::min(least, toSegment(outline[i - 1], outline[i], flat));
      inside = inside && cross(outline[i] - outline[i - 1], flat - outline[i - 1]).z >= 0;
    }
    return inside ? -least : least;
  };
}

/// Within 1e-6 of the true one.
Points capsuleOutline(double radius, double halfHeight) {
  Points outline;
  for (const int side : {-1, 1}) {
    for (int i = 0; i <= 1000; ++i) {
      const double angle = (side < 0 ? i - 1000 : i) * std::numbers::pi / 2000;
      outline.push_back(
          {radius * std::cos(angle), radius * std::sin(angle) + side * halfHeight, 0});
    }
  }
  return outline;
}

Points boxCorners(Vec3 half, Vec3 center = {}) {
  Points corners;
  for (const double x : {-half.x, half.x}) {
    for (const double y : {-half.y, half.y}) {
      for (const double z : {-half.z, half.z}) corners.push_back(center + Vec3{x, y, z});
    }
  }
  return corners;
}

void requireMatch(const Shape& shape, const Distance& distance, double tolerance = 1e-12) {
  Random random(shape.index());
  for (int i = 0; i < 300; ++i) {
    const Pose offset = i % 2 == 0 ? Pose{} : Pose{random.vector(2), randomRotation(random)};
    const Vec3 local = random.vector(i % 3 == 0 ? 8 : 2);
    const Vec3 query = toWorld(offset, local);
    const Collider colliders[] = {{shape, offset}};
    const NearestPoint found = nearestPoint(colliders, query);
    INFO("shape " << shape.index() << " from " << local);
    REQUIRE(std::abs(found.distance - distance(local)) <= tolerance);
    REQUIRE(std::abs(distance(toLocal(offset, found.point))) <= tolerance);
    REQUIRE(length(found.normal) == about(1));
    REQUIRE(found.point + found.normal * found.distance == Within{query, 1e-11});
  }
}

void checkSameMass(const MassProperties& actual, const MassProperties& expected) {
  CHECK(actual.mass == about(expected.mass));
  CHECK(actual.centerOfMass == about(expected.centerOfMass));
  CHECK(actual.inertia.x == Within{expected.inertia.x, 1e-11});
  CHECK(actual.inertia.y == Within{expected.inertia.y, 1e-11});
  CHECK(actual.inertia.z == Within{expected.inertia.z, 1e-11});
}

}  // namespace

TEST_CASE("each simple shape's nearest point matches brute force from inside and outside") {
  requireMatch(Sphere{1.5}, toRevolved(capsuleOutline(1.5, 0)), 1e-6);
  requireMatch(Circle{1.5}, toRevolved(capsuleOutline(1.5, 0)), 1e-6);
  requireMatch(Capsule{1.25, 0.75}, toRevolved(capsuleOutline(1.25, 0.75)), 1e-6);
  requireMatch(Capsule{1.25, 0}, toRevolved(capsuleOutline(1.25, 0)), 1e-6);
  requireMatch(Cylinder{1.5, 1}, toRevolved({{0, -1, 0}, {1.5, -1, 0}, {1.5, 1, 0}, {0, 1, 0}}));
  requireMatch(Cone{2, 1.5}, toRevolved({{0, -1.5, 0}, {2, -1.5, 0}, {0, 1.5, 0}}));
  requireMatch(Box{{1, 1.5, 2}}, toHull(boxCorners({1, 1.5, 2})));
  requireMatch(Rectangle{1, 1.5}, toHull(boxCorners({1, 1.5, 16})));
  requireMatch(Plane{{0, 3, 4}}, [](Vec3 p) { return 0.6 * p.y + 0.8 * p.z; });
}

TEST_CASE("a hull's nearest point ignores duplicate, coplanar and interior points") {
  Random random(1);
  for (const std::size_t count : {4, 9, 30}) {
    Points cloud(count);
    for (Vec3& point : cloud) point = random.vector(2);
    requireMatch(ConvexHull(cloud), toHull(cloud), 1e-11);
  }
  for (int trial = 0; trial < 6; ++trial) {
    const auto coordinate = [&] { return static_cast<double>(random.below(3)) - 1; };
    Points lattice(24);
    for (Vec3& point : lattice) point = {coordinate(), coordinate(), coordinate()};
    requireMatch(ConvexHull(lattice), toHull(lattice));
  }
  // Turning a lattice leaves its faces coplanar only to rounding.
  const Pose turned{{}, rotationAbout({1, 2, 3}, 0.7)};
  Points cube;
  for (int i = 0; i < 250; ++i) {
    const auto coordinate = [](int index) { return 0.5 * (index % 5 - 2); };
    cube.push_back(toWorld(turned, {coordinate(i), coordinate(i / 5), coordinate(i / 25)}));
  }
  const Distance toCube = toHull(boxCorners({1, 1, 1}));
  requireMatch(
      ConvexHull(cube), [&](Vec3 p) { return toCube(toLocal(turned, p)); }, 1e-9);
}

TEST_CASE("a mesh's nearest point matches a search of all triangles, degenerate ones included") {
  Random random(2);
  Points all;
  for (int i = 0; i < 280; ++i) {
    const Vec3 a = random.vector(4);
    const Vec3 b = a + random.vector(2);
    const Vec3 aside = random.vector(1);
    const Vec3 between = a + (b - a) * 0.375;
    const Points kinds[] = {{a, b, a + aside},
                            {a, a, b},
                            {a, b, b},
                            {a, a, a},
                            {a, between, b},
                            {a, b, between + aside * (i < 7 ? 1e-3 : 1e-13)},
                            {a, b, b + aside * 1e-7}};
    const Points& corners = kinds[i % 7];
    INFO("triangle " << i);
    if (i < 14) requireMatch(meshOf(corners), toTriangles(corners), 1e-9);
    all.insert(all.end(), corners.begin(), corners.end());
  }
  requireMatch(meshOf(all), toTriangles(all), 1e-9);
}

TEST_CASE("a terrain is two upward triangles in each cell") {
  Random random(3);
  std::vector<double> heights(63);
  for (double& height : heights) height = random.around(1);
  const auto at = [&](int column, int row) {
    return Vec3{0.5 * column, heights[row * 9 + column], 0.5 * row};
  };
  Points corners;
  for (int z = 0; z < 6; ++z) {
    for (int x = 0; x < 8; ++x) {
      corners.insert(corners.end(), {at(x, z), at(x + 1, z + 1), at(x + 1, z)});
      corners.insert(corners.end(), {at(x, z), at(x + 1, z + 1), at(x, z + 1)});
    }
  }
  const Terrain terrain(9, 7, heights, 0.5);
  CHECK(terrain.columns() == 9);
  CHECK(terrain.rows() == 7);
  CHECK(terrain.spacing() == 0.5);
  requireMatch(terrain, toTriangles(corners));

  const Terrain level(2, 2, {1, 1, 1, 1});
  CHECK(nearestOn(level, {0.25, 1, 0.5}).normal == about({0, 1, 0}));
  CHECK(nearestOn(level, {0.5, 1, 0.25}).normal == about({0, 1, 0}));
  CHECK(nearestOn(level, {0.5, -2, 0.25}).normal == about({0, -1, 0}));
}

TEST_CASE("a compound gives its nearest collider, or the first solid that holds the point") {
  Random random(4);
  std::vector<Collider> parts;
  for (const Shape& shape :
       std::vector<Shape>{meshOf({{0, 0, 0}, {3, 0, 0}, {0, 3, 0}}), Sphere{2}, Box{{1, 2, 3}},
                          Capsule{1, 2}, Cone{2, 2}, Cylinder{2, 1},
                          ConvexHull(boxCorners({2, 1, 1})), Terrain(2, 2, {0, 1, 2, 0}, 3)}) {
    parts.push_back({shape, {random.vector(2), randomRotation(random)}});
  }
  for (int i = 0; i < 500; ++i) {
    const Vec3 query = random.vector(i % 2 == 0 ? 4 : 8);
    NearestPoint best{.distance = kInf};
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const NearestPoint alone = nearestPoint({&parts[k], 1}, query);
      if (std::max(alone.distance, 0.0) < std::max(best.distance, 0.0)) {
        best = {alone.point, alone.normal, alone.distance, k};
      }
    }
    const NearestPoint found = nearestPoint(parts, query);
    REQUIRE(found.collider == best.collider);
    REQUIRE(found.distance == about(best.distance));
    REQUIRE(found.point == about(best.point));
    REQUIRE(found.normal == about(best.normal));
  }
}

TEST_CASE("a tie goes to the earlier collider or triangle") {
  for (const double side : {-1.0, 1.0}) {
    const Collider pair[] = {{Sphere{1}, {{3 * side, 0, 0}}}, {Sphere{1}, {{-3 * side, 0, 0}}}};
    CHECK(nearestPoint(pair, {}).collider == 0);
    CHECK(nearestPoint(pair, {}).point == about({2 * side, 0, 0}));

    Points walls;  // Enough for the two nearest to lie in different branches of a tree.
    for (int i = 40; i >= 1; --i) {
      for (const double x : {side * i, -side * i}) {
        walls.insert(walls.end(), {{x, -1, -1}, {x, 3, -1}, {x, -1, 3}});
      }
    }
    CHECK(nearestOn(meshOf(walls), {}).point == about({side, 0, 0}));
  }
  const NearestPoint middle = nearestOn(Box{{1, 1, 1}}, {});
  CHECK(middle.distance == -1);
  CHECK(middle.point == middle.normal);
  CHECK(std::abs(middle.normal.x) == 1);
}

TEST_CASE("a point on a surface has its normal, and one with no nearest way has none") {
  CHECK(nearestOn(Sphere{2}, {0, 0, 2}).normal == about({0, 0, 1}));
  CHECK(nearestOn(Box{{1, 2, 3}}, {0.5, -2, 1}).normal == about({0, -1, 0}));
  CHECK(nearestOn(ConvexHull(boxCorners({1, 2, 3})), {0.5, -2, 1}).normal == about({0, -1, 0}));
  CHECK(nearestOn(meshOf({{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}), {1, 1, 0}).normal == about({0, 0, 1}));
  CHECK(nearestOn(meshOf({{0, 0, 0}, {0, 4, 0}, {4, 0, 0}}), {1, 1, 0}).normal ==
        about({0, 0, -1}));
  CHECK(nearestOn(Cone{1, 2}, {0, 5, 0}).point == about({0, 2, 0}));
  CHECK(nearestOn(Cylinder{3, 1}, {0, 0.5, 0}).point == about({0, 1, 0}));
  CHECK(nearestOn(Cylinder{1, 3}, {}).distance == about(-1));

  const auto checkNoWay = [](const Shape& shape, Vec3 query, double distance) {
    const NearestPoint found = nearestOn(shape, query);
    CHECK(found.normal == Vec3{});
    CHECK(found.point == query);
    CHECK(found.distance == distance);
  };
  checkNoWay(Sphere{2}, {}, -2);
  checkNoWay(Capsule{1, 2}, {0, 1, 0}, -1);
  checkNoWay(meshOf({{0, 0, 0}, {2, 0, 0}, {4, 0, 0}}), {1, 0, 0}, 0);
}

TEST_CASE("a hull has the mass properties of the box or tetrahedron that it outlines") {
  const Vec3 half{0.5, 1, 1.5};
  const Vec3 center{1, -2, 0.5};
  const Pose offset{{0.5, 0, -1}, rotationAbout({1, 2, 3}, 0.7)};
  Points points = boxCorners(half, center);
  points.insert(points.begin(), {center, points[3], center + Vec3{0.5, 0, 0}});
  const Collider hull[] = {{ConvexHull(points), offset, 2}};
  const Collider box[] = {{Box{half}, {toWorld(offset, center), offset.rotation}, 2}};
  checkSameMass(massPropertiesOf(hull), massPropertiesOf(box));

  const Collider corner[] = {{ConvexHull({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}), {}, 480}};
  checkSameMass(massPropertiesOf(corner),
                {80, {0.25, 0.25, 0.25}, {{6, 1, 1}, {1, 6, 1}, {1, 1, 6}}});

  const Collider massless[] = {
      {Plane{}}, {meshOf({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}})}, {Terrain(2, 2, {0, 1, 2, 3})}};
  CHECK(massPropertiesOf(massless) == MassProperties{.mass = 0});
}

TEST_CASE("malformed shapes and flat hulls are refused") {
  for (const Points& points :
       std::vector<Points>{{},
                           {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
                           Points(5, Vec3{1, 2, 3}),
                           {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}, {3, 3, 3}},
                           {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, -1}, {2, -1, 0}},
                           {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, kNan}}}) {
    CHECK(refusal([&] { nearestOn(ConvexHull(points), {}); }) == Containing{"points"});
  }
  const Points three{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
  CHECK(refusal([&] { nearestOn(TriangleMesh(three, {}), {}); }) == Containing{"triangles"});
  CHECK(refusal([&] {
          nearestOn(TriangleMesh(three, {Triangle{0, 1, 3}}), {});
        }) == Containing{"triangles"});
  CHECK(refusal([] { meshOf({{0, 0, 0}, {1, 0, 0}, {kInf, 0, 0}}); }) == Containing{"vertices"});

  const auto terrain = [](std::size_t columns, std::size_t rows, const std::vector<double>& heights,
                          double spacing) {
    return refusal([&] { nearestOn(Terrain(columns, rows, heights, spacing), {}); });
  };
  CHECK(terrain(1, 2, {0, 0}, 1) == Containing{"columns"});
  CHECK(terrain(2, 1, {0, 0}, 1) == Containing{"rows"});
  CHECK(terrain(2, 2, {0, 0, 0}, 1) == Containing{"heights"});
  CHECK(terrain(2, 2, {0, 0, 0, kNan}, 1) == Containing{"heights"});
  CHECK(terrain(2, 2, {0, 0, 0, 0}, 0) == Containing{"spacing"});
  terrain(std::size_t{1} << 63, 2, {}, 1);  // The product wraps round to 0.

  CHECK(refusal([] { nearestOn(Sphere{0}, {}); }) == Containing{"radius"});
  CHECK(refusal([] { nearestOn(Box{{1, -1, 1}}, {}); }) == Containing{"halfExtents"});
  CHECK(refusal([] { nearestOn(Capsule{1, -1}, {}); }) == Containing{"halfHeight"});
  CHECK(refusal([] { nearestOn(Plane{{0, 0, 0}}, {}); }) == Containing{"normal"});
  refusal([] { nearestPoint({}, {}); });
  refusal([] { nearestOn(Sphere{1}, {kNan, 0, 0}); });
}

}  // namespace fieldstep::test
