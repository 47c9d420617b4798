#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fieldstep/shapes.h"

namespace fieldstep::detail {

/// A mesh's triangles, sorted into closed shells. Those of one shell are all wound the same way.
struct MeshShells {
  /// The shell of the triangles that close up with no others edge to edge, as at a crack, a
  /// T-junction or a wall between two solids. They stay as they were saved.
  static constexpr std::uint32_t kLoose = 0;

  std::vector<Triangle> triangles;  ///< Each has an area.
  std::vector<std::uint32_t> shellOfTriangle;
  /// By shell, as it was saved: 1 if it faces out, -1 if it faces in, and 0 if it does both.
  std::vector<int> facings;
};

/// False also for a triangle so thin that rounding would decide its normal.
bool spansArea(Vec3 a, Vec3 b, Vec3 c);

/// Vertices on one spot count as one. A closed shell keeps one copy of a repeated triangle.
MeshShells meshShellsOf(std::span<const Vec3> vertices, std::span<const Triangle> triangles);

}  // namespace fieldstep::detail
