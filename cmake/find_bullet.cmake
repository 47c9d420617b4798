# Makes the targets fieldstep::bullet_physics, for double precision, and fieldstep::bullet32_physics,
# for single. If the host has its own targets BulletDynamics, BulletCollision and LinearMath, it
# makes only the one that fits them. Otherwise each is the first of its precision among:
#   1. what CMake's FindBullet gives, which heeds BULLET_ROOT and CMAKE_PREFIX_PATH
#   2. pkg-config's bullet, and then its bullet-float64
# fieldstep_bullet_package and fieldstep_bullet32_package are then their names for pkg-config. The
# installed package uses this too.

function(_fieldstep_take_bullet is_double package includes libraries)
  set(name bullet32)
  set(defines "")
  if(is_double)
    set(name bullet)
    set(defines BT_USE_DOUBLE_PRECISION)
  endif()
  if(TARGET fieldstep::${name}_physics)
    return()
  endif()
  add_library(fieldstep::${name}_physics INTERFACE IMPORTED)
  set_target_properties(fieldstep::${name}_physics PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS "${defines}"
    INTERFACE_INCLUDE_DIRECTORIES "${includes}" INTERFACE_LINK_LIBRARIES "${libraries}")
  set(fieldstep_${name}_package ${package} CACHE INTERNAL "")
endfunction()

# Bullet's headers do not tell how it was built, but the names of its functions do.
function(_fieldstep_take_built_bullet includes libraries)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/fieldstep_bullet_precision.cpp)
  foreach(is_double 1 0)
    file(WRITE ${source} "#if ${is_double} && !defined(BT_USE_DOUBLE_PRECISION)\n"
      "#define BT_USE_DOUBLE_PRECISION\n#endif\n"
      "#include <BulletCollision/CollisionShapes/btCapsuleShape.h>\n"
      "int main() { return btCapsuleShape(1, 2).getUpAxis(); }\n")
    try_compile(fieldstep_bullet_links ${CMAKE_CURRENT_BINARY_DIR} ${source}
      CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${includes}" LINK_LIBRARIES ${libraries})
    if(fieldstep_bullet_links)
      _fieldstep_take_bullet(${is_double} bullet "${includes}" "${libraries}")
      return()
    endif()
  endforeach()
endfunction()

function(_fieldstep_take_own_bullet)
  set(libraries BulletDynamics BulletCollision LinearMath)
  get_target_property(is_built BulletDynamics IMPORTED)
  if(is_built)
    _fieldstep_take_built_bullet("${BULLET_INCLUDE_DIRS}" "${libraries}")
    return()
  endif()
  # Built from its source, Bullet gives its targets no include path.
  set(includes "")
  if(BULLET_PHYSICS_SOURCE_DIR)
    set(includes ${BULLET_PHYSICS_SOURCE_DIR}/src)
  endif()
  # The first is Bullet's own option. The others are where a host may put the define instead.
  get_target_property(own LinearMath COMPILE_DEFINITIONS)
  get_target_property(folder LinearMath SOURCE_DIR)
  get_directory_property(inherited DIRECTORY ${folder} COMPILE_DEFINITIONS)
  set(is_double 0)
  if(USE_DOUBLE_PRECISION OR "${own};${inherited};${CMAKE_CXX_FLAGS}" MATCHES BT_USE_DOUBLE_PRECISION)
    set(is_double 1)
  endif()
  _fieldstep_take_bullet(${is_double} bullet "${includes}" "${libraries}")
endfunction()

function(_fieldstep_find_bullet)
  if(TARGET BulletDynamics)
    _fieldstep_take_own_bullet()
    return()
  endif()

  find_package(Bullet MODULE QUIET)
  if(BULLET_FOUND)
    _fieldstep_take_built_bullet("${BULLET_INCLUDE_DIRS}" "${BULLET_LIBRARIES}")
  endif()

  find_package(PkgConfig QUIET)
  if(NOT PKG_CONFIG_FOUND)
    return()
  endif()
  foreach(package bullet bullet-float64)
    string(MAKE_C_IDENTIFIER fieldstep_${package} found)
    pkg_check_modules(${found} QUIET ${package})
    if(${found}_FOUND)
      string(REGEX MATCH BT_USE_DOUBLE_PRECISION is_double "${${found}_CFLAGS_OTHER}")
      _fieldstep_take_bullet("${is_double}" ${package} "${${found}_INCLUDE_DIRS}"
        "${${found}_LINK_LIBRARIES}")
    endif()
  endforeach()
endfunction()

if(NOT TARGET fieldstep::bullet_physics AND NOT TARGET fieldstep::bullet32_physics)
  _fieldstep_find_bullet()
endif()
