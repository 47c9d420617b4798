#include "kernel/src/soft/soft_step.h"

#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/motion/simd/sampling_time.h"
#include "kernel/src/state/failure.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

namespace {

constexpr double kWorkPerParticle = 15;
/// A group with so many particles has enough work in each cycle for several threads.
constexpr std::size_t kFewestToSplit = 4096;
/// Each has its own scratch. They are more than the threads, since groups differ in their work.
constexpr std::size_t kMostShares = 32;

std::size_t particlesIn(IslandGroup group) {
  std::size_t count = 0;
  for (const SoftIsland& island : group) {
    for (const AwakeBody* body : island.bodies) count += body->size();
  }
  return count;
}

bool isLarge(IslandGroup group) {
  return group.size() == 1 && particlesIn(group) >= kFewestToSplit;
}

/// Adds its rows to a list, as part of the last range where they follow that.
void appendRows(auto& ranges, const AwakeBody& body) {
  const std::size_t length = body.isRun ? body.size() : 1;
  for (std::size_t at = 0; at < body.size(); at += length) {
    const std::size_t row = body.rows[at];
    if (ranges.empty() || ranges.back().end != row) ranges.push_back({row, row});
    ranges.back().end += length;
  }
}

}  // namespace

SoftStep::SoftStep(WorldState& world, const Obstacles& obstacles, const SparkKinds& sparks)
    : world_(world),
      obstacles_(obstacles),
      roster_(world.bodies.memory()),
      neighbours_(sparks, world.bodies.memory()),
      islands_(world.bodies.memory()),
      isolatedRows_(world.bodies.memory()),
      leftOut_(world.bodies.memory()),
      driftsBefore_(world.bodies.memory()),
      links_(world.bodies.memory()),
      touches_(world.bodies.memory()),
      colliderContacts_(world.bodies.memory()),
      wholes_(world.bodies.memory()) {}

/// Wakes the sleeping particles whose pins move or are on awake bodies. So a pin's dynamic body,
/// unless it collides or has joints, must sleep before the soft body that hangs on it can.
void SoftStep::wakeByPins() {
  BodyArena& bodies = world_.bodies;
  for (const Pin& pin : world_.soft->pins) {
    const std::size_t row = bodies.rowOf(pin.particle);
    const bool bodyIsAwake = pin.body && bodies.rowOf(pin.body) < bodies.awakeCount();
    if (!bodies.isAsleep(row)) continue;
    const double slack = world_.ofStep.sleep.linearThreshold * world_.ofStep.dt;
    if (bodyIsAwake || isDriven(bodies, pin) ||
        !isWithin(presentAnchorOf(bodies, pin) - bodies.positions()[row], slack)) {
      wake(bodies, pin.particle);
    }
  }
}

void SoftStep::wakeByWind() {
  BodyArena& bodies = world_.bodies;
  air_.update(FieldListAccess::inside(world_.fields),
              scalar::stepTime(world_.clock, world_.ofStep.dt, 0), true);
  if (air_.isStill()) return;
  const auto isBlownOn = [&](BodyHandle particle) {
    const std::size_t row = bodies.rowOf(particle);
    return air_.at(sampledBodyAt(bodies, row)) != Vec3{};
  };
  for (const SoftBodyList::Entry& entry : world_.soft->inOrder) {
    const std::vector<BodyHandle>& particles = *entry.particles;
    if (entry.topology().catchesAir() && bodies.isAsleep(bodies.rowOf(particles.front())) &&
        std::any_of(particles.begin(), particles.end(), isBlownOn)) {
      wake(bodies, particles.front());
    }
  }
}

