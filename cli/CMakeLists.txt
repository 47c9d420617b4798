add_executable(fieldstep_cli
  src/bench.cpp
  src/cluster.cpp
  src/console.cpp
  src/field_costs.cpp
  src/info.cpp
  src/launch.cpp
  src/main.cpp
  src/options.cpp
  src/outputs.cpp
  src/pacer.cpp
  src/progress_bar.cpp
  src/run.cpp
  src/run_sweep.cpp
  src/run_world.cpp
  src/sample.cpp
  src/stop_signal.cpp
  src/summary.cpp
  src/sweep_checkpoint.cpp
  src/sweep_checks.cpp
  src/sweep_row.cpp
  src/sweep_table.cpp
  src/sweep_worker.cpp)
add_subdirectory(src/replay)
fieldstep_configure_target(fieldstep_cli)
set_target_properties(fieldstep_cli PROPERTIES
  OUTPUT_NAME fieldstep BUILD_RPATH ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fieldstep_cli PRIVATE
  fieldstep::scene CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(fieldstep_cli PRIVATE
  FIELDSTEP_MPI_PLUGIN="${CMAKE_SHARED_MODULE_PREFIX}fieldstep_mpi${CMAKE_SHARED_MODULE_SUFFIX}")

if(fieldstep_has_mpi)
  add_library(fieldstep_mpi MODULE src/mpi_plugin.cpp)
  fieldstep_configure_target(fieldstep_mpi)
  target_link_libraries(fieldstep_mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(fieldstep_cli fieldstep_mpi)
endif()
