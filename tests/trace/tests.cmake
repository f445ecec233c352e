add_executable(ossicle-test-traced ${CMAKE_CURRENT_LIST_DIR}/traced.cpp)
target_link_libraries(ossicle-test-traced PRIVATE Ossicle::ossicle Threads::Threads)
ossicle_warnings(ossicle-test-traced)
ossicle_python_test(trace ${CMAKE_CURRENT_LIST_DIR}/trace_test.py
  TRACED=$<TARGET_FILE:ossicle-test-traced>)
