#pragma once

#include <cstdint>

namespace fieldstep::detail {

/// Puts this thread in the mode that results are defined in (round to nearest, denormals kept,
/// no traps), and restores the caller's mode at the end of the scope.
class StandardFloatMode {
 public:
  StandardFloatMode();
  ~StandardFloatMode();
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;

 private:
  std::uint64_t callerMode_;
};

/// Compilers move arithmetic across a change of mode. They cannot move it out of this call.
template <class Work>
[[gnu::noinline]] auto callOpaquely(Work& work) {
  asm volatile("" : : "r"(&work) : "memory");
  return work();
}

/// Every entry point and every task that computes or compares doubles runs through this.
template <class Work>
auto inStandardFloatMode(Work&& work) {
  const StandardFloatMode mode;
  return callOpaquely(work);
}

}  // namespace fieldstep::detail
