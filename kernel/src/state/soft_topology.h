#pragma once

#include <algorithm>
#include <vector>

#include "fieldstep/soft_shape.h"
#include "geometry/src/bounds.h"
#include "kernel/src/state/soft_elements.h"
#include "kernel/src/state/soft_facets.h"
#include "layouts/src/bytes.h"

namespace fieldstep::detail {

/// The particles of a form, and what joins them.
struct SoftMesh {
  /// Links of one compliance.
  struct Family {
    std::size_t end = 0;  ///< In `links`.
    double compliance = 0;
  };

  /// Where a vertex of a FilledMesh's surface lies among the particles.
  struct Embedding {
    Tetrahedron corners;
    std::array<double, 4> weights;  ///< Their sum is 1. They may be negative, for a vertex outside.
  };

  static constexpr std::uint32_t kUnused = 0xFFFFFFFF;

  std::vector<Vec3> points;
  std::vector<Link> links;
  std::vector<Family> families;
  std::size_t firstBendingLink = 0;
  std::vector<Tetrahedron> tetrahedra;
  std::vector<Triangle> triangles;
  std::vector<std::uint32_t> particleOfVertex;  ///< Of a TriangleMesh.
  std::vector<Embedding> embeddings;            ///< By a FilledMesh's vertices.
  /// The first so many links are no edge of a triangle or a tetrahedron.
  std::size_t looseLinks = 0;
  double meanSpacing = 0;  ///< m between neighbours

  /// Ends a family, which is dropped if its compliance is infinite.
  void endFamily(double compliance);
};

/// What a FilledMesh was filled with. Snapshots store it, so that the method may change.
struct SolidFilling {
  SoftNetwork network;
  std::vector<SoftMesh::Embedding> embeddings;
};

/// Keeps the offsets of nodes within 32 bits, and a typing error from filling the memory.
inline constexpr std::size_t kMostSoftParticles = std::size_t{1} << 24;

// These throw ParameterError. Call them in the standard floating-point mode.
SoftMesh softMeshOf(const Rope& rope, const SoftProperties& properties);
SoftMesh softMeshOf(const Cloth& cloth, const SoftProperties& properties);
SoftMesh softMeshOf(const Block& block, const SoftProperties& properties);
SoftMesh softMeshOf(const TriangleMesh& source, const SoftProperties& properties);
SoftMesh softMeshOf(const FilledMesh& solid, const SoftProperties& properties);
SoftMesh softMeshOf(const FilledMesh& solid, SolidFilling filling,
                    const SoftProperties& properties);
SoftMesh softMeshOf(const SoftNetwork& network, const SoftProperties& properties);

/// Links, faces and tetrahedra are the same whatever the order of their corners.
template <std::size_t kEnds>
std::array<std::uint32_t, kEnds> ascending(std::array<std::uint32_t, kEnds> corners) {
  std::sort(corners.begin(), corners.end());
  return corners;
}

/// Six times a tetrahedron's volume, and its gradient at each corner.
struct Volume6 {
  Volume6(std::span<const Vec3> points, const Tetrahedron& corners) {
    const auto edge = [&](int end) { return points[corners[end]] - points[corners[0]]; };
    gradients[1] = cross(edge(2), edge(3));
    gradients[2] = cross(edge(3), edge(1));
    gradients[3] = cross(edge(1), edge(2));
    gradients[0] = -(gradients[1] + gradients[2] + gradients[3]);
    value = dot(edge(1), gradients[1]);
  }

  Vec3 gradients[4];
  double value;
};

/// Volumes are solved as six times themselves, which scales their compliance by this.
inline constexpr double kVolume6Squared = 36;

/// Six times the volume that closed triangles enclose, if `point(index)` gives their corners.
template <class Point>
double enclosedVolume6(std::span<const Triangle> triangles, Point point) {
  const Vec3 origin = point(0);
  double sum = 0;
  for (const auto& [a, b, c] : triangles) {
    sum += dot(point(a) - origin, cross(point(b) - origin, point(c) - origin));
  }
  return sum;
}

/// Items for each of some particles, in one array.
struct ListsByParticle {
  std::vector<std::uint32_t> starts;
  std::vector<std::uint32_t> items;

  /// For each particle, lists the indices of the `joins` (links or triangles) that it is an end of.
  template <std::size_t kEnds>
  static ListsByParticle of(std::size_t particles,
                            std::span<const std::array<std::uint32_t, kEnds>> joins);

  std::span<const std::uint32_t> operator[](std::size_t particle) const {
    return {items.data() + starts[particle], items.data() + starts[particle + 1]};
  }
};

/// The inside of a SoftShape.
struct SoftTopology : SoftMesh {
  struct Group {
    /// As stated: the factor on its elements' constants. It may be infinite.
    double stiffness = 0;
    double fastestMode = 0;  ///< 1/s^2: a bound on its squared frequencies, for a stiffness of 1
    double unitEnergy = 0;   ///< J at a strain of 1 throughout, for a stiffness of 1
    bool grows = false;      ///< It stiffens as it stretches, which the bound leaves out.
  };

  /// A FilledMesh may come with its filling.
  SoftTopology(SoftForm ownForm, const SoftProperties& own, std::optional<SolidFilling> filling);

  static SoftShape makeShape(SoftForm form, const SoftProperties& properties,
                             std::optional<SolidFilling> filling);
  static const SoftTopology& of(const SoftShape& shape) { return *shape.data_.pointer; }

  double massOf(std::size_t particle) const { return masses.empty() ? 1 : masses[particle]; }
  bool catchesAir() const { return !trianglesAt.starts.empty(); }
  bool mayTear() const { return properties.tearStrain != kInfinity; }
  bool hasPressure() const { return blownVolume6 != 0; }

  SoftForm form;
  SoftProperties properties;
  std::vector<double> masses;  ///< kg, by particle. Empty unless it has a density.
  std::array<Group, kStiffnessGroups> groups{};
  SoftElements elements;
  SoftFacets facets;
  bool isClosedSolid = false;   ///< Its triangles enclose its tetrahedra, and face out.
  ListsByParticle trianglesAt;  ///< Empty unless it has drag or lift.
  // For a mesh with pressure: six times the rest and target volumes, negative if it is inside out.
  double restVolume6 = 0;
  double blownVolume6 = 0;
  double size = 0;         ///< m: the diagonal of its bounds.
  std::uint64_t hash = 0;  ///< Of its form and properties.
};

// docs/snapshots.md gives the layout, which is frozen.
void writeSoftShape(ByteWriter& out, const SoftTopology& shape);
/// The first part of that, which leaves out a filling.
void writeSoftDefinition(ByteWriter& out, const SoftForm& form, const SoftProperties& properties);
SoftShape readSoftShape(ByteReader& in, std::size_t mostParticles);

template <std::size_t kEnds>
ListsByParticle ListsByParticle::of(std::size_t particles,
                                    std::span<const std::array<std::uint32_t, kEnds>> joins) {
  ListsByParticle lists{std::vector<std::uint32_t>(particles + 1),
                        std::vector<std::uint32_t>(kEnds * joins.size())};
  for (const auto& ends : joins) {
    for (const std::uint32_t end : ends) ++lists.starts[end];
  }
  for (std::size_t particle = 0; particle < particles; ++particle) {
    lists.starts[particle + 1] += lists.starts[particle];
  }
  for (auto index = static_cast<std::uint32_t>(joins.size()); index-- > 0;) {
    for (const std::uint32_t end : joins[index]) lists.items[--lists.starts[end]] = index;
  }
  return lists;
}

}  // namespace fieldstep::detail
