// Sums gravity fields over a tile. Built once per instruction set.

#include "fields/src/simd/gravity_tile.h"
#include "fields/src/simd/point_zones.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// With fewer lanes, the scalar addZones, which culls candidates first, beats addPointZones.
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

FIELDSTEP_FLATTEN void storePlanet(const GravityOp& op, const FieldTile& tile, GravitySums sums) {
  addPlanet(op, tile, sums, [&](std::size_t i, const Real3& sum) { assign(sums.sums[i], sum); });
}

FIELDSTEP_FLATTEN void addEverywhere(const GravityOp& shared, const FieldTile& tile,
                                     const GravitySubjects& subjects, GravitySums sums) {
  const std::size_t ownerInTile = subjects.areBodies ? shared.ownerRow - tile.firstRow : kNoRow;
  const bool masked = tile.groups != nullptr || ownerInTile < tile.rows;
  GravityOp op = shared;  // A copy, which no store can alias.
  const auto take = [&](std::size_t i, Pull pull) {
    if (masked) pull.reaches = both(pull.reaches, lanesUnder(op, tile, i, ownerInTile));
    assign(sums.sums[i], sums.with(op, i, pull));
  };
  if (op.shape < GravityShape::Direction) {
    return forEachCentralPull(
        op, tile, [&](const Real3& position) { return towardCenter(op, position); }, take);
  }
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
  loadRows(totals, tile.rows, sums);
}

void gravityAt(const GravityProgram& program, const SampledBodies& points, std::size_t first,
               const GravitySubjects& subjects, double* out) {
  FieldTile tile;
  for (std::size_t row = first; row < points.count; row += kTileRows) {
    tile.cover(points, row, points.count);
    loadRows(points.positions + 3 * row, tile.rows, tile.position);
    GravitySums sums{tile.force, tile.weight, &program.world};
    sumGravity(program, tile, subjects, sums);
    storeRows(tile.force, tile.rows, out + 3 * (row - first));
  }
}

}  // namespace

void sumGravity(const GravityProgram& program, const FieldTile& tile,
                const GravitySubjects& subjects, GravitySums& sums, const GravityOp* last) {
  const auto fill = [&] {
    for (std::size_t i = 0; sums.world != nullptr && i < tile.vectors; ++i) {
      assign(sums.sums[i], spread(*sums.world) + zero3());
      sums.priorities[i] = Real(-kInfinity);
    }
    sums.world = nullptr;
  };
  for (const GravityRun* run = program.begin; run != program.end; ++run) {
    if (run->grid != nullptr) {
      fill();
      addByGrid(*run, tile, subjects, sums.sums, sums.priorities);
      continue;
    }
    for (const GravityOp* op = run->begin; op != run->end; ++op) {
      if (op == last) return;
      if (tile.groups == nullptr && (op->groups & subjects.sharedGroups) == 0) continue;
      isPlanetFor(*op, tile, subjects) ? storePlanet(*op, tile, sums)
                                       : addEverywhere(*op, tile, subjects, sums);
      sums.world = nullptr;
    }
  }
  fill();
}

extern constinit const GravityKernels kGravityKernels{gravityAt};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
