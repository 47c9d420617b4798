// The fused step: a tile goes through every pass of every substep, and the last pass integrates.
// Built once per instruction set.
//
// Overflow is looked for in positions alone. A non-finite velocity spoils its position in the same
// substep, and a non-finite position never recovers.

#include "fields/src/simd/gravity_tile.h"
#include "fields/src/simd/gyration.h"
#include "kernel/src/motion/simd/axis_state.h"
#include "kernel/src/motion/simd/stiff_drag.h"
#include "kernel/src/motion/simd/tile_pace.h"
#include "kernel/src/motion/simd/tile_sparks.h"
#include "kernel/src/motion/simd/wrapping.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {
namespace {

bool allAre(const Attribute& attribute, double value) {
  return attribute.perRow == nullptr && attribute.shared == value;
}

/// Takes one tile at a time through all the steps of a job.
class TileStepper {
 public:
  /// Without `stiff`, it stops at the first tile in which a body passes the mild speed.
  TileStepper(const StepJob& job, Overflow& earliest, StiffDrag* stiff = nullptr)
      : job_(job),
        stiff_(stiff),
        program_(job.program),
        earliest_(earliest),
        substeps_(job.endSubstep - job.firstSubstep),
        isLeapfrog_(job.settings.integrator == Integrator::Leapfrog),
        holdsSum_(job.settings.fieldSampling == FieldSampling::PerStep &&
                  (isLeapfrog_ || job.settings.substeps > 1)),
        hasMass_(!allAre(job.mass, 1) || !allAre(job.inverseMass, 1)),
        isDamped_(!allAre(job.linearDamping, 0)),
        watchesSpeed_(stiff == nullptr && job.linearisedDrag != nullptr),
        scalesGravity_(job.mayHaveMassless || job.gravityScale.perRow != nullptr ||
                       (job.gravity != nullptr && job.gravityScale.shared != 1)),
        gravityVaries_(scalesGravity_ || job.gravity != nullptr),
        storesSums_(holdsSum_ || stiff != nullptr || program_.gyrates || job.space.wraps),
        closes_((job.heat != nullptr || job.space.wraps) && !job.defersClosing &&
                job.endSubstep == job.settings.substeps),
        isOneLoop_(program_.isOneLoop && job.gravity == nullptr && !storesSums_),
        mayPause_(job.part != SubstepPart::Closing &&
                  (job.sparks != nullptr || job.newborn.begin != job.newborn.end)),
        scheme_(chooseScheme()),
        sparks_(job, tile_, start_) {
    tile_.span = samplingSpan(job);
    tile_.sumsRates = stiff != nullptr || scheme_ == Scheme::LeapfrogWithDrag;
  }

  /// One step of one loop is cheaper where it lies in memory, if that takes fewer shuffles than the
  /// way into lanes and back.
  bool prefersInPlace() const {
    constexpr std::size_t kShufflesOfLanes = 30;
    if (kLanes == 1 || !isOneLoop_ || job_.steps != 1 || scheme_ >= Scheme::Euler ||
        watchesSpeed_ || mayPause_)
      return false;
    if (job_.transfer != nullptr) {
      // Binary32 state must not be rounded between substeps.
      const std::size_t bytes = job_.transfer->axisBytes;
      return bytes == sizeof(double) || (bytes == sizeof(float) && substeps_ == 1);
    }
    const FieldPass& pass = *program_.passes;
    const std::size_t shuffles = (hasLinearLoops(*pass.op) ? 0 : 12) + (hasMass_ ? 3 : 0) +
                                 (isDamped_ ? 3 : 0) + ((pass.work & kScalesByMass) != 0 ? 6 : 0);
    return shuffles * substeps_ < kShufflesOfLanes;
  }

  /// For whole vectors.
  void advanceInPlace(std::size_t begin, std::size_t end) {
    if constexpr (kLanes > 1) {
      if (job_.transfer == nullptr) return advanceAs<Interleaved>(begin, end);
      if (job_.transfer->axisBytes == sizeof(float)) return advanceAs<InAxes<float>>(begin, end);
      advanceAs<InAxes<double>>(begin, end);
    }
  }

