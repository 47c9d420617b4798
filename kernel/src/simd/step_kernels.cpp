// The fused step. Built once per instruction set.
//
// Overflow is looked for in positions alone. A non-finite velocity spoils its position in the same
// substep, and a non-finite position never recovers.

#include "kernel/src/simd/light_step.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

constexpr std::size_t kPrefetchSteps = 24;

/// Rows in the arenas that a sweep reads on its way in, or writes on its way out. Null for neither.
struct ArenaRows {
  double* positions = nullptr;
  double* velocities = nullptr;
};

/// Those that are non-finite, of the rows from `first`, whose positions are given. Returns whether
/// there is one.
bool reportRows(const StepJob& job, const double* positions, std::size_t first, std::size_t rows,
                std::uint64_t step, Overflow& earliest) {
  bool found = false;
  for (std::size_t i = 0; i < 3 * rows; ++i) {
    if (__builtin_isfinite(positions[i])) continue;
    const std::size_t row = first + i / 3;
    keepEarliest(earliest, {step, job.ids != nullptr ? job.ids[row] : job.rowsBefore + row, row});
    found = true;
  }
  return found;
}

/// One substep of a tile: adds the light ops in [begin, end) and integrates. Returns whether what
/// it wrote to `to` may be non-finite.
///
/// Each block is integrated one turn after its fields were started. Square roots and divisions
/// then overlap the transposition and integration of their neighbours, instead of stalling them.
template <bool TouchesArenas, class Scheme>
FIELDSTEP_FLATTEN bool sweep(const Scheme& shared, const FieldOp* begin, const FieldOp* end,
                             bool resume, ArenaRows from, ArenaRows to, StepTile& tile) {
  const Scheme scheme = shared;  // A local, which no store can alias.
  const std::size_t vectors = tile.vectors;
  const UpcomingRows upcoming = tile.upcoming;
  OverflowWatch watch;
  for (std::size_t next = 0; next <= vectors; next += kBlockVectors) {
    if (next != vectors) {
      if (TouchesArenas) {
        prefetch(upcoming.positions, 3 * kLanes * next, 3 * kBlockRows);
        prefetch(upcoming.velocities, 3 * kLanes * next, 3 * kBlockRows);
      }
      if (TouchesArenas && from.positions != nullptr) {
        for (std::size_t k = 0; k < kBlockVectors; ++k) {
          assign(tile.position[next + k], load3(from.positions + 3 * kLanes * (next + k)));
          assign(tile.velocity[next + k], load3(from.velocities + 3 * kLanes * (next + k)));
        }
      }
      addLightOps<Scheme::kUsesAttributes>(begin, end, resume, tile, next);
    }
    if (next == 0) continue;
    for (std::size_t k = 0; k < kBlockVectors; ++k) {
      const std::size_t i = next - kBlockVectors + k;
      Real3 position;
      Real3 velocity;
      scheme.finish(tile, i, position, velocity);
      if (TouchesArenas && to.positions != nullptr) {
        watch.see(position);
        store3(to.positions + 3 * kLanes * i, position);
        store3(to.velocities + 3 * kLanes * i, velocity);
      } else {
        assign(tile.position[i], position);
        assign(tile.velocity[i], velocity);
      }
    }
  }
  return watch.alarmed();
}

/// Takes one tile at a time through all the steps of a job.
template <class Scheme>
class TileStepper {
  static constexpr bool kLeapfrog = requires(Scheme scheme, StepTile tile) { scheme.begin(tile); };

 public:
  TileStepper(const StepJob& job, Overflow& earliest)
      : scheme_(job), job_(job), earliest_(earliest), dragMode_(dragModeOf(job)) {}