void SoftStep::wakeWholeBodies() {
  BodyArena& bodies = world_.bodies;
  const SoftBodyList& soft = *world_.soft;
  if (soft.inOrder.empty()) return;
  wakeByPins();
  wakeByWind();
  const auto isAsleep = [&](BodyHandle one) {
    return bodies.rowOfSlot(one.index) >= bodies.awakeCount();
  };
  if (restingRevision_ != bodies.restingRevision()) {
    for (const SoftBodyList::Entry& entry : soft.inOrder) {
      const std::vector<BodyHandle>& particles = *entry.particles;
      const auto asleep =
          static_cast<std::size_t>(std::count_if(particles.begin(), particles.end(), isAsleep));
      if (asleep == 0 || asleep == particles.size()) continue;
      // Put all the particles to sleep and wake them in order, to make their rows consecutive.
      for (const BodyHandle particle : particles)
        bodies.setMode(bodies.rowOf(particle), BodyType::Dynamic, true);
      for (const BodyHandle particle : particles) wake(bodies, particle);
    }
  }
  for (const Pin& pin : soft.pins) {
    const bool stirs = !isAsleep(pin.particle) && bodies.restTime(bodies.rowOf(pin.particle)) == 0;
    if (stirs && pin.body && bodies.isAsleep(bodies.rowOf(pin.body))) wake(bodies, pin.body);
  }
  restingRevision_ = bodies.restingRevision();
}

SoftStep::Drift SoftStep::driftOf(const AwakeBody& body) const {
  const BodyArena& bodies = world_.bodies;
  const double threshold = world_.ofStep.sleep.linearThreshold;
  Vec3 sum;
  for (const std::uint32_t row : body.rows) {
    if (!isWithin(bodies.velocities()[row], threshold)) return {};
    sum += bodies.velocities()[row];
  }
  return {sum / static_cast<double>(body.size()), bodies.positions()[body.rows.front()], true};
}

void SoftStep::begin(const Workers& workers) {
  const WorldSettings& settings = world_.ofStep;
  workers_ = workers;
  roster_.beginStep();
  islands_.beginStep(*world_.soft);
  roster_.list(world_.bodies, *world_.soft, settings.dt / settings.substeps, workers_);
  isListed_ = true;
  driftsBefore_.assign(world_.soft->slots.size(), {});
  if (!settings.sleep.enabled) return;
  for (const AwakeBody* body : roster_.all()) driftsBefore_[body->entry->slot] = driftOf(*body);
}

void SoftStep::listAwake(Sleepers& sleepers) {
  const WorldSettings& settings = world_.ofStep;
  if (!std::exchange(isListed_, false))
    roster_.list(world_.bodies, *world_.soft, settings.dt / settings.substeps, workers_);
  if (world_.soft->inOrder.empty()) return;
  // A body that has woken within the step takes along what is attached to it.
  for (const Pin& pin : world_.soft->pins) {
    if (isOnAwakeDynamicBody(world_.bodies, pin) &&
        world_.bodies.isAsleep(world_.bodies.rowOf(pin.particle)))
      sleepers.note(pin.particle);
  }
  neighbours_.measure(world_.bodies, roster_, obstacles_, settings, workers_);
  neighbours_.noteReached(world_, roster_, sleepers);
}

void SoftStep::formIslands() {
  const BodyArena& bodies = world_.bodies;
  neighbours_.find(world_, roster_);
  islands_.form(world_, roster_, neighbours_);

  resizeAmply(leftOut_, roster_.size() == 0 ? 0 : bodies.awakeCount());
  std::ranges::fill(leftOut_, 0);
  for (const AwakeBody* body : roster_.all()) {
    if (neighbours_.isSensed(*body, obstacles_)) continue;
    for (const std::uint32_t row : body->rows) leftOut_[row] = 1;
  }
}

std::span<const MemberPair> SoftStep::links(const SolverBodies& solverBodies) {
  const std::uint32_t first = solverBodies.spareLine();
  links_.clear();
  for (const SoftNeighbours::Meeting& meeting : neighbours_.meetings()) {
    const std::optional<std::uint32_t> other =
        meeting.other < roster_.size()
            ? first + meeting.other
            : solverBodies.find(neighbours_.guests()[meeting.other - roster_.size()].id);
    if (other) links_.push_back({*other, first + meeting.body});
  }
  return links_;
}

