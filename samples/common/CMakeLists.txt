find_path(OSSICLE_MAGICK_INCLUDE GraphicsMagick/magick/api.h)
find_library(OSSICLE_MAGICK_LIBRARY GraphicsMagick)
if(NOT OSSICLE_MAGICK_INCLUDE OR NOT OSSICLE_MAGICK_LIBRARY)
  message(FATAL_ERROR "The samples need GraphicsMagick (libgraphicsmagick1-dev on Debian and "
    "Ubuntu). Install it, or set OSSICLE_BUILD_SAMPLES=OFF.")
endif()

add_library(ossicle-sample-common STATIC
  command_line.cpp edge_list.cpp files.cpp image.cpp magick.cpp points.cpp progress.cpp text.cpp
  values.cpp)
target_include_directories(ossicle-sample-common SYSTEM PRIVATE
  ${OSSICLE_MAGICK_INCLUDE}/GraphicsMagick)
target_include_directories(ossicle-sample-common INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(ossicle-sample-common PUBLIC Ossicle::ossicle ossicle-outputs
  PRIVATE ${OSSICLE_MAGICK_LIBRARY})
ossicle_warnings(ossicle-sample-common)

# For the samples that also run under mpirun.
add_library(ossicle-sample-ranks STATIC ranks.cpp)
target_link_libraries(ossicle-sample-ranks PUBLIC ossicle-sample-common)
ossicle_warnings(ossicle-sample-ranks)
if(OSSICLE_MPI)
  target_link_libraries(ossicle-sample-ranks PUBLIC Ossicle::mpi)
  target_compile_definitions(ossicle-sample-ranks PUBLIC SAMPLES_HAVE_MPI)
endif()