  /// Returns the row at which it stopped.
  std::size_t advanceInLanes(std::size_t begin, std::size_t end) {
    using enum Scheme;
    switch (scheme_) {
      case EulerOfUnitMass: return advance<Integrate<EulerOfUnitMass>>(begin, end);
      case EulerOfAnyMass: return advance<Integrate<EulerOfAnyMass>>(begin, end);
      case Euler: return advance<Integrate<Euler>>(begin, end);
      case Leapfrog: return advance<Integrate<Leapfrog>>(begin, end);
      default: return advance<Integrate<LeapfrogWithDrag>>(begin, end);
    }
  }

 private:
  template <class Sink>
  static constexpr bool kInLanes = std::is_same_v<typename Sink::Layout, InLanes>;

  Real3 sharedGravity() const {
    return spread(job_.settings.gravity) * Real(job_.gravityScale.shared);
  }

  Scheme chooseScheme() const {
    if (isLeapfrog_)
      return job_.hasDrag && !holdsSum_ ? Scheme::LeapfrogWithDrag : Scheme::Leapfrog;
    const Vec3& world = job_.settings.gravity;
    const double scale = job_.gravityScale.shared;
    const double gravity[] = {world.x * scale, world.y * scale, world.z * scale};
    for (const double along : gravity) {
      if (along == 0 && __builtin_signbit(along)) return Scheme::Euler;
    }
    if (gravityVaries_ || stiff_ != nullptr) return Scheme::Euler;
    return hasMass_ ? Scheme::EulerOfAnyMass : Scheme::EulerOfUnitMass;
  }

  SampledBodies bodies() const {
    return {job_.positions, job_.velocities, job_.groups, 0, job_.rowsBefore, job_.sampledIds};
  }
  StateRows arenas() const {
    return {job_.positions + 3 * tile_.firstRow, job_.velocities + 3 * tile_.firstRow};
  }

  template <class Layout>
  void advanceAs(std::size_t begin, std::size_t end) {
    hasMass_ ? advance<Integrate<Scheme::EulerOfAnyMass, Layout>>(begin, end)
             : advance<Integrate<Scheme::EulerOfUnitMass, Layout>>(begin, end);
  }

  /// Where the sink's passes find the tile's bodies.
  template <class Sink>
  auto stateFor() {
    if constexpr (Sink::kIsInAxes) {
      using Layout = typename Sink::Layout;
      return typename Layout::State{Layout::axesFrom(job_.transfer->positionAxes, tile_.firstRow),
                                    Layout::axesFrom(job_.transfer->velocityAxes, tile_.firstRow)};
    } else {
      return kInLanes<Sink> ? tile_.state() : arenas();
    }
  }

  void transfer(StateTransfer::Move* move) {
    move(*job_.transfer, tile_.firstRow, tile_.rows, tile_.state().positions,
         tile_.state().velocities);
  }
  void loadState() {
    job_.transfer != nullptr ? transfer(job_.transfer->load) : tile_.loadState(bodies());
  }
  void storeState() {
    if (job_.transfer != nullptr) return transfer(job_.transfer->store);
    storeRows(tile_.position, tile_.rows, arenas().positions);
    storeRows(tile_.velocity, tile_.rows, arenas().velocities);
  }

