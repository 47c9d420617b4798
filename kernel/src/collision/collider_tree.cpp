#include "kernel/src/collision/collider_tree.h"

#include "kernel/src/motion/rigid_step.h"

namespace fieldstep::detail {

PlacedCollider PlacedCollider::of(const BodyArena& bodies, const ColliderStore& store,
                                  BodyHandle body, std::uint32_t index) {
  const std::size_t row = bodies.rowOf(body);
  PlacedCollider one{.collider = &store.of(body)[index],
                     .body = body,
                     .bodyId = bodies.ids()[row],
                     .index = index,
                     .isStatic = bodies.typeOf(row) == BodyType::Static};
  one.place(poseAt(bodies, row));
  one.bounds = placed(boundsOf(one.query), one.query.pose, 0);
  return one;
}

void PlacedCollider::place(const Pose& frame) {
  query = shapeQueryOf(*collider, frame);
  // Bounds need an end. At this depth, no point of the plane is nearest to the front or back.
  if (const auto* flat = std::get_if<Rectangle>(&collider->shape)) {
    query.size.z = 2 * std::max(flat->halfWidth, flat->halfHeight);
  }
}

std::span<PlacedCollider> ColliderTree::add(const BodyArena& bodies, const ColliderStore& store,
                                            BodyHandle body) {
  const std::size_t first = placed_.size();
  const std::span<const Collider> colliders = store.of(body);
  for (std::uint32_t index = 0; index < colliders.size(); ++index) {
    if (collides(colliders[index]))
      placed_.push_back(PlacedCollider::of(bodies, store, body, index));
  }
  return all().subspan(first);
}

void ColliderTree::build() {
  planes_.clear();
  tree_.clear();
  for (std::uint32_t rank = 0; rank < placed_.size(); ++rank) {
    if (placed_[rank].isPlane()) {
      planes_.push_back(rank);
    } else {
      tree_.add(placed_[rank].bounds, rank);
    }
  }
  tree_.build();
}

}  // namespace fieldstep::detail
