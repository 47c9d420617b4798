#include "kernel/src/step/contact_step.h"

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/state/world_state.h"
#include "kernel/src/step/periodic_rules.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

ContactStep::ContactStep(WorldState& world)
    : world_(world),
      sparks_(world),
      sleepers_(world.bodies.memory()),
      solverBodies_(world.bodies.memory()),
      broadPhase_(world.bodies.memory()),
      pairs_(world.bodies.memory()),
      fixed_(world.bodies.memory()),
      solids_(world, obstacles_, solverBodies_, sleepers_),
      solver_(world.bodies.memory()),
      overlaps_(world.bodies.memory()),
      sensors_(world.bodies.memory()),
      islands_(world.bodies.memory()),
      sleep_(world.bodies.memory(), world.isBehindFacade),
      soft_(world, obstacles_, sparkKinds_),
      links_(world.bodies.memory()) {}

ContactStep* contactStepIfNeeded(WorldState& world, RowRange newborn) {
  if (!world.contacts) return nullptr;
  std::shared_ptr<ContactStep>& step = world.contactState->step;
  if (!step) step = std::make_shared<ContactStep>(world);
  return step->isNeeded(newborn) ? step.get() : nullptr;
}

bool ContactStep::isNeeded(RowRange newborn) {
  obstacles_.update(world_);
  sparkKinds_.update(world_, newborn);
  return hasSolverBodies(world_) || world_.contacts->hasContacts() ||
         !world_.soft->inOrder.empty() || obstacles_.maySenseEachOther();
}

int ContactStep::firstTry() {
  substeps_.beginStep();
  leastSubsteps_ = world_.ofStep.substeps;
  const bool hasSparks = sparkKinds_.hasSparks() && world_.bodies.ballCount() != 0;
  return std::max(
      world_.contacts->substeps,
      hasSparks ? substepsToFollowRotation(world_.bodies, obstacles_, world_.ofStep.dt) : 0);
}

bool ContactStep::mayWholeBodiesCollide() const {
  const BodyArena& bodies = world_.bodies;
  if (solverBodies_.size() == 0 && soft_.awake().empty() && !sleepers_.hasNoted() &&
      obstacles_.restless().empty())
    return false;
  if (bodies.solidCount() != 0 || !world_.joints->empty()) return true;
  if (!sparkKinds_.hasOthers()) return false;
  if (obstacles_.empty() && !mayMeetEachOther(bodies, bodies.size())) return false;
  // A collider may wake sleepers, which then need not be members yet.
  bool hasWholeBall = world_.soft->inOrder.empty() || sleepers_.hasAny();
  for (std::size_t member = 0; !hasWholeBall && member < solverBodies_.size(); ++member)
    hasWholeBall = !bodies.isSoft(solverBodies_[member].row);
  return hasWholeBall;
}

void ContactStep::begin(const Workers& workers) {
  const BodyArena& bodies = world_.bodies;
  ContactData& data = world_.contacts.edit();
  workers_ = workers;
  h_ = world_.ofStep.dt / world_.ofStep.substeps;
  obstacles_.beginStep(world_, world_.ofStep);
  checkWraps(world_, obstacles_);
  solverBodies_.space = PeriodicSpace::of(world_.settings.periodic);
  soft_.wakeWholeBodies();
  sparks_.begin(sparkKinds_, obstacles_);
  sleepers_.beginStep(world_, obstacles_);
  pairs_.log.beginStep(data.active.pairs);
  fixed_.log.beginStep(data.active.fixed);
  sensors_.beginStep();
  overlaps_.beginAttempt(*world_.joints);
  sags_.beginAttempt();
  soft_.begin(workers_);
  solids_.begin(workers_);
  JointBatches::noteStirred(world_, sleepers_);
  enlist();
  fixed_.survey(world_, solverBodies_, obstacles_, workers_);
  mayFallShort_ = mayWholeBodiesCollide();
  sleep_.beforeStep(bodies, solverBodies_, world_.ofStep.sleep);
}

