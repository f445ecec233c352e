target_link_libraries(ossicle-tests PRIVATE OpenCL::OpenCL)

find_package(CLBlast CONFIG QUIET)
if(CLBlast_FOUND)
  add_executable(ossicle-test-libraries interop/libraries.cpp)
  target_link_libraries(ossicle-test-libraries PRIVATE
    Ossicle::ossicle OpenCL::OpenCL clblast GTest::gtest_main)
  ossicle_warnings(ossicle-test-libraries)
  ossicle_test(interop_libraries COMMAND ossicle-test-libraries --gtest_brief=1)
endif()
