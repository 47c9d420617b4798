fieldstep_add_module(scene
  src/csv.cpp
  src/csv_line.cpp
  src/input_file.cpp
  src/output_file.cpp
  src/read_table.cpp
  src/scene.cpp
  src/scene_bodies.cpp
  src/scene_fields.cpp
  src/section.cpp
  src/suggest.cpp
  src/write_table.cpp)
target_link_libraries(fieldstep_scene PUBLIC fieldstep::kernel PRIVATE tomlplusplus::tomlplusplus)
