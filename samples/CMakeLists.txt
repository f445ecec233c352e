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

foreach(name heat conjugate_gradient)
  target_link_libraries(${name} PRIVATE ossicle-sample-ranks)
endforeach()

# A larger sample has a folder of its own.
file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(REMOVE_ITEM lists common/CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH name)
  add_subdirectory(${name} ${name}.dir)
endforeach()

# Those that do real jobs are installed as ossicle-NAME, and find the library from their own place.
file(RELATIVE_PATH library_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(name breadth_first canny gaussian_blur image_stats kmeans laminography lattice_boltzmann
             pagerank word_count)
  if(TARGET ${name})
    set_target_properties(${name} PROPERTIES
      OUTPUT_NAME ossicle-${name} INSTALL_RPATH $ORIGIN/${library_from_programs})
    file(CREATE_LINK ossicle-${name} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
    install(TARGETS ${name} COMPONENT ossicle-samples)
  endif()
endforeach()

if(OSSICLE_BUILD_TESTS)
  include(tests/tests.cmake)
endif()
