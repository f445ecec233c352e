add_subdirectory(common)
add_custom_target(ossicle-samples)

# Builds NAME.cpp into samples/NAME in the build folder.
function(ossicle_sample name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ossicle-sample-common)
  ossicle_warnings(${name})
  add_dependencies(ossicle-samples ${name})
endfunction()

ossicle_sample(conjugate_gradient)
ossicle_sample(dot_product)
ossicle_sample(image_stats)
ossicle_sample(mandelbrot)
ossicle_sample(monte_carlo)
ossicle_sample(saxpy)

if(OSSICLE_BUILD_TESTS)
  include(tests/tests.cmake)
endif()