SoftSubstep SoftStep::substepAt(const WorldSettings& settings, int index) const {
  const auto moves = [](const Obstacle& one) { return one.movement != nullptr; };
  return {world_.bodies,
          obstacles_,
          air_,
          settings,
          CycleLimits::of(world_.settings),
          std::ranges::any_of(obstacles_.restless(), moves),
          index};
}

template <class Visit>
void SoftStep::forEachGroup(std::span<const IslandGroup> groups, int substeps, Overflow& earliest,
                            Visit visit) {
  if (groups.empty()) return;
  double work = 0;
  for (const IslandGroup group : groups) {
    const int cycles = group.front().bodies.front()->pace.cycles;
    if (!isLarge(group))
      work += kWorkPerParticle * static_cast<double>(particlesIn(group)) * cycles * substeps;
  }
  const std::size_t shares =
      std::clamp<std::size_t>(Workers::tasksFor(work), 1, std::min(groups.size(), kMostShares));
  scratch_.run(workers_, shares, work, [&](std::size_t share, std::size_t, Scratch& scratch) {
    scratch.earliest = {};
    for (std::size_t at = groups.size() * share / shares; at < groups.size() * (share + 1) / shares;
         ++at) {
      if (!isLarge(groups[at])) visit(groups[at], scratch, workers_.alone());
    }
  });
  largeScratch_.earliest = {};
  for (const IslandGroup group : groups) {
    if (isLarge(group)) visit(group, largeScratch_, workers_);
  }
  for (const auto& run : scratch_.runs()) keepEarliest(earliest, run.value.earliest);
  keepEarliest(earliest, largeScratch_.earliest);
}

void SoftStep::stepAllSubsteps(StepJob job, IslandGroup group, Scratch& scratch,
                               const Workers& workers) const {
  job.sparks = nullptr;
  scratch.ranges.clear();
  scratch.starts.resize(std::max(scratch.starts.size(), 2 * particlesIn(group)));
  Vec3* next = scratch.starts.data();
  scratch.contacts.resize(std::max(scratch.contacts.size(), group.size()));
  for (std::size_t lane = 0; lane < group.size(); ++lane) {
    AwakeBody& body = *group[lane].bodies.front();
    body.withColliders.swapMemory(scratch.contacts[lane]);
    appendRows(scratch.ranges, body);
    body.startPositions = {next, body.size()};
    body.startVelocities = {next + body.size(), body.size()};
    next += 2 * body.size();
  }
  if (group.front().bodies.front()->course == Course::OneSubstep) {
    job.settings.substeps = 1;
    job.h = job.settings.dt;
  }
  for (SoftSubstep substep = substepAt(job.settings, 0); substep.index < job.settings.substeps;
       ++substep.index) {
    for (const SoftIsland& island : group) noteStart(substep, *island.bodies.front());
    job.firstSubstep = substep.index;
    job.endSubstep = substep.index + 1;
    for (const auto [begin, end] : scratch.ranges)
      activeStepKernels().advanceRows(job, begin, end, scratch.earliest);
    scratch.solver.solve(substep, group, workers, scratch.earliest);
  }
  for (std::size_t lane = 0; lane < group.size(); ++lane) {
    AwakeBody& body = *group[lane].bodies.front();
    body.endContacts();
    body.withColliders.swapMemory(scratch.contacts[lane]);
  }
}

Course SoftStep::courseOf(const SoftIsland& island, const SoftSubstep& substep,
                          bool hasOnlyGravity) const {
  const AwakeBody& body = *island.bodies.front();
  if (!island.isLone() || body.shape->catchesAir()) return Course::WithOthers;
  // Whatever is checked after each substep needs them all.
  if (hasOnlyGravity && !body.isDamped && !body.shape->mayTear() &&
      !SoftPlan(*body.shape, body.pace, body.mobility, substep.limits).softensLinks)
    return Course::OneSubstep;
  const bool isSensed = leftOut_[body.rows.front()] == 0;
  return body.size() < kFewestToSplit && !isSensed ? Course::AllAtOnce : Course::WithOthers;
}

