fieldstep_add_module(layouts
  src/arena_bytes.cpp
  src/ball.cpp
  src/body_arena.cpp
  src/checks.cpp
  src/error.cpp
  src/float_mode.cpp
  src/huge_angles.cpp
  src/inertia.cpp
  src/isa.cpp
  src/memory.cpp
  src/own_attributes.cpp
  src/rigid_arena.cpp
  src/rigid_bytes.cpp
  src/rigid_rows.cpp
  src/rotation_math.cpp
  src/slot_table.cpp
  src/support/suggest.cpp
  src/support/text.cpp
  src/traits_column.cpp
  src/trigonometry.cpp
  src/version.cpp)
target_link_libraries(fieldstep_layouts PRIVATE Threads::Threads)
set_source_files_properties(src/version.cpp PROPERTIES
  COMPILE_DEFINITIONS FIELDSTEP_VERSION="${PROJECT_VERSION}")