  template <class Sink>
  [[gnu::noinline]] std::size_t advance(std::size_t begin, std::size_t end) {
    Sink sink{&tile_,
              Real(job_.h),
              Real(job_.h * 0.5),
              Sink::Layout::arrange(sharedGravity()),
              hasMass_ ? tile_.inverseMass : ones(),
              isDamped_};
    const FieldPass& pass = *program_.passes;
    const bool usesNoColumn = !kInLanes<Sink> && substeps_ == 1 && !hasMass_ && !isDamped_ &&
                              pass.rider->formula.linear.form > Linear::Form::Constant;
    const std::size_t tileRows = job_.transfer != nullptr ? job_.transfer->tileRows : kTileRows;
    const bool streams = end - begin >= kStreamingRows || job_.afterLastRow.positions != nullptr;
    for (std::size_t first = begin; first < end; first += tile_.rows) {
      tile_.cover(bodies(), first, end, usesNoColumn ? end - first : tileRows);
      loadAttributes(first == begin);
      if (kInLanes<Sink>) loadState();
      wrapper_.forgetCrossings();
      if (mayPause_) findPauses();
      if (job_.paceWatch != nullptr) pace_.begin(job_, tile_);
      sink.state = stateFor<Sink>();
      if (streams && job_.transfer == nullptr) sink.upcoming = upcomingRows(end);
      sink.watch.sum = Real(0.0);
      if constexpr (Sink::kIsInAxes) {
        takeSteps(sink, 0, 1, false);
        job_.transfer->mayHaveOverflowed |= sink.watch.alarmed();
      } else if (job_.steps == 1 && tile_.rows % kLanes == 0 &&
                 job_.part != SubstepPart::BeforeSampling && !watchesSpeed_ && !closes_ &&
                 !program_.hasRoutines && job_.paceWatch == nullptr && !pauses_ &&
                 job_.transfer == nullptr) {
        takeSteps(sink, 0, 1, true);
        if (sink.watch.alarmed()) reportNonFinite(arenas().positions, 0);
      } else if constexpr (kInLanes<Sink>) {
        takeSteps(sink, 0, job_.steps, false);
        if (watchesSpeed_ && anyLane(tile_.fastest > Real(job_.mildSpeed))) return first;
        if (job_.paceWatch != nullptr) pace_.report(*job_.paceWatch);
        for (std::size_t i = 0; i < tile_.vectors; ++i) sink.watch.see(tile_.position[i]);
        if (sink.watch.alarmed()) findOverflow(sink);
        if (job_.crossings != nullptr) wrapper_.addCrossings(tile_, job_.crossings + 3 * first);
        if (hasSparks_) sparks_.finish();
        storeState();
      }
    }
    return end;
  }

  [[gnu::noinline]] void findPauses() {
    hasSparks_ = job_.part != SubstepPart::BeforeSampling && sparks_.begin();
    pauses_ = start_.begin(job_, tile_) || hasSparks_;
  }

  /// The rows a tile further on, or the next world.
  UpcomingRows upcomingRows(std::size_t end) const {
    const std::size_t next = tile_.firstRow + kTileRows;
    if (next >= end) return job_.afterLastRow;
    return {job_.positions + 3 * next, job_.velocities + 3 * next};
  }

  /// Values that all bodies share stay in the tile from the first time on.
  void loadAttributes(bool isFirstTile) {
    const std::size_t vectors = tile_.vectors;
    const auto refresh = [&](bool isUsed, const Attribute& attribute, Real* target) {
      if (!isUsed || (!isFirstTile && attribute.perRow == nullptr)) return false;
      tile_.loadAttribute(attribute, target);
      return true;
    };
    if (refresh(program_.readsMass || program_.hasRoutines || job_.mayHaveMassless ||
                    job_.paceWatch != nullptr,
                job_.mass, tile_.mass)) {
      for (std::size_t i = 0; program_.gyrates && i < vectors; ++i)
        tile_.gain[i] = gyrationGain(tile_, tile_.mass[i]);
    }
    refresh(hasMass_ || stiff_ != nullptr, job_.invertsMasses ? job_.mass : job_.inverseMass,
            tile_.inverseMass);
    for (std::size_t i = 0; job_.invertsMasses && i < vectors; ++i) {
      Real& inverse = tile_.inverseMass[i];
      inverse = zeroWhere(inverse == Real(0.0), Real(1.0) / inverse);
    }
    if (stiff_ != nullptr) refresh(true, job_.linearDamping, stiff_->damping);
    if (refresh(isDamped_, job_.linearDamping, tile_.retained)) {
      for (std::size_t i = 0; i < vectors; ++i) {
        tile_.retained[i] = isLeapfrog_ ? retainedByLeapfrog(Real(job_.h * 0.5), tile_.retained[i])
                                        : retainedByEuler(Real(job_.h), tile_.retained[i]);
      }
    }
    if (isFirstTile && !gravityVaries_ && (scheme_ >= Scheme::Euler || program_.gyrates)) {
      for (std::size_t i = 0; i < vectors; ++i) assign(tile_.gravity[i], sharedGravity());
    }
    if (!scalesGravity_) return;
    tile_.loadAttribute(job_.gravityScale, tile_.gravityScale);
    for (std::size_t i = 0; i < vectors; ++i) {
      Real& scale = tile_.gravityScale[i];
      if (job_.mayHaveMassless) scale = zeroWhere(tile_.mass[i] == Real(0.0), scale);
      assign(tile_.gravity[i], spread(job_.settings.gravity) * scale);
    }
  }

