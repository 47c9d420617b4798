// The members of PhysicsWorld that ask what lies where.

#include "facade/src/physics_state.h"
#include "geometry/src/collider_checks.h"
#include "kernel/src/collision/collider_tree.h"
#include "kernel/src/queries/searches.h"
#include "kernel/src/state/failure.h"

namespace fieldstep {

using namespace detail;

namespace {

const PhysicsState& searchable(const PhysicsState& world) {
  if (!world.isNative && !world.solver->supportsQueries()) refuseForSolver(world, "queries");
  return world;
}

/// Makes a search's `forEach` over the nodes' colliders, for solvers other than the kernel.
auto nodeCollidersOf(const PhysicsState& world, const QueryFilter& filter) {
  return [&world, filter](auto wanted, auto visit) {
    if (FieldListAccess::beingStepped(world.store.fields)) {
      throw Error(ErrorCode::InvalidState, "a world cannot be queried while it is stepping");
    }
    for (const Registration& in : world.inOrder) {
      if (in.body == nullptr || !isFiniteRow(world.bodies, in.row())) continue;
      const std::vector<Collider>& colliders = in.body->node->colliders;
      for (std::size_t index = 0; index < colliders.size(); ++index) {
        if (!admits(filter, in.handle, colliders[index].contact)) continue;
        PlacedCollider one{.collider = &colliders[index]};
        one.place(poseAt(world.bodies, in.row()));
        if (one.query.kind == ShapeQuery::Kind::Plane ||
            wanted(placed(boundsOf(one.query), one.query.pose, 0))) {
          visit(Candidate{one.query, in.handle, in.id, index});
        }
      }
    }
  };
}

void checkFitsPlane(const PhysicsState& world, const char* name, Vec3 vector) {
  if (world.dimension == Dimension::Two) inStandardFloatMode([&] { requireInPlane(name, vector); });
}

QueryFilter filterFor(const PhysicsState& world, const BodyFilter& filter) {
  const Node* node = filter.ignored != nullptr ? filter.ignored->host() : nullptr;
  const Registration* ignored =
      node != nullptr ? registrationOf(FacadeAccess::read(*node), world) : nullptr;
  return {filter.collisionGroups, filter.collisionMask, filter.sensors,
          ignored != nullptr ? ignored->handle : BodyHandle{}};
}

std::optional<BodyHit> withBody(const PhysicsState& world, const std::optional<CastHit>& hit) {
  if (!hit) return {};
  const Registration* in = world.presentAt(hit->body);
  const SoftBodyHandle softBody = world.kernel.softBodyOf(hit->body);
  if (in == nullptr && !softBody) {
    throw Error(ErrorCode::InvalidState,
                "the cast met a body that was destroyed while its world was stepping or being "
                "sampled");
  }
  RigidBody* body = in != nullptr ? in->body->owner : nullptr;
  return BodyHit{body, hit->collider, hit->distance, hit->point, hit->normal, softBody};
}

}  // namespace

std::optional<BodyHit> PhysicsWorld::castRay(const Ray& ray, const BodyFilter& filter) const {
  return castSphere(ray, 0, filter);
}

std::optional<BodyHit> PhysicsWorld::castSphere(const Ray& ray, double radius,
                                                const BodyFilter& filter) const {
  const PhysicsState& world = searchable(read());
  checkFitsPlane(world, "origin", ray.origin);
  checkFitsPlane(world, "direction", ray.direction);
  const QueryFilter which = filterFor(world, filter);
  return withBody(world, world.isNative
                             ? world.kernel.castSphere(ray, radius, which)
                             : castSphereAmong(ray, radius, nodeCollidersOf(world, which)));
}

std::vector<RigidBody*> PhysicsWorld::bodiesWithin(Vec3 center, double radius,
                                                   const BodyFilter& filter) const {
  const PhysicsState& world = searchable(read());
  checkFitsPlane(world, "center", center);
  const QueryFilter which = filterFor(world, filter);
  const std::vector<BodyHandle> handles =
      world.isNative
          ? world.kernel.bodiesWithin(center, radius, which)
          : bodiesWithinAmong(world.bodies, center, radius, nodeCollidersOf(world, which));
  std::vector<RigidBody*> found;
  for (const BodyHandle handle : handles) {
    if (const Registration* in = world.presentAt(handle)) found.push_back(in->body->owner);
  }
  return found;
}

}  // namespace fieldstep
