#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "fieldstep/arcade/world.h"
#include "fieldstep/executor.h"
#include "fieldstep/world_error.h"

namespace fieldstep::arcade {

/// Independent worlds that step side by side, each to the bits that it would reach alone.
class Batch {
 public:
  Batch() = default;
  /// That many copies of a world. They share its map until they edit it.
  Batch(std::size_t count, const World& prototype);

  /// Takes a world in. The reference stays valid for the batch's life.
  World& add(World world);

  std::size_t size() const { return worlds_.size(); }
  World& operator[](std::size_t index);
  const World& operator[](std::size_t index) const;

  /// The default is defaultExecutor().
  void setExecutor(std::shared_ptr<Executor> executor);

  /// Steps every world once. Only a custom force or a lack of memory can make a world fail, and the
  /// others still step. Returns the failures in index order.
  [[nodiscard]] std::vector<WorldError> step();

  /// Like `step`, but runs any work on each world, such as steering, stepping and reading it.
  /// `action` is called on several threads at once, and must leave the other worlds alone.
  [[nodiscard]] std::vector<WorldError> forEach(
      const std::function<void(World& world, std::size_t index)>& action);

 private:
  void requireIdle() const;

  std::deque<World> worlds_;
  std::shared_ptr<Executor> executor_;
  bool busy_ = false;
};

}  // namespace fieldstep::arcade
