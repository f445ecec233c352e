add_executable(ossicle-test-npy-copier ${CMAKE_CURRENT_LIST_DIR}/copier.cpp)
target_link_libraries(ossicle-test-npy-copier PRIVATE Ossicle::ossicle)
ossicle_warnings(ossicle-test-npy-copier)
ossicle_python_test(npy ${CMAKE_CURRENT_LIST_DIR}/npy_test.py
  COPIER=$<TARGET_FILE:ossicle-test-npy-copier>)
if(OSSICLE_BUILD_COMMAND)
  ossicle_python_test(npy_run ${CMAKE_CURRENT_LIST_DIR}/run_test.py
    OSSICLE=$<TARGET_FILE:ossicle-command>)
  ossicle_python_test(command_files ${CMAKE_CURRENT_LIST_DIR}/command_files_test.py
    OSSICLE=$<TARGET_FILE:ossicle-command>)
endif()