  void advanceRows(std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += kTileRows) {
      tile_.cover(bodies(), first, end);
      tile_.upcoming = upcomingRows(end);
      if constexpr (Scheme::kUsesAttributes) loadAttributes(first == begin);
      if (job_.steps == 1) {
        advanceOnce();
      } else {
        advanceMany();
      }
    }
  }

 private:
  SampledBodies bodies() const {
    return {job_.positions, job_.velocities, job_.groups, 0, job_.rowsBefore};
  }

  ArenaRows arenaRows() const {
    return {job_.positions + 3 * tile_.firstRow, job_.velocities + 3 * tile_.firstRow};
  }

  /// The next tile, or the next world, or else rows that are in cache anyway.
  UpcomingRows upcomingRows(std::size_t end) const {
    const std::size_t next = tile_.firstRow + tile_.rows;
    if (next == end && job_.afterLastRow.positions != nullptr) return job_.afterLastRow;
    const std::size_t row = next == end ? tile_.firstRow : next;
    return {job_.positions + 3 * row, job_.velocities + 3 * row};
  }

  bool isRagged() const { return tile_.rows % kBlockRows != 0; }

  /// Shared values stay in the tile from the first time on.
  void loadAttributes(bool firstTile) {
    const auto refresh = [&](const Attribute& attribute, Real* target) {
      if (!firstTile && attribute.perRow == nullptr) return false;
      tile_.loadAttribute(attribute, target);
      return true;
    };
    refresh(job_.mass, tile_.mass);
    refresh(job_.inverseMass, tile_.inverseMass);
    if (job_.mayHaveMassless) {
      tile_.loadAttribute(job_.gravityScale, tile_.gravityScale);
      for (std::size_t i = 0; i < tile_.vectors; ++i) {
        tile_.gravityScale[i] = zeroWhere(tile_.mass[i] == Real(0.0), tile_.gravityScale[i]);
      }
    } else {
      refresh(job_.gravityScale, tile_.gravityScale);
    }
    if (!refresh(job_.linearDamping, tile_.retained)) return;
    for (std::size_t i = 0; i < tile_.vectors; ++i) {
      tile_.retained[i] = scheme_.retained(tile_.retained[i]);
    }
  }

  void advanceOnce() {
    const ArenaRows to =
        isRagged() || job_.part == SubstepPart::BeforeSampling ? ArenaRows{} : arenaRows();
    bool alarmed = takeStep(0, to);
    if (to.positions == nullptr) {
      alarmed = tileMayBeNonFinite();
      storeTile();
    }
    if (alarmed) reportNonFinite(arenaRows().positions, 0);
  }

  void advanceMany() {
    // Fetched within one step, the next tile would stall it. Spread over many, it costs nothing.
    constexpr std::size_t kSliceDoubles = 3 * kTileRows / kPrefetchSteps;
    const UpcomingRows upcoming = tile_.upcoming;
    const bool spreads = job_.steps >= kPrefetchSteps;
    if (spreads) tile_.upcoming = {arenaRows().positions, arenaRows().velocities};
    for (std::uint64_t step = 0; step < job_.steps; ++step) {
      takeStep(step, {});
      if (!spreads || step >= kPrefetchSteps) continue;
      prefetch(upcoming.positions, step * kSliceDoubles, kSliceDoubles);
      prefetch(upcoming.velocities, step * kSliceDoubles, kSliceDoubles);
    }
    if (tileMayBeNonFinite()) {
      // The arenas still hold the starting state, so a replay can find the step.
      bool found = false;
      for (std::uint64_t step = 0; step < job_.steps; ++step) {
        takeStep(step, {});
        if (found) continue;
        double positions[3 * kTileRows];
        storeRows(tile_.position, tile_.rows, positions);
        found = reportNonFinite(positions, step);
      }
    }
    storeTile();
  }

  /// Step 0 starts from the arenas. The result goes to `to` if given, and otherwise to the tile.
  bool takeStep(std::uint64_t step, ArenaRows to) {
    const FieldProgram& program = job_.program;
    ArenaRows from = step == 0 ? arenaRows() : ArenaRows{};
    const bool passesComeFirst = kLeapfrog || program.light != program.begin ||
                                 dragMode_ != DragMode::Explicit || job_.gravity != nullptr;
    if (step == 0 && (passesComeFirst || isRagged())) {
      if (to.positions == nullptr) {  // Otherwise the last sweep does it, without stalling.
        prefetch(tile_.upcoming.positions, 0, 3 * tile_.rows);
        prefetch(tile_.upcoming.velocities, 0, 3 * tile_.rows);
      }
      tile_.loadState(bodies());
      from = {};
    }

    const bool perStep = job_.settings.fieldSampling == FieldSampling::PerStep;
    if (perStep && job_.firstSubstep != 0) {
      tile_.loadState(job_.held);
      sampleAtStart(step);
      tile_.loadState(bodies());
    }
    bool alarmed = false;
    for (int substep = job_.firstSubstep; substep < job_.endSubstep; ++substep) {
      if (job_.abandon.isSet()) break;
      bool held = perStep && substep != 0;
      if constexpr (kLeapfrog) {
        if (perStep && !held) {
          sampleAtStart(step);  // Before the drift moves the bodies.
          held = true;
        }
        if (job_.part != SubstepPart::AfterSampling) scheme_.begin(tile_);
        if (job_.part == SubstepPart::BeforeSampling) break;
      }
      findGravity();
      if (!held && passesComeFirst) runPasses(program.light, step, substep);
      const ArenaRows last = substep + 1 == job_.endSubstep ? to : ArenaRows{};
      const bool inTile = from.positions == nullptr && last.positions == nullptr;
      alarmed =
          (inTile ? sweep<false, Scheme>
                  : sweep<true, Scheme>)(scheme_, held ? program.end : program.light, program.end,
                                         held || program.light != program.begin, from, last, tile_);
      from = {};
    }
    return alarmed;
  }

  void findGravity() {
    if (job_.gravity != nullptr) sumGravity(*job_.gravity, tile_, job_.subjects, tile_.gravity);
  }

  /// All of the one sampling of a step that holds its sum.
  void sampleAtStart(std::uint64_t step) {
    if (job_.program.gyration != 0) findGravity();
    runPasses(job_.program.end, step, 0);
  }

  /// The part of a sampling that a sweep does not do: the ops before `end`, and the drag rates.
  void runPasses(const FieldOp* end, std::uint64_t step, int substep) {
    const double time = samplingTime(job_, step, substep);
    const bool held = job_.settings.fieldSampling == FieldSampling::PerStep;
    if (held || end != job_.program.begin) sumOps(job_.program.begin, end, time, tile_);
    if constexpr (Scheme::kUsesAttributes) {
      if (job_.program.gyration != 0) {
        addGyration(job_.program, time, tile_,
                    [&](std::size_t i) { return scheme_.gravityOn(tile_, i); });
      }
    }
    if (dragMode_ == DragMode::Explicit) return;

    const Real seconds(dragMode_ == DragMode::Stable ? samplingInterval(job_.settings)
                                                     : job_.h * 0.5);
    Real* divisors = tile_.dragDivisor;
    sumDragRates(job_.program, time, tile_, divisors);
    for (std::size_t i = 0; i < tile_.vectors; ++i) {
      divisors[i] = Real(1.0) + (seconds * divisors[i]) * tile_.inverseMass[i];
    }
  }

  void storeTile() {
    storeRows(tile_.position, tile_.rows, arenaRows().positions);
    storeRows(tile_.velocity, tile_.rows, arenaRows().velocities);
  }

  bool tileMayBeNonFinite() const {
    OverflowWatch watch;
    for (std::size_t i = 0; i < tile_.vectors; ++i) watch.see(tile_.position[i]);
    return watch.alarmed();
  }

  bool reportNonFinite(const double* positions, std::uint64_t step) {
    return reportRows(job_, positions, tile_.firstRow, tile_.rows, step, earliest_);
  }

  StepTile tile_;
  Scheme scheme_;
  const StepJob& job_;
  Overflow& earliest_;
  DragMode dragMode_;
};

