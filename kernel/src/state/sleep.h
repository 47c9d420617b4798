#pragma once

// When bodies sleep and wake. Call these in the standard floating-point mode.

#include "fieldstep/world_settings.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

struct WorldData;

// These move rows. They do nothing to a body that cannot sleep.

/// Also restarts the timer of a body that is awake.
void wake(BodyArena& bodies, BodyHandle body);
void putToSleep(BodyArena& bodies, BodyHandle body);
void wakeAll(BodyArena& bodies);

inline bool isWithin(Vec3 v, double limit) { return dot(v, v) <= limit * limit; }
/// `before` and `after` are a velocity or a spin, one step apart.
bool staysSlowAndSteady(Vec3 before, Vec3 after, double threshold, double dt);
/// Whether a velocity or a spin is dying away, with next to none of its way left to go.
bool comesToRest(Vec3 before, Vec3 after, double threshold, double dt);
/// m/s: what rounding leaves of the velocity of a body at rest.
double stillSpeedOf(const SleepSettings& settings);
double timeToSleep(const SleepSettings& settings);
bool isTimeToSleep(double restTime, const SleepSettings& settings);

/// Runs the timers of the rigid bodies that are slow and steady through a step, but not of those
/// that collide or have joints.
class SleepWatch {
 public:
  explicit SleepWatch(std::pmr::memory_resource& memory) : slow_(memory), fellAsleep_(memory) {}

  void beforeStep(const WorldData& world, const SleepSettings& settings);
  /// It allocates nothing.
  void afterStep(WorldData& world);
  std::span<const BodyHandle> fellAsleep() const { return fellAsleep_; }

 private:
  struct SlowBody {
    BodyHandle body;
    Vec3 velocity;
    Vec3 spin;
  };

  Column<SlowBody> slow_;
  Column<BodyHandle> fellAsleep_;
};

}  // namespace fieldstep::detail
