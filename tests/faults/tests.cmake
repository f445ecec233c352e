target_sources(ossicle-tests PRIVATE ${CMAKE_CURRENT_LIST_DIR}/faulty_driver.cpp)
target_link_libraries(ossicle-tests PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