void ContactStep::prepare(int substep) {
  const BodyArena& bodies = world_.bodies;
  obstacles_.beginSubstep(world_, substep);
  sleepers_.noteReachedBy(bodies, obstacles_);
  solids_.noteStirred();
  if (substep != 0) {
    solverBodies_.readPlaces(bodies, workers_);
    solids_.place();
    solids_.noteReached();
  }
  const bool findsPairs = substep == 0 || sleepers_.hasNoted() ||
                          !broadPhase_.holdsForNextSubstep(solverBodies_, h_, workers_);
  if (findsPairs) {
    if (substep != 0) pairs_.finish(bodies, solverBodies_, broadPhase_.pairs(), h_, workers_);
    findPairs(substep);
  }
  if (solids_.findManifolds(substep) || findsPairs) findIslands();
}

std::span<const RowRange> ContactStep::freeRows() {
  constexpr std::size_t kBlockRows = 64;  // Fewer rows would not repay a tile of their own.
  const BodyArena& bodies = world_.bodies;
  const std::size_t awake = bodies.awakeCount();
  freeRows_.clear();
  if (solverBodies_.size() + kBlockRows > awake && solverBodies_.size() != 0) return {};
  resizeAmply(isBlockBusy_, (awake + kBlockRows - 1) / kBlockRows);
  std::ranges::fill(isBlockBusy_, 0);
  const auto keep = [&](std::size_t row) {
    if (row < awake) isBlockBusy_[row / kBlockRows] = 1;
  };
  for (std::size_t member = 0; member < solverBodies_.size(); ++member)
    keep(solverBodies_[member].row);
  for (const AwakeBody* body : soft_.awake()) std::ranges::for_each(body->rows, keep);
  for (const Pin& pin : world_.soft->pins) {
    if (pin.body) keep(bodies.rowOf(pin.body));
  }

  freeRows_.reserve(isBlockBusy_.capacity());
  for (std::size_t block = 0; block < isBlockBusy_.size(); ++block) {
    if (isBlockBusy_[block] != 0) continue;
    if (block == 0 || isBlockBusy_[block - 1] != 0) freeRows_.push_back({block * kBlockRows});
    freeRows_.back().end = std::min((block + 1) * kBlockRows, awake);
  }
  return freeRows_;
}

void ContactStep::findPairs(int substep) {
  const BodyArena& bodies = world_.bodies;
  do {
    if (sleepers_.hasNoted()) {
      wakeNoted();
      enlist();
    }
    broadPhase_.predict(bodies, solverBodies_, h_, world_.ofStep.substeps - substep, workers_);
    sleepers_.noteReachedBy(bodies, solverBodies_, broadPhase_, workers_);
    solids_.noteReached();
  } while (sleepers_.hasNoted());
  broadPhase_.findPairs(world_, solverBodies_, workers_);
  pairs_.build(bodies, solverBodies_, broadPhase_.pairs(), h_, workers_);
}

void ContactStep::findIslands() {
  links_.clear();
  for (const std::span<const MemberPair> more : {soft_.links(solverBodies_), solids_.links()}) {
    links_.reserve(ampleCapacity(links_, links_.size() + more.size()));
    links_.insert(links_.end(), more.begin(), more.end());
  }
  solverBodies_.notePairs(broadPhase_.pairs(), links_, broadPhase_.clumps().swamped());
  islands_.find(solverBodies_.size() + soft_.awakeCount(), broadPhase_.pairs(), links_);
  solids_.noteIslands();
}

void ContactStep::wakeNoted() {
  const ContactLists& woken = sleepers_.wakeNoted(world_, obstacles_);
  pairs_.log.logWoken(woken.pairs);
  fixed_.log.logWoken(woken.fixed);
}

/// Soft bodies wake what they may reach, which may be other soft bodies.
void ContactStep::enlist() {
  for (soft_.listAwake(sleepers_); sleepers_.hasNoted() && !world_.soft->inOrder.empty();
       soft_.listAwake(sleepers_))
    wakeNoted();
  soft_.formIslands();
  solids_.close();
  solverBodies_.enlist(world_, sparkKinds_, soft_.leftOut(), obstacles_.hasRestitution(), workers_);
  solids_.enlist();
}

