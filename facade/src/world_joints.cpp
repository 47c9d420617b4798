// The members of PhysicsWorld that deal with joints. They live in its kernel World.

#include "facade/src/physics_state.h"
#include "geometry/src/collider_checks.h"
#include "layouts/src/float_mode.h"

namespace fieldstep {

using namespace detail;

namespace {

/// `b` is null for the world.
Joint jointBetween(const PhysicsState& world, BodyHandle a, BodyHandle b, Joint joint) {
  if (joint.a || joint.b) {
    throw ParameterError(joint.a ? "a" : "b", "must be null: addJoint takes the bodies' nodes");
  }
  if (world.dimension == Dimension::Two) {
    inStandardFloatMode([&] {
      requireInPlane("anchor", joint.anchor.value_or(Vec3{}));
      requireInPlane("anchorA", joint.anchorA.value_or(Vec3{}));
      requireAboutZ("axis", joint.axis);
    });
    if (joint.coneAngle) {
      throw ParameterError("coneAngle", "has no use in a 2d world: give minAngle and maxAngle");
    }
  }
  joint.a = a;
  joint.b = b;
  return joint;
}

/// The kernel has woken them.
void noteJoined(const PhysicsState& world, const Joint& joint) noexcept {
  for (const BodyHandle body : {joint.a, joint.b}) {
    if (Registration* in = world.presentAt(body)) noteSolverIsBehind(*in);
  }
}

JointHandle join(PhysicsState& world, const Node& a, const Node* b, const Joint& definition) {
  if (!world.solver->supportsJoints()) refuseForSolver(world, "joints");
  const auto handleOf = [&](const Node& node) {
    return requireHere(FacadeAccess::read(node), world).handle;
  };
  const Joint joint =
      jointBetween(world, handleOf(a), b != nullptr ? handleOf(*b) : BodyHandle{}, definition);
  const JointHandle handle = world.kernel.addJoint(joint);
  noteJoined(world, joint);
  return handle;
}

}  // namespace

JointHandle PhysicsWorld::addJoint(const Node& a, const Node& b, const Joint& joint) {
  return join(edit(), a, &b, joint);
}

JointHandle PhysicsWorld::addJoint(const Node& a, const Joint& joint) {
  return join(edit(), a, nullptr, joint);
}

void PhysicsWorld::removeJoint(JointHandle joint) {
  PhysicsState& world = edit();
  const Joint old = world.kernel.joint(joint);
  world.kernel.removeJoint(joint);
  noteJoined(world, old);
}

bool PhysicsWorld::hasJoint(JointHandle joint) const { return read().kernel.hasJoint(joint); }
std::vector<JointHandle> PhysicsWorld::joints() const { return read().kernel.joints(); }

Joint PhysicsWorld::joint(JointHandle joint) const {
  Joint given = read().kernel.joint(joint);
  given.a = given.b = {};
  return given;
}

std::pair<RigidBody*, RigidBody*> PhysicsWorld::jointBodies(JointHandle joint) const {
  const auto objectOf = [&](BodyHandle body) {
    const Registration* in = read().presentAt(body);
    return in != nullptr ? in->body->owner : nullptr;
  };
  const Joint own = read().kernel.joint(joint);
  return {objectOf(own.a), objectOf(own.b)};
}

void PhysicsWorld::setJoint(JointHandle joint, const Joint& definition) {
  PhysicsState& world = edit();
  const Joint old = world.kernel.joint(joint);
  world.kernel.setJoint(joint, jointBetween(world, old.a, old.b, definition));
  noteJoined(world, old);
}

JointState PhysicsWorld::jointState(JointHandle joint) const {
  return read().kernel.jointState(joint);
}

}  // namespace fieldstep
