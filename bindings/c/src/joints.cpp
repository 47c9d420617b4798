#include "bindings/c/src/objects.h"

using namespace fieldstep;
using namespace fieldstep::c;

fieldstep_status fieldstep_joint_def_init(fieldstep_joint_def* def, size_t size) {
  return initStruct("def", def, size);
}

fieldstep_status fieldstep_joint_state_init(fieldstep_joint_state* state, size_t size) {
  return initStruct("state", state, size);
}

fieldstep_status fieldstep_world_add_joint(fieldstep_world world, const fieldstep_joint_def* def,
                                           fieldstep_joint* joint) {
  return changing(world,
                  [&](World& it) { giveIfWanted(joint, it.addJoint(readAs<Joint>("def", def))); });
}

fieldstep_status fieldstep_world_remove_joint(fieldstep_world world, fieldstep_joint joint) {
  return changing(world, [&](World& it) { it.removeJoint(toCpp(joint)); });
}

fieldstep_status fieldstep_world_has_joint(fieldstep_world world, fieldstep_joint joint,
                                           uint32_t* flag) {
  return reading(
      world, [&](const World& it) { required("flag", flag) = it.hasJoint(toCpp(joint)) ? 1 : 0; });
}

fieldstep_status fieldstep_world_joints(fieldstep_world world, fieldstep_joint* joints,
                                        size_t capacity, size_t* count) {
  return reading(world, [&](const World& it) {
    giveAll(ListOutput("joints", joints, capacity, count), it.joints());
  });
}

fieldstep_status fieldstep_joint_get(fieldstep_world world, fieldstep_joint joint,
                                     fieldstep_joint_def* def) {
  return reading(
      world, [&](const World& it) { StructOutput("def", def).setFrom(it.joint(toCpp(joint))); });
}

fieldstep_status fieldstep_joint_set(fieldstep_world world, fieldstep_joint joint,
                                     const fieldstep_joint_def* def) {
  return changing(world, [&](World& it) { it.setJoint(toCpp(joint), readAs<Joint>("def", def)); });
}

fieldstep_status fieldstep_joint_get_state(fieldstep_world world, fieldstep_joint joint,
                                           fieldstep_joint_state* state) {
  return reading(world, [&](const World& it) {
    StructOutput("state", state).setFrom(it.jointState(toCpp(joint)));
  });
}
