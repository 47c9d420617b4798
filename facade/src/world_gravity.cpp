// The members of PhysicsWorld that deal with gravity. The fields live in its kernel World.

#include "facade/src/physics_state.h"
#include "geometry/src/collider_checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

void checkFitsPlane(const GravityField& field) {
  if (field.shape == GravityShape::Surface) {
    for (const Collider& collider : field.colliders) checkFits(collider, Dimension::Two);
    return;
  }
  requireInPlane("position", field.position);
  requireAboutZ("rotation", field.rotation);
  if (field.shape == GravityShape::Direction) requireInPlane("direction", field.direction);
  if (field.shape != GravityShape::Path) return;
  for (const Vec3 point : field.points) requireInPlane("points", point);
}

/// `owner` may be null.
GravityField fieldFor(const PhysicsState& world, const Registration* owner, GravityField field) {
  const BodyHandle handle = owner != nullptr ? owner->handle : BodyHandle{};
  if (field.owner && field.owner != handle) {
    throw ParameterError("owner", "is set by passing a node to addGravityField, and cannot change");
  }
  field.owner = handle;
  if (owner != nullptr && field.shape == GravityShape::Surface)
    field.colliders = owner->body->node->colliders;
  if (world.dimension == Dimension::Two) inStandardFloatMode([&] { checkFitsPlane(field); });
  return field;
}

}  // namespace

std::vector<GravityHandle> detail::surfaceFieldsOf(const Registration& owner) {
  const GravityList& list = owner.world->store.gravityFields;
  std::vector<GravityHandle> handles;
  if (!list.isOwner(owner.handle)) return handles;
  for (const GravityEntry& entry : list.inOrder()) {
    if (entry.owner() == owner.handle && entry.definition->field.shape == GravityShape::Surface) {
      handles.push_back(list.handleOf(entry));
    }
  }
  return handles;
}

void detail::checkGravity(Dimension dimension, Vec3 gravity) {
  requireFinite("gravity", gravity);
  if (dimension == Dimension::Two) inStandardFloatMode([&] { requireInPlane("gravity", gravity); });
}

void PhysicsWorld::setGravity(Vec3 gravity) {
  checkGravity(edit().dimension, gravity);
  state_->kernel.setGravity(gravity);
}

GravityHandle PhysicsWorld::addGravityField(const GravityField& field) {
  return edit().kernel.addGravityField(fieldFor(read(), nullptr, field));
}

GravityHandle PhysicsWorld::addGravityField(const Node& owner, const GravityField& field) {
  PhysicsState& world = edit();
  return world.kernel.addGravityField(
      fieldFor(world, &requireHere(FacadeAccess::read(owner), world), field));
}

void PhysicsWorld::removeGravityField(GravityHandle field) {
  edit().kernel.removeGravityField(field);
}
bool PhysicsWorld::hasGravityField(GravityHandle field) const {
  return read().kernel.hasGravityField(field);
}
std::vector<GravityHandle> PhysicsWorld::gravityFields() const {
  return read().kernel.gravityFields();
}
GravityField PhysicsWorld::gravityField(GravityHandle field) const {
  return read().kernel.gravityField(field);
}

void PhysicsWorld::setGravityField(GravityHandle field, const GravityField& definition) {
  PhysicsState& world = edit();
  const BodyHandle owner = world.store.gravityFields.at(field).owner();
  const Registration* registration = owner ? world.bySlot[owner.index] : nullptr;
  if (registration != nullptr && registration->body == nullptr) {
    throw Error(ErrorCode::StaleHandle, "the gravity field's owner was removed");
  }
  world.kernel.setGravityField(field, fieldFor(world, registration, definition));
}

void PhysicsWorld::setGravityFieldEnabled(GravityHandle field, bool enabled) {
  edit().kernel.setGravityFieldEnabled(field, enabled);
}

void PhysicsWorld::setGravityFieldPose(GravityHandle field, const Pose& pose) {
  if (edit().dimension == Dimension::Two) {
    inStandardFloatMode(
        [&] { checkFitsPlane({.position = pose.position, .rotation = pose.rotation}); });
  }
  state_->kernel.setGravityFieldPose(field, pose);
}

Vec3 PhysicsWorld::gravityAt(Vec3 point, std::uint32_t groups) const {
  return read().kernel.gravityAt(point, groups);
}

void PhysicsWorld::gravityAt(Vec3View points, MutableVec3View gravities,
                             std::uint32_t groups) const {
  read().kernel.gravityAt(points, gravities, groups);
}

Vec3 PhysicsWorld::upAt(Vec3 point, std::uint32_t groups) const {
  return read().kernel.upAt(point, groups);
}

std::vector<GravityTerm> PhysicsWorld::gravityFieldsAt(Vec3 point, std::uint32_t groups) const {
  return read().kernel.gravityFieldsAt(point, groups);
}

Vec3 PhysicsWorld::effectiveGravity(const Node& node) const {
  return read().kernel.effectiveGravity(requireHere(FacadeAccess::read(node), read()).handle);
}

Vec3 PhysicsWorld::orbitVelocity(Vec3 point, Vec3 center) const {
  return orbitVelocity(point, center,
                       dimension() == Dimension::Two ? Vec3{0, 0, 1} : Vec3{0, 1, 0});
}

Vec3 PhysicsWorld::orbitVelocity(Vec3 point, Vec3 center, Vec3 axis) const {
  return read().kernel.orbitVelocity(point, center, axis);
}

}  // namespace fieldstep
