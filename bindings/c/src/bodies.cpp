// Calls on one body.

#include "bindings/c/src/objects.h"

using namespace fieldstep;
using namespace fieldstep::c;

namespace {

std::uint32_t flagsOf(const World& world, BodyHandle body) {
  if (!world.contains(body)) return 0;
  std::uint32_t flags = FIELDSTEP_BODY_EXISTS;
  if (world.isRigid(body)) flags |= FIELDSTEP_BODY_IS_RIGID;
  if (world.isSleeping(body)) flags |= FIELDSTEP_BODY_IS_SLEEPING;
  if (world.softBodyOf(body)) {
    flags |= FIELDSTEP_BODY_IS_SOFT;
    if (world.isHeld(body)) flags |= FIELDSTEP_BODY_IS_HELD;
  }
  return flags;
}

}  // namespace

fieldstep_status fieldstep_body_flags(fieldstep_world world, fieldstep_body body, uint32_t* flags) {
  return reading(world,
                 [&](const World& it) { required("flags", flags) = flagsOf(it, toCpp(body)); });
}

fieldstep_status fieldstep_body_get(fieldstep_world world, fieldstep_body body,
                                    fieldstep_body_def* def) {
  return reading(world,
                 [&](const World& it) { StructOutput("def", def).setFrom(it.body(toCpp(body))); });
}

fieldstep_status fieldstep_body_get_rigid(fieldstep_world world, fieldstep_body body,
                                          fieldstep_rigid_def* def) {
  return reading(
      world, [&](const World& it) { StructOutput("def", def).setFrom(it.rigidBody(toCpp(body))); });
}

fieldstep_status fieldstep_body_potential_energy(fieldstep_world world, fieldstep_body body,
                                                 double* energy) {
  return reading(world, [&](const World& it) {
    required("energy", energy) = it.potentialEnergy(toCpp(body));
  });
}

fieldstep_status fieldstep_body_set_position(fieldstep_world world, fieldstep_body body,
                                             fieldstep_vec3 position) {
  return changing(world, [&](World& it) { it.setPosition(toCpp(body), toCpp(position)); });
}

fieldstep_status fieldstep_body_set_velocity(fieldstep_world world, fieldstep_body body,
                                             fieldstep_vec3 velocity) {
  return changing(world, [&](World& it) { it.setVelocity(toCpp(body), toCpp(velocity)); });
}

fieldstep_status fieldstep_body_set_ccd(fieldstep_world world, fieldstep_body body,
                                        const fieldstep_ccd* ccd) {
  return changing(world,
                  [&](World& it) { it.setCcd(toCpp(body), cppTwin<Ccd>(required("ccd", ccd))); });
}

fieldstep_status fieldstep_body_set_contact_properties(
    fieldstep_world world, fieldstep_body body, const fieldstep_contact_properties* contact) {
  return changing(world, [&](World& it) {
    auto given = cppTwin<ContactProperties>(required("contact", contact));
    given.rollingFriction = it.body(toCpp(body)).contact.rollingFriction;
    it.setContactProperties(toCpp(body), given);
  });
}

fieldstep_status fieldstep_body_set_rolling_friction(fieldstep_world world, fieldstep_body body,
                                                     double friction) {
  return changing(world, [&](World& it) {
    ContactProperties contact = it.body(toCpp(body)).contact;
    contact.rollingFriction = friction;
    it.setContactProperties(toCpp(body), contact);
  });
}

fieldstep_status fieldstep_body_wake(fieldstep_world world, fieldstep_body body) {
  return changing(world, [&](World& it) { it.wake(toCpp(body)); });
}

fieldstep_status fieldstep_body_sleep(fieldstep_world world, fieldstep_body body) {
  return changing(world, [&](World& it) { it.sleep(toCpp(body)); });
}

fieldstep_status fieldstep_body_apply_force(fieldstep_world world, fieldstep_body body,
                                            fieldstep_vec3 force) {
  return changing(world, [&](World& it) { it.applyForce(toCpp(body), toCpp(force)); });
}

fieldstep_status fieldstep_body_apply_impulse(fieldstep_world world, fieldstep_body body,
                                              fieldstep_vec3 impulse) {
  return changing(world, [&](World& it) { it.applyImpulse(toCpp(body), toCpp(impulse)); });
}

fieldstep_status fieldstep_body_set_type(fieldstep_world world, fieldstep_body body, int32_t type) {
  return changing(world, [&](World& it) { it.setType(toCpp(body), BodyType(type)); });
}

fieldstep_status fieldstep_body_set_pose(fieldstep_world world, fieldstep_body body,
                                         const fieldstep_pose* pose) {
  return changing(world,
                  [&](World& it) { it.setPose(toCpp(body), toCpp(required("pose", pose))); });
}

fieldstep_status fieldstep_body_set_angular_velocity(fieldstep_world world, fieldstep_body body,
                                                     fieldstep_vec3 spin) {
  return changing(world, [&](World& it) { it.setAngularVelocity(toCpp(body), toCpp(spin)); });
}

fieldstep_status fieldstep_body_set_angular_damping(fieldstep_world world, fieldstep_body body,
                                                    double damping) {
  return changing(world, [&](World& it) { it.setAngularDamping(toCpp(body), damping); });
}

fieldstep_status fieldstep_body_set_mass_properties(fieldstep_world world, fieldstep_body body,
                                                    const fieldstep_mass_properties* properties) {
  return changing(world, [&](World& it) {
    it.setMassProperties(toCpp(body), toCpp(required("properties", properties)));
  });
}

fieldstep_status fieldstep_body_set_kinematic_target(fieldstep_world world, fieldstep_body body,
                                                     const fieldstep_pose* target) {
  return changing(world, [&](World& it) {
    it.setKinematicTarget(toCpp(body), toCpp(required("target", target)));
  });
}

fieldstep_status fieldstep_body_set_colliders(fieldstep_world world, fieldstep_body body,
                                              const fieldstep_collider* colliders, size_t count,
                                              const fieldstep_mass_properties* properties) {
  return changing(world, [&](World& it) {
    it.setColliders(toCpp(body), readColliders(colliders, count),
                    properties == nullptr ? std::nullopt : std::optional(toCpp(*properties)));
  });
}

fieldstep_status fieldstep_body_apply_torque(fieldstep_world world, fieldstep_body body,
                                             fieldstep_vec3 torque) {
  return changing(world, [&](World& it) { it.applyTorque(toCpp(body), toCpp(torque)); });
}

fieldstep_status fieldstep_body_apply_angular_impulse(fieldstep_world world, fieldstep_body body,
                                                      fieldstep_vec3 impulse) {
  return changing(world, [&](World& it) { it.applyAngularImpulse(toCpp(body), toCpp(impulse)); });
}

fieldstep_status fieldstep_body_apply_force_at_point(fieldstep_world world, fieldstep_body body,
                                                     fieldstep_vec3 force, fieldstep_vec3 point) {
  return changing(
      world, [&](World& it) { it.applyForceAtPoint(toCpp(body), toCpp(force), toCpp(point)); });
}

fieldstep_status fieldstep_body_apply_impulse_at_point(fieldstep_world world, fieldstep_body body,
                                                       fieldstep_vec3 impulse,
                                                       fieldstep_vec3 point) {
  return changing(
      world, [&](World& it) { it.applyImpulseAtPoint(toCpp(body), toCpp(impulse), toCpp(point)); });
}
