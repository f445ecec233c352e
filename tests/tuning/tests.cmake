# The search is part of the command, and the choice of defaults is hidden in the library.
set(lib ${PROJECT_SOURCE_DIR}/lib)
add_library(ossicle-test-search OBJECT
  ${PROJECT_SOURCE_DIR}/tools/command/tune/search.cpp ${lib}/support/text.cpp)
target_include_directories(ossicle-test-search PRIVATE ${lib})
target_link_libraries(ossicle-test-search PRIVATE Ossicle::ossicle)
target_link_libraries(ossicle-tests PRIVATE ossicle-test-search)
configure_file(${CMAKE_CURRENT_LIST_DIR}/version_1.json tuning_version_1.json COPYONLY)
