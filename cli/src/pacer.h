#pragma once

#include <chrono>

#include "scene/src/loaded_scene.h"

namespace fieldstep::cli {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

struct Timing {
  double seconds = 0;
  double bodySteps = 0;

  double nsPerBodyStep() const { return bodySteps == 0 ? 0 : seconds * 1e9 / bodySteps; }
};

/// Steps a scene in strides that are long enough for a tile to stay in cache over many steps, and
/// short enough for the program to look alive.
class Pacer {
 public:
  explicit Pacer(detail::LoadedScene& loaded) : loaded_(loaded) {}

  /// Takes at least one step unless a signal asks for a stop, and does not pass that step count. A
  /// failure names its body by the id that output gives it.
  void strideToward(std::uint64_t stepCount);

  /// Of stepping alone.
  const Timing& timing() const { return timing_; }

 private:
  detail::LoadedScene& loaded_;
  std::uint64_t stride_ = 1;
  Timing timing_;
};

}  // namespace fieldstep::cli