  /// Takes the steps in [step, end). With `stores`, the last substep writes to the arenas.
  template <class Sink>
  void takeSteps(Sink& sink, std::uint64_t step, std::uint64_t end, bool stores) {
    constexpr std::uint64_t kMostRounds = 1 << 16;  // Between two looks at `abandon`.
    const bool opens = Sink::kIsLeapfrog && job_.part != SubstepPart::AfterSampling;
    // One loop that does not depend on the time runs on from each substep into the next.
    const bool runsOn = isOneLoop_ && !pauses_ && tile_.vectors > kStagger &&
                        canRun<Sink>(*program_.passes, workOf<Sink>(*program_.passes));
    constexpr std::size_t kPrefetchSlices = 4;
    std::size_t fetched = 0;
    sink.arenas = stores ? arenas() : StateRows{};
    const auto open = [&](int substep) {
      if (pauses_) start_.keep(tile_, substep, Sink::kIsLeapfrog && !opens);
      for (std::size_t i = 0; opens && i < tile_.vectors; ++i)
        sink.open(i, tile_.position[i], tile_.velocity[i]);
    };
    if (job_.part == SubstepPart::Closing) return close(step);
    while (step < end) {
      if (holdsSum_) sampleForWholeStep(step);
      open(job_.firstSubstep);
      if (job_.part == SubstepPart::BeforeSampling) {
        if (pauses_) start_.holdNewborn(tile_, true);
        return giveSampledPositions();
      }

      const std::uint64_t steps = holdsSum_ || closes_       ? 1
                                  : end - step < kMostRounds ? end - step
                                                             : kMostRounds;
      std::uint64_t sampled = step;
      int substep = job_.firstSubstep;
      for (std::uint64_t left = steps * substeps_; left != 0; left -= sink.rounds) {
        if (job_.abandon.isSet()) return;
        sink.rounds = !runsOn ? 1 : left < kMostRounds ? left : kMostRounds;
        sink.ends = sink.rounds == left || pauses_;
        // Fetched all at once, the next tile would stall this one.
        if (fetched < tile_.rows && (!stores || !sink.ends)) {
          const std::size_t slice = runsOn ? tile_.rows : kTileRows / kPrefetchSlices;
          sink.prefetchUpcoming(fetched, slice);
          fetched += slice;
        }
        takeSubstep(sink, sampled, substep);
        if (pauses_) pause(substep);
        if (++substep == job_.endSubstep) {
          substep = job_.firstSubstep;
          ++sampled;
        }
        if (pauses_ && left > 1) open(substep);
      }
      if (closes_) close(step);
      step += steps;
    }
  }

  [[gnu::noinline]] void pause(int substep) {
    start_.holdNewborn(tile_, false);
    if (hasSparks_) sparks_.collide(substep);
  }

  void close(std::uint64_t step) {
    tile_.formulaShare = 1;
    if (job_.space.wraps) wrapper_.wrapForGood(tile_, job_.space);
    if (job_.heat == nullptr) return;
    storeSums(samplingTime(job_, step, holdsSum_ ? 0 : job_.settings.substeps - 1));
    stiff_->drawNoise(job_, tile_, {stepTime(job_.clock, job_.settings.dt, step), Draw::kClosing});
    stiff_->addNoise(tile_);
  }

