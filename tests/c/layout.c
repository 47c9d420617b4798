/* Pins the layout that compiled callers rely on, in strict C99. When a struct gains members, add a
 * line for its new last one, and turn the old line into a KEEPS. */

#include <fieldstep/fieldstep_c.h>
#include <stdio.h>

static int failures = 0;

static void expect(int holds, const char* type, const char* problem) {
  if (holds) return;
  printf("%s %s\n", type, problem);
  ++failures;
}

/* The numbers are those of 64-bit platforms. */
#define KEEPS(type, member, offset) \
  expect(sizeof(void*) != 8 || offsetof(type, member) == (offset), #type, "has moved " #member)
#define FIXED(type, size) \
  expect(sizeof(void*) != 8 || sizeof(type) == (size), #type, "changed size")
/* A later member could hide in padding at the end, and leave the size as it was. */
#define GROWS(type, last, offset)                                                   \
  KEEPS(type, last, offset);                                                        \
  expect(offsetof(type, last) + sizeof(((type*)NULL)->last) == sizeof(type), #type, \
         "ends in padding")

int main(void) {
  FIXED(fieldstep_contact_properties, 40);
  FIXED(fieldstep_mass_properties, 104);
  FIXED(fieldstep_ccd, 16);
  FIXED(fieldstep_contact_side, 24);
  FIXED(fieldstep_tear_event, 28);
  FIXED(fieldstep_birth_event, 80);
  FIXED(fieldstep_death_event, 80);
  FIXED(fieldstep_ray, 56);
  FIXED(fieldstep_array, 24);
  FIXED(fieldstep_axis_arrays, 24);
  FIXED(fieldstep_periodic_box, 56);
  FIXED(fieldstep_constant, 16);
  FIXED(fieldstep_attribute_array, 16);
  FIXED(fieldstep_host_input, 32);
  GROWS(fieldstep_executor_def, destroy, 24);
  KEEPS(fieldstep_field_def, grid_max, 400);
  GROWS(fieldstep_field_def, reserved, 428);
  KEEPS(fieldstep_custom_field_def, destroy, 48);
  GROWS(fieldstep_custom_field_def, sample_bodies, 56);
  GROWS(fieldstep_formula_def, name, 80);
  GROWS(fieldstep_volume, falloff, 64);
  GROWS(fieldstep_field_options, stop_time, 24);
  GROWS(fieldstep_shape_def, spacing, 136);
  KEEPS(fieldstep_collider, density, 112);
  GROWS(fieldstep_collider, rolling_friction, 120);
  GROWS(fieldstep_gravity_def, collider_count, 216);
  KEEPS(fieldstep_settings, max_separation_speed, 88);
  GROWS(fieldstep_settings, periodic, 104);
  GROWS(fieldstep_allocator, destroy, 32);
  KEEPS(fieldstep_body_def, ccd, 128);
  GROWS(fieldstep_body_def, rolling_friction, 144);
  KEEPS(fieldstep_body_arrays, radii, 64);
  GROWS(fieldstep_body_arrays, attribute_count, 80);
  GROWS(fieldstep_rigid_def, ccd, 248);
  GROWS(fieldstep_joint_def, max_motor_torque, 176);
  GROWS(fieldstep_joint_state, torque, 120);
  GROWS(fieldstep_arenas, velocities, 24);
  GROWS(fieldstep_contact_event, impulse, 104);
  GROWS(fieldstep_query_filter, ignored, 16);
  GROWS(fieldstep_hit, normal, 56);
  GROWS(fieldstep_pair_force_def, seed, 128);
  KEEPS(fieldstep_emitter_def, velocity_spread, 56);
  GROWS(fieldstep_emitter_def, inherited_velocity, 152);
  KEEPS(fieldstep_soft_shape_def, air_density, 112);
  GROWS(fieldstep_soft_shape_def, tetrahedron_count, 224);
  KEEPS(fieldstep_soft_topology, tetrahedron_count, 64);
  GROWS(fieldstep_soft_topology, surface_triangle_count, 80);
  KEEPS(fieldstep_soft_body_def, ccd, 200);
  GROWS(fieldstep_soft_body_def, rolling_friction, 216);
  KEEPS(fieldstep_host_bodies, gravity_scale, 216);
  KEEPS(fieldstep_host_bodies, attribute_count, 232);
  KEEPS(fieldstep_host_bodies, render_positions, 240);
  GROWS(fieldstep_host_bodies, impulses, 344);
  GROWS(fieldstep_arcade_force, gusts, 64);
  GROWS(fieldstep_arcade_member, confines, 88);
  GROWS(fieldstep_arcade_def, seed, 80);
  GROWS(fieldstep_arcade_state, touched, 56);
  expect(fieldstep_abi_version() == FIELDSTEP_ABI_VERSION, "the library", "has another version");
  return failures != 0;
}
