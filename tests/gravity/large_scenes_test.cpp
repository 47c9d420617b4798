// Gravity where a search does the work: among many zones, and beside meshes of many triangles.

#include <numbers>

#include "geometry/src/mesh_data.h"
#include "layouts/src/rotation_math.h"
#include "tests/gravity/support.h"

namespace fieldstep::test {
namespace {

/// `placeAt(u, v)` maps the unit square to the surface.
template <class PlaceAt>
TriangleMesh meshOver(std::uint32_t rows, std::uint32_t columns, PlaceAt placeAt) {
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
  for (std::uint32_t row = 0; row <= rows; ++row) {
    for (std::uint32_t column = 0; column <= columns; ++column) {
      const auto here = static_cast<std::uint32_t>(vertices.size());
      const std::uint32_t below = here + columns + 1;
      vertices.push_back(placeAt(double(row) / rows, double(column) / columns));
      if (row == rows || column == columns) continue;
      triangles.push_back({here, here + 1, below});
      triangles.push_back({here + 1, below, below + 1});  // Wound the other way.
    }
  }
  return {vertices, triangles};
}

Vec3 onUnitSphere(double u, double v) {
  const double polar = std::numbers::pi * u;
  const double around = 2 * std::numbers::pi * v;
  return {std::sin(polar) * std::cos(around), std::cos(polar), std::sin(polar) * std::sin(around)};
}

}  // namespace

TEST_CASE("a large mesh's nearest point is that of its nearest triangle, near, far and inside") {
  Random random(3);
  const double scale = GENERATE(1.0, 0x1p-300, 0x1p200);
  const Vec3 middle = GENERATE(Vec3{}, Vec3{1e7, -3e6, 5}) * scale;
  const Quat slant = randomRotation(random);
  const auto meshOfShape = [&](std::uint32_t rows, std::uint32_t columns, auto placeAt) {
    return meshOver(rows, columns, [&](double u, double v) {
      return middle + detail::rotated(slant, placeAt(u, v)) * scale;
    });
  };
  const TriangleMesh meshes[] = {
      meshOfShape(30, 60, onUnitSphere),
      meshOfShape(
          30, 30,
          [&](double u, double v) { return onUnitSphere(u, v) * (1 + random.around(0.25)); }),
      meshOfShape(1, 600,
                  [](double u, double v) {
                    return onUnitSphere(0.5, v) + Vec3{0, u, 0};
                  }),
      meshOfShape(20, 20, [](double u, double v) {
        return Vec3{u, 0, v};
      })};

  for (const TriangleMesh& mesh : meshes) {
    const detail::TriangleTree& tree = detail::MeshData::of(mesh).tree;
    for (int trial = 0; trial < 60; ++trial) {
      const double reaches[] = {0, 0x1p-10, 0.5, 1, 8, 0x1p20};
      const Vec3 from =
          trial % 4 == 3 ? mesh.vertices()[random.below(mesh.vertices().size())] : middle;
      const Vec3 point = from + random.vector(reaches[trial / 10] * scale);
      const detail::PointProximity found = tree.nearest(point).proximity;
      double least = kInf;
      bool isOfATriangle = false;
      for (std::uint32_t face = 0; face < mesh.triangles().size(); ++face) {
        const detail::PointProximity own = tree.proximityTo(face, point);
        least = std::min(least, own.distance);
        isOfATriangle |= own.distance == found.distance && own.normal == found.normal;
      }
      INFO("mesh " << &mesh - meshes << ", trial " << trial << ", scale " << scale);
      REQUIRE(isOfATriangle);
      REQUIRE(found.distance <= least * (1 + 0x1p-44));  // Nearer than that is a tie.
    }
  }
}

TEST_CASE("zones keep their places in the sum among fields that reach everywhere") {
  const std::uint64_t seed = GENERATE(range(0, 6));
  Random random(seed);
  std::vector<Vec3> points(515);
  // Crowded bodies under crowded zones make more pairs than one batch holds.
  for (Vec3& point : points) point = random.vector(seed < 4 ? 32 : 8);
  World world({.dt = 1, .substeps = 1, .gravity = {}});
  std::vector<Vec3> expected(points.size());
  for (int i = 0; i < 700; ++i) {
    const bool isWide = i % 7 == static_cast<int>(seed);
    const GravityField field{.shape = i % 3 == 0 && isWide ? Axis : Point,
                             .strength = random.around(16),
                             .falloff = random.oneIn(2) ? Constant : InverseSquare,
                             .range = !isWide         ? 1 + random.positive(4)
                                      : seed % 3 == 2 ? 64
                                                      : 0,
                             .combine = seed % 2 == 0 ? Add : Priority,
                             .position = random.vector(seed < 4 ? 32 : 8)};
    world.addGravityField(field);
    World solo(weightless(1));
    solo.addGravityField(field);
    std::vector<Vec3> own(points.size());
    solo.gravityAt(points, own);
    for (std::size_t row = 0; row < points.size(); ++row) expected[row] += own[row];
  }

  world.addBodies({.positions = points});
  Snapshot start;
  world.saveSnapshot(start);
  for (const Isa isa : supportedIsas()) {
    const ScopedIsa forced(isa);
    world.restoreSnapshot(start);
    world.step();
    for (std::size_t row = 0; row < points.size(); ++row) {
      INFO("seed " << seed << ", " << isaName(isa) << ", body " << row);
      REQUIRE(world.velocities()[row] == Bits{expected[row]});
    }
  }
}

}  // namespace fieldstep::test
