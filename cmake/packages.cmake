# CPack's archive and Debian package. Each has all that install.cmake installs but the part for MPI,
# which must be built against a cluster's own MPI.

set(CPACK_INSTALL_CMAKE_PROJECTS "")
foreach(component runtime development program license)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} ${component} /)
endforeach()

set(CPACK_GENERATOR TGZ)
find_program(FIELDSTEP_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(FIELDSTEP_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
string(TOLOWER fieldstep-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
  CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_VENDOR "The fieldstep authors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION
  "fieldstep gives the same bits on every instruction set and thread count.
This package holds its libraries, headers and program.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build/" "^${PROJECT_BINARY_DIR}/")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# For packages that link the C library. It also has dpkg run ldconfig.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
if(FIELDSTEP_WITH_TBB)
  # The static libraries link it, which dpkg-shlibdeps cannot see.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libtbb-dev (>= ${TBB_VERSION_MAJOR}.${TBB_VERSION_MINOR})")
endif()
if(FIELDSTEP_BUILD_BULLET)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libbullet-dev, pkgconf")
endif()

include(CPack)

# Unlike CPack's own target, this builds no tests or benchmarks first.
add_custom_target(fieldstep_packages COMMAND ${CMAKE_CPACK_COMMAND} -C $<CONFIG> VERBATIM)
add_dependencies(fieldstep_packages ${fieldstep_installed_targets})
