#include "tests/support/allocations.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include <malloc.h>

namespace {

constexpr std::size_t kNever = std::numeric_limits<std::size_t>::max();

std::atomic<std::size_t> count = 0;
std::atomic<std::size_t> heapBytes = 0;
std::atomic<std::size_t> firstFailure = kNever;
std::atomic<std::size_t> lastFailure = kNever;
std::atomic<std::size_t> mostHeapBytes = kNever;

void* allocateOrNull(std::size_t bytes, std::size_t alignment) {
  if (const std::size_t call = count++; call >= firstFailure && call <= lastFailure) return nullptr;
  if (bytes > mostHeapBytes - std::min<std::size_t>(heapBytes, mostHeapBytes)) return nullptr;
  void* block = nullptr;
  if (posix_memalign(&block, std::max(alignment, alignof(std::max_align_t)), bytes) != 0) {
    return nullptr;
  }
  heapBytes += malloc_usable_size(block);
  return block;
}

void* allocate(std::size_t bytes, std::size_t alignment) {
  void* block = allocateOrNull(bytes, alignment);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void release(void* block) {
  heapBytes -= malloc_usable_size(block);
  std::free(block);
}

}  // namespace

void* operator new(std::size_t bytes) { return allocate(bytes, 1); }
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return allocateOrNull(bytes, 1);
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return allocate(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { release(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  release(block);
}

namespace fieldstep::test {

std::size_t allocationCount() { return count; }
std::size_t heapBytesInUse() { return heapBytes; }

HeapLimit::HeapLimit(std::size_t granted, bool failsOnce) {
  firstFailure = count + granted;
  lastFailure = failsOnce ? firstFailure.load() : kNever;
}

HeapLimit::~HeapLimit() { firstFailure = kNever; }

HeapCeiling::HeapCeiling(std::size_t bytes) { mostHeapBytes = heapBytes + bytes; }
HeapCeiling::~HeapCeiling() { mostHeapBytes = kNever; }

void* CountingMemory::do_allocate(std::size_t bytes, std::size_t alignment) {
  if (allocationsLeft == 0) {
    ++refusals;
    throw std::bad_alloc();
  }
  --allocationsLeft;
  void* block = defaultArenaMemory().allocate(bytes, alignment);
  bytesInUse += bytes;
  return block;
}

void CountingMemory::do_deallocate(void* block, std::size_t bytes, std::size_t alignment) {
  bytesInUse -= bytes;
  defaultArenaMemory().deallocate(block, bytes, alignment);
}

}  // namespace fieldstep::test
