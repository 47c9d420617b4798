#pragma once

#include <map>
#include <memory_resource>
#include <mutex>

#include "bindings/c/src/registry.h"

namespace fieldstep::c {

/// A world's arenas, from the host's allocator or the default one. A block that a view retains is
/// freed only once both the world and the view have let it go.
class WorldMemory final : public std::pmr::memory_resource {
 public:
  /// `allocator` may be null.
  explicit WorldMemory(const fieldstep_allocator* allocator);

  /// From now on, the end of this object calls the allocator's `destroy`.
  void adoptUserData() { userData_.adopt(host_.user, host_.destroy); }

  void retain(const void* block);
  void release(const void* block);

 private:
  struct Retained {
    std::size_t views = 0;
    // Set once the world has freed it.
    std::size_t bytes = 0;
    std::size_t alignment = 0;
  };

  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
  void giveBack(void* block, std::size_t bytes, std::size_t alignment) const;

  fieldstep_allocator host_{};
  UserData userData_;
  std::mutex mutex_;  // Views are released from any thread.
  std::map<const void*, Retained> retained_;
};

}  // namespace fieldstep::c
