# sample_test(SAMPLE CASE STATUS PATTERN [ARGUMENT...]) runs a sample in the folder of test images.
# In PATTERN, a space also stands for a line end. The variable `launcher` may start it.
function(sample_test sample case status pattern)
  set(run ${launcher} $<TARGET_FILE:${sample}> ${ARGN})
  add_test(NAME Samples.${sample}.${case}
    COMMAND ${CMAKE_COMMAND} "-DRUN=${run}" -DSTATUS=${status} "-DPATTERN=${pattern}"
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/expect.cmake
    WORKING_DIRECTORY ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/images)
  set_tests_properties(Samples.${sample}.${case} PROPERTIES LABELS samples TIMEOUT 120)
endfunction()

# sample_pytest(SAMPLE CASE FILE [VARIABLE=VALUE...]) needs the packages in requirements.txt. The
# script finds the sample in the variable SAMPLE.
function(sample_pytest sample case file)
  if(NOT OSSICLE_BUILD_PYTHON)
    return()
  endif()
  ossicle_test(Samples.${sample}.${case}
    COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${file}
    ENVIRONMENT SAMPLE=$<TARGET_FILE:${sample}> ${ARGN})
  set_tests_properties(Samples.${sample}.${case} PROPERTIES LABELS samples)
endfunction()

file(GLOB cases CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/cases/*.cmake)
foreach(file ${cases})
  include(${file})
endforeach()

get_property(all_tests DIRECTORY PROPERTY TESTS)
set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT OSSICLE_TUNING=off)
