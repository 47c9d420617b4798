// The members of World that cast rays and spheres, and find bodies near a point.

#include <tuple>

#include "kernel/src/queries/query_index.h"
#include "kernel/src/queries/sphere_queries.h"
#include "kernel/src/world_state.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep {

using namespace detail;

namespace {

/// Queries square their lengths.
constexpr double kFurthest = 1e100;

void checkSphere(const char* centerName, Vec3 center, double radius) {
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

template <class Wanted, class Visit>
void forEachBall(const WorldState& world, Wanted wanted, Visit visit) {
  const BodyArena& bodies = world.bodies;
  if (bodies.ballCount() == 0) return;
  if (const BallTree* tree = QueryIndex::ballsOf(world)) return tree->forEach(wanted, visit);
  for (std::size_t row = 0; row < bodies.size(); ++row) {
    const Vec3 center = bodies.positions()[row];
    if (wanted(boundsOfBall(center, bodies.radii()[row])) && bodies.isBall(row) && isFinite(center))
      visit(row);
  }
}

/// Calls `visit(Candidate)`, in no set order, for all that `wanted(bounds)` and the filter admit.
template <class Wanted, class Visit>
void forEachCandidate(const WorldState& world, const QueryFilter& filter, Wanted wanted,
                      Visit visit) {
  if (FieldListAccess::beingStepped(world.fields)) {
    throw Error(ErrorCode::InvalidState, "a world cannot be queried while it is stepping");
  }
  if (!world.contactState) return;

  const QueryIndex& index = QueryIndex::of(world);
  for (const ColliderTree* tree : {&index.staticColliders(), &index.movingColliders()}) {
    tree->forEach(wanted, [&](const PlacedCollider& one) {
      if (!admits(filter, one.body, one.collider->contact)) return;
      visit(Candidate{one.query, one.body, one.bodyId, one.index});
    });
  }
  const BodyArena& bodies = world.bodies;
  forEachBall(world, wanted, [&](std::size_t row) {
    const BallTraits& traits = bodies.ballTraits()[row];
    if (!admits(filter, bodies.handleAt(row), traits)) return;
    const ShapeQuery sphere{.kind = ShapeQuery::Kind::Round,
                            .size = {bodies.radii()[row]},
                            .pose = {bodies.positions()[row]}};
    visit(Candidate{sphere, bodies.handleAt(row), bodies.ids()[row], traits.collider});
  });
}

}  // namespace

std::optional<CastHit> World::castRay(const Ray& ray, const QueryFilter& filter) const {
  return castSphere(ray, 0, filter);
}

std::optional<CastHit> World::castSphere(const Ray& ray, double radius,
                                         const QueryFilter& filter) const {
  return inStandardFloatMode([&] {
    checkSphere("origin", ray.origin, radius);
    const Vec3 direction = unitVector("direction", ray.direction);
    if (!(ray.maxDistance >= 0)) refuse("maxDistance", ">= 0", ray.maxDistance);

    const SweptBox swept(ray.origin, radius, direction);
    std::optional<CastHit> first;
    std::uint64_t firstId = 0;
    double limit = ray.maxDistance;
    forEachCandidate(
        read(), filter, [&](const Bounds& bounds) { return swept.reaches(bounds, limit); },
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

std::vector<BodyHandle> World::bodiesWithin(Vec3 center, double radius,
                                            const QueryFilter& filter) const {
  const BodyArena& arena = read().bodies;
  std::vector<std::uint32_t> rows;
  inStandardFloatMode([&] {
    checkSphere("center", center, radius);
    const SweptBox box(center, radius, {});
    forEachCandidate(
        read(), filter, [&](const Bounds& bounds) { return box.reaches(bounds, 0); },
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

}  // namespace fieldstep