void ContactStep::resolve(int substep, Overflow& earliest) {
  BodyArena& bodies = world_.bodies;
  soft_.resolve(substep, earliest);
  const auto isNear = [&](std::size_t row, const Path& path) {
    return fixed_.mayMeetObstacle(row, path);
  };
  solverBodies_.readMotions(bodies, h_, workers_, obstacles_.empty() ? nullptr : &isNear);
  solids_.readSpins();
  fixed_.build(bodies, solverBodies_, obstacles_, h_, workers_);
  broadPhase_.clumps().scatter(bodies, solverBodies_,
                               world_.ofStep.contacts.maxSeparationSpeed * h_, world_.stepCount);
  solver_.solve(solverBodies_, islands_, pairs_, fixed_, solids_, h_, world_.ofStep,
                world_.ofStep.substeps > leastSubsteps_, workers_);
  solverBodies_.write(bodies, h_, workers_, earliest);
  solids_.write(substep, overlaps_, sags_);
  fixed_.finish(bodies, solverBodies_, h_);
  fixed_.stopDeflected(bodies, solverBodies_, obstacles_, workers_);
  overlaps_.measure(bodies, solverBodies_, pairs_.batches, broadPhase_, sleepers_,
                    substep + 1 == world_.ofStep.substeps, workers_);
  sags_.measure(bodies, solverBodies_, pairs_.batches, fixed_, obstacles_, h_);
  const Sensors::Substep done{bodies, solverBodies_, obstacles_, sleepers_, fixed_};
  if (!Sensors::areNeeded(done)) return;
  solids_.sense(sensors_.fresh());
  sensors_.sense(done);
}

SubstepNeed ContactStep::review() {
  const int substeps = world_.ofStep.substeps;
  if (!mayFallShort_) return substeps_.review({substeps});
  watchPins(world_, sags_);
  return substeps_.review({substeps, overlaps_.worst(), overlaps_.greatestDeflection(),
                           fixed_.firstRattler(solverBodies_, substeps), sags_.worst()});
}

void ContactStep::finish() {
  if (const AwakeBody* body = soft_.shortestOfCycles()) {
    checkReach({body->wantedCycles * world_.settings.substeps, body->entry->firstId,
                "or cycles to be as stiff as stated"},
               world_.settings, "the soft body of particle ", world_.warnedOfSubsteps);
  }
  ContactData& data = world_.contacts.edit();
  const int next =
      data.substeps != 0 || substeps_.wasStrained()
          ? substeps_.next(greatestSag(world_.bodies, solverBodies_, h_, world_.ofStep.substeps))
          : 0;
  data.substeps = next > world_.settings.substeps ? next : 0;
  ContactState& state = *world_.contactState;
  pairs_.finish(world_.bodies, solverBodies_, broadPhase_.pairs(), h_, workers_);
  solids_.close();
  pairs_.log.endStep(
      {&solids_.pairContacts(), &sensors_.contacts().pairs, &soft_.collectPairContacts()},
      state.previous.pairs, data.active.pairs);
  fixed_.log.endStep(
      {&solids_.surfaceContacts(), &sensors_.contacts().fixed, &soft_.collectColliderContacts()},
      state.previous.fixed, data.active.fixed);
  wholes_ = soft_.finish();
  fellAsleep_.reserve(grownCapacity(fellAsleep_.capacity(), world_.bodies.mostSleepers()));
  sparks_.finish();
  solids_.commit();
}

std::span<const BodyHandle> ContactStep::putToSleep() {
  sleep_.afterStep(world_.bodies, solverBodies_, wholes_, islands_, fixed_, solids_.moorings(),
                   world_.ofStep);
  if (sparks_.drowsy().empty()) return sleep_.fellAsleep();
  fellAsleep_.assign(sleep_.fellAsleep().begin(), sleep_.fellAsleep().end());
  // From the last, so that the rows which take their places keep their order.
  for (std::size_t left = sparks_.drowsy().size(); left != 0;) {
    fellAsleep_.push_back(sparks_.drowsy()[--left]);
    detail::putToSleep(world_.bodies, fellAsleep_.back());
  }
  return fellAsleep_;
}

}  // namespace fieldstep::detail
