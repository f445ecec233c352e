include(${PROJECT_SOURCE_DIR}/samples/lattice_boltzmann/solver.cmake)
target_link_libraries(ossicle-bench PRIVATE ossicle-flow)
