# Finds what the chosen parts need, and names everything that is missing in one message.

set(fieldstep_missing "")

macro(fieldstep_require package debian_package)
  find_package(${package} CONFIG QUIET)
  if(NOT ${package}_FOUND)
    string(APPEND fieldstep_missing "\n  ${package} (Debian: ${debian_package})")
  endif()
endmacro()

find_package(Threads REQUIRED)
fieldstep_require(xsimd libxsimd-dev)

# Used as a header alone, and few distributions give it a CMake package.
find_path(FIELDSTEP_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT FIELDSTEP_XXHASH_INCLUDE_DIR)
  string(APPEND fieldstep_missing "\n  xxHash (Debian: libxxhash-dev)")
endif()

# The build machine's copies of those two suit any target, but its C library lies beside them.
if(CMAKE_CROSSCOMPILING AND FIELDSTEP_XXHASH_INCLUDE_DIR STREQUAL "/usr/include"
   AND NOT "/usr/include" IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  set(borrowed ${PROJECT_BINARY_DIR}/borrowed_headers)
  file(MAKE_DIRECTORY ${borrowed})
  foreach(name xsimd xxhash.h)
    file(CREATE_LINK /usr/include/${name} ${borrowed}/${name} SYMBOLIC)
  endforeach()
  list(APPEND CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES /usr/include)
  include_directories(SYSTEM ${borrowed})
endif()

# Neither this option nor Bullet's is cached while its package is missing, so installing that later
# turns it on.
if(NOT DEFINED FIELDSTEP_WITH_TBB)
  find_package(TBB CONFIG QUIET)
  if(TBB_FOUND)
    option(FIELDSTEP_WITH_TBB "Share work among threads through oneTBB" ON)
  else()
    set(FIELDSTEP_WITH_TBB OFF)
    message(NOTICE "fieldstep: oneTBB (Debian: libtbb-dev) is missing, so the library will use one "
                   "thread unless it is given an executor")
  endif()
endif()
if(FIELDSTEP_WITH_TBB)
  fieldstep_require(TBB libtbb-dev)
endif()
if(FIELDSTEP_BUILD_SCENE OR FIELDSTEP_BUILD_CLI)
  fieldstep_require(tomlplusplus libtomlplusplus-dev)
endif()
if(FIELDSTEP_BUILD_CLI)
  fieldstep_require(CLI11 libcli11-dev)
endif()
set(fieldstep_has_mpi FALSE)
if(FIELDSTEP_BUILD_CLI AND FIELDSTEP_WITH_MPI)
  # FindMPI stops with an error if Open MPI's programs are installed without its headers.
  execute_process(COMMAND mpicxx --showme:incdirs OUTPUT_VARIABLE fieldstep_mpi_headers ERROR_QUIET)
  string(REGEX MATCH "^/[^ \n]*" fieldstep_mpi_headers "${fieldstep_mpi_headers}")
  if(NOT fieldstep_mpi_headers OR EXISTS "${fieldstep_mpi_headers}")
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI QUIET COMPONENTS CXX)
    set(fieldstep_has_mpi ${MPI_CXX_FOUND})  # FindMPI makes its target even if it finds nothing.
  endif()
endif()
if(FIELDSTEP_BUILD_CLI OR FIELDSTEP_BUILD_TESTS)
  fieldstep_require(nlohmann_json nlohmann-json3-dev)
endif()
if(FIELDSTEP_BUILD_TESTS)
  fieldstep_require(Catch2 catch2)
endif()
if(FIELDSTEP_BUILD_BENCH)
  fieldstep_require(benchmark libbenchmark-dev)
endif()

if(PROJECT_IS_TOP_LEVEL OR FIELDSTEP_BUILD_BULLET OR FIELDSTEP_BUILD_BENCH)
  include(${CMAKE_CURRENT_LIST_DIR}/find_bullet.cmake)
endif()
set(fieldstep_has_bullet FALSE)
if(TARGET fieldstep::bullet_physics OR TARGET fieldstep::bullet32_physics)
  set(fieldstep_has_bullet TRUE)
endif()
if(NOT PROJECT_IS_TOP_LEVEL OR fieldstep_has_bullet)
  option(FIELDSTEP_BUILD_BULLET "Build the Bullet module" ${PROJECT_IS_TOP_LEVEL})
endif()
if(FIELDSTEP_BUILD_BULLET AND NOT fieldstep_has_bullet)
  string(APPEND fieldstep_missing "\n  Bullet (Debian: libbullet-dev pkgconf)")
endif()

if(fieldstep_missing)
  message(FATAL_ERROR "fieldstep needs these packages:${fieldstep_missing}\n"
                      "Install them, or add their prefix to CMAKE_PREFIX_PATH.")
endif()
