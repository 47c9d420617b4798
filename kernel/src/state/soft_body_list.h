#pragma once

#include <memory>
#include <vector>

#include "fieldstep/soft_body.h"
#include "kernel/src/state/soft_topology.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

/// What holds one particle.
struct Pin {
  std::uint64_t particleId = 0;
  BodyHandle particle;
  BodyHandle body;  ///< Null for the world.
  Vec3 point;       ///< In the frame of the body, or of the world.
  Vec3 velocity;    ///< Of a point fixed to no body.
};

/// What a world's soft bodies have beside their particles' rows in the arena.
struct SoftBodyList {
  struct Entry {
    SoftShape shape;
    /// The particles' ids are consecutive. The list never changes, so that snapshots can share it.
    std::shared_ptr<const std::vector<BodyHandle>> particles;
    std::uint64_t firstId = 0;
    std::uint32_t slot = 0;
    bool selfCollision = false;
    bool tethers = false;

    const SoftTopology& topology() const { return SoftTopology::of(shape); }
  };

  std::vector<Entry> inOrder;
  SlotTable slots{defaultArenaMemory()};
  std::vector<Pin> pins;  ///< By the particles' ids.

  std::size_t indexOf(SoftBodyHandle body) const { return slots.rowOf(body, "soft body"); }
  /// The soft body that has the particle in that row.
  const Entry& ownerOf(const BodyArena& bodies, std::size_t row) const {
    return inOrder[slots.rowAt(bodies.softSlotOf(row))];
  }
  /// The index of the first pin whose particle id is at least `id`.
  std::size_t firstPinFrom(std::uint64_t id) const;
  std::span<const Pin> pinsOf(const Entry& entry) const;

  /// Whether two particles of one body may collide.
  bool collidesWithItself(const BodyArena& bodies, std::size_t rowA, std::size_t rowB) const;

  /// Drops the pins of bodies that have been removed, and wakes what they held.
  void dropOrphanedPins(BodyArena& bodies) noexcept;

  /// After this, assigning `other` cannot fail.
  void reserveToCopy(const SoftBodyList& other);

  // docs/snapshots.md gives the layout, which is frozen. `read` comes after the contacts.
  void write(ByteWriter& out) const;
  void read(ByteReader& in, BodyArena& bodies);
};

}  // namespace fieldstep::detail
