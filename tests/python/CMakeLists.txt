function(fieldstep_add_python_test name)
  add_test(NAME "python: ${name}" COMMAND ${FIELDSTEP_PYTHON} -B ${ARGN}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties("python: ${name}" PROPERTIES LABELS python TIMEOUT 300 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;FIELDSTEP_PROGRAM=$<TARGET_FILE:fieldstep_cli>")
endfunction()

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  fieldstep_add_python_test(${name} -m pytest -q ${file})
endforeach()

fieldstep_add_python_test(example examples/python/swirl.py)
set_tests_properties("python: example" PROPERTIES PASS_REGULAR_EXPRESSION
  "^after 2 s the leaves have fallen 17.29 m\nthe same bits in our own array: True\n$")
