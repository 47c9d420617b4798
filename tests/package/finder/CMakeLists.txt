# Enables LANGUAGES, calls find_package with REQUEST, and lists the targets that come of it.
cmake_minimum_required(VERSION 3.24)
project(finder LANGUAGES ${LANGUAGES})

separate_arguments(request UNIX_COMMAND "${REQUEST}")
find_package(fieldstep ${request} REQUIRED)
find_package(fieldstep ${request} REQUIRED)  # Two parts of a project may both ask.

set(targets "")
foreach(component fieldstep scene c bullet)
  if(TARGET fieldstep::${component})
    string(APPEND targets " ${component}")
  endif()
endforeach()
message(STATUS "Targets:${targets}.")

if(TARGET fieldstep::bullet)
  add_executable(moon ../moon.cpp)
  target_link_libraries(moon PRIVATE fieldstep::bullet)
  enable_testing()
  add_test(NAME moon COMMAND moon)
endif()
if(LANGUAGES STREQUAL "C")
  add_executable(leaf_in_c ../consumer/leaf_in_c.c)
  target_link_libraries(leaf_in_c PRIVATE fieldstep::c)
  enable_testing()
  add_test(NAME leaf_in_c COMMAND leaf_in_c ${PROJECT_SOURCE_DIR}/../consumer/leaf.toml)
endif()
