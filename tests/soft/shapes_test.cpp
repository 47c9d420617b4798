#include <algorithm>
#include <map>
#include <set>

#include "tests/soft/measures.h"
#include "tests/support/random_scene.h"

namespace fieldstep::test {
namespace {

/// The links' squared lengths, rounded, in their order.
std::vector<long> squaredLengths(const SoftShape& shape) {
  std::vector<long> squares;
  std::set<Link> seen;
  for (const auto& [a, b] : shape.links()) {
    CHECK(seen.insert({std::min(a, b), std::max(a, b)}).second);
    const Vec3 along = shape.points()[a] - shape.points()[b];
    squares.push_back(std::lround(dot(along, along)));
  }
  return squares;
}

/// Each value, that many times.
std::vector<long> runsOf(const std::vector<std::pair<long, std::size_t>>& runs) {
  std::vector<long> values;
  for (const auto& [value, count] : runs) values.insert(values.end(), count, value);
  return values;
}

/// An octahedron's parts, to be spoilt.
struct MeshParts {
  TriangleMesh clean = octahedron(1);
  std::vector<Vec3> vertices{clean.vertices().begin(), clean.vertices().end()};
  std::vector<Triangle> triangles{clean.triangles().begin(), clean.triangles().end()};

  SoftShape shape(double pressure) const {
    return SoftShape(TriangleMesh(vertices, triangles),
                     {.bendCompliance = 0.01, .pressure = pressure, .drag = 1, .lift = 1});
  }
};

void checkThatItLands(const SoftShape& shape) {
  World world(awake(8));
  addStatic(world, Plane{});
  const SoftBodyHandle body =
      world.addSoftBody(shape, {.pose = {{0, 2, 0}}, .linearDamping = 2, .radius = 0.1});
  world.advance(240);
  CHECK(bottomOf(world, body) == near(0.1, 0.02));
  CHECK(worstStrain(world, body) < 0.5);
}

}  // namespace

TEST_CASE("a rope links its neighbours, and for bending the next but one") {
  const SoftShape rope(Rope{5, 0.25});
  REQUIRE(rope.points().size() == 5);
  CHECK(rope.points()[3] == Vec3{0.75, 0, 0});
  CHECK(rope.triangles().empty());
  CHECK(rope.tetrahedra().empty());
  CHECK(rope.particleOfVertex(3) == std::size_t{3});
  CHECK(squaredLengths(SoftShape(Rope{5, 1})) == runsOf({{1, 4}}));
  CHECK(squaredLengths(SoftShape(Rope{5, 1}, {.bendCompliance = 1})) == runsOf({{1, 4}, {4, 3}}));
}

TEST_CASE("a cloth lists stretch, shear and bend in that order, and its triangles cover it") {
  const Cloth form{.rows = 3, .columns = 5, .spacing = 1};
  const SoftShape cloth(form, {.bendCompliance = 1});
  REQUIRE(cloth.points().size() == 15);
  CHECK(cloth.points()[2 * 5 + 3] == Vec3{3, 0, 2});
  CHECK(squaredLengths(cloth) == runsOf({{1, 22}, {2, 16}, {4, 14}}));
  CHECK(squaredLengths(SoftShape(form, {.shearCompliance = kInf})) == runsOf({{1, 22}}));
  CHECK(squaredLengths(SoftShape(form, {.compliance = kInf, .shearCompliance = 0})) ==
        runsOf({{2, 16}}));

  CHECK(cloth.triangles().size() == 16);
  Vec3 area;
  const Vec3View points = cloth.points();
  for (const auto& [a, b, c] : cloth.triangles()) {
    area += cross(points[b] - points[a], points[c] - points[a]) / 2;
  }
  CHECK(area == Vec3{0, 8, 0});
}

TEST_CASE("a block's tetrahedra fill it face to face, and its surface faces out") {
  const SoftShape block(Block{.layers = 3, .rows = 4, .columns = 5, .spacing = 1});
  const Vec3View points = block.points();
  REQUIRE(points.size() == 60);
  CHECK(points[(2 * 4 + 1) * 5 + 3] == Vec3{3, 2, 1});
  CHECK(block.tetrahedra().size() == std::size_t{5} * 24);

  double volume = 0;
  std::map<Triangle, int> faces;
  for (Tetrahedron corners : block.tetrahedra()) {
    std::ranges::sort(corners);
    const auto [a, b, c, d] = corners;
    volume +=
        std::abs(dot(points[b] - points[a], cross(points[c] - points[a], points[d] - points[a])));
    for (const Triangle& face : {Triangle{a, b, c}, {a, b, d}, {a, c, d}, {b, c, d}}) ++faces[face];
  }
  CHECK(volume / 6 == 24);
  CHECK(enclosedVolume(points, block.triangles()) == near(24, 1e-12));

  const std::size_t outerSquares = std::size_t{2} * (2 * 3 + 3 * 4 + 2 * 4);
  CHECK(block.triangles().size() == 2 * outerSquares);
  std::erase_if(faces, [](const auto& face) { return face.second == 2; });
  CHECK(faces.size() == 2 * outerSquares);

  // The tetrahedra's edges: those of the grid, and one diagonal of each square.
  CHECK(squaredLengths(block) == runsOf({{1, 48 + 45 + 40}, {2, 36 + 32 + 30}}));
}

TEST_CASE("a soft body starts at its pose, with its spin about the mean of its particles") {
  World world;
  const BodyHandle earlier = world.addBody();
  const SoftShape shape(Rope{3, 0.5}, {.compliance = 0.25});
  const SoftBodyHandle rope = world.addSoftBody(shape, {.pose = {{1, 2, 3}, {0, 0, 3, 3}},
                                                        .velocity = {0, 0, 1},
                                                        .angularVelocity = {0, 0, 2},
                                                        .particleMass = 4,
                                                        .linearDamping = 5,
                                                        .gravityScale = 6,
                                                        .groups = 7,
                                                        .contact = {.friction = 0.125}});
  CHECK(world.bodyCount() == 4);
  CHECK(world.softBodies() == std::vector{rope});
  CHECK(world.softShape(rope).properties() == shape.properties());
  CHECK(world.softBodyOf(earlier) == SoftBodyHandle{});
  const BodyHandle last = world.particles(rope)[2];
  CHECK(world.softBodyOf(last) == rope);
  CHECK(world.bodyId(last) == 3);
  const BodyDef particle = world.body(last);
  CHECK(particle.position == near({1, 3, 3}, 1e-14));
  CHECK(particle.velocity == near({-1, 0, 1}, 1e-14));
  CHECK(particle.mass == 4);
  CHECK(particle.linearDamping == 5);
  CHECK(particle.gravityScale == 6);
  CHECK(particle.groups == 7);
  CHECK(particle.radius == 0.25);
  CHECK(particle.contact.friction == 0.125);
}

TEST_CASE("a mesh's repeated vertices become one particle") {
  const TriangleMesh soup = rounded(octahedron(1), 1);
  const SoftShape shape(soup, {.pressure = 1});
  CHECK(shape.points().size() == 18);
  CHECK(shape.links().size() == 48);
  CHECK(shape.triangles().size() == 32);
  for (std::size_t vertex = 0; vertex < soup.vertices().size(); ++vertex) {
    CHECK(shape.points()[shape.particleOfVertex(vertex).value_or(0)] == soup.vertices()[vertex]);
  }
  checkThatItLands(shape);
}

TEST_CASE("a mesh may have unused vertices, negative zeros and triangles without area") {
  MeshParts mesh;
  mesh.vertices.insert(mesh.vertices.end(), {{9, 9, 9}, {1, -0.0, -0.0}, {8, 8, 8}});
  mesh.triangles[0][0] = 7;
  mesh.triangles.insert(mesh.triangles.end(), {{2, 2, 4}, {0, 7, 3}, {8, 8, 8}});
  const SoftShape shape = mesh.shape(GENERATE(0, 1));
  CHECK(shape.points().size() == 6);
  CHECK(shape.triangles().size() == 8);
  CHECK(shape.particleOfVertex(7) == std::size_t{0});
  CHECK_FALSE(shape.particleOfVertex(6));
  CHECK_FALSE(shape.particleOfVertex(8));
  checkThatItLands(shape);
}

TEST_CASE("a closed mesh may have a sliver whose corners lie on a line") {
  MeshParts mesh;
  mesh.vertices.push_back({0.5, 0.5, 0});
  mesh.triangles[0] = {0, 6, 4};
  mesh.triangles.insert(mesh.triangles.end(), {{6, 2, 4}, {0, 2, 6}});
  checkThatItLands(mesh.shape(GENERATE(0, 1)));
}

TEST_CASE("a mesh with a hole, a flipped face or a fin is cloth, but holds no pressure") {
  MeshParts holed;
  holed.triangles.pop_back();
  MeshParts flipped;
  std::swap(flipped.triangles[3][0], flipped.triangles[3][1]);
  MeshParts finned;
  finned.vertices.push_back({1, 1, 0});
  finned.triangles.push_back({0, 2, 6});
  for (const MeshParts* mesh : {&holed, &flipped, &finned}) {
    checkThatItLands(mesh->shape(0));
    CHECK(refusal([&] { mesh->shape(1); }) == Containing{"pressure"});
  }
}

TEST_CASE("a closed mesh that is inside out is blown up all the same") {
  MeshParts mesh;
  for (Triangle& triangle : mesh.triangles) std::swap(triangle[0], triangle[1]);
  World world(awake(4, {}));
  const SoftBodyHandle body = world.addSoftBody(
      SoftShape(TriangleMesh(mesh.vertices, mesh.triangles), {.compliance = 0.01, .pressure = 2}));
  world.advance(60);
  CHECK(std::abs(volumeOf(world, body)) == near(8.0 / 3, 0.01));
}

TEST_CASE("any tangle of triangles either stays finite or is refused") {
  const Warnings quiet;
  int accepted = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const auto coordinate = [&] { return static_cast<double>(random.below(3)); };
    std::vector<Vec3> vertices(3 + random.below(6));
    for (Vec3& vertex : vertices) vertex = {coordinate(), coordinate(), coordinate()};
    std::vector<Triangle> triangles(1 + random.below(8));
    for (Triangle& triangle : triangles) {
      for (auto& corner : triangle)
        corner = static_cast<std::uint32_t>(random.below(vertices.size()));
    }
    World world;
    addStatic(world, Plane{}, {{0, -1, 0}});
    try {
      world.addSoftBody(
          SoftShape(
              TriangleMesh(vertices, triangles),
              {.bendCompliance = 0, .pressure = seed % 4 == 0 ? 1.0 : 0.0, .drag = 1, .lift = 1}),
          {.selfCollision = true});
    } catch (const Error& error) {
      CHECK(error.code() == ErrorCode::InvalidArgument);
      continue;
    }
    ++accepted;
    world.advance(40);
    CHECK(topSpeed(world, world.bodies()) < 20);
  }
  CHECK(accepted > 80);
}

}  // namespace fieldstep::test
