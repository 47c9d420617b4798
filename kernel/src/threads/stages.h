#pragma once

#include <span>

#include "kernel/src/threads/workers.h"

namespace fieldstep::detail {

/// A loop whose items may run in any order, but only after all those of earlier stages.
struct Stage {
  /// It must not throw.
  void (*run)(const void* job, std::size_t begin, std::size_t end);
  const void* job = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;
  double work = 0;  ///< For each item, in the units of kWorkPerTask. With 0 it is never split.
};

/// Calls a member function of `object` on ranges of [0, count).
template <auto kMember, class Object>
Stage stageOf(Object& object, std::size_t count, double work) {
  const auto run = [](const void* job, std::size_t begin, std::size_t end) {
    (static_cast<Object*>(const_cast<void*>(job))->*kMember)(begin, end);
  };
  return {run, &object, 0, count, work};
}

/// Runs stages that are each too short to repay a call of the executor.
void runStages(const Workers& workers, std::span<const Stage> stages);

}  // namespace fieldstep::detail
