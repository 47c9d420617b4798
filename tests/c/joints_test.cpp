#include <array>

#include "tests/c/twins.h"

using namespace fieldstep;
using namespace fieldstep::test;

namespace {

fieldstep_joint_def jointInC(const Joint& joint) {
  return {.struct_size = sizeof(fieldstep_joint_def),
          .kind = static_cast<std::int32_t>(joint.kind),
          .a = inC(joint.a),
          .b = inC(joint.b),
          .collide_connected = joint.collideConnected,
          .has_anchor = joint.anchor.has_value(),
          .has_anchor_a = joint.anchorA.has_value(),
          .has_min_angle = joint.minAngle.has_value(),
          .has_max_angle = joint.maxAngle.has_value(),
          .has_cone_angle = joint.coneAngle.has_value(),
          .has_min_length = joint.minLength.has_value(),
          .has_max_length = joint.maxLength.has_value(),
          .anchor = inC(joint.anchor.value_or(Vec3{})),
          .anchor_a = inC(joint.anchorA.value_or(Vec3{})),
          .axis = inC(joint.axis),
          .min_angle = joint.minAngle.value_or(0),
          .max_angle = joint.maxAngle.value_or(0),
          .cone_angle = joint.coneAngle.value_or(0),
          .min_length = joint.minLength.value_or(0),
          .max_length = joint.maxLength.value_or(0),
          .motor_speed = joint.motorSpeed,
          .max_motor_torque = joint.maxMotorTorque};
}

bool haveSameBytes(const fieldstep_joint_def& a, const fieldstep_joint_def& b) {
  using Bytes = std::array<std::byte, sizeof(fieldstep_joint_def)>;
  return std::bit_cast<Bytes>(a) == std::bit_cast<Bytes>(b);
}

BodyHandle addCrate(Twins& twins, double x) {
  return twins.add(RigidDef{.pose = {{x, 0, 0}}, .angularVelocity = {1, 2, 0}},
                   std::vector<Collider>{{Box{{0.3, 0.2, 0.1}}}});
}

}  // namespace

TEST_CASE("joints of every kind step, read back and report as in C++") {
  CHECK(haveSameBytes(prepared(fieldstep_joint_def_init), jointInC({})));
  Twins twins;
  const BodyHandle crates[]{addCrate(twins, 1), addCrate(twins, 2), addCrate(twins, 3),
                            addCrate(twins, 4)};
  const Joint joints[]{{.kind = JointKind::Hinge,
                        .a = crates[0],
                        .anchor = Vec3{0.5, 0, 0},
                        .axis = {0, 1, 3},
                        .minAngle = -0.25,
                        .maxAngle = 0.5,
                        .motorSpeed = 2,
                        .maxMotorTorque = 3},
                       {.a = crates[1], .b = crates[0], .coneAngle = 0.125},
                       {.kind = JointKind::Distance,
                        .a = crates[2],
                        .b = crates[1],
                        .anchorA = Vec3{2.75, 0, 0},
                        .minLength = 0.625,
                        .maxLength = 0.75,
                        .collideConnected = true},
                       {.kind = JointKind::Fixed, .a = crates[3], .b = crates[2]}};
  for (const Joint& joint : joints) {
    twins.cpp.addJoint(joint);
    ok(fieldstep_world_add_joint(twins.c, at(jointInC(joint)), nullptr));
  }
  twins.advance(20);

  REQUIRE(listOf<fieldstep_joint, JointHandle>(fieldstep_world_joints, twins.c) ==
          twins.cpp.joints());
  for (const JointHandle handle : twins.cpp.joints()) {
    const auto joint = std::bit_cast<fieldstep_joint>(handle);
    CHECK(haveSameBytes(resultOf<fieldstep_joint_def>(fieldstep_joint_get, twins.c, joint),
                        jointInC(twins.cpp.joint(handle))));
    const auto c = resultOf<fieldstep_joint_state>(fieldstep_joint_get_state, twins.c, joint);
    const JointState cpp = twins.cpp.jointState(handle);
    CHECK(std::vector{inCpp(c.point_a), inCpp(c.point_b), inCpp(c.axis), inCpp(c.force),
                      inCpp(c.torque), Vec3{c.angle, c.swing, 0}} ==
          std::vector{cpp.pointA, cpp.pointB, cpp.axis, cpp.force, cpp.torque,
                      Vec3{cpp.angle, cpp.swing, 0}});
  }
}

TEST_CASE("a joint is changed and removed as in C++, and goes with its body") {
  Twins twins;
  Joint hinge{.kind = JointKind::Hinge, .a = addCrate(twins, 1), .anchor = Vec3{}};
  const JointHandle handle = twins.cpp.addJoint(hinge);
  const auto joint =
      resultOf<fieldstep_joint>(fieldstep_world_add_joint, twins.c, at(jointInC(hinge)));
  hinge.maxMotorTorque = 5;
  twins.cpp.setJoint(handle, hinge);
  ok(fieldstep_joint_set(twins.c, joint, at(jointInC(hinge))));
  fieldstep_joint_def bad = jointInC(hinge);
  bad.anchor.x = 1;
  CHECK(refused(fieldstep_joint_set(twins.c, joint, &bad)) == Containing{"anchor cannot change"});
  bad.kind = 4;
  CHECK(refused(fieldstep_world_add_joint(twins.c, &bad, nullptr)) == Containing{"kind must be"});
  twins.advance(3);

  CHECK(resultOf<std::uint32_t>(fieldstep_world_has_joint, twins.c, joint) == 1);
  twins.cpp.removeJoint(handle);
  ok(fieldstep_world_remove_joint(twins.c, joint));
  twins.advance(3);
  const auto next =
      resultOf<fieldstep_joint>(fieldstep_world_add_joint, twins.c, at(jointInC(hinge)));
  ok(fieldstep_world_remove_bodies(twins.c, at(inC(hinge.a)), 1));
  for (const fieldstep_joint gone : {joint, next})
    CHECK(resultOf<std::uint32_t>(fieldstep_world_has_joint, twins.c, gone) == 0);
}

TEST_CASE("the rotations and spins of many bodies are read at once") {
  Twins twins;
  const BodyHandle crate = addCrate(twins, 1);
  const fieldstep_body bodies[]{inC(twins.add(BodyDef{})), inC(crate)};
  twins.advance(3);
  std::vector<Quat> rotations(2, Quat{9, 9, 9, 9});
  std::vector<Vec3> spins(2, Vec3{9, 9, 9});
  ok(fieldstep_world_get_rotations(twins.c, bodies, 2,
                                   reinterpret_cast<double*>(rotations.data())));
  ok(fieldstep_world_get_angular_velocities(twins.c, bodies, 2,
                                            reinterpret_cast<double*>(spins.data())));
  CHECK(rotations == std::vector{Quat{}, twins.cpp.pose(crate).rotation});
  CHECK(spins == std::vector{Vec3{}, twins.cpp.angularVelocity(crate)});
}
