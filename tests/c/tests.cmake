# The C library: its exports, its layout, its results beside those of C++, and the example host.

# Makes a strict C99 program that is one test.
function(fieldstep_add_c_program target name)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE -pedantic-errors -Wall -Wextra -Wstrict-prototypes)
  target_link_libraries(${target} PRIVATE fieldstep::c Threads::Threads)
  add_test(NAME "c: ${name}" COMMAND ${target})
  set_tests_properties("c: ${name}" PROPERTIES LABELS c)
endfunction()

fieldstep_add_c_program(c_layout "structs keep their layout, and can grow" c/layout.c)
fieldstep_add_c_program(example_c_host "the example host"
  ${PROJECT_SOURCE_DIR}/examples/c_host/host.c ${PROJECT_SOURCE_DIR}/examples/c_host/thread_pool.c)

# The header's functions, so that a new one cannot escape the tests that go through them all.
set(c_header ${PROJECT_SOURCE_DIR}/bindings/c/include/fieldstep/fieldstep_c.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${c_header})
file(READ ${c_header} c_declarations)
string(REGEX MATCHALL "fieldstep_[a-z0-9_]+\\(" c_functions "${c_declarations}")
list(TRANSFORM c_functions REPLACE "\\($" "")
list(TRANSFORM c_functions REPLACE "^fieldstep_(.+)" "ENTRY_POINT(\\1)" OUTPUT_VARIABLE c_entries)
list(JOIN c_entries "\n" c_entries)
file(CONFIGURE OUTPUT c/entry_points.inc CONTENT "@c_entries@\n" @ONLY)

fieldstep_add_tests(c
  c/arcade_test.cpp
  c/batch_test.cpp
  c/bodies_test.cpp
  c/callbacks_test.cpp
  c/fields_test.cpp
  c/good_arguments.cpp
  c/growth_test.cpp
  c/joints_test.cpp
  c/memory_test.cpp
  c/misuse_test.cpp
  c/scene_test.cpp
  c/soft_test.cpp
  c/stepper_test.cpp
  c/twins.cpp
  contacts/builders.cpp
  contacts/random_contacts.cpp
  soft/random_soft.cpp)
target_link_libraries(test_c PRIVATE fieldstep::c)
target_include_directories(test_c PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/c)
if(TARGET fieldstep::scene)
  target_link_libraries(test_c PRIVATE fieldstep::scene)
  target_compile_definitions(test_c PRIVATE FIELDSTEP_WITH_SCENE)
endif()

if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  add_test(NAME "c: the library exports its header and nothing else" COMMAND ${CMAKE_COMMAND}
    -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:fieldstep_c> "-DDECLARED=${c_functions}"
    -P ${CMAKE_CURRENT_LIST_DIR}/audit_exports.cmake)
  set_tests_properties("c: the library exports its header and nothing else" PROPERTIES LABELS c)
endif()
