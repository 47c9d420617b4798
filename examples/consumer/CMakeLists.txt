# A project of its own that uses fieldstep. Copy this folder anywhere, and configure it with one of
#   cmake -B build -DCMAKE_PREFIX_PATH=<an installed or unpacked fieldstep>
#   cmake -B build -DFIELDSTEP_GIT_URL=<a repository> -DCMAKE_BUILD_TYPE=Release
# Then: cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES C CXX)

set(FIELDSTEP_GIT_URL "" CACHE STRING "Build fieldstep from this repository, and do not look for it")
set(FIELDSTEP_GIT_TAG main CACHE STRING "The branch, tag or commit to build")

if(FIELDSTEP_GIT_URL)
  set(FIELDSTEP_BUILD_SCENE ON)
  set(FIELDSTEP_BUILD_C ON)
  include(FetchContent)
  FetchContent_Declare(fieldstep GIT_REPOSITORY ${FIELDSTEP_GIT_URL} GIT_TAG ${FIELDSTEP_GIT_TAG})
  FetchContent_MakeAvailable(fieldstep)
else()
  find_package(fieldstep 0.1 REQUIRED COMPONENTS fieldstep scene c)
endif()

add_executable(leaf leaf.cpp)
target_link_libraries(leaf PRIVATE fieldstep::fieldstep)

add_executable(leaf_from_scene leaf_from_scene.cpp)
target_link_libraries(leaf_from_scene PRIVATE fieldstep::scene)

add_executable(leaf_in_c leaf_in_c.c)
target_link_libraries(leaf_in_c PRIVATE fieldstep::c)

# Each program drops the same leaf, and fails unless it ends at exactly the known digits.
enable_testing()
add_test(NAME leaf COMMAND leaf)
add_test(NAME leaf_from_scene COMMAND leaf_from_scene ${PROJECT_SOURCE_DIR}/leaf.toml)
add_test(NAME leaf_in_c COMMAND leaf_in_c ${PROJECT_SOURCE_DIR}/leaf.toml)
