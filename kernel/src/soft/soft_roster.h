#pragma once

#include <optional>

#include "geometry/src/bounds.h"
#include "kernel/src/soft/particle_job.h"
#include "kernel/src/state/soft_body_list.h"
#include "kernel/src/threads/workers.h"

namespace fieldstep::detail {

/// The awake soft bodies of one step, in registration order.
class SoftRoster {
 public:
  struct Body {
    const SoftBodyList::Entry* entry = nullptr;
    const SoftTopology* shape = nullptr;
    std::size_t first = 0;  ///< Of its particles, in `rows`.
    std::size_t size = 0;
    std::size_t firstPatch = 0;
    std::span<const Pin> pins;
    bool isIsolated = false;  ///< If so, IsolatedBodies steps it.
    bool isRun = true;  ///< Its rows follow each other, and are low enough for 32-bit offsets.
  };

  /// Up to kRunParticles particles of one body, which share one bounding box in collision tests.
  struct Patch {
    std::uint32_t body = 0;
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    std::uint32_t serial = 0;  ///< Stays the same when other bodies wake within the step.
    bool isRun = false;
  };

  explicit SoftRoster(std::pmr::memory_resource& memory)
      : bodies(memory), patches(memory), rows(memory), inverseMasses(memory), bySlot_(memory) {}

  /// Forgets which bodies are isolated, and the serials.
  void beginStep(const SoftBodyList& soft) {
    bySlot_.assign(soft.slots.size(), {});
    patches.clear();
  }
  /// Lists the awake bodies. Each soft body must already be wholly awake or wholly asleep.
  void list(const BodyArena& arena, const SoftBodyList& soft, const Workers& workers);
  void markIsolated(Body& body) { body.isIsolated = bySlot_[body.entry->slot].isIsolated = true; }

  std::span<const std::uint32_t> rowsOf(const Body& body) const {
    return {rows.data() + body.first, body.size};
  }
  std::span<const std::uint32_t> rowsOf(const Patch& patch) const {
    return {rows.data() + patch.first, rows.data() + patch.end};
  }
  std::span<const Patch> patchesOf(const Body& body) const {
    return {patches.data() + body.firstPatch, (body.size + kRunParticles - 1) / kRunParticles};
  }
  /// The index in `bodies` of the soft body that owns an awake particle.
  std::uint32_t indexOfOwner(const BodyArena& arena, std::size_t row) const {
    return bySlot_[arena.softSlotOf(row)].index;
  }

  Column<Body> bodies;
  Column<Patch> patches;
  Column<std::uint32_t> rows;
  Column<double> inverseMasses;  ///< One for each of `rows`, as the links see it.

 private:
  struct Listing {
    std::uint32_t index = 0;
    std::optional<std::uint32_t> firstSerial;
    bool isIsolated = false;
  };

  void readRows(const BodyArena& arena, Patch& patch);

  Column<Listing> bySlot_;
};

}  // namespace fieldstep::detail
