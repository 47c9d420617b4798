#pragma once

#include <memory>
#include <vector>

#include "fieldstep/world.h"
#include "fieldstep/world_error.h"

namespace fieldstep {

/// Independent worlds that step side by side, each to the bits that it would reach alone.
class WorldBatch {
 public:
  WorldBatch();
  WorldBatch(WorldBatch&& other) noexcept;
  WorldBatch& operator=(WorldBatch&& other) noexcept;
  ~WorldBatch();

  /// Takes a world in. The reference stays valid for the batch's life.
  World& add(World world);

  std::size_t size() const { return worlds_.size(); }
  World& operator[](std::size_t index);
  const World& operator[](std::size_t index) const;

  /// Used in place of the worlds' own executors. At first it is defaultExecutor().
  void setExecutor(std::shared_ptr<Executor> executor);

  /// World::advance on every world. One that fails does not stop the others; the failures come
  /// back in index order. Worlds with a hook or an impure custom field take turns on the calling
  /// thread.
  [[nodiscard]] std::vector<WorldError> advance(std::uint64_t steps);
  /// Stops as World::advanceUntil does. Each world is then at a whole step, but not at the same
  /// one.
  [[nodiscard]] std::vector<WorldError> advanceUntil(std::uint64_t steps,
                                                     const std::atomic<bool>& stop);

 private:
  std::vector<WorldError> advanceAll(std::uint64_t steps, const std::atomic<bool>* stop);
  void requireIdle() const;

  std::vector<std::unique_ptr<World>> worlds_;
  std::vector<unsigned char> deferred_;  // Per world, during a call: left for the calling thread.
  std::shared_ptr<Executor> executor_;
  bool advancing_ = false;
};

}  // namespace fieldstep
