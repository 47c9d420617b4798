#pragma once

#include <cstdlib>
#include <cstring>
#include <map>

#include "fieldstep/fieldstep_c.h"

namespace fieldstep::test {

/// A host's allocator that knows its blocks, spoils those that it frees, and can run out.
struct Ledger {
  std::map<const void*, std::size_t> blocks;
  std::size_t allocationsLeft = SIZE_MAX;
  int wrongFrees = 0;
  int destroyed = 0;

  const fieldstep_allocator allocator{sizeof allocator, allocate, deallocate, this,
                                      [](void* user) { ++static_cast<Ledger*>(user)->destroyed; }};

  bool isSettled() const { return blocks.empty() && wrongFrees == 0 && destroyed == 1; }

  static void* allocate(void* user, std::size_t bytes, std::size_t alignment) {
    Ledger& self = *static_cast<Ledger*>(user);
    if (self.allocationsLeft == 0) return nullptr;
    --self.allocationsLeft;
    void* block = std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
    self.blocks[block] = bytes;
    return block;
  }

  static void deallocate(void* user, void* block, std::size_t bytes, std::size_t /*alignment*/) {
    Ledger& self = *static_cast<Ledger*>(user);
    self.wrongFrees += self.blocks[block] != bytes || self.destroyed != 0;
    self.blocks.erase(block);
    std::memset(block, 0xFF, bytes);
    std::free(block);
  }
};

}  // namespace fieldstep::test
