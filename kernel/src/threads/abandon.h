#pragma once

// Abandoning a step that is under way. A caller that allows this must keep a copy of the state.

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace fieldstep::detail {

/// Thrown out of a step, whose state is then of no use.
struct StepAbandoned {};

/// A flag that a signal handler or another thread may set. Every long loop of a step polls it.
struct AbandonFlag {
  const std::atomic<bool>* flag = nullptr;  ///< Null if the step must be finished.

  /// Per-ISA code may call this, so it uses nothing of std::atomic's.
  [[gnu::always_inline]] bool isSet() const {
    return flag != nullptr &&
           __atomic_load_n(reinterpret_cast<const bool*>(flag), __ATOMIC_RELAXED);
  }
  void throwIfSet() const {
    if (isSet()) throw StepAbandoned{};
  }
};

/// How many steps to take between polls, in a call that must stop within about a second.
struct StopStride {
  /// `perBody` is one step's work on a free body, in the units of kWorkPerTask.
  static StopStride ofFreeBodies(std::size_t bodies, double perBody) {
    constexpr double kMostWork = 1e9;
    constexpr double kFewestOpsToRepayCopy = 64;
    const double steps = kMostWork / (static_cast<double>(bodies) * perBody + 1);
    if (steps >= 1) return {static_cast<std::uint64_t>(steps), false};
    return {1, perBody >= kFewestOpsToRepayCopy};
  }

  bool covers(std::uint64_t wanted) const { return wanted <= steps && !mayAbandon; }

  std::uint64_t steps = 1;
  bool mayAbandon = false;  ///< One step may take too long to wait for.
};

}  // namespace fieldstep::detail
