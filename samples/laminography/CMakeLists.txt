find_package(TIFF 4.5)
if(NOT TIFF_FOUND)
  message(WARNING "The sample laminography is left out: it needs libtiff 4.5 or later "
    "(libtiff-dev on Debian and Ubuntu).")
  return()
endif()
find_package(Threads REQUIRED)

# All but main, so that the tests can run it many times with the same built kernels.
add_library(ossicle-laminography STATIC angles.cpp filter.cpp geometry.cpp input.cpp mending.cpp
  numbering.cpp options.cpp phantom.cpp preview.cpp program.cpp reconstruct.cpp rings.cpp scan.cpp
  series.cpp tiff_description.cpp tiff_file.cpp tiff_output.cpp tiff_pages.cpp tiff_pixels.cpp)
ossicle_embed(ossicle-laminography backproject.cl)
target_include_directories(ossicle-laminography PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(ossicle-laminography PUBLIC ossicle-sample-common TIFF::TIFF Threads::Threads)
ossicle_warnings(ossicle-laminography)

find_package(HDF5 1.10 QUIET COMPONENTS C)
if(HDF5_FOUND)
  target_sources(ossicle-laminography PRIVATE hdf5_file.cpp hdf5_scan.cpp)
  target_compile_definitions(ossicle-laminography PRIVATE LAMINOGRAPHY_HAS_HDF5)
  target_link_libraries(ossicle-laminography PRIVATE HDF5::HDF5)
else()
  message(STATUS "The sample laminography will not read HDF5: that needs libhdf5-dev")
endif()
ossicle_unite(ossicle-laminography)

add_executable(laminography main.cpp)
target_link_libraries(laminography PRIVATE ossicle-laminography)
set_target_properties(laminography PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
ossicle_warnings(laminography)
add_dependencies(ossicle-samples laminography)
