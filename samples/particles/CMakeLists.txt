find_package(Boost 1.81 CONFIG QUIET COMPONENTS json)
if(NOT TARGET Ossicle::vdb OR NOT TARGET Boost::json)
  message(STATUS "The sample `particles` is left out: it needs NanoVDB and Boost.JSON")
  return()
endif()

add_library(ossicle-scene STATIC json.cpp scene.cpp)
target_include_directories(ossicle-scene INTERFACE .)
target_link_libraries(ossicle-scene PUBLIC ossicle-sample-common Ossicle::vdb Boost::json)
# NanoVDB's grid builder is slow to optimise, and runs once.
set_source_files_properties(scene.cpp PROPERTIES COMPILE_OPTIONS -O1)
ossicle_warnings(ossicle-scene)

add_executable(particles main.cpp)
set_target_properties(particles PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
target_compile_definitions(particles PRIVATE PARTICLES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(particles PRIVATE ossicle-scene)
ossicle_warnings(particles)
add_dependencies(ossicle-samples particles)
