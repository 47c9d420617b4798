// The passes that store their sums, and the columns that a pass reads. Built once per instruction
// set.

#include "fields/src/simd/field_pass.h"

#include "fields/src/custom_sampling.h"
#include "fields/src/simd/volumes.h"
#include "fields/src/simd/zone_pairs.h"
#include "fieldstep/custom_field.h"
#include "layouts/src/simd/overflow_watch.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

struct StoreSums {
  using Layout = InLanes;
  static constexpr std::size_t rounds = 1;
  static constexpr unsigned kSum = kResumes | kCarries | kScalesByMass;
  static constexpr unsigned kFaded = kResumes | kScalesByMass | kSkips | kWeighs;
  static constexpr unsigned kAll = kSum | kFaded | kSumsRates;
  static constexpr unsigned kSparse = kFaded | kSumsRates | kIsSparse;
  static constexpr Loops<kResumes, kResumes | kScalesByMass, kResumes | kScalesByMass | kSumsRates,
                         kResumes | kScalesByMass | kSkips, kFaded, kSum | kSumsRates, kAll,
                         kSparse>
      kLoops{};
  static constexpr Loops<0, kResumes, kCarries, kCarries | kScalesByMass,
                         kCarries | kScalesByMass | kSumsRates, kResumes | kScalesByMass,
                         kResumes | kScalesByMass | kSumsRates, kSum | kSumsRates,
                         kResumes | kSkips, kFaded, kFaded | kSumsRates, kAll, kSparse>
      kLinearLoops{};

  StateRows state;
  Real3* sums;
  Real* rates;

  FIELDSTEP_INLINE void beginRound(bool /*isLast*/) const {}
  template <bool kHasRate>
  FIELDSTEP_INLINE void take(std::size_t i, const Real3& sum, Real rate) const {
    assign(sums[i], sum);
    if (kHasRate) rates[i] = rate;
  }
  FIELDSTEP_INLINE void finish(StoreSums& /*original*/) const {}
};

/// Shows the field only the vectors that are in `reached`.
void sampleSparseCustom(const FieldOp& op, double time, FieldTile& tile) {
  alignas(64) double positions[3 * kTileRows];
  alignas(64) double velocities[3 * kTileRows];
  alignas(64) double values[3 * kTileRows];
  std::uint32_t groups[kTileRows];
  std::uint64_t ids[kTileRows];
  std::size_t count = 0;
  tile.forVisited([&](std::size_t i) {
    store3(positions + 3 * count, tile.position[i]);
    store3(velocities + 3 * count, tile.velocity[i]);
    for (std::size_t row = i * kLanes; row < (i + 1) * kLanes && row < tile.rows; ++row, ++count) {
      if (op.masked) groups[count] = tile.groups[row];
      if (op.readsIds) ids[count] = tile.idAt(row);
    }
  });
  sampleCustomTile(op, {positions, velocities, groups, count, 0, ids}, time, values);
  std::size_t done = 0;
  tile.forVisited([&](std::size_t i) {
    loadRows(values + 3 * done, count - done < kLanes ? count - done : kLanes, &tile.values[i]);
    done += kLanes;
  });
}

void samplePureCustom(const FieldOp& op, double time, FieldTile& tile) {
  const StateRows state = tile.state();
  if (!op.masked && op.volumeCount == 0 && !op.readsIds &&
      op.custom->sampleLanes({kLanes, tile.vectors, state.positions, state.velocities, time,
                              reinterpret_cast<double*>(tile.values)})) {
    return;
  }
  if (tile.isSparse) return sampleSparseCustom(op, time, tile);
  alignas(64) double positions[3 * kTileRows];
  alignas(64) double velocities[3 * kTileRows];
  alignas(64) double values[3 * kTileRows];
  storeRows(tile.position, tile.rows, positions);
  storeRows(tile.velocity, tile.rows, velocities);
  sampleCustomTile(op, {positions, velocities, tile.groups, tile.rows, tile.firstValue, tile.ids},
                   time, values);
  loadRows(values, tile.rows, tile.values);
}

template <class Functor>
FIELDSTEP_FLATTEN void sampleHeavy(Functor formula, double time, FieldTile& tile) {
  const bool isSparse = tile.isSparse;
  const auto vectorAt = [&](std::size_t n) { return isSparse ? tile.reached[n] : n; };
  forEachValue(
      formula, isSparse ? tile.reachedCount : tile.vectors,
      [&](std::size_t n) { return sampleOf<InLanes>(tile.state(), vectorAt(n), time); },
      [&](std::size_t n, const Real3& value) { assign(tile.values[vectorAt(n)], value); });
}

