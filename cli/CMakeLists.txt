add_executable(fieldstep_cli
  src/console.cpp
  src/info.cpp
  src/main.cpp
  src/progress_bar.cpp
  src/run.cpp
  src/sample.cpp)
fieldstep_configure_target(fieldstep_cli)
set_target_properties(fieldstep_cli PROPERTIES OUTPUT_NAME fieldstep)
target_link_libraries(fieldstep_cli PRIVATE
  fieldstep::scene CLI11::CLI11 nlohmann_json::nlohmann_json)
