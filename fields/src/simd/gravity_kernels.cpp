// Sums gravity fields over a tile. Built once per instruction set.

#include "fields/src/simd/gravity_formulas.h"
#include "fields/src/simd/gravity_tile.h"
#include "fields/src/simd/point_zones.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// With fewer, it is quicker to sift the candidates first.
constexpr std::size_t kFewestLanesForPoints = 4;

/// The lanes of vector `i` that are in the op's groups, and do not own it.
Mask lanesUnder(const GravityOp& op, const FieldTile& tile, std::size_t i,
                std::size_t ownerInTile) {
  double exempt[kLanes];
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    exempt[lane] = i * kLanes + lane == ownerInTile ? 1 : 0;
  Real outside = load(exempt);
  if (tile.groups != nullptr)
    outside = choose(tile.outsideGroups(i, op.groups), Real(1.0), outside);
  return outside == Real(0.0);
}

/// For a point or an axis. Each vector is finished some turns after its root and division began.
template <class Take>
FIELDSTEP_INLINE void forEachCentralPull(const GravityOp& op, const FieldTile& tile, Take take) {
  constexpr std::size_t kLag = 2;  // A tile has at least that many.
  static_assert(kLag <= kBlockVectors);
  const std::size_t vectors = tile.vectors;
  Real distances[kTileVectors];
  Real inverses[kTileVectors];
  const auto start = [&](std::size_t i) {
    distances[i] = length(towardCenter(op, tile.position[i]));
    inverses[i] = Real(1.0) / distances[i];
  };
  const auto finish = [&](std::size_t i) {
    take(i, centralPull(op, towardCenter(op, tile.position[i]), distances[i], inverses[i]));
  };
  for (std::size_t i = 0; i < kLag; ++i) start(i);
  for (std::size_t i = kLag; i < vectors; ++i) {
    start(i);
    finish(i - kLag);
  }
  for (std::size_t i = vectors - kLag; i < vectors; ++i) finish(i);
}

/// The commonest field, on a tile with no body to leave out, with its choices compiled in.
template <bool Adds>
FIELDSTEP_FLATTEN void addPlanet(const GravityOp& shared, const FieldTile& tile, Real3* sums,
                                 Real* priorities) {
  GravityOp op = shared;
  op.shape = GravityShape::Point;
  op.falloff = GravityFalloff::InverseSquare;
  op.adds = Adds;
  forEachCentralPull(op, tile, [&](std::size_t i, const Pull& pull) {
    combine(op, pull.value, pull.reaches, sums[i], priorities[i]);
  });
}

FIELDSTEP_FLATTEN void addEverywhere(const GravityOp& shared, const FieldTile& tile,
                                     const GravitySubjects& subjects, Real3* sums,
                                     Real* priorities) {
  if (tile.groups == nullptr && (shared.groups & subjects.sharedGroups) == 0) return;
  const std::size_t ownerInTile = subjects.areBodies ? shared.ownerRow - tile.firstRow : kNoRow;
  const bool masked = tile.groups != nullptr || ownerInTile < tile.rows;
  if (!masked && shared.shape == GravityShape::Point &&
      shared.falloff == GravityFalloff::InverseSquare) {
    return (shared.adds ? addPlanet<true> : addPlanet<false>)(shared, tile, sums, priorities);
  }

  const GravityOp op = shared;  // A local, which no store can alias.
  const auto take = [&](std::size_t i, const Pull& pull) {
    const Mask reaches =
        masked ? both(pull.reaches, lanesUnder(op, tile, i, ownerInTile)) : pull.reaches;
    combine(op, pull.value, reaches, sums[i], priorities[i]);
  };
  if (op.shape < GravityShape::Direction) return forEachCentralPull(op, tile, take);
  for (std::size_t i = 0; i < tile.vectors; ++i) take(i, pullAt(op, tile.position[i]));
}

void addByGrid(const GravityRun& run, const FieldTile& tile, const GravitySubjects& subjects,
               Real3* sums, Real* priorities) {
  if (kLanes >= kFewestLanesForPoints && run.points != nullptr && tile.groups == nullptr) {
    if (subjects.sharedGroups != 0) addPointZones(*run.points, *run.begin, tile, sums, priorities);
    return;
  }
  alignas(64) double points[3 * kTileRows];
  alignas(64) double totals[3 * kTileRows];
  storeRows(tile.position, tile.rows, points);
  storeRows(sums, tile.rows, totals);
  addZones(run, {subjects.areBodies ? tile.firstRow : kNoRow, tile.rows, tile.groups,
                 subjects.sharedGroups, reinterpret_cast<const Vec3*>(points),
                 reinterpret_cast<Vec3*>(totals), reinterpret_cast<double*>(priorities)});
  loadRows(totals, tile.rows, sums, tile.vectors);
}

void gravityAt(const GravityProgram& program, const SampledBodies& points, std::size_t first,
               const GravitySubjects& subjects, double* out) {
  FieldTile tile;
  for (std::size_t row = first; row < points.count; row += kTileRows) {
    tile.cover(points, row, points.count);
    loadRows(points.positions + 3 * row, tile.rows, tile.position, tile.vectors);
    sumGravity(program, tile, subjects, tile.force);
    storeRows(tile.force, tile.rows, out + 3 * (row - first));
  }
}

}  // namespace

void sumGravity(const GravityProgram& program, const FieldTile& tile,
                const GravitySubjects& subjects, Real3* gravity) {
  Real priorities[kTileVectors];
  for (std::size_t i = 0; i < tile.vectors; ++i) {
    assign(gravity[i], spread(program.world) + zero3());
    priorities[i] = Real(-kInfinity);
  }
  for (const GravityRun* run = program.begin; run != program.end; ++run) {
    if (run->grid != nullptr) {
      addByGrid(*run, tile, subjects, gravity, priorities);
      continue;
    }
    for (const GravityOp* op = run->begin; op != run->end; ++op) {
      addEverywhere(*op, tile, subjects, gravity, priorities);
    }
  }
}

extern constinit const GravityKernels kGravityKernels{gravityAt};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
