#pragma once

// Plain data that the per-ISA gravity kernels read.

#include "fields/src/field_op.h"
#include "fieldstep/gravity_field.h"
#include "geometry/src/shape_query.h"

namespace fieldstep::detail {

class TriangleTree;
class ZoneGrid;

inline constexpr std::size_t kNoRow = ~std::size_t{0};

/// A gravity field placed in world space. Members that all shapes read come first, for the cache.
struct GravityOp {
  GravityShape shape = GravityShape::Point;
  GravityFalloff falloff = GravityFalloff::Constant;
  Vec3 position;
  double strength = 0;
  double radius = 0;
  double reach = 0;        ///< The range, or infinity.
  double inverseSpan = 0;  ///< 1 / (range - radius)
  double priority = 0;
  std::size_t ownerRow = kNoRow;
  std::uint32_t groups = 0;
  bool adds = false;
  bool isRotated = false;

  Bounds bounds;  ///< The field reaches nothing outside these.
  Quat rotation;
  Vec3 unit;         ///< The axis, or the direction of the pull.
  Vec3 halfExtents;  ///< Infinite where there is no end. For an axis, Y is half of its length.
  const CurvePoint* curve = nullptr;
  std::size_t curveCount = 0;
  const Vec3* points = nullptr;
  const TriangleTree* longPath = nullptr;  ///< In place of `points`.
  const ShapeQuery* shapes = nullptr;
  std::size_t count = 0;  ///< Of points, or of shapes.
};

/// One axis of a ZoneGrid, whose cells wrap round.
struct ZoneAxis {
  double origin = 0;
  double cellsPerMetre = 0;
  std::uint32_t mask = 0;  ///< The table's length along it, less 1.
  std::uint32_t stride = 0;
};

/// What a Point field needs of its GravityOp, in one cache line.
struct alignas(64) PointZone {
  Vec3 position;
  double reach = -1;
  double strength = 0;
  double radius = 0;
  double inverseSpan = 0;
  double priority = 0;
};

/// The grid of a run whose ops are all points without a curve, an owner or groups, and agree in
/// their falloff and in how they combine.
struct PointZones {
  ZoneAxis axes[3];
  const std::uint32_t* starts = nullptr;   ///< Each cell's first entry, and then the end.
  const std::uint32_t* entries = nullptr;  ///< Zones' indices, times kTileRows.
  const PointZone* zones = nullptr;
  std::uint32_t idleEntry = 0;  ///< An entry whose zone reaches nothing, for idle lanes.
};

/// Consecutive ops, and optionally a grid that lists which of them can reach a point.
struct GravityRun {
  const GravityOp* begin = nullptr;
  const GravityOp* end = nullptr;
  const ZoneGrid* grid = nullptr;
  const PointZones* points = nullptr;  ///< The grid as PointZones, if the ops qualify.
};

/// The priority fields in order, and then the adding ones.
struct GravityProgram {
  Vec3 world;
  const GravityRun* begin = nullptr;
  const GravityRun* end = nullptr;
};

/// What the kernel needs to know of the sampled points, beyond what the tile holds.
struct GravitySubjects {
  std::uint32_t sharedGroups = kAllGroups;  ///< Used if there is no column of groups.
  bool areBodies = true;                    ///< Rows of the arena, which may own fields.
};

/// A tile's rows, for scalar code.
struct GravityRows {
  std::size_t first = 0;  ///< kNoRow if they are not bodies.
  std::size_t count = 0;
  const std::uint32_t* groups = nullptr;
  std::uint32_t sharedGroups = kAllGroups;
  const Vec3* positions = nullptr;
  Vec3* sums = nullptr;
  double* priorities = nullptr;
};

/// Adds to each row the gravity of only those ops that the run's grid lists for its cell.
void addZones(const GravityRun& run, const GravityRows& rows);

/// In the path's own frame.
PointProximity proximityToPath(const TriangleTree& path, Vec3 point);

/// The entry points of simd/gravity_kernels.cpp.
struct GravityKernels {
  /// For the rows from `first` on. `out` starts at that row.
  void (*gravityAt)(const GravityProgram& program, const SampledBodies& points, std::size_t first,
                    const GravitySubjects& subjects, double* out);
};

const GravityKernels& activeGravityKernels();

}  // namespace fieldstep::detail
