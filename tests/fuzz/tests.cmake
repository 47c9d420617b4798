# The readers on arbitrary bytes: under libFuzzer in the fuzz preset, and on its findings elsewhere.

set(FIELDSTEP_FUZZ_SECONDS 0 CACHE STRING "How long each libFuzzer target runs; 0 builds none")

if(FIELDSTEP_FUZZ_SECONDS EQUAL 0)
  fieldstep_add_tests(fuzz fuzz/readers.cpp fuzz/replay_test.cpp)
  target_link_libraries(test_fuzz PRIVATE fieldstep::scene)
  return()
endif()

add_library(fieldstep_fuzz_readers OBJECT
  fuzz/readers.cpp support/allocations.cpp support/random_scene.cpp support/source_path.cpp)
fieldstep_configure_target(fieldstep_fuzz_readers)
target_link_libraries(fieldstep_fuzz_readers PUBLIC fieldstep::fieldstep fieldstep::scene)

add_custom_target(fuzzers)
foreach(format toml csv xyz npy obj fga snapshot)
  add_executable(fuzz_${format} fuzz/fuzzer.cpp)
  fieldstep_configure_target(fuzz_${format})
  target_compile_definitions(fuzz_${format} PRIVATE FIELDSTEP_FUZZ_FORMAT="${format}")
  target_link_libraries(fuzz_${format} PRIVATE fieldstep_fuzz_readers)
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${format})

  # The corpus grows from run to run, and a finding is left beside it.
  set(folder ${PROJECT_BINARY_DIR}/${format})
  file(GLOB seeds data/format1/*.${format} data/fuzz/*.${format})
  file(COPY ${seeds} DESTINATION ${folder}/corpus)
  add_test(NAME "fuzzer: ${format}" WORKING_DIRECTORY ${folder} COMMAND fuzz_${format} corpus
    -max_total_time=${FIELDSTEP_FUZZ_SECONDS} -timeout=60 -print_final_stats=1)
  set_tests_properties("fuzzer: ${format}" PROPERTIES LABELS fuzzer)
endforeach()
