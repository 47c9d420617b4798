# What `cmake --install` lays down. Its --component is one of:
#   runtime      the shared C library
#   development  static libraries, headers, and the CMake and pkg-config files
#   program      the fieldstep program and the example scenes
#   mpi          what the program loads under mpirun
#   license      the licence, and the notices of the libraries that are compiled in

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/install_component.cmake)

set(dependencies "find_dependency(Threads)")
set(pc_requires "")
if(FIELDSTEP_WITH_TBB)
  list(APPEND dependencies "find_dependency(TBB CONFIG)")
  set(pc_requires tbb)
endif()
fieldstep_install_component(fieldstep "${PROJECT_DESCRIPTION}"
  TARGETS fieldstep fieldstep_facade fieldstep_arcade fieldstep_kernel fieldstep_fields
  fieldstep_geometry fieldstep_layouts
  FIND ${dependencies} PC_REQUIRES ${pc_requires} PC_LIBS -pthread)
fieldstep_install_component(scene "Scene and table files for fieldstep"
  TARGETS fieldstep_scene USES fieldstep)
fieldstep_install_component(c "The C API of fieldstep" TARGETS fieldstep_c)
set(bullet_components bullet bullet32)
set(bullet_precisions double single)
set(other_components bullet32 bullet)
foreach(name precision other IN ZIP_LISTS bullet_components bullet_precisions other_components)
  fieldstep_install_component(${name} "fieldstep with a Bullet in ${precision} precision"
    TARGETS fieldstep_${name} USES fieldstep ON_REQUEST PC_REQUIRES ${fieldstep_${name}_package} FIND
    [[include("${CMAKE_CURRENT_LIST_DIR}/find_bullet.cmake")]]
    "if(NOT TARGET fieldstep::${name}_physics)"
    "  string(CONCAT fieldstep_NOT_FOUND_MESSAGE"
    "    \"No Bullet in ${precision} precision is found (Debian: libbullet-dev pkgconf). \""
    "    \"For the other precision, use the component ${other}.\")"
    "  return()"
    "endif()")
endforeach()
if(FIELDSTEP_BUILD_BULLET)
  install(FILES ${CMAKE_CURRENT_LIST_DIR}/find_bullet.cmake
    DESTINATION ${fieldstep_cmake_destination} COMPONENT development)
endif()

configure_file(${CMAKE_CURRENT_LIST_DIR}/fieldstep-config.cmake.in
  ${fieldstep_generated}/fieldstep-config.cmake @ONLY)
write_basic_package_version_file(${fieldstep_generated}/fieldstep-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES
  ${fieldstep_generated}/fieldstep-config.cmake
  ${fieldstep_generated}/fieldstep-config-version.cmake
  DESTINATION ${fieldstep_cmake_destination} COMPONENT development)

if(TARGET fieldstep_cli)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
    OUTPUT_VARIABLE bin_to_lib)
  fieldstep_add_rpath(fieldstep_cli $ORIGIN/${bin_to_lib})
  install(TARGETS fieldstep_cli COMPONENT program)
  if(TARGET fieldstep_mpi)
    install(TARGETS fieldstep_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT mpi)
  endif()
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples/scenes
    DESTINATION ${CMAKE_INSTALL_DATADIR}/fieldstep COMPONENT program)
  list(APPEND fieldstep_installed_targets fieldstep_cli)
endif()

# Not CMAKE_INSTALL_DOCDIR, which may bear a host's name.
set(notices ${CMAKE_INSTALL_DATAROOTDIR}/doc/fieldstep)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${notices} COMPONENT license)
# These are compiled in, and ask that their notices go with the binaries. Debian has them on file.
set(in_libraries libxsimd-dev libxxhash-dev libtomlplusplus-dev)
foreach(package ${in_libraries} libcli11-dev nlohmann-json3-dev)
  set(notice FILES /usr/share/doc/${package}/copyright OPTIONAL RENAME ${package}.txt)
  install(${notice} DESTINATION ${notices}/third-party COMPONENT license)
  if(SKBUILD AND package IN_LIST in_libraries)
    install(${notice} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/third-party COMPONENT python)
  endif()
endforeach()
