# Runs the list RUN, and fails unless it exits with STATUS and its output matches PATTERN.
# CTest's own PASS_REGULAR_EXPRESSION would ignore the status.
execute_process(COMMAND ${RUN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REPLACE "\n" " " line "${output}")
if(NOT status STREQUAL STATUS OR NOT line MATCHES "${PATTERN}")
  message(FATAL_ERROR "Expected status ${STATUS} and '${PATTERN}', but got ${status}:\n${output}")
endif()
