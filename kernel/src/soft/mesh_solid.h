#pragma once

#include <vector>

#include "geometry/src/triangle_tree.h"
#include "kernel/src/soft/mesh_shells.h"

namespace fieldstep::detail {

/// What a mesh encloses: the union of its shells, less its cavities. A shell that lies wholly
/// within another is a cavity, unless both were saved facing the same way throughout.
///
/// One thread at a time may use it, in the standard floating-point mode.
class MeshSolid {
 public:
  /// A stretch of a line that lies inside, as distances from the line's origin.
  struct Chord {
    double from = 0;
    double to = 0;
  };

  /// Some triangle has an area, and the mesh lies near the origin. Throws ParameterError if it is
  /// open or flat.
  MeshSolid(std::vector<Vec3> vertices, std::span<const Triangle> triangles);

  std::span<const Triangle> triangles() const { return shells_.triangles; }
  std::array<Vec3, 3> cornersOf(const Triangle& triangle) const;
  /// Places that are nearer to each other than this count as one.
  double tolerance() const { return tolerance_; }

  /// Lists the chords of a whole line, in order. `direction` is a unit vector. False, with no
  /// chords, if the line passes through a crack.
  bool findChords(Vec3 origin, Vec3 direction, std::vector<Chord>& chords) const;
  bool contains(Vec3 point) const;
  /// The way to the nearest point of the surface. If that is buried in another shell, the way out
  /// along the unit vector `outward` instead, or zero if that is longer than `reach`.
  Vec3 wayToSurface(Vec3 point, Vec3 outward, double reach) const;

 private:
  struct Crossing {
    double along;
    std::uint32_t shell;
    int winding;
  };

  void findCrossings(Vec3 origin, Vec3 direction) const;
  int windingAfter(const Crossing& crossing) const;
  void requireDepth() const;
  std::vector<Vec3> spreadPoints() const;
  void requireClosed(std::span<const Vec3> probes);
  std::vector<std::uint32_t> shellsAround(Vec3 point, Vec3 direction) const;
  void findCavities();
  double wayOut(Vec3 point, Vec3 direction) const;
  bool isBuried(Vec3 point, Vec3 outward) const;

  MeshShells shells_;
  TriangleTree surface_;
  BoundsTree tree_;
  std::vector<std::uint32_t> triangleOfItem_;
  std::vector<int> signs_;  // By shell: -1 for a cavity, and otherwise 1.
  double tolerance_ = 0;
  bool looseGoByParity_ = false;  // The loose triangles face both ways, so winding says nothing.
  bool hasBuriedFaces_ = false;

  // Scratch space.
  mutable std::vector<Crossing> crossings_;
  mutable std::vector<Chord> chords_;
  mutable std::vector<int> windings_;  // By shell. All zero between calls.
};

}  // namespace fieldstep::detail
