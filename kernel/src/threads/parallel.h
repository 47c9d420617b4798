#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include "fieldstep/executor.h"

namespace fieldstep::detail {

/// Work is counted in light ops on one body, about a nanosecond each. Less than this does not
/// repay waking a thread.
inline constexpr double kWorkPerTask = 32768;

/// Enough that a thread which the system slows down does not hold up the rest.
inline constexpr std::size_t kTasksPerThread = 16;

/// The executor that was set, or else the default, which is made only now that it is needed.
inline Executor& orDefault(const std::shared_ptr<Executor>& executor) {
  return executor ? *executor : *defaultExecutor();
}

/// Calls `body(begin, end)`, which must not throw, on ranges that cover [0, count).
template <class Body>
void forEachRange(Executor& executor, std::size_t count, std::size_t mostRanges, Body body) {
  const std::size_t threads = executor.threadCount();
  const std::size_t ranges = std::min({count, mostRanges, threads * kTasksPerThread});
  if (threads <= 1 || ranges <= 1) return body(std::size_t{0}, count);

  auto task = [&](std::size_t i) { body(count * i / ranges, count * (i + 1) / ranges); };
  executor.run(
      ranges,
      [](void* context, std::size_t i) noexcept { (*static_cast<decltype(task)*>(context))(i); },
      &task);
}

}  // namespace fieldstep::detail
