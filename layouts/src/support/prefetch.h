#pragma once

#include <cstddef>

#include "layouts/src/column.h"

namespace fieldstep::detail {

inline void prefetchBytes(const void* start, std::size_t bytes) {
  if (start == nullptr) return;
  for (std::size_t byte = 0; byte < bytes; byte += kColumnAlignment) {
    __builtin_prefetch(static_cast<const char*>(start) + byte, 0, 2);
  }
  __asm__ volatile("");  // Or GCC deletes the calls of a function that only prefetches.
}

}  // namespace fieldstep::detail
