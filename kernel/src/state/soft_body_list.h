#pragma once

#include <memory>
#include <tuple>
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

/// What a soft body remembers of how hard it has been to step.
struct SoftPace {
  int cycles = 1;     ///< In the longest substep that the settings allow.
  double demand = 0;  ///< The most cycles that it has lately needed, fading with time.
  double growth = 0;  ///< By how much its elements are taken to have stiffened, or 0 for little.

  friend bool operator==(const SoftPace&, const SoftPace&) = default;
};

/// The force of one contact between a soft body and a ball or a soft body, from which the next step
/// starts. A soft body goes by its first particle.
struct SoftForce {
  std::uint64_t idA = 0;
  std::uint64_t idB = 0;
  BodyHandle a;
  BodyHandle b;
  std::uint64_t feature = 0;
  Vec3 force;

  auto key() const { return std::tuple(idA, idB, feature); }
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
    /// Ascending indices of links, or null for none. A tear replaces the list.
    std::shared_ptr<const std::vector<std::uint32_t>> torn{};
    SoftPace pace{};

    std::span<const std::uint32_t> tornLinks() const {
      return torn ? std::span(*torn) : std::span<const std::uint32_t>{};
    }
    const SoftTopology& topology() const { return SoftTopology::of(shape); }
  };

  std::vector<Entry> inOrder;
  SlotTable slots{defaultArenaMemory()};
  std::vector<Pin> pins;          ///< By the particles' ids.
  std::vector<SoftForce> forces;  ///< By key.
  std::vector<TearEvent> tears;   ///< Of the last step. They are neither stored nor hashed.

  /// The slot of each attachment's body, and its particle's id, in order. It may list pins that
  /// have gone. Whatever adds an attachment clears it, and `indexAttachments` fills it again.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> attachments;

  void indexAttachments();
  std::size_t indexOf(SoftBodyHandle body) const { return slots.rowOf(body, "soft body"); }
  /// The soft body that has the particle in that row.
  const Entry& ownerOf(const BodyArena& bodies, std::size_t row) const {
    return inOrder[slots.rowAt(bodies.softSlotOf(row))];
  }
  /// The index of the first pin whose particle id is at least `id`.
  std::size_t firstPinFrom(std::uint64_t id) const;
  std::span<const Pin> pinsOf(const Entry& entry) const;

  /// Drops the pins and forces of bodies that have been removed, and wakes what the pins held.
  void dropOrphanedPins(BodyArena& bodies) noexcept;

  /// After this, assigning `other` cannot fail.
  void reserveToCopy(const SoftBodyList& other);

  // docs/snapshots.md gives the layout, which is frozen. `read` comes after the contacts.
  void write(ByteWriter& out) const;
  void read(ByteReader& in, BodyArena& bodies);
};

}  // namespace fieldstep::detail
