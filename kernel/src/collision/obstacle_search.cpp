#include "kernel/src/collision/obstacle_search.h"

#include "kernel/src/collision/swept_box.h"

namespace fieldstep::detail {
namespace {

/// m that an obstacle's rotation adds to the move of its surface anywhere under the part
double swingUnder(const SolidPart& part, const Obstacle& obstacle) {
  if (obstacle.movement == nullptr) return 0;
  return std::min(obstacle.movement->angle, 2.0) * part.shape.outerRadius +
         obstacle.bulgeAt(part.position);
}

}  // namespace

std::span<const Obstacle> ObstacleSearch::list(const Obstacles& obstacles, const SolidPart& part,
                                               Vec3 move, double margin, bool sensors) {
  near_.clear();
  const Bounds around = widened(part.placed().bounds(), margin);
  const SweptBox swept(middleOf(around), (around.max - around.min) * 0.5, move);
  Bounds whole = around;
  whole.include({around.min + move, around.max + move});
  obstacles.forEach([&](const Bounds& bounds) { return swept.reaches(bounds, 1); },
                    [&](const Obstacle& one) {
                      const Vec3 normal = one.movement == nullptr ? one.planeNormal() : Vec3{};
                      if ((part.traits.sensor || one.contact().sensor) == sensors &&
                          canMeet(part.traits, one.contact()) &&
                          !liesInFront(whole, one.collider->query.pose.position, normal))
                        near_.push_back(one);
                    });
  std::ranges::sort(near_, {}, [](const Obstacle& one) {
    return std::pair(one.collider->bodyId, one.collider->index);
  });
  return near_;
}

void ObstacleSearch::add(const SolidPart& part, Vec3 move, double margin,
                         const Obstacle& obstacle) {
  manifolds_.add(obstacle.collider->query,
                 {move - obstacle.moveAt(part.position), margin + swingUnder(part, obstacle),
                  part.size * kSlop});
}

std::span<const SurfaceManifolds::Found> ObstacleSearch::findManifolds(const SolidPart& part,
                                                                       Vec3 move, double margin) {
  manifolds_.begin(part.placed(), part.size);
  for (const Obstacle& obstacle : near_) add(part, move, margin, obstacle);
  return manifolds_.finish();
}

std::span<const SurfaceManifolds::Found> ObstacleSearch::findManifolds(const SolidPart& part,
                                                                       Vec3 move, double margin,
                                                                       const Obstacle& obstacle) {
  manifolds_.begin(part.placed(), part.size);
  add(part, move, margin, obstacle);
  return manifolds_.finish();
}

}  // namespace fieldstep::detail
