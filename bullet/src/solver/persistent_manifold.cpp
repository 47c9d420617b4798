#include "bullet/src/solver/persistent_manifold.h"

#include "bullet/src/convert.h"

namespace fieldstep::detail::bullet {

PersistentManifold::PersistentManifold(const Manifold& found, Vec3 positionOfA)
    : normal(toBullet(found.normal)) {
  for (const Manifold::Point& point : found.points()) {
    Point& own = room[count++];
    own.onA = toBullet(positionOfA + point.onA);
    own.onB = toBullet(positionOfA + found.onB(point));
    own.gap = point.gap;
  }
}

void PersistentManifold::inherit(const PersistentManifold& earlier) {
  if (normal.dot(earlier.normal) < 0.9) return;
  for (const Point& old : earlier.points()) {
    Point& heir = *std::ranges::min_element(
        points(), {}, [&](const Point& point) { return point.onA.distance2(old.onA); });
    heir.carried.normal += old.carried.normal;
    heir.carried.friction += old.carried.friction;
  }
}

}  // namespace fieldstep::detail::bullet
