#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fieldstep/collider.h"
#include "layouts/src/body_arena.h"

namespace fieldstep::detail {

inline bool collides(const Collider& collider) { return meetsAnything(collider.contact); }
/// A plane, a mesh or a terrain, which only a static or kinematic body can collide with.
bool isHollow(const Shape& shape);

/// Those that any of them is in.
std::uint32_t collisionGroupsOf(std::span<const Collider> colliders);

/// Its radius is 0 unless the body is dynamic, and all that collides of it is one centred sphere.
/// Its form tells a solid.
Ball ballOf(BodyType type, Vec3 centerOfMass, std::span<const Collider> colliders, const Ccd& ccd);

/// Rigid bodies' colliders, by their handles. A list never changes, so that snapshots can share it.
class ColliderStore {
  static constexpr std::uint32_t kUnlisted = 0xFFFFFFFF;
  static constexpr std::uint32_t kEndOfList = kUnlisted - 1;

 public:
  using List = std::shared_ptr<const std::vector<Collider>>;

  struct Entry {
    BodyHandle body;  ///< Null if the slot has no colliders.
    List colliders;
    /// It is not dynamic, and was added, moved or changed since the last step.
    bool disturbed = false;
    /// Links the slots that have been disturbed since the last step.
    std::uint32_t nextListed = kUnlisted;
  };

  /// Throws ParameterError. Null if there is none.
  static List checkedList(std::vector<Collider> colliders);

  std::span<const Collider> of(BodyHandle body) const;
  /// By slot.
  std::span<const Entry> entries() const { return bySlot_; }
  bool isDisturbed(BodyHandle body) const { return has(body) && bySlot_[body.index].disturbed; }
  /// Calls `visit(body)`, in no set order.
  template <class Visit>
  void forEachDisturbed(Visit visit) const {
    for (std::uint32_t slot = firstListed_; slot != kEndOfList; slot = bySlot_[slot].nextListed) {
      if (bySlot_[slot].disturbed) visit(bySlot_[slot].body);
    }
  }

  /// Equal only if the bodies that are not balls have the same colliders and types, and the static
  /// ones the same poses.
  std::uint64_t placesRevision() const { return placesRevision_; }

  /// After this, `set` cannot fail for any slot below `slotCount`.
  void makeRoom(std::size_t slotCount);
  void set(BodyHandle body, List colliders) noexcept;
  /// Call it after any change to a body that is not a ball, or was not before.
  void notePlaceChanged(BodyHandle body, bool disturbs) noexcept;
  void calm() noexcept;

  void reserveToCopy(const ColliderStore& other) { bySlot_.reserve(other.bySlot_.size()); }
  void copyFrom(const ColliderStore& other) noexcept;

 private:
  bool has(BodyHandle body) const {
    return body && body.index < bySlot_.size() && bySlot_[body.index].body == body;
  }

  std::vector<Entry> bySlot_;
  std::uint32_t firstListed_ = kEndOfList;
  std::uint64_t revision_ = 0;  // Equal only for equal contents.
  std::uint64_t placesRevision_ = 0;
};

inline std::span<const Collider> viewOf(const ColliderStore::List& list) {
  if (!list) return {};
  return *list;
}

}  // namespace fieldstep::detail
