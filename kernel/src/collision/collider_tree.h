#pragma once

#include <vector>

#include "geometry/src/convex_parts.h"
#include "kernel/src/collision/bounds_index.h"
#include "kernel/src/state/collider_store.h"

namespace fieldstep::detail {

/// One collider of a body that is not a ball. It points into the ColliderStore.
struct PlacedCollider {
  ShapeQuery query;
  Bounds bounds;  ///< In the world. A plane's have no end.
  const Collider* collider = nullptr;
  BodyHandle body;
  std::uint64_t bodyId = 0;
  std::uint32_t index = 0;  ///< In the body's list.
  bool isStatic = false;

  /// That collider of the body, where it stands now.
  static PlacedCollider of(const BodyArena& bodies, const ColliderStore& store, BodyHandle body,
                           std::uint32_t index);

  bool isPlane() const { return query.kind == ShapeQuery::Kind::Plane; }
  /// Moves its body's frame there. The bounds stay as they are.
  void place(const Pose& frame);
};

/// Colliders, found by their bounds. Use it in the standard floating-point mode.
class ColliderTree {
 public:
  void clear() { placed_.clear(); }
  /// Adds those of the body's colliders that collide, where they stand now, and returns them.
  std::span<PlacedCollider> add(const BodyArena& bodies, const ColliderStore& store,
                                BodyHandle body);
  /// Must follow any addition, and any change of bounds.
  void build();

  /// In the order of addition.
  std::span<PlacedCollider> all() { return placed_; }
  std::span<const PlacedCollider> all() const { return placed_; }

  /// Calls `visit(const PlacedCollider&)`, in no set order, for each plane and for each other
  /// collider whose bounds `wanted` admits.
  template <class Wanted, class Visit>
  void forEach(Wanted wanted, Visit visit) const {
    for (const std::uint32_t plane : planes_) visit(placed_[plane]);
    tree_.forEach(wanted, [&](std::uint32_t rank) { visit(placed_[rank]); });
  }

 private:
  std::vector<PlacedCollider> placed_;
  std::vector<std::uint32_t> planes_;
  BoxTree tree_;
};

}  // namespace fieldstep::detail