  void watchPace(double time, bool isFirst) {
    if (job_.paceWatch == nullptr || tile_.culprits != nullptr) return;
    inPeriodicBox([&] { pace_.see(*job_.paceWatch, time, isFirst, tile_); });
  }

  template <class Sink>
  static unsigned workOf(const FieldPass& pass) {
    return pass.work | (Sink::kNeedsRates ? kSumsRates : 0);
  }

  template <class Sink>
  void takeSubstep(Sink& sink, std::uint64_t step, int substep) {
    const double time = samplingTime(job_, step, substep);
    const FieldPass& last = program_.passesEnd[-1];
    const FieldOp& op = *last.op;
    if constexpr (kInLanes<Sink>) {
      const bool isFirst = step == 0 && substep == 0;
      tile_.formulaShare = 1;
      if (!holdsSum_) watchPace(time, isFirst);
      if (isFirst) tile_.formulaShare = job_.firstShare;
      if constexpr (Sink::kIsGeneral && !Sink::kNeedsRates) {
        if (const GravityOp* planet = lastPlanet()) return integrateWithPlanet(sink, *planet, time);
      }
      if (storesSums_) {
        sampleForSubstep(time, substep);
        if constexpr (Sink::kIsGeneral) {
          if (job_.heat != nullptr)
            stiff_->drawNoise(job_, tile_, {stepTime(job_.clock, job_.settings.dt, step), substep});
          if (stiff_ != nullptr) return stiff_->integrate(job_, tile_, sink);
        }
        return integrateStoredSums(sink);
      }
      findGravity();
      if (&last != program_.passes) sumPasses(program_, &last, time, tile_);
      findReached(op, time, tile_);
      if (tile_.isSparse || !canRun<Sink>(last, workOf<Sink>(last))) {
        addPass(last, time, tile_);
        return integrateStoredSums(sink);
      }
      preparePass(op, time, tile_);
    }
    runPass(last, workOf<Sink>(last), tile_, sink, time);
  }

  template <class Sink>
  void integrateStoredSums(Sink& sink) {
    runColumn<Sink::kNeedsRates ? kSumsRates : 0>(kPassOfNothing, tile_, sink, tile_.force,
                                                  tile_.dragRate);
  }

  /// The last gravity field, if its pass can be the one that integrates.
  const GravityOp* lastPlanet() const {
    const GravityProgram* gravity = job_.gravity;
    if (gravity == nullptr || gravity->begin == gravity->end || scalesGravity_ || storesSums_ ||
        job_.gravityGroups != job_.groups)
      return nullptr;
    const GravityRun& run = gravity->end[-1];
    return run.grid == nullptr && isPlanetFor(run.end[-1], tile_, job_.subjects) ? run.end - 1
                                                                                 : nullptr;
  }

  template <class Sink>
  FIELDSTEP_FLATTEN void integrateWithPlanet(Sink& shared, const GravityOp& planet, double time) {
    const bool hasFields = program_.begin != program_.end;
    if (hasFields) sumPasses(program_, program_.passesEnd, time, tile_);
    const Real3* const forces = hasFields ? tile_.force : zeroVectors();
    GravitySums sums{tile_.gravity, tile_.priority, &job_.gravity->world};
    sumGravity(*job_.gravity, tile_, job_.subjects, sums, &planet);
    Sink sink = shared;  // A copy, which no store can alias.
    sink.beginRound(true);
    addPlanet(planet, tile_, sums, [&](std::size_t i, const Real3& gravity) {
      sink.move(i, sink.acceleration(i, forces[i], gravity, Real(0.0)));
    });
    sink.finish(shared);
  }

  void findGravity() {
    if (job_.gravity == nullptr) return;
    GravitySums sums{tile_.gravity, tile_.priority, &job_.gravity->world};
    const std::uint32_t* const groups = tile_.groups;
    tile_.groups = job_.gravityGroups != nullptr ? job_.gravityGroups + tile_.firstRow : nullptr;
    sumGravity(*job_.gravity, tile_, job_.subjects, sums);
    tile_.groups = groups;
    for (std::size_t i = 0; scalesGravity_ && i < tile_.vectors; ++i)
      assign(tile_.gravity[i], tile_.gravity[i] * tile_.gravityScale[i]);
  }

