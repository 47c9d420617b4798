// The members of PhysicsWorld that ask its kernel World what lies where.

#include <string>

#include "facade/src/physics_state.h"
#include "fields/src/collider_checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

const World& searchable(const PhysicsState& world) {
  if (world.isNative) return world.kernel;
  throw Error(ErrorCode::InvalidState,
              "the solver \"" + std::string(world.solver->name()) + "\" does not support queries");
}

void checkFitsPlane(const PhysicsState& world, const char* name, Vec3 vector) {
  if (world.dimension == Dimension::Two) inStandardFloatMode([&] { requireInPlane(name, vector); });
}

const Ray& checkedRay(const PhysicsState& world, const Ray& ray) {
  checkFitsPlane(world, "origin", ray.origin);
  checkFitsPlane(world, "direction", ray.direction);
  return ray;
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
  const BodyState* body = world.bySlot[hit->body.index]->body;
  if (body == nullptr) {
    throw Error(ErrorCode::InvalidState,
                "the cast met a body that was destroyed while its world was stepping or being "
                "sampled");
  }
  return BodyHit{body->owner, hit->collider, hit->distance, hit->point, hit->normal};
}

}  // namespace

std::optional<BodyHit> PhysicsWorld::castRay(const Ray& ray, const BodyFilter& filter) const {
  const PhysicsState& world = read();
  return withBody(world,
                  searchable(world).castRay(checkedRay(world, ray), filterFor(world, filter)));
}

std::optional<BodyHit> PhysicsWorld::castSphere(const Ray& ray, double radius,
                                                const BodyFilter& filter) const {
  const PhysicsState& world = read();
  return withBody(world, searchable(world).castSphere(checkedRay(world, ray), radius,
                                                      filterFor(world, filter)));
}

std::vector<RigidBody*> PhysicsWorld::bodiesWithin(Vec3 center, double radius,
                                                   const BodyFilter& filter) const {
  const PhysicsState& world = read();
  checkFitsPlane(world, "center", center);
  std::vector<RigidBody*> found;
  for (const BodyHandle handle :
       searchable(world).bodiesWithin(center, radius, filterFor(world, filter))) {
    if (const BodyState* body = world.bySlot[handle.index]->body) found.push_back(body->owner);
  }
  return found;
}

}  // namespace fieldstep
