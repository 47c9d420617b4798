add_library(fieldstep_c SHARED
  src/arcade_batches.cpp
  src/arcade_start.cpp
  src/attributes.cpp
  src/batches.cpp
  src/bodies.cpp
  src/claim.cpp
  src/custom_fields.cpp
  src/emitters.cpp
  src/fields.cpp
  src/formulas.cpp
  src/generated.cpp
  src/gravity.cpp
  src/joints.cpp
  src/members.cpp
  src/pair_forces.cpp
  src/populations.cpp
  src/process.cpp
  src/queries.cpp
  src/registry.cpp
  src/scenes.cpp
  src/shapes.cpp
  src/sigint_watch.cpp
  src/simulations.cpp
  src/snapshots.cpp
  src/soft_bodies.cpp
  src/status.cpp
  src/steppers.cpp
  src/structs.cpp
  src/views.cpp
  src/world_memory.cpp)
add_library(fieldstep::c ALIAS fieldstep_c)
fieldstep_configure_target(fieldstep_c)
fieldstep_enforce_module_order(fieldstep_c)
target_include_directories(fieldstep_c PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(fieldstep_c PRIVATE fieldstep::arcade fieldstep::kernel)
if(TARGET fieldstep::scene)
  target_link_libraries(fieldstep_c PRIVATE fieldstep::scene)
  target_compile_definitions(fieldstep_c PRIVATE FIELDSTEP_WITH_SCENE)
endif()

# The interface only ever grows, so its SOVERSION stays.
set_target_properties(fieldstep_c PROPERTIES
  SOVERSION 1
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
# A library that is linked with -ffast-math makes the process that loads it flush denormals.
target_link_options(fieldstep_c PRIVATE -fno-fast-math)

# Visibility alone would still export the static modules and the standard library's templates.
if(APPLE)
  target_link_options(fieldstep_c PRIVATE "LINKER:-exported_symbol,_fieldstep_*")
else()
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map)
  target_link_options(fieldstep_c PRIVATE LINKER:--version-script=${exports})
  set_target_properties(fieldstep_c PROPERTIES LINK_DEPENDS ${exports})
endif()
