enable_language(C)
add_library(fieldstep_bench_c_loop MODULE c_loop.c)
fieldstep_configure_target(fieldstep_bench_c_loop)
target_link_libraries(fieldstep_bench_c_loop PRIVATE fieldstep::c)
set_target_properties(fieldstep_bench_c_loop PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
add_dependencies(fieldstep_bench_c_loop fieldstep_python)

if(COMMAND fieldstep_add_python_test)
  fieldstep_add_python_test("benchmark contenders agree" ${CMAKE_CURRENT_SOURCE_DIR}/main.py
    $<TARGET_FILE:fieldstep_bench_c_loop> --check-only --benchmark_filter=/4,000/)
endif()
