#include "bindings/c/src/world_memory.h"

#include <new>

#include "bindings/c/src/structs.h"
#include "fieldstep/memory.h"

namespace fieldstep::c {

WorldMemory::WorldMemory(const fieldstep_allocator* allocator) {
  if (allocator == nullptr) return;
  host_ = readStruct("allocator", allocator);
  required("allocate", host_.allocate);
  required("deallocate", host_.deallocate);
}

void WorldMemory::retain(const void* block) {
  const std::scoped_lock lock(mutex_);
  ++retained_[block].views;
}

void WorldMemory::release(const void* block) {
  std::unique_lock lock(mutex_);
  const auto found = retained_.find(block);
  if (--found->second.views != 0) return;
  const Retained last = found->second;
  retained_.erase(found);
  lock.unlock();
  if (last.alignment != 0) giveBack(const_cast<void*>(block), last.bytes, last.alignment);
}

void* WorldMemory::do_allocate(std::size_t bytes, std::size_t alignment) {
  if (host_.allocate == nullptr) return defaultArenaMemory().allocate(bytes, alignment);
  void* block = host_.allocate(host_.user, bytes, alignment);
  if (block == nullptr) throw std::bad_alloc();
  if (reinterpret_cast<std::uintptr_t>(block) % alignment != 0) {
    giveBack(block, bytes, alignment);
    throw ParameterError(
        "allocator", "gave a block that is not aligned to " + std::to_string(alignment) + " bytes");
  }
  return block;
}

void WorldMemory::do_deallocate(void* block, std::size_t bytes, std::size_t alignment) {
  std::unique_lock lock(mutex_);
  if (const auto found = retained_.find(block); found != retained_.end()) {
    found->second.bytes = bytes;
    found->second.alignment = alignment;
    return;
  }
  lock.unlock();
  giveBack(block, bytes, alignment);
}

void WorldMemory::giveBack(void* block, std::size_t bytes, std::size_t alignment) const {
  if (host_.deallocate == nullptr) return defaultArenaMemory().deallocate(block, bytes, alignment);
  host_.deallocate(host_.user, block, bytes, alignment);
}

}  // namespace fieldstep::c

using namespace fieldstep::c;

fieldstep_status fieldstep_allocator_init(fieldstep_allocator* allocator, size_t size) {
  return initStruct("allocator", allocator, size);
}
