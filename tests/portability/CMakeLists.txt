# A host project that takes fieldstep in as a subproject, under whatever flags tests.cmake gives it.
cmake_minimum_required(VERSION 3.24)
project(fieldstep_portability LANGUAGES CXX)

add_subdirectory(../.. fieldstep)
# Unlike the other scenes, these round as they are built, which the host's flags must not change.
set(contact_scenes ../contacts/builders.cpp ../contacts/random_contacts.cpp ../soft/random_soft.cpp
  ../solids/builders.cpp)
set_source_files_properties(${contact_scenes} PROPERTIES
  COMPILE_OPTIONS "-fno-fast-math;-ffp-contract=off;-fno-lto")
add_executable(golden_hashes golden_hashes.cpp golden_scenes.cpp ${contact_scenes}
  ../arcade/random_cast.cpp ../support/random_gravity.cpp ../support/random_scene.cpp
  ../support/source_path.cpp)
set_source_files_properties(../support/source_path.cpp PROPERTIES
  COMPILE_DEFINITIONS FIELDSTEP_SOURCE_DIR="${fieldstep_SOURCE_DIR}")
set_target_properties(golden_hashes PROPERTIES UNITY_BUILD ON)
target_include_directories(golden_hashes PRIVATE ../..)
target_link_libraries(golden_hashes PRIVATE fieldstep::fieldstep)
