// The members of World that cast rays and spheres, and find bodies near a point.

#include "kernel/src/queries/query_index.h"
#include "kernel/src/queries/searches.h"
#include "kernel/src/state/failure.h"
#include "kernel/src/state/periodic_space.h"
#include "kernel/src/state/world_state.h"

namespace fieldstep {

using namespace detail;

namespace {

/// Calls `visit(Candidate)`, in no set order, for all that `wanted(bounds)` and the filter admit.
template <class Wanted, class Visit>
void forEachCandidate(const WorldState& world, const QueryFilter& filter, Wanted wanted,
                      Visit visit) {
  if (FieldListAccess::beingStepped(world.fields)) {
    throw Error(ErrorCode::InvalidState, "a world cannot be queried while it is stepping");
  }
  if (!world.contactState) return;

  const BodyArena& bodies = world.bodies;
  const QueryIndex& index = QueryIndex::of(world);
  for (const ColliderIndex* tree : {&index.staticColliders(), &index.movingColliders()}) {
    tree->forEach(wanted, [&](const PlacedCollider& one) {
      if (!admits(filter, one.body, one.collider->contact)) return;
      if (!one.isStatic && !isFiniteRow(bodies, bodies.rowOf(one.body))) return;
      visit(Candidate{one.query, one.body, one.bodyId, one.index});
    });
  }
  QueryIndex::forEachBall(world, wanted, [&](std::size_t row) {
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
  return castSphereAmong(ray, radius, [&](auto wanted, auto visit) {
    forEachCandidate(read(), filter, wanted, visit);
  });
}

std::vector<BodyHandle> World::bodiesWithin(Vec3 center, double radius,
                                            const QueryFilter& filter) const {
  const auto around = [&](Vec3 image) {
    return bodiesWithinAmong(read().bodies, image, radius, [&](auto wanted, auto visit) {
      forEachCandidate(read(), filter, wanted, visit);
    });
  };
  std::vector<BodyHandle> found = around(center);
  inStandardFloatMode([&] {
    const PeriodicSpace space = PeriodicSpace::of(read().settings.periodic);
    if (!space.wraps) return;
    // A ball that lies in the box may stand out of it by its radius.
    space.forEachImage(center, radius + space.leastPeriod * PeriodicSpace::kWidestRadius,
                       [&](Vec3 image) {
                         if (image != center)
                           std::ranges::copy(around(image), std::back_inserter(found));
                       });
    std::ranges::sort(found, {}, [&](BodyHandle body) { return bodyId(body); });
    found.erase(std::unique(found.begin(), found.end()), found.end());
  });
  return found;
}

}  // namespace fieldstep
