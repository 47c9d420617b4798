if(SKBUILD)
  # pip is building a wheel: pyproject.toml brings the sources, and the library goes beside them.
  install(FILES $<TARGET_FILE:fieldstep_c>
    DESTINATION fieldstep RENAME libfieldstep_c.so COMPONENT python)
elseif(PROJECT_IS_TOP_LEVEL)
  # The same layout in links, so that PYTHONPATH can name <build>/python and edits show at once.
  set(package ${PROJECT_BINARY_DIR}/python/fieldstep)
  file(MAKE_DIRECTORY ${package})
  file(GLOB sources CONFIGURE_DEPENDS fieldstep/*.py fieldstep/py.typed)
  foreach(source IN LISTS sources)
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
  endforeach()
  add_custom_target(fieldstep_python ALL
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:fieldstep_c> ${package}/libfieldstep_c.so
    COMMENT "Linking the Python package to the C library"
    VERBATIM)
  add_dependencies(fieldstep_python fieldstep_c)
endif()
