# Uses fieldstep as another project would, in temporary folders outside the checkout.

option(FIELDSTEP_TEST_PACKAGE "Test the packages, and use as a subproject" ON)
if(NOT FIELDSTEP_TEST_PACKAGE OR NOT FIELDSTEP_INSTALL OR NOT TARGET fieldstep_cli
   OR NOT TARGET fieldstep_c OR CMAKE_CONFIGURATION_TYPES)
  return()
endif()

# Never built. They give lint the consumer's compile commands.
foreach(source leaf.cpp leaf_from_scene.cpp leaf_in_c.c)
  cmake_path(GET source STEM stem)
  add_executable(consumer_${stem} EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/consumer/${source})
  fieldstep_configure_target(consumer_${stem})
  target_link_libraries(consumer_${stem} PRIVATE fieldstep::fieldstep fieldstep::scene fieldstep::c)
endforeach()

find_program(FIELDSTEP_GIT git)
find_program(FIELDSTEP_PKG_CONFIG NAMES pkgconf pkg-config)

set(package_test_environment
  CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} CMAKE_GENERATOR=${CMAKE_GENERATOR}
  PKG_CONFIG=${FIELDSTEP_PKG_CONFIG} source_dir=${PROJECT_SOURCE_DIR}
  build_dir=${PROJECT_BINARY_DIR} lib_dir=${CMAKE_INSTALL_LIBDIR} version=${PROJECT_VERSION}
  tbb_dir=${TBB_DIR} xsimd_dir=${xsimd_DIR} xxhash_dir=${FIELDSTEP_XXHASH_INCLUDE_DIR}
  with_bullet=$<TARGET_EXISTS:fieldstep_bullet> FIELDSTEP_WERROR=${CMAKE_COMPILE_WARNING_AS_ERROR}
  with_tbb=$<BOOL:${FIELDSTEP_WITH_TBB}> dependencies=${CMAKE_CURRENT_BINARY_DIR}/dependencies.cmake)
cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_folder)

# Runs package/<script>. CTest lists it as not run if a tool that it NEEDS was not found.
function(fieldstep_package_test name script)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "NEEDS")
  add_test(NAME "package: ${name}" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/${script})
  set_tests_properties("package: ${name}" PROPERTIES COST 100 LABELS package
    ENVIRONMENT "${package_test_environment}"
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${cmake_folder})
  if(arg_NEEDS MATCHES "-NOTFOUND")
    set_tests_properties("package: ${name}" PROPERTIES DISABLED ON)
  endif()
endfunction()

fieldstep_package_test("the archive works wherever it is unpacked" archive_test.sh
  NEEDS ${FIELDSTEP_PKG_CONFIG})
fieldstep_package_test("the Debian package is whole" deb_test.sh NEEDS ${FIELDSTEP_DPKG_SHLIBDEPS})
fieldstep_package_test("each install component has its own files" components_test.sh)
fieldstep_package_test("FetchContent builds the consumer" fetch_test.sh NEEDS ${FIELDSTEP_GIT})
fieldstep_package_test("a subproject leaves its host alone" subproject_test.sh)
fieldstep_package_test("the build refuses a break of the module order" module_order_test.sh)
fieldstep_package_test("each optional dependency may be missing" optional_test.sh
  NEEDS ${FIELDSTEP_PKG_CONFIG})
if(TARGET fieldstep_bullet AND fieldstep_bullet_package STREQUAL "bullet-float64")
  fieldstep_package_test("a host may bring its own Bullet" own_bullet_test.sh)
  if(TARGET fieldstep_bullet32)
    fieldstep_package_test("a host's Bullet may have either precision" bullet_precision_test.sh)
  endif()
endif()
