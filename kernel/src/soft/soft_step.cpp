#include "kernel/src/soft/soft_step.h"

#include "kernel/src/motion/simd/sampling_time.h"
#include "kernel/src/state/failure.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {

SoftStep::SoftStep(WorldState& world)
    : world_(world),
      roster_(world.bodies.memory()),
      candidates_(world.bodies.memory()),
      pins_(world.bodies.memory()),
      links_(world.bodies.memory()),
      colliding_(world.bodies.memory()),
      isolated_(world.bodies.memory()),
      starts_(world.bodies.memory()),
      driftsBefore_(world.bodies.memory()),
      members_(world.bodies.memory()),
      wholes_(world.bodies.memory()) {}

/// Wakes the sleeping particles whose pins move or are on awake bodies. So a pin's dynamic body,
/// unless it is a ball, must sleep before the soft body that hangs on it can.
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
    return air_.at(bodies.positions()[row], bodies.groups()[row]) != Vec3{};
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

SoftStep::Drift SoftStep::driftOf(const SoftRoster::Body& body) const {
  const BodyArena& bodies = world_.bodies;
  const double threshold = world_.ofStep.sleep.linearThreshold;
  Vec3 sum;
  for (const std::uint32_t row : roster_.rowsOf(body)) {
    if (!isWithin(bodies.velocities()[row], threshold)) return {};
    sum += bodies.velocities()[row];
  }
  return {sum / static_cast<double>(body.size), bodies.positions()[roster_.rows[body.first]], true};
}

void SoftStep::listAwake() {
  roster_.list(world_.bodies, *world_.soft, workers_);
  links_.forgetPlan();
  colliding_.open(roster_);
}

void SoftStep::begin(const Obstacles& obstacles, const Sleepers& sleepers, const Workers& workers) {
  BodyArena& bodies = world_.bodies;
  workers_ = workers;
  colliding_.beginStep();
  roster_.beginStep(*world_.soft);
  listAwake();
  candidates_.choose(bodies, roster_, obstacles, sleepers, world_.ofStep.dt, workers_);
  driftsBefore_.assign(world_.soft->slots.size(), {});
  if (!world_.ofStep.sleep.enabled) return;
  for (const SoftRoster::Body& body : roster_.bodies)
    driftsBefore_[body.entry->slot] = driftOf(body);
}

void SoftStep::addWoken() {
  listAwake();
  candidates_.addWoken(world_.bodies, roster_);
}

std::span<const MemberPair> SoftStep::membersOfBodies(const SolverBodies& solverBodies) {
  members_.clear();
  for (std::uint32_t member = 0; !roster_.bodies.empty() && member < solverBodies.size();
       ++member) {
    const std::size_t row = solverBodies[member].row;
    if (!world_.bodies.isSoft(row)) continue;
    members_.push_back(
        {member, solverBodies.spareLine() + roster_.indexOfOwner(world_.bodies, row)});
  }
  for (std::uint32_t index = 0; index < roster_.bodies.size(); ++index) {
    for (const Pin& pin : roster_.bodies[index].pins) {
      if (!pin.body) continue;
      const auto member = solverBodies.find(world_.bodies.ids()[world_.bodies.rowOf(pin.body)]);
      if (member) members_.push_back({*member, solverBodies.spareLine() + index});
    }
  }
  return members_;
}

PatchCollider::Scene SoftStep::sceneWith(const Obstacles& obstacles) const {
  const double h = world_.ofStep.dt / world_.ofStep.substeps;
  return {world_.bodies, roster_, roles(),
          obstacles,     h,       world_.ofStep.contacts.maxSeparationSpeed * h};
}

std::span<const RowRange> SoftStep::stepIsolated(const StepJob& job, const Obstacles& obstacles,
                                                 Overflow& earliest) {
  const auto restless = obstacles.restless();
  const auto moves = [](const Obstacle& one) { return one.movement != nullptr; };
  if (world_.ofStep.integrator == Integrator::Leapfrog ||
      std::any_of(restless.begin(), restless.end(), moves))
    return {};
  isolated_.choose(roster_, roles());
  keepEarliest(earliest, isolated_.step(job, sceneWith(obstacles), colliding_, workers_));
  return isolated_.rows();
}

