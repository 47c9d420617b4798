// The members of PhysicsWorld that deal with soft bodies. They live in its kernel World, and their
// particles are the only rows there that have no registration.

#include "facade/src/physics_state.h"

namespace fieldstep {

using namespace detail;

SoftBodyHandle PhysicsWorld::addSoftBody(const SoftShape& shape, const SoftBodyDef& body) {
  PhysicsState& world = edit();
  requireIdle(world);
  if (!world.isNative) refuseForSolver(world, "soft bodies");
  if (world.dimension == Dimension::Two) {
    throw Error(ErrorCode::InvalidState, "a 2d world cannot hold a soft body");
  }
  return world.kernel.addSoftBody(shape, body);
}

void PhysicsWorld::removeSoftBody(SoftBodyHandle body) {
  requireIdle(edit());
  state_->kernel.removeSoftBody(body);
}

bool PhysicsWorld::hasSoftBody(SoftBodyHandle body) const {
  return read().kernel.hasSoftBody(body);
}

void PhysicsWorld::softSurface(SoftBodyHandle body, std::vector<Vec3>& vertices) const {
  read().kernel.softSurface(body, vertices);
}

}  // namespace fieldstep
