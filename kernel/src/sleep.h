#pragma once

// When rigid bodies sleep and wake. Call these in the standard floating-point mode.

#include "fieldstep/world_settings.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

// These move rows. They do nothing to a particle, or to a body that is not dynamic.

/// Also restarts the timer of a body that is awake.
void wake(BodyArena& bodies, BodyHandle body);
void putToSleep(BodyArena& bodies, BodyHandle body);
void wakeAll(BodyArena& bodies);

/// Runs the timers of the bodies that are slow and steady through a step.
class SleepWatch {
 public:
  struct SlowBody {
    BodyHandle body;
    Vec3 velocity;
    Vec3 spin;
  };

  explicit SleepWatch(std::pmr::memory_resource& memory) : slow_(memory) {}

  void beforeStep(const BodyArena& bodies, const SleepSettings& settings);
  /// No row may have moved since. It allocates nothing.
  void afterStep(BodyArena& bodies, const SleepSettings& settings, double dt);
  /// Those that were slow before the step, which are all that may have fallen asleep in it.
  std::span<const SlowBody> slowBodies() const { return slow_; }

 private:
  Column<SlowBody> slow_;
};

}  // namespace fieldstep::detail
