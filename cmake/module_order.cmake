# What may include what. check_includes.cmake holds each build to it.

# Each uses only those before it.
set(modules layouts geometry fields kernel facade arcade bullet scene bindings cli)
set(kernel_rooms threads state motion collision contacts joints solids queries soft pairs step persist host world)

# The private headers that later modules may include. `layouts` lends all of its own.
set(geometry_lends
  bounds bounds_tree collider_checks convex convex_parts manifold mesh_data separation shape_bytes
  shape_query simd/proximity triangle_tree)
set(fields_lends
  air body_loads expressions/pair_formula expressions/pair_input expressions/parser
  field_data field_entries field_kinds field_op field_plan
  formula_inputs gravity_list gravity_op
  gravity_plan pace_bounds simd/field_pass simd/field_tile simd/formula_dispatch simd/gravity_formulas simd/gravity_tile
  simd/gyration simd/volumes stiffness)
set(kernel_lends
  collision/collider_index collision/collider_tree collision/path collision/solid_part
  collision/surface_manifolds collision/tolerances contacts/contact_rules contacts/island_sleep
  contacts/islands motion/rigid_step motion/step_job motion/world_gravity persist/snapshot_data
  persist/snapshot_envelope persist/state_hash
  queries/query_index queries/searches state/character_states
  state/contact_data state/emitter_list state/failure state/field_loans state/hash_bytes state/listeners
  state/pair_force_list state/periodic_space state/soft_topology state/world_state step/contact_resolver step/world_step
  threads/parallel threads/workers world/advance world/error_list world/reshaping
  world/soft_surface)
set(scene_lends
  checkpoint input_file loaded_scene output_file record/footprint record/measures
  record/older_output record/recorder record/soft_parts scene_file section sweep)
