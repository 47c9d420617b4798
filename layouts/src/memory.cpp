#include "fieldstep/memory.h"

#include <new>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace fieldstep {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

class ArenaMemory final : public std::pmr::memory_resource {
  static std::align_val_t alignmentFor(std::size_t bytes, std::size_t alignment) {
    return std::align_val_t{bytes >= kHugePageBytes ? kHugePageBytes : alignment};
  }

  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    void* block = ::operator new(bytes, alignmentFor(bytes, alignment));
#if defined(__linux__)
    // Only a hint. Streaming through 4 KiB pages restarts the prefetcher at every page.
    if (bytes >= kHugePageBytes) madvise(block, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
#endif
    return block;
  }

  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
    ::operator delete(block, alignmentFor(bytes, alignment));
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

std::pmr::memory_resource& defaultArenaMemory() {
  // Never destroyed, so that a world with static lifetime can still free its arenas.
  static auto* const memory = new ArenaMemory;
  return *memory;
}

}  // namespace fieldstep
