#pragma once

// Plain data that the per-ISA gravity kernels read.

#include "fields/src/field_op.h"
#include "fieldstep/gravity_field.h"
#include "geometry/src/shape_query.h"

namespace fieldstep::detail {

class TriangleTree;
struct ZoneTable;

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

/// What a Point field needs of its GravityOp, in one cache line.
struct alignas(64) PointZone {
  Vec3 position;
  double reach = -1;
  double strength = 0;
  double radius = 0;
  double inverseSpan = 0;
  double priority = 0;
};

/// Consecutive ops that combine alike, and optionally a grid with a zone for each.
struct GravityRun {
  const GravityOp* begin = nullptr;
  const GravityOp* end = nullptr;
  const ZoneTable* grid = nullptr;
  /// The ops again, and then one that reaches nothing, for idle lanes. Null unless those that the
  /// grid lists are points of one falloff, without a curve, an owner or groups.
  const PointZone* points = nullptr;
  const GravityOp* firstPoint = nullptr;  ///< Of those.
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
