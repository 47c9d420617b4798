# Builds a kernel source once per instruction set. layouts/src/isa_dispatch.h picks among them.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(FIELDSTEP_ISAS scalar sse2 avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  set(FIELDSTEP_ISAS scalar neon)
else()
  message(FATAL_ERROR "fieldstep supports x86-64 and 64-bit Arm, not ${CMAKE_SYSTEM_PROCESSOR}")
endif()

# layouts/src/isa.cpp checks the CPU for the same features.
set(FIELDSTEP_FLAGS_avx2 -mavx2)
set(FIELDSTEP_FLAGS_avx512 -mavx512f -mavx512cd -mavx512dq -mavx512vl)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC's generic tuning copies structs 16 bytes at a time, which stalls the wide load that follows.
  list(APPEND FIELDSTEP_FLAGS_avx2 -mtune=skylake)
  list(APPEND FIELDSTEP_FLAGS_avx512 -mtune=icelake-server -mprefer-vector-width=512)
endif()
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC spills wide registers with aligned moves, to a stack that Windows aligns to 16 bytes only.
  list(APPEND FIELDSTEP_FLAGS_avx2 -Wa,-muse-unaligned-vector-move)
  list(APPEND FIELDSTEP_FLAGS_avx512 -Wa,-muse-unaligned-vector-move)
endif()

function(fieldstep_configure_for_isa target isa)
  string(TOUPPER ${isa} upper)
  fieldstep_configure_target(${target})
  target_compile_definitions(${target} PRIVATE FIELDSTEP_TARGET_${upper})
  target_compile_options(${target} PRIVATE
    ${FIELDSTEP_FLAGS_${isa}} -fno-lto $<$<NOT:$<CONFIG:Debug>>:-O3>)
  # Not the whole target, which on Debian also links a library that does not exist.
  target_include_directories(${target} SYSTEM PRIVATE
    $<TARGET_PROPERTY:xsimd,INTERFACE_INCLUDE_DIRECTORIES>)
endfunction()

function(fieldstep_add_isa_sources module)
  foreach(isa IN LISTS FIELDSTEP_ISAS)
    set(target fieldstep_${module}_${isa})
    add_library(${target} OBJECT ${ARGN})
    fieldstep_configure_for_isa(${target} ${isa})
    target_include_directories(${target} PRIVATE
      $<TARGET_PROPERTY:fieldstep_${module},INCLUDE_DIRECTORIES>)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_sources(fieldstep_${module} PRIVATE $<TARGET_OBJECTS:${target}>)
  endforeach()
endfunction()
