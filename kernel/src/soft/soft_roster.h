#pragma once

#include <deque>

#include "kernel/src/soft/awake_body.h"

namespace fieldstep::detail {

/// The awake soft bodies of one step, in registration order.
class SoftRoster {
 public:
  explicit SoftRoster(std::pmr::memory_resource& memory)
      : bodies_(memory), fresh_(memory), rows_(memory), inverseMasses_(memory), starts_(memory) {}

  void beginStep();
  /// Lists the awake bodies again, as more wake. Each must be wholly awake or wholly asleep.
  void list(const BodyArena& arena, const SoftBodyList& soft, double h, const Workers& workers);

  std::span<AwakeBody* const> all() const { return bodies_; }
  std::size_t size() const { return bodies_.size(); }
  AwakeBody& operator[](std::size_t index) const { return *bodies_[index]; }
  std::size_t particleCount() const { return rows_.size(); }

 private:
  static void open(const BodyArena& arena, AwakeBody& body);

  std::deque<AwakeBody> bySlot_;  // They keep their memory from step to step.
  Column<AwakeBody*> bodies_;
  Column<std::uint8_t> fresh_;  // By slot: whether this step has yet to list it.
  Column<std::uint32_t> rows_;
  Column<double> inverseMasses_;
  Column<Vec3> starts_;
};

}  // namespace fieldstep::detail
