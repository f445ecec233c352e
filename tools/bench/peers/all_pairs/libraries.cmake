target_link_libraries(ossicle-bench PRIVATE ${CMAKE_DL_LIBS})