void SoftStep::beforeKick() {
  pins_.beforeKick(world_.bodies, roster_);
  resizeAmply(starts_, world_.ofStep.integrator == Integrator::Leapfrog ? roster_.rows.size() : 0);
  // Links need semi-implicit Euler. Go back half a drift, so leapfrog samples where Euler would.
  BodyArena& bodies = world_.bodies;
  const WorldSettings& settings = world_.ofStep;
  const double back = scalar::samplesHalfway(settings) ? settings.dt / settings.substeps / 2 : 0;
  workers_.forEach(starts_.size(), 2, [&](std::size_t at) {
    const std::size_t row = roster_.rows[at];
    starts_[at] = bodies.positions()[row];
    bodies.positions().set(row, starts_[at] - bodies.velocities()[row] * back);
  });
}

void SoftStep::resolve(const Obstacles& obstacles, int substep, Overflow& earliest) {
  BodyArena& bodies = world_.bodies;
  const WorldSettings& settings = world_.ofStep;
  const double h = settings.dt / settings.substeps;
  if (!roster_.bodies.empty()) {
    workers_.forEach(starts_.size(), 2, [&](std::size_t at) {
      const std::size_t row = roster_.rows[at];
      bodies.positions().set(row, starts_[at] + bodies.velocities()[row] * h);
    });
    air_.update(FieldListAccess::inside(world_.fields),
                scalar::stepTime(world_.clock, settings.dt, 0) + substep * h, false);
    pins_.beforeLinks(bodies, roster_, settings, substep);
    if (!links_.solve(bodies, roster_, air_, h, workers_)) {
      for (const SoftRoster::Body& body : roster_.bodies) {
        if (body.isIsolated) continue;
        for (const std::uint32_t row : roster_.rowsOf(body))
          reportIfNonFinite(bodies, row, earliest);
      }
    }
    pins_.afterLinks(bodies, roster_, h);
  }
  colliding_.resolve(sceneWith(obstacles), workers_);
}

const ContactList& SoftStep::collectContacts() {
  return colliding_.collect(world_.bodies, roster_, world_.ofStep.dt / world_.ofStep.substeps,
                            workers_);
}

IslandSleep::Whole SoftStep::wholeOf(const SoftRoster::Body& body) const {
  const BodyArena& bodies = world_.bodies;
  const Drift& before = driftsBefore_[body.entry->slot];
  const Drift after = before.isSlow ? driftOf(body) : Drift{};
  const double slack = world_.ofStep.sleep.linearThreshold * world_.ofStep.dt;
  const SoftFooting footing = colliding_.footingOf(roster_, body);
  IslandSleep::Whole whole{
      .rows = roster_.rowsOf(body),
      .velocityBefore = before.velocity,
      .velocityAfter = after.velocity,
      .isSlow = after.isSlow && isWithin(after.firstPosition - before.firstPosition, slack),
      .isSupported = !body.pins.empty() || footing.isSupported};
  whole.isCarried = footing.isCarried;
  for (const Pin& pin : body.pins) {
    whole.isCarried |= isDriven(bodies, pin);
    whole.mustWait |= pin.body && bodies.rowOf(pin.body) < bodies.awakeCount() &&
                      !bodies.isBall(bodies.rowOf(pin.body));
  }
  return whole;
}

std::span<const IslandSleep::Whole> SoftStep::finish() {
  wholes_.clear();
  for (const SoftRoster::Body& body : roster_.bodies) wholes_.push_back(wholeOf(body));
  if (!world_.soft) return wholes_;
  for (Pin& pin : world_.soft.edit().pins) {
    if (pin.velocity != Vec3{}) pin.point += pin.velocity * world_.ofStep.dt;
  }
  return wholes_;
}

}  // namespace fieldstep::detail