std::span<const RowRange> SoftStep::stepIsolated(const StepJob& job, Overflow& earliest) {
  const SoftSubstep substep = substepAt(world_.ofStep, 0);
  if (roster_.size() == 0 || substep.collidersMove) return {};
  const bool hasOnlyGravity =
      world_.fields.size() == 0 && job.gravity == nullptr && !world_.bodies.hasQueuedForces();
  for (const SoftIsland& island : islands_.all())
    island.bodies.front()->course = courseOf(island, substep, hasOnlyGravity);
  isolatedRows_.clear();
  isolatedRows_.reserve(ampleCapacity(isolatedRows_, roster_.size()));
  for (const AwakeBody* body : roster_.all()) {
    if (body->isIsolated()) appendRows(isolatedRows_, *body);
  }
  std::ranges::sort(isolatedRows_, {}, &RowRange::begin);
  islands_.regroup();
  forEachGroup(islands_.isolatedGroups(), job.settings.substeps, earliest,
               [&](IslandGroup group, Scratch& scratch, const Workers& own) {
                 stepAllSubsteps(job, group, scratch, own);
               });
  return isolatedRows_;
}

void SoftStep::beforeKick() {
  if (islands_.groups().empty()) return;
  islands_.realignJoints(world_);
  const SoftSubstep substep = substepAt(world_.ofStep, 0);
  for (const IslandGroup group : islands_.groups()) {
    for (const SoftIsland& island : group) {
      for (AwakeBody* body : island.bodies) noteStart(substep, *body);
      for (SoftGuest& guest : island.guests) guest.noteStart(world_.bodies);
    }
  }
}

void SoftStep::resolve(int index, Overflow& earliest) {
  if (islands_.groups().empty()) return;
  const SoftSubstep substep = substepAt(world_.ofStep, index);
  air_.update(FieldListAccess::inside(world_.fields),
              scalar::stepTime(world_.clock, world_.ofStep.dt, 0) + index * substep.h(), false);
  if (world_.bodies.hasRigidBodies()) world_.bodies.editRigid();  // Before threads write to it.
  forEachGroup(islands_.groups(), 1, earliest,
               [&](IslandGroup group, Scratch& scratch, const Workers& own) {
                 scratch.solver.solve(substep, group, own, scratch.earliest);
               });
}

const AwakeBody* SoftStep::shortestOfCycles() const {
  const auto most = std::ranges::max_element(roster_.all(), {}, &AwakeBody::wantedCycles);
  return roster_.size() != 0 && (*most)->wantedCycles != 0 ? *most : nullptr;
}

const ContactList& SoftStep::collectColliderContacts() {
  const double work =
      2.0 * static_cast<double>(roster_.particleCount()) / static_cast<double>(roster_.size() + 1);
  resizeAmply(touches_, roster_.size());
  workers_.forEach(roster_.size(), work, [&](std::size_t index) {
    AwakeBody& body = roster_[index];
    if (!body.isIsolated()) body.endContacts();
    touches_[index].first = body.withColliders.touches();
  });
  std::size_t count = 0;
  for (auto& [touches, first] : touches_) first = std::exchange(count, count + touches.size());
  resizeAmply(colliderContacts_, count);
  workers_.forEach(roster_.size(), work, [&](std::size_t index) {
    const SoftBodyList::Entry& entry = *roster_[index].entry;
    Contact* next = colliderContacts_.data() + touches_[index].second;
    for (const SoftTouch& touch : touches_[index].first) {
      *next++ = {.idA = entry.firstId + touch.particle,
                 .idB = touch.colliderBodyId,
                 .a = (*entry.particles)[touch.particle],
                 .b = touch.colliderBody,
                 .colliderB = touch.part,
                 .normal = touch.normal,
                 .pressed = touch.pressed,
                 .point = touch.point};
    }
  });
  return colliderContacts_;
}

