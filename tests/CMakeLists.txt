include(Catch)
option(FIELDSTEP_TEST_PORTABILITY "Test further builds on emulated CPUs" ON)

set_source_files_properties(
  contacts/support.cpp     # GCC 12 would warn falsely of an uninitialised Shape.
  facade/sleep_test.cpp    # Has a kDt of its own.
  support/allocations.cpp  # Its operator delete must not be inlined.
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Only this file knows where the checkout is, so the others compile alike in any folder.
set_source_files_properties(support/source_path.cpp PROPERTIES
  COMPILE_DEFINITIONS FIELDSTEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Optimising Catch2's macros would take longer than it saves.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(fieldstep_test_support OBJECT
  support/allocations.cpp
  support/random_gravity.cpp
  support/random_scene.cpp
  support/reference.cpp
  support/source_path.cpp
  support/support.cpp)
fieldstep_configure_target(fieldstep_test_support)
target_link_libraries(fieldstep_test_support PUBLIC
  fieldstep::fieldstep Catch2::Catch2WithMain nlohmann_json::nlohmann_json Threads::Threads)

# Makes one test program, whose cases CTest runs one by one under `label`.
function(fieldstep_add_tests label)
  string(REPLACE "-" "_" target test_${label})
  add_executable(${target} ${ARGN})
  fieldstep_configure_target(${target})
  target_link_libraries(${target} PRIVATE fieldstep_test_support)
  catch_discover_tests(${target} TEST_PREFIX "${label}: " PROPERTIES LABELS ${label})
endfunction()

fieldstep_add_tests(layouts layouts/arena_test.cpp layouts/isa_test.cpp)
fieldstep_add_tests(vectors-fields fields/vectors_test.cpp)
fieldstep_add_tests(fields
  fields/culling_test.cpp fields/field_list_test.cpp fields/force_field_test.cpp)
fieldstep_add_tests(formulas
  formulas/attributes_test.cpp
  formulas/elementary_test.cpp
  formulas/language_test.cpp
  formulas/periodic_test.cpp
  formulas/stepping_test.cpp)
fieldstep_add_tests(pairs pairs/forces_test.cpp pairs/stepping_test.cpp)
fieldstep_add_tests(kernel
  kernel/batch_test.cpp
  kernel/closed_form_test.cpp
  kernel/custom_field_test.cpp
  kernel/determinism_test.cpp
  kernel/executor_test.cpp
  kernel/failure_test.cpp
  kernel/mass_properties_test.cpp
  kernel/memory_test.cpp
  kernel/passes_test.cpp
  kernel/rigid_test.cpp
  kernel/rotation_test.cpp
  kernel/snapshot_test.cpp
  kernel/stop_test.cpp
  kernel/world_test.cpp)
if(FIELDSTEP_WITH_TBB)
  set_source_files_properties(kernel/executor_test.cpp PROPERTIES
    COMPILE_DEFINITIONS FIELDSTEP_WITH_TBB)
  target_link_libraries(test_kernel PRIVATE TBB::tbb)
endif()
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(test_fused_lambda kernel/fused_lambda_test.cpp)
  target_compile_options(test_fused_lambda PRIVATE -O2 -march=native -ffp-contract=fast)
  target_link_libraries(test_fused_lambda PRIVATE fieldstep::fieldstep)
  add_test(NAME "kernel: a lambda that its compiler may fuse is the same pure and impure"
    COMMAND test_fused_lambda)
endif()
fieldstep_add_tests(gravity
  gravity/determinism_test.cpp
  gravity/edge_test.cpp
  gravity/effect_motion_test.cpp
  gravity/effect_samples_test.cpp
  gravity/large_scenes_test.cpp
  gravity/motion_test.cpp
  gravity/planets_test.cpp
  gravity/rules_test.cpp
  gravity/shapes_test.cpp)
fieldstep_add_tests(host host/layouts_test.cpp host/rules_test.cpp)
fieldstep_add_tests(queries queries/shapes_test.cpp queries/world_test.cpp)
fieldstep_add_tests(contacts
  contacts/broad_phase_test.cpp
  contacts/builders.cpp
  contacts/ccd_test.cpp
  contacts/determinism_test.cpp
  contacts/energy_test.cpp
  contacts/events_test.cpp
  contacts/friction_test.cpp
  contacts/impact_test.cpp
  contacts/indices_test.cpp
  contacts/random_contacts.cpp
  contacts/rules_test.cpp
  contacts/shapes_test.cpp
  contacts/sleep_test.cpp
  contacts/support.cpp)
fieldstep_add_tests(solids
  contacts/builders.cpp
  contacts/support.cpp
  physics/accuracy.cpp
  solids/builders.cpp
  solids/determinism_test.cpp
  solids/events_test.cpp
  solids/joints_test.cpp
  solids/machines_test.cpp
  solids/manifold_test.cpp
  solids/motion_test.cpp)
fieldstep_add_tests(effects
  contacts/builders.cpp
  contacts/support.cpp
  effects/borrowed_test.cpp
  effects/deaths_test.cpp
  effects/determinism_test.cpp
  effects/emitter_test.cpp
  effects/sparks_test.cpp
  physics/accuracy.cpp)
fieldstep_add_tests(physics
  contacts/builders.cpp
  contacts/support.cpp
  physics/accuracy.cpp
  physics/formulas_test.cpp
  physics/free_bodies_test.cpp
  physics/grains_test.cpp
  physics/hits_test.cpp
  physics/pair_forces_test.cpp
  physics/rides_test.cpp
  physics/soft_bodies_test.cpp
  soft/measures.cpp)
fieldstep_add_tests(soft
  contacts/builders.cpp
  contacts/support.cpp
  soft/collision_test.cpp
  soft/determinism_test.cpp
  soft/fast_paths_test.cpp
  soft/fields_test.cpp
  soft/filling_test.cpp
  soft/solid_meshes.cpp
  soft/holding_test.cpp
  soft/links_test.cpp
  soft/measures.cpp
  soft/random_soft.cpp
  soft/rules_test.cpp
  soft/shapes_test.cpp
  soft/sleep_test.cpp
  soft/solids_test.cpp
  soft/stored_shapes_test.cpp
  soft/teleport_test.cpp
  soft/views_test.cpp)
fieldstep_add_tests(character
  character/crowd_test.cpp
  character/ground_test.cpp
  character/motion_test.cpp
  character/pushing_test.cpp
  character/state_test.cpp)
fieldstep_add_tests(hardening
  hardening/arcade_calls_test.cpp
  hardening/arguments.cpp
  hardening/churn_test.cpp
  hardening/facade_calls_test.cpp
  hardening/out_of_memory_test.cpp
  hardening/world_calls_test.cpp
  hardening/world_subject.cpp)

add_library(fieldstep_all_pairs OBJECT arcade/all_pairs.cpp)
fieldstep_configure_target(fieldstep_all_pairs)
target_link_libraries(fieldstep_all_pairs PUBLIC fieldstep::arcade)
fieldstep_add_tests(vectors-arcade arcade/vectors_test.cpp)
target_link_libraries(test_vectors_arcade PRIVATE fieldstep_all_pairs)
fieldstep_add_tests(arcade
  arcade/batch_test.cpp
  arcade/forces_test.cpp
  arcade/random_cast.cpp
  arcade/snapshot_test.cpp
  arcade/step_test.cpp
  arcade/world_test.cpp)
target_link_libraries(test_arcade PRIVATE fieldstep_all_pairs)

# The façade's tests are compiled once, and run on each solver: see facade/solver_under_test.h.
add_library(fieldstep_totals_cases OBJECT facade/totals_test.cpp)
add_library(fieldstep_facade_cases OBJECT
  facade/collision_events_test.cpp
  facade/commands_test.cpp
  facade/contact_motion_test.cpp
  facade/contact_rules_test.cpp
  facade/contact_snapshot_test.cpp
  facade/descriptor_test.cpp
  facade/determinism_test.cpp
  facade/events_test.cpp
  facade/field_system_test.cpp
  facade/gravity_test.cpp
  facade/hooks_test.cpp
  facade/joints_test.cpp
  facade/lifetime_test.cpp
  facade/mass_test.cpp
  facade/planes_test.cpp
  facade/poses_test.cpp
  facade/properties_test.cpp
  facade/queries_test.cpp
  facade/rollback_test.cpp
  facade/sleep_test.cpp
  facade/snapshot_test.cpp
  facade/soft_bodies_test.cpp
  facade/solids_motion_test.cpp
  facade/solids_rest_test.cpp
  facade/solids_rules_test.cpp
  facade/solver_test.cpp
  facade/step_failure_test.cpp
  facade/two_worlds_test.cpp
  facade/world_test.cpp)
add_library(fieldstep_native_under_test OBJECT facade/native_solver.cpp)
foreach(objects fieldstep_totals_cases fieldstep_facade_cases fieldstep_native_under_test)
  fieldstep_configure_target(${objects})
  target_link_libraries(${objects} PRIVATE fieldstep_test_support)
endforeach()
fieldstep_add_tests(vectors-totals
  $<TARGET_OBJECTS:fieldstep_totals_cases> $<TARGET_OBJECTS:fieldstep_native_under_test>)
fieldstep_add_tests(facade
  $<TARGET_OBJECTS:fieldstep_facade_cases> $<TARGET_OBJECTS:fieldstep_native_under_test>)

if(TARGET fieldstep::scene)
  fieldstep_add_tests(scene
    scene/contact_scene_test.cpp
    scene/examples_test.cpp
    scene/fga_test.cpp
    scene/gravity_scene_test.cpp
    scene/limits_test.cpp
    scene/npy_test.cpp
    scene/obj_test.cpp
    scene/scene_test.cpp
    scene/shared_files_test.cpp
    scene/soft_examples_test.cpp
    scene/soft_output_test.cpp
    scene/soft_scene_test.cpp
    scene/solid_scene_test.cpp
    scene/table_test.cpp
    scene/terrain_test.cpp)
  target_link_libraries(test_scene PRIVATE fieldstep::scene)
  include(fuzz/tests.cmake)
endif()
foreach(name bullet bullet32)
  if(NOT TARGET fieldstep::${name})
    continue()
  endif()
  fieldstep_add_tests(${name}
    bullet/host_fields_test.cpp
    bullet/host_gravity_test.cpp
    bullet/host_traps_test.cpp)
  target_link_libraries(test_${name} PRIVATE fieldstep::${name})
  if(TARGET fieldstep::scene)
    target_sources(test_${name} PRIVATE bullet/host_scene_test.cpp)
    target_link_libraries(test_${name} PRIVATE fieldstep::scene)
  endif()
endforeach()
if(TARGET fieldstep::bullet)
  target_sources(test_bullet PRIVATE bullet/solver_rules_test.cpp)

  add_executable(test_facade_on_bullet facade/bullet_solver.cpp)
  fieldstep_configure_target(test_facade_on_bullet)
  target_link_libraries(test_facade_on_bullet PRIVATE
    fieldstep_facade_cases fieldstep_totals_cases fieldstep_test_support fieldstep::bullet)
  catch_discover_tests(test_facade_on_bullet
    TEST_SPEC "~[native]" TEST_PREFIX "facade on bullet: " PROPERTIES LABELS bullet)
endif()
if(TARGET fieldstep_cli)
  fieldstep_add_tests(cli cli/cli_test.cpp)
  add_dependencies(test_cli fieldstep_cli)
  target_compile_definitions(test_cli PRIVATE FIELDSTEP_PROGRAM="$<TARGET_FILE:fieldstep_cli>")
endif()

# The system's comes first, since ./dev installs numpy, pytest and VTK for that one.
find_program(FIELDSTEP_PYTHON python3 HINTS /usr/bin DOC "A Python with numpy, pytest and VTK")

# An interpreter cannot load a library that was built with a sanitizer.
if(TARGET fieldstep_python AND TARGET fieldstep_cli AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  add_subdirectory(python)
endif()
if(TARGET fieldstep_cli)
  add_subdirectory(runner)
endif()

if(TARGET fieldstep_c)
  include(c/tests.cmake)
endif()
# What the further builds need to find the same dependencies and compiler cache as this one.
file(CONFIGURE OUTPUT dependencies.cmake CONTENT [[
set(xsimd_DIR "@xsimd_DIR@" CACHE PATH "")
set(TBB_DIR "@TBB_DIR@" CACHE PATH "")
set(tomlplusplus_DIR "@tomlplusplus_DIR@" CACHE PATH "")
set(FIELDSTEP_XXHASH_INCLUDE_DIR "@FIELDSTEP_XXHASH_INCLUDE_DIR@" CACHE PATH "")
set(FIELDSTEP_WITH_TBB @FIELDSTEP_WITH_TBB@ CACHE BOOL "")
if(EXISTS "@FIELDSTEP_CCACHE@")
  set(CMAKE_CXX_COMPILER_LAUNCHER "@FIELDSTEP_CCACHE@" CACHE STRING "")
endif()
]] @ONLY)
include(portability/tests.cmake)
include(package/tests.cmake)