void noteCulprit(const FieldOp& op, FieldTile& tile) {
  tile.forVisited([&](std::size_t i) {
    const auto areFinite = [](const Real3& v) { return dot(v * Real(0.0), v) == Real(0.0); };
    Mask fails = both(both(areFinite(tile.position[i]), areFinite(tile.velocity[i])),
                      opposite(areFinite(tile.values[i])));
    if (op.isLimited) fails = both(fails, opposite(tile.skipped[i]));
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      std::uint32_t& culprit = tile.culprits[i * kLanes + lane];
      if (culprit == 0 && (bitsOf(fails) >> lane & 1) != 0) culprit = op.entry + 1;
    }
  });
}

/// For an op that isSampledInZone.
void loadWithinVolumes(const FieldOp& op, FieldTile& tile) {
  tile.forVisited([&](std::size_t i) {
    const std::size_t left = tile.rows - i * kLanes;
    Real3& value = tile.values[i];
    loadRows(op.values + 3 * (tile.firstValue + i * kLanes), left < kLanes ? left : kLanes, &value);
    for (std::size_t level = 0; level < op.volumeCount; ++level)
      assign(value, zeroWhere(isOutside(depthIn(op.volumes[level], tile.position[i])), value));
  });
}

void sampleCostly(const FieldOp& op, double time, FieldTile& tile) {
  if (op.formula.drag != 0)
    tile.forVisited([&](std::size_t i) { tile.valueRate[i] = Real(op.formula.drag); });
  if (op.formula.kind == kRoutineKind) {
    runRoutine(op.call, time, tile);
    if (tile.formulaShare != 1 && op.call.isNonlinearForce)
      tile.forVisited(
          [&](std::size_t i) { assign(tile.values[i], tile.values[i] * Real(tile.formulaShare)); });
    if (tile.culprits != nullptr) noteCulprit(op, tile);
    return;
  }
  if (op.formula.kind == kPureCustomKind) return samplePureCustom(op, time, tile);
  if (op.isSampledInZone) return loadWithinVolumes(op, tile);
  if (op.formula.kind == kPrecomputedKind) {
    prefetch(op.values + 3 * tile.firstValue, 3 * kTileRows, 3 * tile.rows);
    return loadRows(op.values + 3 * tile.firstValue, tile.rows, tile.values);
  }
  withFormula(op.formula, [&]<class Functor>(const Functor& formula) {
    if constexpr (Functor::kCost == Cost::Heavy) sampleHeavy(formula, time, tile);
  });
}

/// Fills the tile's `values` and `valueRate`, weighted by the volumes before its `lastSoftVolume`.
void sampleColumn(const FieldOp& op, double time, FieldTile& tile) {
  if (op.formula.isCostly) {
    sampleCostly(op, time, tile);
  } else {
    const FieldOp bare{.formula = op.formula};
    StoreSums sink{tile.state(), tile.values, tile.valueRate};
    runPass({&bare, &kOpOfNothing, 0}, kSumsRates | (tile.isSparse ? kIsSparse : 0), tile, sink,
            time);
  }
  if (op.custom != nullptr) return;
  const Volume* const end =
      op.lastSoftVolume != nullptr ? op.lastSoftVolume : op.volumes + op.volumeCount;
  for (const Volume* inner = op.volumes; inner != end; ++inner) {
    if (inner->falloff == 0) continue;
    tile.forVisited([&](std::size_t i) {
      const Real weight = weightIn(*inner, tile.position[i]);
      assign(tile.values[i], tile.values[i] * weight);
      if (op.formula.drag != 0) tile.valueRate[i] = tile.valueRate[i] * weight;
    });
  }
}

template <VolumeShape kShape>
FIELDSTEP_FLATTEN void findWeights(const Volume& shared, FieldTile& tile) {
  Volume volume = shared;  // A copy, which no store can alias.
  volume.shape = kShape;
  tile.forVisited([&](std::size_t i) { tile.weight[i] = weightIn(volume, tile.position[i]); });
}

void addWholePass(const FieldPass& pass, double time, FieldTile& tile) {
  findReached(*pass.op, time, tile);
  addPass(pass, time, tile);
}

