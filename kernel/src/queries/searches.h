#pragma once

// The rules of the queries, whoever holds the colliders. `forEach(wanted, visit)` calls
// `visit(Candidate)`, in no set order, for all that `wanted(bounds)` and the query's filter admit.

#include <tuple>
#include <vector>

#include "fieldstep/queries.h"
#include "kernel/src/collision/swept_box.h"
#include "kernel/src/queries/sphere_queries.h"
#include "layouts/src/body_arena.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep::detail {

/// The limit on positions and radii. Queries square lengths, which must not overflow.
inline constexpr double kFurthest = 1e100;

inline void checkSphere(const char* centerName, Vec3 center, double radius) {
  requireFinite(centerName, center);
  if (dot(center, center) > kFurthest * kFurthest) refuse(centerName, "within 1e100 of 0", center);
  requireNonNegative("radius", radius);
  if (radius > kFurthest) refuse("radius", "at most 1e100", radius);
}

/// A ball or a collider that a query may find.
struct Candidate {
  const ShapeQuery& shape;
  BodyHandle body;
  std::uint64_t bodyId;
  std::size_t collider;
};

template <class Contact>
bool admits(const QueryFilter& filter, BodyHandle body, const Contact& contact) {
  return canMeet(filter, contact) && (filter.sensors || !contact.sensor) && body != filter.ignored;
}

template <class ForEach>
std::optional<CastHit> castSphereAmong(const Ray& ray, double radius, ForEach forEach) {
  return inStandardFloatMode([&] {
    checkSphere("origin", ray.origin, radius);
    const Vec3 direction = unitVector("direction", ray.direction);
    if (!(ray.maxDistance >= 0)) refuse("maxDistance", ">= 0", ray.maxDistance);

    const SweptBox swept(ray.origin, radius, direction);
    std::optional<CastHit> first;
    std::uint64_t firstId = 0;
    double limit = ray.maxDistance;
    forEach([&](const Bounds& bounds) { return swept.reaches(bounds, limit); },
            [&](const Candidate& one) {
              const auto hit = castSphereAt(one.shape, ray.origin, radius, direction, limit);
              if (!hit || (first && std::tie(first->distance, firstId, first->collider) <
                                        std::tie(hit->distance, one.bodyId, one.collider))) {
                return;
              }
              first = {one.body, one.collider, hit->distance, hit->point, hit->normal};
              firstId = one.bodyId;
              limit = hit->distance;
            });
    return first;
  });
}

/// In registration order.
template <class ForEach>
std::vector<BodyHandle> bodiesWithinAmong(const BodyArena& arena, Vec3 center, double radius,
                                          ForEach forEach) {
  std::vector<std::uint32_t> rows;
  inStandardFloatMode([&] {
    checkSphere("center", center, radius);
    const SweptBox box(center, radius, {});
    forEach([&](const Bounds& bounds) { return box.reaches(bounds, 0); },
            [&](const Candidate& one) {
              if (!sphereTouches(one.shape, center, radius)) return;
              rows.push_back(static_cast<std::uint32_t>(arena.rowOf(one.body)));
            });
  });
  arena.sortById(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());

  std::vector<BodyHandle> found;
  found.reserve(rows.size());
  for (const std::uint32_t row : rows) found.push_back(arena.handleAt(row));
  return found;
}

}  // namespace fieldstep::detail
