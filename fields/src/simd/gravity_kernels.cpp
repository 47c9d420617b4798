// Sums gravity fields over a tile. Built once per instruction set.

#include "fields/src/simd/gravity_formulas.h"
#include "fields/src/simd/gravity_tile.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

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

FIELDSTEP_FLATTEN void addEverywhere(const GravityOp& shared, const FieldTile& tile,
                                     const GravitySubjects& subjects, Real3* sums,
                                     Real* priorities) {
  if (tile.groups == nullptr && (shared.groups & subjects.sharedGroups) == 0) return;
  const GravityOp op = shared;  // A local, which no store can alias.
  const std::size_t ownerInTile = subjects.areBodies ? op.ownerRow - tile.firstRow : kNoRow;
  const bool masked = tile.groups != nullptr || ownerInTile < tile.rows;
  const std::size_t vectors = tile.vectors;
  const auto take = [&](std::size_t i, const Pull& pull) {
    const Mask reaches =
        masked ? both(pull.reaches, lanesUnder(op, tile, i, ownerInTile)) : pull.reaches;
    combine(op, pull.value, reaches, sums[i], priorities[i]);
  };
  if (op.shape >= GravityShape::Direction) {
    for (std::size_t i = 0; i < vectors; ++i) take(i, pullAt(op, tile.position[i]));
    return;
  }

  // Each vector is finished some turns after its root and division were started.
  constexpr std::size_t kLag = 4;
  Separation started[kLag];
  for (std::size_t i = 0; i < vectors + kLag; ++i) {
    Separation& separation = started[i % kLag];
    if (i >= kLag) take(i - kLag, separation.pull(op));
    if (i < vectors) separation.measure(towardCenter(op, tile.position[i]));
  }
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
      addZones(*run, {kLanes, subjects.areBodies ? tile.firstRow : kNoRow, tile.rows, tile.groups,
                      subjects.sharedGroups, reinterpret_cast<const double*>(tile.position),
                      reinterpret_cast<double*>(gravity), reinterpret_cast<double*>(priorities)});
      continue;
    }
    for (const GravityOp* op = run->begin; op != run->end; ++op) {
      addEverywhere(*op, tile, subjects, gravity, priorities);
    }
  }
}

extern constinit const GravityKernels kGravityKernels{gravityAt};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
