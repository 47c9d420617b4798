# Fails unless the symbols that LIBRARY exports are just those in DECLARED.

execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARY}
  OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+\n" exported "${table}")
list(TRANSFORM exported STRIP)

set(extra ${exported})
list(REMOVE_ITEM extra ${DECLARED})
set(missing ${DECLARED})
list(REMOVE_ITEM missing ${exported})
if(extra OR missing OR NOT exported)
  message(FATAL_ERROR "Exported but not declared: ${extra}\nDeclared but not exported: ${missing}")
endif()
