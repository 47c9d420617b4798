// The shapes that are made of triangles.

#include <string>

#include "geometry/src/convex_hull.h"
#include "geometry/src/mesh_data.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

constexpr std::size_t kMostVertices = 0xFFFFFFFF;

void checkVertices(const char* name, const std::vector<Vec3>& vertices) {
  if (vertices.size() > kMostVertices) throw ParameterError(name, "are too many");
  for (const Vec3 vertex : vertices) requireFinite(name, vertex);
}

TriangleMesh meshOfHeights(std::size_t columns, std::size_t rows,
                           const std::vector<double>& heights, double spacing) {
  if (columns < 2 || rows < 2 || heights.size() % columns != 0 ||
      heights.size() / columns != rows) {
    throw ParameterError("heights", "must fill at least 2 columns and 2 rows, but there are " +
                                        std::to_string(heights.size()) + " for " +
                                        std::to_string(columns) + " columns and " +
                                        std::to_string(rows) + " rows");
  }
  requirePositive("spacing", spacing);
  if (!isFinite(spacing * static_cast<double>(std::max(columns, rows)))) {
    refuse("spacing", "small enough to keep the terrain finite", spacing);
  }
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      const auto here = static_cast<std::uint32_t>(vertices.size());
      const auto below = static_cast<std::uint32_t>(here + columns);
      requireFinite("heights", heights[here]);
      vertices.push_back({double(column) * spacing, heights[here], double(row) * spacing});
      if (row + 1 == rows || column + 1 == columns) continue;
      triangles.push_back({here, below + 1, here + 1});
      triangles.push_back({here, below, below + 1});
    }
  }
  return {std::move(vertices), std::move(triangles)};
}

}  // namespace

ConvexHull::ConvexHull(std::vector<Vec3> points) {
  checkVertices("points", points);
  inStandardFloatMode([&] {
    HullFaces faces = convexHullOf(points);
    Polytope polytope(points, faces);
    TriangleTree tree(std::move(points), faces.triangles);
    data_.pointer =
        std::make_shared<MeshData>(MeshData{std::move(faces.triangles), std::move(tree),
                                            std::move(faces.normals), std::move(polytope)});
  });
}

Vec3View ConvexHull::points() const { return data_.pointer->tree.vertices(); }

TriangleMesh::TriangleMesh(std::vector<Vec3> vertices, std::vector<Triangle> triangles) {
  checkVertices("vertices", vertices);
  if (triangles.empty()) throw ParameterError("triangles", "must hold at least one");
  for (std::size_t index = 0; index < triangles.size(); ++index) {
    for (const std::uint32_t corner : triangles[index]) {
      if (corner < vertices.size()) continue;
      throw ParameterError("triangles", "name vertex " + std::to_string(corner) + " in triangle " +
                                            std::to_string(index) + ", but there are " +
                                            std::to_string(vertices.size()) + " vertices");
    }
  }
  inStandardFloatMode([&] {
    TriangleTree tree(std::move(vertices), triangles);
    data_.pointer = std::make_shared<MeshData>(MeshData{std::move(triangles), std::move(tree)});
  });
}

Vec3View TriangleMesh::vertices() const { return data_.pointer->tree.vertices(); }
std::span<const Triangle> TriangleMesh::triangles() const { return data_.pointer->triangles; }

Terrain::Terrain(std::size_t columns, std::size_t rows, const std::vector<double>& heights,
                 double spacing)
    : mesh_(inStandardFloatMode([&] { return meshOfHeights(columns, rows, heights, spacing); })),
      columns_(columns) {}

}  // namespace fieldstep
