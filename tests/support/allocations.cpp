#include "tests/support/allocations.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::size_t> count = 0;

void* allocate(std::size_t bytes, std::size_t alignment) {
  ++count;
  void* block = nullptr;
  if (posix_memalign(&block, std::max(alignment, alignof(std::max_align_t)), bytes) != 0) {
    throw std::bad_alloc();
  }
  return block;
}

}  // namespace

void* operator new(std::size_t bytes) { return allocate(bytes, 1); }
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++count;
  return std::malloc(bytes);
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return allocate(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(block);
}

namespace fieldstep::test {

std::size_t allocationCount() { return count; }

void* CountingMemory::do_allocate(std::size_t bytes, std::size_t alignment) {
  if (allocationsLeft == 0) throw std::bad_alloc();
  --allocationsLeft;
  bytesInUse += bytes;
  return defaultArenaMemory().allocate(bytes, alignment);
}

void CountingMemory::do_deallocate(void* block, std::size_t bytes, std::size_t alignment) {
  bytesInUse -= bytes;
  defaultArenaMemory().deallocate(block, bytes, alignment);
}

}  // namespace fieldstep::test
