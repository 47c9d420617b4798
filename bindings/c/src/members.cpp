// Which member of each C struct is which in C++.

#include "bindings/c/src/structs.h"
#include "fields/src/field_kinds.h"

namespace fieldstep::c {

void pairMembers(Pairing pair, fieldstep_ccd& c, Ccd& cpp) {
  pair(c.mode, cpp.mode);
  pair(c.prediction_distance, cpp.predictionDistance);
}

void pairMembers(Pairing pair, fieldstep_contact_properties& c, ContactProperties& cpp) {
  pair(c.collision_groups, cpp.collisionGroups);
  pair(c.collision_mask, cpp.collisionMask);
  pair(c.sensor, cpp.sensor);
  pair(c.friction, cpp.friction);
  pair(c.has_static_friction, c.static_friction, cpp.staticFriction);
  pair(c.restitution, cpp.restitution);
}

void pairMembers(Pairing pair, fieldstep_settings& c, WorldSettings& cpp) {
  pair(c.substeps, cpp.substeps);
  pair(c.max_substeps, cpp.maxSubsteps);
  pair(c.field_sampling, cpp.fieldSampling);
  pair(c.integrator, cpp.integrator);
  pair(c.stable_drag, cpp.stableDrag);
  pair(c.sleep_enabled, cpp.sleep.enabled);
  pair(c.contact_iterations, cpp.contacts.iterations);
  pair(c.dt, cpp.dt);
  pair(c.gravity, cpp.gravity);
  pair(c.sleep_linear_threshold, cpp.sleep.linearThreshold);
  pair(c.sleep_angular_threshold, cpp.sleep.angularThreshold);
  pair(c.sleep_time_threshold, cpp.sleep.timeThreshold);
  pair(c.max_separation_speed, cpp.contacts.maxSeparationSpeed);
  if (pair.isTowardC()) c.has_periodic = cpp.periodic.min != cpp.periodic.max ? 1 : 0;
  if (!pair.isTowardC() && c.has_periodic == 0) return;
  pair(c.periodic.min, cpp.periodic.min);
  pair(c.periodic.max, cpp.periodic.max);
  pair(c.periodic.axes, cpp.periodic.axes);
  if (c.has_periodic != 0 && cpp.periodic.min == cpp.periodic.max)
    throw ParameterError("periodic", "must have its max above its min");
}

void pairMembers(Pairing pair, fieldstep_volume& c, Volume& cpp) {
  pair(c.shape, cpp.shape);
  pair(c.center, cpp.center);
  pair(c.radius, cpp.radius);
  pair(c.extents, cpp.extents);
  pair(c.falloff, cpp.falloff);
}

void pairMembers(Pairing pair, fieldstep_field_options& c, FieldOptions& cpp) {
  pair(c.enabled, cpp.enabled);
  pair(c.groups, cpp.groups);
  pair(c.wakes_sleeping_bodies, cpp.wakesSleepingBodies);
  pair(c.start_time, cpp.startTime);
  pair(c.stop_time, cpp.stopTime);
}

void pairMembers(Pairing pair, fieldstep_collider& c, Collider& cpp) {
  pair(c.offset, cpp.offset);
  pair(c.contact, cpp.contact);
  pair(c.rolling_friction, cpp.contact.rollingFriction);
  pair(c.density, cpp.material.density);
}

void pairMembers(Pairing pair, fieldstep_gravity_def& c, GravityField& cpp) {
  pair(c.shape, cpp.shape);
  pair(c.falloff, cpp.falloff);
  pair(c.combine, cpp.combine);
  pair(c.groups, cpp.groups);
  pair(c.enabled, cpp.enabled);
  pair(c.owner, cpp.owner);
  pair(c.pose.position, cpp.position);
  pair(c.pose.rotation, cpp.rotation);
  pair(c.strength, cpp.strength);
  pair(c.radius, cpp.radius);
  pair(c.range, cpp.range);
  pair(c.half_extents, cpp.halfExtents);
  pair(c.direction, cpp.direction);
  pair(c.length, cpp.length);
  pair(c.priority, cpp.priority);
}

void pairMembers(Pairing pair, fieldstep_body_def& c, BodyDef& cpp) {
  pairAttributes(pair, c, cpp);
  pair(c.position, cpp.position);
  pair(c.velocity, cpp.velocity);
  pair(c.contact, cpp.contact);
  pair(c.rolling_friction, cpp.contact.rollingFriction);
  pair(c.ccd, cpp.ccd);
}

void pairMembers(Pairing pair, fieldstep_rigid_def& c, RigidDef& cpp) {
  pairAttributes(pair, c, cpp);
  pair(c.type, cpp.type);
  pair(c.pose, cpp.pose);
  pair(c.velocity, cpp.velocity);
  pair(c.angular_velocity, cpp.angularVelocity);
  pair(c.mass_properties, cpp.massProperties);
  pair(c.angular_damping, cpp.angularDamping);
  pair(c.ccd, cpp.ccd);
}

void pairMembers(Pairing pair, fieldstep_joint_def& c, Joint& cpp) {
  pair(c.kind, cpp.kind);
  pair(c.a, cpp.a);
  pair(c.b, cpp.b);
  pair(c.collide_connected, cpp.collideConnected);
  pair(c.has_anchor, c.anchor, cpp.anchor);
  pair(c.has_anchor_a, c.anchor_a, cpp.anchorA);
  pair(c.axis, cpp.axis);
  pair(c.has_min_angle, c.min_angle, cpp.minAngle);
  pair(c.has_max_angle, c.max_angle, cpp.maxAngle);
  pair(c.has_cone_angle, c.cone_angle, cpp.coneAngle);
  pair(c.has_min_length, c.min_length, cpp.minLength);
  pair(c.has_max_length, c.max_length, cpp.maxLength);
  pair(c.motor_speed, cpp.motorSpeed);
  pair(c.max_motor_torque, cpp.maxMotorTorque);
}

void pairMembers(Pairing pair, fieldstep_joint_state& c, JointState& cpp) {
  pair(c.point_a, cpp.pointA);
  pair(c.point_b, cpp.pointB);
  pair(c.axis, cpp.axis);
  pair(c.angle, cpp.angle);
  pair(c.swing, cpp.swing);
  pair(c.force, cpp.force);
  pair(c.torque, cpp.torque);
}

void pairMembers(Pairing pair, fieldstep_query_filter& c, QueryFilter& cpp) {
  pair(c.collision_groups, cpp.collisionGroups);
  pair(c.collision_mask, cpp.collisionMask);
  pair(c.sensors, cpp.sensors);
  pair(c.ignored, cpp.ignored);
}

void pairMembers(Pairing pair, fieldstep_emitter_def& c, Emitter& cpp) {
  pair(c.seed, cpp.seed);
  pair(c.rate, cpp.rate);
  pair(c.lifetime, cpp.lifetime);
  pair(c.position_spread, cpp.positionSpread);
  pair(c.velocity_spread, cpp.velocitySpread);
  pair(c.shape, cpp.shape);
  pair(c.dies_on_contact, cpp.diesOnContact);
  pair(c.cone_angle, cpp.coneAngle);
  pair(c.outward_speed, cpp.outwardSpeed);
  pair(c.burst, cpp.burst);
  pair(c.start_time, cpp.startTime);
  pair(c.stop_time, cpp.stopTime);
  pair(c.max_lifetime, cpp.maxLifetime);
  pair(c.owner, cpp.owner);
  pair(c.inherited_velocity, cpp.inheritedVelocity);
}

void pairMembers(Pairing pair, fieldstep_pair_force_def& c, PairForce& cpp) {
  pair(c.kind, cpp.kind);
  pair(c.groups, cpp.groups);
  pair(c.other_groups, cpp.otherGroups);
  pair(c.enabled, cpp.enabled);
  pair(c.shifted, cpp.shifted);
  pair(c.epsilon, cpp.epsilon);
  pair(c.sigma, cpp.sigma);
  pair(c.cutoff, cpp.cutoff);
  pair(c.softening, cpp.softening);
  pair(c.opening_angle, cpp.openingAngle);
  pair(c.separation, cpp.separation);
  pair(c.alignment, cpp.alignment);
  pair(c.cohesion, cpp.cohesion);
  pair(c.seed, cpp.seed);
  pair(c.has_constant, c.constant, cpp.constant);
}

void pairMembers(Pairing pair, fieldstep_soft_shape_def& c, SoftProperties& cpp) {
  pair(c.iterations, cpp.iterations);
  pair(c.compliance, cpp.compliance);
  pair(c.has_shear_compliance, c.shear_compliance, cpp.shearCompliance);
  pair(c.bend_compliance, cpp.bendCompliance);
  pair(c.volume_compliance, cpp.volumeCompliance);
  pair(c.pressure, cpp.pressure);
  pair(c.drag, cpp.drag);
  pair(c.lift, cpp.lift);
  pair(c.air_density, cpp.airDensity);
  pair(c.youngs_modulus, cpp.youngsModulus);
  pair(c.poissons_ratio, cpp.poissonsRatio);
  pair(c.density, cpp.density);
  pair(c.thickness, cpp.thickness);
  pair(c.damping, cpp.damping);
  pair(c.tear_strain, cpp.tearStrain);
}

void pairMembers(Pairing pair, fieldstep_soft_body_def& c, SoftBodyDef& cpp) {
  pairAttributes(pair, c, cpp);
  pair(c.self_collision, cpp.selfCollision);
  pair(c.tethers, cpp.tethers);
  pair(c.pose, cpp.pose);
  pair(c.velocity, cpp.velocity);
  pair(c.angular_velocity, cpp.angularVelocity);
  pair(c.particle_mass, cpp.particleMass);
  pair(c.has_radius, c.radius, cpp.radius);
  pair(c.contact, cpp.contact);
  pair(c.rolling_friction, cpp.contact.rollingFriction);
  pair(c.ccd, cpp.ccd);
}

FieldParameters parametersOfKind(std::int32_t kind) {
  detail::checkEnum<std::int32_t>("kind", kind, detail::kBuiltInKinds - 1,
                                  "a FIELDSTEP_FIELD_* value");
  return detail::defaultParameters(kind);
}

}  // namespace fieldstep::c
