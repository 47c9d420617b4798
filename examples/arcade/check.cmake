# Runs PROGRAM. It must print a match of STORY, draw the image whose SHA-256 starts with DIGEST, and
# report a path that it cannot write. After a change that is meant, look at the image and renew DIGEST.

cmake_path(GET PROGRAM STEM name)
file(REMOVE ${name}.bmp)
execute_process(COMMAND ${PROGRAM} ${name}.bmp OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
if(NOT printed MATCHES "${STORY}")
  message(FATAL_ERROR "Expected '${STORY}', but it printed:\n${printed}")
endif()
file(SHA256 ${name}.bmp digest)
if(NOT digest MATCHES "^${DIGEST}")
  message(FATAL_ERROR "${name}.bmp has changed: its SHA-256 is ${digest}")
endif()

execute_process(COMMAND ${PROGRAM} no_such_folder/${name}.bmp
  RESULT_VARIABLE status ERROR_VARIABLE complaint OUTPUT_QUIET)
if(NOT status EQUAL 1 OR NOT complaint MATCHES "^cannot write no_such_folder/${name}.bmp: .")
  message(FATAL_ERROR "A bad path gave status ${status} and '${complaint}'")
endif()
