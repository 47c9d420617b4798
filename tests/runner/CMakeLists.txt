# The program as its users meet it, with its files read back by their own tools.

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  add_test(NAME "runner: ${name}" COMMAND ${FIELDSTEP_PYTHON} -B -m pytest -q -rs ${file}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties("runner: ${name}" PROPERTIES LABELS runner TIMEOUT 600
    ENVIRONMENT "FIELDSTEP_PROGRAM=$<TARGET_FILE:fieldstep_cli>")
endforeach()
