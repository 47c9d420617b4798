// Sums gravity fields over a tile. Built once per instruction set.

#include "fields/src/simd/gravity_tile.h"
#include "fields/src/simd/point_zones.h"
#include "fields/src/simd/zone_pairs.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

/// With fewer lanes, pairing, which culls candidates first, beats addPointZones.
constexpr std::size_t kFewestLanesForPoints = 4;

/// The row of the op's owner, from the tile's first. It may be beyond the tile.
FIELDSTEP_INLINE std::size_t ownerInTile(const GravityOp& op, const FieldTile& tile,
                                         const GravitySubjects& subjects) {
  return subjects.areBodies ? op.ownerRow - tile.firstRow : kNoRow;
}

/// Whether an op needs its lanesUnder.
FIELDSTEP_INLINE bool exemptsSome(const FieldTile& tile, std::size_t owner) {
  return tile.groups != nullptr || owner < tile.rows;
}

/// The lanes of vector `i` that are in the op's groups, and do not own it.
Mask lanesUnder(const GravityOp& op, const FieldTile& tile, std::size_t i, std::size_t owner) {
  double exempt[kLanes];
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    exempt[lane] = i * kLanes + lane == owner ? 1 : 0;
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
  const std::size_t owner = ownerInTile(shared, tile, subjects);
  const bool masked = exemptsSome(tile, owner);
  GravityOp op = shared;  // A copy, which no store can alias.
  const auto take = [&](std::size_t i, Pull pull) {
    if (masked) pull.reaches = both(pull.reaches, lanesUnder(op, tile, i, owner));
    assign(sums.sums[i], sums.with(op, i, pull));
  };
  if (op.shape < GravityShape::Direction) {
    return forEachCentralPull(
        op, tile, [&](const Real3& position) { return towardCenter(op, position); }, take);
  }
  for (std::size_t i = 0; i < tile.vectors; ++i) take(i, pullAt(op, tile.position[i]));
}

FIELDSTEP_INLINE bool missesAll(const GravityOp& op, const FieldTile& tile,
                                const GravitySubjects& subjects) {
  return tile.groups == nullptr && (op.groups & subjects.sharedGroups) == 0;
}

/// A pass over the whole tile.
FIELDSTEP_INLINE void addField(const GravityOp& op, const FieldTile& tile,
                               const GravitySubjects& subjects, GravitySums& sums) {
  if (missesAll(op, tile, subjects)) return;
  isPlanetFor(op, tile, subjects) ? storePlanet(op, tile, sums)
                                  : addEverywhere(op, tile, subjects, sums);
  sums.world = nullptr;
}

FIELDSTEP_FLATTEN void addPairedZones(const GravityRun& run, const FieldTile& tile,
                                      const GravitySubjects& subjects, Real3* filled,
                                      Real* priorities) {
  GravitySums sums{filled, priorities, nullptr};
  const auto near = [&](PairSpan pairs) {
    for (const std::uint32_t* pair = pairs.begin; pair != pairs.end; ++pair) {
      const GravityOp& op = run.begin[zoneOfPair(*pair)];
      if (missesAll(op, tile, subjects)) continue;
      const std::size_t i = vectorOfPair(*pair);
      Pull pull = pullAt(op, tile.position[i]);
      if (const std::size_t owner = ownerInTile(op, tile, subjects); exemptsSome(tile, owner))
        pull.reaches = both(pull.reaches, lanesUnder(op, tile, i, owner));
      combine(op, pull, filled[i], priorities[i]);
    }
  };
  forEachZone(*run.grid, tile, near,
              [&](std::size_t zone) { addField(run.begin[zone], tile, subjects, sums); });
}

void addByGrid(const GravityRun& run, const FieldTile& tile, const GravitySubjects& subjects,
               Real3* sums, Real* priorities) {
  if (kLanes < kFewestLanesForPoints || run.points == nullptr || tile.groups != nullptr)
    return addPairedZones(run, tile, subjects, sums, priorities);
  if (subjects.sharedGroups == 0) return;
  const ZoneTable& table = *run.grid;
  ZoneLists lists(table, tile);
  GravitySums filled{sums, priorities, nullptr};
  for (const std::uint32_t* wide = table.wide; *wide != table.count; ++wide) {
    addPointZones(run, tile, lists.takeBefore(*wide, table, tile), sums, priorities);
    addField(run.begin[*wide], tile, subjects, filled);
  }
  addPointZones(run, tile, lists, sums, priorities);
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
      addField(*op, tile, subjects, sums);
    }
  }
  fill();
}

extern constinit const GravityKernels kGravityKernels{gravityAt};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
