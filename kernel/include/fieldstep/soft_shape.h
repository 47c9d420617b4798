#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "fieldstep/shapes.h"

namespace fieldstep {

namespace detail {
struct SoftTopology;
}

// Each count is at least 2, and each spacing is in metres and greater than 0.

/// Particle i starts at (i, 0, 0) * spacing.
struct Rope {
  std::size_t count = 2;
  double spacing = 0.1;
};

/// Particle `row * columns + column` starts at (column, 0, row) * spacing.
struct Cloth {
  std::size_t rows = 2;
  std::size_t columns = 2;
  double spacing = 0.1;
};

/// Particle `(layer * rows + row) * columns + column` starts at (column, layer, row) * spacing.
/// Each cell is five tetrahedra.
struct Block {
  std::size_t layers = 2;
  std::size_t rows = 2;
  std::size_t columns = 2;
  double spacing = 0.1;
};

/// A closed mesh, which is filled with tetrahedra of about that size. Its own vertices are no
/// particles: they are carried along, to be drawn.
struct FilledMesh {
  TriangleMesh surface;
  double spacing = 0.1;
};

using Link = std::array<std::uint32_t, 2>;
using Tetrahedron = std::array<std::uint32_t, 4>;

/// Particles of your own, and what joins them. The edges of tetrahedra and triangles become links
/// too. With tetrahedra and no triangles, their outer faces are the surface.
struct SoftNetwork {
  std::vector<Vec3> points{};
  std::vector<Link> links{};
  std::vector<Tetrahedron> tetrahedra{};
  std::vector<Triangle> triangles{};
};

/// A TriangleMesh has a particle for each distinct point that its triangles use, in the order of
/// its vertices. Later versions add alternatives at the end.
using SoftForm = std::variant<Rope, Cloth, Block, TriangleMesh, FilledMesh, SoftNetwork>;

/// A compliance is the inverse of a stiffness. It is >= 0; infinity leaves those links out.
struct SoftProperties {
  double compliance = 0;  ///< m/N, of each link between neighbours, or along a mesh's edge
  /// m/N, across the cells of a cloth or a block. By default the same.
  std::optional<double> shearCompliance{};
  /// m/N, between next neighbours but one, or across a mesh's edge
  double bendCompliance = std::numeric_limits<double>::infinity();
  /// m^3/Pa, of each tetrahedron of a block, or of all that a mesh with pressure encloses
  double volumeCompliance = 0;
  /// Of a closed mesh: the multiple of its own volume to which it is blown up. With 0 it is cloth.
  double pressure = 0;

  // How the triangles catch the air. Each is >= 0; a flat plate has about 1 of both.
  double drag = 0;
  double lift = 0;
  double airDensity = 1.2;  ///< kg/m^3

  int iterations = 1;  ///< >= 1: the least cycles into which it divides a substep

  // A material, in SI units.

  /// Pa, >= 0. Unless it is 0, it takes the place of the compliances, but for that of a pressure.
  double youngsModulus = 0;
  double poissonsRatio = 0.3;  ///< From 0 to 0.5
  double density = 0;          ///< kg/m^3, >= 0. Unless it is 0, it replaces the particle mass.
  /// m, >= 0: a rope's diameter, or the thickness of cloth or a mesh. The two above need it there.
  double thickness = 0;
  /// >= 0: about the damping ratio of its slowest vibration. It leaves rigid motion alone.
  double damping = 0.05;
  /// > 0. A link that is stretched by more than this share breaks. Not for tetrahedra or pressure.
  double tearStrain = std::numeric_limits<double>::infinity();

  friend constexpr bool operator==(const SoftProperties&, const SoftProperties&) = default;
};

/// What soft bodies are made of. It is immutable, and its copies are cheap. Bodies that are made
/// from copies of one shape share its links, and are solved side by side.
class SoftShape {
 public:
  /// A mesh may have repeated vertices and triangles without area, and also holes unless it has
  /// pressure.
  explicit SoftShape(SoftForm form, const SoftProperties& properties = {});

  const SoftForm& form() const;
  const SoftProperties& properties() const;

  /// Where the particles rest, in the shape's own frame. The lists below index these.
  Vec3View points() const;
  /// Those between neighbours, then those against shear, and then those against bending.
  std::span<const Link> links() const;
  std::span<const Tetrahedron> tetrahedra() const;
  /// The particles' surface. A rope has none.
  std::span<const Triangle> triangles() const;
  /// The surface to draw, over the vertices of World::softSurface: a FilledMesh's own triangles,
  /// and otherwise the same as above.
  std::span<const Triangle> surfaceTriangles() const;

  /// Of a mesh's vertex: none if no triangle with three distinct corners uses that point. For any
  /// other form, a vertex is a particle.
  std::optional<std::size_t> particleOfVertex(std::size_t vertex) const;

 private:
  friend struct detail::SoftTopology;
  SoftShape() = default;

  detail::Shared<detail::SoftTopology> data_;
};

}  // namespace fieldstep
