# Settings that every target of the project shares. None of them reaches a user's targets.

# These follow CMAKE_CXX_FLAGS on the command line, so they also undo a host's -ffast-math.
set(FIELDSTEP_ARITHMETIC_FLAGS -fno-fast-math -ffp-contract=off -fno-math-errno)

function(fieldstep_configure_target target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE
    ${FIELDSTEP_ARITHMETIC_FLAGS}
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${FIELDSTEP_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  if(FIELDSTEP_UNITY)
    # GCC takes each included source for a header.
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  endif()
  # Internal headers are included by their path from the root: "layouts/src/column.h".
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
endfunction()

# Has each build of a module, which is the current folder, check that it keeps the module order.
function(fieldstep_enforce_module_order target)
  if(PROJECT_IS_TOP_LEVEL)
    add_custom_command(TARGET ${target} PRE_LINK VERBATIM COMMAND ${CMAKE_COMMAND}
      -DROOT=${PROJECT_SOURCE_DIR} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}
      "-DVISIBLE=$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>"
      -P ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  endif()
endfunction()

# Makes the library fieldstep::<name> from the current folder.
function(fieldstep_add_module name)
  set(target fieldstep_${name})
  add_library(${target} STATIC ${ARGN})
  add_library(fieldstep::${name} ALIAS ${target})
  fieldstep_configure_target(${target})
  fieldstep_enforce_module_order(${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  # Under link-time optimisation our arithmetic could be inlined into a caller and take its flags.
  target_compile_options(${target} PRIVATE -fno-lto)
  # Position-independent code would keep GCC from inlining a file's own functions.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()