template <class Scheme>
[[gnu::noinline]] void advanceWith(const StepJob& job, std::size_t begin, std::size_t end,
                                   Overflow& earliest) {
  TileStepper<Scheme>(job, earliest).advanceRows(begin, end);
}

void advanceByTiles(const StepJob& job, std::size_t begin, std::size_t end, Overflow& earliest) {
  if (begin == end) return;
  if (PlainEuler::suits(job)) {
    advanceWith<PlainEuler>(job, begin, end, earliest);
  } else if (job.settings.integrator == Integrator::Leapfrog) {
    advanceWith<Leapfrog>(job, begin, end, earliest);
  } else {
    advanceWith<Euler>(job, begin, end, earliest);
  }
}

void advanceRows(const StepJob& job, std::size_t begin, std::size_t end, Overflow& earliest) {
  const LightStep light(job, {begin, end});
  if (!light.suits()) return advanceByTiles(job, begin, end, earliest);

  // A host's arrays may start anywhere, and stores that straddle cache lines cost double.
  constexpr std::size_t kFewestToAlign = 1024;
  std::size_t first = begin;
  while (light.worksInPlace() && end - begin >= kFewestToAlign && first - begin < kLanes &&
         reinterpret_cast<std::uintptr_t>(job.positions + 3 * first) % sizeof(Real) != 0) {
    ++first;
  }
  advanceByTiles(job, begin, first, earliest);
  if (end - first >= LightStep::kFewestRows)
    first = light.take(first, end - (end - first) % kLanes);
  advanceByTiles(job, first, end, earliest);
}

}  // namespace

extern constinit const StepKernels kStepKernels{advanceRows};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