/// A place with a NaN is outside no volume, and a custom field's zero times a mass may be NaN.
bool canCull(const FieldProgram& program, const FieldTile& tile) {
  OverflowWatch watch;
  for (std::size_t i = 0; i < tile.vectors; ++i)
    watch.see(program.readsMass ? tile.position[i] * tile.mass[i] : valueOf(tile.position[i]));
  return !watch.alarmed();
}

/// Runs the passes of those pairs, each over the vectors of its own.
void addPairs(const FieldPass* passes, PairSpan pairs, double time, FieldTile& tile) {
  constexpr std::ptrdiff_t kAhead = 2;  // Pairs. An op is fetched first, and then its volumes.
  for (const std::uint32_t* pair = pairs.begin; pair != pairs.end;) {
    if (pairs.end - pair > 2 * kAhead) {
      prefetch(reinterpret_cast<const double*>(passes[zoneOfPair(pair[2 * kAhead])].op), 0,
               sizeof(FieldOp) / sizeof(double));
      const Volume* volume = passes[zoneOfPair(pair[kAhead])].op->volumes;
      prefetchLine(volume, 0);
      prefetchLine(volume, sizeof(Volume) - 1);
    }
    const std::uint32_t zone = zoneOfPair(*pair);
    std::size_t count = 0;
    do {
      tile.reached[count++] = static_cast<std::uint16_t>(vectorOfPair(*pair));
    } while (++pair != pairs.end && zoneOfPair(*pair) == zone);
    tile.reachedCount = count;
    narrowReached(*passes[zone].op, time, tile);
    addPass(passes[zone], time, tile);
  }
}

/// Runs all passes but the last. Leaving one out changes no more than the sign of a sum's zero.
[[gnu::noinline]] void addZonePasses(const FieldProgram& program, double time, FieldTile& tile) {
  forEachZone(
      *program.zones, tile, [&](PairSpan pairs) { addPairs(program.passes, pairs, time, tile); },
      [&](std::size_t zone) { addWholePass(program.passes[zone], time, tile); });
}

}  // namespace

void preparePass(const FieldOp& op, double time, FieldTile& tile) {
  if (op.isColumn) sampleColumn(op, timeWithin(op, time), tile);
  if (const Volume* soft = op.lastSoftVolume) {
    (soft->shape == VolumeShape::Box ? findWeights<VolumeShape::Box>
                                     : findWeights<VolumeShape::Sphere>)(*soft, tile);
  }
  if (!op.isBrief) return;
  const Real share(shareAt(op, time, tile.span));
  tile.forVisited([&](std::size_t i) { tile.weight[i] = share; });
}

void addPass(const FieldPass& pass, double time, FieldTile& tile) {
  const FieldOp& op = *pass.op;
  const bool resumes = (pass.work & kResumes) != 0;
  StoreSums sink{tile.state(), op.gyrates ? tile.magnetic : tile.force, tile.dragRate};
  const auto ratesOf = [&](const FieldPass& one) {
    const bool sets =
        (one.work & kResumes) == 0 || one.op->formula.drag != 0 || one.rider->formula.drag != 0;
    return tile.sumsRates && !op.gyrates && sets ? kSumsRates : 0;
  };
  if (!tile.isSparse) {
    preparePass(op, time, tile);
    return runPass(pass, pass.work | ratesOf(pass), tile, sink, time);
  }

  // A sparse pass adds to sums that are there already. Its rider, or nothing, starts them.
  if (!resumes) {
    const FieldPass first{pass.rider, &kOpOfNothing, pass.rider->byMass ? kScalesByMass : 0};
    runPass(first, first.work | ratesOf(first), tile, sink, time);
  }
  if (tile.reachedCount == 0) return;
  preparePass(op, time, tile);
  const FieldPass rest{&op, &kOpOfNothing, (pass.work & ~kCarries) | kResumes | kIsSparse};
  runPass(rest, rest.work, tile, sink, time);
}

void sumPasses(const FieldProgram& program, const FieldPass* end, double time, FieldTile& tile) {
  const FieldPass* pass = program.passes;
  if (program.zones != nullptr && canCull(program, tile)) {
    addZonePasses(program, time, tile);
    pass = program.passesEnd - 1;
  }
  for (; pass != end; ++pass) addWholePass(*pass, time, tile);
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
