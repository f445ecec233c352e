find_path(OSSICLE_STB_INCLUDE stb_image.h PATH_SUFFIXES stb)
find_library(OSSICLE_STB_LIBRARY stb)
if(NOT OSSICLE_STB_INCLUDE OR NOT OSSICLE_STB_LIBRARY)
  message(FATAL_ERROR "The samples need stb (libstb-dev on Debian and Ubuntu). "
    "Install it, or set OSSICLE_BUILD_SAMPLES=OFF.")
endif()

add_library(ossicle-sample-common STATIC
  command_line.cpp edge_list.cpp files.cpp image.cpp integrity.cpp netpbm.cpp progress.cpp text.cpp
  values.cpp)
target_include_directories(ossicle-sample-common SYSTEM PRIVATE ${OSSICLE_STB_INCLUDE})
target_include_directories(ossicle-sample-common INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(ossicle-sample-common PUBLIC Ossicle::ossicle PRIVATE ${OSSICLE_STB_LIBRARY})
ossicle_warnings(ossicle-sample-common)

# For the samples that also run under mpirun.
add_library(ossicle-sample-ranks STATIC ranks.cpp)
target_link_libraries(ossicle-sample-ranks PUBLIC ossicle-sample-common)
ossicle_warnings(ossicle-sample-ranks)
if(OSSICLE_MPI)
  target_link_libraries(ossicle-sample-ranks PUBLIC Ossicle::mpi)
  target_compile_definitions(ossicle-sample-ranks PUBLIC SAMPLES_HAVE_MPI)
endif()
