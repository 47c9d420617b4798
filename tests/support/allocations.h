#pragma once

#include <cstddef>
#include <limits>

#include "fieldstep/memory.h"

namespace fieldstep::test {

/// Calls of operator new so far, on every thread.
std::size_t allocationCount();
/// What it has given out and not got back.
std::size_t heapBytesInUse();

/// For the length of a scope, operator new grants `granted` calls and then fails: once, or for
/// good.
class HeapLimit {
 public:
  HeapLimit(std::size_t granted, bool failsOnce);
  ~HeapLimit();
  HeapLimit(const HeapLimit&) = delete;
  HeapLimit& operator=(const HeapLimit&) = delete;
};

/// For the length of a scope, operator new fails rather than have `bytes` more in use.
class HeapCeiling {
 public:
  explicit HeapCeiling(std::size_t bytes);
  ~HeapCeiling();
  HeapCeiling(const HeapCeiling&) = delete;
  HeapCeiling& operator=(const HeapCeiling&) = delete;
};

/// Arena memory that keeps count, and can be made to run out.
class CountingMemory final : public std::pmr::memory_resource {
 public:
  std::size_t bytesInUse = 0;
  std::size_t allocationsLeft = std::numeric_limits<std::size_t>::max();
  std::size_t refusals = 0;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace fieldstep::test
