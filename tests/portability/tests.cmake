# The golden hashes in this build and in others, on this CPU and on emulated ones.

add_executable(golden_hashes
  portability/golden_hashes.cpp portability/golden_scenes.cpp
  arcade/random_cast.cpp contacts/builders.cpp
  contacts/random_contacts.cpp soft/random_soft.cpp solids/builders.cpp
  support/random_gravity.cpp
  support/random_scene.cpp support/source_path.cpp)
fieldstep_configure_target(golden_hashes)
target_link_libraries(golden_hashes PRIVATE fieldstep::fieldstep)
add_test(NAME "portability: this build" COMMAND golden_hashes)
set_tests_properties("portability: this build" PROPERTIES LABELS portability)

foreach(isa IN LISTS FIELDSTEP_ISAS)
  add_executable(lanes_${isa} portability/lane_operations.cpp)
  fieldstep_configure_for_isa(lanes_${isa} ${isa})
  target_link_libraries(lanes_${isa} PRIVATE fieldstep::layouts)
  add_test(NAME "portability: the lanes of ${isa}" COMMAND lanes_${isa})
  set_tests_properties("portability: the lanes of ${isa}" PROPERTIES
    LABELS portability SKIP_RETURN_CODE 77)
endforeach()

if(NOT FIELDSTEP_TEST_PORTABILITY OR NOT "sse2" IN_LIST FIELDSTEP_ISAS)
  return()
endif()

find_program(FIELDSTEP_QEMU_X86 qemu-x86_64)
find_program(FIELDSTEP_QEMU_ARM qemu-aarch64)
find_program(FIELDSTEP_ARM_COMPILER aarch64-linux-gnu-g++)
find_program(FIELDSTEP_CLANG clang++)
find_program(FIELDSTEP_MINGW x86_64-w64-mingw32-g++-posix)
find_program(FIELDSTEP_WINE NAMES wine64 wine PATHS /usr/lib/wine)
set(on_sse2_only ${FIELDSTEP_QEMU_X86} -cpu qemu64,-pni,-cx16,-lahf-lm)

# CTest lists the test as not run if a tool that it NEEDS was not found. It runs only under
# `ctest -C ${only_under}`, if that is set.
function(fieldstep_portability_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "AFTER;PREPARES" "NEEDS;COMMAND")
  add_test(NAME "portability: ${name}" CONFIGURATIONS ${only_under} COMMAND ${arg_COMMAND})
  # The cost starts these early, so that short tests fill the end of a run.
  set_tests_properties("portability: ${name}" PROPERTIES COST 100
    ENVIRONMENT CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
    LABELS portability FIXTURES_REQUIRED "${arg_AFTER}" FIXTURES_SETUP "${arg_PREPARES}")
  if(arg_NEEDS MATCHES "-NOTFOUND")
    set_tests_properties("portability: ${name}" PROPERTIES DISABLED ON)
  endif()
endfunction()

