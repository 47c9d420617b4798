# Builds and runs every C++ block of the manual, so that none can go stale. A block that is followed
# by a `text` block must print just that.

function(fieldstep_add_examples_of page)
  set(path ${PROJECT_SOURCE_DIR}/${page})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} rest)
  cmake_path(GET path STEM stem)
  string(TOLOWER ${stem} stem)

  set(number 0)
  while(rest MATCHES "```cpp\n([^`]*)```\n(\n```text\n([^`]*)```)?(.*)")
    set(code "${CMAKE_MATCH_1}")
    set(output "${CMAKE_MATCH_3}")
    set(rest "${CMAKE_MATCH_4}")
    math(EXPR number "${number} + 1")
    set(target example_${stem}_${number})
    file(CONFIGURE OUTPUT ${target}.cpp CONTENT "@code@" @ONLY)
    add_executable(${target} ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
    target_link_libraries(${target} PRIVATE fieldstep::fieldstep)
    target_compile_options(${target} PRIVATE -Wall)

    add_test(NAME "examples: ${page} ${number}" COMMAND ${target})
    set_tests_properties("examples: ${page} ${number}" PROPERTIES LABELS examples)
    if(output)
      string(REGEX REPLACE "([][().*+?^$|\\])" "\\\\\\1" pattern "${output}")
      set_tests_properties("examples: ${page} ${number}" PROPERTIES
        PASS_REGULAR_EXPRESSION "^${pattern}$")
    endif()
  endwhile()
  if(number EQUAL 0)
    message(FATAL_ERROR "${page} has no C++ block")
  endif()
endfunction()

