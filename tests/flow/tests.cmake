if(NOT OSSICLE_BUILD_SAMPLES)
  include(${PROJECT_SOURCE_DIR}/samples/lattice_boltzmann/solver.cmake)
endif()
target_link_libraries(ossicle-tests PRIVATE ossicle-flow)
