# Fails if a function in an AVX object uses AVX instructions under a name without its ISA in it:
# the linker could then give that copy to code which runs on any CPU.

foreach(isa avx2 avx512)
  file(GLOB_RECURSE objects ${BUILD}/*.o)
  list(FILTER objects INCLUDE REGEX "_${isa}\\.dir/")
  if(NOT objects)
    message(FATAL_ERROR "no ${isa} objects under ${BUILD}")
  endif()
  execute_process(COMMAND ${OBJDUMP} --disassemble --no-show-raw-insn ${objects}
    OUTPUT_FILE ${BUILD}/${isa}.s COMMAND_ERROR_IS_FATAL ANY)
  file(STRINGS ${BUILD}/${isa}.s lines REGEX ">:$|:[ \t]+[vk][a-z0-9]+[ \t]")

  set(sawWideCode FALSE)
  foreach(line IN LISTS lines)
    if(line MATCHES "<(.*)>:$")
      set(function ${CMAKE_MATCH_1})
    elseif(function MATCHES "${isa}")
      set(sawWideCode TRUE)
    else()
      message(SEND_ERROR "${function} holds ${isa} code: ${line}")
    endif()
  endforeach()
  if(NOT sawWideCode)
    message(FATAL_ERROR "found no ${isa} instruction at all, so this check is blind")
  endif()
endforeach()
