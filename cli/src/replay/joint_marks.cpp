#include "cli/src/replay/joint_marks.h"

#include "cli/src/replay/scenery.h"

namespace fieldstep::cli {

JointMark markOf(const World& world, JointHandle handle, Vec3 middle) {
  JointMark mark;
  if (!world.hasJoint(handle)) {
    mark.fill({0, 0, 0, -1});
    return mark;
  }
  const Joint joint = world.joint(handle);
  const JointState state = world.jointState(handle);
  const auto isDynamic = [&](BodyHandle body) {
    return body && world.type(body) == BodyType::Dynamic;
  };
  // A collider's origin may lie far from the joint, and says nothing of its motion.
  const auto centerOf = [&](BodyHandle body, Vec3 end) {
    return isDynamic(body) ? world.position(body) : end;
  };
  double pinLength = 0;
  for (const BodyHandle body : {joint.a, joint.b}) {
    if (joint.kind != JointKind::Hinge || !isDynamic(body)) continue;
    const auto colliders = world.colliders(body);
    if (colliders.empty()) continue;
    const double own = diagonalOf(extentOf(colliders.front().shape)) / 4;
    pinLength = pinLength == 0 ? own : std::min(pinLength, own);
  }
  const std::array places{centerOf(joint.a, state.pointA), state.pointA, state.pointB,
                          centerOf(joint.b, state.pointB), state.pointA + state.axis * pinLength};
  std::ranges::transform(places, mark.begin(),
                         [&](Vec3 place) { return PageFrame::Point::at(place - middle, 0); });
  return mark;
}

}  // namespace fieldstep::cli
