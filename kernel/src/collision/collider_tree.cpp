#include "kernel/src/collision/collider_tree.h"

#include "kernel/src/motion/rigid_step.h"

namespace fieldstep::detail {

void PlacedCollider::place(const Pose& frame) {
  query = shapeQueryOf(*collider, frame);
  // Bounds need an end. At this depth, no point of the plane is nearest to the front or back.
  if (const auto* flat = std::get_if<Rectangle>(&collider->shape)) {
    query.size.z = 2 * std::max(flat->halfWidth, flat->halfHeight);
  }
}

std::span<PlacedCollider> ColliderTree::add(const BodyArena& bodies, const ColliderStore& store,
                                            BodyHandle body) {
  const std::size_t row = bodies.rowOf(body);
  const std::size_t first = placed_.size();
  const std::span<const Collider> colliders = store.of(body);
  for (std::uint32_t index = 0; index < colliders.size(); ++index) {
    if (!collides(colliders[index])) continue;
    PlacedCollider& one = placed_.emplace_back(PlacedCollider{
        .collider = &colliders[index], .body = body, .bodyId = bodies.ids()[row], .index = index});
    one.place(poseAt(bodies, row));
    one.bounds = placed(boundsOf(one.query), one.query.pose, 0);
  }
  return all().subspan(first);
}

void ColliderTree::build() {
  planes_.clear();
  items_.clear();
  for (std::uint32_t rank = 0; rank < placed_.size(); ++rank) {
    const PlacedCollider& one = placed_[rank];
    if (one.query.kind == ShapeQuery::Kind::Plane) {
      planes_.push_back(rank);
    } else {
      const Vec3 center = middleOf(one.bounds);
      items_.push_back({one.bounds, center - center == Vec3{} ? center : Vec3{}, rank});
    }
  }
  tree_.build(items_);
}

}  // namespace fieldstep::detail
