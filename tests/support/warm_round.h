#pragma once

#include "tests/support/allocations.h"
#include "tests/support/support.h"

namespace fieldstep::test {

/// Two calls warm the buffers, and a third must allocate nothing. `sleepAndWake` steps a world,
/// wakes its sleepers, and returns whether they had slept.
template <class Round>
void checkWarmRoundAllocatesNothing(Round sleepAndWake) {
  sleepAndWake();
  sleepAndWake();
  const std::size_t warm = allocationCount();
  const bool slept = sleepAndWake();
  const std::size_t after = allocationCount();
  CHECK(slept);
  CHECK(after == warm);
}

}  // namespace fieldstep::test
