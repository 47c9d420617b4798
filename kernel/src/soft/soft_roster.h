#pragma once

#include "fields/src/bounds.h"
#include "kernel/src/soft/soft_body_list.h"
#include "kernel/src/workers.h"

namespace fieldstep::detail {

/// The awake soft bodies of one step, in registration order.
class SoftRoster {
 public:
  struct Body {
    const SoftBodyList::Entry* entry = nullptr;
    std::size_t first = 0;  ///< Of its particles, in `rows`.
    std::span<const Pin> pins;

    std::size_t size() const { return entry->particles->size(); }
  };

  /// A run of one body's particles, which is tested against other things as one.
  struct Patch {
    static constexpr std::size_t kMostParticles = 64;

    std::uint32_t body = 0;
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  explicit SoftRoster(std::pmr::memory_resource& memory)
      : bodies(memory), patches(memory), rows(memory), inverseMasses(memory), bySlot_(memory) {}

  /// A soft body is awake, or asleep, as a whole by now.
  void list(const BodyArena& arena, const SoftBodyList& soft, const Workers& workers);

  std::span<const std::uint32_t> rowsOf(const Body& body) const {
    return {rows.data() + body.first, body.size()};
  }
  std::span<const std::uint32_t> rowsOf(const Patch& patch) const {
    return {rows.data() + patch.first, rows.data() + patch.end};
  }
  /// In `bodies`, of the owner of an awake soft particle.
  std::uint32_t indexOfOwner(const BodyArena& arena, std::size_t row) const {
    return bySlot_[arena.softSlotOf(row)];
  }

  Column<Body> bodies;
  Column<Patch> patches;
  Column<std::uint32_t> rows;
  Column<double> inverseMasses;  ///< As the links feel them, beside `rows`.

 private:
  Column<std::uint32_t> bySlot_;
};

}  // namespace fieldstep::detail
