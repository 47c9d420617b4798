#include "kernel/src/step/world_step.h"

#include <algorithm>

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/motion/field_watch.h"
#include "kernel/src/motion/lent_fields.h"
#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/pairs/pair_forces.h"
#include "kernel/src/state/failure.h"
#include "kernel/src/state/sleep.h"
#include "kernel/src/step/births.h"
#include "kernel/src/step/contact_step.h"
#include "kernel/src/step/deaths.h"
#include "kernel/src/step/periodic_rules.h"
#include "kernel/src/step/substep_watch.h"
#include "layouts/src/checks.h"
#include "layouts/src/isa_dispatch.h"
#include "layouts/src/support/in_order.h"
#include "layouts/src/support/scoped_flag.h"

namespace fieldstep::detail {

FIELDSTEP_DISPATCH(StepKernels, kStepKernels)

namespace {

// In light ops for each body.
constexpr double kRotationCost = 4;
constexpr double kContactCost = 4;
constexpr std::size_t kSparkCost = 4;
constexpr double kPairCost = 64;

bool hasFieldThatMayThrow(const FieldList& fields) {
  const auto& entries = FieldListAccess::inside(fields).inOrder;
  return std::any_of(entries.begin(), entries.end(),
                     [](const FieldEntry& entry) { return entry.field.mayThrow; });
}

}  // namespace

BodySummary summarise(const BodyArena& bodies) {
  const Vec3* queued = bodies.hasQueuedForces() ? bodies.queuedForces().data() : nullptr;
  return {.count = bodies.awakeCount(),
          .unitMass = !bodies.masses().varies() && bodies.masses().shared() == 1,
          .mayHaveMassless = bodies.mayHaveMassless(),
          .groupsVary = bodies.groups().varies(),
          .mayHaveUngrouped = bodies.mayHaveUngrouped(),
          .sharedGroups = bodies.groups().shared(),
          .queuedForces = reinterpret_cast<const double*>(queued)};
}

WorldStep::WorldStep(WorldState& world, std::uint64_t steps) : world_(world), steps_(steps) {
  takeUpPairs();
  plan();
}

std::size_t WorldStep::usefulTasks() const {
  const int substeps = world_.settings.substeps;
  return pairs_ != nullptr ? tasksForRows(rows_, kPairCost * substeps)
                           : tasksFor(rows_, steps_, substeps);
}

void WorldStep::run(const Workers& workers, const UpcomingRows& upcoming,
                    ContactResolver* foreign) {
  const ScopedFlag stepping(FieldListAccess::beingStepped(world_.fields));
  workers_ = workers;
  job.abandon = workers.abandon();
  job.afterLastRow = upcoming;
  foreign_ = foreign;
  while (steps_ != 0) takeStep(*this);
}

void WorldStep::beginTurnover() {
  births_ = nullptr;
  deaths_ = nullptr;
  if (world_.births) world_.births->forget();
  const bool emits = world_.emitters && !world_.emitters->inOrder.empty();
  if (!emits && !(world_.sinks && !world_.sinks->inOrder.empty())) {
    if (world_.deaths) world_.deaths->forget();
    return;
  }
  if (!world_.deaths) world_.deaths = std::make_unique<Deaths>(world_);
  deaths_ = world_.deaths.get();
  if (emits) {
    if (!world_.births) world_.births = std::make_unique<Births>(world_);
    births_ = world_.births.get();
    births_->begin();
    isPlanned_ = false;
  }
  deaths_->begin();
}

void WorldStep::begin() {
  BodyArena& bodies = world_.bodies;
  keepsMotion_ = keepsEverything_ = false;
  beginTurnover();
  contacts_ = foreign_ != nullptr
                  ? foreign_
                  : contactStepIfNeeded(world_, births_ != nullptr ? births_->rows() : RowRange{});
  const bool hasContacts = contacts_ != nullptr;
  watch_.reset();
  rotates_ = hasContacts || bodies.hasRigidBodies();
  if (rotates_ && !world_.rigidStep)
    world_.rigidStep = std::make_unique<RigidStep>(bodies.memory());
  takeUpLoans();
  if (pairs_ != nullptr) {
    world_.pairForces->checkBodies(bodies);
    keepPairsAwake(world_);
    isPlanned_ = isPlanned_ && bodies.awakeCount() == rows_;
  }
  if (!isPlanned_) plan();
  if (world_.plan.hasInputs()) world_.plan.bind(ArenaInputs(bodies));  // It may throw.
  if (PeriodicSpace::isIn(world_.settings.periodic)) bodies.editCrossings();
  chosenFor_ = chooseSubsteps();
  if (hasContacts) {
    const int firstTry = std::min(contacts_->firstTry(), mostSubstepsOf(world_.settings));
    world_.ofStep.substeps = std::max(world_.ofStep.substeps, firstTry);
  }
  if (hasContacts && hasFieldThatMayThrow(world_.fields)) keepEverything();

  fieldWatch_ = rotates_ ? fieldWatchOf(world_) : nullptr;
  if (fieldWatch_ != nullptr) {
    fieldWatch_->reserve(world_);
    fieldWatch_->wakeDisturbed(world_, scalar::stepTime(world_.clock, world_.settings.dt, 0));
  }
  beginAttempt();
}

void WorldStep::beginAttempt() {
  const BodyArena& bodies = world_.bodies;
  const bool hasContacts = contacts_ != nullptr;
  steppedRows_ = {};

  // Fields wake sleepers here too, and so do the soft bodies that hang on them.
  rotates_ = rotates_ && world_.rigidStep->begin(world_, fields(), hasContacts);
  if (hasContacts) {
    contacts_->begin(workers_);
    world_.rigidStep->addWoken(world_, true);
  }
  if (rotates_ && bodies.awakeCount() != rows_) plan();
  if (ownersMove_ && !watch_) watch_.emplace(world_);
  fewestTasks_ = hasContacts || pairs_ != nullptr
                     ? workers_.threadsFor(kContactCost * static_cast<double>(rows_))
                     : 0;

  // Bodies that feel no other take all their steps while their tile is in cache.
  const bool mayWake =
      fieldWatch_ != nullptr &&
      FieldWatch::changesWithTime(world_.fields,
                                  scalar::stepTime(world_.clock, world_.settings.dt, 0), kInfinity);
  isPlanned_ = !rotates_ && !ownersMove_ && deaths_ == nullptr && !mayWake &&
               !bodies.hasQueuedForces() && !world_.plan.isForOneStep();
  setUpJob(isPlanned_ && !world_.plan.hasImpureFields() && pairs_ == nullptr ? chosenFor_ : 1);
  if (pairs_ != nullptr) pairs_->enlist(*world_.pairForces, pairSampling(0));
  watchPaces();
  const bool resamples =
      actsBetweenSubsteps() && job.settings.fieldSampling == FieldSampling::PerStep;
  const bool mayStartOver = hasContacts && world_.ofStep.substeps != world_.settings.maxSubsteps &&
                            contacts_->mayFallShort();
  if (resamples || mayStartOver || job.paceWatch != nullptr ||
      (!hasContacts && (world_.plan.mayThrow() || pairs_ != nullptr)))
    keepMotion();
}

void WorldStep::takeUpLoans() {
  const bool hadLoans = std::exchange(lent_, nullptr) != nullptr;
  isPlanned_ = isPlanned_ && !hadLoans;
  if (!world_.loans || !LentFields::areNeeded(world_)) return;
  if (!world_.lentFields) world_.lentFields = std::make_unique<LentFields>(world_.bodies.memory());
  lent_ = world_.lentFields.get();
  lent_->takeUp(world_);
  isPlanned_ = false;
}

void WorldStep::takeUpPairs() {
  std::unique_ptr<PairForces>& sums = world_.pairSums;
  if (!world_.pairForces || world_.pairForces->activeGroups() == 0) return sums.reset();
  if (!sums) sums = std::make_unique<PairForces>(world_.bodies.memory());
  pairs_ = sums.get();
}

PairSampling WorldStep::pairSampling(double time) const {
  const double* positions = job.sampledPositions != nullptr ? job.sampledPositions : job.positions;
  // The newborn join in the next step. Rows after theirs have woken, and so are no members.
  return {world_.bodies,
          {positions, births_ != nullptr ? births_->rows().begin : rows_},
          ExactPeriods(job.settings.periodic),
          workers_,
          time,
          job.h,
          job.settings.substeps >= mostSubstepsOf(job.settings)};
}

const FieldList& WorldStep::fields() const {
  return lent_ != nullptr ? lent_->fields() : world_.fields;
}

/// Returns how many of the call's steps the choice suits, while no body comes or goes.
std::uint64_t WorldStep::chooseSubsteps() {
  const BodyArena& bodies = world_.bodies;
  const WorldSettings& settings = world_.settings;
  const Stiffness& stiffness = world_.plan.stiffness();
  world_.ofStep = settings;
  // Noise may leave a body slow for a while, but never at rest.
  if (stiffness.hasHeat) world_.ofStep.sleep.enabled = false;
  if (pairs_ != nullptr) {
    world_.ofStep.fieldSampling = FieldSampling::PerSubstep;
    // Restarted timers would not keep its bodies awake.
    if (isTimeToSleep(settings.dt, settings.sleep)) world_.ofStep.sleep.enabled = false;
  }
  const bool builtInsMayNeed = mayNeedSubsteps(stiffness, settings, bodies.lightestMassBound());
  if (builtInsMayNeed || PeriodicSpace::isIn(settings.periodic)) {
    FieldNeeds needs(fields(), scalar::stepTime(world_.clock, settings.dt, 0), settings.dt);
    // Sleepers count, since they may wake within the step.
    for (std::size_t row = 0; builtInsMayNeed && row < bodies.size(); ++row) {
      if (row >= bodies.awakeCount() && !bodies.isAsleep(row)) continue;
      needs.see(bodies.ids()[row], bodies.inverseMasses()[row], bodies.linearDampings()[row],
                bodies.groups()[row]);
    }
    needs.include(needToWrap(world_));
    world_.ofStep = needs.settingsToMeet(world_.ofStep, "body ", world_.warnedOfSubsteps);
  }
  const std::uint64_t steps = builtInsMayNeed && world_.plan.dependsOnTime() ? 1 : steps_;
  paces_ = nullptr;
  if (!world_.plan.hasVaryingPace()) return steps;
  if (!world_.substepWatch) world_.substepWatch = std::make_unique<SubstepWatch>();
  paces_ = world_.substepWatch.get();
  return paces_->begin(world_.plan, settings, world_.clock, steps, bodies.lightestMassBound(),
                       world_.heldSubsteps, world_.warnedOfSubsteps, world_.ofStep);
}

void WorldStep::watchPaces() {
  const BodyArena& bodies = world_.bodies;
  job.paceWatch = nullptr;
  job.firstShare = 1;
  if (paces_ == nullptr || bodies.size() == 0) return;
  const bool boundsMasses = paces_->isWatching() && pairs_ == nullptr;
  // Sleepers count, since they may wake within the step.
  paces_->watch(job, world_.plan, {job.positions, job.velocities, nullptr, bodies.size()},
                {bodies.lightestMassBound(),
                 boundsMasses ? rangeOf(job.mass, bodies.size()).high : kInfinity},
                pairs_ != nullptr ? pairs_->paces() : nullptr);
}

void WorldStep::prepare(int substep, Overflow& earliest) {
  if (contacts_ != nullptr) {
    contacts_->prepare(substep);
    if (world_.bodies.awakeCount() != awakeRows_) admitWoken();
    if (substep == 0 && !ownersMove_ && !hasSleepingOwners(world_) && !hasImpureFields())
      stepUndisturbed(earliest);
    contacts_->beforeFreeMotion();
  }
  // Every body sees the same place of a gravity field's owner.
  if (ownersMove_ && actsBetweenSubsteps()) planGravityFor(world_, substep);
}

/// Bodies that contacts leave alone take all their substeps while their tile is in cache.
void WorldStep::stepUndisturbed(Overflow& earliest) {
  steppedRows_ = contacts_->stepIsolated(job, earliest);
  const std::span<const RowRange> free = contacts_->freeRows();
  if (free.empty()) return;
  job.firstSubstep = 0;
  job.endSubstep = job.settings.substeps;
  job.part = SubstepPart::Whole;
  keepEarliest(earliest, integrate(free));

  std::vector<RowRange>& stepped = world_.steppedRows;
  stepped.assign(steppedRows_.begin(), steppedRows_.end());
  mergeInto(stepped, free, [](RowRange a, RowRange b) { return a.begin < b.begin; });
  steppedRows_ = stepped;
}

void WorldStep::sampleImpureFields(double time) {
  const BodyArena& bodies = world_.bodies;
  if (pairs_ != nullptr)
    pairs_->sample(pairSampling(time), job.firstSubstep == 0 ? job.firstShare : 1);
  if (!world_.plan.hasImpureFields()) return;
  if (!bodies.inIdOrder() && !std::exchange(isOrdered_, true)) {
    world_.rowsById.resize(rows_);
    bodies.sortRowsById(world_.rowsById);
  }
  const double* positions = wrappedCopyOf(job.positions, rows_, job.space, world_.wrappedPositions);
  world_.plan.sampleImpureFields({positions, job.velocities, job.groups, rows_, 0, job.ids},
                                 bodies.inIdOrder() ? nullptr : world_.rowsById.data(), time,
                                 scalar::samplingSpan(job));
}

Overflow WorldStep::integrate() {
  const RowRange all{0, rows_};
  if (steppedRows_.empty()) return integrate({&all, 1});
  std::vector<RowRange>& left = world_.rowsLeft;
  left.clear();
  left.reserve(ampleCapacity(left, steppedRows_.size() + 1));
  std::size_t begin = 0;
  for (const RowRange stepped : steppedRows_) {
    if (begin < stepped.begin) left.push_back({begin, stepped.begin});
    begin = stepped.end;
  }
  if (begin < rows_) left.push_back({begin, rows_});
  return left.empty() ? Overflow{} : integrate(left);
}

Overflow WorldStep::integrate(std::span<const RowRange> ranges) {
  const auto advanceRows = activeStepKernels().advanceRows;
  std::size_t rows = 0;
  for (const RowRange range : ranges) rows += range.end - range.begin;
  const std::size_t tasks = tasksFor(rows, job.steps, job.endSubstep - job.firstSubstep);
  return runTiles(
      workers_, rows_, std::max(tasks, 2 * rows >= rows_ ? fewestTasks_ : 0),
      [&](std::size_t begin, std::size_t end, Overflow& earliest) {
        auto range = std::partition_point(ranges.begin(), ranges.end(),
                                          [&](RowRange one) { return one.end <= begin; });
        for (; range != ranges.end() && range->begin < end; ++range)
          advanceRows(job, std::max(begin, range->begin), std::min(end, range->end), earliest);
      });
}

void WorldStep::resolveAndRotate(Overflow& earliest) {
  if (contacts_ == nullptr) {
    const bool isLast = job.endSubstep == job.settings.substeps;
    if (rotates_ && isLast) keepEarliest(earliest, rotate());  // Through all the substeps.
    return;
  }
  if (awakeRows_ != rows_) keepEarliest(earliest, moveLatecomers());
  if (contacts_->servesAllShapes()) keepEarliest(earliest, rotate());
  contacts_->resolve(job.firstSubstep, earliest);
  if (!contacts_->servesAllShapes()) keepEarliest(earliest, rotate());
}

bool WorldStep::isInVain() const {
  return pairs_ != nullptr && job.paceWatch != nullptr && paces_->hasFallenShort(job);
}

Overflow WorldStep::close() {
  if (job.heat == nullptr && !job.space.wraps) return {};
  job.part = SubstepPart::Closing;
  job.defersClosing = false;
  steppedRows_ = {};
  return integrate();
}

bool WorldStep::startsOverWithMoreSubsteps(Overflow& overflow) {
  WorldSettings next = world_.ofStep;
  const bool pacesFellShort =
      job.paceWatch != nullptr &&
      paces_->fellShort(job, next, "body ", world_.warnedOfSubsteps,
                        pairs_ != nullptr ? pairs_->cause() : kFormulaCause);
  if (pacesFellShort && (contacts_ == nullptr || contacts_->canStartOver())) {
    world_.ofStep = next;
    chosenFor_ = 1;
  } else if (!contactsFellShort(overflow)) {
    if (contacts_ == nullptr) return false;
    if (births_ != nullptr) births_->finish();
    contacts_->finish();
    keepEarliest(overflow, close());
    return false;
  }
  world_.motionAtStart.restore(world_.bodies);
  plan();
  beginAttempt();
  return true;
}

bool WorldStep::contactsFellShort(const Overflow& overflow) {
  if (contacts_ == nullptr) return false;
  const int taken = world_.ofStep.substeps;
  SubstepNeed need = contacts_->review();
  // The most must have been tried before a step is out of reach.
  if (taken < mostSubstepsOf(world_.settings))
    need.count = std::min<double>(need.count, mostSubstepsOf(world_.settings));
  if (overflow.step == Overflow::kNone)
    world_.ofStep = settingsToMeet(need, world_.ofStep, "body ", world_.warnedOfSubsteps);
  return world_.ofStep.substeps != taken;
}

void WorldStep::undo() noexcept {
  if (keepsEverything_) {
    copyBodiesAndParts(*world_.start, world_);
  } else if (keepsMotion_) {
    world_.motionAtStart.restore(world_.bodies);
  }
  if (births_ != nullptr) births_->undo();
}

void WorldStep::commit(Overflow overflow) {
  if (rotates_) RigidStep::moveKinematicBodies(world_, overflow);
  if (pairs_ != nullptr) pairs_->blame(overflow);
  recordFailure(world_, overflow);
  clearQueuedLoads(world_);
  world_.extraSubsteps = job.settings.substeps - world_.settings.substeps;
  world_.heldSubsteps = paces_ != nullptr
                            ? paces_->end(pairs_ != nullptr ? pairs_->patience() : kInfinity)
                            : HeldSubsteps{};
  if (births_ != nullptr) births_->commit();
  world_.clock.ticks += job.steps;
  world_.stepCount += job.steps;
  steps_ -= job.steps;

  // These come first, while the rows are those that the step knew.
  if (deaths_ != nullptr)
    deaths_->find(births_ != nullptr ? births_->events() : std::span<const BirthEvent>{});
  std::span<const BodyHandle> sleepers[2];
  if (contacts_ != nullptr) sleepers[0] = contacts_->putToSleep();
  if (rotates_ && (contacts_ == nullptr || !contacts_->servesAllShapes()))
    sleepers[1] = world_.rigidStep->end(world_);
  if (watch_) {
    for (const auto bodies : sleepers) watch_->addNewSleepers(bodies);
    watch_->wakeDisturbed();
  }

  if (world_.contacts) {
    world_.contactState->hasEvents = contacts_ != nullptr;
    world_.contacts.edit().colliders.calm();
  }
  if (deaths_ != nullptr) deaths_->remove();

  // This comes last, since a custom field may throw.
  for (const auto bodies : sleepers) {
    if (fieldWatch_ != nullptr)
      fieldWatch_->record(world_, bodies, scalar::stepTime(job.clock, job.settings.dt, 0));
  }
}

void WorldStep::plan() {
  BodySummary summary = forStepping(summarise(world_.bodies), world_.settings);
  if (lent_ != nullptr)
    summary.queuedForces = reinterpret_cast<const double*>(lent_->remainingForces(world_.bodies));
  if (pairs_ != nullptr) {
    pairs_->resize(world_.bodies.size());
    summary.pairForces = &pairs_->forces()->x;
  }
  const auto planFor = [&](std::uint64_t steps) {
    const auto [firstTime, lastTime] = timesOfSteps(world_.clock, world_.settings.dt, steps);
    world_.plan.update(fields(), summary, firstTime, lastTime);
  };
  planFor(steps_);
  if (steps_ > 1 && world_.plan.isForOneStep()) planFor(1);
  rows_ = awakeRows_ = world_.bodies.awakeCount();
  isOrdered_ = false;
  planGravityFields();
}

void WorldStep::planGravityFields() {
  if (world_.gravityFields.inOrder().empty()) return;
  gravity_ = planGravity(world_);
  ownersMove_ = hasMovingOwners(world_);
}

void WorldStep::setUpJob(std::uint64_t steps) {
  BodyArena& bodies = world_.bodies;
  setUp(job, world_.ofStep, world_.clock, steps, world_.plan,
        gravity_ != nullptr ? &gravity_->program() : nullptr,
        {bodies.lightestMassBound(), bodies.greatestDampingBound()});
  job.subjects = {bodies.groups().shared()};
  job.gravityGroups = gravity_ != nullptr ? listGravityGroups(world_) : nullptr;
  job.positions = bodies.positions().data();
  job.velocities = bodies.velocities().data();
  job.groups = bodies.groups().data();
  job.ids = job.sampledIds = bodies.ids();
  job.crossings =
      job.space.wraps ? reinterpret_cast<double*>(bodies.editCrossings().data()) : nullptr;
  job.defersClosing = contacts_ != nullptr;
  job.sampledPositions = nullptr;
  if (pairs_ != nullptr && job.heat != nullptr && scalar::samplesHalfway(job.settings))
    job.sampledPositions = pairs_->sparePositions();
  if (world_.plan.hasInputs()) world_.plan.bind(ArenaInputs(bodies));
  job.mass = attributeOf(bodies.masses());
  job.inverseMass = attributeOf(bodies.inverseMasses());
  job.linearDamping = attributeOf(bodies.linearDampings());
  job.gravityScale = attributeOf(bodies.gravityScales());
  job.mayHaveMassless = bodies.mayHaveMassless();
  job.sparks = contacts_ != nullptr ? contacts_->sparks() : nullptr;
  job.radius = attributeOf(bodies.radii());
  job.newborn = births_ != nullptr ? births_->rows() : RowRange{};
  job.delays = births_ != nullptr ? births_->delays() : nullptr;
}

void WorldStep::keepEverything() {
  std::unique_ptr<WorldData>& start = world_.start;
  if (!start) start = std::make_unique<WorldData>(world_.settings, world_.bodies.memory());
  reserveForBodiesAndParts(world_, *start);
  copyBodiesAndParts(world_, *start);
  keepsEverything_ = true;
}

void WorldStep::keepMotion() {
  StartOfStep& start = world_.motionAtStart;
  if (!std::exchange(keepsMotion_, true)) start.clear();
  start.keep(world_.bodies);
  job.held = {start.positions(), start.velocities()};
}

/// Takes in the bodies that contacts have woken. A step that samples its fields only once has done
/// so without them.
void WorldStep::admitWoken() {
  const bool samplesAgain = job.settings.fieldSampling == FieldSampling::PerSubstep;
  world_.rigidStep->addWoken(world_, samplesAgain);
  samplesAgain ? plan() : planGravityFields();
  awakeRows_ = world_.bodies.awakeCount();
  if (ownersMove_ && !watch_) watch_.emplace(world_);
  setUpJob(1);
  if (pairs_ != nullptr) pairs_->enlist(*world_.pairForces, pairSampling(0));
  if (keepsMotion_) keepMotion();
}

/// Bodies that woke after the step's one sampling take only gravity.
Overflow WorldStep::moveLatecomers() const {
  StepJob late = job;
  late.part = SubstepPart::Whole;
  late.program = {};
  late.linearisedDrag = late.heat = nullptr;
  late.paceWatch = nullptr;
  late.hasDrag = false;
  late.held = {job.positions, job.velocities};
  Overflow earliest;
  activeStepKernels().advanceRows(late, rows_, awakeRows_, earliest);
  return earliest;
}

Overflow WorldStep::rotate() {
  const RigidStep& rigid = *world_.rigidStep;
  const std::size_t rows = world_.bodies.rigid().awakeCount;
  const std::size_t tasks = tasksForRows(rows, kRotationCost * rigid.substepsPerCall());
  return runTiles(workers_, rows, std::max(tasks, fewestTasks_),
                  [&](std::size_t begin, std::size_t end, Overflow& earliest) {
                    rigid.rotate(world_.bodies, begin, end, workers_.abandon(), earliest);
                  });
}

std::size_t WorldStep::tasksFor(std::size_t rows, std::uint64_t steps, int substeps) const {
  const std::size_t ops = world_.plan.cost() + (gravity_ != nullptr ? gravity_->cost() : 0) +
                          (job.sparks != nullptr ? kSparkCost : 1);
  return tasksForRows(rows, static_cast<double>(ops) * substeps * static_cast<double>(steps));
}

}  // namespace fieldstep::detail
