#include "kernel/src/contacts/island_sleep.h"

#include "kernel/src/state/sleep.h"
#include "layouts/src/support/in_order.h"

namespace fieldstep::detail {
namespace {

/// Per second. The mean velocity of an island that a collider holds changes by less than this share
/// of its threshold. A heap trembles for too long to meet the rule for a body in flight.
constexpr double kSupportedRate = 0.25;

/// m. An island that a collider holds may be sliding over it. So unless its balls are this large,
/// its mean speed must be under the threshold in proportion: by default, a thousandth of a radius
/// in a second, or a tenth in a heap, which never stops trembling.
constexpr double kFullSpeedRadius = 10;
constexpr double kFullSpeedRadiusInHeap = 0.1;

// Nothing else stops a sphere that spins or crawls in a gap, and one would keep a whole heap awake.
// So in a heap that is nearly all slow, those under some times the threshold speed lose their spin,
// and a surface that turns under that speed is at rest.
constexpr double kSlowShareOfHeap = 0.9;
constexpr double kCrawling = 10;
constexpr double kSpinDampingInHeap = 4;  // 1/s

}  // namespace

IslandSleep::IslandSleep(std::pmr::memory_resource& memory, bool isBehindFacade)
    : isBehindFacade_(isBehindFacade), before_(memory), islands_(memory), fellAsleep_(memory) {}

IslandSleep::State IslandSleep::stateOf(const BodyArena& bodies, std::size_t row) {
  return {bodies.positions()[row], bodies.velocities()[row], bodies.spinOf(row)};
}

void IslandSleep::beforeStep(const BodyArena& bodies, const SolverBodies& solverBodies,
                             const SleepSettings& settings) {
  fellAsleep_.clear();
  resizeAmply(before_, settings.enabled && solverBodies.size() != 0 ? bodies.awakeCount() : 0);
  for (std::size_t member = 0; settings.enabled && member < solverBodies.size(); ++member) {
    before_[solverBodies[member].row] = stateOf(bodies, solverBodies[member].row);
  }
}

void IslandSleep::beforeStep(const BodyArena& bodies, const SleepSettings& settings) {
  fellAsleep_.clear();
  resizeAmply(before_, settings.enabled ? bodies.awakeCount() : 0);
  for (std::size_t row = 0; row < before_.size(); ++row) before_[row] = stateOf(bodies, row);
}

void IslandSleep::add(const BodyArena& bodies, std::size_t row, double radius,
                      const WorldSettings& settings, Island& island) const {
  ++island.count;
  if (row >= before_.size()) return;  // It woke in this step.
  const State& before = before_[row];
  const State now = stateOf(bodies, row);
  const double linear = settings.sleep.linearThreshold;
  const double angular = settings.sleep.angularThreshold;
  // An overlap that is being undone moves a ball that has no speed.
  if (!isWithin(before.velocity, linear) || !isWithin(now.velocity, linear) ||
      !isWithin(now.position - before.position, linear * settings.dt)) {
    return;
  }
  ++island.slowCount;
  const bool spins = !isWithin(before.spin, angular) || !isWithin(now.spin, angular);
  island.spins |= spins;
  island.spinsFast |= spins && !isWithin(now.spin * radius, linear * kCrawling);
  island.leastRestTime = std::min(island.leastRestTime, bodies.restTime(row));
  island.before.velocity += before.velocity;
  island.before.spin += before.spin;
  island.after.velocity += now.velocity;
  island.after.spin += now.spin;
  if (isBehindFacade_) return;
  island.leastRadius = std::min(island.leastRadius, radius);
  island.coasts |= !comesToRest(before.velocity, now.velocity, linear, settings.dt) ||
                   !comesToRest(before.spin, now.spin, angular, settings.dt);
}

void IslandSleep::add(const BodyArena& bodies, const Whole& whole, const WorldSettings& settings,
                      Island& island) const {
  ++island.count;
  island.isSupported |= whole.isSupported;
  island.isCarried |= whole.isCarried;
  island.mustWait |= whole.mustWait;
  if (!whole.isSlow) return;
  ++island.slowCount;
  if (whole.isSupported) {
    island.sway += whole.velocityAfter;
    island.swayChange += whole.velocityAfter - whole.velocityBefore;
  } else {
    island.before.velocity += whole.velocityBefore;
    island.after.velocity += whole.velocityAfter;
    island.coasts |= !isBehindFacade_ && !comesToRest(whole.velocityBefore, whole.velocityAfter,
                                                      settings.sleep.linearThreshold, settings.dt);
  }
  for (const std::uint32_t row : whole.rows) {
    island.leastRestTime = std::min(island.leastRestTime, bodies.restTime(row));
  }
}

bool IslandSleep::Island::isSteadyOnSupport(Vec3 change, const WorldSettings& settings) const {
  return isWithin(change, settings.sleep.linearThreshold * count * (kSupportedRate * settings.dt));
}

bool IslandSleep::Island::isRestlessHeap(const WorldSettings& settings) const {
  return !isCarried && isHeap() && slowCount >= count * kSlowShareOfHeap &&
         (slowCount != count || spins) &&
         isSteadyOnSupport(after.velocity - before.velocity, settings);
}

/// A steady pull leaves a speed in keeping with all the time that it has had. Swaying does not.
bool IslandSleep::Island::gathersSpeed(double restTime, const WorldSettings& settings) const {
  const double gained = lengthOf(swayChange) * (restTime / settings.dt);
  return !isSteadyOnSupport(swayChange, settings) && lengthOf(sway) > gained / 4;
}

bool IslandSleep::Island::rests(const WorldSettings& settings) const {
  if (isCarried || slowCount != count || (isHeap() ? spinsFast : spins)) return false;
  const double linear = settings.sleep.linearThreshold * count;
  if (isSupported) {
    const double fullSpeedRadius = isHeap() ? kFullSpeedRadiusInHeap : kFullSpeedRadius;
    return isSteadyOnSupport(after.velocity - before.velocity, settings) &&
           isWithin(after.velocity, linear * std::min(leastRadius / fullSpeedRadius, 1.0));
  }
  return !coasts && staysSlowAndSteady(before.velocity, after.velocity, linear, settings.dt) &&
         staysSlowAndSteady(before.spin, after.spin, settings.sleep.angularThreshold * count,
                            settings.dt);
}

void IslandSleep::afterStep(BodyArena& bodies, const SolverBodies& solverBodies,
                            std::span<const Whole> wholes, const Islands& islands,
                            const FixedContacts& fixed, std::span<const Mooring> moorings,
                            const WorldSettings& settings) {
  if (!settings.sleep.enabled) return;
  islands.reset(islands_, solverBodies.engaged());
  for (std::size_t index = 0; index < wholes.size(); ++index)
    islands_[islands.of(solverBodies.size() + index)] = {};
  fixed.forEach([&](const FixedContacts::Constraint& contact) {
    Island& island = islands_[islands.of(contact.owner)];
    island.isCarried |= contact.obstacle.movement != nullptr;
    island.isSupported |= contact.load != Vec3{};
  });
  for (const Mooring& mooring : moorings) {
    Island& island = islands_[islands.of(mooring.member)];
    island.isCarried |= mooring.moves;
    island.isSupported |= mooring.bears;
  }
  for (const std::uint32_t member : solverBodies.engaged()) {
    const std::size_t row = solverBodies[member].row;
    if (!bodies.isSoft(row))
      add(bodies, row, solverBodies[member].radius, settings, islands_[islands.of(member)]);
  }
  for (std::size_t index = 0; index < wholes.size(); ++index) {
    add(bodies, wholes[index], settings, islands_[islands.of(solverBodies.size() + index)]);
  }

  fellAsleep_.reserve(grownCapacity(fellAsleep_.capacity(), bodies.mostSleepers()));
  for (std::size_t index = 0; index < wholes.size(); ++index) {
    runTimers(bodies, islands_[islands.of(solverBodies.size() + index)], wholes[index].rows,
              settings);
  }
  for (std::size_t member = 0; member < solverBodies.size(); ++member) {
    const std::uint32_t row = solverBodies[member].row;
    if (solverBodies[member].isSoft) continue;
    if (solverBodies.isEngaged(member)) {
      runTimer(bodies, islands_[islands.of(member)], row, settings);
    } else if (isWithin(bodies.velocities()[row], settings.sleep.linearThreshold)) {
      Island alone;
      add(bodies, row, solverBodies[member].radius, settings, alone);
      runTimer(bodies, alone, row, settings);
    } else {
      bodies.setRestTime(row, 0);
    }
  }
  putRestedToSleep(bodies);
}

void IslandSleep::afterStep(BodyArena& bodies, std::span<const Footing> footings,
                            const WorldSettings& settings) {
  if (!settings.sleep.enabled) return;
  islands_.reserve(grownCapacity(islands_.capacity(), footings.size()));
  islands_.assign(footings.size(), {});
  for (std::size_t row = 0; row < footings.size(); ++row) {
    Island& island = islands_[footings[row].island];
    island.isCarried |= footings[row].isCarried;
    island.isSupported |= footings[row].isSupported;
    add(bodies, row, footings[row].radius, settings, island);
  }
  fellAsleep_.reserve(grownCapacity(fellAsleep_.capacity(), bodies.mostSleepers()));
  for (std::uint32_t row = 0; row < footings.size(); ++row) {
    runTimer(bodies, islands_[footings[row].island], row, settings);
  }
  putRestedToSleep(bodies);
}

void IslandSleep::runTimers(BodyArena& bodies, const Island& island,
                            std::span<const std::uint32_t> rows, const WorldSettings& settings) {
  const bool rests = island.rests(settings);
  const double restTime = rests ? island.leastRestTime + settings.dt : 0;
  const bool sleeps = rests && !island.mustWait && !island.gathersSpeed(restTime, settings) &&
                      isTimeToSleep(restTime, settings.sleep);
  for (const std::uint32_t row : rows) {
    bodies.setRestTime(row, restTime);
    if (sleeps) fellAsleep_.push_back(bodies.handleAt(row));
  }
}

void IslandSleep::runTimer(BodyArena& bodies, const Island& island, std::uint32_t row,
                           const WorldSettings& settings) {
  if (island.isRestlessHeap(settings) && bodies.isRigid(row) &&
      isWithin(bodies.velocities()[row], settings.sleep.linearThreshold * kCrawling)) {
    Vec3& spin = bodies.editRigid().spins[bodies.rigidRowOf(row)];
    spin = spin / (1 + kSpinDampingInHeap * settings.dt);
  }
  runTimers(bodies, island, {&row, 1}, settings);
}

void IslandSleep::putRestedToSleep(BodyArena& bodies) const {
  // From the last, so that the rows which take their places keep their order.
  for (std::size_t left = fellAsleep_.size(); left != 0;) putToSleep(bodies, fellAsleep_[--left]);
}

}  // namespace fieldstep::detail
