// The passes that store their sums, and the columns that a pass reads. Built once per instruction
// set.

#include "fields/src/simd/field_pass.h"

#include "fields/src/custom_sampling.h"
#include "fields/src/simd/volumes.h"
#include "fieldstep/custom_field.h"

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

void samplePureCustom(const FieldOp& op, double time, FieldTile& tile) {
  const StateRows state = tile.state();
  if (!op.masked && op.volumeCount == 0 && !op.readsIds &&
      op.custom->sampleLanes({kLanes, tile.vectors, state.positions, state.velocities, time,
                              reinterpret_cast<double*>(tile.values)})) {
    return;
  }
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

void sampleCostly(const FieldOp& op, double time, FieldTile& tile) {
  for (std::size_t i = 0; tile.isSparse && i < tile.vectors; ++i) assign(tile.values[i], zero3());
  for (std::size_t i = 0; op.formula.drag != 0 && i < tile.vectors; ++i)
    tile.valueRate[i] = Real(op.formula.drag);
  if (tile.isSparse && tile.reachedCount == 0) return;
  if (op.formula.kind == kRoutineKind) {
    runRoutine(op.call, time, tile);
    if (tile.formulaShare != 1 && op.call.isNonlinearForce)
      tile.forVisited(
          [&](std::size_t i) { assign(tile.values[i], tile.values[i] * Real(tile.formulaShare)); });
    if (tile.culprits != nullptr) noteCulprit(op, tile);
    return;
  }
  if (op.formula.kind == kPureCustomKind) return samplePureCustom(op, time, tile);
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
    runPass({&bare, &kOpOfNothing, 0}, kSumsRates, tile, sink, time);
  }
  if (op.custom != nullptr) return;
  const Volume* const end =
      op.lastSoftVolume != nullptr ? op.lastSoftVolume : op.volumes + op.volumeCount;
  for (const Volume* inner = op.volumes; inner != end; ++inner) {
    for (std::size_t i = 0; inner->falloff != 0 && i < tile.vectors; ++i) {
      const Real weight = weightIn(*inner, tile.position[i]);
      assign(tile.values[i], tile.values[i] * weight);
      if (op.formula.drag != 0) tile.valueRate[i] = tile.valueRate[i] * weight;
    }
  }
}

template <VolumeShape kShape>
FIELDSTEP_FLATTEN void findWeights(const Volume& shared, FieldTile& tile) {
  Volume volume = shared;  // A copy, which no store can alias.
  volume.shape = kShape;
  tile.forVisited([&](std::size_t i) { tile.weight[i] = weightIn(volume, tile.position[i]); });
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
  for (const FieldPass* pass = program.passes; pass != end; ++pass) {
    findReached(*pass->op, time, tile);
    addPass(*pass, time, tile);
  }
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
