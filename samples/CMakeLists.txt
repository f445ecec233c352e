add_subdirectory(common)
add_custom_target(ossicle-samples)

# Each NAME.cpp is built into samples/NAME in the build folder.
file(GLOB samples CONFIGURE_DEPENDS *.cpp)
foreach(sample ${samples})
  cmake_path(GET sample STEM name)
  add_executable(${name} ${sample})
  target_link_libraries(${name} PRIVATE ossicle-sample-common)
  ossicle_warnings(${name})
  add_dependencies(ossicle-samples ${name})
endforeach()

if(OSSICLE_BUILD_TESTS)
  include(tests/tests.cmake)
endif()
