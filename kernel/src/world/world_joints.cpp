// The members of World that deal with joints.

#include "kernel/src/contacts/contact_state.h"
#include "kernel/src/joints/simd/joint_angles.h"
#include "kernel/src/motion/rigid_step.h"
#include "kernel/src/state/world_state.h"
#include "layouts/src/checks.h"
#include "layouts/src/float_mode.h"
#include "layouts/src/length.h"
#include "layouts/src/rotation_math.h"

namespace fieldstep {

using namespace detail;

namespace {

/// A null body stands for the world.
Pose frameOfJoined(const BodyArena& bodies, BodyHandle body) {
  return body ? poseAt(bodies, bodies.rowOf(body)) : Pose{};
}

/// The shortest that takes Z to a unit vector.
Quat rotationFromZ(Vec3 axis) {
  if (axis.z < 0) return composed(rotationFromZ(-axis), {1, 0, 0, 0});
  return unitRotation("axis", {-axis.y, axis.x, 0, 1 + axis.z});
}

Pose relativeTo(const Pose& frame, const Pose& pose) {
  const Quat back = inverseOf(frame.rotation);
  return checkedPose(
      {rotated(back, pose.position - frame.position), composed(back, pose.rotation)});
}

JointList::Entry entryFor(const Joint& joint, const BodyArena& bodies) {
  const auto centerOf = [&](BodyHandle body) { return bodies.positions()[bodies.rowOf(body)]; };
  const bool isDistance = joint.kind == JointKind::Distance;
  const Vec3 onB = joint.anchor ? *joint.anchor : centerOf(isDistance ? joint.b : joint.a);
  const Vec3 onA = isDistance ? joint.anchorA.value_or(centerOf(joint.a)) : onB;
  const Quat rotation = rotationFromZ(unitVector("axis", joint.axis));
  return {joint, relativeTo(frameOfJoined(bodies, joint.a), {onA, rotation}),
          relativeTo(frameOfJoined(bodies, joint.b), {onB, rotation}), lengthOf(onA - onB)};
}

void wakeBothEnds(BodyArena& bodies, const Joint& joint) {
  wake(bodies, joint.a);
  if (joint.b) wake(bodies, joint.b);
}

}  // namespace

JointHandle World::addJoint(const Joint& joint) {
  WorldState& world = edit();
  return inStandardFloatMode([&] {
    checkJoint(joint, world.bodies);
    const JointList::Entry entry = entryFor(joint, world.bodies);
    contactStateOf(world);
    const JointHandle handle = world.joints.edit().add(entry);
    wakeBothEnds(world.bodies, joint);
    return handle;
  });
}

void World::removeJoint(JointHandle joint) {
  WorldState& world = edit();
  wakeBothEnds(world.bodies, world.joints->at(joint).definition);
  world.joints.edit().remove(joint);
}

bool World::hasJoint(JointHandle joint) const { return read().joints->contains(joint); }

std::vector<JointHandle> World::joints() const {
  const JointList& list = *read().joints;
  const std::vector<const JointList::Entry*> entries = list.inOrder();
  std::vector<JointHandle> handles;
  handles.reserve(entries.size());
  for (const JointList::Entry* entry : entries) handles.push_back(list.handleOf(*entry));
  return handles;
}

Joint World::joint(JointHandle joint) const { return read().joints->at(joint).definition; }

void World::setJoint(JointHandle joint, const Joint& definition) {
  WorldState& world = edit();
  const Joint& old = world.joints->at(joint).definition;
  inStandardFloatMode([&] {
    const auto keep = [](const char* name, bool isSame) {
      if (!isSame) throw ParameterError(name, "cannot change: remove the joint, and add another");
    };
    keep("kind", definition.kind == old.kind);
    keep("a", definition.a == old.a);
    keep("b", definition.b == old.b);
    keep("anchor", definition.anchor == old.anchor);
    keep("anchorA", definition.anchorA == old.anchorA);
    keep("axis", definition.axis == old.axis);
    checkJoint(definition, world.bodies);
    if (definition == old) return;
    world.joints.edit().at(joint).definition = definition;
    wakeBothEnds(world.bodies, definition);
  });
}

JointState World::jointState(JointHandle joint) const {
  const WorldState& world = read();
  const JointList::Entry& entry = world.joints->at(joint);
  return inStandardFloatMode([&] {
    const Pose a = composed(frameOfJoined(world.bodies, entry.definition.a), entry.frameA);
    const Pose b = composed(frameOfJoined(world.bodies, entry.definition.b), entry.frameB);
    const scalar::JointAngles angles(scalar::spread(a.rotation), scalar::spread(b.rotation),
                                     entry.history.angle);
    return JointState{a.position,          b.position,   rotated(a.rotation, {0, 0, 1}),
                      angles.twist,        angles.swing, entry.history.force,
                      entry.history.torque};
  });
}

}  // namespace fieldstep
