fieldstep_add_module(scene
  src/body_keys.cpp
  src/checkpoint.cpp
  src/column_names.cpp
  src/csv.cpp
  src/csv_line.cpp
  src/document.cpp
  src/hidden_file.cpp
  src/input_file.cpp
  src/input_limits.cpp
  src/memory_budget.cpp
  src/npy_header.cpp
  src/output_file.cpp
  src/particle_frames.cpp
  src/read_csv_rows.cpp
  src/read_esri.cpp
  src/read_fga.cpp
  src/read_height_rows.cpp
  src/read_npy_rows.cpp
  src/read_obj.cpp
  src/read_table.cpp
  src/read_terrain.cpp
  src/record/footprint.cpp
  src/record/frame_series.cpp
  src/record/measures.cpp
  src/record/npy_recorder.cpp
  src/record/obj_recorder.cpp
  src/record/older_output.cpp
  src/record/rows.cpp
  src/record/soft_parts.cpp
  src/record/solid_parts.cpp
  src/record/table_recorder.cpp
  src/record/text_recorder.cpp
  src/record/vtk_recorder.cpp
  src/record/write_vtp.cpp
  src/record/xyz_recorder.cpp
  src/rigid_form.cpp
  src/scene.cpp
  src/scene_bodies.cpp
  src/scene_colliders.cpp
  src/scene_crowds.cpp
  src/scene_emitters.cpp
  src/scene_fields.cpp
  src/scene_file.cpp
  src/scene_gravity.cpp
  src/scene_holds.cpp
  src/scene_joints.cpp
  src/scene_names.cpp
  src/scene_pair_forces.cpp
  src/scene_soft_bodies.cpp
  src/shape_keys.cpp
  src/shared_files.cpp
  src/solid_size.cpp
  src/scene_text.cpp
  src/section.cpp
  src/sweep.cpp
  src/table_doubts.cpp
  src/table_header.cpp
  src/table_rows.cpp
  src/triangulate.cpp
  src/write_table.cpp)
target_link_libraries(fieldstep_scene PUBLIC fieldstep::kernel)

# toml++ is compiled in from its headers, so that users need nothing of it. The namespace is
# renamed to keep it apart from a host's own copy, which may be of another version.
get_target_property(toml_headers tomlplusplus::tomlplusplus INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(fieldstep_scene SYSTEM PRIVATE ${toml_headers})
target_compile_definitions(fieldstep_scene PRIVATE toml=fieldstep_toml)
