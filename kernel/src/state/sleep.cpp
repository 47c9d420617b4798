#include "kernel/src/state/sleep.h"

#include "kernel/src/state/world_data.h"
#include "layouts/src/length.h"

namespace fieldstep::detail {
namespace {

/// Per second. A steady velocity changes by less than this share of its threshold, and grows by
/// less than this share of itself: the second rule keeps a body from freezing under a faint pull.
constexpr double kSteadyRate = 0.01;

/// As a share of the threshold: what rounding leaves of the velocity of a body that links hold.
constexpr double kRounding = 1e-9;

/// The way that sleep may cut off, in seconds at the threshold: half a micrometre by default.
constexpr double kWayLeft = 5e-5;

/// A sum of steps may round to just under the time that it stands for.
constexpr double kTimerSlack = 1 - 1e-9;

}  // namespace

bool staysSlowAndSteady(Vec3 before, Vec3 after, double threshold, double dt) {
  const double growth = 1 + kSteadyRate * dt;
  return isWithin(after, threshold) && isWithin(after - before, threshold * (kSteadyRate * dt)) &&
         (dot(after, after) <= dot(before, before) * (growth * growth) ||
          isWithin(after, threshold * kRounding));
}

bool comesToRest(Vec3 before, Vec3 after, double threshold, double dt) {
  if (isWithin(after, threshold * kRounding)) return true;
  // A speed that falls by `loss` in each step has speed^2 * dt / loss left to go.
  const double speed = lengthOf(after);
  const double loss = lengthOf(before) - speed;
  return speed * speed * dt <= threshold * kWayLeft * loss;
}

double stillSpeedOf(const SleepSettings& settings) { return settings.linearThreshold * kRounding; }

double timeToSleep(const SleepSettings& settings) { return settings.timeThreshold * kTimerSlack; }

bool isTimeToSleep(double restTime, const SleepSettings& settings) {
  return restTime >= timeToSleep(settings);
}

void wake(BodyArena& bodies, BodyHandle body) {
  const std::size_t row = bodies.rowOf(body);
  if (!bodies.canSleep(row)) return;
  bodies.setRestTime(row, 0);
  if (row >= bodies.awakeCount()) bodies.setMode(row, BodyType::Dynamic, false);
}

void putToSleep(BodyArena& bodies, BodyHandle body) {
  const std::size_t row = bodies.rowOf(body);
  if (!bodies.canSleep(row)) return;
  bodies.velocities().set(row, {});
  if (bodies.isRigid(row)) bodies.editRigid().spins[bodies.rigidRowOf(row)] = {};
  bodies.setRestTime(row, 0);
  bodies.setMode(row, BodyType::Dynamic, true);
}

void wakeAll(BodyArena& bodies) {
  if (bodies.mostSleepers() == 0) return;
  // A body that wakes trades places with one that has had its turn.
  for (std::size_t row = 0; row < bodies.size(); ++row) wake(bodies, bodies.handleAt(row));
}

void SleepWatch::beforeStep(const WorldData& world, const SleepSettings& settings) {
  const BodyArena& bodies = world.bodies;
  const RigidArena& rigid = bodies.rigid();
  slow_.clear();
  fellAsleep_.clear();
  if (!settings.enabled) return;
  slow_.reserve(rigid.bodyRows.capacity());
  fellAsleep_.reserve(rigid.bodyRows.capacity());
  // The others' timers are 0: whatever changes a velocity between steps restarts its timer.
  for (std::size_t at = 0; at < rigid.awakeCount; ++at) {
    if (!isWithin(rigid.spins[at], settings.angularThreshold)) continue;
    const std::size_t row = rigid.bodyRows[at];
    const Vec3 velocity = bodies.velocities()[row];
    if (!isWithin(velocity, settings.linearThreshold) || bodies.isBall(row) ||
        bodies.isSolid(row) || world.joints->holds(bodies.handleAt(row)))
      continue;
    slow_.push_back({bodies.handleAt(row), velocity, rigid.spins[at]});
  }
}

void SleepWatch::afterStep(WorldData& world) {
  BodyArena& bodies = world.bodies;
  const SleepSettings& settings = world.settings.sleep;
  const double dt = world.settings.dt;
  const auto stops = [&](Vec3 before, Vec3 after, double threshold) {
    return staysSlowAndSteady(before, after, threshold, dt) &&
           (world.isBehindFacade || comesToRest(before, after, threshold, dt));
  };
  RigidArena& rigid = bodies.editRigid();
  for (const SlowBody& slow : slow_) {
    const std::size_t row = bodies.rowOf(slow.body);
    const std::size_t at = bodies.rigidRowOf(row);
    const bool rests = stops(slow.velocity, bodies.velocities()[row], settings.linearThreshold) &&
                       stops(slow.spin, rigid.spins[at], settings.angularThreshold);
    rigid.restTimes[at] = rests ? rigid.restTimes[at] + dt : 0;
    if (rests && isTimeToSleep(rigid.restTimes[at], settings)) {
      putToSleep(bodies, slow.body);
      fellAsleep_.push_back(slow.body);
    }
  }
}

}  // namespace fieldstep::detail
