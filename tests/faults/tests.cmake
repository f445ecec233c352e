target_sources(ossicle-tests PRIVATE ${CMAKE_CURRENT_LIST_DIR}/faulty_driver.cpp)
target_link_libraries(ossicle-tests PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

# NVIDIA's driver needs a lock of its own around waits, which no other takes.
ossicle_test(serial_driver
  COMMAND ossicle-tests --gtest_brief=1 --gtest_filter=Waiting.*
  ENVIRONMENT OSSICLE_TEST_PLATFORM=NVIDIA OSSICLE_TREAT_AS=gpu OSSICLE_TEST_DEVICES=cpu)
