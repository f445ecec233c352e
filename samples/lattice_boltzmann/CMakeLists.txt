include(solver.cmake)
find_package(Boost 1.81 CONFIG QUIET COMPONENTS json)
if(NOT TARGET Boost::json)
  message(WARNING "The sample lattice_boltzmann is left out: it needs Boost.JSON.")
  return()
endif()

add_executable(lattice_boltzmann
  checkpoint.cpp job.cpp main.cpp mask.cpp output.cpp records.cpp reference.cpp)
target_link_libraries(lattice_boltzmann PRIVATE ossicle-flow ossicle-sample-ranks Boost::json)
set_target_properties(lattice_boltzmann PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
ossicle_warnings(lattice_boltzmann)
add_dependencies(ossicle-samples lattice_boltzmann)

find_package(glfw3 3.3 CONFIG QUIET)
find_package(OpenGL QUIET COMPONENTS OpenGL)
if(TARGET glfw AND TARGET OpenGL::OpenGL)
  target_sources(lattice_boltzmann PRIVATE window.cpp)
  target_link_libraries(lattice_boltzmann PRIVATE glfw OpenGL::OpenGL)
else()
  target_sources(lattice_boltzmann PRIVATE no_window.cpp)
  message(STATUS "The sample lattice_boltzmann will have no --view: that needs libglfw3-dev")
endif()