# Builds golden_hashes afresh in the folder `name`, with further CMake OPTIONS.
function(fieldstep_portability_build name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "NEEDS;OPTIONS")
  # Each -D is given once: CMake drops its cache if a compiler seems to change.
  if(NOT arg_OPTIONS MATCHES "CMAKE_CXX_COMPILER")
    list(APPEND arg_OPTIONS -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
  endif()
  fieldstep_portability_test("build ${name}" PREPARES ${name} NEEDS ${arg_NEEDS} COMMAND
    ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/portability ${name}
    --build-generator ${CMAKE_GENERATOR} --build-noclean --build-options
    -C ${CMAKE_CURRENT_BINARY_DIR}/dependencies.cmake ${arg_OPTIONS})
endfunction()

# The same, and runs it on this CPU.
function(fieldstep_portability_case name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "NEEDS;OPTIONS")
  fieldstep_portability_build(${name} ${ARGN})
  fieldstep_portability_test(${name} AFTER ${name} NEEDS ${arg_NEEDS}
    COMMAND ${CMAKE_CURRENT_BINARY_DIR}/${name}/golden_hashes)
endfunction()

function(fieldstep_portability_on_sse2 name)
  fieldstep_portability_test("${name} on SSE2 alone" AFTER ${name} NEEDS ${FIELDSTEP_QEMU_X86}
    COMMAND ${on_sse2_only} ${CMAKE_CURRENT_BINARY_DIR}/${name}/golden_hashes sse2)
endfunction()

set(debug -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0)
set(release -DCMAKE_BUILD_TYPE=Release)
set(lto_fast_math ${release} "-DCMAKE_CXX_FLAGS=-flto -ffast-math -ffp-contract=fast")
set(clang -DCMAKE_CXX_COMPILER=${FIELDSTEP_CLANG})
set(cross ${release} -DCMAKE_EXE_LINKER_FLAGS=-static -DFIELDSTEP_WITH_TBB=OFF)

# One case of each kind runs with the other tests.

set(only_under "")
fieldstep_portability_test("this build on SSE2 alone" NEEDS ${FIELDSTEP_QEMU_X86}
  COMMAND ${on_sse2_only} $<TARGET_FILE:golden_hashes> sse2)
fieldstep_portability_case(debug OPTIONS ${debug})
fieldstep_portability_case(clang-lto NEEDS ${FIELDSTEP_CLANG} OPTIONS ${clang} ${lto_fast_math})

set(arm_tools ${FIELDSTEP_ARM_COMPILER} ${FIELDSTEP_QEMU_ARM})
fieldstep_portability_build(arm NEEDS ${arm_tools} OPTIONS ${cross} -DCMAKE_SYSTEM_NAME=Linux
  -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=${FIELDSTEP_ARM_COMPILER})
fieldstep_portability_test("arm with NEON" AFTER arm NEEDS ${arm_tools}
  COMMAND ${FIELDSTEP_QEMU_ARM} ${CMAKE_CURRENT_BINARY_DIR}/arm/golden_hashes neon)

get_target_property(xsimd_headers xsimd INTERFACE_INCLUDE_DIRECTORIES)
fieldstep_portability_test("build the lanes of neon" PREPARES neon NEEDS ${arm_tools} COMMAND
  ${FIELDSTEP_ARM_COMPILER} -std=c++20 -O2 -static ${FIELDSTEP_ARITHMETIC_FLAGS}
  -DFIELDSTEP_TARGET_NEON -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/layouts/include
  -idirafter ${xsimd_headers} ${CMAKE_CURRENT_LIST_DIR}/lane_operations.cpp -o lanes_neon)
fieldstep_portability_test("the lanes of neon" AFTER neon NEEDS ${arm_tools}
  COMMAND ${FIELDSTEP_QEMU_ARM} lanes_neon)

# Emulation covers only the code that runs. This covers all of it, in the least inlined build.
fieldstep_portability_test("wide code shares no symbol" AFTER debug COMMAND
  ${CMAKE_COMMAND} -DBUILD=${CMAKE_CURRENT_BINARY_DIR}/debug -DOBJDUMP=${CMAKE_OBJDUMP}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/portability/audit_symbols.cmake)

# `./dev matrix` adds the rest.

set(only_under matrix)
fieldstep_portability_case(lto OPTIONS ${lto_fast_math})
fieldstep_portability_case(clang NEEDS ${FIELDSTEP_CLANG} OPTIONS ${clang} ${release})
fieldstep_portability_case(clang-debug NEEDS ${FIELDSTEP_CLANG} OPTIONS ${clang} ${debug})
fieldstep_portability_on_sse2(debug)
fieldstep_portability_on_sse2(lto)

fieldstep_portability_build(windows NEEDS ${FIELDSTEP_MINGW} OPTIONS ${cross}
  -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=x86_64
  -DCMAKE_CXX_COMPILER=${FIELDSTEP_MINGW} -DFIELDSTEP_BUILD_C=ON)
fieldstep_portability_test("windows under Wine" AFTER windows NEEDS ${FIELDSTEP_MINGW} ${FIELDSTEP_WINE}
  COMMAND ${CMAKE_COMMAND} -E env WINEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/windows/wine WINEDEBUG=-all
  WINEDLLOVERRIDES=mscoree,mshtml= ${FIELDSTEP_WINE} ${CMAKE_CURRENT_BINARY_DIR}/windows/golden_hashes.exe)
