include(solver.cmake)
add_executable(lattice_boltzmann main.cpp output.cpp reference.cpp)
target_link_libraries(lattice_boltzmann PRIVATE ossicle-flow ossicle-sample-ranks)
set_target_properties(lattice_boltzmann PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
ossicle_warnings(lattice_boltzmann)
add_dependencies(ossicle-samples lattice_boltzmann)
