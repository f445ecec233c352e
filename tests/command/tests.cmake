if(NOT OSSICLE_BUILD_COMMAND)
  return()
endif()

add_library(ossicle-test-driver MODULE command/stand_in_driver.cpp)
set_target_properties(ossicle-test-driver PROPERTIES OUTPUT_NAME nvidia-opencl SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand-in-driver)
add_dependencies(ossicle-tests ossicle-test-driver)

ossicle_check_sources(ossicle-tests kernels/embedded/shift.cl)
ossicle_test(check_sources
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/check_sources.sh ${CMAKE_COMMAND} ${CMAKE_GENERATOR}
          $<TARGET_FILE:ossicle-command> ${PROJECT_SOURCE_DIR}/cmake/CheckSources.cmake)