  /// A whole sampling, into the tile.
  void storeSums(double time) {
    if (stiff_ != nullptr) stiff_->sampleSides(job_, time, tile_);
    sumPasses(program_, program_.passesEnd, time, tile_);
    if (program_.gyrates) addGyration(tile_, tile_.gravity, tile_.gain);
    if (stiff_ != nullptr) stiff_->fit(job_, tile_);
  }

  template <class Sampling>
  void inPeriodicBox(Sampling sample) {
    if (job_.space.wraps) wrapper_.wrapForSampling(tile_, job_.space);
    sample();
    if (job_.space.wraps) wrapper_.putBack(tile_);
  }

  void sampleForSubstep(double time, int substep) {
    const auto sample = [&] {
      findGravity();
      if (!holdsSum_) storeSums(time);
    };
    inPeriodicBox(sample);
    if (job_.heat == nullptr || substep != 0 || !samplesHalfway(job_.settings)) return;

    atTruePlaces([&](bool differ) {
      if (differ) inPeriodicBox(sample);
    });
  }

  /// Leapfrog's half drift has taken an overdamped body far from where it really is. After a
  /// sampling, this puts such bodies back while it calls `visit(whether there are any)`.
  template <class Visit>
  void atTruePlaces(Visit visit) {
    Real3 halfway[kTileVectors];
    bool isAny = false;
    for (std::size_t i = 0; i < tile_.vectors; ++i) {
      const Mask isOverdamped = stiff_->isOverdamped(i);
      assign(halfway[i], tile_.position[i]);
      assign(tile_.position[i],
             choose(isOverdamped, halfway[i] - tile_.velocity[i] * Real(job_.h * 0.5), halfway[i]));
      isAny |= anyLane(isOverdamped);
    }
    visit(isAny);
    for (std::size_t i = 0; i < tile_.vectors; ++i) assign(tile_.position[i], halfway[i]);
  }

  void giveSampledPositions() {
    if (job_.sampledPositions == nullptr) return;
    inPeriodicBox([&] { storeSums(samplingTime(job_, 0, job_.firstSubstep)); });
    atTruePlaces([&](bool /*differ*/) {
      storeRows(tile_.position, tile_.rows, job_.sampledPositions + 3 * tile_.firstRow);
    });
  }

  /// Leaves the sums at the step's start in the tile, for all of its substeps.
  void sampleForWholeStep(std::uint64_t step) {
    if (job_.firstSubstep != 0) tile_.loadState(job_.held);
    watchPace(samplingTime(job_, step, 0), step == 0);
    inPeriodicBox([&] {
      if (program_.gyrates) findGravity();
      storeSums(samplingTime(job_, step, 0));
    });
    if (job_.firstSubstep != 0) loadState();
  }

  /// The arenas still hold the starting state, so a replay can find the step, and the formula.
  template <class Sink>
  void findOverflow(Sink& sink) {
    const bool replays = job_.steps > 1 || program_.hasRoutines;
    if (replays) {
      loadState();
      wrapper_.forgetCrossings();
      if (mayPause_) findPauses();
    }
    std::uint32_t culprits[kTileRows]{};
    tile_.culprits = culprits;
    bool found = false;
    for (std::uint64_t step = 0; step < job_.steps; ++step) {
      if (replays) takeSteps(sink, step, step + 1, false);
      if (found) continue;
      double positions[3 * kTileRows];
      storeRows(tile_.position, tile_.rows, positions);
      found = reportNonFinite(positions, step);
    }
    tile_.culprits = nullptr;
  }

