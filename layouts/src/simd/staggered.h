#pragma once

#include <cstddef>

#include "layouts/src/simd/target.h"

namespace fieldstep::detail::FIELDSTEP_TARGET {

/// How many items `start` runs ahead of `finish`.
inline constexpr std::size_t kStagger = 5;

/// Software pipelining: calls `start(i)`, and kStagger items later `finish(i)`, for each i below
/// `count`, to hide the latency of square roots and divisions in `start`. The pipeline runs on
/// across `rounds`; more than one needs a `count` above kStagger. `beginRound(isLast)` is called
/// before each round's first `finish`.
template <class Start, class Finish, class BeginRound>
FIELDSTEP_INLINE void forStaggered(std::size_t count, std::size_t rounds, Start start,
                                   Finish finish, BeginRound beginRound) {
  const std::size_t lead = count < kStagger ? count : kStagger;
#pragma GCC unroll 1
  for (std::size_t i = 0; i < lead; ++i) start(i);
  for (; rounds != 0; --rounds) {
    beginRound(rounds == 1);
    std::size_t i = 0;
    for (; i < count - lead; ++i) {
      start(i + kStagger);
      finish(i);
    }
#pragma GCC unroll 1
    for (; i < count; ++i) {
      if (rounds != 1) start(i + kStagger - count);
      finish(i);
    }
  }
}

template <class Start, class Finish>
FIELDSTEP_INLINE void forStaggered(std::size_t count, Start start, Finish finish) {
  forStaggered(count, 1, start, finish, [](bool /*isLast*/) {});
}

}  // namespace fieldstep::detail::FIELDSTEP_TARGET
