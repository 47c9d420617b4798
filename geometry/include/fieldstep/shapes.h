#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "fieldstep/vec3.h"

namespace fieldstep {

namespace detail {
struct MeshData;

/// A shared pointer whose move copies, so that no shape is ever left empty.
template <class T>
struct Shared {
  Shared() = default;
  Shared(const Shared&) = default;
  Shared& operator=(const Shared&) = default;

  std::shared_ptr<const T> pointer;
};
}  // namespace detail

// Each simple shape is centred on its origin, and those with an axis stand along Y. Sizes are in
// metres, and greater than 0 unless stated.

struct Sphere {
  double radius = 0;
};

struct Box {
  Vec3 halfExtents{};
};

/// In two dimensions as well as three.
struct Capsule {
  double radius = 0;
  double halfHeight = 0;  ///< >= 0, without the caps
};

struct Cylinder {
  double radius = 0;
  double halfHeight = 0;
};

/// Its tip is at +halfHeight, and its base at -halfHeight.
struct Cone {
  double radius = 0;
  double halfHeight = 0;
};

/// In two dimensions.
struct Circle {
  double radius = 0;
};

/// In two dimensions.
struct Rectangle {
  double halfWidth = 0;
  double halfHeight = 0;
};

/// All that lies on or behind the plane through the origin. It has no mass.
struct Plane {
  Vec3 normal{0, 1, 0};  ///< Outward, of any length but zero.
};

// ConvexHull, TriangleMesh and Terrain are immutable and cheap to copy. Numbers must be finite.

/// The smallest convex solid around some points.
class ConvexHull {
 public:
  /// The points must not all lie in one plane.
  explicit ConvexHull(std::vector<Vec3> points);

  Vec3View points() const;

 private:
  friend struct detail::MeshData;
  detail::Shared<detail::MeshData> data_;
};

/// Indices of vertices, anticlockwise as seen from the side that the normal points to.
using Triangle = std::array<std::uint32_t, 3>;

/// Triangles with no inside and no mass. They need not join up, and may have no area.
class TriangleMesh {
 public:
  /// There must be at least one triangle.
  TriangleMesh(std::vector<Vec3> vertices, std::vector<Triangle> triangles);

  Vec3View vertices() const;
  std::span<const Triangle> triangles() const;

 private:
  friend struct detail::MeshData;
  detail::Shared<detail::MeshData> data_;
};

/// A height field, with no inside and no mass. The sample `row * columns + column` stands at
/// (column * spacing, height, row * spacing). Each cell is two upward triangles, which meet along
/// the diagonal from its lowest X and Z to its highest.
class Terrain {
 public:
  /// There must be at least 2 columns and 2 rows.
  Terrain(std::size_t columns, std::size_t rows, const std::vector<double>& heights,
          double spacing = 1);

  std::size_t columns() const { return columns_; }
  std::size_t rows() const { return mesh_.vertices().size() / columns_; }
  double spacing() const { return mesh_.vertices()[1].x; }
  const TriangleMesh& mesh() const { return mesh_; }

 private:
  TriangleMesh mesh_;
  std::size_t columns_;
};

/// Later versions add alternatives at the end.
using Shape = std::variant<Sphere, Box, Capsule, Cylinder, Cone, Circle, Rectangle, Plane,
                           ConvexHull, TriangleMesh, Terrain>;

}  // namespace fieldstep
