# Installs libraries with their headers, as a component of find_package and a pkg-config package.
# Every path in the installed files is relative to the file, so the whole tree can be moved.

set(fieldstep_generated ${PROJECT_BINARY_DIR}/installed)
set(fieldstep_cmake_destination ${CMAKE_INSTALL_LIBDIR}/cmake/fieldstep)
set(fieldstep_components "")
set(fieldstep_default_components "")
set(fieldstep_installed_targets "")

# A packager's own CMAKE_INSTALL_RPATH or CMAKE_SKIP_INSTALL_RPATH wins.
function(fieldstep_add_rpath target path)
  if(NOT DEFINED CMAKE_INSTALL_RPATH)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH ${path})
  endif()
endfunction()

# Writes `package`.pc, which links `libraries` in their order.
function(fieldstep_install_pc_file package description libraries requires)
  list(JOIN libraries " " libraries)
  list(JOIN requires ", " requires)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
    OUTPUT_VARIABLE lib_to_include)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fieldstep.pc.in
    ${fieldstep_generated}/${package}.pc @ONLY)
  install(FILES ${fieldstep_generated}/${package}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
endfunction()

# Installs the component `name`, unless its first target is not part of this build.
#   TARGETS      In link order. The first becomes fieldstep::<name>.
#   USES         The other components that it links.
#   FIND         CMake commands that find what else it links, such as "find_dependency(Bullet)".
#   PC_REQUIRES  The same for pkg-config: package names,
#   PC_LIBS      and linker flags.
#   ON_REQUEST   find_package loads it, and runs FIND, only when it is named among the COMPONENTS.
function(fieldstep_install_component name description)
  cmake_parse_arguments(PARSE_ARGV 2 arg ON_REQUEST "" "TARGETS;USES;FIND;PC_REQUIRES;PC_LIBS")
  list(GET arg_TARGETS 0 first)
  if(NOT TARGET ${first})
    return()
  endif()

  set(libraries "")
  set(needs_cxx FALSE)
  foreach(target IN LISTS arg_TARGETS)
    string(REGEX REPLACE "^fieldstep_" "" export_name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${export_name})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "INTERFACE_LIBRARY")
      continue()
    elseif(type STREQUAL "SHARED_LIBRARY")
      fieldstep_add_rpath(${target} $ORIGIN)
    else()
      set(needs_cxx TRUE)
    endif()
    get_target_property(folder ${target} SOURCE_DIR)
    install(DIRECTORY ${folder}/include/ TYPE INCLUDE COMPONENT development
      FILES_MATCHING PATTERN *.h)
    list(APPEND libraries -l${target})
    list(APPEND fieldstep_installed_targets ${target})
  endforeach()
  install(TARGETS ${arg_TARGETS} EXPORT fieldstep-${name}-targets
    LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
    ARCHIVE COMPONENT development
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT fieldstep-${name}-targets NAMESPACE fieldstep::
    DESTINATION ${fieldstep_cmake_destination} COMPONENT development)

  list(JOIN arg_USES " " uses)
  list(JOIN arg_FIND "\n" find_commands)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fieldstep-component.cmake.in
    ${fieldstep_generated}/component-${name}.cmake @ONLY)
  install(FILES ${fieldstep_generated}/component-${name}.cmake
    DESTINATION ${fieldstep_cmake_destination} COMPONENT development)

  # The pkg-config names are fieldstep, fieldstep-scene and so on.
  set(packages ${name} ${arg_USES})
  list(TRANSFORM packages PREPEND fieldstep-)
  list(TRANSFORM packages REPLACE "^fieldstep-fieldstep$" fieldstep)
  list(POP_FRONT packages package)
  list(TRANSFORM packages APPEND " = ${PROJECT_VERSION}")
  list(APPEND packages ${arg_PC_REQUIRES})
  list(APPEND libraries ${arg_PC_LIBS})
  fieldstep_install_pc_file(${package} "${description}" "${libraries}" "${packages}")

  set(fieldstep_installed_targets ${fieldstep_installed_targets} PARENT_SCOPE)
  set(fieldstep_components ${fieldstep_components} ${name} PARENT_SCOPE)
  if(NOT arg_ON_REQUEST)
    set(fieldstep_default_components ${fieldstep_default_components} ${name} PARENT_SCOPE)
  endif()
endfunction()
