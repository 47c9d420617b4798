#pragma once

#include "kernel/src/collision/collider_tree.h"

namespace fieldstep::detail {

struct WorldData;

/// The colliders of one kind of body, where they stand between steps. It follows the world at a
/// cost that goes by the bodies that have changed. Use it in the standard floating-point mode.
class ColliderIndex {
 public:
  enum class Kind {
    Static,
    Moving,  ///< Neither static nor balls. Some may have turned non-finite.
  };

  explicit ColliderIndex(Kind kind) : kind_(kind) {}

  /// Catches up with the world. What the other members give lasts until the next change.
  void update(const WorldData& world);

  bool empty() const { return planes_.empty() && tree_.size() == 0; }
  bool hasSlot(std::uint32_t slot) const { return firstOf(slot) != kNone; }
  bool hasSensors() const { return sensors_ != 0; }
  bool hasRestitution() const { return bouncers_ != 0; }

  /// As ColliderTree::forEach. The order depends on the index's history.
  template <class Wanted, class Visit>
  void forEach(Wanted wanted, Visit visit) const {
    for (const std::uint32_t plane : planes_) visit(nodes_[plane].placed);
    tree_.forEach(wanted, [&](std::uint32_t node) { visit(nodes_[node].placed); });
  }

  /// Calls `visit(const PlacedCollider&)` for those of the body in that slot.
  template <class Visit>
  void forEachOfSlot(std::uint32_t slot, Visit visit) const {
    for (std::uint32_t node = firstOf(slot); node != kNone; node = nodes_[node].next)
      visit(nodes_[node].placed);
  }

  /// Calls `visit(slot)`, in no set order, for each body that has a collider here.
  template <class Visit>
  void forEachSlot(Visit visit) const {
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      const std::uint32_t slot = nodes_[node].placed.body.index;
      if (firstOf(slot) == node) visit(slot);
    }
  }

 private:
  static constexpr std::uint32_t kNone = 0xFFFFFFFF;

  struct Node {
    PlacedCollider placed;
    std::uint32_t next = kNone;  // Of the same body, or of the free nodes.
    // These are copies, since the collider may be gone by the time that its node is.
    bool isSensor = false;
    bool bounces = false;
    // What it was made from.
    Pose frame;
    std::weak_ptr<const std::vector<Collider>> list;
  };

  std::uint32_t firstOf(std::uint32_t slot) const {
    return slot < firstOfSlot_.size() ? firstOfSlot_[slot] : kNone;
  }
  void clear();
  /// Makes the slot's nodes match the world, unless they do.
  void refresh(const WorldData& world, std::uint32_t slot);
  bool belongs(const BodyArena& bodies, BodyHandle body) const;
  void add(std::uint32_t slot, Node node);
  void remove(std::uint32_t slot);

  Kind kind_;
  // What it was last brought up to.
  ChangeLog::Mark mark_;
  std::uint64_t placesRevision_ = 0;
  std::uint64_t stepCount_ = 0;

  std::vector<Node> nodes_;
  std::vector<std::uint32_t> firstOfSlot_;
  std::uint32_t firstFree_ = kNone;
  std::vector<std::uint32_t> planes_;
  BoundsIndex tree_;  // Of the other nodes.
  std::size_t sensors_ = 0;
  std::size_t bouncers_ = 0;
};

}  // namespace fieldstep::detail