  /// Given the tile's positions. Returns whether one is non-finite.
  bool reportNonFinite(const double* positions, std::uint64_t step) {
    bool found = false;
    for (std::size_t i = 0; i < 3 * tile_.rows; ++i) {
      if (__builtin_isfinite(positions[i])) continue;
      const std::size_t row = tile_.firstRow + i / 3;
      keepEarliest(earliest_, {step, job_.ids != nullptr ? job_.ids[row] : job_.rowsBefore + row,
                               row, tile_.culprits != nullptr ? tile_.culprits[i / 3] : 0});
      found = true;
    }
    return found;
  }

  const StepJob& job_;
  StiffDrag* const stiff_;
  const FieldProgram& program_;
  Overflow& earliest_;
  const std::uint64_t substeps_;  // Of each step.
  const bool isLeapfrog_;
  const bool holdsSum_;  // The fields are sampled once for each step.
  const bool hasMass_;
  const bool isDamped_;
  const bool watchesSpeed_;  // So a tile is stored only once all of its steps are taken.
  const bool scalesGravity_;
  const bool gravityVaries_;
  const bool storesSums_;  // Something comes between the last pass and the integration.
  const bool closes_;      // See SubstepPart.
  const bool isOneLoop_;   // A substep is one pass, with nothing to do before it.
  const bool mayPause_;
  const Scheme scheme_;
  bool pauses_ = false;  // After each substep, for the tile's sparks or newborn.
  bool hasSparks_ = false;
  StepTile tile_;
  TileWrapper wrapper_;
  TilePace pace_;
  SubstepStart start_;
  TileSparks sparks_;
};

/// Whether a vector of positions that starts at that row is aligned, for a step in place.
bool isAligned(const StepJob& job, std::size_t row) {
  if (job.transfer == nullptr)
    return reinterpret_cast<std::uintptr_t>(job.positions + 3 * row) % sizeof(Real) == 0;
  const std::size_t bytes = job.transfer->axisBytes;
  return reinterpret_cast<std::uintptr_t>(job.transfer->positionAxes[0] + row * bytes) %
             (kLanes * bytes) ==
         0;
}

/// Moves `begin` on past the rows that it has stepped, and returns how many it stepped in place.
[[gnu::noinline]] std::size_t advanceMildRows(const StepJob& job, std::size_t& begin,
                                              std::size_t end, Overflow& earliest) {
  TileStepper stepper(job, earliest);
  if (!stepper.prefersInPlace()) {
    begin = stepper.advanceInLanes(begin, end);
    return 0;
  }
  // A host's arrays may start anywhere, and stores that straddle cache lines cost double.
  constexpr std::size_t kFewestToAlign = 1024;
  std::size_t first = begin;
  while (end - begin >= kFewestToAlign && first - begin < kLanes && !isAligned(job, first)) ++first;
  const std::size_t last = end - (end - first) % kLanes;
  if (first != begin) stepper.advanceInLanes(begin, first);
  stepper.advanceInPlace(first, last);
  if (last != end) stepper.advanceInLanes(last, end);
  begin = end;
  return last - first;
}

[[gnu::noinline]] void advanceStiffRows(const StepJob& job, std::size_t begin, std::size_t end,
                                        Overflow& earliest) {
  StiffDrag stiff;
  TileStepper(job, earliest, &stiff).advanceInLanes(begin, end);
}

std::size_t advanceRows(const StepJob& job, std::size_t begin, std::size_t end,
                        Overflow& earliest) {
  // The rows before the newborn need not pause for them, and so may be stepped in place.
  const std::size_t elders = job.newborn.begin - job.newborn.begin % kLanes;
  if (job.newborn.begin != job.newborn.end && begin < elders) {
    StepJob older = job;
    older.newborn = {};
    const std::size_t inPlace = advanceRows(older, begin, elders < end ? elders : end, earliest);
    return inPlace + (elders < end ? advanceRows(job, elders, end, earliest) : 0);
  }
  const std::size_t inPlace = job.mildSpeed < 0 ? 0 : advanceMildRows(job, begin, end, earliest);
  if (begin != end) advanceStiffRows(job, begin, end, earliest);
  return inPlace;
}

}  // namespace

extern constinit const StepKernels kStepKernels{advanceRows};

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
