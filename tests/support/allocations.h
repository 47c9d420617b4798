#pragma once

#include <cstddef>
#include <limits>

#include "fieldstep/memory.h"

namespace fieldstep::test {

/// Calls of operator new so far, on every thread.
std::size_t allocationCount();

/// Arena memory that keeps count, and can be made to run out.
class CountingMemory final : public std::pmr::memory_resource {
 public:
  std::size_t bytesInUse = 0;
  std::size_t allocationsLeft = std::numeric_limits<std::size_t>::max();

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace fieldstep::test
