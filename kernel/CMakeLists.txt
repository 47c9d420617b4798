fieldstep_add_module(kernel
  src/contact_stepping.cpp
  src/contacts/ball_grid.cpp
  src/contacts/broad_phase.cpp
  src/contacts/character_states.cpp
  src/contacts/collider_store.cpp
  src/contacts/collider_tree.cpp
  src/contacts/contact_batches.cpp
  src/contacts/contact_bytes.cpp
  src/contacts/contact_data.cpp
  src/contacts/contact_events.cpp
  src/contacts/contact_rules.cpp
  src/contacts/contact_solver.cpp
  src/contacts/contact_step.cpp
  src/contacts/crowd.cpp
  src/contacts/encounters.cpp
  src/contacts/fixed_contacts.cpp
  src/contacts/island_sleep.cpp
  src/contacts/islands.cpp
  src/contacts/obstacles.cpp
  src/contacts/pair_contacts.cpp
  src/contacts/sensors.cpp
  src/contacts/sleepers.cpp
  src/contacts/touch_log.cpp
  src/contacts/warm_start_limit.cpp
  src/contacts/world_contacts.cpp
  src/drag_warning.cpp
  src/emitters.cpp
  src/executor.cpp
  src/failure.cpp
  src/host/array_stepper.cpp
  src/host/host_rows.cpp
  src/host/host_step.cpp
  src/queries/query_index.cpp
  src/queries/sphere_queries.cpp
  src/queries/world_queries.cpp
  src/rigid_step.cpp
  src/sleep.cpp
  src/snapshot.cpp
  src/snapshot_bytes.cpp
  src/snapshot_envelope.cpp
  src/soft/engagement.cpp
  src/soft/folding.cpp
  src/soft/group_solver.cpp
  src/soft/lattice_forms.cpp
  src/soft/link_solver.cpp
  src/soft/loners.cpp
  src/soft/mesh_form.cpp
  src/soft/node_copies.cpp
  src/soft/patch_collider.cpp
  src/soft/soft_body_list.cpp
  src/soft/soft_bytes.cpp
  src/soft/soft_colliding.cpp
  src/soft/soft_groups.cpp
  src/soft/soft_nodes.cpp
  src/soft/soft_pins.cpp
  src/soft/soft_roster.cpp
  src/soft/soft_shape.cpp
  src/soft/soft_step.cpp
  src/soft/tethers.cpp
  src/soft/world_soft.cpp
  src/stages.cpp
  src/state_hash.cpp
  src/stepping.cpp
  src/stoppable.cpp
  src/thread_executor.cpp
  src/world.cpp
  src/world_batch.cpp
  src/world_gravity.cpp
  src/world_gravity_api.cpp
  src/world_rigid.cpp
  src/world_settings.cpp)
target_link_libraries(fieldstep_kernel PUBLIC fieldstep::fields)
target_include_directories(fieldstep_kernel SYSTEM PRIVATE ${FIELDSTEP_XXHASH_INCLUDE_DIR})
fieldstep_add_isa_sources(kernel
  src/simd/contact_kernels.cpp src/simd/host_kernels.cpp src/simd/particle_kernels.cpp
  src/simd/rotation_kernels.cpp src/simd/soft_kernels.cpp src/simd/step_kernels.cpp)

if(FIELDSTEP_WITH_TBB)
  set_source_files_properties(src/executor.cpp PROPERTIES COMPILE_DEFINITIONS FIELDSTEP_WITH_TBB)
  target_link_libraries(fieldstep_kernel PRIVATE TBB::tbb)
endif()
set_source_files_properties(src/executor.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
