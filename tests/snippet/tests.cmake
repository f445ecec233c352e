if(TARGET Ossicle::vdb)
  target_sources(ossicle-tests PRIVATE ${CMAKE_CURRENT_LIST_DIR}/vdb/vdb_test.cpp)
  target_link_libraries(ossicle-tests PRIVATE Ossicle::vdb)
endif()
