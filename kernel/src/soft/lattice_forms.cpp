// Ropes, cloths and blocks.

#include <algorithm>
#include <string>

#include "kernel/src/state/soft_topology.h"
#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

struct LatticePoint {
  int x = 0;
  int y = 0;
  int z = 0;

  friend LatticePoint operator+(LatticePoint a, LatticePoint b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  bool isEven() const { return (x + y + z) % 2 == 0; }
};

constexpr LatticePoint kSteps[] = {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}};
constexpr LatticePoint kDiagonals[] = {{1, 0, 1},  {-1, 0, 1}, {1, 1, 0},
                                       {-1, 1, 0}, {0, 1, 1},  {0, 1, -1}};

std::size_t checkedCount(const char* name, std::size_t count) {
  if (count < 2) throw ParameterError(name, "must be at least 2, but is " + std::to_string(count));
  return count;
}

class Lattice {
 public:
  Lattice(const char* name, std::size_t columns, std::size_t layers, std::size_t rows,
          double spacing)
      : size_{static_cast<int>(columns), static_cast<int>(layers), static_cast<int>(rows)} {
    const double count =
        static_cast<double>(columns) * static_cast<double>(layers) * static_cast<double>(rows);
    if (count > kMostSoftParticles) refuse(name, "few enough for 2^24 particles in all", count);
    requirePositive("spacing", spacing);
    // Tetrahedra square their face areas, which must neither overflow nor underflow.
    if (spacing < 1e-50 || spacing > 1e50) refuse("spacing", "from 1e-50 to 1e50", spacing);
    mesh.meanSpacing = spacing;
    forEachSite([&](LatticePoint site) {
      mesh.points.push_back({site.x * spacing, site.y * spacing, site.z * spacing});
    });
  }

  template <class Visit>
  void forEachSite(Visit visit) const {
    for (int y = 0; y < size_.y; ++y) {
      for (int z = 0; z < size_.z; ++z) {
        for (int x = 0; x < size_.x; ++x) visit(LatticePoint{x, y, z});
      }
    }
  }

  bool contains(LatticePoint site) const {
    return site.x >= 0 && site.y >= 0 && site.z >= 0 && site.x < size_.x && site.y < size_.y &&
           site.z < size_.z;
  }
  std::uint32_t operator[](LatticePoint site) const {
    return (site.y * size_.z + site.z) * size_.x + site.x;
  }

  /// A block needs only one diagonal on each face: the one that its tetrahedra have.
  void addLinks(const SoftProperties& properties) {
    const bool solid = size_.y > 1;
    for (const LatticePoint step : kSteps) addFamily(step, properties.compliance, false);
    for (const LatticePoint step : kDiagonals) {
      addFamily(step, properties.shearCompliance.value_or(properties.compliance), solid);
    }
    mesh.firstBendingLink = mesh.links.size();
    for (const LatticePoint step : kSteps) addFamily(step + step, properties.bendCompliance, false);
  }

  /// Adds the tetrahedron, and as triangles any of its faces that lie on the block's surface.
  void addTetrahedron(std::array<LatticePoint, 4> sites) {
    const auto cornersOf = [&] {
      return Tetrahedron{(*this)[sites[0]], (*this)[sites[1]], (*this)[sites[2]],
                         (*this)[sites[3]]};
    };
    if (Volume6(mesh.points, cornersOf()).value < 0) std::swap(sites[2], sites[3]);
    const auto& [a, b, c, d] = sites;
    mesh.tetrahedra.push_back(cornersOf());
    for (const auto& face : {std::array{b, c, d}, {a, d, c}, {a, b, d}, {a, c, b}}) {
      if (liesOnSurface(face))
        mesh.triangles.push_back({(*this)[face[0]], (*this)[face[1]], (*this)[face[2]]});
    }
  }

  SoftMesh mesh;

 private:
  void addFamily(LatticePoint step, double compliance, bool evenOnly) {
    // A cloth's diagonals are listed for even rows and then odd ones.
    const bool byRows = size_.y == 1 && step.x != 0 && step.z != 0;
    for (int parity = 0; parity < (byRows ? 2 : 1); ++parity) {
      forEachSite([&](LatticePoint site) {
        if (contains(site + step) && (!evenOnly || site.isEven()) &&
            (!byRows || site.z % 2 == parity))
          mesh.links.push_back({(*this)[site], (*this)[site + step]});
      });
    }
    mesh.endFamily(compliance);
  }

  bool liesOnSurface(const std::array<LatticePoint, 3>& face) const {
    const auto isOnSide = [&](int LatticePoint::*axis) {
      const int at = face[0].*axis;
      return (at == 0 || at == size_.*axis - 1) && face[1].*axis == at && face[2].*axis == at;
    };
    return isOnSide(&LatticePoint::x) || isOnSide(&LatticePoint::y) || isOnSide(&LatticePoint::z);
  }

  LatticePoint size_;
};

}  // namespace

SoftMesh softMeshOf(const Rope& rope, const SoftProperties& properties) {
  Lattice lattice("count", checkedCount("count", rope.count), 1, 1, rope.spacing);
  lattice.addLinks(properties);
  lattice.mesh.looseLinks = lattice.mesh.firstBendingLink;
  return std::move(lattice.mesh);
}

SoftMesh softMeshOf(const Cloth& cloth, const SoftProperties& properties) {
  const std::size_t rows = checkedCount("rows", cloth.rows);
  Lattice lattice("rows", checkedCount("columns", cloth.columns), 1, rows, cloth.spacing);
  lattice.addLinks(properties);
  lattice.forEachSite([&](LatticePoint site) {
    if (!lattice.contains(site + LatticePoint{1, 0, 1})) return;
    const std::uint32_t far = lattice[site + LatticePoint{1, 0, 1}];
    lattice.mesh.triangles.push_back({lattice[site], lattice[site + LatticePoint{0, 0, 1}], far});
    lattice.mesh.triangles.push_back({lattice[site], far, lattice[site + LatticePoint{1, 0, 0}]});
  });
  return std::move(lattice.mesh);
}

SoftMesh softMeshOf(const Block& block, const SoftProperties& properties) {
  const std::size_t layers = checkedCount("layers", block.layers);
  const std::size_t rows = checkedCount("rows", block.rows);
  Lattice lattice("rows", checkedCount("columns", block.columns), layers, rows, block.spacing);
  lattice.addLinks(properties);
  // Five tetrahedra per cell: the four even corners, and each odd corner with its neighbours.
  lattice.forEachSite([&](LatticePoint cell) {
    if (!lattice.contains(cell + LatticePoint{1, 1, 1})) return;
    const auto corner = [&](int bits) {
      return cell + LatticePoint{bits & 1, bits >> 1 & 1, bits >> 2};
    };
    std::array<LatticePoint, 4> middle;
    std::size_t found = 0;
    for (int bits = 0; bits < 8; ++bits) {
      if (corner(bits).isEven()) {
        middle[found++] = corner(bits);
      } else {
        lattice.addTetrahedron(
            {corner(bits), corner(bits ^ 1), corner(bits ^ 2), corner(bits ^ 4)});
      }
    }
    lattice.addTetrahedron(middle);
  });
  return std::move(lattice.mesh);
}

}  // namespace fieldstep::detail
