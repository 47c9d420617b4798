# Makes the target fieldstep::bullet_physics from the first Bullet in double precision among:
#   1. the host's own targets BulletDynamics, BulletCollision and LinearMath
#   2. what CMake's FindBullet gives, which heeds BULLET_ROOT and CMAKE_PREFIX_PATH
#   3. pkg-config's bullet, and then its bullet-float64
# fieldstep_bullet_package is then its name for pkg-config. The installed package uses this too.

function(_fieldstep_take_bullet package includes libraries)
  add_library(fieldstep::bullet_physics INTERFACE IMPORTED)
  set_target_properties(fieldstep::bullet_physics PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS BT_USE_DOUBLE_PRECISION
    INTERFACE_INCLUDE_DIRECTORIES "${includes}" INTERFACE_LINK_LIBRARIES "${libraries}")
  set(fieldstep_bullet_package ${package} CACHE INTERNAL "")
endfunction()

# Bullet's headers do not tell how it was built, but the names of its functions do.
function(_fieldstep_take_bullet_if_double package includes libraries)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/fieldstep_bullet_precision.cpp)
  file(WRITE ${source} "#include <BulletCollision/CollisionShapes/btCapsuleShape.h>\n"
    "int main() { return btCapsuleShape(1, 2).getUpAxis(); }\n")
  try_compile(fieldstep_bullet_links ${CMAKE_CURRENT_BINARY_DIR} ${source}
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${includes}"
    COMPILE_DEFINITIONS -DBT_USE_DOUBLE_PRECISION LINK_LIBRARIES ${libraries})
  if(fieldstep_bullet_links)
    _fieldstep_take_bullet(${package} "${includes}" "${libraries}")
  endif()
endfunction()

function(_fieldstep_find_bullet)
  if(TARGET BulletDynamics)
    # Built from its source, Bullet gives its targets no include path.
    set(includes "")
    if(BULLET_PHYSICS_SOURCE_DIR)
      set(includes ${BULLET_PHYSICS_SOURCE_DIR}/src)
    endif()
    _fieldstep_take_bullet(bullet "${includes}" "BulletDynamics;BulletCollision;LinearMath")
    return()
  endif()

  find_package(Bullet MODULE QUIET)
  if(BULLET_FOUND)
    _fieldstep_take_bullet_if_double(bullet "${BULLET_INCLUDE_DIRS}" "${BULLET_LIBRARIES}")
  endif()

  find_package(PkgConfig QUIET)
  foreach(package bullet bullet-float64)
    if(PKG_CONFIG_FOUND AND NOT TARGET fieldstep::bullet_physics)
      string(MAKE_C_IDENTIFIER fieldstep_${package} found)
      pkg_check_modules(${found} QUIET ${package})
      if(-DBT_USE_DOUBLE_PRECISION IN_LIST ${found}_CFLAGS_OTHER)
        _fieldstep_take_bullet(${package} "${${found}_INCLUDE_DIRS}" "${${found}_LINK_LIBRARIES}")
      endif()
    endif()
  endforeach()
endfunction()

if(NOT TARGET fieldstep::bullet_physics)
  _fieldstep_find_bullet()
endif()
