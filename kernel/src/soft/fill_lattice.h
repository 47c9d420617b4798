#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "fieldstep/soft_shape.h"

namespace fieldstep::detail {

/// Boxes over a mesh's bounds, each of five tetrahedra as in a Block. Its planes are about one
/// spacing apart, and pass through the mesh's larger faces that lie square to an axis.
///
/// Nodes are numbered as a Block's. A cell has the number of its lowest node, and its tetrahedra
/// are 5 * cell and the next four. Local coordinates start at the bounds and count in `unit()`.
class FillLattice {
 public:
  using Place = std::array<int, 3>;

  static constexpr std::uint32_t kNone = 0xFFFFFFFF;
  static constexpr std::uint32_t kPerCell = 5;

  /// Throws ParameterError.
  FillLattice(const TriangleMesh& mesh, double spacing);

  /// m: the spacing, or the longest side of the bounds if that is less.
  double unit() const { return unit_; }
  Vec3 toLocal(Vec3 point) const { return (point - origin_) / unit_; }

  std::uint32_t nodeCount() const { return static_cast<std::uint32_t>(nodes_[1]) * strides_[1]; }
  int cellsAlong(int axis) const { return nodes_[axis] - 1; }
  bool hasCell(Place place) const;
  std::uint32_t indexOf(Place place) const {
    return place[0] + place[1] * strides_[1] + place[2] * strides_[2];
  }
  Place placeOf(std::uint32_t index) const;
  Vec3 meshPoint(std::uint32_t node) const { return pointAmong(planes_, node); }
  Vec3 localPoint(std::uint32_t node) const { return pointAmong(localPlanes_, node); }

  /// In an order that may give a negative volume.
  Tetrahedron cornersOf(std::uint32_t tetrahedron) const;
  /// Across the face opposite each corner. None at the lattice's sides.
  std::array<std::uint32_t, 4> neighboursOf(std::uint32_t tetrahedron) const;

  // These take a local point. One outside the lattice counts as the nearest that is inside.
  Place cellAt(Vec3 point) const;
  std::uint32_t tetrahedronAt(Vec3 point) const;

  /// Calls `visit(cell)` for the cells from `least` to `most` that exist, in order.
  template <class Visit>
  void forEachCell(Place least, Place most, Visit visit) const {
    for (int y = least[1]; y <= most[1]; ++y) {
      for (int z = least[2]; z <= most[2]; ++z) {
        for (int x = least[0]; x <= most[0]; ++x) {
          if (hasCell({x, y, z})) visit(indexOf({x, y, z}));
        }
      }
    }
  }

 private:
  using Planes = std::array<std::vector<double>, 3>;

  Vec3 pointAmong(const Planes& planes, std::uint32_t node) const;

  Vec3 origin_;
  double unit_ = 0;
  Planes planes_;
  Planes localPlanes_;
  Place nodes_{};
  std::array<std::uint32_t, 3> strides_{};
};

}  // namespace fieldstep::detail
