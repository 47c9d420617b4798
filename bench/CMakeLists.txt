# The peers get every advantage that leaves their bits alone.
add_library(fieldstep_bench_peers OBJECT
  peers/field_loops.cpp peers/gravity_loops.cpp peers/swirl_loops.cpp
  ../tests/arcade/all_pairs.cpp)
fieldstep_configure_target(fieldstep_bench_peers)
target_link_libraries(fieldstep_bench_peers PRIVATE fieldstep::fieldstep)
# Packing one body's x and y together only stalls the virtual calls' loads; loops still vectorise.
set(peer_flags -O3 -march=native -fno-trapping-math -fno-tree-slp-vectorize -fno-lto)
if("avx512" IN_LIST FIELDSTEP_ISAS)
  list(APPEND peer_flags -mprefer-vector-width=512)
endif()
target_compile_options(fieldstep_bench_peers PRIVATE ${peer_flags})

add_executable(fieldstep_bench
  arcade.cpp
  contest.cpp
  culling.cpp
  effects.cpp
  field_table.cpp
  gravity.cpp
  host_layouts.cpp
  lists/drawn_lists.cpp
  lists/hand_loops.cpp
  lists/list_tables.cpp
  machine.cpp
  main.cpp
  objects.cpp
  pile.cpp
  pile_scene.cpp
  report.cpp
  rollback.cpp
  scaling.cpp
  soft.cpp
  soft_scene.cpp
  solid_quality.cpp
  solid_scene.cpp
  solids.cpp
  swirl.cpp)
fieldstep_configure_target(fieldstep_bench)
target_link_libraries(fieldstep_bench PRIVATE
  fieldstep_bench_peers fieldstep::fieldstep benchmark::benchmark ${CMAKE_DL_LIBS})

# A list's hand loop is written and built while the benchmark runs, so that any seed has its own.
set(compile "'${CMAKE_CXX_COMPILER}'" -std=c++20 -shared -fPIC ${FIELDSTEP_ARITHMETIC_FLAGS}
  ${peer_flags})
foreach(folder . layouts/include fields/include kernel/include)
  list(APPEND compile "'-I${PROJECT_SOURCE_DIR}/${folder}'")
endforeach()
list(JOIN compile " " compile)
set_source_files_properties(lists/hand_loops.cpp PROPERTIES COMPILE_DEFINITIONS
  "FIELDSTEP_BENCH_COMPILE=\"${compile}\";FIELDSTEP_BENCH_FOLDER=\"${CMAKE_CURRENT_BINARY_DIR}\"")

if(TARGET fieldstep::bullet_physics)
  target_sources(fieldstep_bench PRIVATE
    peers/bullet_pile.cpp peers/bullet_soft.cpp peers/bullet_swirl.cpp)
  target_compile_definitions(fieldstep_bench PRIVATE FIELDSTEP_BENCH_BULLET)
  target_link_libraries(fieldstep_bench PRIVATE fieldstep::bullet_physics)
endif()
if(TARGET fieldstep::bullet)
  target_sources(fieldstep_bench PRIVATE bullet_host.cpp)
  target_compile_definitions(fieldstep_bench PRIVATE FIELDSTEP_BENCH_BULLET_HOST)
  target_link_libraries(fieldstep_bench PRIVATE fieldstep::bullet)
endif()

# `./dev bench` installs Jolt in build/jolt.
find_package(Jolt CONFIG QUIET HINTS ${PROJECT_SOURCE_DIR}/build/jolt)
if(Jolt_FOUND)
  # Jolt's package chooses its JPH_* defines by our build type, but they must match its own.
  get_target_property(built_as Jolt::Jolt IMPORTED_CONFIGURATIONS)
  if(built_as STREQUAL "DISTRIBUTION")
    get_target_property(defines Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
    string(REGEX REPLACE "\\$<CONFIG:[^>]*Distribution[^>]*>" 1 defines "${defines}")
    string(REGEX REPLACE "\\$<CONFIG:[^>]*>" 0 defines "${defines}")
    set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${defines}")
  endif()

  # Its package has no version.
  file(STRINGS ${Jolt_DIR}/../../../include/Jolt/Core/Core.h parts REGEX "^#define JPH_VERSION_[MP]")
  list(TRANSFORM parts REPLACE "^.* " "")
  list(JOIN parts . Jolt_VERSION)

  # A target of its own keeps Jolt's instruction-set flags from the other contenders.
  add_library(fieldstep_bench_jolt OBJECT
    peers/jolt_pile.cpp peers/jolt_soft.cpp peers/jolt_solids.cpp peers/jolt_world.cpp)
  fieldstep_configure_target(fieldstep_bench_jolt)
  target_link_libraries(fieldstep_bench_jolt PRIVATE fieldstep::fieldstep Jolt::Jolt)
  target_compile_definitions(fieldstep_bench PRIVATE FIELDSTEP_BENCH_JOLT)
  target_link_libraries(fieldstep_bench PRIVATE fieldstep_bench_jolt)
endif()

set(versions "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
set(Bullet_VERSION ${fieldstep_bullet_float64_VERSION})
foreach(package xsimd TBB Bullet Jolt)
  if(${package}_VERSION)
    string(APPEND versions ", ${package} ${${package}_VERSION}")
  endif()
endforeach()
set_source_files_properties(machine.cpp PROPERTIES
  COMPILE_DEFINITIONS "FIELDSTEP_BENCH_VERSIONS=\"${versions}\"")

if(FIELDSTEP_BUILD_TESTS)
  add_test(NAME "PERF.md follows from its tables"
    COMMAND ${FIELDSTEP_PYTHON} -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/publish)
  # Checks the answers of every contender at the smallest size, and times nothing.
  add_test(NAME "benchmark contenders agree"
    COMMAND fieldstep_bench --check-only
      "--benchmark_filter=(/| )4,000/|rollback|pile/1,000/|solids/(pyramid|pile, settled|ragdolls, at rest)/|cloth/16 x|jellies/20/|arcade/|drawn/|common/|volumes/|mixed-zones/|surface/")
endif()

if(TARGET fieldstep_python)
  add_subdirectory(python)
endif()