const ContactList& SoftStep::collectPairContacts() {
  islands_.close(world_.bodies);
  return islands_.contacts();
}

IslandSleep::Whole SoftStep::wholeOf(const AwakeBody& body) const {
  const BodyArena& bodies = world_.bodies;
  const Drift& before = driftsBefore_[body.entry->slot];
  const Drift after = before.isSlow ? driftOf(body) : Drift{};
  const double slack = world_.ofStep.sleep.linearThreshold * world_.ofStep.dt;
  IslandSleep::Whole whole{
      .rows = body.rows,
      .velocityBefore = before.velocity,
      .velocityAfter = after.velocity,
      .isSlow = after.isSlow && isWithin(after.firstPosition - before.firstPosition, slack),
      .isSupported = !body.pins.empty() || body.isSupported,
      .isCarried = body.isCarried};
  for (const Pin& pin : body.pins) {
    whole.isCarried |= isDriven(bodies, pin);
    whole.mustWait |= pin.body && bodies.rowOf(pin.body) < bodies.awakeCount() &&
                      !bodies.isBall(bodies.rowOf(pin.body)) &&
                      !bodies.isSolid(bodies.rowOf(pin.body)) && !world_.joints->holds(pin.body);
  }
  return whole;
}

std::span<const IslandSleep::Whole> SoftStep::finish() {
  // A body in a heap is borne by whatever bears the heap.
  for (const IslandGroup group : islands_.groups()) {
    for (const SoftIsland& island : group) {
      for (const SoftPair& pair : island.pairs) {
        if (pair.guest != nullptr && pair.guest->isBorne() && !pair.contacts.keptForces.empty())
          pair.a->isSupported = true;
      }
      const auto isBorne = [](const AwakeBody* body) {
        return body->isSupported || !body->pins.empty();
      };
      if (std::ranges::none_of(island.bodies, isBorne)) continue;
      for (const SoftPair& pair : island.pairs) {
        if (pair.b != nullptr && !pair.contacts.keptForces.empty())
          pair.a->isSupported = pair.b->isSupported = true;
      }
    }
  }
  wholes_.clear();
  for (const AwakeBody* body : roster_.all()) wholes_.push_back(wholeOf(*body));
  if (!world_.soft) return wholes_;
  SoftBodyList& soft = world_.soft.edit();
  soft.forces.reserve(ampleCapacity(soft.forces, islands_.forces().size()));
  soft.tears.clear();
  for (const AwakeBody* body : roster_.all()) {
    const std::vector<BodyHandle>& particles = *body->entry->particles;
    const auto first = static_cast<std::ptrdiff_t>(soft.tears.size());
    for (const std::uint32_t link : body->tears.fresh()) {
      const auto [a, b] = body->shape->links[link];
      soft.tears.push_back({soft.slots.handleAt<SoftBodyHandle>(body->entry->slot), link,
                            particles[a], particles[b]});
    }
    std::ranges::sort(soft.tears.begin() + first, soft.tears.end(), {}, &TearEvent::link);
  }

  // Nothing below can fail.
  soft.forces.assign(islands_.forces().begin(), islands_.forces().end());
  for (const AwakeBody* body : roster_.all()) {
    SoftBodyList::Entry& entry = soft.inOrder[soft.slots.rowAt(body->entry->slot)];
    entry.pace = body->pace;
    entry.torn = body->tears.list();
  }
  for (Pin& pin : soft.pins) {
    if (pin.velocity != Vec3{}) pin.point += pin.velocity * world_.ofStep.dt;
  }
  return wholes_;
}

}  // namespace fieldstep::detail
